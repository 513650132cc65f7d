---What one run of a scenario has asked for through graze.view.
local time = require "graze.util.time"

local MOST_MARKS_A_STEP, MOST_LASTING_MARKS = 10000, 50000

---A label if it has `text`, a line if it has `to`, and otherwise a point.
---@class graze.view.Mark
---@field from graze.view.Place
---@field to graze.view.Place?
---@field text string?
---@field color integer?
---@field width number?
---@field size number?
---@field duration number?
---@field step integer? at which it was made

---What belongs to one step.
---@class graze.view.Notes
---@field step integer? nil while the scenario loads
---@field marks graze.view.Mark[]
---@field camera table? all that has been asked of the camera so far
---@field pause boolean?

---@class graze.view.Sketch
---@field notes graze.view.Notes
---@field lasting graze.view.Mark[] a ring
---@field made integer lasting marks, ever
---@field handlers table<string, function[]>
---@field keys { label: string, description: string? }[]
local Sketch = {}
Sketch.__index = Sketch

function Sketch.new()
  local sketch = { notes = { marks = {} }, lasting = {}, made = 0, handlers = {}, keys = {} }
  return setmetatable(sketch, Sketch)
end

---@param step integer
function Sketch:begin_step(step)
  local before = self.notes
  self.notes = { step = step, marks = {}, camera = before.camera }
  self.notes.pause = not before.step and before.pause or nil
end

---@param mark graze.view.Mark
function Sketch:add_mark(mark)
  local notes = self.notes
  if mark.duration or not notes.step then
    mark.step, mark.duration = notes.step or 0, mark.duration or math.huge
    self.lasting[self.made % MOST_LASTING_MARKS + 1] = mark
    self.made = self.made + 1
  elseif #notes.marks < MOST_MARKS_A_STEP then
    notes.marks[#notes.marks + 1] = mark
  end
end

---Calls `visit` with each mark that shows at the step of `notes`.
---@param notes graze.view.Notes
---@param rate number
---@param visit fun(mark: graze.view.Mark)
function Sketch:each_mark(notes, rate, visit)
  for _, mark in ipairs(self.lasting) do
    local age = notes.step - mark.step
    if age >= 0 and (mark.duration == math.huge or age <= time.to_steps(mark.duration, rate)) then
      visit(mark)
    end
  end
  for _, mark in ipairs(notes.marks) do
    visit(mark)
  end
end

---A request adds to those before it, so that a step looks the same however it was reached.
---@param request table
function Sketch:set_camera(request)
  local orbits = request.azimuth or request.elevation or request.distance
  for name, value in pairs(self.notes.camera or {}) do
    local replaced = request.position and name ~= "target" and name ~= "fov"
      or orbits and name == "position"
    if request[name] == nil and not replaced then
      request[name] = value
    end
  end
  self.notes.camera = request
end

---@param key string
---@param handler function
---@param description string?
function Sketch:bind(key, handler, description)
  self.handlers[key] = self.handlers[key] or {}
  table.insert(self.handlers[key], handler)
  table.insert(self.keys, { label = key:gsub("^%l", string.upper), description = description })
end

return Sketch

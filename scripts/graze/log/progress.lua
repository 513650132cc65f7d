---How far a question about two selections has been answered. A live log only grows, so when the
---question is asked again, only the steps since then, and the bodies that were in them, are news.
local BodyIndex = require "graze.log.body_index"
local by_body = require "graze.log.by_body"

---@class graze.Progress
---@field steps integer how many the answer covers
---@field answer any the asker's own
---@field window { from: number, to: number }? or the times that it covers
---@field private sides graze.Chosen[]
---@field private recent graze.Chosen[] those of each that were not yet gone when last listed
---@field private listed table<integer[], integer> how much of each side's lists those have taken in
local Progress = {}
Progress.__index = Progress

---@param log graze.Log
---@param question string
---@param a graze.Chosen
---@param b graze.Chosen
---@return graze.Progress
function Progress.of(log, question, a, b)
  -- A golden shares its bodies with the log that it was made from.
  local key = ("%s %p %p %p"):format(question, log.events, a, b)
  return BodyIndex.of(log.bodies):keep(key, function()
    return setmetatable({
      steps = 0, events = log.events, sides = { a, b }, recent = {}, listed = {},
    }, Progress)
  end)
end

---@private
function Progress:still_there(bodies, earlier, all)
  local numbers = {}
  table.move(all, (self.listed[earlier] or 0) + 1, #all, #earlier + 1, earlier)
  for _, number in ipairs(earlier) do
    numbers[#numbers + 1] = (bodies[number].removed or math.huge) > self.steps and number or nil
  end
  self.listed[earlier], self.listed[numbers] = nil, #all
  return numbers
end

---The two selections, less the bodies that had gone by the steps that the answer covers.
---@param log graze.Log
---@return graze.Chosen a
---@return graze.Chosen b
function Progress:recent_bodies(log)
  for side, chosen in ipairs(self.sides) do
    local earlier = self.recent[side] or {}
    self.recent[side] = setmetatable({
      numbers = self:still_there(log.bodies, earlier.numbers or {}, chosen.numbers),
      unshaped = self:still_there(log.bodies, earlier.unshaped or {}, chosen.unshaped),
    }, { __index = chosen })
  end
  return self.recent[1], self.recent[2]
end

---The same for a window that begins at some time. That is cheap unless it is earlier than the last.
---@param log graze.Log
---@param from number
---@return graze.Chosen a
---@return graze.Chosen b
function Progress:bodies_from(log, from)
  local steps = math.floor(from * log.rate) - 1
  if steps < self.steps then
    self.recent, self.listed = {}, {}
  end
  self.steps = steps
  return self:recent_bodies(log)
end

---Where to go on with a window that only lasts longer than the one that was answered last.
---@param from number
---@param to number
---@return number?
function Progress:resume(from, to)
  local last = self.window
  return last and last.from == from and from < last.to and last.to <= to and last.to or nil
end

---The events between two selections' names. Only those since the last call are looked through.
---@param log graze.Log
---@param a graze.Chosen
---@param b graze.Chosen
---@return graze.LogEvent[]
function Progress.events_between(log, a, b)
  local progress = Progress.of(log, "events", a, b)
  local found, names_a, names_b = progress.answer or { seen = 0 }, a.names, b.names
  local events = progress.answer and log.events or by_body(log.events, names_a, names_b)
  for i = found.seen + 1, #events do
    local event = events[i]
    if names_a[event.a] and names_b[event.b] or names_a[event.b] and names_b[event.a] then
      found[#found + 1] = event
    end
  end
  progress.answer, found.seen = found, #log.events
  return found
end

return Progress

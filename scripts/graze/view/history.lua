---A run of a scenario, with its latest steps recorded as far as a memory cap allows. A step that
---has been dropped is reached by running the scenario again, which gives the same steps.
local Ending = require "graze.world.ending"
local Sketch = require "graze.view.sketch"
local check = require "graze.util.check"
local curves = require "graze.clearance.curves"
local scenario = require "graze.scenario"
local system = require "graze.system"
local traceback = require "graze.util.traceback"
local viewer = require "graze.viewer"
local worlds = require "graze.world"

---Allowances for the Lua tables of a moment, and of each of its marks.
local MOMENT_BYTES, MARK_BYTES = 1536, 512
---The part of the cap that looking ahead may fill.
local AHEAD_SHARE = 0.9

local active = check.shared("view")

---@class graze.view.Moment
---@field step integer
---@field frame graze.Frame
---@field notes graze.view.Notes
---@field stats table the world's totals so far
---@field bytes integer

---@class graze.view.History
---@field world graze.World
---@field sketch graze.view.Sketch
---@field moments table<integer, graze.view.Moment> from `first` to `last`
---@field first integer
---@field last integer
---@field origin integer the first step that the viewer saw
---@field furthest integer the last step that any run has reached
---@field final integer? the step that ends the run, if that is known
---@field endless string? why a run with no duration will never end
---@field private ends_itself boolean?
---@field private ending graze.Ending?
---@field events table[] of the run that went furthest
---@field problem string? the error that ended the run
---@field failed_step integer?
---@field opening table the summary of its first frame
---@field scenario graze.Scenario?
---@field curves graze.DistanceCurve[]? if they are wanted; they outlast a restart
---@field measured string[]? wants curves: of these two bodies, or else of the clearance rules
---@field private recording boolean
---@field private open fun(): graze.World
---@field private cap number
---@field private note_bytes integer
---@field private growth integer the bytes that the newest step added
---@field private presses table<integer, string[]> the keys that the scenario got after each step
local History = {}
History.__index = History

local function explain(problem)
  return check.is_refusal(problem) and problem.message or traceback.append(problem)
end

---Runs a scenario's code, which draws on `sketch`. Returns what xpcall does.
local function attempt(sketch, action, ...)
  active.sketch = sketch
  local succeeded, outcome = xpcall(action, explain, ...)
  active.sketch = nil
  return succeeded, outcome
end

---The memory that the recording holds.
---@return integer
function History:bytes()
  return viewer.frame_bytes() + self.note_bytes
end

---@private
function History:drop_first()
  local moment = self.moments[self.first]
  moment.frame:close()
  self.note_bytes = self.note_bytes - moment.bytes
  self.moments[self.first], self.first = nil, self.first + 1
end

---@private
function History:record()
  local step, previous = self.world.step_index, self.moments[self.last]
  self.moments[step] = {
    step = step,
    frame = viewer.capture(self.world, previous and previous.frame),
    notes = self.sketch.notes,
    stats = self.world:stats(),
    bytes = 0,
  }
  self.last = step
end

---Counts the newest moment, now that its marks are drawn.
---@private
function History:count_notes()
  local moment = self.moments[self.last]
  self.note_bytes = self.note_bytes - moment.bytes
  moment.bytes = MOMENT_BYTES + MARK_BYTES * #moment.notes.marks
  self.note_bytes = self.note_bytes + moment.bytes
end

---@private
---@param problem string
function History:fail(problem)
  self.problem, self.failed_step = problem, self.sketch.notes.step
  self.final = math.max(self.world.step_index, self.origin)
end

---@private
---@param key string
function History:call_handlers(key)
  for _, handler in ipairs(self.sketch.handlers[key] or {}) do
    local succeeded, problem = attempt(self.sketch, worlds.call, self.world, handler, key)
    if not succeeded then
      return self:fail(problem)
    elseif self.world.stopped then
      self.final = self.world.step_index
    end
  end
end

---@private
function History:take_step()
  local world = self.world
  worlds.step(world)
  -- One that takes keys may always have more to come, and the viewer can show what never ends.
  if self.ending and not (self.final or self.endless or world.stopped or next(self.sketch.handlers))
  then
    local over
    over, self.endless = self.ending:is_over()
    self.final = over and world.step_index or nil
  end
  if world.stopped or world.step_index == self.final then
    worlds.check(world, true)
  end
end

---Takes one step, unless the run is over.
---@private
---@return boolean stepped
function History:advance()
  local world, bytes = self.world, self:bytes()
  local step = world.step_index + 1
  if self.final and step > self.final then
    return false
  end
  self.sketch:begin_step(step)
  local succeeded, problem = attempt(self.sketch, self.take_step, self)
  if not succeeded then
    self:fail(problem)
  elseif world.stopped then
    self.final = step
  end
  if self.recording and not self.moments[self.last] then
    self:record() -- the first step failed: show the bodies as they were spawned
    self.moments = { [0] = self.moments[self.last] }
    self.moments[0].step, self.last = 0, 0
  end
  for _, key in ipairs(self.presses[step] or {}) do
    self:call_handlers(key)
  end
  if self.moments[self.last] then
    self:count_notes()
  end
  self.growth = self:bytes() - bytes
  if world.step_index >= self.furthest then
    self.furthest, self.events = world.step_index, world.log.events
  end
  return world.step_index == step
end

---Frees the recording, and leaves the world as it is.
function History:erase()
  while self.moments[self.first] do
    self:drop_first()
  end
end

function History:close()
  self:erase()
  self.world:close()
end

---Loads the scenario afresh. If that fails, the history is as it was.
---@private
---@return boolean
---@return string? problem
function History:start()
  local sketch = Sketch.new()
  local loaded, world = attempt(sketch, self.open)
  if not loaded then
    return false, world
  elseif self.world then
    self:close()
  end
  self.world, self.sketch, self.scenario = world, sketch, scenario.last()
  self.ending = self.ends_itself and Ending.new(world) or nil
  self.origin = math.max(world.step_index, 0)
  self.first, self.last = self.origin, self.origin - 1
  if self.measured then
    self.curves = self.curves or curves.for_viewer(world.log, self.measured)
    curves.follow(self.curves, world)
  end
  worlds.observe(world, function()
    if self.recording then
      self:record()
    end
  end)
  if world.step_index < 0 then
    self.final = self.final or world.duration and worlds.last_step(world)
    self:advance()
  else -- the scenario has taken steps of its own
    local final = world.stopped and 0 or world.duration and worlds.last_step(world)
    self.final = self.final or final and math.max(final, self.origin)
    self.furthest, self.events = math.max(self.furthest, self.origin), world.log.events
    sketch:begin_step(self.origin)
    self:record()
  end
  return true
end

---@param open fun(): graze.World loads the scenario
---@param cap number in bytes; the last two steps are kept whatever they take
---@param ends_itself boolean? with no duration, it ends once all its motions and scripts have
---@param measured string[]?
---@return graze.view.History?
---@return string? problem
function History.new(open, cap, ends_itself, measured)
  local history = setmetatable({
    open = open, cap = cap, moments = {}, note_bytes = 0, furthest = -1, events = {}, presses = {},
    recording = true, growth = 0, ends_itself = ends_itself, measured = measured,
  }, History)
  local started, problem = history:start()
  if not started then
    return nil, problem
  end
  history.opening = history.moments[history.origin].frame:summary()
  return history
end

---The nearest step that the run has, as far as is known.
---@param step integer
---@return integer
function History:clamp(step)
  return math.max(math.min(step, self.final or step), self.origin)
end

---Works towards having a step recorded, until `deadline` on the system's clock.
---@param step integer
---@param deadline number
---@return integer nearest the nearest step that is recorded now
function History:seek(step, deadline)
  if self:clamp(step) < self.first then
    local started, problem = self:start()
    if not started then
      self.problem, self.failed_step, self.origin = problem, 0, self.first
    end
  end
  while self.last < step and self:advance() do
    while self:bytes() > self.cap and self.last - self.first > 1 do
      self:drop_first()
    end
    if system.clock() > deadline then
      break
    end
  end
  return math.max(math.min(step, self.last), self.first)
end

---Records further steps until `deadline`, for as long as none has to be dropped for them.
---@param deadline number
---@return boolean stepped
function History:look_ahead(deadline)
  local stepped = false
  while system.clock() < deadline and self:bytes() + 2 * self.growth < self.cap * AHEAD_SHARE
    and self:advance() do
    stepped = true
  end
  return stepped
end

---Hands a key to the scenario after the newest step. A later run gets it at the same step.
---@param key string
function History:press(key)
  if self.last == self.furthest and not self.problem then
    self.presses[self.last] = self.presses[self.last] or {}
    table.insert(self.presses[self.last], key)
    self:call_handlers(key)
  end
end

---Stops recording, and runs on to a step.
---@param step integer
---@param on_step fun(step: integer)?
function History:run_blind(step, on_step)
  self.recording = false
  while self.world.step_index < step and self:advance() do
    if on_step then
      on_step(self.world.step_index)
    end
  end
end

---Stops recording, and runs on until it is known where a run with no duration ends, if anywhere.
function History:find_end()
  while self.ending and not (self.final or self.endless or next(self.sketch.handlers)) do
    self:run_blind(self.world.step_index + 1)
  end
end

---Records again, from the next step.
function History:resume()
  if not self.recording and self.last < self.world.step_index then
    self:erase()
    self.first, self.last = self.world.step_index, self.world.step_index - 1
    self:record()
  end
  self.recording = true
end

return History

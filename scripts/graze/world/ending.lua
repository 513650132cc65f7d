---Where a run with no duration ends: at the first step by which every motion, deformer, action and
---script has ended, and which has tested all that they changed.
---
---A handler, a script or a block may yet stop what is endless by itself, and no one can tell
---whether a script will end. So such a run is given some time, and is then an error.
local native = require("graze.core").world
local text = require "graze.util.text"
local time = require "graze.util.time"

---Simulated seconds: for something to happen when all that is known to end has, and in all.
local PATIENCE, LONGEST = 60, 3600
---The same bound for high rates, at which that time would take too long.
local MOST_STEPS = 1e6

---@class graze.Ending
---@field private world graze.World
---@field private busy_until number the latest time at which anything was known to happen
---@field private deadline number?
---@field private latest graze.Action? the last that is waiting for a time
local Ending = {}
Ending.__index = Ending

---@param world graze.World
---@return graze.Ending
function Ending.new(world)
  return setmetatable({ world = world, busy_until = world.time }, Ending)
end

local function holds_run(action)
  return action.run and not action.optional and not (action.wait and action.wait.optional)
end

---The action or script that will go on the longest, if any.
---@private
---@param state graze.WorldState
---@return graze.Action?
function Ending:find_pending(state)
  local latest = self.latest
  if latest and holds_run(latest) and time.step_from(latest.time, state.rate) > state.log.steps then
    return latest
  end
  latest = nil
  for _, actions in pairs(state.waiting) do
    for _, action in ipairs(actions) do
      if holds_run(action) then
        local wait = action.wait
        self.busy_until = math.max(self.busy_until, wait and wait.since or action.time)
        latest = (not latest or action.time > latest.time) and action or latest
      end
    end
  end
  self.latest = latest
  return latest
end

local function may_be_stopped(state)
  for _, rule in ipairs(state.log.rules) do
    if rule.type == "block" then
      return true
    end
  end
  return state.has_event_handlers or state.handlers.step[1] or next(state.waiting)
end

local function cause_of(pending, rest, body)
  if pending and (pending.passed or rest < math.huge) then
    return (pending.wait or pending).where .. (pending.passed and "this script" or "this action")
  elseif rest == math.huge then
    return ('the motion or deformer of "%s"'):format(text.printable(body.name))
  end
  return "a handler that changes the world at every step"
end

---Call it after each step.
---@return boolean over
---@return string? problem why it never would be
function Ending:is_over()
  local state = native.state(self.world)
  local log, pending = state.log, self:find_pending(state)
  local rest, body, changed = native.rest(self.world)
  local moving = rest == math.huge or time.to_steps(rest, log.rate) > log.steps - 1
  if not (moving or pending or changed) then
    return true
  end
  self.busy_until = math.max(self.busy_until, rest < math.huge and rest or 0)
  self.deadline = self.deadline or self.busy_until + math.min(LONGEST, MOST_STEPS / log.rate)
  local advice = "; give graze.world a duration, world:run a time to run to, or pass --duration"
  if rest == math.huge and not may_be_stopped(state) then
    return false, ("the run has no end: %s never ends%s"):format(cause_of(nil, rest, body), advice)
  elseif log.time > math.min(self.busy_until + PATIENCE, self.deadline) then
    return false, ("the run has no end: %s was still going at %s s%s"):format(
      cause_of(pending, rest, body), text.number(log.time), advice)
  end
  return false
end

return Ending

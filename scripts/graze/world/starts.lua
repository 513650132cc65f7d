---A body stands where it was spawned until its first step, though keyframes or a function may
---start it elsewhere. What is measured for the whole run has to see it there.
local check = require "graze.util.check"

local starts = {}

---For each log, the motions of the bodies whose first step is to be `step`.
---@type table<graze.Log, { step: integer, motions: table<integer, graze.Motion|function> }>
local pending = check.shared("first motions", { __mode = "k" })

---@param log graze.Log
---@param body graze.Body
---@param motion graze.Motion|function|nil
function starts.note(log, body, motion)
  if log.bodies[body.id].spawned == log.steps then
    if not pending[log] or pending[log].step ~= log.steps then
      pending[log] = { step = log.steps, motions = {} }
    end
    pending[log].motions[body.id] = motion
  end
end

local function start_of(body, motion)
  if type(motion) == "function" then
    return motion(0.0)
  end
  local position, rotation = body:pose()
  return motion:evaluate(0, { position = position, rotation = rotation })
end

---Puts the bodies that have taken no step where their motions start.
---@param world graze.World
function starts.apply(world)
  local log = world.log
  local motions = pending[log] and pending[log].step == log.steps and pending[log].motions or {}
  for _, body in ipairs(next(motions) and world:bodies() or {}) do
    if motions[body.id] then
      local position, rotation = start_of(body, motions[body.id])
      body:set_pose(position, rotation, { jump = true })
    end
  end
end

return starts

---A robot's joints as libgraze's model, which places their links unless a rig drives them.
local history = require "graze.model.history"
local rig = require "graze.rig"
local source = require "graze.scenario.source"

local kinematics = {}

local JUMP = { jump = true }

local next, set_joints = next, rig.set_joints

---@param inner table a model whose bodies have been spawned
---@return graze.Joints
function kinematics.new(inner)
  local plan, list = inner.plan, {}
  for i, joint in ipairs(plan.joints) do
    joint.index = i
  end
  local limited = plan.options.limits ~= false
  for i, joint in ipairs(plan.joints) do
    list[i] = {
      name = joint.name, body = inner.bodies[joint.node], node = joint.node.index,
      value = joint.rest, lower = limited and joint.lower, upper = limited and joint.upper,
      leader = joint.leader and joint.leader.index, factor = joint.factor, shift = joint.offset,
    }
  end
  return source.ok(plan, rig.joints(inner.world, inner.root, inner.rest, list))
end

---How long a joint has followed its rig, now or at `time`. A block ends that.
local function played(inner, joint, time)
  local _, _, stop_time = inner.kinematics:get(joint.index)
  return math.max(math.min(time or inner.world.time, stop_time) - inner.driving[joint].since, 0)
end

---Where a joint is, or at `time` will be.
---@param inner table
---@param joint graze.Hinge
---@param time number?
---@return number
function kinematics.value(inner, joint, time)
  local playing = inner.driving[joint]
  return playing and playing.rig:value(joint.slot, played(inner, joint, time))
    or (inner.kinematics:get(joint.index))
end

---Ends the replay of the joints that are about to be set, where it has them now. A sweep in joint
---space needs those values to start from.
local function take_over(inner, values, options)
  inner.kinematics:check(values, options)
  local present = {}
  for joint in next, inner.driving do
    if rawget(values, (joint.leader or joint).name) then
      present[joint.name] = not joint.leader and kinematics.value(inner, joint) or nil
      inner.driving[joint] = nil
    end
  end
  set_joints(inner.kinematics, present, JUMP)
end

---@param inner table
---@param values table<string, number>
---@param options { jump: boolean? }?
---@return true? set nil if the model has been removed
function kinematics.set(inner, values, options)
  local eras = inner.history
  if options or eras.noted_at ~= eras.log.steps then -- a planner sets them many times in a step
    history.note(inner, not options or type(options) == "table" and not options.jump)
  end
  if next(inner.driving) and not inner.root.removed then
    take_over(inner, values, options)
  end
  return set_joints(inner.kinematics, values, options)
end

---Has a rig that drives a joint add the joint's offset, and its leader's.
---@param inner table
---@param joint graze.Hinge
---@param driver graze.Rig
function kinematics.apply_offset(inner, joint, driver)
  local _, offset = inner.kinematics:get(joint.index)
  if joint.leader then
    offset = joint.factor * select(2, inner.kinematics:get(joint.leader.index)) + offset
  end
  driver:set_offset(joint.node.index, offset)
end

---@param inner table
---@param offsets table<string, number>
function kinematics.set_offsets(inner, offsets)
  inner.kinematics:set_offsets(offsets)
  for joint, playing in next, inner.driving do
    local body = inner.bodies[joint.node]
    local changed = offsets[joint.name] or joint.leader and offsets[joint.leader.name]
    if changed and not body.removed then
      kinematics.apply_offset(inner, joint, playing.rig)
      local position, rotation = playing.rig:pose(joint.node.index, played(inner, joint))
      body:set_pose(position, rotation, { jump = true })
    end
  end
end

return kinematics

---Inverse kinematics: the joint values that put a body at a pose. The search is in C.
local check = require "graze.util.check"
local core = require "graze.core"
local kinematics = require "graze.model.kinematics"
local rig = require "graze.rig"
local source = require "graze.scenario.source"
local text = require "graze.util.text"
local tracks = require "graze.model.tracks"

---The joints that move a body, with the base where it is now.
---@class graze.Arm
---@field body graze.Body
---@field chain graze.Chain
---@field joints graze.Hinge[]
---@field values number[] of those, as they are now
---@field length number stretched out

local inverse = {}

---Gives it normalised.
local function check_rotation(value)
  return (rig.slerp(value, value))
end

local POSE_FIELDS = { position = check.point, rotation = check_rotation }

local function find_body(inner, body)
  if type(body) ~= "string" then
    core.world.check_body(body, "the body")
    return body
  end
  for _, node in ipairs(inner.plan.nodes) do
    if node.name == body then
      return inner.bodies[node]
    end
  end
  return inner.world:find(body) or inner.world:body(
    body:find("/", 1, true) and body or inner.root.name .. "/" .. body)
end

---@param inner table
---@param body graze.Body|string or its name, or that of one of the model's parts
---@return graze.Arm
function inverse.arm(inner, body)
  local arm = { body = find_body(inner, body), joints = {}, values = {} }
  local indices
  arm.chain, indices, arm.length = rig.chain(inner.kinematics, arm.body)
  if not indices[1] then
    check.fail("no joint of the model %s moves %s", source.quote(inner.root.name),
      source.quote(arm.body.name))
  end
  for i, index in ipairs(indices) do
    arm.joints[i] = inner.plan.joints[index]
    arm.values[i] = kinematics.value(inner, arm.joints[i])
  end
  return arm
end

---A pose with a position, a rotation or both; a plain point is a position.
---@param pose any
---@param what string
---@return { position: graze.Point?, rotation: graze.Rotation? }
function inverse.check_pose(pose, what)
  if type(check.table(pose, what)[1]) == "table" or #pose == 4 then
    check.fail("%s must be a point or { position = ..., rotation = ... }", what)
  elseif math.type(pose[1]) then
    return { position = check.point(pose, what) }
  end
  pose = check.options(pose, what, POSE_FIELDS)
  if not (pose.position or pose.rotation) then
    check.fail("%s needs a position or a rotation", what)
  end
  return pose
end

---@param arm graze.Arm
---@param values number[]
---@return string words such as `, with "elbow" at its limit`, or none
function inverse.at_limits(arm, values)
  local names = {}
  for i, joint in ipairs(arm.joints) do
    local is_at_limit = values[i] == joint.lower or values[i] == joint.upper
    names[#names + 1] = is_at_limit and source.quote(joint.name) or nil
  end
  return names[1] and (", with %s at %s"):format(table.concat(names, " and "),
    names[2] and "their limits" or "its limit") or ""
end

---Searches all of the joints' ranges.
---@param arm graze.Arm
---@param pose { position: graze.Point, rotation: graze.Rotation? }
---@param near number[]
---@return number[]? values
---@return string? reason
function inverse.search(arm, pose, near)
  local values, reaches, distance, angle =
    arm.chain:solve(near, pose, pose.rotation and "exact" or "free")
  if reaches then
    return values
  end
  local name, point = source.quote(arm.body.name), text.point(pose.position)
  local closest, reaches_point, gap = arm.chain:solve(near, pose, "free")
  if not reaches_point then
    return nil, ("%s is out of the reach of %s, which gets within %s of it%s"):format(point, name,
      text.number(gap, 3), inverse.at_limits(arm, closest))
  end
  return nil, ("%s can reach %s, but not with that rotation: at best it is off by %s and %s "
    .. "degrees%s"):format(name, point, text.number(distance, 3), text.number(angle, 3),
    inverse.at_limits(arm, values))
end

local SOLVE_OPTIONS = { near = check.table }

---@param inner table
---@param body graze.Body|string
---@param pose table
---@param options { near: table<string, number>? }?
---@return table<string, number>? joints
---@return string? reason
function inverse.solve(inner, body, pose, options)
  local arm, near = inverse.arm(inner, body), {}
  pose = inverse.check_pose(pose, "the pose")
  options = check.options(options, "model:solve", SOLVE_OPTIONS)
  local _, given = tracks.check_joints(inner.plan, options.near or {}, "near")
  for i, joint in ipairs(arm.joints) do
    near[i] = given[joint] or arm.values[i]
  end
  local position = pose.position or arm.chain:pose(arm.values)
  local values, reason = inverse.search(arm, { position = position, rotation = pose.rotation },
    near)
  if not values then
    return nil, reason
  end
  local named = {}
  for i, joint in ipairs(arm.joints) do
    named[joint.name] = values[i]
  end
  return named
end

return inverse

---The <joint> elements of a URDF. Their values become degrees or lengths.
local source = require "graze.scenario.source"
local system = require "graze.system"

---@class graze.Hinge
---@field name string
---@field type "fixed"|"revolute"|"continuous"|"prismatic"|"floating"|"planar"
---@field element graze.Element
---@field turns boolean? its value is an angle
---@field axis number[]? only if it has a value
---@field lower number?
---@field upper number?
---@field speed_limit number? in a second
---@field rest number?
---@field leader graze.Hinge? the joint that it mimics, through any others
---@field factor number? on the leader's value
---@field offset number?
---@field followers graze.Hinge[]
---@field node graze.Node
---@field slot integer
---@field index integer among the moving joints

local joints = {}

local TYPES = { "fixed", "revolute", "continuous", "prismatic", "floating", "planar" }

---A value in the file's radians or lengths, in graze's degrees or lengths.
---@param joint graze.Hinge
---@param value number
---@return number
function joints.from_file(joint, value)
  return joint.turns and math.deg(value) or value
end

local function read_axis(element)
  local axis = element:find("axis")
  local v = axis and axis:vector("xyz", 3, { 1, 0, 0 }) or { 1, 0, 0 }
  local length = math.sqrt(v[1] * v[1] + v[2] * v[2] + v[3] * v[3])
  if not (length > 0 and length < math.huge) then
    source.fail(axis, "the axis must have a direction")
  end
  return { v[1] / length, v[2] / length, v[3] / length }
end

local function read_joint(element)
  local kind = element:attribute("type")
  local joint = { name = element:attribute("name"), type = kind, element = element, followers = {},
    turns = kind == "revolute" or kind == "continuous" }
  if kind == "revolute" or kind == "prismatic" then
    local limit = element:child("limit")
    joint.lower = joints.from_file(joint, limit:number("lower", 0))
    joint.upper = joints.from_file(joint, limit:number("upper", 0))
    if joint.lower > joint.upper then
      source.fail(limit, "the lower limit is above the upper one")
    end
  elseif kind ~= "continuous" and kind ~= "fixed" and kind ~= "floating" and kind ~= "planar" then
    source.fail(element, "there is no type of joint %s%s", source.quote(kind),
      system.suggest(kind, TYPES))
  end
  if joint.turns or kind == "prismatic" then
    local limit = element:find("limit")
    local speed = limit and limit:number("velocity", 0) or 0 -- exporters write 0 for none
    joint.axis, joint.speed_limit = read_axis(element), speed > 0
      and joints.from_file(joint, speed) or nil
    joint.rest = math.min(math.max(0.0, joint.lower or 0.0), joint.upper or 0.0)
  end
  return joint
end

---Follows a chain of mimic joints to the one that leads them all.
local function follow(joint, by_name, depth)
  local mimic = joint.axis and not joint.leader and joint.element:find("mimic")
  if not mimic then
    return
  end
  local other = by_name[mimic:attribute("joint")]
  if not other or not other.axis then
    source.fail(mimic, "there is no moving joint %s to mimic", source.quote(mimic.attributes.joint))
  elseif depth > 100 then
    source.fail(mimic, "joints mimic each other in a circle, or in a chain of over 100")
  end
  follow(other, by_name, depth + 1)
  local factor = mimic:number("multiplier", 1)
    * (joints.from_file(joint, 1) / joints.from_file(other, 1))
  joint.leader, joint.factor = other.leader or other, factor * (other.factor or 1)
  joint.offset = factor * (other.offset or 0) + joints.from_file(joint, mimic:number("offset", 0))
  joint.rest = joint.factor * joint.leader.rest + joint.offset
  table.insert(joint.leader.followers, joint)
end

---@param robot graze.Element
---@return graze.Hinge[] all in the file's order
---@return table<string, graze.Hinge> by_name
function joints.read(robot)
  local all, by_name = {}, {}
  for i, element in ipairs(robot:all("joint")) do
    local joint = read_joint(element)
    if by_name[joint.name] then
      source.fail(element, "the joint %s is also on line %d", source.quote(joint.name),
        by_name[joint.name].element.line)
    end
    all[i], by_name[joint.name] = joint, joint
  end
  for _, joint in ipairs(all) do
    follow(joint, by_name, 1)
  end
  return all, by_name
end

return joints

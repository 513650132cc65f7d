---What an SRDF adds to a robot: the pairs of links that are never tested, and named joint values.
local check = require "graze.check"
local joints = require "graze.model.urdf.joints"
local open_robot = require "graze.model.urdf.robot"
local source = require "graze.source"

local function named(element, attribute, map, what)
  local name = element:attribute(attribute)
  return map[name] or source.fail(element, "the URDF has no %s %s%s", what, source.quote(name),
    check.suggest(name, check.sorted_keys(map)))
end

local function pair_of(element, nodes)
  return named(element, "link1", nodes, "link"), named(element, "link2", nodes, "link")
end

local function read_pairs(plan, robot, nodes)
  local enabled = {}
  for _, element in ipairs(robot:all("enable_collisions")) do
    local a, b = pair_of(element, nodes)
    enabled[a.index .. " " .. b.index], enabled[b.index .. " " .. a.index] = true, true
  end
  for _, element in ipairs(robot:all("disable_default_collisions")) do
    local a = named(element, "link", nodes, "link")
    plan:spend(16 * #plan.nodes)
    for _, b in ipairs(plan.nodes) do
      plan.ignored[#plan.ignored + 1] = not enabled[a.index .. " " .. b.index] and { a, b } or nil
    end
  end
  for _, element in ipairs(robot:all("disable_collisions")) do
    table.insert(plan.ignored, { pair_of(element, nodes) })
  end
end

---States of one name, for different groups, are merged.
local function read_states(plan, robot, hinges)
  for _, state in ipairs(robot:all("group_state")) do
    local values = plan.states[state:attribute("name")] or {}
    plan.states[state:attribute("name")] = values
    for _, element in ipairs(state:all("joint")) do
      local joint = hinges[element:attribute("name")]
      if joint and joint.axis and not joint.leader then
        values[joint.name] = joints.from_file(joint, element:number("value"))
      end
    end
  end
end

---@param plan graze.Blueprint
---@param file string
---@param nodes table<string, graze.Node> by the links' names
---@param hinges table<string, graze.Hinge>
return function(plan, file, nodes, hinges)
  local robot = open_robot(file, "srdf")
  if robot:find("link") then
    source.fail(robot, "this is a URDF, not an SRDF")
  end
  read_pairs(plan, robot, nodes)
  read_states(plan, robot, hinges)
end

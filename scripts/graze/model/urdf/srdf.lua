---What an SRDF adds to a robot: the pairs of links that are never tested, and named joint values.
local check = require "graze.check"
local joints = require "graze.model.urdf.joints"
local open_robot = require "graze.model.urdf.robot"
local source = require "graze.source"

---What a rule takes in a world, in numbers.
local PAIR_COST = 100

---An SRDF often outlives some of its links. To pass over their pairs tests more, never less; but
---one that knows no pair at all belongs to another robot.
local function pairs_of(robot, tag, nodes)
  local elements, found = robot:all(tag), {}
  for _, element in ipairs(elements) do
    local a, b = nodes[element:attribute("link1")], nodes[element:attribute("link2")]
    found[#found + 1] = a and b and { a, b }
  end
  if #elements > 0 and #found == 0 then
    local named = elements[1].attributes
    local name = nodes[named.link1] and named.link2 or named.link1
    source.fail(elements[1], "the URDF has no link %s%s", source.quote(name),
      check.suggest(name, check.sorted_keys(nodes)))
  end
  return found
end

local function read_pairs(plan, robot, nodes)
  local enabled = {}
  for _, pair in ipairs(pairs_of(robot, "enable_collisions", nodes)) do
    local a, b = pair[1].index, pair[2].index
    enabled[a .. " " .. b], enabled[b .. " " .. a] = true, true
  end
  for _, element in ipairs(robot:all("disable_default_collisions")) do
    local a = nodes[element:attribute("link")]
    plan:spend(PAIR_COST * #plan.nodes)
    for _, b in ipairs(a and plan.nodes or {}) do
      plan.ignored[#plan.ignored + 1] = not enabled[a.index .. " " .. b.index] and { a, b } or nil
    end
  end
  for _, pair in ipairs(pairs_of(robot, "disable_collisions", nodes)) do
    table.insert(plan.ignored, pair)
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

---What an SRDF adds to a robot: the pairs of links that are never tested, and named joint values.
local check = require "graze.util.check"
local joints = require "graze.model.urdf.joints"
local open_robot = require "graze.model.urdf.robot"
local source = require "graze.scenario.source"

---What a rule takes in a world, in numbers.
local PAIR_COST = 100

local function link_of(element, attribute, nodes)
  local name = element:attribute(attribute)
  return nodes[name] or source.fail(element, "the URDF has no link %s%s", source.quote(name),
    check.suggest(name, check.sorted_keys(nodes)))
end

---An SRDF often outlives some of its links. To pass over their pairs tests more, never less; but
---one that knows no pair at all belongs to another robot.
local function pairs_of(robot, tag, nodes)
  local elements, found = robot:all(tag), {}
  for _, element in ipairs(elements) do
    local a, b = nodes[element:attribute("link1")], nodes[element:attribute("link2")]
    found[#found + 1] = a and b and { a, b }
  end
  if #elements > 0 and #found == 0 then
    link_of(elements[1], "link1", nodes)
    link_of(elements[1], "link2", nodes)
  end
  return found
end

local function read_pairs(plan, robot, nodes)
  local enabled = {}
  for _, element in ipairs(robot:all("enable_collisions")) do -- to pass one over would test less
    local a, b = link_of(element, "link1", nodes), link_of(element, "link2", nodes)
    enabled[a], enabled[b] = enabled[a] or {}, enabled[b] or {}
    enabled[a][b], enabled[b][a] = true, true
  end
  for _, element in ipairs(robot:all("disable_default_collisions")) do
    local a = nodes[element:attribute("link")]
    plan:spend(PAIR_COST * #plan.nodes)
    for _, b in ipairs(a and plan.nodes or {}) do
      plan.ignored[#plan.ignored + 1] = not (enabled[a] or {})[b] and { a, b } or nil
    end
  end
  for _, pair in ipairs(pairs_of(robot, "disable_collisions", nodes)) do
    table.insert(plan.ignored, pair)
  end
  return enabled
end

---A joint that the robot lacks stays in the state, so that set_joints refuses it by name, while an
---SRDF that has outlived a joint still serves for its pairs and its other states.
local function read_state(state, hinges, virtual)
  local values = {}
  for _, element in ipairs(state:all("joint")) do
    local name = element:attribute("name")
    local joint = hinges[name]
    if joint and joint.axis and not joint.leader then
      values[name] = joints.from_file(joint, element:number("value"))
    elseif not joint and not virtual[name] then
      values[name] = 0
    end
  end
  return values
end

---The states of one name, in different groups, as one; or nil and a joint on which they differ.
local function merge(namesakes)
  local merged = {}
  for _, state in ipairs(namesakes) do
    for _, name in ipairs(check.sorted_keys(state.values)) do
      if (merged[name] or state.values[name]) ~= state.values[name] then
        return nil, name
      end
      merged[name] = state.values[name]
    end
  end
  return merged
end

---A state is found as GROUP/NAME, and as NAME too unless the groups disagree.
local function read_states(plan, robot, hinges)
  local virtual, by_name, by_group = {}, {}, {}
  for _, element in ipairs(robot:all("virtual_joint")) do
    virtual[element:attribute("name")] = true
  end
  for _, element in ipairs(robot:all("group_state")) do
    local name = element:attribute("name")
    local state = { key = (element.attributes.group or "") .. "/" .. name, element = element,
      values = read_state(element, hinges, virtual) }
    by_group[state.key], by_name[name] = state.values, by_name[name] or {}
    table.insert(by_name[name], state)
  end
  for name, namesakes in pairs(by_name) do
    plan.states[name] = merge(namesakes)
    for _, state in ipairs(plan.states[name] and {} or namesakes) do
      plan.states[state.key] = state.values
    end
  end
  setmetatable(plan.states, {
    __index = function(_, name)
      local namesakes = by_name[name]
      return namesakes and source.fail(namesakes[2].element,
        "the groups' states called %s differ in %s: choose one, such as states[%s] or states[%s]",
        source.quote(name), select(2, merge(namesakes)), source.quote(namesakes[1].key),
        source.quote(namesakes[2].key)) or by_group[name]
    end,
  })
end

---@param plan graze.Blueprint
---@param file string
---@param nodes table<string, graze.Node> by the links' names
---@param hinges table<string, graze.Hinge>
---@return table<graze.Node, table<graze.Node, true>> enabled the pairs that it has tested
return function(plan, file, nodes, hinges)
  local robot = open_robot(file, "srdf")
  if robot:find("link") then
    source.fail(robot, "this is a URDF, not an SRDF")
  end
  read_states(plan, robot, hinges)
  return read_pairs(plan, robot, nodes)
end

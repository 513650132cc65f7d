---URDF: a node for each link, placed by the joint above it.
local check = require "graze.check"
local joints = require "graze.model.urdf.joints"
local links = require "graze.model.urdf.links"
local open_robot = require "graze.model.urdf.robot"
local read_srdf = require "graze.model.urdf.srdf"
local scenario = require "graze.scenario"
local source = require "graze.source"
local system = require "graze.system"

local function read_links(robot)
  local all, by_name = {}, {}
  for i, element in ipairs(robot:all("link")) do
    local name = element:attribute("name")
    if by_name[name] then
      source.fail(element, "the link %s is also on line %d", source.quote(name),
        by_name[name].element.line)
    end
    all[i] = { name = name, element = element, children = {} }
    by_name[name] = all[i]
  end
  return all, by_name
end

local function connect(joint, by_name)
  local function link_of(tag)
    local element = joint.element:child(tag)
    local name = element:attribute("link")
    return by_name[name] or source.fail(element, "there is no link %s%s", source.quote(name),
      check.suggest(name, check.sorted_keys(by_name)))
  end
  local parent, child = link_of("parent"), link_of("child")
  if child.joint then
    source.fail(joint.element, "the link %s is already the child of the joint on line %d",
      source.quote(child.name), child.joint.element.line)
  end
  child.joint, child.parent = joint, parent
  table.insert(parent.children, child)
end

local function find_root(robot, all)
  local root
  for _, link in ipairs(all) do
    if root and not link.joint then
      source.fail(link.element, "no joint connects the links %s and %s", source.quote(root.name),
        source.quote(link.name))
    end
    root = not link.joint and link or root
  end
  return root or source.fail(robot, #all == 0 and "it has no links" or "its joints form a loop")
end

local function add_joint(plan, joint, node)
  local origin = links.origin(joint.element)
  plan:add_operation("move", origin.position)
  plan:add_operation("turn", origin.rotation)
  joint.node = node
  if joint.axis then
    local x, y, z = table.unpack(joint.axis)
    joint.slot = plan:add_operation(joint.turns and "hinge" or "slide", { x, y, z, joint.rest }) + 3
  end
end

---The link with a shape that this one shares a joint with. Links without a shape in between, such
---as a flange, don't count as long as no second joint moves.
local function neighbour_above(link)
  local moving = 0
  while link.parent and (link.joint.axis or link.joint.type == "fixed") do
    moving, link = moving + (link.joint.axis and 1 or 0), link.parent
    if link.node.shape or moving > 1 then
      return moving <= 1 and link or nil
    end
  end
end

local function add_tree(plan, link, mesh_of)
  link.node = plan:add_node(link.name, link.parent and link.parent.node, link.element)
  if link.joint then
    add_joint(plan, link.joint, link.node)
  end
  local mesh = mesh_of(link.element)
  link.node.shape = mesh and { mesh = mesh }
  local neighbour = mesh and neighbour_above(link)
  if neighbour then
    table.insert(plan.ignored, { neighbour.node, link.node })
  end
  for _, child in ipairs(link.children) do
    add_tree(plan, child, mesh_of)
  end
end

---@param plan graze.Blueprint
return function(plan)
  local robot = open_robot(plan.file, "urdf")
  plan:earn(system.status(plan.file).size)
  local all, by_name = read_links(robot)
  local hinges, hinges_by_name = joints.read(robot)
  for _, joint in ipairs(hinges) do
    connect(joint, by_name)
    plan.joints[#plan.joints + 1] = joint.axis and joint or nil
  end
  add_tree(plan, find_root(robot, all), links.reader(plan))
  local nodes, has_shape = {}, false
  for _, link in ipairs(all) do
    nodes[link.name] = link.node or source.fail(link.joint.element, "its joints form a loop")
    has_shape = has_shape or link.node.shape
  end
  if not has_shape then
    source.fail(robot, "no link has a <collision> shape, so it could never collide")
  elseif plan.options.srdf then
    read_srdf(plan, scenario.resolve(plan.options.srdf), nodes, hinges_by_name)
  end
end

---URDF: a node for each link, placed by the joint above it.
local check = require "graze.util.check"
local ignored = require "graze.model.urdf.ignored"
local joints = require "graze.model.urdf.joints"
local links = require "graze.model.urdf.links"
local open_robot = require "graze.model.urdf.robot"
local read_srdf = require "graze.model.urdf.srdf"
local scenario = require "graze.scenario"
local source = require "graze.scenario.source"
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

local function add_tree(plan, link, mesh_of)
  link.node = plan:add_node(link.name, link.parent and link.parent.node, link.element)
  if link.joint then
    add_joint(plan, link.joint, link.node)
  end
  local mesh = mesh_of(link.element, "collision")
  link.node.shape = mesh and { mesh = mesh }
  for _, child in ipairs(link.children) do
    add_tree(plan, child, mesh_of)
  end
end

---Where none of some welded links has a <collision>, their <visual> shapes would pass through all.
local function settle_visuals(plan, welded, mesh_of)
  for _, link in ipairs(welded) do
    if link.element:find("collision") then
      return
    end
  end
  for _, link in ipairs(welded) do
    local mesh = plan.options.visual_only == "use" and mesh_of(link.element, "visual")
    link.node.shape = mesh and { mesh = mesh } or nil
    link.node.visual_only = not plan.options.visual_only and link.element:find("visual") ~= nil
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
  local root, mesh_of = find_root(robot, all), links.reader(plan)
  add_tree(plan, root, mesh_of)
  ignored.weld(root)
  local nodes, has_shape = {}, false
  for _, link in ipairs(all) do
    nodes[link.name] = link.node or source.fail(link.joint.element, "its joints form a loop")
    if link == link.welded[1] then
      settle_visuals(plan, link.welded, mesh_of)
    end
  end
  for _, node in ipairs(plan.nodes) do
    has_shape = has_shape or node.shape ~= nil
  end
  if not has_shape then
    source.fail(robot, "no link has a <collision> shape, so it could never collide; world:import "
      .. 'takes visual_only = "use" to test the <visual> shapes')
  end
  local srdf = plan.options.srdf and scenario.resolve(plan.options.srdf)
  ignored.add(plan, all, srdf and read_srdf(plan, srdf, nodes, hinges_by_name) or {})
end

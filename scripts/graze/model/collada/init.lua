---Collada 1.4 and 1.5: the nodes of the visual scene, with their meshes, skins and morphs.
local document = require "graze.model.collada.document"
local meshes = require "graze.model.collada.meshes"
local numbers = require "graze.model.numbers"
local read_clips = require "graze.model.collada.clips"
local rig = require "graze.rig"
local scopes = require "graze.model.collada.scopes"
local source = require "graze.scenario.source"
local transforms = require "graze.model.collada.transforms"

---Of the numbers in a matrix that was written with about seven digits.
local MATRIX_TOLERANCE = 1e-4

local function append(lists, key, item)
  if key then
    lists[key] = lists[key] or {}
    table.insert(lists[key], item)
  end
end

local function geometry_of(file, instance)
  return file:resolve(instance, instance:attribute("url"), "geometry")
end

---A node's geometries as one mesh, but for those that state a unit or up axis of their own.
local function read_geometries(file, element)
  local parts = {}
  for _, instance in ipairs(element:all("instance_geometry")) do
    local geometry = geometry_of(file, instance)
    local mesh = not file.scopes[geometry] and meshes.geometry(file, geometry)
    parts[#parts + 1] = mesh and { mesh = mesh } or nil
  end
  if #parts <= 1 then
    return parts[1] and parts[1].mesh or false
  end
  for _, part in ipairs(parts) do
    file.plan:spend_copy(part.mesh)
  end
  return source.ok(element, rig.unite(parts))
end

local function add_scoped_geometry(file, node, instance, scope)
  local plan, geometry = file.plan, geometry_of(file, instance)
  local mesh = file.scopes[geometry] and meshes.geometry(file, geometry)
  if mesh then
    local own = scopes.within(plan, scope, file.scopes[geometry])
    node = (node.shape or own ~= scope) and plan:add_node(node.name, node, instance) or node
    scopes.convert(plan, scope, own)
    node.shape = { mesh = mesh }
  end
end

---Blender 2.8 and later write a skin's bind shape as its node's matrix, which is relative to its
---parent, where Collada means it to be relative to the scene.
local function bind_shape(file, node, shape)
  if not file.is_from_blender or not shape or not node.parent then
    return shape
  end
  for i, value in ipairs(transforms.product(file.plan, { node.place })) do
    if math.abs(value - numbers.at(shape, i)) > MATRIX_TOLERANCE * (1 + math.abs(value)) then
      return shape
    end
  end
  local above = {}
  while node.parent do
    node = node.parent
    above[node.depth] = node.place
  end
  return numbers.pack(transforms.product(file.plan, above, shape))
end

---A node's first shape is its own; each further one gets a node below it.
local function add_controller(scene, node, instance, scope)
  local file = scene.file
  local found = meshes.controller(file,
    file:resolve(instance, instance:attribute("url"), "controller"))
  if not found.mesh then
    return
  elseif scopes.within(file.plan, scope, file.scopes[found.geometry]) ~= scope then
    source.fail(found.geometry, "graze can't skin or morph a geometry whose unit or up axis is not "
      .. "its node's")
  end
  local shape = bind_shape(file, node, found.shape)
  node = node.shape and file.plan:add_node(node.name, node, instance) or node
  node.shape = { mesh = found.mesh, morphs = found.morphs, weights = found.weights,
    binds = found.binds, shape = shape }
  if found.joint_names then
    table.insert(scene.skins,
      { shape = node.shape, instance = instance, names = found.joint_names })
  end
  if found.driven then
    local weights = found.driven.source
    for _, holder in ipairs { weights, weights:find("float_array") } do
      scene.targets[holder] = { found.driven }
    end
  end
end

local function add_tree(scene, element, parent, outer)
  local file, plan, named = scene.file, scene.file.plan, element.attributes
  local node = plan:add_node(named.name or named.id or named.sid, parent, element)
  plan:spend(#element + #(named.id or ""))
  for _, key in ipairs { "sid", "id", "name" } do
    append(scene.nodes[key], named[key], node)
  end
  local scope = scopes.within(plan, outer, file.scopes[element])
  scopes.convert(plan, outer, scope)
  scene.targets[element] = {}
  for _, child in ipairs(element) do
    local driven = transforms.add(plan, child)
    append(scene.targets, driven and child, driven)
    scene.targets[child] = scene.targets[child] or child.tag == "lookat" and {} or nil
  end
  local mesh = file:once(element, read_geometries)
  node.shape = mesh and { mesh = mesh } or nil
  for _, child in ipairs(element) do
    if child.tag == "instance_controller" then
      add_controller(scene, node, child, scope)
    elseif child.tag == "instance_geometry" then
      add_scoped_geometry(file, node, child, scope)
    elseif child.tag == "node" then
      add_tree(scene, child, node, scope)
    elseif child.tag == "instance_node" then
      add_tree(scene, file:resolve(child, child:attribute("url"), "node"), node, scope)
    end
  end
end

---Two characters may name their joints alike, so one under the skin's own skeleton is preferred.
local function find_joint(scene, name, roots)
  local nodes = scene.nodes
  local candidates = nodes.sid[name] or nodes.id[name] or nodes.name[name] or {}
  for _, candidate in ipairs(#candidates > 1 and candidates or {}) do
    scene.file.plan:spend(candidate.depth)
    local above = candidate
    while above and not roots[above.place.attributes.id or false] do
      above = above.parent
    end
    if above then
      return candidate
    end
  end
  return candidates[1]
end

local function bind_skin(scene, skin)
  local roots, joints = {}, {}
  scene.file.plan:spend(#skin.instance + 4 * #skin.names)
  for _, skeleton in ipairs(skin.instance:all("skeleton")) do
    roots[source.trim(skeleton.text):match("^#?(.*)")] = true
  end
  for i, name in ipairs(skin.names) do
    joints[i] = find_joint(scene, name, roots)
      or source.fail(skin.instance, "the skin's joint %s is not in the scene", source.quote(name))
  end
  skin.shape.joints = joints
end

local function visual_scene(file)
  local scene = file.root:find("scene")
  local instance = scene and scene:find("instance_visual_scene")
  return instance and file:resolve(instance, instance:attribute("url"), "visual_scene")
    or file.root:child("library_visual_scenes"):child("visual_scene")
end

---@param plan graze.Blueprint
return function(plan)
  local file = document.open(plan)
  local scope = scopes.of(file.root, { metres = 1, up = "y" }) --[[@as graze.Scope]]
  plan:orient(scope.up, scope.metres)
  local scene = { file = file, nodes = { sid = {}, id = {}, name = {} }, targets = {}, skins = {} }
  local top = visual_scene(file)
  scene.targets[top] = {}
  for _, element in ipairs(top:all("node")) do
    add_tree(scene, element, nil, scope)
  end
  for _, skin in ipairs(scene.skins) do
    bind_skin(scene, skin)
  end
  if plan.options.clips ~= false then
    read_clips(file, scene.targets)
  end
end

---Collada 1.4 and 1.5: the nodes of the visual scene, with their meshes, skins and morphs.
local document = require "graze.model.collada.document"
local meshes = require "graze.model.collada.meshes"
local numbers = require "graze.model.numbers"
local read_clips = require "graze.model.collada.clips"
local rig = require "graze.rig"
local source = require "graze.source"

local UP_AXES = { X_UP = "x", Y_UP = "y", Z_UP = "z" }
local OPERATIONS = { translate = { "move", 3 }, rotate = { "hinge", 4 }, scale = { "scale", 3 } }

local function orient(plan, root)
  local asset = root:find("asset")
  local unit, axis = asset and asset:find("unit"), asset and asset:find("up_axis")
  local metres = unit and unit:number("meter", 1) or 1
  local up = UP_AXES[axis and source.trim(axis.text):upper() or "Y_UP"]
  if metres <= 0 then
    source.fail(unit, "the unit must be more than 0 metres")
  end
  plan:orient(source.ok(axis, up, "the up axis must be X_UP, Y_UP or Z_UP"), metres)
end

local function cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

local function unit(v)
  local length = math.sqrt(v[1] * v[1] + v[2] * v[2] + v[3] * v[3])
  return length > 0 and { v[1] / length, v[2] / length, v[3] / length } or v
end

---From an eye, a point of interest along -Z, and an up vector.
local function look_at(v)
  local z = unit { v[1] - v[4], v[2] - v[5], v[3] - v[6] }
  local x = unit(cross({ v[7], v[8], v[9] }, z))
  local y = cross(z, x)
  return numbers.pack { x[1], y[1], z[1], v[1], x[2], y[2], z[2], v[2], x[3], y[3], z[3], v[3],
    0, 0, 0, 1 }
end

---@return graze.Driven? driven nil if the element is no transform, or can't be animated
local function add_transform(plan, element)
  local operation = OPERATIONS[element.tag]
  if operation then
    local kind, width = table.unpack(operation)
    return { slot = plan:add_operation(kind, numbers.unpack(element:numbers(width))),
      width = width }
  elseif element.tag == "matrix" then
    return { slot = plan:add_matrix(element:numbers(16), false), width = 16, is_matrix = true }
  elseif element.tag == "lookat" then
    plan:add_matrix(look_at(numbers.unpack(element:numbers(9))), false)
  elseif element.tag == "skew" then
    source.fail(element, "graze can't evaluate <skew>: export transforms as matrices")
  end
end

local function append(lists, key, item)
  if key then
    lists[key] = lists[key] or {}
    table.insert(lists[key], item)
  end
end

---All the geometries of a node, as one mesh.
local function read_geometries(file, element)
  local parts = {}
  for _, instance in ipairs(element:all("instance_geometry")) do
    local mesh = meshes.geometry(file,
      file:resolve(instance, instance:attribute("url"), "geometry"))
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

---A node's first shape is its own; each further one gets a node below it.
local function add_controller(scene, node, instance)
  local file = scene.file
  local found = meshes.controller(file,
    file:resolve(instance, instance:attribute("url"), "controller"))
  if not found.mesh then
    return
  end
  node = node.shape and file.plan:add_node(node.name, node, instance) or node
  node.shape = { mesh = found.mesh, morphs = found.morphs, weights = found.weights,
    binds = found.binds, shape = found.shape }
  if found.joint_names then
    table.insert(scene.skins,
      { shape = node.shape, instance = instance, names = found.joint_names })
  end
  if found.driven then
    local weights = found.driven.source
    for _, holder in ipairs { weights, weights:find("float_array") } do
      scene.targets[holder.attributes.id or ""] = { found.driven }
    end
  end
end

local function add_tree(scene, element, parent)
  local file, plan, named = scene.file, scene.file.plan, element.attributes
  local node = plan:add_node(named.name or named.id or named.sid, parent, element)
  plan:spend(#element + #(named.id or ""))
  for _, key in ipairs { "sid", "id", "name" } do
    append(scene.nodes[key], named[key], node)
  end
  if named.id then
    scene.targets[named.id] = scene.targets[named.id] or {}
  end
  for _, child in ipairs(element) do
    local driven, sid = add_transform(plan, child), child.attributes.sid
    if driven and sid and named.id then
      plan:spend(#named.id + #sid)
      append(scene.targets, named.id .. "/" .. sid, driven)
    end
  end
  local mesh = file:once(element, read_geometries)
  node.shape = mesh and { mesh = mesh } or nil
  for _, child in ipairs(element) do
    if child.tag == "instance_controller" then
      add_controller(scene, node, child)
    elseif child.tag == "node" then
      add_tree(scene, child, node)
    elseif child.tag == "instance_node" then
      add_tree(scene, file:resolve(child, child:attribute("url"), "node"), node)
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
  orient(plan, file.root)
  local scene = { file = file, nodes = { sid = {}, id = {}, name = {} }, targets = {}, skins = {} }
  for _, element in ipairs(visual_scene(file):all("node")) do
    add_tree(scene, element, nil)
  end
  for _, skin in ipairs(scene.skins) do
    bind_skin(scene, skin)
  end
  if plan.options.clips ~= false then
    read_clips(file, scene.targets)
  end
end

---glTF 2.0 and GLB: the nodes of the default scene, with their meshes, skins and morph targets.
local check = require "graze.util.check"
local document = require "graze.model.gltf.document"
local numbers = require "graze.model.numbers"
local read_clips = require "graze.model.gltf.clips"
local read_mesh = require "graze.model.gltf.meshes"
local source = require "graze.scenario.source"

---Extensions that graze reads, or that only change how things look.
local HARMLESS = { "^KHR_mesh_quantization$", "^KHR_animation_pointer$", "^%u+_materials_",
  "^KHR_draco_mesh_compression$", "^%u+_meshopt_compression$", "^EXT_mesh_gpu_instancing$",
  "^%u+_texture_", "^%u+_lights_", "^KHR_techniques?_webgl$", "^KHR_xmp" }
local INSTANCE_KINDS = { TRANSLATION = "VEC3", ROTATION = "VEC4", SCALE = "VEC3" }

local function is_harmless(extension)
  for _, pattern in ipairs(HARMLESS) do
    if extension:find(pattern) then
      return true
    end
  end
  return false
end

local function check_support(plan, root)
  local version = root:object("asset").fields.version
  if not tostring(version):find("^2") then
    source.fail(plan, "this is not glTF 2: export it as glTF 2.0")
  end
  for _, extension in ipairs(root:list("extensionsRequired")) do
    if type(extension) ~= "string" or not is_harmless(extension) then
      source.fail(plan, "it needs the extension %s, which graze can't evaluate: export it without",
        type(extension) == "string" and source.quote(extension) or "that it doesn't name")
    end
  end
end

---@return table driven the slots of the properties that animations may drive
local function add_operations(plan, object, translation, rotation, factors)
  rotation = rotation or { 0, 0, 0, 1 }
  if rotation[1] == 0 and rotation[2] == 0 and rotation[3] == 0 and rotation[4] == 0 then
    object:fail("its rotation is all zeros")
  end
  local move = plan:add_operation("move", translation or { 0, 0, 0 })
  local turn = plan:add_operation("turn", rotation)
  local scale = plan:add_operation("scale", factors or { 1, 1, 1 })
  return { translation = { slot = move, width = 3 }, rotation = { slot = turn, width = 4 },
    scale = { slot = scale, width = 3 } }
end

local function add_transform(plan, object)
  local matrix = object:numbers("matrix", 16)
  if matrix then
    plan:add_matrix(numbers.pack(matrix), true)
    return {}
  end
  return add_operations(plan, object, object:numbers("translation", 3),
    object:numbers("rotation", 4), object:numbers("scale", 3))
end

---EXT_mesh_gpu_instancing: the node's shape moves to a node below it for each instance.
local function add_instances(plan, object, attributes)
  local lists, count = {}, nil
  for _, key in ipairs(check.sorted_keys(attributes.fields)) do
    local own_count = attributes:link(key, "accessors"):count("count")
    if own_count ~= (count or own_count) then
      attributes:fail("its accessors must all have one count")
    end
    count, lists[key] = own_count, INSTANCE_KINDS[key] and attributes:accessor(key,
      INSTANCE_KINDS[key])
  end
  local function item(key, i, width)
    return lists[key] and numbers.unpack(lists[key]:sub(8 * width * (i - 1) + 1, 8 * width * i))
  end
  local shape = object.node.shape
  object.node.shape = not count and shape or nil
  for i = 1, count or 0 do
    plan:add_node(object.node.name .. "_" .. i, object.node).shape = shape
    add_operations(plan, attributes, item("TRANSLATION", i, 3), item("ROTATION", i, 4),
      item("SCALE", i, 3))
  end
end

local function add_shape(plan, object, mesh)
  if mesh.found == nil then
    mesh.found = read_mesh(mesh)
  end
  local found = mesh.found
  if not found then
    object.driven.weights = false
    return
  end
  local count, morphs = found.target_count, {}
  if count > 0 then
    local weights = object:numbers("weights", count) or mesh:numbers("weights", count)
    local slot = plan:add_values(weights or numbers.unpack(("d"):pack(0):rep(count)))
    object.driven.weights = { slot = slot, width = count }
    plan:spend(16 * #found.targets)
    for i, target in ipairs(found.targets) do
      morphs[i] = { slot = slot + target.target - 1, first = target.first, values = target.values }
    end
  end
  object.node.shape = { mesh = found.mesh, morphs = morphs }
  local instancing = object:object("extensions"):object("EXT_mesh_gpu_instancing")
  add_instances(plan, object, instancing:object("attributes"))
  if not object.node.shape and object.fields.skin ~= nil then
    object:fail("graze can't evaluate GPU instances of a skin: export them as nodes")
  end
end

local function add_tree(plan, object, parent, with_meshes)
  if object.node then
    object:fail("it is in the scene twice, or below itself")
  end
  local mesh = object:optional_link("mesh", "meshes")
  object.node = plan:add_node(object:string("name", mesh and mesh:string("name", "") or ""), parent)
  object.driven = add_transform(plan, object)
  if mesh and with_meshes then
    add_shape(plan, object, mesh)
  else
    object.driven.weights = false
  end
  for _, child in ipairs(object:links("children", "nodes")) do
    add_tree(plan, child, object.node, with_meshes)
  end
end

---The nodes that are no one's children.
local function top_nodes(root)
  local is_child, tops = {}, {}
  for _, object in ipairs(root:all("nodes")) do
    for _, child in ipairs(object:links("children", "nodes")) do
      is_child[child] = true
    end
  end
  for _, object in ipairs(root:all("nodes")) do
    tops[#tops + 1] = not is_child[object] and object or nil
  end
  return tops
end

local function read_skin(plan, skin)
  local joints = {}
  for i, joint in ipairs(skin:links("joints", "nodes")) do
    if not joint.node then
      -- Some exporters leave the skeleton out of the scene.
      for _, top in ipairs(top_nodes(skin)) do
        if not top.node then
          add_tree(plan, top, nil, false)
        end
      end
    end
    joints[i] = joint.node or joint:fail("it is below itself")
  end
  local has_binds = skin.fields.inverseBindMatrices ~= nil
  local binds = has_binds and skin:accessor("inverseBindMatrices", "MAT4") or nil
  if binds and numbers.count(binds) < 16 * #joints then
    skin:fail("it has fewer inverseBindMatrices than joints")
  end
  return { joints = joints, binds = binds }
end

local function add_skins(plan, root)
  for _, object in ipairs(root:all("nodes")) do
    local shape = object.node and object.node.shape
    local skin = shape and object:optional_link("skin", "skins")
    if skin then
      skin.found = skin.found or read_skin(plan, skin)
      shape.joints, shape.binds, shape.by_columns = skin.found.joints, skin.found.binds, true
      shape.weights = object:link("mesh", "meshes").found.weights
      if #shape.weights == 0 then
        object:fail("it has a skin, but its mesh has no JOINTS_0")
      end
    end
  end
end

---@param plan graze.Blueprint
return function(plan)
  local root = document.open(plan)
  check_support(plan, root)
  plan:orient("y", 1)
  local scene = root:optional_link("scene", "scenes") or root:all("scenes")[1]
  for _, object in ipairs(scene and scene:links("nodes", "nodes") or top_nodes(root)) do
    add_tree(plan, object, nil, true)
  end
  add_skins(plan, root)
  if plan.options.clips ~= false then
    read_clips(root)
  end
end

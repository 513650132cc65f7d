---glTF's meshes. A mesh's primitives are joined, so that a solid of several materials closes.
local draco = require "graze.model.gltf.draco"
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"

---@class graze.GltfMesh
---@field mesh graze.Mesh
---@field weights table[]
---@field targets { target: integer, first: integer, values: string }[]
---@field target_count integer

local KINDS = { [4] = "triangles", [5] = "strip", [6] = "fan" }
---glTF's modes 0 to 3 are points and lines.
local LAST_LINE_MODE = 3

---An attribute that must have an item for each of a primitive's vertices.
local function per_vertex(owner, key, kind, size, unpacked)
  local values = unpacked and unpacked[key] or owner:accessor(key, kind)
  if #values ~= size then
    owner:fail("%s must have as many items as the primitive's POSITION", key)
  end
  return values
end

---Adds a primitive's vertices, with their weights and morph targets.
local function add_vertices(found, primitive, positions, unpacked)
  local attributes, first = primitive:object("attributes"), found.vertex_count
  local count, set = numbers.count(positions) // 3, 0
  table.insert(found.positions, positions)
  found.vertex_count = first + count
  while attributes.fields["JOINTS_" .. set] ~= nil do
    table.insert(found.weights, {
      first = first,
      joints = per_vertex(attributes, "JOINTS_" .. set, "VEC4", #positions // 3 * 4, unpacked),
      values = per_vertex(attributes, "WEIGHTS_" .. set, "VEC4", #positions // 3 * 4, unpacked),
    })
    set = set + 1
  end
  for i, target in ipairs(primitive:objects("targets")) do
    found.target_count = math.max(found.target_count, i)
    if target.fields.POSITION ~= nil then
      local values = per_vertex(target, "POSITION", "VEC3", #positions)
      table.insert(found.targets, { target = i, first = first, values = values })
    end
  end
  return { first = first, vertex_count = count }
end

---A key for a primitive's vertex data: primitives with equal keys share their vertices.
local function vertices_key(primitive)
  local fields = primitive:object("attributes").fields
  local key = { tostring(fields.POSITION), tostring(fields.JOINTS_0), tostring(fields.WEIGHTS_0) }
  for _, target in ipairs(primitive:objects("targets")) do
    key[#key + 1] = tostring(target.fields.POSITION)
  end
  return table.concat(key, " ")
end

local function add_primitive(found, primitive, kind)
  local attributes, plan = primitive:object("attributes"), primitive.document.plan
  local stored = attributes:link("POSITION", "accessors").fields
  local corners, unpacked
  if stored.bufferView == nil and stored.sparse == nil then
    corners, unpacked = draco.read(primitive)
  elseif primitive.fields.indices ~= nil then
    corners = primitive:accessor("indices", "SCALAR")
  end
  local positions = unpacked and unpacked.POSITION or attributes:accessor("POSITION", "VEC3")
  local key = unpacked or vertices_key(primitive)
  if not found.blocks[key] then
    plan:spend(2 * numbers.count(positions))
    found.blocks[key] = add_vertices(found, primitive, positions, unpacked)
  end
  local block = found.blocks[key]
  plan:spend(4 * (corners and numbers.count(corners) or block.vertex_count))
  table.insert(found.faces,
    { kind = unpacked and "triangles" or kind, first = block.first,
      vertex_count = block.vertex_count, corners = corners })
end

---@param object graze.GltfObject
---@return graze.GltfMesh|false mesh false if it has only points and lines
return function(object)
  local found = { positions = {}, vertex_count = 0, blocks = {}, faces = {}, weights = {},
    targets = {}, target_count = 0 }
  for _, primitive in ipairs(object:objects("primitives")) do
    local mode = primitive:count("mode", 4)
    if mode > LAST_LINE_MODE and primitive:object("attributes").fields.POSITION ~= nil then
      add_primitive(found, primitive, KINDS[mode] or primitive:fail("its mode is unknown"))
    end
  end
  local mesh, reason = rig.mesh(table.concat(found.positions), found.faces)
  if reason then
    object:fail("%s", reason)
  end
  return mesh and { mesh = mesh, weights = found.weights, targets = found.targets,
    target_count = found.target_count } or false
end

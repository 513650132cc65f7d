-- Writes character.glb, a skinned figure with two clips:
--   graze lua scenes/assets/make_character.lua scenes/assets/character.glb
-- Like any glTF it is in metres, with Y up, and faces +Z.
local graze = require "graze"
local json = require "graze.util.json"

local CELL = 0.05
-- Blocks of cells, from a low corner to a high one: torso, neck, head, arms and legs.
local BLOCKS = {
  { -4, 17, -2, 4, 29, 2 }, { -1, 29, -1, 1, 31, 1 }, { -2, 31, -2, 2, 36, 3 },
  { -17, 26, -1, 17, 28, 1 }, { -4, 0, -2, -1, 17, 1 }, { 1, 0, -2, 4, 17, 1 },
}
-- Each bone's name, parent, and position at rest.
local BONES = {
  { "hips", nil, { 0, 0.9, 0 } },
  { "left_arm", 1, { 0.27, 1.35, 0 } }, { "left_forearm", 2, { 0.53, 1.35, 0 } },
  { "right_arm", 1, { -0.27, 1.35, 0 } }, { "right_forearm", 4, { -0.53, 1.35, 0 } },
  { "head", 1, { 0, 1.5, 0 } },
}
-- For each bone, its degrees about Z at each half second.
local LOWERED = { 0, 50, 50, 50, 0 }
local CLIPS = {
  { "wave", { [2] = { 0, 35, 35, 35, 0 }, [3] = { 0, 50, 5, 50, 0 }, [4] = LOWERED } },
  { "salute", { [2] = { 0, 50, 75, 50, 0 }, [3] = { 0, 55, 70, 55, 0 }, [4] = LOWERED } },
}

local function is_filled(cell)
  for _, b in ipairs(BLOCKS) do
    local x, y, z = table.unpack(cell)
    if x >= b[1] and y >= b[2] and z >= b[3] and x < b[4] and y < b[5] and z < b[6] then
      return true
    end
  end
  return false
end

local points, quads, numbers = {}, {}, {}

local function vertex_at(corner)
  local key = table.concat(corner, " ")
  if not numbers[key] then
    points[#points + 1] = { corner[1] * CELL, corner[2] * CELL, corner[3] * CELL }
    numbers[key] = #points
  end
  return numbers[key]
end

local function moved(cell, axis, steps)
  local next_cell = { table.unpack(cell) }
  next_cell[axis] = next_cell[axis] + steps
  return next_cell
end

local function add_faces(cell)
  for axis = 1, 3 do
    local u, v, inside = axis % 3 + 1, (axis + 1) % 3 + 1, is_filled(cell)
    if inside ~= is_filled(moved(cell, axis, -1)) then
      u, v = inside and v or u, inside and u or v
      quads[#quads + 1] = { vertex_at(cell), vertex_at(moved(cell, u, 1)),
        vertex_at(moved(moved(cell, u, 1), v, 1)), vertex_at(moved(cell, v, 1)) }
    end
  end
end

-- Moves each vertex to the mean of its faces' centres.
local function smooth()
  local sums = {}
  for _, quad in ipairs(quads) do
    for _, vertex in ipairs(quad) do
      local sum = sums[vertex] or { 0, 0, 0, 0 }
      for _, other in ipairs(quad) do
        local p = points[other]
        sum = { sum[1] + p[1], sum[2] + p[2], sum[3] + p[3], sum[4] + 1 }
      end
      sums[vertex] = sum
    end
  end
  for vertex, sum in ipairs(sums) do
    points[vertex] = { sum[1] / sum[4], sum[2] / sum[4], sum[3] / sum[4] }
  end
end

for i = 0, 35 * 37 * 6 - 1 do
  add_faces { i % 35 - 17, i // 35 % 37, i // (35 * 37) - 2 }
end
smooth()

local gltf = { asset = { version = "2.0" }, accessors = {}, bufferViews = {}, animations = {} }
local binary = ""

local function add_accessor(kind, format, rows, accessor)
  local pieces, types = {}, { f = 5126, H = 5123, B = 5121 }
  for i, row in ipairs(rows) do
    pieces[i] = ("<" .. format:rep(#row)):pack(table.unpack(row))
  end
  local bytes = table.concat(pieces)
  table.insert(gltf.bufferViews, { buffer = 0, byteOffset = #binary, byteLength = #bytes })
  binary = binary .. bytes .. ("\0"):rep(-#bytes % 4)
  accessor = accessor or {}
  accessor.bufferView, accessor.componentType = #gltf.accessors, types[format]
  accessor.type, accessor.count = kind, #rows
  table.insert(gltf.accessors, accessor)
  return accessor.bufferView
end

local function ramp(value, from, to)
  return math.floor(255 * math.min(math.max((value - from) / (to - from), 0), 1))
end

local joints, weights, indices = {}, {}, {}
local box = { min = { 0, 0, 0 }, max = { 0, 0, 0 } }
for i, p in ipairs(points) do
  local arm, forearm = ramp(math.abs(p[1]), 0.2, 0.36), ramp(math.abs(p[1]), 0.44, 0.62)
  joints[i] = p[1] > 0 and { 0, 1, 2, 5 } or { 0, 3, 4, 5 }
  local head = ramp(p[2], 1.46, 1.54)
  weights[i] = { 255 - arm - head, arm - forearm, forearm, head }
  for axis = 1, 3 do
    local stored = ("f"):unpack(("f"):pack(p[axis]))
    box.min[axis], box.max[axis] = math.min(box.min[axis], stored), math.max(box.max[axis], stored)
  end
end
for _, quad in ipairs(quads) do
  for _, corner in ipairs { 1, 2, 3, 1, 3, 4 } do
    indices[#indices + 1] = { quad[corner] - 1 }
  end
end
gltf.meshes = { { primitives = { {
  attributes = {
    POSITION = add_accessor("VEC3", "f", points, box),
    JOINTS_0 = add_accessor("VEC4", "B", joints),
    WEIGHTS_0 = add_accessor("VEC4", "B", weights, { normalized = true }),
  },
  indices = add_accessor("SCALAR", "H", indices),
} } } }

local binds, skin = {}, { joints = {} }
gltf.nodes = {}
for i, bone in ipairs(BONES) do
  local name, parent, p = bone[1], bone[2], bone[3] --[[@as number[] ]]
  local above = parent and BONES[parent][3] or { 0, 0, 0 }
  gltf.nodes[i] = { name = name, translation = { p[1] - above[1], p[2] - above[2], 0 } }
  if parent then
    gltf.nodes[parent].children = gltf.nodes[parent].children or {}
    table.insert(gltf.nodes[parent].children, i - 1)
  end
  skin.joints[i], binds[i] = i - 1, { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -p[1], -p[2], 0, 1 }
end
skin.inverseBindMatrices = add_accessor("MAT4", "f", binds)
table.insert(gltf.nodes, { name = "skin", mesh = 0, skin = 0 })
gltf.skins, gltf.scene, gltf.scenes = { skin }, 0, { { nodes = { 0, #BONES } } }

local times = add_accessor("SCALAR", "f", { { 0 }, { 0.5 }, { 1 }, { 1.5 }, { 2 } },
  { min = { 0 }, max = { 2 } })
for i, clip in ipairs(CLIPS) do
  local samplers, channels = {}, {}
  for bone = 2, 4 do
    local turns = {}
    for key, degrees in ipairs(clip[2][bone]) do
      turns[key] = graze.euler(0, 0, degrees)
    end
    table.insert(channels, { sampler = #samplers, target = { node = bone - 1, path = "rotation" } })
    table.insert(samplers, { input = times, output = add_accessor("VEC4", "f", turns) })
  end
  gltf.animations[i] = { name = clip[1], samplers = samplers, channels = channels }
end
gltf.buffers = { { byteLength = #binary } }

local text = json.encode(gltf)
text = text .. (" "):rep(-#text % 4)
local file <close> = assert(io.open(assert(..., "name the file to write"), "wb"))
assert(file:write("glTF", ("<I4I4"):pack(2, 28 + #text + #binary), ("<I4"):pack(#text), "JSON",
  text,
  ("<I4"):pack(#binary), "BIN\0", binary))

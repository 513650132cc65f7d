-- The workloads `swarm` and `crowd` under built-in motions: each body spins in a frame that drifts.
local graze = require "graze"

local CROWD = {
  "ChineseDragon-10kv", "camel", "turbine", "lion", "bull", "fandisk", "knot2", "homer",
}

-- One of CGAL's sample meshes, centred and of radius 1.
local function sample_mesh(name)
  local mesh = graze.mesh.load(("%s/%s.off"):format(os.getenv "GRAZE_MESHES", name))
  local vertices, low, high = mesh:vertices(), mesh:bounds()
  local radius = 0
  for i, value in ipairs(vertices) do
    local axis = (i - 1) % 3 + 1
    vertices[i] = value - (low[axis] + high[axis]) / 2
    if axis == 3 then
      radius = math.max(radius, vertices[i - 2] ^ 2 + vertices[i - 1] ^ 2 + vertices[i] ^ 2)
    end
  end
  for i, value in ipairs(vertices) do
    vertices[i] = value / math.sqrt(radius)
  end
  return graze.mesh.new { vertices = vertices, triangles = mesh:triangles() }
end

local function between(low, high)
  return low + (high - low) * math.random()
end

local function vector(length)
  local z, bearing = between(-1, 1), between(0, 360)
  local across = length * math.sqrt(1 - z * z)
  return { across * graze.cos(bearing), across * graze.sin(bearing), length * z }
end

local function build(world, kind)
  local meshes, count, volume = { graze.mesh.box(1, 1, 1) }, 50000, 64
  if kind == "crowd" then
    count, volume = 1000, 16
    for i, name in ipairs(CROWD) do
      meshes[i] = sample_mesh(name)
    end
  end
  math.randomseed(1)
  local side = (count * volume) ^ (1 / 3)
  for i = 1, count do
    local frame = world:spawn { position = { between(0, side), between(0, side), between(0, side) },
      motion = graze.motion.linear { velocity = vector(between(0.5, 2)) } }
    world:spawn { parent = frame, mesh = meshes[i % #meshes + 1],
      rotation = graze.euler(between(0, 360), between(-90, 90), between(0, 360)),
      motion = graze.motion.spin { axis = vector(1), speed = between(20, 90) } }
  end
end

return { steps = 6, build = build }

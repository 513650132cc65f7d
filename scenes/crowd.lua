-- Hundreds of tumbling meshes drift through each other.
--   graze run scenes/crowd.lua --set count=5000 --quiet --stats
local graze = require "graze"

local count = graze.param("count", 300)
local room = graze.param("room", 14) -- cubic units for each body

local world = graze.world { rate = 60, duration = 5, seed = graze.param("seed", 1) }

-- Bodies that share a mesh share its tree, so six trees serve the whole crowd.
local KINDS = {
  { name = "ring", mesh = graze.mesh.torus(0.5, 0.16, { segments = 48 }), color = "yellow" },
  { name = "ball", mesh = graze.mesh.sphere(0.45, { segments = 48 }), color = "blue" },
  { name = "pill", mesh = graze.mesh.capsule(0.22, 0.9), color = "teal" },
  { name = "cone", mesh = graze.mesh.cone(0.4, 1), color = "purple" },
  { name = "drum", mesh = graze.mesh.cylinder(0.4, 0.5), color = "green" },
  { name = "slab", mesh = graze.mesh.box(1, 0.6, 0.2), color = "white" },
}

-- The world has seeded math.random, so every run is the same.
local function random_point(reach)
  local x, y, z = math.random(), math.random(), math.random()
  return { (2 * x - 1) * reach, (2 * y - 1) * reach, (2 * z - 1) * reach }
end

local side = 1
while side * side * side < count * room do
  side = side + 1
end

for i = 1, count do
  local kind = KINDS[(i - 1) % #KINDS + 1]
  -- Two motions at once: a bare frame sways, and the body spins within it.
  local carrier = world:spawn {
    name = "carrier" .. i,
    position = random_point(side / 2),
    motion = graze.motion.oscillate { amplitude = random_point(1.5), period = math.random(6, 12) },
  }
  world:spawn {
    name = kind.name .. i,
    tags = { kind.name },
    mesh = kind.mesh,
    color = kind.color,
    parent = carrier,
    rotation = graze.axis_angle(random_point(1), math.random(360)),
    motion = graze.motion.spin { axis = random_point(1), speed = math.random(20, 90) },
  }
end

return world

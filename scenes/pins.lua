-- A bed of pins comes down on a mesh from a file, and each stops where it first touches.
--   graze run scenes/pins.lua --set mesh=bunny.ply --set up=y
local graze = require "graze"

local file = graze.param("mesh", "assets/knot.obj")
local mesh = graze.mesh.load(file, { up = graze.param("up", "z") })
local across = graze.param("pins", 9) -- along each side

local world = graze.world { rate = 60, duration = 3 }

-- The scene takes its measure from the mesh, so that any unit and any origin will do.
local low, high = mesh:bounds()
local size = math.max(high[1] - low[1], high[2] - low[2], high[3] - low[3])
local function between(axis, fraction)
  return low[axis] + (high[axis] - low[axis]) * fraction
end

world:spawn { name = "model", mesh = mesh, color = "teal" }
world:spawn {
  name = "table",
  mesh = graze.mesh.box(1.3 * size, 1.3 * size, 0.04 * size, { segments = 20 }),
  position = { between(1, 0.5), between(2, 0.5), low[3] - 0.02 * size },
  color = "gray",
}

local pin = graze.mesh.capsule(0.012 * size, 0.2 * size, { segments = 12 })
local fall = graze.motion.linear { velocity = { 0, 0, -(high[3] - low[3] + 0.1 * size) / 2.5 } }
for row = 1, across do
  for column = 1, across do
    local x, y = between(1, (column - 0.5) / across), between(2, (row - 0.5) / across)
    world:spawn {
      name = ("pin/%d-%d"):format(row, column),
      mesh = pin,
      position = { x, y, high[3] + 0.2 * size },
      motion = fall,
      color = "white",
    }
  end
end

world:ignore("model", "table")
world:ignore("pin/*", "pin/*")

world:block("pin/*", { "model", "table" })

return world

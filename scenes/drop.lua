-- The smallest useful scenario: a crate sinks to the floor, and stops when it lands.
--   graze run scenes/drop.lua --set speed=3
local graze = require "graze"

local speed = graze.param("speed", 1)

local world = graze.world { rate = 60, duration = 4 }

world:spawn {
  name = "floor",
  mesh = graze.mesh.box(10, 10, 1),
  position = { 0, 0, -0.5 }, -- a box is centred, so its top is at z = 0
  color = "gray",
}
world:spawn {
  name = "crate",
  mesh = graze.mesh.box(1, 1, 1),
  position = { 0, 0, 2.5 },
  color = "orange",
  motion = graze.motion.linear { velocity = { 0, 0, -speed } },
}

-- The crate stops where it first meets the floor, even between two steps.
world:block("crate", "floor")

return world

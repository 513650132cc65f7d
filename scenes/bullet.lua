-- A bullet covers 5 m in a step, and the plates in its way are 2 mm thick. No step ever sees it
-- touch one, but the sweep between steps does, and says when. Without the sweep it hits nothing:
--   graze run scenes/bullet.lua --set continuous=false
local graze = require "graze"

local speed = graze.param("speed", 300) -- m/s
local height = graze.param("height", 1.2) -- of the shot; the plates span 0.9 to 1.5
local continuous = graze.param("continuous", true)

local world = graze.world { rate = 60, duration = 0.1, continuous = continuous }

world:spawn {
  name = "ground",
  mesh = graze.mesh.box(10, 3, 0.1),
  position = { 4, 0, -0.05 },
  color = "gray",
}

local plate, post = graze.mesh.box(0.002, 0.6, 0.6), graze.mesh.cylinder(0.02, 0.9)
for i, x in ipairs { 2, 4, 6.5 } do
  world:spawn { name = "plate/" .. i, mesh = plate, position = { x, 0, 1.2 }, color = "white" }
  world:spawn { name = "post/" .. i, mesh = post, position = { x, 0, 0.45 }, color = "black" }
end
world:spawn {
  name = "backstop",
  mesh = graze.mesh.box(0.4, 2, 2),
  position = { 8.5, 0, 1 },
  color = "brown",
}
world:ignore("post/*", { "plate/*", "ground" })
world:ignore("backstop", "ground")

world:spawn {
  name = "bullet",
  mesh = graze.mesh.capsule(0.02, 0.1, { segments = 16 }),
  position = { 0, 0, height },
  rotation = graze.euler(0, 90, 0), -- a capsule stands along Z; this lays it along X
  motion = graze.motion.linear { velocity = { speed, 0, 0 } },
  color = "yellow",
}

world:on("enter", "bullet", "plate/*", function(event)
  event.b:set { color = "red" }
end)

world:block("bullet", "backstop")
world:on("enter", "bullet", "backstop", function()
  world:stop()
end)

return world

-- A skinned character plays a clip, and is checked for clipping: through itself, and through a
-- door frame. "wave" is clean. In "salute" the hand passes through the head.
--   graze run scenes/character.lua --set clip=salute
local graze = require "graze"

local clip = graze.param("clip", "wave")
local door = graze.param("door", 1.8) -- its width, in metres

local box = graze.mesh.box
local world = graze.world { rate = 30, duration = 2 }

local hero = world:import("assets/character.glb", { name = "hero", self_collision = true })
hero:play(clip)

local function add_beam(name, mesh, x, z)
  world:spawn { name = "door/" .. name, mesh = mesh, position = { x, 0, z }, color = "#b5654a" }
end
add_beam("left", box(0.1, 0.3, 2.1), door / 2 + 0.05, 1.05)
add_beam("right", box(0.1, 0.3, 2.1), -door / 2 - 0.05, 1.05)
add_beam("top", box(door + 0.2, 0.3, 0.1), 0, 2.15)
world:ignore("door/*", "door/*")

return world

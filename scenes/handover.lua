-- Two arms hand over a bar. The giver lifts it from its table and holds it out; the taker grips its
-- other end, and sets it down on the second table. Does the grip survive a calibration error?
--   graze sweep scenes/handover.lua --set error=0:0.3:0.05 --bisect
local graze = require "graze"

local waist_error = graze.param("error", 0) -- degrees, in the taker's first joint

local box, wait = graze.mesh.box, graze.wait
local world = graze.world { rate = 30, duration = 10 }
local OPEN, SHUT, TIP = 0.03, 0.0099, 0.12 -- a finger's travel; from the wrist to the grip

-- An arm at x, with a frame between its fingers, and a table to its left.
local function station(name, x, heading, color)
  local arm = world:import("assets/arm/urdf/arm.urdf",
    { name = name, position = { x, 0, 0 }, rotation = graze.euler(0, 0, heading), color = color })
  arm:set_joints { elbow = 90, wrist = 90, grip = OPEN }
  world:spawn { name = name .. "/grip", parent = arm.parts.palm, position = { 0, 0, TIP } }
  world:spawn { name = "table/" .. name, mesh = box(0.2, 0.2, 0.1), color = "gray",
    position = arm.root:to_world { 0, 0.45, 0.05 } }
  return arm
end
local giver, taker = station("giver", -0.7, 0, "white"), station("taker", 0.7, 180, "yellow")
taker:set_offsets { waist = waist_error }

local bar = world:spawn { name = "bar", mesh = box(0.02, 0.02, 0.16), color = "blue",
  position = { -0.7, 0.45, 0.18 } }
world:allow("bar", { "table/*", "*/*_finger" }, { depth = 0.001 })
world:clearance("giver/*", "taker/*", 0.08)
world:zone { name = "shared", mesh = box(0.3, 0.3, 0.3), position = { 0, 0, 0.45 },
  watch = { "giver/*", "taker/*", "bar" } }

-- Poses of a grip, for an arm that faces along +X (side 1) or -X (side -1).
local function over_table(side, z)
  return { position = { -0.7 * side, 0.45 * side, z }, rotation = graze.euler(0, 180, 90 * side) }
end
local function held_out(side, x)
  return { position = { -x * side, 0, 0.45 }, rotation = graze.euler(0, 90, 90 - 90 * side) }
end
local SLOWLY = { speed = 0.2 }

world:script(function()
  wait(giver:move_joints(giver:solve("grip", over_table(1, 0.34))))
  wait(giver:move_tool("grip", over_table(1, 0.24), SLOWLY))
  wait(giver:move_joints({ grip = SHUT }, { duration = 0.3 }))
  bar:set_parent(giver.parts.palm)
  wait(giver:move_tool("grip", over_table(1, 0.34), SLOWLY))
  wait(giver:move_joints(giver:solve("grip", held_out(1, 0.06))))

  wait(taker:move_joints(taker:solve("grip", held_out(-1, 0.16))))
  wait(taker:move_tool("grip", held_out(-1, 0.06), SLOWLY))
  wait(taker:move_joints({ grip = SHUT }, { duration = 0.3 }))
  bar:set_parent(taker.parts.palm)
  wait(giver:move_joints({ grip = OPEN }, { duration = 0.3 }))
  wait(giver:move_tool("grip", held_out(1, 0.2), SLOWLY))

  wait(taker:move_joints(taker:solve("grip", over_table(-1, 0.34))))
  wait(taker:move_tool("grip", over_table(-1, 0.24), SLOWLY))
  wait(taker:move_joints({ grip = OPEN }, { duration = 0.3 }))
  bar:set_parent(nil)
  wait(taker:move_tool("grip", over_table(-1, 0.34), SLOWLY))
end)

graze.view.camera { target = { 0, 0, 0.25 }, azimuth = -75, elevation = 18, distance = 2.3 }

return world

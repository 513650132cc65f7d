-- A tower crane slews a load past a wall. The faster it slews, the further out the load swings.
-- At 12 degrees a second it breaks the 0.75 m clearance; at what speed does it hit?
--   graze sweep scenes/crane.lua --set speed=6:30:6 --between load wall --bisect
local graze = require "graze"

local speed = graze.param("speed", 12) -- degrees a second
local clearance = graze.param("clearance", 0.75)

local HEIGHT, REACH, CABLE, SLEW, GRAVITY = 16, 12, 11, 140, 9.81
local box, cylinder = graze.mesh.box, graze.mesh.cylinder

local world = graze.world { rate = 30, duration = SLEW / speed }

world:spawn { name = "ground", mesh = box(36, 32, 0.2), position = { 4, 0, -0.1 }, color = "gray" }
world:spawn { name = "wall", mesh = box(0.4, 9, 8), position = { 14.2, 0, 4 }, color = "#b5654a" }
world:spawn {
  name = "crane/mast",
  mesh = box(1, 1, HEIGHT),
  position = { 0, 0, HEIGHT / 2 },
  color = "yellow",
}

-- Everything that slews hangs from one bare frame.
local turntable = world:spawn {
  name = "turntable",
  position = { 0, 0, HEIGHT },
  rotation = graze.euler(0, 0, -SLEW / 2),
  motion = graze.motion.spin { axis = { 0, 0, 1 }, speed = speed },
}
local function add_part(name, parent, mesh, position, color)
  world:spawn { name = name, parent = parent, mesh = mesh, position = position, color = color }
end
add_part("crane/jib", turntable, box(REACH + 6, 0.7, 0.7), { REACH / 2 - 2, 0, 0.35 }, "yellow")
add_part("crane/ballast", turntable, box(2, 1.4, 1.6), { -3.8, 0, -0.5 }, "gray")
add_part("crane/cab", turntable, box(1.4, 1.2, 1.4), { 1.3, 0.9, -0.7 }, "white")

-- The load leans out by the angle that balances the turn, and swings about it at its own period.
-- graze's sine and arctangent give the same bits on every machine, and those of `math` may not.
local turn_rate = math.rad(speed)
local lean = graze.atan2(turn_rate * turn_rate * REACH, GRAVITY)
local period = 2 * math.pi * math.sqrt(CABLE / GRAVITY)
local hook = world:spawn {
  name = "hook",
  parent = turntable,
  position = { REACH, 0, 0 },
  motion = function(t)
    local outward = lean * (1 - 0.15 * graze.cos(360 * t / period))
    return { REACH, 0, 0 }, graze.euler(2 * graze.sin(360 * t / period), -outward, 0)
  end,
}
add_part("crane/cable", hook, cylinder(0.04, CABLE), { 0, 0, -CABLE / 2 }, "black")
add_part("load", hook, box(1.6, 3, 1.4), { 0, 0, -CABLE - 0.7 }, "blue")

world:ignore("crane/*", { "crane/*", "ground" })
world:ignore("crane/cable", "load")
world:ignore("wall", "ground")
world:clearance("load", "wall", clearance)

world:on("near", "load", "wall", function(event)
  event.a:set { color = "orange" }
end)
world:on("clear", "load", "wall", function(event)
  event.a:set { color = "blue" }
end)

graze.view.camera { target = { 5, 0, 7.5 }, azimuth = -122, elevation = 20, distance = 44 }

return world

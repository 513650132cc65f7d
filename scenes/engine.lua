-- In millimetres: a crank, a rod and a piston at 3,000 rpm, under an intake valve.
-- A turn takes 20 ms, so at the default rate all of it happens between two steps.
--   graze run scenes/engine.lua --set advance=40    (the valve opens too early, and is hit)
--   graze run scenes/engine.lua --set rate=3000 --view    (then - slows it down)
local graze = require "graze"

local advance = graze.param("advance", 10) -- crank degrees before the top at which the valve opens
local rate = graze.param("rate", 60)

local DEGREES_A_SECOND, THROW, ROD = 3000 * 6, 40, 130
local CROWN, LIFT, OPEN_FOR, GAP = 30, 10, 240, 2

local world = graze.world { rate = rate, duration = 0.2 }
local cylinder, ALONG_Y = graze.mesh.cylinder, graze.euler(90, 0, 0)

-- The crank starts at the bottom. This gives its pin's x and z, and the height of the piston's pin.
local function linkage(t)
  local angle = 180 + DEGREES_A_SECOND * t
  local x, z = THROW * graze.sin(angle), THROW * graze.cos(angle)
  return x, z, z + math.sqrt(ROD * ROD - x * x)
end

local crank = world:spawn {
  name = "crank",
  motion = graze.motion.spin { axis = { 0, 1, 0 }, speed = DEGREES_A_SECOND },
}
world:spawn { name = "crank/web", parent = crank, mesh = cylinder(55, 10), color = "gray",
  position = { 0, 16, 0 }, rotation = ALONG_Y }
world:spawn { name = "crank/pin", parent = crank, mesh = cylinder(10, 30), color = "white",
  position = { 0, 0, -THROW }, rotation = ALONG_Y }
world:ignore("crank/web", "crank/pin")

-- The rod's eye has 0.1 mm of play on the pin, and no rule excuses that pair.
local rod = world:spawn {
  name = "rod",
  motion = function(t)
    local x, z, height = linkage(t)
    return { x, 0, z }, graze.euler(0, -graze.atan2(x, height - z), 0)
  end,
}
world:spawn { name = "rod/eye", parent = rod, rotation = ALONG_Y, color = "orange",
  mesh = graze.mesh.lathe { { 10.1, -8 }, { 18, -8 }, { 18, 8 }, { 10.1, 8 } } }
world:spawn { name = "rod/beam", parent = rod, mesh = graze.mesh.box(14, 12, ROD - 15),
  position = { 0, 0, (ROD + 15) / 2 }, color = "orange" }

world:spawn {
  name = "piston",
  mesh = cylinder(40, 2 * CROWN),
  motion = function(t)
    return { 0, 0, (select(3, linkage(t))) }
  end,
  color = "#9aa3ad",
}
world:ignore("rod/beam", { "rod/eye", "piston" })

-- It opens once in two turns, by half a sine.
world:spawn {
  name = "valve",
  mesh = graze.mesh.lathe { { 0, 0 }, { 15, 0 }, { 15, 2 }, { 3, 8 }, { 3, 70 }, { 0, 70 } },
  motion = function(t)
    local since = (DEGREES_A_SECOND * t - 180 + advance) % 720
    local lift = since < OPEN_FOR and LIFT * graze.sin(180 * since / OPEN_FOR) or 0
    return { 18, 0, THROW + ROD + CROWN + GAP - lift }
  end,
  color = "teal",
}
world:clearance("piston", "valve", 1)

return world

-- A rippling sheet is folded over, until its free half comes down on the half that lies still.
-- It is one body, so only `self_collision` can see that.
--   graze sweep scenes/cloth.lua --set fold=150:200:10 --between cloth cloth --bisect
local graze = require "graze"

local fold = graze.param("fold", 192) -- degrees
local segments = graze.param("segments", 60)

local FOLDING, FAR = 3, math.huge
local world = graze.world { rate = 30, duration = 5 }

world:spawn {
  name = "table",
  mesh = graze.mesh.box(4.6, 3, 0.1),
  position = { 0, 0, -0.13 },
  color = "#a98a68",
}

local function ease(t)
  local part = math.min(t / FOLDING, 1)
  return part * part * (3 - 2 * part)
end

world:spawn {
  name = "cloth",
  mesh = graze.mesh.sheet(3.8, 2.2, { segments = segments, rings = segments * 3 // 5 }),
  color = "#4f86c6",
  self_collision = true,
  -- Deformers stack in this order, so the fold carries the ripples with it.
  deformer = {
    graze.deform.wave { axis = { 1, 0.7, 0 }, amplitude = 0.03, wavelength = 0.9, period = 2.4 },
    graze.deform.wave {
      axis = { 0.2, 1, 0 },
      amplitude = 0.04,
      wavelength = 0.7,
      period = 1.5,
      region = { min = { 0, -FAR, -FAR }, max = { FAR, FAR, FAR }, falloff = 1.8 },
    },
    graze.deform.bend {
      from = 0,
      to = 0.6,
      angle = function(t)
        return fold * ease(t)
      end,
    },
  },
}

world:on("enter", "cloth", "cloth", function(event)
  event.a:set { color = "#8d62c9" }
end)

return world

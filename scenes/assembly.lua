-- In millimetres: a shaft is drawn out of its bore. It is a tight fit, so the two touch until it
-- is out, and that is allowed. Its collar then fouls the shoulder at the housing's mouth.
--   graze run scenes/assembly.lua --set collar=27    (a collar that passes)
local graze = require "graze"

local collar = graze.param("collar", 32) -- its diameter; the mouth's is 28
local speed = graze.param("speed", 20) -- mm/s

local INTERFERENCE, ALLOWED, SEGMENTS = 0.01, 0.05, 32

---Turns a closed outline of { x, radius } points about the X axis.
local function lathe(outline)
  local vertices, triangles = {}, {}
  local function vertex(point, segment)
    return (point - 1) % #outline * SEGMENTS + segment % SEGMENTS + 1
  end
  for i, point in ipairs(outline) do
    local x, radius = point[1], point[2]
    for j = 0, SEGMENTS - 1 do
      local angle = 360 * j / SEGMENTS
      table.insert(vertices, { x, radius * graze.cos(angle), radius * graze.sin(angle) })
      if radius > 0 then
        table.insert(triangles, { vertex(i, j), vertex(i, j + 1), vertex(i + 1, j + 1) })
      end
      if outline[i % #outline + 1][2] > 0 then
        table.insert(triangles, { vertex(i, j), vertex(i + 1, j + 1), vertex(i + 1, j) })
      end
    end
  end
  return graze.mesh.new { vertices = vertices, triangles = triangles }
end

local world = graze.world { rate = 30, duration = 90 / speed }

-- A 20 mm bore, then a 40 mm chamber, then a 28 mm mouth, whose inner face is the shoulder.
world:spawn {
  name = "housing",
  mesh = lathe {
    { 0, 10 }, { 0, 26 }, { 90, 26 }, { 90, 14 }, { 82, 14 }, { 82, 20 }, { 40, 20 }, { 40, 10 },
  },
  color = { 0.55, 0.65, 0.75, 0.35 },
}

local radius = 10 + INTERFERENCE
world:spawn {
  name = "shaft",
  mesh = lathe {
    { 12, 0 }, { 12, radius }, { 44, radius }, { 44, collar / 2 }, { 52, collar / 2 },
    { 52, radius }, { 120, radius }, { 120, 0 },
  },
  motion = graze.motion.linear { velocity = { speed, 0, 0 } },
  color = "yellow",
}

-- Unlike world:ignore, this still reports the pair once it goes deeper than the fit.
world:allow("shaft", "housing", { depth = ALLOWED })

world:block("shaft", "housing")

world:on("enter", "shaft", "housing", function(event)
  event.a:set { color = "red" }
end)

return world

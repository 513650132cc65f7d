-- A fish swims through weeds, and a rod dents its flank. The Snake refits its boxes at every step.
--   graze run scenes/fish.lua --view
local graze = require "graze"
local fish_mesh = require "assets.fish_mesh"

local speed = graze.param("speed", 0.6)
local depth = graze.param("depth", 0.1) -- of the dent
local refit = graze.param("refit", "snake")

local FAR = math.huge
local world = graze.world { rate = 30, duration = 4.8 / speed, refit = refit }

world:spawn {
  name = "sand",
  mesh = graze.mesh.box(7.5, 3.2, 0.1),
  position = { 0, 0, -0.05 },
  color = "#cdbb8e",
}

-- A wave runs from head to tail, and the region's falloff lets it grow on the way.
local fish = world:spawn {
  name = "fish",
  mesh = fish_mesh(2),
  position = { -2.4, 0, 1.3 },
  color = "#6fb1e0",
  motion = graze.motion.linear { velocity = { speed, 0, 0 } },
  deformer = graze.deform.wave {
    axis = { -1, 0, 0 },
    direction = { 0, 1, 0 },
    amplitude = 0.2,
    wavelength = 2.2,
    period = 0.7 / speed,
    region = { min = { -FAR, -FAR, -FAR }, max = { 0.8, FAR, FAR }, falloff = 2 },
  },
}
local eye = graze.mesh.sphere(0.032, { segments = 12 })
for _, side in ipairs { { "left", 0.08 }, { "right", -0.08 } } do
  local name, position = "eye/" .. side[1], { 0.8, side[2], 0.06 }
  world:spawn { name = name, mesh = eye, parent = fish, position = position, color = "black" }
end

-- Every weed is the same blade, a strip that is tapered and creased.
local function blade_mesh()
  local strip = graze.mesh.sheet(1, 1, { segments = 2, rings = 20 })
  local vertices = strip:vertices()
  for i = 1, #vertices, 3 do
    local across, up = vertices[i], vertices[i + 1] + 0.5
    local width = 0.04 + 0.13 * graze.sin(180 * up) - 0.035 * up
    vertices[i], vertices[i + 1], vertices[i + 2] = across * width, math.abs(across) * width / 2, up
  end
  return graze.mesh.new { vertices = vertices, triangles = strip:triangles() }
end

local function between(low, high)
  return low + (high - low) * math.random()
end

local blade, greens = blade_mesh(), { "#3f9b5a", "#2f8468", "#6aa84a" }
local CLUMPS = { -- x, y, height
  { -2.9, 1, 1.9 }, { -1, 0.42, 1.8 }, { -1.7, -0.9, 0.8 }, { 0.5, 1.1, 2.2 },
  { 1.8, -0.36, 1.4 }, { 2.9, 0.9, 1.7 }, { 3, -1.1, 0.7 },
}
for i = 1, 4 * #CLUMPS do
  local x, y, height = table.unpack(CLUMPS[(i + 3) // 4])
  local lean, phase = between(-25, 25), between(0, 360)
  world:spawn {
    name = "weed/" .. i,
    mesh = blade,
    position = { x + between(-0.16, 0.16), y + between(-0.12, 0.12), 0 },
    rotation = graze.euler(0, 0, between(-35, 35)),
    scale = { 1, 1, height * between(0.7, 1.1) },
    color = greens[i % #greens + 1],
    deformer = {
      graze.deform.wave {
        axis = { 0, 0, 1 },
        direction = { 1, 0.6, 0 },
        amplitude = 0.06,
        wavelength = 1.1,
        period = 2.6,
        phase = phase,
        region = { min = { -FAR, -FAR, 0 }, max = { FAR, FAR, FAR }, falloff = 0.8 },
      },
      graze.deform.bend {
        axis = { 0, 0, 1 },
        direction = { 1, 0, 0 },
        angle = function(t)
          return lean + 14 * graze.sin(90 * t + 40 * x)
        end,
      },
    },
  }
end

-- The rod is timed to meet the fish halfway, whatever its speed.
local ROD_HOME = { 0.3, -1.5, 1.32 }
local rod = world:spawn {
  name = "rod",
  mesh = graze.mesh.capsule(0.035, 1.2),
  position = ROD_HOME,
  rotation = graze.euler(90, 0, 0),
  color = "#9aa3ad",
}
world:at(1.8 / speed, function()
  rod:set_motion(graze.motion.linear { velocity = { 0, 1.3 * speed, 0 } })
end)

world:ignore({ "weed/*", "eye/*" }, { "weed/*", "eye/*", "sand" })
world:ignore("eye/*", "fish")

-- The dent sinks in for a quarter of a second where the rod struck, and stays.
world:on("enter", "fish", "rod", function(event)
  fish:add_deformer(graze.deform.dent {
    point = event:rest_point(fish),
    direction = { 0, 1, 0 },
    radius = 0.22,
    depth = function(t)
      return depth * math.min(t / 0.25, 1)
    end,
  })
  rod:set_motion(graze.motion.move_to { position = ROD_HOME, duration = 1, ease = "out" })
end)

return world

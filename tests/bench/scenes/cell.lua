-- Two arms that keep moving for 12 s, each over a table and both over a fixture, within a fence.
local graze = require "graze"

local box = graze.mesh.box
local world = graze.world { duration = graze.param("duration", 12), rate = graze.param("rate", 60) }

for i, name in ipairs { "left", "right" } do
  local side, rows = 3 - 2 * i, {}
  local arm = world:import("../../../scenes/assets/arm/urdf/arm.urdf",
    { name = name, position = { -0.7 * side, 0, 0 }, rotation = graze.euler(0, 0, 180 * (i - 1)) })
  for k = 0, 48 do
    local t = k / 4 + 2 * i
    rows[k + 1] = { time = k / 4, joints = {
      waist = 100 * math.sin(0.6 * t), shoulder = 15 + 20 * math.sin(1.1 * t),
      elbow = 70 + 25 * math.sin(0.9 * t), wrist = 50 * math.sin(1.7 * t),
      grip = 0.022 + 0.015 * math.sin(2 * t),
    } }
  end
  arm:follow(rows, { optional = true }) -- the duration may be shorter
  world:spawn { name = "table/" .. name, mesh = box(0.2, 0.2, 0.1),
    position = arm.root:to_world { 0, 0.45, 0.05 } }
  world:spawn { name = "fence/" .. name, mesh = box(2.4, 0.02, 1),
    position = { 0, 0.9 * side, 0.5 } }
end
world:spawn { name = "fixture", mesh = graze.mesh.cylinder(0.1, 0.15), position = { 0, 0, 0.075 } }
world:spawn { name = "lamp", mesh = graze.mesh.sphere(0.05), position = { 0, 0.3, 0.9 } }
world:spawn { name = "post", mesh = box(0.05, 0.05, 1), position = { 0, -0.6, 0.5 } }

return world

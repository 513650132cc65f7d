-- An arm replays a logged trajectory. It picks a part from one table and places it on another,
-- and must keep 5 mm from the fence as it swings past. How near may the fence stand?
--   graze sweep scenes/robot_cell.lua --set fence=0.53:0.56:0.01 --between 'arm/*' fence --bisect
local graze = require "graze"

local fence = graze.param("fence", 0.548) -- metres from the arm's axis

local box = graze.mesh.box
local world = graze.world { rate = 30, duration = 8 }

local arm = world:import("assets/arm/urdf/arm.urdf", {
  rotation = graze.euler(0, 0, 90),
  color = "white",
})
arm:replay("assets/pick_and_place.csv", { angles = "radians" })

-- Stands a thing half a metre from the arm, at a bearing in degrees.
local function place(name, mesh, bearing, height, color)
  local rotation = graze.euler(0, 0, bearing)
  local position = graze.rotate(rotation, { 0.5, 0, height })
  return world:spawn { name = name, mesh = mesh, position = position, rotation = rotation,
    color = color }
end
place("table/in", box(0.2, 0.25, 0.15), 30, 0.075, "gray")
place("table/out", box(0.2, 0.25, 0.15), 150, 0.075, "gray")
local part = place("part", box(0.04, 0.04, 0.04), 30, 0.1699, "blue")

world:spawn { name = "fence", mesh = box(1.2, 0.02, 0.6), position = { 0, fence + 0.01, 0.3 } }

world:clearance({ "arm/*", "part" }, "fence", 0.02)
world:allow("part", "table/*", { depth = 0.0005 })
world:allow("part", "arm/*_finger", { depth = 0.0005 })

world:at(2.5, function()
  part:set_parent(arm.parts.palm)
end)
world:at(6.1, function()
  part:set_parent(nil)
end)

graze.view.camera { azimuth = -25, elevation = 22 }

return world

-- 20 parcels at 1 m/s on 200 rollers, which they are allowed to touch.
local graze = require "graze"

local RADIUS = 0.05

local function build(world)
  local roller, parcel = graze.mesh.cylinder(RADIUS, 1), graze.mesh.box(0.5, 0.4, 0.3)
  local spin = graze.motion.spin { axis = { 0, 1, 0 }, speed = math.deg(1 / RADIUS) }
  for i = 1, 200 do
    local hub = world:spawn { position = { i * 0.12, 0, -RADIUS }, motion = spin }
    world:spawn { name = "roller" .. i, parent = hub, mesh = roller,
      rotation = graze.euler(90, 0, 0) }
  end
  for i = 1, 20 do
    world:spawn { name = "parcel" .. i, mesh = parcel, position = { i, 0, 0.15 },
      motion = graze.motion.linear { velocity = { 1, 0, 0 } } }
  end
  world:allow("roller*", "parcel*")
end

return { steps = 10, build = build }

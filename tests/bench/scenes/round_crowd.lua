-- 2,000 spheres and cylinders that drift and tumble. The argument is their segments, or "true".
local graze = require "graze"

local COUNT, VOLUME = 2000, 8

local function vector(reach)
  return { reach * (2 * math.random() - 1), reach * (2 * math.random() - 1),
    reach * (2 * math.random() - 1) }
end

local function build(world, segments)
  local cuts = { segments = math.tointeger(tonumber(segments)) }
  local meshes = { graze.mesh.sphere(0.5, cuts), graze.mesh.cylinder(0.35, 1.2, cuts) }
  math.randomseed(1)
  for i = 1, COUNT do
    local frame = world:spawn { position = vector((COUNT * VOLUME) ^ (1 / 3) / 2),
      motion = graze.motion.linear { velocity = vector(1.5) } }
    world:spawn { parent = frame, mesh = meshes[i % 2 + 1],
      rotation = graze.euler(table.unpack(vector(180))),
      motion = graze.motion.spin { axis = vector(1), speed = 20 + 70 * math.random() } }
  end
end

return { steps = 30, build = build }

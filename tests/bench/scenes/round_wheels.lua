-- 200 balls and wheels that roll on a floor, which they are allowed to touch. The argument is their
-- segments, or "true".
local graze = require "graze"

local RADIUS, SPEED = 0.3, 2

local function build(world, segments)
  local cuts = { segments = math.tointeger(tonumber(segments)) }
  local meshes = { graze.mesh.sphere(RADIUS, cuts), graze.mesh.cylinder(RADIUS, 0.2, cuts) }
  world:spawn { name = "floor", mesh = graze.mesh.box(40, 40, 1, { segments = 10 }),
    position = { 0, 0, -0.5 } }
  for i = 0, 199 do
    local hub = world:spawn { position = { i % 10 - 5.1, i // 10 - 10.2, RADIUS },
      motion = graze.motion.linear { velocity = { SPEED, 0, 0 } } }
    world:spawn { name = "wheel" .. i, parent = hub, mesh = meshes[i % 2 + 1],
      rotation = graze.euler(90, 0, 0),
      motion = graze.motion.spin { axis = { 0, 1, 0 }, speed = math.deg(SPEED / RADIUS) } }
  end
  world:allow("floor", "wheel*")
end

return { steps = 10, build = build }

-- A 19.98 mm shaft at 3,000 rpm in a 20 mm bore of 256 sides. The argument is the shaft's segments,
-- or "true".
local graze = require "graze"

local function build(world, segments)
  local outline = { { 10, -10 }, { 20, -10 }, { 20, 10 }, { 10, 10 } }
  world:spawn { name = "housing", mesh = graze.mesh.lathe(outline, { segments = 256 }) }
  world:spawn { name = "shaft",
    mesh = graze.mesh.cylinder(9.99, 60, { segments = math.tointeger(tonumber(segments)) }),
    motion = graze.motion.spin { axis = { 0, 0, 1 }, speed = 18000 } }
end

return { steps = 30, build = build }

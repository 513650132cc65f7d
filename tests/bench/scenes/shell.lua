-- A faceted ball at 600 rpm within a shell, under a clearance rule.
local graze = require "graze"

local function build(world)
  world:spawn { name = "shell", mesh = graze.mesh.sphere(1.1, { segments = 64 }), solid = false }
  world:spawn { name = "ball", mesh = graze.mesh.sphere(1, { segments = 64 }),
    motion = graze.motion.spin { axis = { 1, 2, 3 }, speed = 3600 } }
  world:clearance("shell", "ball", 0.2)
end

return { steps = 3, build = build }

-- A screw in its nut, with play, at 600 rpm.
local graze = require "graze"
local prisms = require "scenes.prisms"

local function build(world)
  world:spawn { mesh = prisms.tube(prisms.circle(1.02, 48, 0.1), 2, 1, 96, 360 * 4) }
  local feed = world:spawn { motion = graze.motion.linear { velocity = { 0, 0, 2.5 } } }
  world:spawn { parent = feed, mesh = prisms.solid(prisms.circle(1, 48, 0.1), 4, 384, 360 * 16),
    motion = graze.motion.spin { speed = 3600 } }
end

return { steps = 2, build = build }

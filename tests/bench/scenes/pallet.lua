-- 1,000 boxes that rest against each other on one moving pallet.
local graze = require "graze"

local function build(world)
  local box = graze.mesh.box(0.1, 0.1, 0.1)
  local pallet = world:spawn { motion = graze.motion.linear { velocity = { 0.7, 0.3, 0.1 } } }
  for i = 0, 999 do
    world:spawn { name = "box" .. i, parent = pallet, mesh = box,
      position = { i % 10 * 0.1, i // 10 % 10 * 0.1, i // 100 * 0.1 } }
  end
  world:allow("box*", "box*")
end

return { steps = 10, build = build }

-- 1,000 crates of 192 triangles slide on a floor, into which they may sink by a thousandth.
local graze = require "graze"

local function build(world)
  math.randomseed(1)
  local crate = graze.mesh.box(1, 1, 1, { segments = 4 })
  world:spawn { name = "floor", mesh = graze.mesh.box(90, 90, 1, { segments = 30 }) }
  for i = 0, 999 do
    world:spawn { name = "crate" .. i, mesh = crate,
      position = { 2.5 * (i % 32) - 39, 2.5 * (i // 32) - 39, 1 },
      rotation = graze.euler(0, 0, 90 * math.random()),
      motion = graze.motion.oscillate { amplitude = { 0.3, 0.4, 0 }, period = 1 + math.random() } }
  end
  world:allow("crate*", "floor", { depth = 0.001 })
end

return { steps = 60, build = build }

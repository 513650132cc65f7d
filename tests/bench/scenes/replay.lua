-- The Panda replays a log of 100 rows a second among its boxes, weaving without touching them.
local arm = require "scenes.arm"

local SECONDS, ROWS = 5, 100
-- Each joint's middle and swing in degrees, and its period in seconds.
local WAVES = {
  { 0, 100, 5 }, { -30, 20, 2.1 }, { 0, 30, 3.1 }, { -140, 15, 1.7 }, { 0, 60, 1.3 },
  { 110, 25, 1.9 }, { 0, 90, 2.3 },
}

local function build(world, clearance)
  local model, joints = arm.fill(world, "panda", "boxes")
  local name = os.tmpname()
  local file = assert(io.open(name, "w"))
  file:write "time"
  for _, joint in ipairs(joints) do
    file:write(",", joint.name)
  end
  for row = 0, SECONDS * ROWS do
    file:write("\n", row / ROWS)
    for _, wave in ipairs(WAVES) do
      file:write(",", wave[1] + wave[2] * math.sin(2 * math.pi * row / ROWS / wave[3]))
    end
  end
  assert(file:close())
  model:replay(name, { angles = "degrees" })
  os.remove(name)
  if clearance then
    world:clearance("panda/*", { "shelf/*", "post", "plate/*" }, tonumber(clearance))
  end
end

return { steps = 60 * SECONDS, build = build }

-- Times the closest approaches of a two-arm cell, by a study and by measuring at every step.
-- Usage: graze lua clearance.lua DURATION
local graze = require "graze"
local study = require "graze.clearance.study"

local SCENE, params = "tests/bench/scenes/cell.lua", { duration = tonumber((...)) }

local start = os.clock()
local found = study.run { scene = SCENE, load = { params = params, world = { threads = 1 } },
  run = function(world) world:run() end }
local studied = os.clock()
local world = graze.load(SCENE, params)
for _ = 0, params.duration * world.rate do
  world:step()
  for _, pair in ipairs(found) do
    assert(world:body(pair.a):distance(world:body(pair.b)) >= pair.distance - 1e-6)
  end
end
print(('{"pairs":%d,"study_s":%f,"steps_s":%f}'):format(#found, studied - start,
  os.clock() - studied))

-- The CPU time of a run that is nearly all events, for so many seconds, and of saving its log.
local graze = require "graze"

local triangle = graze.mesh.new {
  vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, triangles = { 1, 2, 3 },
}
local world = graze.world { threads = 1 }
for i = 1, 100 do
  world:spawn { mesh = triangle, position = { i * 3, 0, 0 } }
  world:spawn {
    mesh = triangle, position = { i * 3 + 0.1, 0.1, 1 }, rotation = graze.euler(40, 20, 0),
    motion = graze.motion.oscillate { amplitude = { 0, 0, 2 }, period = 0.2 },
  }
end

local file, start = os.tmpname(), os.clock()
local log = world:run { to = tonumber((...)) }
local ran = os.clock()
log:save(file)
print(('{"events":%d,"run_ms":%f,"save_ms":%f}'):format(#log.events, (ran - start) * 1000,
  (os.clock() - ran) * 1000))
os.remove(file)

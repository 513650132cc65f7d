-- graze test on a generated suite of 400 specs, with one worker and with two.
local system = require "driver.system"

local FILES, SPECS_IN_A_FILE = 20, 20

local SCENE = [[
local graze = require "graze"
local world = graze.world { rate = 60, duration = 4 }
local ball = graze.mesh.sphere(0.5)
world:spawn { name = "floor", mesh = graze.mesh.box(20, 20, 1), position = { 0, 0, -0.5 } }
for i = 1, 8 do
  world:spawn {
    name = "ball" .. i, mesh = ball, position = { 2 * i - 9, 0, 0.5 + i / 4 },
    motion = graze.motion.linear { velocity = { 0, 0, -graze.param("speed", 1) } },
  }
end
world:on("enter", "ball*", "floor", function(event) event.a:set_motion(nil) end)
return world
]]

local SPEC = [[
local graze = require "graze"
require "graze.busted"
for i = 1, %d do
  local speed = 1 + (%d + i) / 400
  it("lands at speed " .. speed, function()
    local log = graze.load("balls.lua", { speed = speed }):run()
    assert.collides(log, "ball8", "floor", { at = 2 / speed })
  end)
end
]]

return {
  name = "runner",
  run = function(bench)
    local folder <close> = system.scratch()
    local files = bench.quick and 8 or FILES
    system.write(folder.path .. "/balls.lua", SCENE)
    for file = 1, files do
      local source = SPEC:format(SPECS_IN_A_FILE, (file - 1) * SPECS_IN_A_FILE)
      system.write(("%s/part%02d_spec.lua"):format(folder.path, file), source)
    end
    local function time(jobs)
      -- -C keeps this project's own .busted out
      return system.time { "build/graze", "test", "--jobs", jobs, "--", "-C", folder.path }
    end
    -- The two take turns, so that a change in the machine's speed falls on both.
    local alone = {}
    local ratio = bench.median_of(bench.quick and 1 or 3, function(i)
      alone[i] = time(1)
      return alone[i] / time(2)
    end)
    local seconds = bench.median(alone)
    local name = ("graze test, %d specs"):format(files * SPECS_IN_A_FILE)
    bench.figure { name = name .. ", one job", value = seconds, unit = "s" }
    bench.figure { name = name .. ", --jobs 2 over one job", value = ratio, unit = "×" }
  end,
}

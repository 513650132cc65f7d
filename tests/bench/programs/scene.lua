-- Times one file of tests/bench/scenes, with only what the release's interface has too.
-- Usage: graze lua scene.lua NAME [ARGUMENT]. The file returns one of:
--
--   { steps, build(world, argument) }  a world with the defaults, on one thread. The time is that
--                                      of a later step; the answer counts the pairs that met
--   { prepare(argument) }              which gives a function to time, and that the answer
local graze = require "graze"

local name, argument = ...
package.path = "tests/bench/?.lua;" .. package.path
local scene = require("scenes." .. name)

local function prepare_steps()
  local world = graze.world { threads = 1 }
  scene.build(world, argument)
  world:step()
  return function()
    for _ = 1, scene.steps do
      world:step()
    end
  end, function()
    local met, count = {}, 0
    for _, event in ipairs(world.log:find { type = "enter" }) do
      local pair = event.a .. " " .. event.b
      count = count + (met[pair] and 0 or 1)
      met[pair] = true
    end
    return count
  end
end

local job, read_answer = (scene.prepare or prepare_steps)(argument)
collectgarbage()
local start = os.clock()
local answer = job()
local ms = (os.clock() - start) * 1000 / (scene.steps or 1)
answer = read_answer and read_answer() or answer
print(('{"ms":%g,"seconds":%g,"answer":"%s"}'):format(ms, os.clock(), answer))

-- A scene with known contacts, and the message of a call that must be refused.
local graze = require "graze"
local assert = require "luassert"

local verdicts = {}
local cube = graze.mesh.box(1, 1, 1)

-- The cart passes through the post from 1 s to 3 s, and is nearest the shelf, 0.25, from 3 s on.
function verdicts.yard(options)
  local world = graze.world(options or { rate = 10, duration = 4 })
  local forward = graze.motion.linear { velocity = { 1, 0, 0 } }
  world:spawn { name = "cart", mesh = cube, motion = forward }
  world:spawn { name = "post", mesh = cube, position = { 2, 0, 0 } }
  world:spawn { name = "shelf", mesh = cube, position = { 4, 1.25, 0 } }
  return world
end

function verdicts.refusal(run, ...)
  local passed, problem = pcall(run, ...)
  assert.is_false(passed, "it was not refused")
  return tostring(type(problem) == "table" and problem.message or problem)
end

return verdicts

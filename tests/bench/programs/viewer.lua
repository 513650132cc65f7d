-- Usage: graze lua viewer.lua SCENE FRAMES [OVERLAY]
-- Plays a scene from end to end in a window, and prints its frames' times by the wall clock. A
-- frame takes its steps, records them, draws them and shows the picture.
local flags = require "graze.cli.view_flags"
local graze = require "graze"
local json = require "graze.util.json"
local path = require "graze.util.path"
local picture = require "graze.view.picture"
local system = require "graze.system"
local viewer = require "graze.viewer"
local Player = require "graze.view.player"
local Ui = require "graze.view.ui"

local scene, frames = path.absolute(arg[1]), tonumber(arg[2])
local ui = Ui.new(assert(viewer.open(1280, 720, true)))
local player = Player.new(flags.settings({ overlay = { arg[3] } }, path.base(scene)), function()
  return graze.load(scene)
end)
assert(player:load(), player.load_problem)

local function milliseconds(step, fine)
  local start = system.clock()
  player:go_to(step)
  player:pass(0, math.huge)
  picture.draw(ui, player, fine)
  ui.window:input(0)
  return (system.clock() - start) * 1000
end

-- The driver compiles each shader at its first use.
milliseconds(0, true)
milliseconds(0, false)

local times, total = {}, 0
for i = 1, frames do
  times[i] = milliseconds(player.history.final * i // frames, false)
  total = total + times[i]
end
table.sort(times)
assert(not player:problem(), player:problem())

print(json.encode {
  median_ms = times[(frames + 1) // 2],
  slow_ms = times[math.ceil(frames * 0.95)],
  still_ms = milliseconds(player.history.final // 2, true),
  fps = 1000 * frames / total,
})
ui.window:close()

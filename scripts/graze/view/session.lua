---Carries out --view, --screenshot or --frames.
local check = require "graze.check"
local files = require "graze.files"
local flags = require "graze.flags"
local path = require "graze.path"
local picture = require "graze.view.picture"
local progress = require "graze.progress"
local text = require "graze.text"
local time = require "graze.time"
local viewer = require "graze.viewer"
local worlds = require "graze.world"
local Player = require "graze.view.player"
local Ui = require "graze.view.ui"

local DEFAULT_SIZE = { 1280, 720 }
local MOST_FRAMES = 100000
local NO_WINDOW = "cannot open a window: %s\n--screenshot FILE writes a picture without one."

local function open_ui(options)
  local width, height = table.unpack(options.size or DEFAULT_SIZE)
  local window, reason = viewer.open(width, height, options.view)
  if not window then
    flags.refuse(options.view and NO_WINDOW or "cannot draw: %s", reason)
  end
  return Ui.new(window --[[@as graze.Window]])
end

local function refuse_problem(player)
  if player:problem() then
    flags.refuse("%s", player:problem())
  end
end

---The step that --at means, which the run must have.
local function step_at(tape, seconds)
  local step = time.step_until(math.min(seconds, 1e100), tape.world.rate)
  if tape.final and step > tape.final and not tape.problem then
    flags.refuse("--at %s is after the run's end at %s s", text.number(seconds),
      text.number(tape.final / tape.world.rate))
  elseif step < tape.origin then
    flags.refuse("--at %s is before the scenario returns its world, at %s s", text.number(seconds),
      text.number(tape.origin / tape.world.rate))
  end
  worlds.last_step(tape.world, math.max(seconds, tape.world.time)) -- refuses an endless wait
  return step
end

local function check_names(tape, options)
  if tape.problem then
    return -- the body may have been yet to come
  end
  local known, names = {}, {}
  for i, body in ipairs(tape.world.log.bodies) do
    known[body.name], names[i] = true, body.name
  end
  local named = { table.unpack(options.focus or {}) }
  named[#named + 1] = options.select
  for _, name in ipairs(named) do
    if not known[name] then
      flags.refuse('no body is named "%s"%s', name, check.suggest(name, names))
    end
  end
end

local function run_blind(tape, step)
  local bar <close> = progress.new(step, "steps")
  tape:run_blind(step, function(done)
    bar:update(done)
  end)
end

---Shows a step, or the run's last if that comes first. Only it and the one before are recorded.
local function show_step(player, step)
  local tape = player.tape
  if step - 2 > tape.last then
    run_blind(tape, step - 2)
    tape:resume()
  end
  player:go_to(step)
  player:pass(0, math.huge)
end

local function save(ui, player, file)
  picture.draw(ui, player, true)
  local written, reason = files.write(file, ui.window:png())
  if not written then
    flags.refuse("cannot write %s", reason)
  end
end

local function screenshot(ui, player, options)
  local tape = player.tape
  show_step(player, options.at and step_at(tape, options.at) or tape.final or tape.origin)
  if options.at then
    step_at(tape, options.at) -- the scenario may have stopped itself meanwhile
  end
  run_blind(tape, tape.final or player.shown) -- so that the timeline has every event
  check_names(tape, options)
  save(ui, player, options.screenshot)
end

local function frames(ui, player, options)
  local tape = player.tape
  if not tape.final then
    flags.refuse("--frames needs a scenario with a duration, or --duration")
  end
  local first = options.at and step_at(tape, options.at) or tape.origin
  local stride = options.fps and tape.world.rate / options.fps or 1
  local count = time.step_until(tape.final - first, 1 / stride) + 1
  if count > MOST_FRAMES then
    flags.refuse("--frames would write %g pictures, and the most is %d", count, MOST_FRAMES)
  end
  local made, reason = files.make_folders(options.frames)
  if not made then
    flags.refuse("cannot make the folder %s", reason)
  end
  local bar <close> = progress.new(count, "pictures")
  for index = 0, count - 1 do
    local step = first + time.step_until(index, stride)
    if step > tape.final then
      break
    end
    show_step(player, step)
    save(ui, player, path.join(options.frames, ("frame-%05d.png"):format(index)))
    bar:update(index + 1)
  end
  run_blind(tape, tape.final)
  check_names(tape, options)
end

local function watch(ui, player, options)
  if player.tape and options.at then
    player:go_to(step_at(player.tape, options.at))
  else
    player.playing = not (player.tape and player:moment().notes.pause)
  end
  require("graze.view.window").run(ui, player)
  ui.window:close()
  local tape = player.tape
  if tape and not player.load_problem then
    -- A log, and a verdict, are of the whole run.
    local whole = options.log or options.fail_on_contact
    run_blind(tape, whole and tape.final or tape.furthest)
  end
end

---@param options table
---@param settings graze.view.Settings
---@param open fun(overrides: table?): graze.World
---@return graze.World
return function(options, settings, open)
  if not options.view then
    settings.history_bytes = 0
  end
  local ui, player = open_ui(options), Player.new(settings, open)
  player.selected = options.select
  player.to_frame = options.focus and options.focus[1] and options.focus
  player:load()
  if options.view then
    watch(ui, player, options)
  elseif player.tape then
    (options.frames and frames or screenshot)(ui, player, options)
  end
  ui.window:close()
  refuse_problem(player)
  player.tape:erase()
  if options.log or options.fail_on_contact then
    worlds.check_selectors(player.tape.world) -- a run with no end has not done so
  end
  return player.tape.world
end

---Carries out --view, --screenshot or --frames.
local Player = require "graze.view.player"
local Ui = require "graze.view.ui"
local check = require "graze.util.check"
local files = require "graze.util.files"
local path = require "graze.util.path"
local picture = require "graze.view.picture"
local progress = require "graze.util.progress"
local regions = require "graze.world.regions"
local text = require "graze.util.text"
local time = require "graze.util.time"
local viewer = require "graze.viewer"
local worlds = require "graze.world"

local session = {}

local DEFAULT_SIZE = { 1280, 720 }
local MOST_FRAMES = 100000
local NO_WINDOW = "cannot open a window: %s\n--screenshot FILE writes a picture without one."

local function open_ui(options)
  local width, height = table.unpack(options.size or DEFAULT_SIZE)
  local window, reason = viewer.open(width, height, options.view)
  if not window then
    check.refuse(options.view and NO_WINDOW or "cannot draw: %s", reason)
  end
  return Ui.new(window --[[@as graze.Window]])
end

local function refuse_problem(player)
  if player:problem() then
    check.refuse("%s", player:problem())
  end
end

---The step that --at means, which the run must have.
local function step_at(history, seconds)
  local step = time.step_until(math.min(seconds, 1e100), history.world.rate)
  if history.final and step > history.final and not history.problem then
    check.refuse("--at %s is after the run's end at %s s", text.number(seconds),
      text.number(history.final / history.world.rate))
  elseif step < history.origin then
    check.refuse("--at %s is before the scenario returns its world, at %s s", text.number(seconds),
      text.number(history.origin / history.world.rate))
  end
  worlds.last_step(history.world, math.max(seconds, history.world.time)) -- refuses an endless wait
  return step
end

---The body that a name means: for a model, a part's name in the file will do.
local function full_name(player, name)
  local longer = name and (player.settings.prefix or "") .. name
  return longer and player.history and player.history.world:find(longer) and longer or name
end

---Splits "BODY@REGION", unless a body has that very name.
local function place_of(player, word)
  local world = player.history and player.history.world
  for at in word:gmatch("()@") do
    local name = full_name(player, word:sub(1, at - 1))
    if world and not world:find(full_name(player, word)) and world:find(name) then
      local body, region = world:find(name), word:sub(at + 1)
      regions.name_shells(body)
      local known = regions.named[body] and regions.named[body].list or {}
      if not ("\0" .. table.concat(known, "\0") .. "\0"):find("\0" .. region .. "\0", 1, true) then
        check.refuse('"%s" has no region "%s"%s', name, region, check.suggest(region, known))
      end
      return name, region
    end
  end
  return full_name(player, word)
end

local function choose(player, options)
  options.select = full_name(player, options.select)
  for i, name in ipairs(options.focus or {}) do
    options.focus[i] = full_name(player, name)
  end
  player.selected, player.focus = options.select, options.focus
  if options.isolate then
    local pair = {}
    pair.a, pair.region_a = place_of(player, options.isolate[1])
    pair.b, pair.region_b = place_of(player, options.isolate[2])
    options.isolate = { pair.a, pair.b }
    player:isolate(pair)
  elseif options.finding then
    player:isolate(options.finding)
  end
  player.to_frame = options.focus and options.focus[1] and options.focus or player.to_frame
end

local function check_names(history, options)
  if history.problem then
    return -- the body may have been yet to come
  end
  local known, names = {}, {}
  for i, body in ipairs(history.world.log.bodies) do
    known[body.name], names[i] = true, body.name
  end
  local named = { table.unpack(options.focus or {}) }
  named[#named + 1] = options.select
  table.move(options.isolate or {}, 1, 2, #named + 1, named)
  for _, name in ipairs(named) do
    if not known[name] then
      check.refuse('no body is named "%s"%s', name, check.suggest(name, names))
    end
  end
end

local function run_blind(history, step)
  local bar <close> = progress.new(step, "steps")
  history:run_blind(step, function(done)
    bar:update(done)
  end)
end

---Shows a step, or the run's last if that comes first. Only it and the one before are recorded.
local function show_step(player, step)
  local history = player.history
  if step - 2 > history.last then
    run_blind(history, step - 2)
    history:resume()
  end
  player:go_to(step)
  player:pass(0, math.huge)
end

local function save(ui, player, file)
  picture.draw(ui, player, true)
  local written, reason = files.write(file, ui.window:png())
  if not written then
    check.refuse("cannot write %s", reason)
  end
end

---Runs a scenario with no duration to learn its end, and starts it again.
local function find_end(player, options)
  local history = player.history
  history:find_end()
  if history.endless and (options.frames or options.log or options.fail_on_contact) then
    check.refuse("%s", history.endless)
  elseif not history.problem and history.world.step_index > history.origin then
    local final = history.final
    player.ends_itself = false
    player:load()
    player.history.final = final
  end
end

local function screenshot(ui, player, options)
  local history = player.history
  show_step(player, options.at and step_at(history, options.at) or history.final or history.origin)
  if options.at then
    step_at(history, options.at) -- the scenario may have stopped itself meanwhile
  end
  run_blind(history, history.final or player.shown) -- so that the timeline has every event
  check_names(history, options)
  save(ui, player, options.screenshot)
end

local function frames(ui, player, options)
  local history = player.history
  if not history.final then
    check.refuse("--frames needs a scenario with a duration, or --duration")
  end
  local first = options.at and step_at(history, options.at) or history.origin
  local stride = options.fps and history.world.rate / options.fps or 1
  local count = time.step_until(history.final - first, 1 / stride) + 1
  if count > MOST_FRAMES then
    check.refuse("--frames would write %g pictures, and the most is %d", count, MOST_FRAMES)
  end
  local made, reason = files.make_folders(options.frames)
  if not made then
    check.refuse("cannot make the folder %s", reason)
  end
  local bar <close> = progress.new(count, "pictures")
  for index = 0, count - 1 do
    local step = first + time.step_until(index, stride)
    if step > history.final then
      break
    end
    show_step(player, step)
    save(ui, player, path.join(options.frames, ("frame-%05d.png"):format(index)))
    bar:update(index + 1)
  end
  run_blind(history, history.final)
  check_names(history, options)
end

local function watch(ui, player, options)
  if player.history and options.at then
    player:go_to(step_at(player.history, options.at))
  elseif not options.finding then
    player.playing = not (player.history and player:moment().notes.pause)
  end
  require("graze.view.window").run(ui, player)
  ui.window:close()
  local history = player.history
  if history and not player.load_problem then
    -- --log and --fail-on-contact need the whole run, however much of it was shown.
    local whole = options.log or options.fail_on_contact
    if whole then
      history:find_end()
    end
    run_blind(history, whole and history.final or history.furthest)
  end
end

---Makes `take(pair)`, which gives a PNG picture of a pair alone, at its moment.
---@param width integer
---@param height integer
---@param settings graze.view.Settings
---@param open fun(overrides: table?): graze.World
---@return fun(pair: graze.view.Entry): string
function session.photographer(width, height, settings, open)
  local ui, player = open_ui { size = { width, height } }, Player.new(settings, open)
  return function(pair)
    player.overrides.clip, player.overrides.rate = pair.clip, pair.rate
    if pair.clip or not player.history then
      player:load()
    end
    refuse_problem(player)
    player:isolate(pair)
    show_step(player, player:wanted())
    picture.draw(ui, player, true)
    return ui.window:png()
  end
end

---@param options table
---@param settings graze.view.Settings
---@param open fun(overrides: table?): graze.World
---@return graze.World
function session.run(options, settings, open)
  if not options.view then
    settings.history_bytes = 0
  end
  local ui, player = open_ui(options), Player.new(settings, open)
  -- A picture of a scene with no duration may be of any time, unless the whole run is wanted too.
  player.ends_itself = not options.at or options.frames or options.log or options.fail_on_contact
  player:load()
  choose(player, options)
  if player.history and not player.history.final and not options.view then
    find_end(player, options)
  end
  if options.view then
    watch(ui, player, options)
  elseif player.history then
    (options.frames and frames or screenshot)(ui, player, options)
  end
  ui.window:close()
  refuse_problem(player)
  player.history:erase()
  if options.log or options.fail_on_contact then
    worlds.check(player.history.world, false) -- a run with no end has not done so
  end
  return player.history.world
end

return session

---The interactive viewer's loop.
local files = require "graze.util.files"
local picture = require "graze.view.picture"
local scenario = require "graze.scenario"
local system = require "graze.system"
local text = require "graze.util.text"
local Input = require "graze.view.input"
local Watch = require "graze.view.watch"

local window = {}

local FRAME_SECONDS, IDLE_SECONDS = 1 / 60, 0.05
---How long stepping may hold up a picture: to reach the wanted step, and to look ahead in play.
local STEPPING_SECONDS, AHEAD_SECONDS = 0.04, 0.003
---A software renderer draws a fine picture once nothing has changed for this long.
local STILL_SECONDS = 0.15
---How long measuring depths for a list may hold up a picture.
local MEASURING_SECONDS = 0.03

local function is_software(renderer)
  return renderer:find("llvmpipe") or renderer:find("softpipe") or renderer:find("SWR")
end

local function title(player)
  local parts = { player.name, player:state() }
  if player.history and player:state() ~= "playing" then
    parts[2] = ("%s at step %d"):format(parts[2], player.shown)
  end
  parts[#parts + 1] = player.selected
  local words = text.printable(table.concat(parts, " - ") .. " - graze")
  return utf8.len(words) and words or (words:gsub("[\128-\255]", "?"))
end

local function save_screenshot(ui, player)
  local stem = ("%s-%d"):format(player.name:gsub("%.lua$", ""), player.shown)
  local name, number = stem .. ".png", 1
  while files.kind(name) do
    number = number + 1
    name = ("%s-%d.png"):format(stem, number)
  end
  player.wants_screenshot, player.notice = false, nil
  picture.draw(ui, player, true)
  local written, reason = files.write(name, ui.window:png())
  player:tell(written and "Saved " .. name or "Cannot write " .. reason)
end

---Handles all the input that comes within `seconds`, and says whether the picture may change.
local function take_input(ui, input, seconds)
  local changed = false
  local event = ui.window:input(math.max(seconds, 0))
  while event do
    changed = input:handle(event) or changed
    -- Keys and clicks act on what is shown, so each gets a picture of its own.
    local is_single = event.type == "press" or event.type == "key" and not event.repeated
    event = not is_single and ui.window:input(0) or nil
  end
  return changed
end

---Lets time pass, and says whether the picture may change.
local function work(player, watch, seconds)
  local changed = false
  watch:add(scenario.last() and scenario.last().files or {})
  if watch:poll() then
    changed = true
    if player:load() then
      player:tell("Reloaded")
    end
  end
  if player.notice and system.clock() > player.notice.ends then
    player.notice, changed = nil, true
  end
  local shown, state, problem = player.shown, player:state(), player:problem()
  player:pass(seconds, system.clock() + STEPPING_SECONDS)
  local spare = player:state() == "playing" and AHEAD_SECONDS or STEPPING_SECONDS
  return player:look_ahead(system.clock() + spare) or changed or player:state() == "seeking"
    or player.busy or shown ~= player.shown or state ~= player:state()
    or problem ~= player:problem()
end

---Shows the player until the user quits.
---@param ui graze.view.Ui
---@param player graze.view.Player
function window.run(ui, player)
  local input, watch = Input.new(ui, player), Watch.new()
  player.patience = MEASURING_SECONDS
  local always_fine = not is_software(ui.window:renderer())
  local changed, drawn_fine, shown_title = true, false, nil
  local last_pass, last_change = nil, system.clock()
  while not player.quitting do
    local now = system.clock()
    changed = work(player, watch, last_pass and now - last_pass or 0) or changed
    local playing = player:state() == "playing"
    if player.wants_screenshot then
      save_screenshot(ui, player)
    end
    if changed or not (drawn_fine or playing) and now - last_change > STILL_SECONDS then
      drawn_fine = always_fine or not changed
      picture.draw(ui, player, drawn_fine)
      last_change = system.clock()
    end
    if title(player) ~= shown_title then
      shown_title = title(player)
      ui.window:set_title(shown_title)
    end
    last_pass = playing and now or nil
    local wait = (changed or playing) and now + FRAME_SECONDS - system.clock() or IDLE_SECONDS
    changed = take_input(ui, input, wait)
  end
end

return window

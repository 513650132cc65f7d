---The bar under the scene: the buttons that play, the time, and the track with its event marks.
local theme = require "graze.view.theme"

local timeline = {}

local BUTTON, MARGIN = 30, 12
local LEAST_WIDTH_WITH_BUTTONS = 560
---A run with no end is shown as at least this long.
local OPEN_SECONDS = 10
local MOST_EVENTS_A_MARK = 8

local ICONS = {}

function ICONS.restart(ui, x, y)
  ui:box(x - 7, y - 5, 2, 10, theme.text)
  ui:arrowhead(x - 1, y, -8, theme.text)
  ui:arrowhead(x + 5, y, -8, theme.text)
end

function ICONS.back(ui, x, y)
  ui:arrowhead(x - 2, y, -9, theme.text)
  ui:box(x + 4, y - 5, 2, 10, theme.text)
end

function ICONS.forward(ui, x, y)
  ui:box(x - 6, y - 5, 2, 10, theme.text)
  ui:arrowhead(x + 2, y, 9, theme.text)
end

function ICONS.play(ui, x, y)
  ui:arrowhead(x + 1, y, 12, theme.panel)
end

function ICONS.pause(ui, x, y)
  ui:box(x - 5, y - 6, 4, 12, theme.panel)
  ui:box(x + 1, y - 6, 4, 12, theme.panel)
end

local function draw_buttons(ui, player, x, y)
  local buttons = {
    { "restart", function() player:restart() end },
    { "back", function() player:step_by(-1) end },
    { player:state() == "playing" and "pause" or "play", function() player:toggle_play() end },
    { "forward", function() player:step_by(1) end },
  }
  for i, button in ipairs(buttons) do
    ui:box(x, y - BUTTON / 2, BUTTON, BUTTON, i == 3 and theme.accent or theme.control, 7)
    ICONS[button[1]](ui, x + BUTTON / 2, y)
    ui:region(x, y - BUTTON / 2, BUTTON, BUTTON, { press = button[2] })
    x = x + BUTTON + 4
  end
  return x + 8
end

local function draw_speed(ui, player, right, y)
  local speed = player.speed
  local words = speed < 1 and ("1/%.0f×"):format(1 / speed) or ("%.0f×"):format(speed)
  ui:box(right - 96, y - 12, 96, 24, theme.control, 7)
  ui:text(words, right - 48, y, { font = "small", align = 0.5 })
  for _, button in ipairs { { "−", right - 96, 0.5 }, { "+", right - 26, 2 } } do
    ui:text(button[1], button[2] + 13, y, { align = 0.5, color = theme.muted })
    ui:region(button[2], y - 12, 26, 24, { press = function() player:change_speed(button[3]) end })
  end
  return right - 96 - 8
end

---A mark for each column of the track that has events: enter and near above it, the others below.
local function draw_events(ui, player, track, last)
  local events, index = player.history.events, 1
  while events[index] do
    local column = math.floor(events[index].step / last * track.width / 2)
    local x, drawn = track.x + events[index].step / last * track.width, {}
    local after = math.max(player:events_before((column + 1) * 2 / track.width * last), index)
    for i = index, math.min(after, index + MOST_EVENTS_A_MARK) do
      drawn[events[i].type == "spread" and "enter" or events[i].type] = true
    end
    for _, mark in ipairs { { "near", -11, 6 }, { "enter", -15, 10 }, { "clear", 5, 6 },
      { "exit", 5, 10 } } do
      if drawn[mark[1]] then
        ui:box(x // 1 - 1, track.y + mark[2], 2, mark[3], theme.events[mark[1]])
      end
    end
    index = after + 1
  end
end

local function draw_track(ui, player, track)
  local history = player.history
  local open_end = math.max(history.furthest, OPEN_SECONDS * history.world.rate)
  local last = math.max(history.final or open_end, 1)
  local function place(step)
    return track.x + math.min(step / last, 1) * track.width
  end
  local function bar(step, color)
    ui:box(track.x - 2, track.y - 2, place(step) - track.x + 4, 4, color, 2)
  end
  bar(last, theme.control)
  bar(history.furthest, theme.fade(theme.muted, 0.45))
  bar(player.shown, theme.accent)
  draw_events(ui, player, track, last)
  ui:dot(place(player:wanted()), track.y, 17, theme.panel)
  ui:dot(place(player:wanted()), track.y, 13, theme.text)
  local function scrub(x)
    player:go_to(math.floor(math.min((x - track.x) / track.width, 1) * last + 0.5))
  end
  ui:region(track.x - 10, track.y - 20, track.width + 20, 40, {
    press = scrub, drag = scrub,
    wheel = function(turn) player:step_by(turn > 0 and 1 or -1) end,
  })
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
function timeline.draw(ui, player, area)
  ui:box(area.x, area.y, area.width + 1, area.height + 1, theme.panel)
  ui:box(area.x, area.y, area.width + 1, 1, theme.rule)
  ui:region(area.x, area.y, area.width, area.height)
  if not player.history then
    return
  end
  local left, right, y = MARGIN, area.width - MARGIN, area.y + area.height // 2
  if area.width >= LEAST_WIDTH_WITH_BUTTONS then
    left, right = draw_buttons(ui, player, left, y), draw_speed(ui, player, right, y)
  end
  ui:text(player:time_text(player.shown) .. " s", left, y - 8, { font = "bold" })
  ui:text("step " .. player.shown, left, y + 9, { font = "small", color = theme.muted })
  draw_track(ui, player, { x = left + 100, y = y, width = math.max(right - left - 112, 1) })
end

return timeline

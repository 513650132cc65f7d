---What is laid over everything else: a script's error, a passing notice, and the help.
local keys = require "graze.view.keys"
local theme = require "graze.view.theme"

local dialogs = {}

local LINE, PADDING, MOST_ERROR_LINES = 18, 16, 12
local COLUMN_WIDTH, KEY_WIDTH = 330, 108

local function wrap(ui, message, width)
  local lines = {}
  for line in message:gsub("\t", "  "):gmatch("[^\n]+") do
    while #line > 0 and #lines < MOST_ERROR_LINES do
      local length = math.max(ui:fit(line, width, "mono"), 1)
      length = length < #line and line:sub(1, length):match("^.*%S ()") or length + 1
      lines[#lines + 1], line = line:sub(1, length - 1), line:sub(length)
    end
  end
  return lines
end

local function draw_problem(ui, player, area)
  local width = math.min(area.width - 2 * PADDING, 860)
  local lines = wrap(ui, player:problem(), width - 2 * PADDING - 4)
  local x, y = (area.width - width) // 2, player.show.panels and 62 or PADDING
  local height = #lines * LINE + 50
  ui:box(x - 1, y - 1, width + 2, height + 2, theme.error, 9)
  ui:box(x, y, width, height, theme.panel, 8)
  ui:region(x, y, width, height)
  local title = player.load_problem and "The scenario did not load"
    or ("The run failed at %s s"):format(player:time_text(player.tape.failed_step))
  ui:text(title, x + PADDING, y + 20, { font = "bold", color = theme.error })
  for i, line in ipairs(lines) do
    ui:text(line, x + PADDING, y + 28 + i * LINE, { font = "mono" })
  end
end

local function draw_notice(ui, words, area)
  local width = math.min(ui:measure(words), area.width - 64)
  ui:box((area.width - width) // 2 - 14, area.height - 48, width + 28, 32, theme.card, 16)
  ui:text(words, area.width // 2, area.height - 32, { align = 0.5, width = width })
end

local function help_rows(player)
  local rows = {}
  local function add_group(title, bindings)
    rows[#rows + 1] = #bindings > 0 and { title = title } or nil
    for _, binding in ipairs(bindings) do
      rows[#rows + 1] = { binding.label or binding.key, binding.description or "" }
    end
  end
  add_group("This scenario", player.tape and player.tape.sketch.keys or {})
  for _, group in ipairs(keys.groups) do
    add_group(group.title, group)
  end
  return rows
end

local function draw_help(ui, player)
  local rows = help_rows(player)
  local columns = math.max(math.min((ui.width - 2 * PADDING) // COLUMN_WIDTH, 3), 1)
  local length = math.ceil(#rows / columns) + 1
  local pitch = math.max(math.min((ui.height - 4 * PADDING) // length, LINE + 3), 12)
  local width, height = columns * COLUMN_WIDTH + PADDING, length * pitch + 2 * PADDING
  local left, top = (ui.width - width) // 2, math.max((ui.height - height) // 2, 0)
  ui:box(0, 0, ui.width + 1, ui.height + 1, theme.fade(theme.halo, 0.55))
  ui:region(0, 0, ui.width, ui.height, { press = function() player.show.help = false end })
  ui:box(left - 1, top - 1, width + 2, height + 2, theme.rule, 11)
  ui:box(left, top, width, height, theme.panel, 10)
  local at = 0
  for _, row in ipairs(rows) do
    if row.title and at % length >= length - 2 then -- keep a heading with its rows
      at = at + length - at % length
    end
    local x = left + PADDING + at // length * COLUMN_WIDTH
    local y = top + PADDING + (at % length + 0.5) * pitch
    if row.title then
      ui:heading(row.title, x, y + 2)
    else
      ui:text(row[1], x, y, { font = "small", color = theme.accent, width = KEY_WIDTH - 4 })
      ui:text(row[2], x + KEY_WIDTH, y, { font = "small", width = COLUMN_WIDTH - KEY_WIDTH - 8 })
    end
    at = at + 1
  end
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
function dialogs.draw(ui, player, area)
  if player:problem() and player:problem() ~= player.dismissed then
    draw_problem(ui, player, area)
  end
  if player.notice then
    draw_notice(ui, player.notice.text, area)
  end
  if player.show.help then
    draw_help(ui, player)
  end
end

return dialogs

---What is laid over everything else: a script's error, a passing notice, and the help.
local keys = require "graze.view.keys"
local theme = require "graze.view.theme"

local dialogs = {}

local LINE, PADDING, MOST_ERROR_LINES = 18, 16, 12
local COLUMN_WIDTH, KEY_WIDTH, MOST_OWN_KEYS = 300, 84, 20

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
    or ("The run failed at %s s"):format(player:time_text(player.history.failed_step))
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

---Splits whole groups of keys into columns of at most `length` rows, with blank rows between.
local function deal(groups, length)
  local columns = { {} }
  for _, group in ipairs(groups) do
    if #columns[#columns] > 0 and #columns[#columns] + #group + 2 > length then
      columns[#columns + 1] = {}
    end
    local column = columns[#columns]
    column[#column + 1] = #column > 0 and {} or nil
    column[#column + 1] = { title = group.title }
    table.move(group, 1, #group, #column + 1, column)
  end
  return columns
end

local function help_columns(player, most_columns)
  local groups = { table.unpack(keys.groups) }
  local own = player.history and player.history.sketch.keys or {}
  groups[#groups + 1] = own[1] and { title = "This scenario", table.unpack(own, 1, MOST_OWN_KEYS) }
  local length = 1
  while #deal(groups, length) > most_columns do
    length = length + 1
  end
  local columns = deal(groups, length)
  for _, column in ipairs(columns) do
    length = math.max(length, #column)
  end
  return columns, length
end

local function draw_help(ui, player)
  local most_columns = math.max(math.min((ui.width - 2 * PADDING) // COLUMN_WIDTH, 3), 1)
  local columns, length = help_columns(player, most_columns)
  local pitch = math.max(math.min((ui.height - 3 * PADDING) // length, LINE + 3), 12)
  local width, height = #columns * COLUMN_WIDTH + PADDING, length * pitch + 2 * PADDING
  local left, top = math.max((ui.width - width) // 2, 0), math.max((ui.height - height) // 2, 0)
  ui:box(0, 0, ui.width + 1, ui.height + 1, theme.fade(theme.halo, 0.55))
  ui:region(0, 0, ui.width, ui.height, { press = function() player.show.help = false end })
  ui:box(left - 1, top - 1, width + 2, height + 2, theme.rule, 11)
  ui:box(left, top, width, height, theme.panel, 10)
  for across, column in ipairs(columns) do
    for down, row in ipairs(column) do
      local x = left + PADDING + (across - 1) * COLUMN_WIDTH
      local y = top + PADDING + (down - 0.5) * pitch
      ui:heading(row.title or "", x, y)
      ui:text(row.label or "", x, y, { font = "small", color = theme.accent, width = KEY_WIDTH })
      ui:text(row.description or "", x + KEY_WIDTH, y,
        { font = "small", width = COLUMN_WIDTH - KEY_WIDTH - 8 })
    end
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

---The panel of distance against time. A click in it goes to that time.
local axis = require "graze.plot.axis"
local curves = require "graze.clearance.curves"
local text = require "graze.util.text"
local theme = require "graze.view.theme"

local distance = {}

local MOST_WIDTH, HEIGHT, PADDING, LINE = 520, 150, 14, 17
local TICK_WIDTH, AXES_WIDTH = 40, 100 -- left of the plot; and what the corner's axes take

local function draw_ticks(ui, area, times, distances)
  for _, tick in ipairs(distances.ticks) do
    local y = (area.y + (1 - distances:fraction(tick.value)) * area.height) // 1
    ui:box(area.x, y, area.width, 1, theme.rule)
    ui:text(tick.label, area.x - 6, y, { font = "small", color = theme.muted, align = 1 })
  end
  for _, tick in ipairs(times.ticks) do
    ui:text(tick.label .. " s", area.x + times:fraction(tick.value) * area.width,
      area.y + area.height + 12, { font = "small", color = theme.muted, align = 0.5 })
  end
end

local function draw_curve(ui, points, place, color)
  for i = 2, #points do
    if points[i - 1][2] and points[i][2] then
      local from_x, from_y = place(points[i - 1])
      local to_x, to_y = place(points[i])
      ui:line(from_x, from_y, to_x, to_y, 1.6, color)
    end
  end
end

local function draw_plot(ui, player, list, area)
  local history, lines, values = player.history, {}, { 0 }
  local rate, last = history.world.rate, math.max(history.final or history.furthest, 1)
  for i, curve in ipairs(list) do
    lines[i] = curves.points(curve, rate, last + 1, area.width // 2)
    values[#values + 1] = curve.limit
    for _, point in ipairs(lines[i]) do
      values[#values + 1] = point[2]
    end
  end
  local times, distances = axis({ min = 0, max = last / rate }, {}), axis({ min = 0 }, values)
  local function place(point)
    return area.x + times:fraction(point[1]) * area.width,
      area.y + (1 - distances:fraction(point[2])) * area.height
  end
  draw_ticks(ui, area, times, distances)
  ui:box(place { player.shown / rate, 0 } // 1, area.y, 1, area.height, theme.text)
  for i, curve in ipairs(list) do
    local color, now = theme.curves[i], curve.distances[player.shown]
    for x = 0, curve.limit and area.width - 4 or -1, 8 do
      ui:box(area.x + x, select(2, place { 0, curve.limit }) // 1, 4, 1, color)
    end
    draw_curve(ui, lines[i], place, color)
    if now then
      local x, y = place { player.shown / rate, math.min(now, distances.high) }
      ui:dot(x, y, 7, color)
    end
  end
  local function go_to(x)
    player:go_to(math.floor(math.min((x - area.x) / area.width, 1) * last + 0.5))
  end
  ui:region(area.x, area.y, area.width, area.height, { press = go_to, drag = go_to })
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
function distance.draw(ui, player, area)
  local list = player.history.curves or {}
  local width = math.max(math.min(MOST_WIDTH, area.width - AXES_WIDTH - 16), 160)
  local height = HEIGHT + #list * LINE + 2 * PADDING
  local x, y = area.width - AXES_WIDTH - width, area.height - height - 16
  ui:card(x, y, width, height)
  for i, curve in ipairs(list) do
    local middle, now = y + PADDING + (i - 0.5) * LINE, curve.distances[player.shown]
    ui:line(x + PADDING, middle, x + PADDING + 14, middle, 2, theme.curves[i])
    ui:text(curve.name, x + PADDING + 22, middle, { font = "small", width = width - 130 })
    ui:text(now and text.number(now, 4) or "no pair", x + width - PADDING, middle,
      { font = "bold", align = 1 })
  end
  draw_plot(ui, player, list, {
    x = x + PADDING + TICK_WIDTH, y = y + PADDING + #list * LINE + 12,
    width = width - 2 * PADDING - TICK_WIDTH - 8, height = HEIGHT - 30,
  })
end

return distance

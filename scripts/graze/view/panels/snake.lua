---The Snake panel: one contour shrinking onto one image, and its control points' energies.
local axis = require "graze.plot.axis"
local theme = require "graze.view.theme"

local snake = {}

local WIDTH, HEIGHT, PADDING, IMAGE_SIDE = 500, 268, 14, 176
local AXES, ENERGIES = { "X", "Y", "Z" }, { "internal", "image", "total" }
local PIXEL_COLOR = theme.palette[2]
local MUTED = { font = "small", color = theme.muted }

local function draw_contour(ui, points, x, y, cell, width, color)
  for i, point in ipairs(points) do
    local following = points[i % #points + 1]
    ui:line(x + (point.x - 0.5) * cell, y + (point.y - 0.5) * -cell, x + (following.x - 0.5) * cell,
      y + (following.y - 0.5) * -cell, width, color)
  end
end

local function draw_image(ui, trace, iteration, x, y)
  local cell = IMAGE_SIDE / (trace.resolution + 2) -- a point may step one pixel off the image
  ui:box(x, y, IMAGE_SIDE, IMAGE_SIDE, theme.background, 4)
  x, y = x + cell, y + IMAGE_SIDE - cell
  for row, pixels in ipairs(trace.image) do
    for from, to in string.char(table.unpack(pixels)):gmatch("()\1+()") do
      ui:box(x + (from - 1) * cell, y - row * cell, (to - from) * cell, cell, PIXEL_COLOR)
    end
  end
  for earlier = 1, iteration - 1 do
    local color = theme.fade(theme.text, 0.12 + 0.3 * earlier / iteration)
    draw_contour(ui, trace.iterations[earlier], x, y, cell, 1, color)
  end
  local points, color = trace.iterations[iteration] or {}, theme.stages.snake[2]
  draw_contour(ui, points, x, y, cell, 1.5, color)
  for _, point in ipairs(points) do
    ui:dot(x + (point.x - 0.5) * cell, y - (point.y - 0.5) * cell, 4.5, color)
  end
end

local function energy_axis(trace)
  local values = { 0 }
  for _, points in ipairs(trace.iterations) do
    for _, point in ipairs(points) do
      table.move({ point.internal, point.image, point.total }, 1, 3, #values + 1, values)
    end
  end
  return axis({}, values)
end

local function draw_energies(ui, trace, iteration, area)
  local range, points = energy_axis(trace), trace.iterations[iteration] or {}
  local function place(index, value)
    return area.x + (index - 1) / (#points - 1) * area.width,
      area.y + (1 - range:fraction(value)) * area.height
  end
  for _, tick in ipairs(range.ticks) do
    local y = select(2, place(1, tick.value)) // 1
    ui:box(area.x, y, area.width, 1, theme.rule)
    ui:text(tick.label, area.x - 6, y, { font = "small", color = theme.muted, align = 1 })
  end
  local key_x = area.x
  for _, name in ipairs(ENERGIES) do
    local color, width = theme.energies[name], name == "total" and 2 or 1.2
    for i = 2, #points do
      local from_x, from_y = place(i - 1, points[i - 1][name])
      local to_x, to_y = place(i, points[i][name])
      ui:line(from_x, from_y, to_x, to_y, width, color)
      if name == "image" then
        ui:dot(to_x, to_y, 4, color)
      end
    end
    ui:line(key_x, area.y - 16, key_x + 14, area.y - 16, width, color)
    ui:dot(key_x + 7, area.y - 16, name == "image" and 4 or width, color)
    key_x = key_x + 32 + ui:text(name, key_x + 20, area.y - 16, { font = "small" })
  end
  ui:text("energy at each control point", area.x + area.width / 2, area.y + area.height + 14,
    { font = "small", color = theme.muted, align = 0.5 })
end

local function draw_iterations(ui, player, count, iteration, x, y)
  local words = ("iteration %d of %d"):format(iteration, count)
  ui:text(words, x, y, MUTED)
  local left, width = x + 120, WIDTH - 2 * PADDING - 120
  for i = 1, count do
    ui:box(left + (i - 1) * width / count, y - 3, math.max(width / count - 2, 1), 6,
      i <= iteration and theme.stages.snake[2] or theme.control, 2)
  end
  local function choose(at)
    player.snake.iteration = math.max(math.ceil((at - left) / width * count), 1)
  end
  ui:region(left, y - 10, width, 20, { press = choose, drag = choose })
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
---@param found { body: table?, trace: table? }
function snake.draw(ui, player, area, found)
  local trace, x = found.trace, 16
  player.snake.trace = trace
  if not trace then
    local words = found.body and "Snake: no patch moved at this step" or "Snake: no body deforms"
    ui:card(x, area.height - 50, ui:measure(words) + 2 * PADDING, 34)
    ui:text(words, x + PADDING, area.height - 33, { color = theme.muted })
    return
  end
  local y, count = area.height - HEIGHT - 16, #trace.iterations
  local iteration = math.min(player.snake.iteration or count, count)
  ui:card(x, y, WIDTH, HEIGHT)
  ui:text("Snake on " .. found.body.name, x + PADDING, y + 21, { font = "bold", width = 250 })
  local plane, patch = AXES[trace.axes[1]] .. AXES[trace.axes[2]], trace.node - 1
  ui:text(("%d of %d · patch %d · %s plane"):format(trace.index, trace.count, patch, plane),
    x + WIDTH - PADDING, y + 21, { font = "small", color = theme.muted, align = 1 })
  draw_image(ui, trace, iteration, x + PADDING, y + 44)
  local left = x + PADDING + IMAGE_SIDE + 46
  draw_energies(ui, trace, iteration,
    { x = left, y = y + 68, width = x + WIDTH - PADDING - left, height = IMAGE_SIDE - 46 })
  draw_iterations(ui, player, count, iteration, x + PADDING, y + HEIGHT - 24)
end

return snake

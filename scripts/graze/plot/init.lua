---Line and scatter plots as SVG.
local markup = require "graze.util.markup"
local new_axis = require "graze.plot.axis"

---@class graze.plot.Series
---@field name string? shown in the legend
---@field points { [1]: number, [2]: number?, title: string? }[] one without y breaks the line
---@field line boolean? true unless given
---@field dashed boolean?
---@field marker "circle"|"square"|"triangle"|"diamond"|"ring"|false|nil one of its own unless given
---@field color string? one of its own unless given

---@class graze.plot.Def
---@field title string?
---@field subtitle string?
---@field width number? 760
---@field height number? 440
---@field x graze.plot.AxisDef?
---@field y graze.plot.AxisDef?
---@field series graze.plot.Series[]
---@field guides { x: number?, y: number?, label: string? }[]? dashed lines across the plot

local plot = {}

---Okabe and Ito's palette, which colour-blind readers can tell apart.
plot.COLORS = { "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333" }

local INK, FAINT_INK, GRID, MINOR_GRID = "#1f2328", "#59636e", "#d8dee4", "#f0f2f5"
local MARKER_NAMES = { "circle", "square", "triangle", "diamond" }
local OUTLINES = {
  square = "m-3.2 -3.2h6.4v6.4h-6.4z",
  triangle = "m0 -4.5l4.3 7.7h-8.6z",
  diamond = "m0 -4.6l4.6 4.6l-4.6 4.6l-4.6 -4.6z",
}
---A generous width of a label's character, in pixels, since no font is measured.
local CHARACTER_WIDTH, MOST_MARKERS_ON_A_LINE = 7.2, 60

local function width_of(words)
  return (utf8.len(words) or #words) * CHARACTER_WIDTH
end

local function label(words, x, y, anchor, style)
  style = style or {}
  style.x, style.y, style["text-anchor"], style.fill = x, y, anchor, style.fill or FAINT_INK
  return markup.text("text", style, words)
end

local function line(x1, y1, x2, y2, color, dashes)
  return markup.tag("line", {
    x1 = x1, y1 = y1, x2 = x2, y2 = y2, stroke = color, ["stroke-dasharray"] = dashes,
  })
end

local function marker(style, x, y, title)
  local tooltip = title and markup.text("title", nil, title)
  if OUTLINES[style.marker] then
    local outline = ("M%.2f %.2f%s"):format(x, y, OUTLINES[style.marker])
    return markup.tag("path", { d = outline, fill = style.color }, tooltip)
  end
  local fill = style.marker == "ring" and "#fff" or style.color
  return markup.tag("circle", { cx = x, cy = y, r = 3, fill = fill, stroke = style.color }, tooltip)
end

local function stroke(style, commands)
  return markup.tag("path", {
    d = commands, fill = "none", stroke = style.color, ["stroke-width"] = 2,
    ["stroke-linejoin"] = "round", ["stroke-dasharray"] = style.dashed and "6 4",
  })
end

local function style_of(series, index)
  local shape = series.marker
  if shape == nil and (series.line == false or #series.points <= MOST_MARKERS_ON_A_LINE) then
    shape = MARKER_NAMES[(index - 1) % #MARKER_NAMES + 1]
  end
  local color = series.color or plot.COLORS[(index - 1) % #plot.COLORS + 1]
  return { color = color, marker = shape, line = series.line ~= false, dashed = series.dashed }
end

local function axis_for(def, name, coordinate)
  local values = {}
  for _, series in ipairs(def.series) do
    for _, point in ipairs(series.points) do
      values[#values + 1] = point[coordinate]
    end
  end
  for _, guide in ipairs(def.guides or {}) do
    values[#values + 1] = guide[name]
  end
  return new_axis(def[name] or {}, values)
end

local function widest(items, field)
  local width = 0
  for _, item in ipairs(items) do
    width = math.max(width, width_of(item[field] or ""))
  end
  return width
end

---The plotting area, with `x(value)` and `y(value)` in pixels, or nil for what is off the axis.
local function lay_out(def)
  local frame = { x_axis = axis_for(def, "x", 1), y_axis = axis_for(def, "y", 2) }
  local legend_width = widest(def.series, "name")
  frame.width, frame.height = def.width or 760, def.height or 440
  frame.left = math.min(widest(frame.y_axis.ticks, "label") + 44, frame.width / 3)
  frame.right = frame.width - (legend_width > 0 and math.min(legend_width + 62, 300) or 32)
  frame.top = 22 + (def.title and 26 or 0) + (def.subtitle and 18 or 0)
  frame.bottom = frame.height - 52
  local function mapping(axis, from, to)
    return function(value)
      local fraction = axis:fraction(value)
      return fraction and math.abs(fraction - 0.5) < 0.5001 and from + fraction * (to - from) or nil
    end
  end
  frame.x = mapping(frame.x_axis, frame.left, frame.right)
  frame.y = mapping(frame.y_axis, frame.bottom, frame.top)
  return frame
end

local function draw_axes(add, def, frame)
  local free_from = -math.huge -- a label that would run into the one before is left out
  for _, tick in ipairs(frame.x_axis.ticks) do
    local x = frame.x(tick.value)
    add(line(x, frame.top, x, frame.bottom, tick.label and GRID or MINOR_GRID))
    if tick.label and x - width_of(tick.label) / 2 > free_from then
      add(label(tick.label, x, frame.bottom + 18, "middle"))
      free_from = x + width_of(tick.label) / 2 + 4
    end
  end
  for _, tick in ipairs(frame.y_axis.ticks) do
    local y = frame.y(tick.value)
    add(line(frame.left, y, frame.right, y, tick.label and GRID or MINOR_GRID))
    add(tick.label and label(tick.label, frame.left - 8, y + 4, "end"))
  end
  add(line(frame.left, frame.bottom, frame.right, frame.bottom, FAINT_INK))
  add(line(frame.left, frame.top, frame.left, frame.bottom, FAINT_INK))
  local x_label, y_label = (def.x or {}).label, (def.y or {}).label
  local center, middle = (frame.left + frame.right) / 2, (frame.top + frame.bottom) / 2
  add(x_label and label(x_label, center, frame.height - 13, "middle", { fill = INK }))
  add(y_label and label(y_label, -middle, 22, "middle", { fill = INK, transform = "rotate(-90)" }))
end

local function draw_guides(add, def, frame)
  for i, guide in ipairs(def.guides or {}) do
    local x, y = frame.x(guide.x), frame.y(guide.y)
    if x then
      local side = x < (frame.left + frame.right) / 2 and 1 or -1
      local height = frame.top + 14 + (i - 1) % 4 * 14
      add(line(x, frame.top, x, frame.bottom, INK, "3 3"))
      add(guide.label and label(guide.label, x + 6 * side, height, side > 0 and "start" or "end"))
    elseif y then
      add(line(frame.left, y, frame.right, y, INK, "3 3"))
      add(guide.label and label(guide.label, frame.right - 4, y - 5, "end"))
    end
  end
end

local function draw_series(add, series, style, frame)
  local commands, markers, joined = {}, {}, false
  for _, point in ipairs(series.points) do
    local x, y = frame.x(point[1]), frame.y(point[2])
    if x and y then
      commands[#commands + 1] = ("%s%.2f %.2f"):format(joined and "L" or "M", x, y)
      markers[#markers + 1] = style.marker and marker(style, x, y, point.title) or nil
    end
    joined = x and y
  end
  add(style.line and #commands > 0 and stroke(style, table.concat(commands)))
  add(markup.tag("g", nil, markers))
end

local function draw_legend_entry(add, name, style, x, y)
  add(style.line and stroke(style, ("M%.2f %.2fh24"):format(x, y)))
  add(style.marker and marker(style, x + 12, y))
  add(label(name, x + 31, y + 4, "start", { fill = INK }))
end

---A whole SVG file, which can also stand inside an HTML page.
---@param def graze.plot.Def
---@return string
function plot.svg(def)
  local frame, parts = lay_out(def), {}
  local function add(part)
    parts[#parts + 1] = part or nil
  end
  add(def.title and markup.text("title", nil, def.title))
  add(markup.tag("rect", { width = frame.width, height = frame.height, fill = "#fff" }))
  local heading = { fill = INK, ["font-size"] = 16, ["font-weight"] = "bold" }
  add(def.title and label(def.title, frame.left, 28, "start", heading))
  add(def.subtitle and label(def.subtitle, frame.left, frame.top - 18, "start"))
  draw_axes(add, def, frame)
  draw_guides(add, def, frame)
  local legend_y = frame.top + 8
  for index, series in ipairs(def.series) do
    local style = style_of(series, index)
    draw_series(add, series, style, frame)
    if series.name then
      draw_legend_entry(add, series.name, style, frame.right + 16, legend_y)
      legend_y = legend_y + 20
    end
  end
  return markup.tag("svg", {
    xmlns = "http://www.w3.org/2000/svg", role = "img",
    width = frame.width, height = frame.height,
    viewBox = ("0 0 %g %g"):format(frame.width, frame.height),
    ["font-family"] = "Helvetica, Arial, sans-serif", ["font-size"] = 12,
  }, parts) .. "\n"
end

return plot

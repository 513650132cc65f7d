---A failure's contacts over time, as SVG that the report's style sheet colours.
local diff = require "graze.log.diff"
local markup = require "graze.util.markup"
local new_axis = require "graze.plot.axis"

local WIDTH, LEFT, RIGHT, TOP, BOTTOM = 900, 240, 880, 22, 26
local ROW, BAR, NARROWEST_BAR, LONGEST_LABEL = 22, 12, 3, 32

local function shortened(label)
  local length = utf8.len(label)
  if not length or length <= LONGEST_LABEL then
    return label:sub(1, length and #label or LONGEST_LABEL)
  end
  return label:sub(1, utf8.offset(label, LONGEST_LABEL) - 1) .. "…"
end

local function line(class, x1, y1, x2, y2)
  return markup.tag("line", { class = class, x1 = x1, y1 = y1, x2 = x2, y2 = y2 })
end

local function bar(class, x, from, to, y, height)
  local width = math.max(x(to) - x(from), NARROWEST_BAR)
  local title = ("%s: %s to %s"):format(class, diff.seconds(from), diff.seconds(to))
  local box = { class = class, x = x(from), y = y, width = width, height = height }
  return markup.tag("rect", box, markup.text("title", nil, title))
end

local function draw_row(parts, row, is_golden, x, top)
  local middle = top + ROW / 2
  local label = markup.escape(is_golden and "in the golden" or shortened(row.label))
  parts[#parts + 1] = markup.tag("text", {
    class = is_golden and "faint", x = LEFT - 10, y = middle + 4, ["text-anchor"] = "end",
  }, markup.text("title", nil, row.label) .. label)
  parts[#parts + 1] = line("grid", LEFT, middle, RIGHT, middle)
  for _, kind in ipairs { "zone", "near", "allowed", "contact" } do
    for _, span in ipairs(row.spans) do
      local class = is_golden and kind .. " golden" or kind
      if span.kind == kind then
        parts[#parts + 1] = bar(class, x, span.from, span.to, middle - BAR / 2, BAR)
      end
    end
  end
end

---@param evidence graze.test.Evidence
---@return string
return function(evidence)
  local duration = evidence.duration > 0 and evidence.duration or 1
  local function x(seconds)
    return LEFT + (RIGHT - LEFT) * math.max(math.min(seconds / duration, 1), 0)
  end
  local parts, rows, bottom = {}, {}, TOP
  for _, row in ipairs(evidence.rows) do
    for i, shown in ipairs { row, row.golden } do
      draw_row(rows, shown, i == 2, x, bottom)
      bottom = bottom + ROW
    end
  end
  if evidence.window then
    parts[1] = bar("asked", x, evidence.window[1], evidence.window[2], TOP, bottom - TOP)
  end
  for _, tick in ipairs(new_axis({ min = 0, max = duration }, { 0, duration }).ticks) do
    if tick.label and tick.value <= duration * (1 + 1e-9) then
      local at = x(tick.value)
      local style = { class = "faint", x = at, y = bottom + 17, ["text-anchor"] = "middle" }
      parts[#parts + 1] = line("grid", at, TOP, at, bottom + 4)
      parts[#parts + 1] = markup.text("text", style, tick.label .. " s")
    end
  end
  table.move(rows, 1, #rows, #parts + 1, parts)
  if evidence.time then
    local at = x(evidence.time)
    local style = { x = at, y = TOP - 9, ["text-anchor"] = at > RIGHT - 30 and "end" or "middle" }
    parts[#parts + 1] = line("moment", at, TOP - 5, at, bottom)
    parts[#parts + 1] = markup.text("text", style, diff.seconds(evidence.time))
  end
  return markup.tag("svg", {
    class = "timeline", role = "img", ["aria-label"] = "contacts over time",
    viewBox = ("0 0 %d %d"):format(WIDTH, bottom + BOTTOM),
  }, parts)
end

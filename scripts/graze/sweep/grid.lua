---The grid of parameter values that `--set` describes.
local check = require "graze.util.check"
local params = require "graze.scenario.params"
local system = require "graze.system"

---@class graze.sweep.Axis
---@field name string
---@field values string[] as `graze run --set` takes them
---@field step number? of a range, which alone can be bisected
---@field low number? with `high`, a tolerance: any value between them, and none in `values`
---@field high number?

local grid = {}

local MOST_POINTS = 1000000
local SLACK = 1e-9 -- of a step: a value this near the end of a range is in it

local function decimals_of(word)
  local mantissa, exponent = word:match("^([^eE]*)[eE]?(.*)$")
  return math.max(#(mantissa:match("%.(.*)") or "") - (tonumber(exponent) or 0), 0)
end

---Each value is rounded to the decimals that were typed, so that 0:1:0.1 holds 0.3 itself.
local function range_values(setting, words, from, to, step)
  local count = (to + 0.0 - from) / step + SLACK
  if step == 0 or count < 0 then
    check.refuse("--set %s: a step of %s never gets from %s to %s", setting, words[3], words[1],
      words[2])
  elseif count >= MOST_POINTS then
    check.refuse("--set %s has more than a million values", setting)
  end
  local decimals, values = math.max(decimals_of(words[1]), decimals_of(words[3])), {}
  for i = 0, math.floor(count) do
    local value = from + i * step
    if math.type(value) == "float" and decimals < 99 and math.abs(value) < 1e15 then
      value = tonumber(("%." .. math.floor(decimals) .. "f"):format(value))
    end
    values[i + 1] = system.format_number(value)
    if values[i + 1] == values[i] then
      check.refuse("--set %s: the step is too small to change the value", setting)
    end
  end
  return values
end

---Commas separate values, but not within braces, which hold one value that is itself a list.
local function list_values(text)
  local values = {}
  local protected = text:gsub("%b{}", function(list)
    return (list:gsub(",", "\0"))
  end)
  for value in (protected .. ","):gmatch("(.-),") do
    values[#values + 1] = value:gsub("%z", ",")
  end
  return values
end

local function new_axis(name, text, drawn)
  local setting, words = name .. "=" .. text, { text:match("^(.-):(.-):(.*)$") }
  local low_text, high_text = text:match("^(.-)~(.*)$")
  local low, high = params.to_number(low_text or ""), params.to_number(high_text or "")
  if low and high and math.abs(high + 0.0 - low) < math.huge then
    return { name = name, values = {}, low = math.min(low, high), high = math.max(low, high) }
  elseif drawn and (low or high) then
    check.refuse("--set %s: a tolerance is FROM~TO, two numbers", setting)
  end
  local from, to, step = params.to_number(words[1] or ""), params.to_number(words[2] or ""),
    params.to_number(words[3] or "")
  if from and to and step then
    local values = range_values(setting, words, from, to, step)
    return { name = name, values = values, step = math.abs(step) }
  elseif params.to_number(text:match("^(.-):") or "") then
    check.refuse("--set %s: a range is FROM:TO:STEP, three numbers", setting)
  end
  return { name = name, values = list_values(text) }
end

---@param assignments { name: string, value: string }[]
---@param drawn boolean? values are to be drawn at random
---@return graze.sweep.Axis[]
function grid.axes(assignments, drawn)
  local axes, seen = {}, {}
  for i, assignment in ipairs(assignments) do
    if seen[assignment.name] then
      check.refuse("--set %s is given twice", assignment.name)
    end
    axes[i], seen[assignment.name] = new_axis(assignment.name, assignment.value, drawn), true
    if axes[i].low and not drawn then
      check.refuse("--set %s=%s is a tolerance, which needs --random N", assignment.name,
        assignment.value)
    elseif not drawn and grid.size(axes) > MOST_POINTS then
      check.refuse("the grid has more than a million points")
    end
  end
  if #axes == 0 then
    check.refuse("there is nothing to sweep: give --set NAME=%s",
      drawn and "FROM~TO" or "FROM:TO:STEP")
  end
  return axes
end

---@param axes graze.sweep.Axis[]
---@param first integer? counts only the axes from this one on
---@return integer
function grid.size(axes, first)
  local size = 1
  for i = first or 1, #axes do
    size = size * #axes[i].values
  end
  return size
end

---Which of an axis's values a point has. Points count from 1, and the last axis changes fastest.
---@param axes graze.sweep.Axis[]
---@param point integer
---@param axis integer
---@return integer
function grid.place(axes, point, axis)
  return (point - 1) // grid.size(axes, axis + 1) % #axes[axis].values + 1
end

---@param axes graze.sweep.Axis[]
---@param point integer
---@return string[] values one for each axis
function grid.values(axes, point)
  local values = {}
  for i, axis in ipairs(axes) do
    values[i] = axis.values[grid.place(axes, point, i)]
  end
  return values
end

---The next point along a range, or nil at its end and for an axis that is no range.
---@param axes graze.sweep.Axis[]
---@param point integer
---@param axis integer
---@return integer?
function grid.neighbour(axes, point, axis)
  local has_next = axes[axis].step and grid.place(axes, point, axis) < #axes[axis].values
  return has_next and point + grid.size(axes, axis + 1) or nil
end

---The number with the fewest digits in the middle third between two, or nil if there is none.
---Whole numbers therefore stay whole for as long as one lies between.
---@param a number
---@param b number
---@return number?
function grid.between(a, b)
  local middle, reach = a / 2 + b / 2, math.abs(a / 2 - b / 2) / 3 * (1 + SLACK)
  for digits = 1, 17 do
    local rounded = tonumber(system.format_number(middle, digits))
    if math.abs(rounded - middle) <= reach and rounded ~= a and rounded ~= b then
      return rounded
    end
  end
end

return grid

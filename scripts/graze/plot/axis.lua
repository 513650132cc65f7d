---One axis of a plot: its range, its ticks, and where a value falls on it.
local text = require "graze.util.text"

---@class graze.plot.AxisDef
---@field label string?
---@field log boolean? values of 0 or less are then left out
---@field min number?
---@field max number?
---@field names string[]? makes it an axis of categories, at 1, 2, ...

---@class graze.plot.Axis
---@field low number
---@field high number
---@field log boolean?
---@field ticks { value: number, label: string? }[] a minor tick has no label
local Axis = {}
Axis.__index = Axis

local WANTED_TICKS, MOST_NAMED_TICKS = 6, 24
local SLACK = 1e-9 -- a value this near a tick is on it

---From 0 at the axis's start to 1 at its end; nil for a value that it cannot show.
---@param value number?
---@return number?
function Axis:fraction(value)
  if not value or value - value ~= 0 or self.log and value <= 0 then
    return nil
  elseif self.log then
    return math.log(value / self.low) / math.log(self.high / self.low)
  end
  return (value - self.low) / (self.high - self.low)
end

local function round_step(span)
  local power = 10 ^ math.floor(math.log(span / WANTED_TICKS, 10))
  for _, factor in ipairs { 1, 2, 5 } do
    if span / (power * factor) <= WANTED_TICKS + 1 then
      return power * factor
    end
  end
  return power * 10
end

local function linear(low, high, def)
  if high - low <= math.max(math.abs(low), math.abs(high)) * 1e-12 then
    local margin = low == 0 and 1 or math.abs(low) / 10
    low, high, def = low - margin, high + margin, {}
  end
  local step = round_step(high - low)
  low = def.min or math.floor(low / step + SLACK) * step
  high = def.max or math.ceil(high / step - SLACK) * step
  local ticks = {}
  for i = math.ceil(low / step - SLACK), math.floor(high / step + SLACK) do
    ticks[#ticks + 1] = { value = i * step, label = text.number(i * step, 14) }
  end
  return { low = low, high = high, ticks = ticks }
end

---The first of `power` times each of `factors` that is not on the wrong `side` of `value`.
local function round_bound(value, side, power, factors)
  for _, factor in ipairs(factors) do
    if (factor * power / value - 1) * side >= -SLACK then
      return factor * power
    end
  end
  return power
end

local function logarithmic(low, high, def)
  local first = math.floor(math.log(low, 10) + SLACK)
  local last = math.max(math.ceil(math.log(high, 10) - SLACK), first + 1)
  local bottom, top = 10 ^ first, 10 ^ last
  local axis = { low = def.min or bottom, high = def.max or top, log = true, ticks = {} }
  if last - first > 1 then
    axis.low = def.min or round_bound(low, -1, bottom, { 5, 2 })
    axis.high = def.max or round_bound(high, 1, top, { 0.2, 0.5 })
  end
  local decades = last - first
  for exponent = first, last, math.ceil(decades / 8) do
    for digit = 1, decades <= 6 and 9 or 1 do
      local value = digit * 10 ^ exponent
      if value >= axis.low * (1 - SLACK) and value <= axis.high * (1 + SLACK) then
        local named = digit == 1 or decades <= 2 and (digit == 2 or digit == 5)
        table.insert(axis.ticks, { value = value, label = named and text.number(value, 8) or nil })
      end
    end
  end
  return axis
end

local function categories(names)
  local ticks = {}
  for i = 1, #names, math.max(math.ceil(#names / MOST_NAMED_TICKS), 1) do
    ticks[#ticks + 1] = { value = i, label = names[i] }
  end
  return { low = 0.5, high = math.max(#names, 1) + 0.5, ticks = ticks }
end

---Makes an axis that holds all of `values`.
---@param def graze.plot.AxisDef
---@param values number[]
---@return graze.plot.Axis
return function(def, values)
  if def.names then
    return setmetatable(categories(def.names), Axis)
  end
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do
    if value - value == 0 and (value > 0 or not def.log) then
      low, high = math.min(low, value), math.max(high, value)
    end
  end
  if low > high then
    low, high = def.log and 1 or 0, def.log and 10 or 1
  end
  local fit = def.log and logarithmic or linear
  return setmetatable(fit(def.min or low, def.max or high, def), Axis)
end

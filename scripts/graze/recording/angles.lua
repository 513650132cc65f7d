---Series of angles in a recording: their unit where nothing states it, and their wrapping.
local angles = {}

---For the rounding of π, in degrees.
local SLACK = 0.1

local function extremes(values)
  local least, most = math.huge, -math.huge
  for _, value in ipairs(values) do
    least, most = math.min(least, value), math.max(most, value)
  end
  return least, most
end

---@param values number[]
---@return number
function angles.largest(values)
  local least, most = extremes(values)
  return math.max(-least, most)
end

---As radians, the values would pass two turns, and leap over half a turn between two rows.
---@param values number[]
---@return boolean
function angles.must_be_degrees(values)
  local leaps = #values == 1
  for i = 2, #values do
    leaps = leaps or math.abs(values[i] - values[i - 1]) > math.pi
  end
  return leaps and angles.largest(values) > 4 * math.pi
end

---Whether degrees were logged within one turn: from -180 to 180, or from 0 into the last quarter.
---A series that only ever moves by whole turns, such as 0 and 360, was written to turn.
---@param values number[]
---@return boolean
function angles.are_wrapped(values)
  local least, most = extremes(values)
  local is_signed = least >= -180 - SLACK and most <= 180 + SLACK
  if not (is_signed or least >= -SLACK and most > 270 + SLACK and most <= 360 + SLACK) then
    return false
  end
  for i = 2, #values do
    local step = math.abs(values[i] - values[i - 1])
    if step > 0 and step < 360 - SLACK then
      return true
    end
  end
  return false
end

---Adds whole turns, so that each step goes the short way, unless its velocities say otherwise.
---@param values number[] degrees
---@param times number[]
---@param velocities (number|false)[]?
function angles.unwrap(values, times, velocities)
  local turns, before = 0, values[1]
  for i = 2, #values do
    local step = values[i] - before
    local expected = velocities and velocities[i - 1] and velocities[i]
      and (velocities[i - 1] + velocities[i]) / 2 * (times[i] - times[i - 1]) or 0
    if math.abs(step) > 180 + SLACK and math.abs(step - expected) > 180 then
      turns = turns - math.floor(step / 360 + 0.5)
    end
    before, values[i] = values[i], values[i] + 360 * turns
  end
end

return angles

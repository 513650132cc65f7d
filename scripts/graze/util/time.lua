---Seconds as steps. A time within a millionth of a step of a step's time means that step.
local time = {}

---Far above the rounding of `seconds * rate`, and far below any difference that is meant.
local TOLERANCE = 1e-6

---A whole number if the time is that of a step, and otherwise a fraction.
---@param seconds number
---@param rate number
---@return number
function time.to_steps(seconds, rate)
  local steps = (seconds + 0.0) * rate
  local nearest = math.floor(steps + 0.5)
  return math.abs(steps - nearest) <= TOLERANCE and nearest or steps
end

---The first step at or after a time.
---@param seconds number
---@param rate number
---@return integer
function time.step_from(seconds, rate)
  return math.ceil(time.to_steps(seconds, rate))
end

---The last step at or before a time.
---@param seconds number
---@param rate number
---@return integer
function time.step_until(seconds, rate)
  return math.floor(time.to_steps(seconds, rate))
end

---When an event happened. One that a jump caused has only the time of its step.
---@param event graze.LogEvent
---@return number
function time.of_event(event)
  return event.impact_time or event.parting_time or event.crossing_time or event.time
end

---The place of the first item that is late enough, in a list by time; or one past its end.
---@generic T
---@param list T[]
---@param is_late fun(item: T): boolean
---@return integer
function time.search(list, is_late)
  local low, high = 1, #list + 1
  while low < high do
    local middle = (low + high) // 2
    if is_late(list[middle]) then
      high = middle
    else
      low = middle + 1
    end
  end
  return low
end

return time

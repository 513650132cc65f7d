---Random values for a sweep. Each depends only on the seed, the run's number and the parameter's
---name, so shards, workers and the order of the flags change nothing.
local system = require "graze.system"
local text = require "graze.util.text"

local draws = {}

---A value is kept to about this share of its range, so that it is short enough to read and type.
local RESOLUTION = 1e-6

---SplitMix64's finalizer.
local function mix(bits)
  bits = (bits ~ bits >> 30) * 0xbf58476d1ce4e5b9
  bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
  return bits ~ bits >> 31
end

---The value at a share of the way along a range, as `--set` takes it.
---@param axis graze.sweep.Axis
---@param share number from 0 to 1
---@return string
function draws.at(axis, share)
  local low, high = axis.low or 0, axis.high or 0
  local exact, short = low * (1 - share) + high * share, nil
  for digits = 1, 17 do
    short = tonumber(system.format_number(exact, digits)) --[[@as number]]
    if short >= low and short <= high
      and math.abs(short - exact) <= (share % 1 > 0 and RESOLUTION * (high - low) or 0) then
      break
    end
  end
  return system.format_number(math.min(math.max(short, low), high))
end

---@param axes graze.sweep.Axis[]
---@param seed integer
---@param run integer
---@return string[] values one for each axis
function draws.values(axes, seed, run)
  local values = {}
  for i, axis in ipairs(axes) do
    local stream = mix(mix(seed) ~ tonumber(text.digest(axis.name), 16))
    local share = (mix(stream + run * 0x9e3779b97f4a7c15) >> 11) * 2 ^ -53
    values[i] = axis.low and draws.at(axis, share) or axis.values[share * #axis.values // 1 + 1]
  end
  return values
end

return draws

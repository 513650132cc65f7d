---The units that a recording's header may state.
local units = {}

---@class graze.Unit
---@field name string as messages give it
---@field kind "length"|"angle"|"time"|"other"
---@field factor number to metres or degrees; for a time, how many make a second
---@field order integer 1 for a unit a second, 2 for a unit a second squared, and otherwise 0

---@type table<string, graze.Unit>
local SPELLINGS = {}

local function define(kind, factor, words)
  local unit = { name = words:match("%S+"), kind = kind, factor = factor, order = 0 }
  for word in words:gmatch("%S+") do
    SPELLINGS[word] = unit
  end
  return unit
end

units.METRES = define("length", 1, "m metre metres meter meters")
define("length", 0.01, "cm centimetre centimetres centimeter centimeters")
define("length", 0.001, "mm millimetre millimetres millimeter millimeters")
define("length", 1e-6, "um \u{b5}m \u{3bc}m \xb5m micron microns micrometre micrometres "
  .. "micrometer micrometers")
define("length", 1000, "km kilometre kilometres kilometer kilometers")
define("length", 0.0254, "in inch inches")
define("length", 0.3048, "ft foot feet")
units.DEGREES = define("angle", 1, "degrees degree deg degs \u{b0} \u{ba} \xb0")
units.RADIANS = define("angle", math.deg(1), "radians radian rad rads")
define("angle", math.deg(0.001), "mrad milliradian milliradians")
define("angle", 360, "turns turn rev revs revolutions")
units.SECONDS = define("time", 1, "s sec secs second seconds")
define("time", 1000, "ms msec msecs millis millisecond milliseconds")
define("time", 1000000, "us \u{b5}s \u{3bc}s \xb5s usec usecs micros microsecond microseconds")
units.NANOSECONDS = define("time", 1000000000,
  "ns nsec nsecs nanos nanosec nanosecs nanosecond nanoseconds")
define("time", 1 / 60, "min mins minute minutes")
define("time", 1 / 3600, "h hr hour hours")
define("time", 1 / 86400, "days day")
define("other", 1, "n kn nm n.m n*m n\u{b7}m v mv a ma w kw hz khz pa kpa mpa bar psi g kg k c "
  .. "\u{b0}c \u{b0}f degc db dbm")

local RATE_NAMES = { rpm = "turns/min", dps = "deg/s", mps = "m/s" }
local RATE_ENDINGS = { { "/s", 1 }, { "/sec", 1 }, { "s^-1", 1 }, { "/min", 1, 60 }, { "/s^2", 2 },
  { "/s2", 2 }, { "/s\u{b2}", 2 }, { "/s/s", 2 }, { "/sec^2", 2 }, { "s^-2", 2 } }

---@param text string such as "mm", "Degrees" or "rad/s"
---@return graze.Unit?
function units.find(text)
  local word = text:lower():gsub(" ", "")
  word = RATE_NAMES[word] or word
  for _, rate in ipairs(RATE_ENDINGS) do
    local ending, order, seconds = table.unpack(rate)
    local base = word:sub(-#ending) == ending and SPELLINGS[word:sub(1, -#ending - 1)]
    if base then
      return { name = text, kind = base.kind, factor = base.factor / (seconds or 1), order = order }
    end
  end
  return SPELLINGS[word]
end

return units

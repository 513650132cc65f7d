---The time column of a CSV file, as seconds from the start of the motion.
local rig = require "graze.rig"
local source = require "graze.source"

local times = {}

---How many of each make a second.
times.UNITS = { s = 1, ms = 1000, us = 1000000, ns = 1000000000 }

---Epoch seconds from 2001 to 2100.
local FIRST_EPOCH, LAST_EPOCH = 1e9, 4.1e9
---A first time up to this is a delay. Far beyond it, it can only be a clock's reading.
local LONGEST_DELAY, EARLIEST_STAMP = 60, 1e8
local DAY = 86400

---Days since 1 March of the year 0.
local function day_number(year, month, day)
  year = month <= 2 and year - 1 or year
  local in_year = (153 * ((month + 9) % 12) + 2) // 5 + day
  return 365 * year + year // 4 - year // 100 + year // 400 + in_year
end

local function zone_offset(zone)
  local sign, hours, minutes = zone:match("^ ?([+-])(%d%d):?(%d?%d?)$")
  if sign then
    return (sign == "-" and -60 or 60) * (60 * tonumber(hours) + (tonumber(minutes) or 0))
  end
  return (zone == "" or zone == "Z" or zone == " UTC") and 0 or nil
end

---Reads "2024-05-01T12:00:00.25Z", or only the time of day.
---@return integer? seconds
---@return number? fraction
local function clock_reading(cell)
  local year, month, day, rest = cell:match("^(%d%d%d%d)[-/](%d%d)[-/](%d%d)[T ](.*)$")
  local hours, minutes, seconds, digits, zone =
    (rest or cell):match("^(%d%d?):(%d%d):(%d%d)[.,]?(%d*)(.*)$")
  local offset = zone and zone_offset(zone)
  if offset then
    local days = year and day_number(tonumber(year), tonumber(month), tonumber(day)) or 0
    local in_day = 3600 * tonumber(hours) + 60 * tonumber(minutes) + tonumber(seconds)
    return days * DAY + in_day - offset, rig.number("0." .. digits)
  end
end

---A double can't hold an epoch stamp to the nanosecond, so its whole part is kept apart.
---@return number whole
---@return number fraction
local function split_stamp(cell, value)
  local whole, digits = (cell .. "."):match("^%+?(%d+)[.,](%d*)%.?$")
  local integer = whole and math.tointeger(tonumber(whole))
  if integer then
    return integer, rig.number("0." .. digits) or 0
  end
  return value, 0
end

local function units_per_second(log, column, first, options)
  local given, stated = times.UNITS[options.time_unit], times.UNITS[column.unit]
  if given and stated and given ~= stated then
    source.fail(log.place, 'the column %s is not in the time_unit "%s"', column.shown,
      options.time_unit)
  elseif column.unit and not stated and not given then
    source.fail(log.place, "the column %s is not in s, ms, us or ns", column.shown)
  end
  for _, units in pairs(times.UNITS) do
    if first >= FIRST_EPOCH * units and first <= LAST_EPOCH * units then
      return given or stated or units
    end
  end
  if not (given or stated) and first > LAST_EPOCH then
    source.fail(log:place_of(1), "the time %g is no date in s, ms, us or ns: give time_unit", first)
  end
  return given or stated or 1
end

local function since_first(wholes, fractions, units)
  local seconds = {}
  for i, whole in ipairs(wholes) do
    local elapsed = ((whole - wholes[1]) + (fractions[i] - fractions[1])) / units
    -- To the nanosecond, which gives the digits that the file would have had from 0.
    seconds[i] = (elapsed * 1e9 + 0.5) // 1 / 1e9
  end
  return seconds
end

local function read_clock(log, column)
  local wholes, fractions = {}, {}
  for i, row in ipairs(log.rows) do
    wholes[i], fractions[i] = clock_reading(row[column.index] or "")
    if not wholes[i] then
      source.fail(log:place_of(i), "expected a time like the first row's in the column %s, but "
        .. "found %s", column.shown, source.quote(row[column.index] or ""))
    end
  end
  return since_first(wholes, fractions, 1)
end

local function read_numbers(log, column, options)
  local values = log:numbers(column)
  local units = units_per_second(log, column, values[1], options)
  local first = values[1] / units
  if options.start == "first" or options.start == nil and first >= EARLIEST_STAMP then
    local wholes, fractions = {}, {}
    for i, row in ipairs(log.rows) do
      wholes[i], fractions[i] = split_stamp(row[column.index], values[i])
    end
    return since_first(wholes, fractions, units)
  elseif options.start == nil and (first > LONGEST_DELAY or first < 0) then
    source.fail(log:place_of(1), 'the first time is %g s: give start = "first" to begin there%s',
      first, first > 0 and ", or start = 0 to wait that long" or "")
  end
  local start = options.start or 0
  if start > values[1] then
    source.fail(log:place_of(1), "the first time is before start, which is %g", start)
  end
  for i, value in ipairs(values) do
    values[i] = (value - start) / units
  end
  return values
end

---@param log graze.Recording
---@param column graze.Column
---@param options { start: number|"first"?, time_unit: string? }
---@return number[]
function times.read(log, column, options)
  local is_clock = clock_reading(log.rows[1][column.index] or "")
  local seconds = is_clock and read_clock(log, column) or read_numbers(log, column, options)
  for i = 2, #seconds do
    if not (seconds[i] > seconds[i - 1] and seconds[i] < 1e30) then
      source.fail(log:place_of(i), "the time %s does not come after %s on line %d",
        source.quote(log.rows[i][column.index]), source.quote(log.rows[i - 1][column.index]),
        log.rows[i - 1].line)
    end
  end
  return seconds
end

return times

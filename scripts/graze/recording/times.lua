---The time column of a CSV file, as seconds from the start of the motion.
local names = require "graze.recording.names"
local source = require "graze.scenario.source"
local system = require "graze.system"
local units = require "graze.recording.units"

local times = {}

local ELAPSED_NAMES = names.set [[time t seconds secs sec time_from_start elapsed elapsed_time
  time_elapsed sim_time]]
---These hold a clock's readings, so a late first one is no delay.
local STAMP_NAMES = names.set "timestamp time_stamp stamp header_stamp datetime date_time"
local WHOLE_SECONDS = names.set "sec secs seconds"
local PARTS_OF_SECONDS = names.set "nanosec nanosecs nanoseconds nanos nsec nsecs usec usecs"

---Epoch seconds from 2001 to 2100.
local FIRST_EPOCH, LAST_EPOCH = 1e9, 4.1e9
---A first time up to this is a delay. Far beyond it, it can only be a clock's reading.
local LONGEST_DELAY, EARLIEST_STAMP = 60, 1e8
---Rows this many seconds apart, or a slow pace kept up this long, suggest a smaller unit.
local LONGEST_STEP, SLOW_STEP, LONG_RECORDING = 100, 2, 500
---A spreadsheet's dates from 2000 to 2100 pass for seconds, but for rows that are this close.
local FIRST_DAY, LAST_DAY, SHORTEST_STEP = 36526, 73051, 2e-4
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
---@return integer? seconds since 1970, or since midnight
---@return number? fraction
---@return "date"|"day"? clock
local function parse_date(cell)
  local year, month, day, rest = cell:match("^(%d%d%d%d)[-/](%d%d)[-/](%d%d)[T ](.*)$")
  local hours, minutes, seconds, digits, zone =
    (rest or cell):match("^(%d%d?):(%d%d):(%d%d)[.,]?(%d*)(.*)$")
  local offset = zone and zone_offset(zone)
  if offset then
    local days = year
      and day_number(tonumber(year), tonumber(month), tonumber(day)) - day_number(1970, 1, 1)
    local in_day = 3600 * tonumber(hours) + 60 * tonumber(minutes) + tonumber(seconds)
    return (days or 0) * DAY + in_day - offset, system.number("0." .. digits),
      days and "date" or "day"
  end
end

---@param text string
---@return boolean
function times.is_date(text)
  return parse_date(text) ~= nil
end

---Its name, without the words that ROS's tools put before it, and without a unit of time.
local function stem_of(column)
  local key = column.suffix and column.suffix.kind == "time" and column.bare or column.key
  return key:match("header_stamp$") or key
end

---@param column graze.Column
---@return boolean
function times.is_time(column)
  local stem = stem_of(column)
  return ELAPSED_NAMES[stem] or STAMP_NAMES[stem] or false
end

---For "stamp.sec", the column "stamp.nanosec"; for any column, a plain "nanosec".
local function part_of_second(log, column)
  local stem, word = column.key:match("^(.-)(%l*)$")
  for _, other in ipairs(log.columns) do
    local other_stem, other_word = other.key:match("^(.-)(%l*)$")
    if PARTS_OF_SECONDS[other_word] and other ~= column and not other.placed
      and (other_stem == "" or other_stem == stem and WHOLE_SECONDS[word]) then
      return other
    end
  end
end

---These two write their own clock beside the messages' stamps, which may be unset.
local function is_loggers(log, column)
  return column.key == "time" and (log.writer == "rostopic" or log.writer == "PlotJuggler")
end

---Chooses the time column, and the one that holds the rest of its second if there is one.
---@param log graze.Recording
function times.find(log)
  local all, whole, own = {}, {}, nil
  for _, column in ipairs(log.columns) do
    if not column.use and times.is_time(column) then
      all[#all + 1], own = column, own or is_loggers(log, column) and column
      whole[#whole + 1] = not PARTS_OF_SECONDS[column.key:match("%l*$")] and column or nil
    end
  end
  local is_pair = #all == 2 and #whole == 1 and part_of_second(log, whole[1])
  log.time = log.placed.time or own or log:choose("the time", is_pair and whole or all)
    or log:fail(log.header and 'there is no time column: name one with time = "NAME"'
      or "there is no header above these numbers that names a time column: say which is which "
      .. "with columns")
  log.nanosec = log.placed.nanosec or part_of_second(log, log.time)
  for _, column in ipairs(all) do
    column.use = "another clock"
  end
  log.time.use = "time"
  if log.nanosec then
    log.nanosec.use = "time, within the second"
  end
end

---Times as they are in the file. A double can't hold an epoch stamp to the nanosecond, so its whole
---part is kept apart.
---@class graze.Stamps
---@field wholes number[]
---@field fractions number[]
---@field unit graze.Unit
---@field is_guess boolean? nothing states the unit
---@field clock graze.ClockKind? nil for times that count from the motion's start

---Makes the function that gives a row's time as text, after its date if that has a column of its
---own.
local function date_reader(log)
  local time, first, date = log.time.index, log.rows[1], nil
  for _, column in ipairs(log.columns) do
    date = date or column.key == "date" and not column.placed and column ~= log.time and column
      or nil
  end
  local function joined(row)
    return (row[date.index] or "") .. " " .. (row[time] or "")
  end
  if date and parse_date(joined(first)) then
    date.use = "the date"
    return joined
  end
  return function(row)
    if date and row[date.index] ~= first[date.index] and not first[time]:find("^%d%d%d%d") then
      log:fail_at(row, "the column %s changes: write its dates as 2024-05-31", date.shown)
    end
    return row[time] or ""
  end
end

---@return graze.Stamps
local function read_dates(log)
  local text_of = date_reader(log)
  local stamps, column = { wholes = {}, fractions = {}, unit = units.SECONDS }, log.time
  for i, row in ipairs(log.rows) do
    local whole, fraction, clock = parse_date(text_of(row))
    if not whole or clock ~= (stamps.clock or clock) then
      log:fail_at(row, "expected a time like the first row's in the column %s, but found %s",
        column.shown, source.quote(text_of(row)))
    end
    stamps.wholes[i], stamps.fractions[i], stamps.clock = whole, fraction, clock
  end
  return stamps
end

---@return number[] fractions
local function read_parts_of_seconds(log, wholes)
  local column = log.nanosec
  local unit = log:unit_of(column, "time") or units.find(column.key) or units.NANOSECONDS
  local fractions = log:numbers(column, log.rows)
  for i, part in ipairs(fractions) do
    if part < 0 or part >= unit.factor or wholes[i] % 1 ~= 0 then
      log:fail_at(log.rows[i], "the columns %s and %s are not whole seconds and the rest of a "
        .. "second: choose the time in columns, and skip the other", log.time.shown, column.shown)
    end
    fractions[i] = part / unit.factor
  end
  return fractions
end

local function is_ros_time(log)
  local stem = stem_of(log.time)
  return stem == "header_stamp" or log.nanosec and stem ~= "time_from_start"
    or is_loggers(log, log.time)
end

---@return graze.Unit?
local function stated_unit(log)
  local stated, name = log:unit_of(log.time, "time"), log.options.time_unit
  local given = name and units.find(name)
  stated = stated or log.nanosec and units.SECONDS
  if given and stated and given ~= stated then
    log:fail('the column %s is not in the time_unit "%s"', log.time.shown, name)
  end
  return given or stated or log.writer == "RTDE" and units.SECONDS
    or log.writer and is_ros_time(log)
      and (log.writer == "rostopic" and units.NANOSECONDS or units.SECONDS) or nil
end

local function guess_unit(log, first)
  for _, name in ipairs { "s", "ms", "us", "ns" } do
    local unit = units.find(name) --[[@as graze.Unit]]
    if first >= FIRST_EPOCH * unit.factor and first <= LAST_EPOCH * unit.factor then
      return unit
    end
  end
  if first >= EARLIEST_STAMP then
    log:fail_at(log.rows[1], "the time %g is no date in s, ms, us or ns: give time_unit", first)
  end
  return units.SECONDS
end

---@return graze.ClockKind?
local function clock_of(log, seconds)
  if seconds >= FIRST_EPOCH and seconds <= LAST_EPOCH then
    return "date"
  elseif is_ros_time(log) then
    return "ROS"
  elseif seconds >= EARLIEST_STAMP or seconds > LONGEST_DELAY
    and STAMP_NAMES[stem_of(log.time)] then
    return "uptime"
  end
end

---@return graze.Stamps
local function read_numbers(log)
  local wholes, unit = log:numbers(log.time, log.rows), stated_unit(log)
  local stamps = { wholes = wholes, unit = unit or guess_unit(log, wholes[1]), is_guess = not unit,
    fractions = log.nanosec and read_parts_of_seconds(log, wholes) or {} }
  stamps.clock = clock_of(log, wholes[1] / stamps.unit.factor)
  local needs_digits = not log.nanosec and (stamps.clock or log.options.start == "first")
  for i, row in ipairs(needs_digits and log.rows or {}) do
    local whole, digits = (row[log.time.index] .. "."):match("^%+?(%d+)[.,](%d*)%.?$")
    local integer = whole and #whole < 20 and math.tointeger(tonumber(whole))
    if integer then
      wholes[i], stamps.fractions[i] = integer, system.number("0." .. digits)
    end
  end
  return stamps
end

---The file's time at which the motion begins.
---@return number whole
---@return number fraction
local function origin_of(log, stamps)
  local start, first = log.options.start, stamps.wholes[1] / stamps.unit.factor
  if start == "first" or not start and stamps.clock then
    return stamps.wholes[1], stamps.fractions[1] or 0
  elseif type(start) == "string" then
    local whole, fraction, clock = parse_date(start)
    if clock ~= stamps.clock then
      log:fail("start is %s, but the column %s holds no such times", source.quote(start),
        log.time.shown)
    end
    return whole * stamps.unit.factor, fraction * stamps.unit.factor
  elseif not start and (first > LONGEST_DELAY or first < 0) then
    log:fail_at(log.rows[1], 'the first time is %g s: give start = "first" to begin there%s', first,
      first > 0 and ", or start = 0 to wait that long" or "")
  end
  return start or 0, 0
end

local function fail_order(log, row, before)
  local function shown(some)
    local part = log.nanosec and " " .. some[log.nanosec.index] or ""
    return source.quote(some[log.time.index] .. part)
  end
  log:fail_at(row, "the time %s does not come after %s on line %d", shown(row), shown(before),
    before.line)
end

local function check_pace(log, unit, first)
  local span = log.times[#log.times] - log.times[1]
  local step = span / math.max(#log.times - 1, 1)
  if step >= LONGEST_STEP or step >= SLOW_STEP and span >= LONG_RECORDING then
    log:fail("if the column %s is in %s, the rows are %g s apart and last %g s: give time_unit",
      log.time.shown, unit.name, step, span)
  elseif first > FIRST_DAY and first < LAST_DAY and step > 0 and step < SHORTEST_STEP then
    log:fail("the column %s may hold a spreadsheet's dates, which count days: give columns = "
      .. '{ ["time [days]"] = %d }, or time_unit = "s"', log.time.shown, log.time.index)
  end
end

---Sets `log.times`, which never fall, and `log.reading` if they are a clock's.
---@param log graze.Recording
function times.read(log)
  local stamps = times.is_date(log.rows[1][log.time.index] or "") and read_dates(log)
    or read_numbers(log)
  local whole, fraction = origin_of(log, stamps)
  local seconds, per_second, fractions = {}, stamps.unit.factor, stamps.fractions
  for i, stamp in ipairs(stamps.wholes) do
    local elapsed = ((stamp - whole) + ((fractions[i] or 0) - fraction)) / per_second
    -- To the nanosecond, which gives the digits that the file would have had from 0.
    seconds[i] = fractions[i] and (elapsed * 1e9 + 0.5) // 1 / 1e9 or elapsed
    if i > 1 and seconds[i] < seconds[i - 1] then
      fail_order(log, log.rows[i], log.rows[i - 1])
    elseif not (seconds[i] >= 0 and seconds[i] < 1e30) then
      log:fail_at(log.rows[i], seconds[i] < 0 and "the first time is before start"
        or "the time is past the limit of 1e30 s")
    end
  end
  log.times, log.is_stamped = seconds, stamps.clock ~= nil
  log.time.use = stamps.clock == "day" and "time of day" or ("time, in %s%s"):format(
    stamps.unit.name, stamps.clock == "date" and " since 1970" or "")
  if stamps.is_guess then
    check_pace(log, stamps.unit, stamps.wholes[1])
  end
  if stamps.clock and not log.options.start then
    log.reading = { clock = stamps.clock, seconds = whole // per_second,
      fraction = (whole % per_second + fraction) / per_second }
  end
end

local function same_cells(row, other, columns)
  for _, column in ipairs(columns) do
    if row[column.index] ~= other[column.index] then
      return false
    end
  end
  return true
end

---Spaces out each run of equal times over the first half of the way to the next.
local function spread_ties(seconds)
  local first, step = 1, 0
  for i = 2, #seconds + 1 do
    if seconds[i] ~= seconds[first] then
      step = seconds[i] and (seconds[i] - seconds[first]) / 2 or step
      for tied = first + 1, i - 1 do
        seconds[tied] = seconds[first] + step * (tied - first) / (i - first - 1)
      end
      first = i
    end
  end
end

---The rows that hold some columns, at rising times. A logger may write a sample twice, and a coarse
---clock may give two samples one stamp. Where many share one, the rows are of different things.
---@param log graze.Recording
---@param columns graze.Column[]
---@return graze.Row[] rows
---@return number[] seconds
function times.series(log, columns)
  local rows, seconds, count, ties = {}, {}, 0, {}
  for i, row in ipairs(log.rows) do
    local is_tied = log.times[i] == seconds[count]
    if not (log.is_sparse and not log.fills(row, columns)
      or is_tied and same_cells(row, rows[count], columns)) then
      count = count + 1
      rows[count], seconds[count] = row, log.times[i]
      ties[#ties + 1] = is_tied and count or nil
    end
  end
  if ties[1] and not (log.is_stamped and 4 * #ties <= count) then
    fail_order(log, rows[ties[1]], rows[ties[1] - 1])
  elseif ties[1] then
    spread_ties(seconds)
  end
  return rows, seconds
end

return times

---graze.motion.csv: a recorded pose in each row.
local angles = require "graze.recording.angles"
local check = require "graze.util.check"
local core = require "graze.core"
local options = require "graze.recording.options"
local paths = require "graze.util.path"
local pose_columns = require "graze.recording.pose_columns"
local recording = require "graze.recording"
local scenario = require "graze.scenario"
local source = require "graze.scenario.source"
local system = require "graze.system"
local times = require "graze.recording.times"
local unfinished = require "graze.world.unfinished"
local units = require "graze.recording.units"

local poses = {}

---Keyframes take the shortest turn, so a longer one is cut into parts of up to so many degrees.
local PART_OF_TURN, MAX_TURNS = 90, 16

---What each column of lengths is multiplied by.
local function length_factors(log, columns)
  local given, stated, silent, foreign = log.options, {}, nil, nil
  local general = log:general_unit()
  for axis = 1, 3 do
    local column = columns[axis]
    local unit = column and (log:unit_of(column, "length") or log:is_si(column) and units.METRES
      or general)
    if unit then
      stated[axis], column.use = unit, ("%s, in %s"):format(column.use, unit.name)
    end
    silent = silent or not unit and column
    foreign = foreign or unit and unit ~= units.METRES and axis
  end
  local target, factors = given.unit and units.find(given.unit), {}
  if target and silent and (foreign or target ~= units.METRES) then
    log:fail('the column %s states no unit for unit = "%s" to convert from: give scale, or the '
      .. "column's unit in columns", silent.shown, given.unit)
  elseif foreign and not (target or given.scale) then
    local name = stated[foreign].name
    log:fail('the column %s is in %s: give unit = "m" for a world in metres, unit = "%s" for one '
      .. "in %s, or scale", columns[foreign].shown, name, name, name)
  end
  for axis = 1, 3 do
    local unit = stated[axis]
    if unit and foreign and not target and unit ~= stated[foreign] then
      log:fail("the columns %s and %s are in different units: give unit", columns[foreign].shown,
        columns[axis].shown)
    end
    factors[axis] = (given.scale or 1) * (target and unit and unit.factor / target.factor or 1)
  end
  return factors
end

---@return fun(i: integer): number[]
local function read_positions(log, rows, columns)
  local factors, axes = length_factors(log, columns), {}
  for axis = 1, 3 do
    axes[axis] = columns[axis] and log:numbers(columns[axis], rows, factors[axis]) or {}
  end
  return function(i)
    local x, y, z = axes[1][i] or 0, axes[2][i] or 0, axes[3][i] or 0
    if math.max(math.abs(x), math.abs(y), math.abs(z)) > 1e30 then
      log:fail_at(rows[i], "the position is past the limit of 1e30")
    end
    return { x, y, z }
  end
end

local function read_quaternions(log, rows, columns)
  local parts = {}
  for i, column in ipairs(columns) do
    parts[i] = log:numbers(column, rows)
  end
  return function(i)
    local x, y, z, w = parts[1][i], parts[2][i], parts[3][i], parts[4][i]
    if x == 0 and y == 0 and z == 0 and w == 0 then
      log:fail_at(rows[i], "the quaternion is all zeros")
    end
    return { x, y, z, w }
  end
end

---Three series of degrees. Those whose unit nothing states are taken to share one.
local function read_degrees(log, rows, columns)
  local series, doubtful, are_degrees = {}, nil, false
  for i = 1, 3 do
    local column = columns[i]
    local unit = column and (log:angle_unit(column) or log.writer == "RTDE" and units.RADIANS)
    series[i] = column and log:numbers(column, rows, unit and unit.factor or nil) or {}
    if unit then
      column.use = column.use .. ", in " .. unit.name
    end
    if angles.largest(series[i]) > 1e30 then
      log:fail("the column %s is past the limit of 1e30", column.shown)
    elseif not unit and angles.largest(series[i]) > 0 then
      doubtful, are_degrees = doubtful or column, are_degrees or angles.must_be_degrees(series[i])
    end
  end
  if doubtful and not are_degrees then
    log:fail('the column %s could be in degrees or radians: give angles = "degrees" or "radians"',
      doubtful.shown)
  end
  for _, column in pairs(columns) do
    column.use = column.use:find(", in ") and column.use or column.use .. ", in degrees"
  end
  return series
end

local CONVENTIONS = {
  rpy = core.euler,
  abc = function(a, b, c)
    return core.euler(c, b, a)
  end,
  vector = function(x, y, z)
    local angle = math.sqrt(x * x + y * y + z * z)
    return angle > 0 and core.axis_angle({ x, y, z }, angle) or { 0, 0, 0, 1 }
  end,
}

---The rotation at row `i`, or some of the way to it from the row before; and into how many parts
---that way must be cut.
local function read_angles(log, rows, columns, convention)
  local series, to_quaternion, unwrapped = read_degrees(log, rows, columns),
    CONVENTIONS[convention], {}
  for axis, values in ipairs(series) do
    -- A rotation vector of about half a turn flips its sign at will.
    local is_wrapped = convention == "vector" or angles.are_wrapped(values)
    unwrapped[axis] = log.options.wrap == false or not (is_wrapped or log.options.wrap)
  end
  local function step(axis, i)
    local value = series[axis][i] or 0
    local change = value - (series[axis][i - 1] or value)
    return unwrapped[axis] and change or change - 360 * math.floor(change / 360 + 0.5)
  end
  return function(i, fraction)
    local now, longest = {}, 0
    for axis = 1, 3 do
      now[axis] = (series[axis][i] or 0) - (fraction and (1 - fraction) * step(axis, i) or 0)
      longest = math.max(longest, unwrapped[axis] and math.abs(step(axis, i)) or 0)
    end
    if longest > 360 * MAX_TURNS then
      log:fail_at(rows[i], "the turn from the row before is past the limit of %d turns", MAX_TURNS)
    end
    return to_quaternion(now[1], now[2], now[3]),
      longest >= 180 and math.ceil(longest / PART_OF_TURN) or 1
  end
end

local function changes(rows, column)
  local first = system.number(rows[1][column.index] or "")
  for _, row in ipairs(rows) do
    if (system.number(row[column.index] or "") or first) ~= first then
      return true
    end
  end
end

---A logger may fill in one form of the rotation, and leave the other at its default.
local function check_spare(log, rows, found)
  for _, column in pairs(found.rotation or {}) do
    if column.placed or log.options.rotation or changes(rows, column) then
      return
    end
  end
  for _, column in ipairs(found.rotation and found.spare or {}) do
    if changes(rows, column) then
      log:fail("the column %s changes, but the rotation that would be read does not: choose one "
        .. "with rotation, or in columns", column.shown)
    end
  end
end

---A log of tf's transforms mixes the poses of several frames.
local function check_one_frame(log, rows)
  for _, column in ipairs(log.columns) do
    for _, row in ipairs(column.key:find("frame_id$") and not column.placed and rows or {}) do
      local frame, first = row[column.index] or "", rows[1][column.index] or ""
      if frame ~= first and first ~= "" and frame ~= "" and not tonumber(frame) then
        log:fail_at(row, "the column %s changes from %s to %s: keep the rows of one frame",
          column.shown, source.quote(first), source.quote(frame))
      end
    end
  end
end

---@param file string
---@param given table the options, checked
---@return graze.Recording
function poses.open(file, given)
  return recording.open(file, given, pose_columns.FIELDS, pose_columns.meaning)
end

---@param log graze.Recording
---@return table keys for graze.motion.keyframes
function poses.read(log)
  times.find(log)
  local found = pose_columns.find(log)
  log:keep_rows(found.all)
  check_one_frame(log, log.rows)
  log:check_one_subject(found.all)
  times.read(log)
  local rows, seconds = times.series(log, found.all)
  check_spare(log, rows, found)
  local position = found.position and read_positions(log, rows, found.position)
  local rotation = found.rotation and (found.convention == "quaternion" and read_quaternions
    or read_angles)(log, rows, found.rotation, found.convention)
  log:check_marks()
  local keys = { loop = log.options.loop }
  for i, time in ipairs(seconds) do
    local key = { time = time, position = position and position(i) }
    if rotation then
      local parts
      key.rotation, parts = rotation(i)
      for part = 1, (parts or 1) - 1 do
        keys[#keys + 1] = { time = seconds[i - 1] + (time - seconds[i - 1]) * part / parts,
          rotation = rotation(i, part / parts) }
      end
    end
    keys[#keys + 1] = key
  end
  for i = 2, #keys do
    if keys[i].time <= keys[i - 1].time then
      log:fail("the rows at %g s are too close in time to tell apart", keys[i].time)
    end
  end
  return keys
end

---@param path string
---@param given table?
---@return graze.Motion
function poses.motion(path, given)
  given = check.options(given, "graze.motion.csv", options.POSES)
  local log = poses.open(scenario.resolve(path), given)
  local keys = poses.read(log)
  local motion = core.motion.keyframes(keys)
  scenario.add_asset(log.file, nil, motion)
  unfinished.recorded[motion] = not (given.loop or given.optional) and {
    what = "the recording " .. paths.base(log.file), call = "graze.motion.csv",
    where = system.where(), duration = motion.duration,
  } or nil
  if log.reading then
    require("graze.recording.stamped").note(motion, log, keys)
  end
  return motion
end

return poses

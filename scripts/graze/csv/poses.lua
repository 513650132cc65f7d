---graze.motion.csv: a recorded pose in each row.
local check = require "graze.check"
local core = require "graze.core"
local csv = require "graze.csv"
local scenario = require "graze.scenario"
local source = require "graze.source"

local poses = {}

local POSITION, QUATERNION = { "x", "y", "z" }, { "qx", "qy", "qz", "qw" }
local EULER = { "roll", "pitch", "yaw" }
---Columns that hold a rotation in a form that can't be told from their names.
local OTHER_ROTATIONS = { "^r[xyz]$", "^q_?[0-3]$", "^w$", "^rot", "^angle", "^theta", "^heading" }

local OPTIONS = { scale = check.positive }
for name, checker in pairs(csv.OPTIONS) do
  OPTIONS[name] = checker
end

local FIELDS = {}
local function add_fields(names, prefixes)
  for _, name in ipairs(names) do
    local aliases = { name }
    for _, prefix in ipairs(prefixes) do
      aliases[#aliases + 1] = prefix .. name:sub(-1)
    end
    FIELDS[#FIELDS + 1] = { name = name, names = aliases }
  end
end
add_fields(POSITION, { "p", "t", "pos", "pos_", "position_", "pose_position_", "translation_" })
add_fields(QUATERNION, { "q_", "quat_", "quaternion_", "orientation_", "pose_orientation_" })
add_fields(EULER, {})

---@return string[] found
---@return string[] missing
local function presence(log, names)
  local found, missing = {}, {}
  for _, name in ipairs(names) do
    table.insert(log.columns[name] and found or missing, name)
  end
  return found, missing
end

local function read_positions(log, scale)
  local found, missing = presence(log, POSITION)
  if #found == 0 then
    return nil
  elseif #missing > 0 and #log.unused > 0 then
    source.fail(log.place, "there is no column for %s; if it is one of %s, name it in columns, and "
      .. "if it is 0, add it", missing[1], csv.list(log.unused))
  end
  local axes = {}
  for i, name in ipairs(POSITION) do
    axes[i] = log.columns[name] and log:numbers(log.columns[name]) or {}
  end
  return function(row)
    return { (axes[1][row] or 0) * scale, (axes[2][row] or 0) * scale, (axes[3][row] or 0) * scale }
  end
end

local function read_quaternions(log)
  local parts = {}
  for i, name in ipairs(QUATERNION) do
    parts[i] = log:numbers(log.columns[name]
      or source.fail(log.place, "a quaternion needs qx, qy, qz and qw, but there is no %s", name))
  end
  return function(row)
    local x, y, z, w = parts[1][row], parts[2][row], parts[3][row], parts[4][row]
    if x == 0 and y == 0 and z == 0 and w == 0 then
      source.fail(log:place_of(row), "the quaternion is all zeros")
    end
    return { x, y, z, w }
  end
end

local function read_angles(log, angles)
  local turns, largest, unsure = {}, 0, nil
  for i, name in ipairs(EULER) do
    local column = log.columns[name]
    local unit = column and log:angle_unit(column, angles)
    turns[i] = column and log:numbers(column) or {}
    for row, angle in ipairs(turns[i]) do
      turns[i][row] = unit == "radians" and math.deg(angle) or angle
      if not unit and math.abs(angle) > largest then
        largest, unsure = math.abs(angle), column
      end
    end
  end
  if unsure and largest <= 2 * math.pi + 0.01 then
    source.fail(log.place, 'the column %s could be in degrees or radians: give angles = "degrees" '
      .. 'or "radians"', unsure.shown)
  end
  return function(row)
    return core.euler(turns[1][row] or 0, turns[2][row] or 0, turns[3][row] or 0)
  end
end

local function read_rotations(log, angles)
  if #presence(log, QUATERNION) > 0 then
    return read_quaternions(log)
  elseif #presence(log, EULER) > 0 then
    return read_angles(log, angles)
  end
  for _, column in ipairs(log.unused) do
    for _, pattern in ipairs(OTHER_ROTATIONS) do
      if column.key:find(pattern) then
        source.fail(log.place, "the column %s looks like a rotation: say in columns which are "
          .. "roll, pitch and yaw, or qx, qy, qz and qw", column.shown)
      end
    end
  end
end

---@param path string
---@param options table?
---@return graze.Motion
function poses.motion(path, options)
  options = check.options(options, "graze.motion.csv", OPTIONS)
  local log = csv.read(path, FIELDS, options)
  local position = read_positions(log, options.scale or 1)
  local rotation = read_rotations(log, options.angles)
  if not position and not rotation then
    source.fail(log.place, "there are no columns x, y, z, or roll, pitch, yaw, or qx, qy, qz, qw: "
      .. "name them in columns")
  end
  log:check_marks()
  local keys = { loop = options.loop }
  for row, time in ipairs(log.times) do
    local key = { time = time, position = position and position(row),
      rotation = rotation and rotation(row) }
    for _, coordinate in ipairs(key.position or {}) do
      if math.abs(coordinate) > 1e30 then
        source.fail(log:place_of(row), "the position is past the limit of 1e30")
      end
    end
    keys[row] = key
  end
  local motion = core.motion.keyframes(keys)
  scenario.add_asset(log.file, nil, motion)
  return motion
end

return poses

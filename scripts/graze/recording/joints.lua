---A CSV file of joint values, as a trajectory.
local angles = require "graze.recording.angles"
local joint_columns = require "graze.recording.joint_columns"
local options = require "graze.recording.options"
local recording = require "graze.recording"
local source = require "graze.scenario.source"
local times = require "graze.recording.times"
local units = require "graze.recording.units"

local joints = {}

---Drivers that don't measure a velocity write one of these.
local BLANKS = { [""] = true, nan = true, ["-nan"] = true, NaN = true, NAN = true }

---The unit of a joint's positions.
---@return graze.Unit
local function unit_of(log, joint, column)
  if column.key == joint.name:lower() then
    column.suffix = nil -- the end of a name such as "lift_m"
  end
  if not joint.turns then
    local stated, scale = log:unit_of(column, "length"), log.options.scale
    return stated or scale and { name = ("units of %g m"):format(scale), factor = scale }
      or not log:is_si(column) and log:general_unit() or units.METRES
  end
  return log:angle_unit(column) or log:is_si(column) and units.RADIANS
    or log:fail('the column %s states no unit, so model:replay needs angles = "degrees" or '
      .. '"radians"', column.shown)
end

---@return (number|false)[]? rates false where a row has none
local function read_rates(log, rows, own, quantity, unit)
  local column, given = own[quantity], {}
  for _, row in ipairs(column and rows or {}) do
    given[#given + 1] = not BLANKS[row[column.index] or ""] and row or nil
  end
  if not given[1] then
    return nil
  end
  local order = quantity == "velocity" and 1 or 2
  local stated = log:unit_of(column, own.joint.turns and "angle" or "length", order)
  local values, rates, taken = log:numbers(column, given, (stated or unit).factor), {}, 0
  for i, row in ipairs(rows) do
    taken = taken + (row == given[taken + 1] and 1 or 0)
    rates[i] = row == given[taken] and values[taken]
  end
  local per_second = stated and stated.order > 0 and "" or order == 1 and "/s" or "/s^2"
  column.use = ("%s's %s, in %s"):format(own.joint.name, quantity, (stated or unit).name
    .. per_second)
  return rates
end

---Velocities in another unit than the positions' would throw the splines far off. A joint that
---hardly moves tells nothing: it has only the noise of the two.
local function check_velocities(log, track, column)
  local moved, expected, farthest = 0, 0, 0
  for i = 2, #track.times do
    local before, after = track.velocities[i - 1], track.velocities[i]
    farthest = math.max(farthest, math.abs(track.values[i] - track.values[1]))
    if before and after then
      moved = moved + math.abs(track.values[i] - track.values[i - 1])
      expected = expected + math.abs(before + after) / 2 * (track.times[i] - track.times[i - 1])
    end
  end
  local ratio = math.max(moved / expected, expected / moved)
  local mistaken = track.joint.turns and units.RADIANS.factor or 1000
  if farthest > (track.joint.turns and 1 or 0.005) and ratio > mistaken / 2 and ratio < mistaken * 2
  then
    log:fail('the column %s is %.0f times too %s for the positions: give its unit in columns, or '
      .. 'interpolate = "linear"', column.shown, ratio, moved > expected and "small" or "large")
  end
end

---@param own graze.JointColumns
---@return graze.Track
local function read_track(log, own)
  local joint, column = own.joint, own.position
  local rows, seconds = times.series(log, { column })
  if not rows[1] then
    log:fail("the column %s is empty", column.shown)
  end
  local unit = unit_of(log, joint, column)
  local track = { joint = joint, times = seconds, values = log:numbers(column, rows, unit.factor),
    lines = {} }
  column.use = ("%s, in %s"):format(joint.name, unit.name)
  for i, row in ipairs(rows) do
    track.lines[i] = row.line
  end
  track.velocities = read_rates(log, rows, own, "velocity", unit)
  track.accelerations = track.velocities and read_rates(log, rows, own, "acceleration", unit)
  local wrap = log.options.wrap
  if joint.type == "continuous" and (wrap or wrap == nil and angles.are_wrapped(track.values)) then
    angles.unwrap(track.values, seconds, track.velocities)
  end
  if track.velocities and not (own.velocity.stated or log:is_si(column)) then
    check_velocities(log, track, own.velocity)
  end
  return track
end

---A message that has a strange name in place of one of its usual joints would leave a gap in that.
local function check_messages(log, positions)
  local widest = {} -- for each joint, the most joints in a row that has it
  local function count(row)
    local total = 0
    for _, column in ipairs(positions) do
      total = total + (row[column.index] and 1 or 0)
    end
    return total
  end
  for _, row in ipairs(log.rows) do
    local total = count(row)
    for _, column in ipairs(positions) do
      widest[column] = math.max(widest[column] or 0, row[column.index] and total or 0)
    end
  end
  for _, row in ipairs(log.rows) do
    local total, is_short = count(row), false
    for _, column in ipairs(positions) do
      is_short = is_short or row[column.index] and total < widest[column]
    end
    for _, column in ipairs(is_short and log.columns or {}) do
      if row[column.index] and not column.use then
        log:fail_at(row, "this row has %s, which is no joint, and lacks a joint that others have",
          column.shown)
      end
    end
  end
end

---`angles = "degrees"` for a file of ROS's is right only if its driver broke the rule.
---@param place graze.Place
---@param tracks graze.Track[]
function joints.check_degrees(place, tracks)
  local largest = 0
  for _, track in ipairs(tracks) do
    largest = math.max(largest, track.joint.turns and angles.largest(track.values) or 0)
  end
  if largest > 0 and largest <= 2 * math.pi + 0.01 then
    source.fail(place,
      'this format has its angles in radians, and none passes 2 pi, but angles is "degrees"')
  end
end

---@param file string
---@param given table the options, checked
---@param hinges graze.Hinge[]
---@return graze.Recording
function joints.open(file, given, hinges)
  return recording.open(file, given, joint_columns.fields(hinges), joint_columns.finder(hinges))
end

---@param log graze.Recording
---@param hinges graze.Hinge[]
---@return graze.Trajectory
function joints.read(log, hinges)
  local all, positions, tracks, in_si = {}, {}, {}, {}
  for i, joint in ipairs(hinges) do
    all[i] = joint.name
  end
  local held = options.held(log.options, all)
  times.find(log)
  local driven = joint_columns.find(log, hinges, held)
  for i, own in ipairs(driven) do
    positions[i] = own.position
  end
  log:keep_rows(positions)
  if log.has_joint_states then
    check_messages(log, positions)
  end
  log:check_one_subject(positions)
  times.read(log)
  for i, own in ipairs(driven) do
    tracks[i] = read_track(log, own)
    in_si[#in_si + 1] = log:is_si(own.position) and not own.position.stated and tracks[i] or nil
  end
  log:check_marks()
  if log.options.angles == "degrees" then
    joints.check_degrees(log.place, in_si)
  end
  return { file = log.file, tracks = tracks, reading = log.reading }
end

return joints

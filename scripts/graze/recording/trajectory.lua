---ROS's JointTrajectory message, as YAML or JSON, alone or within another message.
local angles = require "graze.recording.angles"
local check = require "graze.util.check"
local joint_columns = require "graze.recording.joint_columns"
local joints = require "graze.recording.joints"
local json = require "graze.util.json"
local options = require "graze.recording.options"
local path = require "graze.util.path"
local source = require "graze.scenario.source"
local system = require "graze.system"
local units = require "graze.recording.units"

local trajectory = {}

local EXTENSIONS = { yaml = "YAML", yml = "YAML", json = "JSON" }
local POINT_FIELDS = { "positions", "velocities", "accelerations", "effort", "time_from_start" }
local TIME_PARTS = { sec = 1, secs = 1, nanosec = 1e9, nsec = 1e9, nsecs = 1e9 }
---Aliases let a small YAML file repeat a list without end.
local MAX_VALUES = 50000000

---@class graze.Message: graze.Place
---@field format "YAML"|"JSON"
---@field lines table<table, integer>
---@field node table
---@field names string[] of its joints
---@field uses table<integer, string> how each of those is read

---Whether a file is one of these and not a table: by its extension, or else its first words.
---@param file string
---@return "YAML"|"JSON"|nil format
function trajectory.format_of(file)
  local extension = path.extension(file)
  if EXTENSIONS[extension] or extension == "csv" or extension == "tsv" then
    return EXTENSIONS[extension]
  end
  local stream <close> = (system.status(file) or {}).kind == "file" and io.open(file, "rb") or nil
  local start = stream and stream:read(4096) or ""
  return start:find("joint_names[\"']?:") and "YAML" or nil
end

---@return any never
local function fail(message, node, format, ...)
  return source.fail({ file = message.file, line = message.lines[node] }, format, ...)
end

local function is_filled(list)
  return type(list) == "table" and list[1] ~= nil
end

---Lists the trajectories within a value, in order.
local function search(message, node, found, seen, depth)
  if type(node) ~= "table" or seen[node] or depth > 64 then
    return
  end
  seen[node] = true
  if node.joint_names and is_filled(node.points) then
    if type(node.points[1]) == "table" and node.points[1].transforms then
      fail(message, node, "it moves a multi-DOF joint, which model:replay can't follow: take that "
        .. "part out, and move the link with a motion")
    end
    found[#found + 1] = node
    return
  end
  for _, item in ipairs(node) do
    search(message, item, found, seen, depth + 1)
  end
  for _, key in ipairs(check.sorted_keys(node)) do
    search(message, node[key], found, seen, depth + 1)
  end
end

local function check_whole(message, node, list, what)
  if type(list) ~= "table" or next(list) ~= nil and list[1] == nil then
    fail(message, node, "%s must be a list", what)
  elseif list[#list] == "..." then
    fail(message, node, '%s end in "...": give ros2 topic echo the flag --full-length', what)
  end
end

---@param file string
---@param given table the options, checked
---@return graze.Message
function trajectory.open(file, given)
  local message = { file = file, format = trajectory.format_of(file), lines = {}, uses = {} }
  local text, found = source.text(file), {}
  local root
  if message.format == "JSON" then
    root = source.ok(message, json.decode(text))
  else
    root, message.lines = require("graze.recording.yaml").parse(file, text)
  end
  search(message, root, found, {}, 0)
  if not found[1] then
    fail(message, nil, "there is no JointTrajectory in it, with joint_names and points")
  elseif #found > 1 and not given.trajectory then
    fail(message, found[2], "it holds %d trajectories: choose one with trajectory = 1 to %d",
      #found,
      #found)
  end
  ---@type table
  message.node = found[given.trajectory or 1]
    or fail(message, nil, "there is no trajectory %d: it holds %d", given.trajectory, #found)
  message.names = message.node.joint_names
  check_whole(message, message.node, message.names, "the joint_names")
  check_whole(message, message.node, message.node.points, "the points")
  local seen = {}
  for _, name in ipairs(message.names) do
    if type(name) ~= "string" or seen[name] then
      fail(message, message.node, "joint_names must be names that differ, but has %s",
        check.describe(name))
    end
    seen[name] = true
  end
  if #message.names * #message.node.points > MAX_VALUES then
    fail(message, nil, "it has more positions than the limit of %d", MAX_VALUES)
  end
  return message
end

local function number_of(value)
  if type(value) == "string" then
    return not value:find(",", 1, true) and system.number(value) or nil
  end
  return math.type(value) and value or nil
end

---A duration or a stamp, in ROS 1's form or ROS 2's, or as a plain number.
---@return number? seconds
---@return number? fraction
local function time_of(value)
  if type(value) ~= "table" then
    return number_of(value), 0
  end
  local sums = { [1] = 0, [1e9] = 0 }
  for key, part in pairs(value) do
    if not (TIME_PARTS[key] and number_of(part)) then
      return nil
    end
    sums[TIME_PARTS[key]] = number_of(part)
  end
  return sums[1], sums[1e9] / 1e9
end

---@return number seconds
local function check_point(message, point, number)
  if type(point) ~= "table" then
    fail(message, message.node, "point %d must have positions and a time_from_start", number)
  end
  for _, key in ipairs(check.sorted_keys(point)) do
    if not (" " .. table.concat(POINT_FIELDS, " ") .. " "):find(" " .. key .. " ", 1, true) then
      fail(message, point, "point %d has no field %s%s", number, source.quote(key),
        check.suggest(key, POINT_FIELDS))
    end
  end
  for i = 1, 3 do
    local list, what = point[POINT_FIELDS[i]] or {},
      ("point %d's %s"):format(number, POINT_FIELDS[i])
    check_whole(message, point, list, what)
    if #list ~= #message.names and (i == 1 or #list > 0) then
      fail(message, point, "%s are %d, but there are %d joints", what, #list, #message.names)
    end
  end
  local seconds, fraction = time_of(point.time_from_start)
  -- A tool writes every field, so one that is missing there has been lost.
  local parts = type(point.time_from_start) == "table" and check.sorted_keys(point.time_from_start)
  if not seconds or point.effort and point.accelerations and parts and #parts < 2 then
    fail(message, point, "point %d needs a time_from_start, with sec and nanosec", number)
  end
  return seconds + fraction
end

local function repeats(point, before)
  for i, position in ipairs(point.positions) do
    if number_of(position) ~= number_of(before.positions[i]) then
      return false
    end
  end
  return true
end

---The points, but for those that say the one before again, with their times and numbers.
local function read_points(message, start)
  local points, seconds, numbers = {}, {}, {}
  for number, point in ipairs(message.node.points) do
    local time = check_point(message, point, number)
    start = start == "first" and time or start
    time = time - start
    local last = seconds[#seconds]
    if not (time >= 0 and time < 1e30) then
      fail(message, point, "point %d's time is before the start, or past the limit of 1e30 s",
        number)
    elseif not last or time > last then
      points[#points + 1], seconds[#seconds + 1], numbers[#numbers + 1] = point, time, number
    elseif time < last or not repeats(point, points[#points]) then
      fail(message, point, "point %d's time, %g s, does not come after that of the one before%s",
        number, time, time == 0 and ": the path has not been given its timing" or "")
    end
  end
  return points, seconds, numbers
end

local function read_values(message, points, numbers, field, place, factor)
  local values, any = {}, false
  for i, point in ipairs(points) do
    local cell = (point[field] or {})[place]
    values[i] = cell ~= nil and factor * (number_of(cell) or fail(message, point,
      "expected a number in point %d's %s, but found %s", numbers[i], field, check.describe(cell)))
    any = any or values[i]
  end
  return any and values or nil
end

---Each joint's place among the message's names: where `columns` puts it, or else at its own name.
---@return table<string, integer> by_name
---@return table<integer, true> taken
local function find_places(message, names, given)
  local places, by_name, taken = {}, {}, {}
  for place, name in ipairs(message.names) do
    places[name], places[place] = place, place
  end
  for _, placement in ipairs(options.placements(given, names)) do
    local place = places[placement.column] or fail(message, message.node, "there is no joint %s%s",
      check.describe(placement.column), check.suggest(tostring(placement.column), message.names))
    by_name[placement.field or ""], taken[place] = place, true
  end
  for _, name in ipairs(names) do
    local place = places[name]
    if place and not by_name[name] and not taken[place] then
      by_name[name], taken[place] = place, true
    end
  end
  return by_name, taken
end

---@return table<graze.Hinge, integer> places of the joints that it drives
local function match_joints(message, hinges, given)
  local names, driven, missing, unread = {}, {}, {}, {}
  for i, joint in ipairs(hinges) do
    names[i] = joint.name
  end
  local held, places, taken = options.held(given, names), find_places(message, names, given)
  for _, joint in ipairs(hinges) do
    local place = places[joint.name]
    local excuse = joint.leader and "mimics " .. joint.leader.name or held[joint.name] and "held"
    if place then
      driven[joint], message.uses[place] = not excuse and place or nil, excuse
    elseif not excuse then
      missing[#missing + 1] = joint
    end
  end
  for place, name in ipairs(message.names) do
    unread[#unread + 1] = not taken[place] and { name = name, shown = source.quote(name) } or nil
  end
  if missing[1] and unread[1] then
    fail(message, message.node, "%s", joint_columns.complain(missing, unread, "joint_names lacks"))
  end
  return driven
end

local function reading_of(message)
  local header = message.node.header
  local seconds, fraction = time_of(type(header) == "table" and header.stamp)
  return seconds and seconds + fraction > 0 and seconds < 1e30
    and { clock = seconds >= 1e9 and "date" or "ROS", seconds = seconds, fraction = fraction }
      or nil
end

---@param message graze.Message
---@param hinges graze.Hinge[]
---@param given table the options, checked
---@return graze.Trajectory
function trajectory.read(message, hinges, given)
  if given.time or given.time_unit or type(given.start) == "string" and given.start ~= "first" then
    fail(message, nil, "a JointTrajectory's times are seconds from its start: leave out time, "
      .. "time_unit and a date as start")
  end
  local chosen, tracks, lines = match_joints(message, hinges, given), {}, {}
  local points, seconds, numbers = read_points(message, given.start or 0)
  for i, point in ipairs(points) do
    lines[i] = message.lines[point]
  end
  for _, joint in ipairs(hinges) do
    local factor = joint.turns and units.find(given.angles or "radians").factor
      or not joint.turns and given.scale or 1
    local function read(field)
      return (field == "positions" or given.interpolate ~= "linear")
        and read_values(message, points, numbers, field, chosen[joint], factor) or nil
    end
    if chosen[joint] then
      local track = { joint = joint, times = seconds, values = read("positions"), lines = lines,
        points = numbers, velocities = read("velocities"), accelerations = read("accelerations") }
      message.uses[chosen[joint]] = ("%s, along %s"):format(joint.name, not track.velocities
        and "straight lines" or track.accelerations and "quintics" or "cubics")
      if given.wrap and joint.type == "continuous" then
        angles.unwrap(track.values, seconds, track.velocities)
      end
      tracks[#tracks + 1] = track
    end
  end
  if not tracks[1] then
    fail(message, message.node, "it names no joint that can be set")
  elseif given.angles == "degrees" then
    joints.check_degrees(message, tracks)
  end
  return { file = message.file, tracks = tracks, leads_in = true,
    reading = not given.start and reading_of(message) or nil }
end

return trajectory

---Moves in joint space, from Lua.
local check = require "graze.util.check"
local instance = require "graze.model.instance"
local kinematics = require "graze.model.kinematics"
local playback = require "graze.model.playback"
local source = require "graze.scenario.source"
local text = require "graze.util.text"
local tracks = require "graze.model.tracks"

local moves = {}

local MOVE_OPTIONS = { duration = check.positive, speed = check.positive, optional = check.boolean }
local FOLLOW_OPTIONS = { interpolate = check.one_of { "spline", "linear" }, jump = check.boolean,
  optional = check.boolean }
local POINT_FIELDS = { time = check.not_negative, joints = check.table, velocities = check.table,
  accelerations = check.table }

---A cubic from rest to rest peaks at this times its mean speed.
local PEAK = 1.5

---The least time that a joint needs for a move.
local function least_duration(plan, joint, distance, options)
  local limit = tracks.speed_limit(plan, joint)
  if distance > 0 and not (limit or options.speed or options.duration) then
    check.fail("the joint %s has no speed limit, so model:move_joints needs a duration or a speed",
      source.quote(joint.name))
  end
  local seconds = PEAK * distance / math.min(limit or math.huge, options.speed or math.huge)
  if options.duration and seconds > options.duration * (1 + 1e-9) then
    check.fail("the joint %s needs %s s for this move at its limit of %s a second, but duration is "
      .. "%s", source.quote(joint.name), text.number(seconds), tracks.shown(joint, limit or 0),
      text.number(options.duration))
  end
  return seconds
end

---@param inner table
---@param values table<string, number>?
---@param options { duration: number?, speed: number?, optional: boolean? }?
---@return number duration seconds
function moves.move_joints(inner, values, options)
  instance.refuse_no_values(values, options)
  options = check.options(options, "model:move_joints", MOVE_OPTIONS)
  if options.duration and options.speed then
    check.fail("model:move_joints takes a duration or a speed, but not both")
  end
  local joints, targets = tracks.check_joints(inner.plan, values, "the joint values")
  local trajectory, duration = { tracks = {} }, 0
  if not joints[1] then
    check.fail("model:move_joints needs a joint to move: give { name = value }")
  end
  for i, joint in ipairs(joints) do
    local from, to = kinematics.value(inner, joint), targets[joint]
    local excess = tracks.excess(inner.plan, joint, to)
    check.ok(not excess, excess)
    duration = math.max(duration, least_duration(inner.plan, joint, math.abs(to - from), options))
    trajectory.tracks[i] = { joint = joint, values = { from, to }, velocities = { 0, 0 } }
  end
  for _, track in ipairs(trajectory.tracks) do
    track.times = { 0, options.duration or duration }
  end
  return playback.move(inner, trajectory, "model:move_joints", options.optional)
end

local function add_point(plan, by_joint, point, number, is_linear)
  local what = "point " .. number
  local joints, values = tracks.check_joints(plan, point.joints, what .. "'s joints")
  local rates = {}
  for _, field in ipairs { "velocities", "accelerations" } do
    local named
    named, rates[field] = tracks.check_joints(plan, point[field] or {}, what .. "'s " .. field)
    for _, joint in ipairs(named) do
      if not (field == "velocities" and values or rates.velocities)[joint] then
        check.fail("%s has the joint %s in its %s, but not in its %s", what,
          source.quote(joint.name), field, field == "velocities" and "joints" or "velocities")
      end
    end
  end
  for _, joint in ipairs(joints) do
    local track = by_joint[joint]
      or { joint = joint, times = {}, values = {}, points = {}, velocities = {},
        accelerations = {} }
    local i = #track.times + 1
    track.times[i], track.values[i], track.points[i] = point.time, values[joint], number
    track.velocities[i] = not is_linear and rates.velocities[joint] or false
    track.accelerations[i], by_joint[joint] = rates.accelerations[joint] or false, track
  end
end

---@param inner table
---@param points { time: number, joints: table, velocities: table?, accelerations: table? }[]
---@param options { interpolate: "spline"|"linear"?, jump: boolean?, optional: boolean? }?
---@return number duration seconds
function moves.follow(inner, points, options)
  options = check.options(options, "model:follow", FOLLOW_OPTIONS)
  local plan, by_joint, last = inner.plan, {}, nil
  for number, point in ipairs(check.list(points, "the points")) do
    point = check.options(point, "point " .. number, POINT_FIELDS)
    if not (point.time and point.joints and next(point.joints) ~= nil) then
      check.fail("point %d needs a time and some joints", number)
    elseif last and point.time <= last then
      check.fail("point %d's time, %s, must come after %s", number, point.time, last)
    end
    add_point(plan, by_joint, point, number, options.interpolate == "linear")
    last = point.time
  end
  check.ok(last, "model:follow needs at least one point")
  local trajectory, lead_in = { tracks = {}, leads_in = true }, {}
  for _, joint in ipairs(plan.joints) do
    trajectory.tracks[#trajectory.tracks + 1] = by_joint[joint]
  end
  tracks.check_points(plan, trajectory)
  -- The way to a late first point is part of the move, but a bridge to one at time 0 is not.
  for _, track in ipairs(trajectory.tracks) do
    tracks.check_between(plan, track)
    lead_in[#lead_in + 1] = track.times[1] > 0 and track or nil
  end
  playback.connect(inner, trajectory, options)
  for _, track in ipairs(lead_in) do
    tracks.check_between(plan, track)
  end
  return playback.move(inner, trajectory, "model:follow", options.optional)
end

return moves

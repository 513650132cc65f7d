---Trajectories: each joint's values at its own times, checked against its limits and made curves.
local blueprint = require "graze.model.blueprint"
local check = require "graze.util.check"
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local source = require "graze.scenario.source"
local text = require "graze.util.text"

---One joint's waypoints, in degrees or lengths. Two that both have velocities are joined by a
---cubic, two that also have accelerations by a quintic, and any others by a straight line.
---@class graze.Track
---@field joint graze.Hinge
---@field times number[] rising, from 0 or later
---@field values number[]
---@field velocities (number|false)[]?
---@field accelerations (number|false)[]?
---@field lines integer[]? where each is in its file
---@field points integer[]? the number of each in its message or list

---@class graze.Trajectory
---@field tracks graze.Track[]
---@field file string?
---@field call string? of a move from Lua, the method that planned it
---@field reading graze.Reading? the clock's, at its time 0
---@field leads_in boolean? the joints move to a late first point, where a recording's would wait

local tracks = {}

---A URDF rounds its limits: 90° may be written 1.570796. In radians, or lengths.
local LIMIT_SLACK = 1e-6
local LARGEST = 1e30
---A gz_rates, whose last three numbers C fills in.
local RATES = "ddddd"

---A value of a joint, with its unit.
---@param joint graze.Hinge
---@param value number
---@return string
function tracks.shown(joint, value)
  return text.number(value) .. (joint.turns and " degrees" or "")
end

---Why a joint can't take a value, if it can't.
---@param plan graze.Blueprint
---@param joint graze.Hinge
---@param value number
---@return string?
function tracks.excess(plan, joint, value)
  local slack = joint.turns and math.deg(LIMIT_SLACK) or LIMIT_SLACK
  local is_limited = plan.options.limits ~= false
  local lower = math.max(is_limited and joint.lower or -LARGEST, -LARGEST)
  local upper = math.min(is_limited and joint.upper or LARGEST, LARGEST)
  if not (value >= lower - slack and value <= upper + slack) then
    return ("the joint %s can't be at %s: its limits are %s to %s%s"):format(
      source.quote(joint.name), math.abs(value) < math.huge and text.number(value, 9) or value,
      text.number(lower, 9), text.number(upper, 9), joint.turns and " degrees" or "")
  end
end

---Checks a table of numbers by the names of joints that can be set.
---@param plan graze.Blueprint
---@param values any
---@param what string
---@return graze.Hinge[] joints in the model's order
---@return table<graze.Hinge, number> by_joint
function tracks.check_joints(plan, values, what)
  local joints, by_joint, names, is_known = {}, {}, {}, {}
  for key in pairs(check.table(values, what)) do
    if type(key) ~= "string" then
      check.fail("%s must go by the joints' names: give { name = value }", what)
    end
  end
  for i, joint in ipairs(plan.joints) do
    local value = values[joint.name]
    names[i], is_known[joint.name] = joint.name, true
    if value ~= nil and joint.leader then
      check.fail("the joint %s mimics %s: set that one", source.quote(joint.name),
        source.quote(joint.leader.name))
    elseif value ~= nil then
      joints[#joints + 1], by_joint[joint] = joint, check.number(value, joint.name) + 0.0
    end
  end
  for _, name in ipairs(check.sorted_keys(values)) do
    if not is_known[name] then
      check.fail("the model has no moving joint %s%s", source.quote(name),
        check.suggest(name, names))
    end
  end
  return joints, by_joint
end

local function refuse(trajectory, track, i, reason)
  local line = track.lines and track.lines[i]
  reason = track.points and ("at point %d, %s"):format(track.points[i], reason) or reason
  if trajectory.file then
    source.fail({ file = trajectory.file, line = line }, "%s", reason)
  end
  check.fail("%s", reason)
end

---Refuses a waypoint that is past a limit.
---@param plan graze.Blueprint
---@param trajectory graze.Trajectory
function tracks.check_points(plan, trajectory)
  for _, track in ipairs(trajectory.tracks) do
    local least, most = math.huge, -math.huge
    for i, value in ipairs(track.values) do
      if value < least or value > most then
        local reason = tracks.excess(plan, track.joint, value)
        least, most = math.min(least, value), math.max(most, value)
        if reason then
          refuse(trajectory, track, i, reason)
        end
      end
    end
    for _, rates in ipairs { track.velocities or {}, track.accelerations or {} } do
      for i, rate in ipairs(rates) do
        if rate and math.abs(rate) > LARGEST then
          refuse(trajectory, track, i, "a velocity or acceleration is past the limit of 1e30")
        end
      end
    end
  end
end

local function segments_of(track)
  local velocities, accelerations, segments = track.velocities, track.accelerations or {}, {}
  if not velocities then
    return blueprint.STRAIGHT:rep(#track.times)
  end
  for i = 1, #track.times do
    segments[i] = not (velocities[i] and velocities[i + 1]) and blueprint.STRAIGHT
      or accelerations[i] and accelerations[i + 1] and blueprint.QUINTIC or blueprint.CUBIC
  end
  return table.concat(segments)
end

---The curve of a joint, or of one that mimics it.
---@param track graze.Track
---@param follower graze.Hinge?
---@return graze.Curve
function tracks.curve(track, follower)
  local factor, values, rates = follower and follower.factor or 1, track.values, {}
  if follower then
    values = {}
    for i, value in ipairs(track.values) do
      values[i] = factor * value + follower.offset
    end
  end
  for i = 1, track.velocities and #values or 0 do
    rates[i] = RATES:pack(factor * (track.velocities[i] or 0),
      factor * (track.accelerations and track.accelerations[i] or 0), 0, 0, 0)
  end
  return { slot = (follower or track.joint).slot, times = numbers.pack(track.times),
    values = numbers.pack(values), segments = segments_of(track),
    rates = track.velocities and table.concat(rates) }
end

---The most that a joint may move in a second, if its URDF says.
---@param plan graze.Blueprint
---@param joint graze.Hinge
---@return number?
function tracks.speed_limit(plan, joint)
  return plan.options.limits ~= false and joint.speed_limit or nil
end

---Refuses a track that passes a limit of position or speed at any moment.
---@param plan graze.Blueprint
---@param track graze.Track
function tracks.check_between(plan, track)
  local joint = track.joint
  local least, least_time, most, most_time, speed, speed_time = rig.extremes(tracks.curve(track))
  local below, above = tracks.excess(plan, joint, least), tracks.excess(plan, joint, most)
  if below or above then
    check.fail("between the points, at %s s, %s", text.number(below and least_time or most_time),
      below or above)
  end
  local limit = tracks.speed_limit(plan, joint)
  if limit and speed > limit * (1 + LIMIT_SLACK) then
    check.fail("at %s s the joint %s would move at %s a second, past its limit of %s: give it more "
      .. "time, or import the model with limits = false", text.number(speed_time),
      source.quote(joint.name), tracks.shown(joint, speed), text.number(limit))
  end
end

---@param trajectory graze.Trajectory
---@return number seconds
function tracks.duration(trajectory)
  local duration = 0
  for _, track in ipairs(trajectory.tracks) do
    duration = math.max(duration, track.times[#track.times])
  end
  return duration
end

---@class graze.JointTake: graze.Take
---@field joints graze.Hinge[] those that it drives
---@field trajectory graze.Trajectory? what it was made from
---@field speed number?
---@field loop boolean?

---@param some graze.Track[]
---@param duration number
---@return graze.JointTake
function tracks.take(some, duration)
  local take = { duration = duration, curves = {}, joints = {} }
  for _, track in ipairs(some) do
    for _, joint in ipairs { track.joint, table.unpack(track.joint.followers) } do
      table.insert(take.joints, joint)
      table.insert(take.curves, tracks.curve(track, joint.leader and joint))
    end
  end
  return take
end

---Puts a waypoint at time 0, before the others.
---@param track graze.Track
---@param value number
---@param velocity number|false
function tracks.prepend(track, value, velocity)
  for field, first in pairs { times = 0, values = value, velocities = velocity,
    accelerations = velocity and 0, lines = track.lines and track.lines[1], points = 0 } do
    local list = track[field]
    -- Tracks may share a list.
    track[field] = list and list[1] ~= nil and table.move(list, 1, #list, 2, { first }) or nil
  end
end

return tracks

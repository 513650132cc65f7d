---Sets a model's joints going along a trajectory, from where they are.
local check = require "graze.util.check"
local clock = require "graze.recording.clock"
local instance = require "graze.model.instance"
local kinematics = require "graze.model.kinematics"
local path = require "graze.util.path"
local schedule = require "graze.world.schedule"
local source = require "graze.scenario.source"
local system = require "graze.system"
local tracks = require "graze.model.tracks"
local unfinished = require "graze.world.unfinished"

local playback = {}

---A measured start is never quite where the last move ended. Up to this far, in radians or in
---lengths, the joint is swept there, within an instant of this many seconds.
local CLOSE_ANGLE, CLOSE_LENGTH, INSTANT = 0.01, 0.001, 1e-4

---How fast a joint is about to move.
local function velocity_of(inner, joint)
  local step = 1e-7
  return (kinematics.value(inner, joint, inner.world.time + step)
    - kinematics.value(inner, joint)) / step
end

---Whole turns make no difference to where a continuous joint is.
local function match_turns(track, present)
  local turns = math.floor((present - track.values[1]) / 360 + 0.5)
  for i, value in ipairs(turns ~= 0 and track.values or {}) do
    track.values[i] = value + 360.0 * turns
  end
end

local function bridge(trajectory, track, present)
  local joint, first = track.joint, track.values[1]
  if math.abs(first - present) > (joint.turns and math.deg(CLOSE_ANGLE) or CLOSE_LENGTH) then
    local reason = ("the joint %s is at %s, but would start at %s, and nothing would be tested on "
      .. "the way: move it there first, or give jump = true"):format(source.quote(joint.name),
      tracks.shown(joint, present), tracks.shown(joint, first))
    if trajectory.file then
      source.fail({ file = trajectory.file, line = track.lines and track.lines[1] }, "%s", reason)
    end
    check.fail("%s", reason)
  elseif track.times[1] == 0 and math.abs(first - present) <= 1e-9 * (1 + math.abs(present)) then
    track.values[1] = present -- rounding
  elseif first ~= present then
    tracks.prepend(track, present, false)
    if track.times[2] == 0 then
      track.times[2] = math.min(INSTANT, (track.times[3] or math.huge) / 1000)
    end
  end
end

---Joins each track to where its joint is, unless it may jump there.
---@param inner table
---@param trajectory graze.Trajectory
---@param options { jump: boolean?, speed: number?, wrap: boolean? }
function playback.connect(inner, trajectory, options)
  for _, track in ipairs(trajectory.tracks) do
    local present = kinematics.value(inner, track.joint)
    local leads_in = trajectory.leads_in and track.times[1] > 0
    if leads_in and not options.jump then
      if trajectory.file and track.joint.type == "continuous" and options.wrap ~= false then
        match_turns(track, present)
      end
      tracks.prepend(track, present, velocity_of(inner, track.joint) / (options.speed or 1))
    elseif inner.world.time > 0 and not options.jump then
      if track.joint.type == "continuous" then
        match_turns(track, present)
      end
      bridge(trajectory, track, present)
    end
  end
end

---Has the end of the run check that a recording or a move was played to its own.
local function expect_end(inner, take, options)
  local trajectory = take.trajectory
  trajectory.where = trajectory.where or system.where() -- its clock may start it again
  take.playing = {
    what = trajectory.file and "the replay of " .. path.base(trajectory.file) or "this move",
    call = trajectory.call or "model:replay", is_move = not trajectory.file,
    where = trajectory.where, duration = take.duration / (options.speed or 1),
    optional = options.loop or options.optional,
    goes_on = function(joint)
      return not inner.root.removed and instance.take_of(inner, joint) == take
    end,
  }
  for _, joint in ipairs(take.joints) do
    unfinished.play(inner.world, joint, take.playing)
  end
end

---@param delay number seconds for which the first values hold
local function drive(inner, trajectory, some, options, delay)
  local duration, wait = tracks.duration(trajectory), delay * (options.speed or 1)
  local take = tracks.take(some, wait + duration)
  take.start, take.trajectory = -wait, trajectory
  take.speed, take.loop = options.speed, options.loop
  instance.check_lap(take, options, "the trajectory")
  instance.drive_joints(inner, take, options)
  expect_end(inner, take, options)
  return take
end

---Plays a recording with stamps, on the clock of its world.
local function drive_on_clock(inner, trajectory, options)
  local take
  local playing = { file = trajectory.file, reading = trajectory.reading, speed = options.speed,
    loop = options.loop, duration = tracks.duration(trajectory), drives = {} }
  for _, track in ipairs(trajectory.tracks) do
    playing.drives[track.joint] = true
  end
  function playing.still_drives(joint)
    return not inner.root.removed and instance.take_of(inner, joint) == take
  end
  function playing.begin(delay)
    local some = {}
    for _, track in ipairs(trajectory.tracks) do
      some[#some + 1] = (not take or playing.still_drives(track.joint)) and track or nil
    end
    take = drive(inner, trajectory, some, options, delay)
  end
  local delay = clock.delay(inner.world, playing)
  playing.begin(math.max(delay, 0))
  clock.join(inner.world, playing, delay)
  return take
end

local function is_superseded(inner, move)
  for _, joint in ipairs(move.take.joints) do
    if instance.take_of(inner, joint) == move.take then
      return false
    end
  end
  return true
end

---Of two takes that one author starts at the same moment on the same joints, the first lacks its
---graze.wait. A handler is no author, as it may well overrule another.
local function note_start(inner, take, author)
  local world, earlier, kept = inner.world, inner.new_moves or {}, {}
  for _, move in ipairs(earlier) do
    if move.time == world.time and not is_superseded(inner, move) then
      kept[#kept + 1] = move
    elseif move.time == world.time and move.author == author then
      unfinished.skip(world, move.take.playing)
    end
  end
  kept[#kept + 1] = author and take.duration > 0
    and { take = take, time = world.time, author = author } or nil
  inner.new_moves = kept
end

---Starts a move from Lua.
---@param inner table
---@param trajectory graze.Trajectory
---@param call string
---@param optional boolean?
---@return number duration seconds
function playback.move(inner, trajectory, call, optional)
  trajectory.call = call
  local take = drive(inner, trajectory, trajectory.tracks, { optional = optional }, 0)
  note_start(inner, take, not take.playing.repeats and inner.world or schedule.running_script())
  return take.duration
end

---@param inner table
---@param trajectory graze.Trajectory
---@param options { speed: number?, loop: boolean? }
---@return number duration seconds
function playback.start(inner, trajectory, options)
  local take = trajectory.reading and drive_on_clock(inner, trajectory, options)
    or drive(inner, trajectory, trajectory.tracks, options, 0)
  note_start(inner, take, schedule.running_script())
  return take.duration / (options.speed or 1)
end

return playback

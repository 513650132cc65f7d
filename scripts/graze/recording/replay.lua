---model:replay: a robot's joints from a CSV file or a ROS trajectory.
local check = require "graze.util.check"
local joints = require "graze.recording.joints"
local options = require "graze.recording.options"
local playback = require "graze.model.playback"
local scenario = require "graze.scenario"
local source = require "graze.scenario.source"
local tracks = require "graze.model.tracks"
local trajectory = require "graze.recording.trajectory"

---@param inner table
---@param path string
---@param given table?
---@return number duration seconds
return function(inner, path, given)
  given = check.options(given, "model:replay", options.JOINTS)
  local hinges = inner.plan.joints
  if #hinges == 0 then
    check.fail("the model has no moving joints to replay: a URDF has joints, others have clips")
  end
  local assets <close> = source.watch()
  local file = scenario.resolve(path)
  local read = trajectory.format_of(file)
    and trajectory.read(trajectory.open(file, given), hinges, given)
    or joints.read(joints.open(file, given, hinges), hinges)
  tracks.check_points(inner.plan, read)
  playback.connect(inner, read, given)
  local duration = playback.start(inner, read, given)
  assets:record(inner.world)
  return duration
end

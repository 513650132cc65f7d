---How a recording will be read. It runs the readers themselves, so the two can't disagree.
local check = require "graze.util.check"
local joint_columns = require "graze.recording.joint_columns"
local joints = require "graze.recording.joints"
local json = require "graze.util.json"
local model = require "graze.model"
local names = require "graze.recording.names"
local options = require "graze.recording.options"
local path = require "graze.util.path"
local pose_columns = require "graze.recording.pose_columns"
local poses = require "graze.recording.poses"
local times = require "graze.recording.times"
local tracks = require "graze.model.tracks"
local trajectory = require "graze.recording.trajectory"
local units = require "graze.recording.units"

local recordings = {}

local EXTENSIONS = names.set "csv tsv txt log dat tum yaml yml json"
local NO_MODEL = "without --model URDF, joints are guessed from the columns' names, and taken to "
  .. "turn unless their unit is a length"

---@param file string
---@return boolean
function recordings.is_one(file)
  return EXTENSIONS[path.extension(file)] or false
end

local function stand_in(name, unit)
  return { name = name, followers = {}, turns = not (unit and unit.kind == "length") }
end

---The joints that a sheet's columns seem to be of.
local function guess_joints(log)
  local guessed, seen = {}, {}
  log:account(function(column)
    return times.is_time(column) or names.is_other(column) or column.key == "nanosec"
  end)
  for _, column in ipairs(log.columns) do
    local meanings = joint_columns.meanings(column)
    local meaning = meanings[#meanings]
    for _, other in ipairs(meanings) do -- the shortest name that a quantity follows
      meaning = other.stem ~= column.key:sub(-#other.stem) and other or meaning
    end
    if log.header and not column.use and meaning and meaning.quantity == "position"
      and not seen[meaning.stem] then
      guessed[#guessed + 1], seen[meaning.stem] =
        stand_in(meaning.stem, column.stated and units.find(column.stated) or column.suffix), true
    end
  end
  return guessed
end

local function holds_pose(log)
  for _, column in ipairs(log.columns) do
    local field = pose_columns.meaning(column)
    if column.placed and column.use ~= "time" or field and not field:find("^[abc]$") then
      return true
    end
  end
end

local function add_message(summary, given, plan)
  local message = trajectory.open(summary.file, given)
  local hinges = plan and plan.joints or {}
  for i, name in ipairs(not plan and message.names or {}) do
    hinges[i] = stand_in(name)
  end
  summary.format, summary.rows = "JointTrajectory in " .. message.format, #message.node.points
  local is_read, read = pcall(trajectory.read, message, hinges, given)
  for i, name in ipairs(message.names) do
    summary.columns[i] = { name = name, use = message.uses[i] }
  end
  return is_read, read
end

local function add_sheet(summary, given, plan)
  local log = plan and joints.open(summary.file, given, plan.joints)
    or poses.open(summary.file, given)
  local hinges = plan and plan.joints or not holds_pose(log) and guess_joints(log) or {}
  if hinges[1] and not plan then
    log, summary.hints[1] = joints.open(summary.file, given, hinges), NO_MODEL
  elseif not plan then
    summary.call = "graze.motion.csv"
  end
  local is_read, read = pcall(hinges[1] and joints.read or poses.read, log, hinges)
  summary.format, summary.rows = "CSV" .. (log.writer and " from " .. log.writer or ""), #log.rows
  for i, column in ipairs(log.columns) do
    summary.columns[i] = { name = column.name, use = column.use }
  end
  return is_read, read
end

---Raises an error only if the file has no columns to show.
---@param file string
---@param given table options of graze.motion.csv or model:replay
---@param urdf string?
---@param import table options for that
---@return table
function recordings.summarise(file, given, urdf, import)
  local plan = urdf and model.read(urdf, model.check_options(import))
  if plan and not plan.joints[1] then
    check.fail("%s has no moving joints", path.shown(urdf --[[@as string]]))
  end
  given = check.options(given, "graze inspect", plan and options.JOINTS or options.POSES)
  local summary = json.object { file = file, call = "model:replay", columns = {}, hints = {} }
  local is_read, read = (trajectory.format_of(file) and add_message or add_sheet)(summary,
    given, plan)
  if is_read then
    summary.duration = read.tracks and tracks.duration(read) or read[#read].time
  end
  if is_read and plan then
    summary.problem = select(2, pcall(tracks.check_points, plan, read))
  elseif not is_read then
    summary.problem = tostring(read)
  end
  return summary
end

return recordings

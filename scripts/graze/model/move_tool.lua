---model:move_tool. Inverse kinematics gives the joints at points of the tool's path, and straight
---lines in joint space join those. The points lie so close that the tool stays on its path, and
---between them the joints can pass no limit.
local check = require "graze.util.check"
local inverse = require "graze.model.inverse"
local playback = require "graze.model.playback"
local source = require "graze.scenario.source"
local text = require "graze.util.text"
local tool_path = require "graze.model.tool_path"
local tracks = require "graze.model.tracks"

local OPTIONS = { speed = check.positive, blend = check.not_negative, optional = check.boolean }

---How far the tool may stray from its path: in metres, in lengths of the arm, and in degrees.
local STRAY, STRAY_OF_LENGTH, STRAY_ANGLE = 2e-5, 2e-5, 0.005
---A longer turn of a joint between two points, in degrees, might hide a change of posture.
local LONGEST_TURN = 2
---Below this dexterity, the joints move hundreds of times as fast as the tool.
local SINGULAR = 0.004
local SHORTEST_STEP, MAX_POINTS = 1e-9, 1000000
---Degrees a second for the tool, where the URDF leaves a joint without a limit.
local DEFAULT_TURN_RATE = 180

---@class graze.ToolMove
---@field arm graze.Arm
---@field goal "exact"|"nearest" with under six joints, a line leaves no free choice of rotation
---@field stray number
---@field speed number?
---@field limits (number|false)[] each joint's speed limit
---@field is_limited boolean they all have one
---@field count integer of the poses that were given
---@field times number[]
---@field rows number[][] the joints' values at each time
---@field dexterity number at the last row

local function refuse(move, target, format, ...)
  check.fail("can't move %s to %s: " .. format, source.quote(move.arm.body.name),
    move.count > 1 and "pose " .. target or "the pose", ...)
end

---Says why the joints can follow a piece no further.
local function refuse_at(move, piece, fraction)
  local arm, values = move.arm, move.rows[#move.rows]
  local where, limits = text.point((arm.chain:pose(values)), 4), inverse.at_limits(arm, values)
  for ahead = 1, 8 do
    local pose = tool_path.pose_at(piece, fraction + (1 - fraction) * ahead / 8)
    if not select(2, arm.chain:solve(values, pose, move.goal == "exact" and "exact" or "free")) then
      refuse(move, piece.target, "its line leaves its reach at %s%s", where, limits)
    end
  end
  if move.dexterity >= SINGULAR and limits ~= "" then
    refuse(move, piece.target, "its line ends at %s%s: start from another posture, or take "
      .. "move_joints", where, limits)
  end
  refuse(move, piece.target, "%s a singularity at %s, where the joints can't keep it on a line: go "
    .. "round that, or take move_joints", #move.rows == 1 and "it starts in" or "its line meets",
    where)
end

---The joints' values at `to`, if a straight line to them keeps the tool on its path.
local function try_step(move, piece, from, to)
  local chain, before = move.arm.chain, move.rows[#move.rows]
  local values, reaches = chain:descend(before, tool_path.pose_at(piece, to), move.goal)
  -- Dexterity changes by about a joint's turn in radians at most, so no step leaps a singularity.
  local longest = math.min(LONGEST_TURN, math.deg(move.dexterity) / 2)
  for i, joint in ipairs(move.arm.joints) do
    reaches = reaches and not (joint.turns and math.abs(values[i] - before[i]) > longest)
  end
  if not reaches then
    return nil
  end
  local position, rotation = chain:pose(tool_path.mix(before, values, 0.5))
  local wanted = tool_path.pose_at(piece, (from + to) / 2)
  return tool_path.distance(position, wanted.position) <= move.stray
    and (move.goal ~= "exact" or tool_path.angle(rotation, wanted.rotation) <= STRAY_ANGLE)
    and values or nil
end

local function add_row(move, values, from, to)
  local before = move.rows[#move.rows]
  local seconds = move.speed and tool_path.distance(from.position, to.position) / move.speed or 0
  if not move.is_limited then
    seconds = math.max(seconds, tool_path.angle(from.rotation, to.rotation) / DEFAULT_TURN_RATE)
  end
  for i, limit in ipairs(move.limits) do
    seconds = math.max(seconds, limit and math.abs(values[i] - before[i]) / limit or 0)
  end
  if seconds > 1e-12 * (1 + move.times[#move.times]) then
    move.times[#move.times + 1], move.rows[#move.rows + 1] = move.times[#move.times] + seconds,
      values
    move.dexterity = move.arm.chain:dexterity(values, move.goal)
  end
end

local function follow_piece(move, piece)
  local fraction, step = 0, 1
  while fraction < 1 do
    local next_fraction = fraction + step > 1 - SHORTEST_STEP and 1 or fraction + step
    local values = try_step(move, piece, fraction, next_fraction)
    if values then
      add_row(move, values, tool_path.pose_at(piece, fraction),
        tool_path.pose_at(piece, next_fraction))
      fraction, step = next_fraction, 1.25 * step
    else
      step = math.min(step, 1 - fraction) / 2
    end
    if step < SHORTEST_STEP or move.dexterity < SINGULAR then
      refuse_at(move, piece, fraction)
    elseif #move.rows > MAX_POINTS then
      refuse(move, piece.target, "its path takes more points than the limit of %d", MAX_POINTS)
    end
  end
end

---The poses from the present one on, each whole. One that no posture reaches is refused here.
local function complete_poses(move, given)
  local arm, has_rotation = move.arm, {}
  local position, rotation = arm.chain:pose(arm.values)
  local poses, near = { { position = position, rotation = rotation } }, arm.values
  for i, pose in ipairs(given) do
    pose = inverse.check_pose(pose, move.count > 1 and "pose " .. i or "the pose")
    local whole = { position = pose.position or poses[i].position,
      rotation = pose.rotation or poses[i].rotation }
    local reason
    near, reason = inverse.search(arm, { position = whole.position,
      rotation = (move.goal == "exact" or pose.rotation) and whole.rotation or nil }, near)
    if not near then
      refuse(move, i, "%s", reason)
    end
    poses[i + 1], has_rotation[whole] = whole, pose.rotation ~= nil
  end
  return poses, has_rotation
end

---With under six joints, the posture that the line leads to may not be the one with that rotation.
local function check_arrival(move, piece)
  local _, rotation = move.arm.chain:pose(move.rows[#move.rows])
  local angle = tool_path.angle(rotation, piece[2].rotation)
  if angle > 2 * STRAY_ANGLE then
    refuse(move, piece.target, "along its line it arrives turned %s degrees from that%s: start "
      .. "from another posture, or take move_joints", text.number(angle, 3),
      inverse.at_limits(move.arm, move.rows[#move.rows]))
  end
end

---@return graze.ToolMove
local function begin_move(inner, body, count, speed)
  local arm, scale = inverse.arm(inner, body), inner.plan.options.scale or { 1 }
  local move = { arm = arm, goal = #arm.joints >= 6 and "exact" or "nearest", speed = speed,
    stray = math.min(STRAY * math.abs(scale[1]), STRAY_OF_LENGTH * arm.length), count = count,
    limits = {}, is_limited = true, times = { 0 }, rows = { arm.values } }
  move.dexterity = arm.chain:dexterity(arm.values, move.goal)
  for i, joint in ipairs(arm.joints) do
    move.limits[i] = tracks.speed_limit(inner.plan, joint) or false
    move.is_limited = move.is_limited and move.limits[i] ~= false
    if not (speed or move.limits[i]) then
      check.fail("the joint %s has no speed limit, so model:move_tool needs a speed",
        source.quote(joint.name))
    end
  end
  return move
end

---@param inner table
---@param body graze.Body|string
---@param given table a pose, or a list of them
---@param options { speed: number?, blend: number?, optional: boolean? }?
---@return number duration seconds
return function(inner, body, given, options)
  options = check.options(options, "model:move_tool", OPTIONS)
  given = type(check.table(given, "the poses")[1]) == "table" and check.list(given, "the poses")
    or { given }
  local move = begin_move(inner, body, #given, options.speed)
  local poses, has_rotation = complete_poses(move, given)
  for _, piece in ipairs(tool_path.pieces(poses, options.blend or 0)) do
    follow_piece(move, piece)
    if #piece == 2 and has_rotation[piece[2]] then
      check_arrival(move, piece)
    end
  end
  local trajectory = { tracks = {} }
  for i, joint in ipairs(move.arm.joints) do
    trajectory.tracks[i] = { joint = joint, times = move.times, values = {} }
    for row, values in ipairs(move.rows) do
      trajectory.tracks[i].values[row] = values[i]
    end
  end
  return playback.move(inner, trajectory, "model:move_tool", options.optional)
end

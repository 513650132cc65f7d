---Which columns of a recording hold a pose.
local check = require "graze.util.check"
local names = require "graze.recording.names"
local options = require "graze.recording.options"

local pose_columns = {}

local POSITION, QUATERNION = { "x", "y", "z" }, { "qx", "qy", "qz", "qw" }
local RPY, RXYZ, ABC = { "roll", "pitch", "yaw" }, { "rx", "ry", "rz" }, { "a", "b", "c" }
---The forms of a rotation. A file's first is read, and its others say the same again.
local ROTATIONS = { QUATERNION, RPY, RXYZ, ABC }

---@type string[]
pose_columns.FIELDS = {}
local FAMILY_OF = {}
for _, family in ipairs { POSITION, table.unpack(ROTATIONS) } do
  for _, field in ipairs(family) do
    pose_columns.FIELDS[#pose_columns.FIELDS + 1], FAMILY_OF[field] = field, family
  end
end

---By the word that goes with an axis, what comes before the axis in the field's name.
local PREFIXES = {}
for prefix, words in pairs {
  [""] = "p t pos position trans translation loc location",
  q = "q quat quaternion orientation",
  r = "r rot rotation rotvec",
} do
  for word in pairs(names.set(words)) do
    PREFIXES[word] = prefix
  end
end
---These say nothing of whose pose it is.
local FILLERS = names.set "field pose transform point orientation rotation euler rpy angle"
---These do, and need no word for "position" after them.
local TOOLS = names.set "tcp tool ee"
local RTDE_FIELDS = { [0] = "x", "y", "z", "rx", "ry", "rz" }

---Takes the field's own words off the end of a name.
---@param words string[]
---@return string? field
local function take_field(words)
  local last = table.remove(words) or ""
  local before = words[#words]
  if before and before:find("^[xyzw]$") and PREFIXES[last] then
    last, before = before, last
  end
  if last:find("^[xyzw]$") and PREFIXES[before] then
    words[#words] = nil
    return PREFIXES[before] .. last
  elseif FAMILY_OF[last] == POSITION or FAMILY_OF[last] == ABC then
    return (not before or FILLERS[before] or TOOLS[before]) and last or nil
  end
  local word, axis = last:match("^(.+)([xyzw])$")
  return PREFIXES[word] and PREFIXES[word] .. axis or last
end

---The field that a column's name means, and whose it is: "odom" for "/odom/pose/position/x".
---@param column graze.Column
---@return string? field
---@return string? owner
function pose_columns.meaning(column)
  local kind, frames, axis = column.label:match("^([pq])_(%u%u)_?%u?_([xyzw])$") -- EuRoC's
  local source, place = column.key:match("^(%l+)_tcp_pose_([0-5])$")
  if kind or source then
    return kind and PREFIXES[kind] .. axis or RTDE_FIELDS[tonumber(place)], frames or source
  elseif column.suffix and (column.suffix.kind == "time" or column.suffix.order > 0) then
    return nil
  end
  local words, owner = names.words(column), {}
  if #words > 1 and words[#words] == "angle" then
    words[#words] = nil
  end
  local field = take_field(words)
  for _, word in ipairs(words) do
    if names.rules_out_position(word) or word == "twist" then
      return nil
    end
    owner[#owner + 1] = not FILLERS[word] and word or nil
  end
  return (FAMILY_OF[field] or field == "rw") and field or nil, table.concat(owner, "_")
end

---Beside fx, fy and fz, the columns tx, ty and tz may be torques.
local function has_forces(log)
  local keys = {}
  for _, column in ipairs(log.columns) do
    keys[column.bare] = true
  end
  return keys.fx and keys.fy and keys.fz
end

---The candidates for each field, by whose pose they are.
---@return table<string, table<string, graze.Column[]>>
local function gather(log)
  local poses = {}
  for _, column in ipairs(log.columns) do
    local field, owner = pose_columns.meaning(column)
    if field and owner and not column.use then
      poses[owner] = poses[owner] or {}
      poses[owner][field] = poses[owner][field] or {}
      table.insert(poses[owner][field], column)
    end
  end
  for _, pose in pairs(poses) do
    for axis in (pose.rw and not pose.qw and "xyzw" or ""):gmatch(".") do -- as tf's "rotation.w"
      pose["q" .. axis], pose["r" .. axis] = pose["r" .. axis], nil
    end
    if not (pose.a and pose.b and pose.c) then
      pose.a, pose.b, pose.c = nil, nil, nil
    end
  end
  return poses
end

local function first_of(pose, fields)
  for _, field in ipairs(fields) do
    if pose[field] then
      return pose[field][1]
    end
  end
end

---The pose that a column belongs to which the caller named, as one of some fields.
local function placed_pose(log, poses, first, last)
  for i = first, last do
    local column = log.placed[pose_columns.FIELDS[i]]
    if column then
      local known, owner = pose_columns.meaning(column)
      return poses[known and owner or ""] or {}
    end
  end
end

---The plain pose, or else the only one.
local function default_pose(log, poses)
  if log.writer == "RTDE" and poses.actual then
    return poses.actual
  end
  for _, fields in ipairs { POSITION, pose_columns.FIELDS } do
    local found, owners = {}, {}
    for _, owner in ipairs(check.sorted_keys(poses)) do
      local column = first_of(poses[owner], fields)
      if column and owner == "" then
        return poses[owner]
      elseif column then
        found[#found + 1], owners[column] = column, owner
      end
    end
    if found[1] then
      return poses[owners[log:choose(pose_columns.meaning(found[1]) or "x", found)]]
    end
  end
  return {}
end

---The candidates for each field. To name one column of a pose is to choose that pose.
local function choose_pose(log, poses)
  local turned = placed_pose(log, poses, #POSITION + 1, #pose_columns.FIELDS)
  local moved = placed_pose(log, poses, 1, #POSITION)
    or turned and first_of(turned, POSITION) and turned or default_pose(log, poses)
  local pose = {}
  for field, family in pairs(FAMILY_OF) do
    pose[field] = (family ~= POSITION and turned or moved)[field]
  end
  return pose
end

local function claim(log, pose, field)
  local candidates = pose[field] or {}
  local forces, others = #candidates > 0 and has_forces(log), {}
  for _, column in ipairs(candidates) do
    others[#others + 1] = not (forces and column.bare == "t" .. field) and column or nil
  end
  local column = log.placed[field] or log:choose(field, others)
  if not column and candidates[1] then
    log:fail("beside fx, fy and fz, the column %s may be a torque: if it is %s, say so in columns",
      candidates[1].shown, field)
  end
  for _, rival in ipairs(candidates) do
    rival.use = "not chosen"
  end
  return column
end

---The form of rotation that the caller named, or asked for, or else the first that the file has.
local function choose_rotation(log, pose)
  local chosen
  for _, family in ipairs(ROTATIONS) do
    for _, field in ipairs(family) do
      if log.placed[field] and chosen and chosen ~= family then
        check.fail("columns names %s and %s, which are of two forms of rotation", chosen[1], field)
      end
      chosen = log.placed[field] and family or chosen
    end
  end
  for i = log.options.rotation and 2 or 1, #ROTATIONS do
    chosen = chosen or first_of(pose, ROTATIONS[i]) and ROTATIONS[i] or nil
  end
  return chosen or first_of(pose, QUATERNION) and QUATERNION or nil
end

---What three angles mean.
local function convention_of(log, family, first)
  local given = log.options.rotation
  if family == QUATERNION then
    return given and log:fail('rotation is "%s", but the file has a quaternion', given)
      or "quaternion"
  elseif family == RPY and given == "abc" then
    log:fail('rotation = "abc" is not for roll, pitch and yaw: name the columns a, b and c')
  end
  return given or family == RPY and "rpy" or first.key:find("_tcp_pose_%d$") and "vector"
    or log:fail('the column %s looks like a rotation: say which, with rotation = "rpy" '
      .. '(about the fixed X, Y and Z), "vector" (an axis times an angle) or "abc" (about Z, then '
      .. "the new Y and X)", first.shown)
end

local function held_fields(log)
  local held = options.held(log.options, { "position", "rotation", "x", "y", "z", "roll", "pitch",
    "yaw", "rx", "ry", "rz", "a", "b", "c" })
  held.rotation = held.rotation or held.roll and held.pitch and held.yaw
  for field, family in pairs(FAMILY_OF) do
    held[field] = held[field] or held[family == POSITION and "position" or "rotation"]
  end
  return held
end

local function check_all_read(log, missing)
  local unread = log:account(function(column)
    return names.is_other(column) or log.writer == "RTDE"
  end)
  if missing[1] and unread[1] then
    log:fail('there is no column for %s; if it is one of %s, name it in columns, and if the file '
      .. 'lacks it, give hold = { "%s" }', table.concat(missing, ", "), names.list(unread),
      table.concat(missing, '", "'))
  end
end

---@class graze.PoseColumns
---@field position table<integer, graze.Column>? by axis
---@field rotation table<integer, graze.Column>? by part
---@field convention "quaternion"|"rpy"|"vector"|"abc"?
---@field all graze.Column[]
---@field spare graze.Column[] those of other forms of the rotation

---@param log graze.Recording
---@return graze.PoseColumns
function pose_columns.find(log)
  local pose, held = choose_pose(log, gather(log)), held_fields(log)
  local found, missing, rotation = { all = {}, spare = {} }, {}, choose_rotation(log, pose)
  for _, field in ipairs(log.options.hold or {}) do
    local family = FAMILY_OF[field]
    if family and family ~= POSITION and rotation and family ~= rotation and not held.rotation then
      log:fail('hold names %s, but the rotation is read from %s', field,
        table.concat(rotation, ", "))
    end
  end
  for _, part in ipairs { "position", "rotation" } do
    local family, lacking = part == "position" and POSITION or rotation or {}, {}
    for i, field in ipairs(family) do
      local column = claim(log, pose, field)
      if column and not held[field] then
        found[part] = found[part] or {}
        found[part][i], found.all[#found.all + 1], column.use = column, column, field
      elseif column then
        column.use = "held"
      elseif not held[field] then
        lacking[#lacking + 1] = field
      end
    end
    if family == QUATERNION and lacking[1] then
      log:fail("a quaternion needs qx, qy, qz and qw, but there is no %s", lacking[1])
    elseif not found[part] then
      lacking = { not held[part] and (lacking[1] or #family == 0) and part or nil }
    end
    table.move(lacking, 1, #lacking, #missing + 1, missing)
  end
  for i = #POSITION + 1, #pose_columns.FIELDS do
    for _, column in ipairs(not missing[1] and pose[pose_columns.FIELDS[i]] or {}) do
      found.spare[#found.spare + 1] = not column.use and column or nil
      column.use = column.use or "the rotation again"
    end
  end
  local turn = found.rotation
  found.convention = turn and convention_of(log, rotation, turn[1] or turn[2] or turn[3])
  if not found.all[1] then
    log:fail("there are no columns x, y, z, or roll, pitch, yaw, or qx, qy, qz, qw: name them in "
      .. "columns")
  end
  check_all_read(log, missing)
  return found
end

return pose_columns

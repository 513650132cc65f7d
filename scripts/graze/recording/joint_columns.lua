---Which columns of a recording hold each joint's position, velocity and acceleration.
local check = require "graze.util.check"
local names = require "graze.recording.names"
local source = require "graze.scenario.source"

local joint_columns = {}

local QUANTITIES = {}
for quantity, words in pairs {
  position = "pos position positions angle q",
  velocity = "vel velocity velocities speed rate dot qd dq",
  acceleration = "acc accel acceleration accelerations ddot qdd ddq",
  effort = "effort efforts eff torque tau force current",
} do
  for word in pairs(names.set(words)) do
    QUANTITIES[word] = quantity
  end
end

---RTDE numbers the joints that Universal Robots' URDFs name so, after any prefix.
local UR_JOINTS = { [0] = "shoulder_pan_joint", "shoulder_lift_joint", "elbow_joint",
  "wrist_1_joint", "wrist_2_joint", "wrist_3_joint" }

---One way to read a column's name.
---@class graze.Meaning
---@field path string what comes before the joint, such as a topic
---@field stem string what should be the joint
---@field quantity "position"|"velocity"|"acceleration"|"effort"

local function add_meanings(meanings, path, key)
  local stem, last = key:match("^(.+)_([^_]+)$")
  local first, rest = key:match("^([^_]+)_(.+)$")
  if QUANTITIES[last] then
    table.insert(meanings, { path = path, stem = stem, quantity = QUANTITIES[last] })
  elseif QUANTITIES[first] and first ~= "current" then
    table.insert(meanings, { path = path, stem = rest, quantity = QUANTITIES[first] })
  end
end

---The ways to read a column's name, the plainest first. A joint's name may follow a path, but no
---other word: "left_elbow" is not "elbow".
---@param column graze.Column
---@return graze.Meaning[]
function joint_columns.meanings(column)
  local kind, word, number = column.key:match("^(%l+)_(qd?d?)_(%d)$")
  if (kind == "actual" or kind == "target") and QUANTITIES[word] then
    return { { path = kind, stem = "q_" .. number, quantity = QUANTITIES[word] } }
  end
  local meanings, starts = {}, { 1 }
  for start in column.label:gmatch("[/.:]()") do
    starts[#starts + 1] = start --[[@as integer]]
  end
  local has_unit = column.suffix and column.suffix.kind ~= "time"
  for _, start in ipairs(starts) do
    local path, key = names.key(column.label:sub(1, start - 1)), names.key(column.label:sub(start))
    local bare = has_unit and key:sub(1, #column.bare - #column.key - 1)
    for part in path:gmatch("[^_]+") do
      if names.rules_out_position(part) then
        return meanings
      end
    end
    table.insert(meanings, { path = path, stem = key, quantity = "position" })
    add_meanings(meanings, path, bare or key)
    if bare then
      local quantity = ({ "velocity", "acceleration" })[column.suffix.order] or "position"
      table.insert(meanings, { path = path, stem = bare, quantity = quantity })
    end
  end
  return meanings
end

---Makes the function that finds the joint which a column is of.
---@param joints graze.Hinge[]
---@return fun(column: graze.Column): graze.Hinge[]?, graze.Meaning?
function joint_columns.finder(joints)
  local by_name, by_key = {}, {}
  local function add(key, joint)
    by_key[key] = by_key[key] or {}
    table.insert(by_key[key], joint)
  end
  for _, joint in ipairs(joints) do
    by_name[joint.name] = { joint }
    add(names.key(joint.name), joint)
    for number = 0, 5 do
      if joint.name:sub(-#UR_JOINTS[number]) == UR_JOINTS[number] then
        add("UR q_" .. number, joint)
      end
    end
  end
  local is_ur = by_key["UR q_0"] and by_key["UR q_5"]
  return function(column)
    local exact = by_name[column.name] or by_name[column.label]
    if exact then
      return exact, { path = "", stem = names.key(exact[1].name), quantity = "position" }
    end
    for _, meaning in ipairs(joint_columns.meanings(column)) do
      local found = by_key[meaning.stem]
        or is_ur and meaning.path ~= "" and by_key["UR " .. meaning.stem]
      if found then
        return found, meaning
      end
    end
  end
end

---@param joints graze.Hinge[]
---@return string[] fields what `columns` may name
function joint_columns.fields(joints)
  local fields = {}
  for _, suffix in ipairs { "", "_velocity", "_acceleration" } do
    for _, joint in ipairs(joints) do
      fields[#fields + 1] = joint.name .. suffix
    end
  end
  return fields
end

---A joint's columns.
---@class graze.JointColumns
---@field joint graze.Hinge
---@field position graze.Column
---@field velocity graze.Column?
---@field acceleration graze.Column?

local function append(map, key, value)
  map[key] = map[key] or {}
  table.insert(map[key], value)
end

---Each joint's columns of any quantity, and what each column means.
local function gather(log, joints)
  local find, of_joint, meaning_of = joint_columns.finder(joints), {}, {}
  for _, column in ipairs(log.columns) do
    local found, meaning = find(column)
    meaning_of[column] = meaning
    if found and column == log.time and not column.placed and not log.placed[found[1].name] then
      log:fail("the column %s could be the time or the joint %s: say which in columns",
        column.shown, source.quote(found[1].name))
    end
    for _, joint in ipairs(not column.use and found or {}) do
      append(of_joint, joint, column)
    end
  end
  return of_joint, meaning_of
end

local function choose_position(log, joint, columns, meaning_of)
  local all, plain = {}, {}
  for _, column in ipairs(columns) do
    local meaning = meaning_of[column]
    if meaning.quantity == "position" then
      all[#all + 1] = column
      plain[#plain + 1] = (meaning.path == "" or log.writer == "RTDE" and meaning.path == "actual")
        and column or nil
    end
  end
  return log:choose(joint.name, plain[1] and plain or all)
end

local function tag_of(meaning, quantity)
  return ("%s %s %s"):format(meaning.path, meaning.stem, quantity or meaning.quantity)
end

---The open columns, by each of their meanings.
local function index_meanings(log)
  local index = {}
  for _, column in ipairs(log.columns) do
    local seen = {}
    for _, meaning in ipairs(not column.use and joint_columns.meanings(column) or {}) do
      if meaning.quantity ~= "position" and not seen[tag_of(meaning)] then
        seen[tag_of(meaning)] = true
        append(index, tag_of(meaning), column)
      end
    end
  end
  return index
end

---The columns that are named like a joint's position, but for their quantity.
local function siblings(index, position, meaning, quantity)
  for _, own in ipairs(meaning and { meaning } or joint_columns.meanings(position)) do
    if own.quantity == "position" and index[tag_of(own, quantity)] then
      return index[tag_of(own, quantity)]
    end
  end
end

local function claim_rates(log, own, index, meaning)
  local name = own.joint.name
  for _, quantity in ipairs { "velocity", "acceleration", "effort" } do
    local found = siblings(index, own.position, meaning, quantity)
    for _, column in ipairs(found or {}) do
      column.use = ("%s's %s, not needed"):format(name, quantity)
    end
    if quantity ~= "effort" and log.options.interpolate ~= "linear" then
      local field = name .. "_" .. quantity
      own[quantity] = log.placed[field] or log:choose(field, found)
    end
  end
end

local function check_all_read(log, missing, owned, any_driven)
  local wanted = {} -- so that "index" is not taken for a row's number beside "index_joint"
  for _, joint in ipairs(missing) do
    for word in joint.name:lower():gmatch("%l+") do
      wanted[word] = true
    end
  end
  local unread = log:account(function(column)
    if log.writer == "RTDE" then -- a gripper is often logged through the registers
      return not (column.key:find("register") or column.key:find("^actual_q_%d"))
    end
    local is_other, owner = names.is_other(column)
    return is_other and not (owner or owned[column] or wanted[column.key:match("^%l*")])
  end)
  if missing[1] and unread[1] then
    log:fail("%s", joint_columns.complain(missing, unread, any_driven and "no column drives"
      or "no column is named after a joint: nothing drives"))
  end
end

---The message for joints that nothing drives, beside data that nothing reads.
---@param missing graze.Hinge[]
---@param unread { name: string, shown: string }[]
---@param lead string the words before the joints' names
---@return string
function joint_columns.complain(missing, unread, lead)
  local joints, words, hint = {}, {}, ""
  for i, joint in ipairs(missing) do
    joints[i], words[i] = { shown = source.quote(joint.name) }, joint.name
  end
  for i = math.min(#unread, 12), 1, -1 do
    local guess = check.suggest((names.split_unit(unread[i].name)), words)
    hint = guess ~= "" and guess or hint
  end
  return ("%s %s, and %s %s%s: say which is which, as in columns = { [%s] = %s }, or give "
    .. "hold = { %s } for joints that stay as they are"):format(lead, names.list(joints),
    names.list(unread), unread[2] and "are no joints" or "is no joint", hint, joints[1].shown,
      unread[1].shown,
    names.list(joints))
end

---@param log graze.Recording
---@param joints graze.Hinge[]
---@param held table<string, true>
---@return graze.JointColumns[] driven
function joint_columns.find(log, joints, held)
  local of_joint, meaning_of = gather(log, joints)
  local index, driven, missing, owned, owner_of = index_meanings(log), {}, {}, {}, {}
  for _, joint in ipairs(joints) do
    local columns, placed = of_joint[joint] or {}, log.placed[joint.name]
    local excuse = held[joint.name] and "held" or joint.leader and "mimics " .. joint.leader.name
    local position = placed or not excuse and choose_position(log, joint, columns, meaning_of)
    if position and owner_of[position] and not placed then
      log:fail("the column %s could be %s or %s: say which in columns", position.shown,
        owner_of[position], joint.name)
    end
    for _, column in ipairs(columns) do
      owned[column] = true
      column.use = column.use or (excuse or position) and (excuse or "not chosen") or nil
    end
    if placed and joint.leader then
      placed.use = excuse
    elseif position and not excuse then
      driven[#driven + 1] = { joint = joint, position = position }
      position.use, owner_of[position] = joint.name, joint.name
      claim_rates(log, driven[#driven], index, meaning_of[position])
    elseif not excuse then
      missing[#missing + 1] = joint
    end
  end
  check_all_read(log, missing, owned, driven[1])
  if not driven[1] then
    log:fail("no column is named after a joint that can be set: give columns = { [%s] = COLUMN, "
      .. "... }", source.quote(joints[1].name))
  end
  return driven
end

return joint_columns

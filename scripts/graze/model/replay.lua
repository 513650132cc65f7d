---Joint values, from a table or a CSV file, as the curves of a robot's joints.
local blueprint = require "graze.model.blueprint"
local check = require "graze.check"
local numbers = require "graze.model.numbers"
local source = require "graze.source"
local text = require "graze.text"

local replay = {}

---A URDF rounds its limits: 90° may be written 1.570796. In radians, or lengths.
local LIMIT_SLACK = 1e-6
local METRES = { mm = 0.001, cm = 0.01, ["in"] = 0.0254 }
local SUFFIXES = { "", "_pos", "_position", "_angle" }
local AT_ONCE = numbers.pack { 0 }

---Finds the first of some values that a joint can't take.
---@return integer? index
---@return string? reason
local function find_excess(plan, joint, values)
  local slack = joint.turns and math.deg(LIMIT_SLACK) or LIMIT_SLACK
  local lower, upper = -1e30, 1e30
  if joint.lower and plan.options.limits ~= false then
    lower, upper = math.max(joint.lower, lower), math.min(joint.upper, upper)
  end
  for i, value in ipairs(values) do
    if value < lower - slack or value > upper + slack then
      return i, ("the joint %s can't be at %s: its limits are %s to %s%s"):format(
        source.quote(joint.name), math.abs(value) < math.huge and text.number(value, 9) or value,
        text.number(lower, 9), text.number(upper, 9), joint.turns and " degrees" or "")
    end
  end
end

---Adds the curve of a joint, and those of the joints that mimic it.
local function add_curves(take, joint, times, values)
  local segments = blueprint.STRAIGHT:rep(#values)
  for _, driven in ipairs { joint, table.unpack(joint.followers) } do
    local own = values
    if driven.leader then
      own = {}
      for i, value in ipairs(values) do
        own[i] = driven.factor * value + driven.offset
      end
    end
    table.insert(take.joints, driven)
    table.insert(take.curves,
      { slot = driven.slot, times = times, values = numbers.pack(own), segments = segments })
  end
end

local function fail_unknown(plan, name)
  local names = {}
  for i, joint in ipairs(plan.joints) do
    names[i] = joint.name
  end
  check.fail("the model has no moving joint %s%s", check.describe(name),
    type(name) == "string" and check.suggest(name, names) or ": give { name = value }")
end

---@param plan graze.Blueprint
---@param values table<string, number>
---@return graze.Take take with the `joints` that it drives
function replay.pose(plan, values)
  local take, left = { duration = 0, curves = {}, joints = {} }, {}
  for name in pairs(check.table(values, "the joint values")) do
    left[name] = true
  end
  for _, joint in ipairs(plan.joints) do
    local value = values[joint.name]
    left[joint.name] = nil
    if value ~= nil and joint.leader then
      check.fail("the joint %s mimics %s: set that one", source.quote(joint.name),
        source.quote(joint.leader.name))
    elseif value ~= nil then
      local excess, reason = find_excess(plan, joint, { check.number(value, joint.name) })
      check.ok(not excess, reason)
      add_curves(take, joint, AT_ONCE, { value })
    end
  end
  if next(left) ~= nil then
    fail_unknown(plan, check.sorted_keys(left)[1] or next(left))
  end
  return take
end

local function read_column(plan, log, joint, angles)
  local column = log.columns[joint.name]
  local values = log:numbers(column)
  local in_radians = joint.turns and log:angle_unit(column, angles) == "radians"
  local factor = not joint.turns and METRES[column.unit] or 1
  for row, value in ipairs(values) do
    values[row] = in_radians and math.deg(value) or value * factor
  end
  local row, reason = find_excess(plan, joint, values)
  if row then
    source.fail(log:place_of(row), "%s", reason)
  end
  return values
end

---Whether two names differ by at most one letter, which is not a digit: a slip, not another joint.
local function is_misspelling(a, b)
  local first, last = 1, 0
  while first <= #a and a:byte(first) == b:byte(first) do
    first = first + 1
  end
  while last <= math.min(#a, #b) - first and a:byte(-last - 1) == b:byte(-last - 1) do
    last = last + 1
  end
  local own, other = a:sub(first, #a - last), b:sub(first, #b - last)
  local swapped = #own == 2 and own == other:reverse()
  return (swapped or #own <= 1 and #other <= 1) and not (own .. other):find("%d")
end

---A joint without a column stays where it is, unless it seems that one was meant for it.
local function check_unused(log, joint)
  local name = joint.name:lower()
  for _, column in ipairs(log.unused) do
    if #name > 2 and is_misspelling(column.name:lower(), name) then
      source.fail(log.place, "the column %s is no joint (did you mean %s?)", column.shown,
        source.quote(joint.name))
    end
  end
end

---@param plan graze.Blueprint
---@param path string
---@param options table
---@return graze.Take take with the `joints` that it drives
function replay.read(plan, path, options)
  local csv, fields = require "graze.csv", {}
  for i, joint in ipairs(plan.joints) do
    fields[i] = { name = joint.name, names = {} }
    for k, suffix in ipairs(SUFFIXES) do
      fields[i].names[k] = joint.name .. suffix
    end
  end
  local log = csv.read(path, fields, options)
  local take = { duration = log.times[#log.times], curves = {}, joints = {} }
  local times = numbers.pack(log.times)
  for _, joint in ipairs(plan.joints) do
    if not joint.leader and log.columns[joint.name] then
      add_curves(take, joint, times, read_column(plan, log, joint, options.angles))
    elseif not joint.leader then
      check_unused(log, joint)
    end
  end
  if #take.curves == 0 then
    source.fail(log.place, "no column is named after a joint that can be set: give columns = "
      .. "{ [%s] = COLUMN, ... }", source.quote(plan.joints[1].name))
  end
  log:check_marks()
  return take
end

return replay

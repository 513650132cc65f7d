---The options of the calls that read recordings.
local check = require "graze.util.check"
local names = require "graze.recording.names"
local units = require "graze.recording.units"

local options = {}

local function check_column(value, what)
  local whole = math.type(value) and math.tointeger(value)
  check.that(type(value) == "string" or whole and whole >= 1, value, what,
    "a column's name or number")
  return whole or value
end

local function with_common(checks)
  for name, checker in pairs {
    columns = check.table,
    hold = check.list,
    time = check_column,
    angles = check.one_of { "degrees", "radians" },
    time_unit = check.one_of { "s", "ms", "us", "ns" },
    start = function(value, what)
      local is_date = type(value) == "string" and require("graze.recording.times").is_date(value)
      return (value == "first" or is_date) and value
        or check.number(value, what .. ' (unless "first" or a date)')
    end,
    scale = check.positive,
    wrap = check.boolean,
    loop = check.boolean,
    optional = check.boolean,
  } do
    checks[name] = checker
  end
  return checks
end

---@type table<string, graze.Check>
options.POSES = with_common {
  rotation = check.one_of { "rpy", "vector", "abc" },
  unit = check.one_of { "m", "cm", "mm", "um", "km", "in", "ft" },
}

---@type table<string, graze.Check>
options.JOINTS = with_common {
  unit = check.one_of { "m" }, -- that of a URDF
  interpolate = check.one_of { "spline", "linear" },
  trajectory = check.integer,
  speed = check.positive,
  jump = check.boolean,
}

---What `columns` says of one column.
---@class graze.Placement
---@field field string? nil for a column that a list skips
---@field unit string?
---@field column string|integer

local TIME_FIELDS = { time = "time", sec = "time", nanosec = "nanosec" }

local function placement_of(text, column, fields, is_field)
  if text == "" or text == false then
    return { column = column }
  end
  local field, unit = check.string(text, "a name in columns"), nil
  if not is_field[field] then
    field, unit = names.split_unit(text)
    check.that(not unit or units.find(unit), unit, "the unit of " .. field, "one that graze knows")
  end
  if not (is_field[field] or TIME_FIELDS[field]) then
    check.one_of({ "time", "sec", "nanosec", table.unpack(fields) })(field, "a name in columns")
  end
  return { field = is_field[field] and field or TIME_FIELDS[field], unit = unit,
    column = check_column(column, "columns." .. field) }
end

---The columns that `columns` and `time` place. A list names a file's columns in their order.
---@param given table
---@param fields string[] all but those of the time
---@return graze.Placement[]
function options.placements(given, fields)
  local placements, is_field, columns = {}, {}, given.columns or {}
  for _, field in ipairs(fields) do
    is_field[field] = true
  end
  local places = {}
  for key in pairs(columns) do
    places[#places + 1] = type(key) ~= "string" and check_column(key, "a key of columns") or nil
  end
  table.sort(places)
  for _, place in ipairs(places) do
    table.insert(placements, placement_of(columns[place], place, fields, is_field))
  end
  for _, key in ipairs(check.sorted_keys(columns)) do
    table.insert(placements, placement_of(key, columns[key], fields, is_field))
  end
  table.insert(placements, given.time and { field = "time", column = given.time })
  local taken = {}
  for _, placement in ipairs(placements) do
    if taken[placement.field] then
      check.fail("%s is given two columns", placement.field)
    end
    taken[placement.field or placement] = true
  end
  return placements
end

---The names in `hold`, as a set.
---@param given table
---@param fields string[]
---@return table<string, true>
function options.held(given, fields)
  local held = {}
  for _, name in ipairs(given.hold or {}) do
    held[check.one_of(fields)(name, "a name in hold")] = true
  end
  return held
end

return options

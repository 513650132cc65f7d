---A CSV file as a recording: a time for each row, and columns of numbers that are found by name.
local check = require "graze.check"
local rig = require "graze.rig"
local rows = require "graze.csv.rows"
local scenario = require "graze.scenario"
local source = require "graze.source"
local times = require "graze.csv.times"

---@class graze.Column
---@field index integer
---@field name string as the file has it
---@field shown string for messages
---@field key string in lower case, without punctuation and a unit in brackets
---@field bare string? the key without a unit at its end
---@field unit string?

---@class graze.Recording: graze.Sheet
---@field place graze.Place of the header
---@field columns table<string, graze.Column> those that were found, by field
---@field unused graze.Column[]
---@field times number[]
---@field marks table<string, { row: integer, cell: string, certain: boolean }> by the mark
local Recording = {}
Recording.__index = Recording

local csv = {}

local TIME_NAMES = { "time", "t", "timestamp", "time_stamp", "stamp", "seconds", "secs", "sec",
  "time_from_start", "elapsed", "elapsed_time", "datetime", "date_time" }
local UNITS = {
  s = "s", sec = "s", secs = "s", seconds = "s", ms = "ms", msec = "ms", milliseconds = "ms",
  us = "us", ["\u{b5}s"] = "us", ["\u{3bc}s"] = "us", usec = "us", microseconds = "us",
  ns = "ns", nsec = "ns", nanoseconds = "ns", min = "min", minutes = "min", h = "h", hours = "h",
  deg = "degrees", degrees = "degrees", ["\u{b0}"] = "degrees", rad = "radians",
  radians = "radians", m = "m", cm = "cm", mm = "mm", ["in"] = "in",
}
local LONGEST_NAME = 200

local function check_column(value, what)
  local valid = type(value) == "string" or math.type(value) and math.tointeger(value) and value >= 1
  return check.that(valid, value, what, "a column's name or number")
end

---The options that every call that reads a CSV file takes.
---@type table<string, graze.Check>
csv.OPTIONS = {
  columns = check.table,
  time = check_column,
  angles = check.one_of { "degrees", "radians" },
  time_unit = check.one_of { "s", "ms", "us", "ns" },
  start = function(value, what)
    return value == "first" and value or check.number(value, what .. ' (unless "first")')
  end,
  loop = check.boolean,
}

local function key_of(name)
  return (name:lower():gsub("[^a-z0-9\x80-\xff]+", "_"):gsub("^_", ""):gsub("_$", ""))
end

---@return graze.Column
local function describe(name, index)
  local short = name:sub(1, LONGEST_NAME)
  local before, unit = short:match("^(.*)[[(] *([^%s[(%])]*) *[%])]$")
  unit = unit and UNITS[unit:lower()]
  local column = { index = index, name = name, key = key_of(unit and before or short), unit = unit,
    shown = name == "" and tostring(index) or source.quote(name) }
  local bare, suffix = column.key:match("^(.+)_([^_]+)$")
  if not unit and UNITS[suffix] then
    column.bare, column.unit = bare, UNITS[suffix]
  end
  return column
end

---@param row integer
---@return graze.Place
function Recording:place_of(row)
  return { file = self.file, line = self.rows[row].line }
end

---"1,250" may be a fraction or over a thousand. Which mark the other numbers use decides it.
local function note_mark(self, cell, row)
  local mark = cell:match("[.,]")
  local known = mark and self.marks[mark]
  if mark and not (known and known.certain) then
    local certain = not cell:find("^[-+]?[1-9]%d?%d?[.,]%d%d%d$")
    if certain or not known then
      self.marks[mark] = { row = row, cell = cell, certain = certain }
    end
  end
end

---@param column graze.Column
---@return number[]
function Recording:numbers(column)
  local values, index = {}, column.index
  for i, row in ipairs(self.rows) do
    local cell = row[index] or ""
    values[i] = rig.number(cell) or source.fail(self:place_of(i),
      "expected a number in the column %s, but %s", column.shown,
      cell == "" and "it is empty" or "found " .. source.quote(cell))
    if self.has_commas then
      note_mark(self, cell, i)
    end
  end
  return values
end

---Refuses a number whose mark may group thousands. Call it once all columns have been read.
function Recording:check_marks()
  local point, comma = self.marks["."], self.marks[","]
  local doubtful = comma and not comma.certain and (point or self.separator ~= ";") and comma
    or comma and point and not point.certain and point
  if doubtful then
    source.fail(self:place_of(doubtful.row), "%s is ambiguous: its mark may be a decimal one, or "
      .. "group thousands; write all numbers with a decimal point and no grouping",
      source.quote(doubtful.cell))
  elseif point and comma then
    local later = point.row > comma.row and point or comma
    source.fail(self:place_of(later.row), "%s and %s use different decimal marks",
      source.quote(point.cell), source.quote(comma.cell))
  end
end

---The unit of a column of angles, by `angles` or the header; nil if neither says.
---@param column graze.Column
---@param angles "degrees"|"radians"?
---@return "degrees"|"radians"?
function Recording:angle_unit(column, angles)
  local stated = (column.unit == "degrees" or column.unit == "radians") and column.unit or nil
  if stated and angles and stated ~= angles then
    source.fail(self.place, 'the column %s is in %s, but angles is "%s"', column.shown, stated,
      angles)
  end
  return stated or angles
end

---The names of some columns, for a message.
---@param columns graze.Column[]
---@return string
function csv.list(columns)
  local names = {}
  for i = 1, math.min(#columns, 12) do
    names[i] = columns[i].shown
  end
  return table.concat(names, ", ") .. (#columns > #names and ", ..." or "")
end

---The fields that `columns` and `time` place themselves. A list names a headerless file's columns.
local function chosen_columns(options, fields)
  local chosen, known = { time = options.time }, { "time" }
  for _, field in ipairs(fields) do
    known[#known + 1] = field.name
  end
  for key, value in pairs(options.columns or {}) do
    local field, column = key, value
    if math.type(key) then
      field, column = value, key
    end
    if field ~= "" and field ~= false then
      chosen[check.one_of(known)(field, "a name in columns")] =
        check_column(column, "columns." .. field)
    end
  end
  return chosen
end

local function unit_in(cell)
  return UNITS[(cell or ""):lower():match("[^%s[(%])]+")]
end

---Takes away the row below the header, if it holds only units, dashes, and words in brackets.
local function take_units(log)
  for _, cell in ipairs(log.rows[1]) do
    if not (unit_in(cell) or cell:find("^%-?$") or cell:find("^[[(]%D*[%])]$")) then
      return {}
    end
  end
  return log.header and #log.rows > 1 and table.remove(log.rows, 1) or {}
end

---Lists the header's columns under each name that they answer to.
local function index_columns(log)
  local all, exact, loose, units = {}, {}, {}, take_units(log)
  local function add(index, key, column)
    index[key] = index[key] or {}
    table.insert(index[key], column)
  end
  for i = 1, (log.header or log.rows[1]).width do
    local column = describe(log.header and log.header[i] or "", i)
    all[i], column.unit = column, unit_in(units[i]) or column.unit
    add(exact, column.name, column)
    add(loose, column.key, column)
    if column.bare then
      add(loose, column.bare, column)
    end
  end
  return all, function(name)
    return exact[name] or loose[key_of(name)] or {}
  end
end

local function find_column(log, all, lookup, field, chosen)
  if math.type(chosen) then
    return all[chosen]
      or source.fail(log.place, "there is no column %d for %s: it has %d", chosen, field.name, #all)
  end
  for _, name in ipairs(chosen and { chosen } or field.names) do
    local found = lookup(name)
    if #found > 1 then
      source.fail(log.place, "the columns %s could each be %s: choose one by its number in columns",
        csv.list(found), field.name)
    elseif found[1] then
      return found[1]
    end
  end
  if chosen then
    source.fail(log.place, "there is no column %s for %s%s", source.quote(chosen), field.name,
      check.suggest(chosen, log.header or {}))
  end
end

local function match_columns(log, fields, chosen)
  local all, lookup = index_columns(log)
  local owners = {}
  -- Those that the caller placed go first, and keep their columns from the others.
  for _, placed in ipairs { true, false } do
    for _, field in ipairs(fields) do
      local column = (chosen[field.name] ~= nil) == placed
        and find_column(log, all, lookup, field, chosen[field.name])
      local owner = owners[column]
      if column and owner and not placed and not chosen[owner] then
        source.fail(log.place, "the column %s could be %s or %s", column.shown, owner, field.name)
      elseif column and (placed or not owner) then
        log.columns[field.name], owners[column] = column, field.name
      end
    end
  end
  for _, column in ipairs(all) do
    log.unused[#log.unused + 1] = not owners[column] and column.name ~= "" and column or nil
  end
end

---A logger may write a sample twice.
local function drop_repeats(log)
  local kept, before = {}, nil
  for _, row in ipairs(log.rows) do
    local index = log.columns.time.index
    if not before or row[index] ~= before[index]
      or table.concat(row, "\n") ~= table.concat(before, "\n") then
      kept[#kept + 1] = row
    end
    before = row
  end
  log.rows = kept
end

---@param path string as the user gave it
---@param fields { name: string, names: string[] }[] what to look for, and the names it goes by
---@param options table checked by csv.OPTIONS
---@return graze.Recording
function csv.read(path, fields, options)
  local chosen, known = chosen_columns(options, fields), {}
  fields = { { name = "time", names = TIME_NAMES }, table.unpack(fields) }
  for _, field in ipairs(fields) do
    for _, name in ipairs(type(chosen[field.name]) == "string" and { chosen[field.name] }
      or field.names) do
      known[key_of(name)] = true
    end
  end
  local log = setmetatable(rows.read(scenario.resolve(path), function(name)
    local column = not rig.number(name) and describe(name, 0)
    return column and (known[column.key] or known[column.bare])
  end), Recording) --[[@as graze.Recording]]
  log.place = { file = log.file, line = (log.header or log.rows[1]).line }
  log.columns, log.unused, log.marks = {}, {}, {}
  match_columns(log, fields, chosen)
  if not log.columns.time then
    source.fail(log.place, log.header and 'there is no time column: name one with time = "NAME"'
      or "there is no header above these numbers that names a time column: say which is which "
      .. "with columns")
  end
  drop_repeats(log)
  log.times = times.read(log, log.columns.time, options)
  return log
end

return csv

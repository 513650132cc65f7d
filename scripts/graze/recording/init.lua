---A CSV file as a recording. Its readers claim columns, and each must be accounted for: what is
---left over could be the part of the motion that is missing.
local check = require "graze.util.check"
local joint_states = require "graze.recording.joint_states"
local names = require "graze.recording.names"
local options = require "graze.recording.options"
local rows = require "graze.recording.rows"
local source = require "graze.scenario.source"
local system = require "graze.system"
local times = require "graze.recording.times"
local units = require "graze.recording.units"

---@class graze.Recording: graze.Sheet
---@field place graze.Place of the header
---@field options table
---@field columns graze.Column[]
---@field placed table<string, graze.Column> by field, those that the caller named
---@field marks table<string, { line: integer, cell: string, certain: boolean }> by the mark
---@field time graze.Column once times.find has chosen it
---@field nanosec graze.Column?
---@field times number[] one for each row, once times.read has read them
---@field is_stamped boolean whether those were a clock's readings
---@field reading graze.Reading? the first, unless `start` was given
local Recording = {}
Recording.__index = Recording

local recording = {}

local MOST_NOTES, MOST_SAMPLED = 10000, 1000 -- bytes and rows
local KINDS = { length = "a length", angle = "an angle", time = "a time" }
local ORDERS = { [0] = "", " a second", " a second squared" }

---Refuses the file at its header.
---@param format string
---@param ... any
---@return any never
function Recording:fail(format, ...)
  return source.fail(self.place, format, ...)
end

---@param row graze.Row
---@param format string
---@param ... any
---@return any never
function Recording:fail_at(row, format, ...)
  return source.fail({ file = self.file, line = row.line }, format, ...)
end

---The one column that may be a field, if there is any.
---@param field string
---@param candidates graze.Column[]?
---@return graze.Column?
function Recording:choose(field, candidates)
  if candidates and #candidates > 1 then
    self:fail("the columns %s could each be %s: choose one in columns, by its name or number",
      names.list(candidates), field)
  end
  return candidates and candidates[1]
end

---The unit that the header gives a column, if it does.
---@param column graze.Column
---@param kind "length"|"angle"|"time"
---@param order integer? as a unit has it; 0 unless given
---@return graze.Unit?
function Recording:unit_of(column, kind, order)
  order = order or 0
  local unit = column.stated and units.find(column.stated)
  if column.stated and not unit then
    self:fail('the column %s has the unknown unit %s: name the column with its unit, as in '
      .. 'columns = { ["FIELD [UNIT]"] = %d }', column.shown, source.quote(column.stated),
      column.index)
  end
  local suffix = column.suffix
  if not unit and suffix and suffix.kind == kind then
    -- "elbow_velocity_deg" leaves the second unsaid.
    return (suffix.order == order or suffix.order == 0) and suffix
      or self:fail("the column %s is not %s%s", column.shown, KINDS[kind], ORDERS[order])
  elseif unit and (unit.kind ~= kind or unit.order ~= order) then
    self:fail("the column %s is in %s, which is not %s%s", column.shown, column.stated, KINDS[kind],
      ORDERS[order])
  end
  return unit
end

---Whether the tool that wrote a column fixes its unit, as ROS and RTDE do: metres and radians.
---PlotJuggler also shows data of other kinds, whose names are not a message's.
---@param column graze.Column
---@return boolean
function Recording:is_si(column)
  if self.writer == "PlotJuggler" and not self.has_joint_states then
    return column.label:find("^/.*[/.]position") ~= nil
      or column.label:find("^/.*/translation") ~= nil
  end
  return self.writer ~= nil
end

---The unit of a column of angles, by the header or `angles`; nil if neither says.
---@param column graze.Column
---@return graze.Unit?
function Recording:angle_unit(column)
  local stated, angles = self:unit_of(column, "angle"), self.options.angles
  local given = angles and units.find(angles)
  if stated and given and stated ~= given and (stated == units.DEGREES
    or stated == units.RADIANS) then
    self:fail('the column %s is in %s, but angles is "%s"', column.shown, stated.name, angles)
  end
  return stated or given
end

---"1,250" may be a fraction or over a thousand. Which mark the other numbers use decides it.
local function note_mark(self, cell, row)
  local mark = cell:match("[.,]")
  local known = mark and self.marks[mark]
  if mark and not (known and known.certain) then
    local certain = not cell:find("^[-+]?[1-9]%d?%d?[.,]%d%d%d$")
    if certain or not known then
      self.marks[mark] = { line = row.line, cell = cell, certain = certain }
    end
  end
end

---@param column graze.Column
---@param some graze.Row[]
---@param factor number? 1 unless given
---@return number[]
function Recording:numbers(column, some, factor)
  local values, index, to_number = {}, column.index, system.number
  local may_group = self.has_commas or self.separator == ";"
  factor = factor or 1
  for i, row in ipairs(some) do
    local cell = row[index] or ""
    values[i] = factor * (to_number(cell) or self:fail_at(row,
      "expected a number in the column %s, but %s", column.shown,
      cell == "" and "it is empty" or "found " .. source.quote(cell)))
    if may_group then
      note_mark(self, cell, row)
    end
  end
  return values
end

---Refuses a number whose mark may group thousands. Call it once all columns have been read.
function Recording:check_marks()
  local point, comma = self.marks["."], self.marks[","]
  -- Semicolons part the cells where the comma is the decimal mark, and the point groups.
  local has_semicolons = self.separator == ";"
  local doubtful = comma and not comma.certain and (point or not has_semicolons) and comma
    or point and not point.certain and (comma or has_semicolons) and point
  if doubtful then
    self:fail_at(doubtful, "%s is ambiguous: its mark may be a decimal one, or group thousands; "
      .. "write all numbers with a decimal point and no grouping, between commas",
      source.quote(doubtful.cell))
  elseif point and comma then
    self:fail_at(point.line > comma.line and point or comma,
      "%s and %s use different decimal marks", source.quote(point.cell), source.quote(comma.cell))
  end
end

---The unit of length that a note above the header, or a column, gives for the whole file.
---@return graze.Unit?
function Recording:general_unit()
  local notes = { self.preamble:sub(1, MOST_NOTES):lower() }
  for _, column in ipairs(self.columns) do
    notes[#notes + 1] = not column.placed and column.key:find("%f[%l]units?$")
      and "unit " .. (self.rows[1][column.index] or ""):lower() or nil
  end
  local text = table.concat(notes, "\n"):gsub("(units?) in (%l)", "%1 %2")
  for word in text:gmatch("%f[%l]units?[ \t:=,;(\"[]+([%w_-]+)") do
    local unit = units.find(word)
    if unit and unit.kind == "length" then
      return unit
    end
  end
end

---How far some columns' numbers go: from row to row, and between the rows that share a label.
local function distances(self, columns, label)
  local in_all, by_label, last_of, last = 0, 0, {}, nil
  for _, row in ipairs(self.rows) do
    local own = last_of[row[label.index] or ""]
    for _, column in ipairs(columns) do
      local function change(since)
        local now, before = system.number(row[column.index] or ""), since and since[column.index]
        return now and math.abs(now - (system.number(before or "") or now)) or 0
      end
      in_all, by_label = in_all + change(last), by_label + change(own)
    end
    last_of[row[label.index] or ""], last = row, row
  end
  return in_all, by_label
end

---Whether most rows have another label than the row before, and one that has come before.
local function takes_turns(self, label)
  local seen, returns, last = {}, 0, nil
  for i = 1, math.min(#self.rows, MOST_SAMPLED) do
    local cell = self.rows[i][label.index] or ""
    returns, seen[cell], last = returns + (seen[cell] and cell ~= last and 1 or 0), true, cell
  end
  return 2 * returns >= math.min(#self.rows, MOST_SAMPLED)
end

---Refuses a file in which several things take turns, with a name or an id in each row: read as one,
---they would zigzag. Named waypoints that are visited in turn differ, in that each stays put.
---@param columns graze.Column[] those that are read
function Recording:check_one_subject(columns)
  for _, label in ipairs(self.columns) do
    if not label.placed and (label.use == "no numbers" or label.key:find("%f[%l]id$"))
      and takes_turns(self, label) then
      local in_all, by_label = distances(self, columns, label)
      if by_label > 0 and by_label < in_all / 4 then
        self:fail("the rows are of several things in turn, by the column %s: keep those of one, or "
          .. 'give columns = { [%d] = "" } if they are one motion', label.shown, label.index)
      end
    end
  end
end

---Whether a row has a cell in any of the columns.
---@param row graze.Row
---@param columns graze.Column[]
---@return boolean
function Recording.fills(row, columns)
  for _, column in ipairs(columns) do
    if (row[column.index] or "") ~= "" then
      return true
    end
  end
  return false
end

---Leaves out the rows of other messages: they have none of these columns, but one that the rows
---with these columns lack. A row that is merely empty stays, to be refused as a gap.
---@param columns graze.Column[]
function Recording:keep_rows(columns)
  local first
  for _, row in ipairs(self.rows) do
    first = first or self.fills(row, columns) and row or nil
  end
  first = first or self:fail("the column %s is empty", columns[1].shown)
  local function is_other_message(row)
    for index, cell in ipairs(row) do
      if cell ~= "" and (first[index] or "") == "" and system.number(cell) then
        return true
      end
    end
    return self.is_sparse
  end
  local kept = {}
  for _, row in ipairs(self.rows) do
    kept[#kept + 1] = (self.fills(row, columns) or not is_other_message(row)) and row or nil
  end
  self.rows = kept
end

---Such as "12,5", "90°" or "[0, 0, 1]" too: a column that can't be parsed is still unread.
local function looks_numeric(cell)
  return system.number(cell) or cell:find("^[-+]?%.?%d[%d.,' ]*[^%d.,' :/-]*$", 1) ~= nil
    or cell:find("^[[(<{] *[-+]?%.?%d") ~= nil or cell:find("^[-+]?%d*%.%d+ +[-+]?%d*%.%d") ~= nil
end

local function is_counter(self, column)
  local first = system.number(self.rows[1][column.index] or "")
  for i, row in ipairs(self.rows) do
    if not first or system.number(row[column.index] or "") ~= first + i - 1 then
      return false
    end
  end
  return true
end

---Says what each column is that no reader has claimed, and lists those that might be anything.
---@param is_other fun(column: graze.Column): any whether it is known to be no part of the motion
---@return graze.Column[] unread
function Recording:account(is_other)
  local open, unread = {}, {}
  for _, column in ipairs(self.columns) do
    local is_row_number = self.header and column.index == 1 and column.key == ""
      and is_counter(self, column)
    if not column.use and (is_row_number or is_other(column)) then
      column.use = "something else"
    end
    open[column.index] = not column.use or nil
  end
  local numeric = {}
  for _, row in ipairs(next(open) and self.rows or {}) do
    for index, cell in pairs(row) do
      if open[index] and looks_numeric(cell:sub(1, 100)) then
        open[index], numeric[index] = nil, true
      end
    end
  end
  for _, column in ipairs(self.columns) do
    unread[#unread + 1] = numeric[column.index] and column or nil
    column.use = column.use or not numeric[column.index] and "no numbers" or nil
  end
  return unread
end

---Takes away the row below the header, if it holds only units, dashes, and words in brackets.
local function take_units(log)
  local stated = {}
  for i, cell in ipairs(log.rows[1]) do
    local label, unit = names.split_unit(cell:sub(1, 100))
    if not (units.find(cell) or label:find("^%-?$") and not cell:find("^.%-?%d")) then
      return {}
    end
    stated[i] = units.find(cell) and cell or unit
  end
  return log.header and #log.rows > 1 and table.remove(log.rows, 1) and stated or {}
end

local function find_placed(log, placement)
  local wanted, field = placement.column, placement.field
  if math.type(wanted) then
    return log.columns[wanted] or field
      and log:fail("there is no column %d for %s: it has %d", wanted, field, #log.columns)
  end
  local key = names.key(wanted)
  for _, form in ipairs { "name", "key", "bare" } do
    local found = {}
    for _, column in ipairs(log.columns) do
      found[#found + 1] = column[form] == (form == "name" and wanted or key) and column or nil
    end
    if found[1] then
      return log:choose(field, found)
    end
  end
  log:fail("there is no column %s for %s%s", source.quote(wanted), field,
    check.suggest(wanted, log.header or {}))
end

local function place_columns(log, placements)
  for _, placement in ipairs(placements) do
    local column = find_placed(log, placement)
    if column then
      column.placed, column.use = true, placement.field or "skipped"
      column.stated = placement.unit or column.stated
    end
    if placement.field then
      log.placed[placement.field] = column
    end
  end
end

---Whether the caller has said which of the file's own columns are which.
local function places_arrays(placements)
  for _, placement in ipairs(placements) do
    local column = placement.column
    if placement.field ~= "time" and (math.type(column) or column:find("position%p?%d")) then
      return true
    end
  end
end

---@param file string
---@param given table the options, checked
---@param fields string[] what `columns` may name, besides the time
---@param is_field fun(column: graze.Column): any whether it goes by the name of one
---@return graze.Recording
function recording.open(file, given, fields, is_field)
  local placements, placed_names = options.placements(given, fields), {}
  for _, placement in ipairs(placements) do
    placed_names[names.key(tostring(placement.column))] = true
  end
  local log = rows.read(file, function(name)
    local column = not system.number(name) and names.column(name, 0)
    return column and (placed_names[column.key] or times.is_time(column) or is_field(column))
  end) --[[@as graze.Recording]]
  if places_arrays(placements) or not joint_states.spread(log) then
    rows.check_widths(log)
  end
  log.place = { file = file, line = (log.header or log.rows[1]).line }
  log.options, log.columns, log.placed, log.marks = given, {}, {}, {}
  local stated = take_units(log)
  for i = 1, (log.header or log.rows[1]).width do
    log.columns[i] = names.column(log.header and log.header[i] or "", i)
    log.columns[i].stated = stated[i] or log.columns[i].stated
  end
  place_columns(setmetatable(log, Recording), placements)
  return log
end

return recording

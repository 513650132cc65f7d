---Splits a CSV file into its header and rows, whatever separates the cells.
local source = require "graze.scenario.source"
local system = require "graze.system"

---@class graze.Row
---@field line integer
---@field width integer with the empty cells at its end
---@field [integer] string

---@class graze.Sheet
---@field file string
---@field separator string
---@field has_commas boolean within its cells
---@field header graze.Row?
---@field preamble string the lines above that
---@field rows graze.Row[]
---@field writer "rostopic"|"ros2 topic echo"|"PlotJuggler"|"RTDE"? where the header shows it
---@field is_sparse boolean? a row holds only the fields of one message
---@field has_joint_states boolean? its columns were made from ROS's JointState messages

local rows = {}

local SEPARATORS = { "\t", ";", ",", "|", " " }
---How far down the header may be.
local HEADER_LINES = 200
local MAX_COLUMNS = 100000
local MAX_CELLS = 50000000
local NO_ROW = {}
---Line ends, and the no-break space and minus sign that spreadsheets write.
local CHANGES = { { "\r\n", "\n" }, { "\r", "\n" }, { "\u{a0}", " " }, { "\u{2212}", "-" } }
local END_OF_FILE = 26

local function count_if(row, holds)
  local count = 0
  for _, cell in ipairs(row) do
    count = count + (holds(cell) and 1 or 0)
  end
  return count
end

---The first lines, split one way.
local function first_lines(text, separator)
  local lines, start = {}, 1
  while #lines < HEADER_LINES and start <= #text do
    local words, after = text:match("^([^\n]*\n)()", start)
    local row = system.cells(words, words:match("^[#%%]?()"), separator, MAX_COLUMNS) or {}
    local is_numbers = #row > 1 and 2 * count_if(row, system.number) > #row
    local leads_with_number = #row > 1 and row[1]:find("^[-+]?%.?%d") ~= nil
    lines[#lines + 1] = { row = row, separator = separator, line = #lines + 1, start = start,
      after = after, may_be_header = #row > 1 and not leads_with_number,
      is_data = not words:find("^[#%%]")
        and (is_numbers or leads_with_number and system.number(row[2])) }
    start = after
  end
  return lines
end

---The header is the line with the most known names. Among equals, and where no name is known, it is
---the first that is as wide as the numbers below it. Without one, the data starts at its numbers.
---@return table? header
---@return table? data
local function find_start(text, is_known)
  local header, best, data = nil, 0, nil
  for _, separator in ipairs(SEPARATORS) do
    local lines, width_below = first_lines(text, separator), nil
    for i = #lines, 1, -1 do
      local line = lines[i]
      local score = line.may_be_header and count_if(line.row, is_known) or 0
      if line.may_be_header and not line.is_data and line.row.width == width_below
        and (score > 0 or separator ~= " ") then
        score = score + 0.5
      end
      if score > best or header and score == best and i < header.line then
        header, best = line, score
      end
      if line.is_data then
        width_below, data = line.row.width, data and data.line <= i and data or line
      end
    end
  end
  -- Words among the rows are a fault in them, and no header.
  local is_among_rows = best < 1 and header and data and data.line < header.line
  return not is_among_rows and header or nil, data
end

---@param header graze.Row
local function writer_of(header)
  local has_time, has_fields
  for _, cell in ipairs(header) do
    local name = cell:lower()
    local vector = name:match("^actual_(.*)_0$") or name:match("^target_(.*)_0$")
    if name == "__time" then
      return "PlotJuggler"
    elseif vector == "q" or vector == "tcp_pose" then
      return "RTDE"
    end
    has_time, has_fields = has_time or name:find("^%%?time$"), has_fields or name:find("^field%.")
  end
  return has_time and has_fields and "rostopic" or nil
end

---A spreadsheet's #N/A, #REF! or ##### is none.
local function is_comment(text, start)
  return text:byte(start) == 35 and not text:find("^#%u[%u/%d]+[!?]?[\t;,|\n]", start)
    and not text:find("^###+[\t;,|][-+]?%d", start)
end

local function read_rows(sheet, text, start, line)
  local cells, width = 0, 0
  while start <= #text do
    local line_end = text:find("\n", start, true) + 1
    local row, after = NO_ROW, line_end
    if not is_comment(text, start) then
      row, after = system.cells(text, start, sheet.separator, MAX_COLUMNS, width)
    end
    line, width = line + 1, row and #row
    if not row then
      source.fail({ file = sheet.file, line = line },
        "a quote never closes, or there are more columns than the limit of %d", MAX_COLUMNS)
    elseif #row > 0 then
      row.line, cells = line, cells + #row
      table.insert(sheet.rows, row)
    end
    if cells > MAX_CELLS then
      source.fail(sheet, "there are more cells than the limit of %d", MAX_CELLS)
    end
    if after > line_end then
      line = line + select(2, text:sub(line_end, after - 1):gsub("\n", ""))
    end
    start = after
  end
end

---A row with a cell too many or too few would put values under the wrong names.
---@param sheet graze.Sheet
function rows.check_widths(sheet)
  local most, least = (sheet.header or sheet.rows[1]).width, 0
  for _, row in ipairs(sheet.rows) do
    least = #row <= most and system.number(row[#row]) and math.max(least, #row) or least
  end
  for _, row in ipairs(sheet.rows) do
    local place = { file = sheet.file, line = row.line }
    if #row > most then
      source.fail(place, "this row has %d cells, but the %s has %d%s", #row,
        sheet.header and "header" or "first", most,
        sheet.separator == "," and ": for decimal commas, separate cells with semicolons" or "")
    elseif row.width < least then
      source.fail(place, "this row has %d cells, but others have %d: one is missing, or the file "
        .. "is cut off", row.width, least)
    end
  end
end

---@param file string
---@param is_known fun(name: string): any whether a cell names a column that is looked for
---@return graze.Sheet
function rows.read(file, is_known)
  local bytes = source.bytes(file)
  if bytes:find("^PK\3\4") or bytes:find("^\xd0\xcf\x11\xe0") then
    source.fail({ file = file }, "this is a spreadsheet, not CSV text: save it as CSV")
  end
  local text = source.decode(bytes, { file = file })
  for _, change in ipairs(CHANGES) do
    text = text:find(change[1], 1, true) and text:gsub(change[1], change[2]) or text
  end
  text = (text:byte(-1) == END_OF_FILE and text:sub(1, -2) or text) .. "\n"
  local header, data = find_start(text, is_known)
  local found = header or data or source.fail({ file = file, line = 1 },
    "there is no header with a time column, and no numbers")
  local sheet = { file = file, separator = found.separator, rows = {},
    preamble = text:sub(1, found.start - 1) }
  local start, line = found.start, found.line - 1
  if header then
    sheet.header, sheet.writer = header.row, writer_of(header.row)
    sheet.header.line, sheet.is_sparse = header.line, sheet.writer == "PlotJuggler"
    start, line = header.after, header.line
  end
  sheet.has_commas = text:find(found.separator == "," and '"' or ",", start, true) ~= nil
  read_rows(sheet, text, start, line)
  if #sheet.rows == 0 then
    source.fail({ file = file, line = line }, "no rows follow the header")
  end
  return sheet
end

return rows

---Splits a CSV file into its header and rows, whatever separates the cells.
local rig = require "graze.rig"
local source = require "graze.source"

---@class graze.Row
---@field line integer
---@field width integer with the empty cells at its end
---@field [integer] string

---@class graze.Sheet
---@field file string
---@field separator string
---@field has_commas boolean within its cells
---@field header graze.Row?
---@field rows graze.Row[]

local rows = {}

local SEPARATORS = { "\t", ";", ",", "|", " " }
---How far down the header may be.
local HEADER_LINES = 200
local MAX_COLUMNS = 100000
local MAX_CELLS = 50000000

---Reads a cell in quotes, which may hold separators and line ends, from its opening quote.
---@return string? cell nil if it never closes
---@return integer after
local function quoted_cell(text, start)
  local stop = text:find('"', start + 1, true)
  while stop and text:byte(stop + 1) == text:byte(stop) do
    stop = text:find('"', stop + 2, true)
  end
  return stop and text:sub(start + 1, stop - 1):gsub('""', '"'), (stop or #text) + 1
end

local function finish(row)
  row.width = #row
  while row[#row] == "" do
    row[#row] = nil
  end
  return row
end

---Splits the row at `start`. The text ends with a line end.
---@return graze.Row? row nil if a quote never closes, or there are too many cells
---@return integer next where the next row starts
local function split(text, start, separator)
  local row, count = {}, 0
  local blanks = separator == " " and "^[ \t]*()" or "^ *()"
  local rest = separator == " " and "^([^ \t\n]*)(.)()" or "^([^\n" .. separator .. "]*)(.)()"
  repeat
    local quoted, cell, ending
    start = text:match(blanks, start)
    if text:byte(start) == 34 then
      quoted, start = quoted_cell(text, start)
      if not quoted then
        return nil, start
      end
    end
    cell, ending, start = text:match(rest, start)
    count = count + 1
    row[count] = (quoted or cell:byte(-1) == 32) and source.trim((quoted or "") .. cell) or cell
  until ending == "\n" or count > MAX_COLUMNS
  return count <= MAX_COLUMNS and finish(row) or nil, start
end

---The same for a line with no quote and no space, which is most of a long log, and quicker.
local function split_plain(line, separator)
  local row, count = {}, 0
  for cell in line:gmatch("[^\n" .. separator .. "]*") do
    count = count + 1
    row[count] = cell
  end
  row[count] = nil -- the empty match after the line end
  return count <= MAX_COLUMNS and finish(row) or nil
end

local function count_if(row, holds)
  local count = 0
  for _, cell in ipairs(row) do
    count = count + (holds(cell) and 1 or 0)
  end
  return count
end

---Among the first lines, split each way: the header is the one with the most known names; without
---any, the data starts at the first line that is mostly numbers.
local function find_start(text, is_known)
  local header, data, start = { score = 0 }, nil, 1
  for line = 1, HEADER_LINES do
    local words, after = text:match("^([^\n]*\n)()", start)
    for _, separator in ipairs(words and SEPARATORS or {}) do
      local row = split(words:gsub("^[#%%] *", ""), 1, separator) or {}
      local score = #row > 1 and count_if(row, is_known) or 0
      if score > header.score then
        header = { score = score, row = row, separator = separator, line = line, start = after }
      elseif not data and #row > 1 and 2 * count_if(row, rig.number) > #row then
        data = { separator = separator, line = line - 1, start = start }
      end
    end
    start = after or start
  end
  return header.row and header or data
end

---@return graze.Row? row
---@return integer next
local function next_row(text, start, line_end, separator)
  local words = text:sub(start, line_end - 1)
  -- A spreadsheet's #N/A or #REF! is no comment.
  if words:find("^#") and not words:find("^#%u[%u/%d]+[!?]?[\t;,|\n]") then
    return {}, line_end
  elseif separator == " " or words:find('"', 1, true) or words:find(" ", 1, true) then
    return split(text, start, separator)
  end
  return split_plain(words, separator), line_end
end

local function read_rows(sheet, text, start, line)
  local cells = 0
  while start <= #text do
    local line_end = text:find("\n", start, true) + 1
    local row, after = next_row(text, start, line_end, sheet.separator)
    line = line + 1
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
local function check_widths(sheet)
  local most, least = (sheet.header or sheet.rows[1]).width, 0
  for _, row in ipairs(sheet.rows) do
    least = #row <= most and rig.number(row[#row]) and math.max(least, #row) or least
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
  local text = source.decode(bytes, { file = file }):gsub("\r\n?", "\n"):gsub("\26$", "")
  text = text:gsub("\u{a0}", " "):gsub("\u{2212}", "-") .. "\n"
  local found = find_start(text, is_known)
  if not found then
    source.fail({ file = file, line = 1 }, "there is no header with a time column, and no numbers")
  end
  local sheet = { file = file, separator = found.separator, header = found.row, rows = {} }
  sheet.has_commas = text:find(found.separator == "," and '"' or ",", found.start, true) ~= nil
  if sheet.header then
    sheet.header.line = found.line
  end
  read_rows(sheet, text, found.start, found.line)
  if #sheet.rows == 0 then
    source.fail({ file = file, line = found.line }, "no rows follow the header")
  end
  check_widths(sheet)
  return sheet
end

return rows

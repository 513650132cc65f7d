---Rows of CSV (RFC 4180), for spreadsheets.
local system = require "graze.system"

local csv = {}

---Text that a spreadsheet would take for a formula gets an apostrophe first.
local function field(value)
  if type(value) ~= "string" then
    return type(value) == "number" and system.format_number(value) or value == nil and ""
      or tostring(value)
  elseif value:find("^[=+%-@\t\r]") and not tonumber(value) then
    value = "'" .. value
  end
  return value:find('[",\r\n]') and '"' .. value:gsub('"', '""') .. '"' or value
end

---@param values any[] nil is an empty field
---@param count integer? needed if some are nil
---@return string
function csv.row(values, count)
  local fields = {}
  for i = 1, count or #values do
    fields[i] = field(values[i])
  end
  return table.concat(fields, ",") .. "\n"
end

return csv

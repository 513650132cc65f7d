---A sweep as CSV (RFC 4180): a row for each point, then one for each end of each boundary.
local flags = require "graze.flags"
local system = require "graze.system"

local COLUMNS = {
  "collides", "first_time", "first_a", "first_b", "enter_count", "closest_distance", "row_kind",
  "run_error",
}

---Text that a spreadsheet would take for a formula gets an apostrophe first.
local function field(value)
  if type(value) ~= "string" then
    return type(value) == "number" and system.format_number(value) or value == nil and ""
      or tostring(value)
  elseif value:find("^[=+%-@\t\r]") and not flags.to_number(value) then
    value = "'" .. value
  end
  return value:find('[",\r\n]') and '"' .. value:gsub('"', '""') .. '"' or value
end

local function row(values, rest)
  local fields = {}
  for i = 1, #values + #COLUMNS do
    fields[i] = field(values[i] or rest[i - #values])
  end
  return table.concat(fields, ",") .. "\n"
end

---@param results graze.SweepResults
---@return string[]
return function(results)
  local names, rows = {}, {}
  local function add(sample, kind)
    rows[#rows + 1] = row(sample.values, {
      sample.collides, sample.time, sample.a, sample.b, sample.enters, sample.closest, kind,
      sample.problem and sample.problem:match("^[^\n]*"),
    })
  end
  for i, axis in ipairs(results.axes) do
    names[i] = axis.name
  end
  rows[1] = row(names, COLUMNS)
  for _, sample in ipairs(results.samples) do
    add(sample, "grid")
  end
  for _, boundary in ipairs(results.boundaries) do
    for _, sample in ipairs { boundary.ends[1], boundary.ends[2], boundary.failed } do
      add(sample, "boundary")
    end
  end
  return rows
end

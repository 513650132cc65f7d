---A sweep as CSV: a row for each run, and one for each end of each boundary.
local csv = require "graze.util.csv"

local COLUMNS = {
  "collides", "first_time", "first_a", "first_b", "enter_count", "closest_distance", "row_kind",
  "run_error",
}
local CLEARANCE_COLUMNS = { "clearance", "clearance_time", "clearance_a", "clearance_b" }

---@param results graze.SweepResults
---@return string[]
return function(results)
  local names, rows, columns = {}, {}, table.move(COLUMNS, 1, #COLUMNS, 1, {})
  if results.searched or results.keep_clear then
    table.move(CLEARANCE_COLUMNS, 1, #CLEARANCE_COLUMNS, #columns + 1, columns)
  end
  local function row(values, rest)
    local fields = table.move(rest, 1, #columns, #values + 1, { table.unpack(values) })
    return csv.row(fields, #values + #columns)
  end
  local function add(sample, kind)
    rows[#rows + 1] = row(sample.values, {
      sample.collides, sample.time, sample.a, sample.b, sample.enters, sample.closest, kind,
      sample.problem and sample.problem:match("^[^\n]*"),
      sample.clearance, sample.clearance_time, sample.clearance_a, sample.clearance_b,
    })
  end
  for i, axis in ipairs(results.axes) do
    names[i] = axis.name
  end
  rows[1] = row(names, columns)
  for _, sample in ipairs(results.samples) do
    add(sample, results.random and "random" or "grid")
  end
  for _, sample in ipairs(results.searched or {}) do
    add(sample, "search")
  end
  for _, boundary in ipairs(results.boundaries) do
    for _, sample in ipairs { boundary.ends[1], boundary.ends[2], boundary.failed } do
      add(sample, "boundary")
    end
  end
  return rows
end

-- Self-collision: sampled against Embree, and swept against sampled.
local system = require "driver.system"

local COLUMNS = {
  { "name", "workload" },
  { "graze_ms", "graze" },
  { "embree_ms", "Embree" },
  { "ratio", "ratio", unit = "×" },
  { "swept_ms", "graze, swept" },
  { "swept_ratio", "swept over sampled", unit = "×" },
}

local function add_rollers(bench, rows)
  local folder = (os.getenv "GRAZE_TEST_DATA" or "") .. "/armadillo-rollers"
  if not system.exists(folder) then
    return bench.skip "GRAZE_TEST_DATA has no armadillo-rollers"
  end
  for _, case in ipairs { { "armadillo-rollers" }, { "the same, as one region", "one" } } do
    local ms = bench.median_of(bench.quick and 1 or 3, function()
      local command = { "build/graze", "lua", "tests/bench/programs/rollers.lua", folder, case[2] }
      local result = bench.records(command)[1]
      return result.enters > 0 and result.ms or error("the rollers' step gave no enter", 0)
    end)
    table.insert(rows, { name = case[1], swept_ms = ms })
  end
end

local function run(bench)
  local rows = bench.table("self", "Self-collision, in ms a step", COLUMNS)
  for _, name in ipairs { "swim", "dent" } do
    local peers = bench.alone and {} or { "embree", "embree_rebuilt" }
    local results = bench.contest(name, {
      question = "self",
      engines = { "graze", "graze_swept", table.unpack(peers) },
      check = (bench.alone or bench.quick) and 0 or 12,
      steps = bench.quick and 2 or 4,
    })
    local row = { name = name, graze_ms = results.graze.ms, swept_ms = results.graze_swept.ms }
    row.swept_ratio = row.swept_ms / row.graze_ms
    if not bench.alone then
      row.embree_ms = math.min(results.embree.ms, results.embree_rebuilt.ms)
      row.ratio = row.embree_ms / row.graze_ms
    end
    table.insert(rows, row)
  end
  add_rollers(bench, rows)
end

return { name = "self", run = run }

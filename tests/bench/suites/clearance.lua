-- Each pair's closest approach in a two-arm cell.
local function run(bench)
  local result = bench.records { "build/graze", "lua", "tests/bench/programs/clearance.lua",
    bench.quick and 1 or 12 }[1]
  table.insert(bench.table("clearance", "Clearances of a two-arm cell", {
    { "pairs", "pairs" }, { "study_s", "graze clearance, s" },
    { "steps_s", "each pair at each step, s" },
  }), result)
end

return { name = "clearance", run = run }

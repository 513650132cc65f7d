-- The refit alone, on the dent workload: the Snake against min/max and against every box.

local function run(bench)
  local results = bench.contest("dent", {
    engines = { "graze_snake", "graze_bottom_up", "graze_full" },
    check = bench.alone and 0 or bench.quick and 25 or 100,
    steps = bench.quick and 30 or nil,
  })
  for _, result in ipairs(results) do
    bench.figure { name = "`" .. result.engine:sub(#"graze_" + 1) .. "`", value = result.ms,
      unit = "ms" }
  end
  bench.figure {
    name = "`full` over `snake`", value = results.graze_full.ms / results.graze_snake.ms,
    unit = "×",
  }
end

return { name = "dent_update", run = run }

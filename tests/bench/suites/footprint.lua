-- What trees cost to build and to keep, and the peak memory of whole workloads.

local BUILDS = {
  { workload = "pair", name = "pair", quick = true },
  { workload = "pair_cad", name = "pair_cad" },
  { workload = "large_pair", name = "one pair, 200,000 triangles", size = 200000 },
}

local BUILD_COLUMNS = {
  { "workload", "meshes" },
  { "graze_ms", "graze" },
  { "fcl_ms", "FCL" },
  { "ratio", "ratio", unit = "×" },
}

local function build(bench)
  local rows = bench.table("build", "Copying two meshes and building their trees, in ms",
    BUILD_COLUMNS)
  for _, case in ipairs(BUILDS) do
    if case.quick or not bench.quick then
      local fcl_times = {}
      local row = { workload = case.name }
      row.graze_ms = bench.median_of(bench.quick and 1 or 5, function(i)
        local results = bench.contest(case.workload, {
          engines = { "graze", not bench.alone and "fcl" or nil },
          question = "any", size = case.size, steps = 1, passes = 1,
        })
        fcl_times[i] = results.fcl and results.fcl.setup_ms
        return results.graze.setup_ms
      end)
      if not bench.alone then
        row.fcl_ms = bench.median(fcl_times)
        row.ratio = row.fcl_ms / row.graze_ms
      end
      table.insert(rows, row)
    end
  end
end

local FOOTPRINTS = {
  { name = "pair", steps = 100, quick = true },
  { name = "pair_cad", steps = 100 },
  { name = "crowd", steps = 3 },
  { name = "dent", steps = 10, quick = true },
  { name = "swim", steps = 10 },
}

local MEMORY_COLUMNS = {
  { "workload", "workload" },
  { "tree_bytes", "tree, bytes a triangle" },
  { "graze_mb", "peak, graze", unit = "MB" },
  { "fcl_mb", "peak, FCL", unit = "MB" },
}

local function memory(bench)
  local rows = bench.table("memory", "Memory", MEMORY_COLUMNS)
  for _, case in ipairs(FOOTPRINTS) do
    local function alone(engine)
      return bench.contest(case.name, { engines = engine, steps = case.steps, passes = 1 })[1]
    end
    if case.quick or not bench.quick then
      local graze = alone "graze"
      local row = { workload = case.name, graze_mb = graze.peak_bytes / 1e6 }
      row.tree_bytes = graze.tree_bytes / graze.triangles
      if not bench.alone then
        row.fcl_mb = alone("fcl").peak_bytes / 1e6
      end
      table.insert(rows, row)
    end
  end
end

return { { name = "build", run = build }, { name = "memory", run = memory } }

-- How time and memory grow with the bodies, the triangles, and all else that a scenario may have
-- many of. Sizes rise tenfold.
local plot = require "graze.plot"

local SERIES = {
  {
    name = "bodies", workload = "swarm", title = "Drifting cubes",
    sizes = { 100, 1000, 10000, 100000 },
    steps = function(size) return math.max(4, 200000 // size) end,
  },
  {
    name = "triangles", workload = "large_pair", title = "Two crossing meshes",
    sizes = { 2000, 20000, 200000, 2000000 },
    steps = function() return 40 end,
  },
}

local function columns_of(series)
  return {
    { "size", series.name },
    { "step_ms", "step, ms" },
    { "step_growth", "growth", unit = "×" },
    { "build_ms", "build, ms" },
    { "build_growth", "growth", unit = "×" },
    { "peak_mb", "peak, MB" },
    { "peak_growth", "growth", unit = "×" },
    { "fcl_step_ms", "FCL's step, ms" },
    { "fcl_peak_mb", "FCL's peak, MB" },
  }
end

-- Each engine runs in a process of its own, which gives its peak memory.
local function measure(bench, series, size)
  local function alone(engine)
    local steps = series.steps(size) // (bench.quick and 4 or 1)
    local options = { engines = engine, size = size, steps = steps }
    options.passes = bench.quick and 1 or 3
    return bench.contest(series.workload, options)[1]
  end
  local graze = alone "graze"
  local row = { size = size, step_ms = graze.ms, peak_mb = graze.peak_bytes / 1e6 }
  row.build_ms = series.name == "triangles" and graze.setup_ms or nil
  if not bench.alone then
    local fcl = alone "fcl"
    bench.check_answers { graze, fcl }
    row.fcl_step_ms, row.fcl_peak_mb = fcl.ms, fcl.peak_bytes / 1e6
  end
  return row
end

local function add_growth(row, before)
  for _, key in ipairs { "step_ms", "build_ms", "peak_mb" } do
    if row[key] and before[key] > 0 then
      row[key:match "^%l+" .. "_growth"] = row[key] / before[key]
    end
  end
end

local function time_job(bench, place, size)
  return bench.records { "build/graze", "lua", "tests/bench/programs/growth.lua", place, size }[1]
end

local function run_jobs(bench)
  local size = bench.quick and 100 or 1000
  local rows = bench.table("growth_jobs", "Growth of whole jobs", {
    { "job", "job" },
    { "small", ("n = %d, ms"):format(size) },
    { "large", ("n = %d, ms"):format(10 * size) },
    { "growth", "growth", unit = "×" },
  })
  repeat
    local small, large = time_job(bench, #rows + 1, size), time_job(bench, #rows + 1, 10 * size)
    table.insert(rows, { job = small.job, small = small.ms, large = large.ms,
      growth = large.ms / small.ms })
  until #rows == small.jobs
end

local function run_saving(bench)
  local result = bench.records { "build/graze", "lua", "tests/bench/programs/saving.lua",
    bench.quick and 5 or 25 }[1]
  table.insert(bench.table("growth_saving", "Saving a log", {
    { "events", "events" }, { "run_ms", "the run, ms" }, { "save_ms", "saving, ms" },
  }), result)
end

local function run(bench)
  run_jobs(bench)
  run_saving(bench)
  for _, series in ipairs(SERIES) do
    local name = "growth_" .. series.name
    local rows = bench.table(name, "Growth with the " .. series.name, columns_of(series))
    for i = 1, bench.quick and 2 or #series.sizes do
      rows[i] = measure(bench, series, series.sizes[i])
      if i > 1 then
        add_growth(rows[i], rows[i - 1])
      end
    end
    bench.plot(name, plot.svg {
      title = series.title,
      x = { label = series.name, log = true },
      y = { label = "ms a step", log = true },
      series = bench.series(rows, "size", { { "step_ms", "graze" }, { "fcl_step_ms", "FCL" } }),
    })
  end
end

return { name = "growth", run = run }

-- How time and memory grow with the bodies, and with the triangles. Sizes rise tenfold.
local plot = require "graze.plot"

local MOST_GROWTH = 12

local SERIES = {
  {
    name = "bodies", workload = "swarm", title = "Drifting cubes",
    sizes = { 100, 1000, 10000, 100000 },
    steps = function(size) return math.max(4, 200000 // size) end,
  },
  {
    name = "triangles", workload = "large_pair", title = "Two crossing meshes",
    sizes = { 5000, 50000, 500000, 5000000 },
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
    { "met", "at most " .. MOST_GROWTH .. "×" },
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
  row.met = true
  for _, key in ipairs { "step_ms", "build_ms", "peak_mb" } do
    if row[key] and before[key] > 0 then
      local growth = row[key] / before[key]
      row[key:match "^%l+" .. "_growth"] = growth
      row.met = row.met and growth <= MOST_GROWTH
    end
  end
end

local function run(bench)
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

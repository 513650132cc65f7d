-- The experiment of Li et al., on a fish: a Snake's energies, the update time against the size of
-- the deformed region, and the Snake on other bounding volumes.
local plot = require "graze.plot"
local system = require "driver.system"

local function fill_table(bench, name, title, columns, records)
  return table.move(records, 1, #records, 1, bench.table(name, title, columns))
end

local ENERGIES = { { "internal", "internal" }, { "image", "image" }, { "total", "total" } }

local function energies(bench, points)
  local title = "The control points' energies after one iteration"
  local columns = { { "point", "point" }, { "x", "x" }, { "y", "y" }, table.unpack(ENERGIES) }
  fill_table(bench, "experiment2_energies", title, columns, points)
  bench.plot("experiment2_energies", plot.svg {
    title = title,
    subtitle = "One contour around the whole fish, seen from the side; 1, 7, 13 and 19 are corners",
    x = { label = "control point", min = 0, max = 25 },
    y = { label = "energy" },
    series = bench.series(points, "point", ENERGIES),
  })
end

local METHODS = {
  { "snake", "Snake" },
  { "bottom_up", "min/max" },
  { "snake_and_below", "Snake and all below" },
  { "full", "every box" },
  { "van_den_bergen", "AABB refit (van den Bergen)" },
  { "smith", "AABB rebuild (Smith)" },
}

local function update_times(bench, fish)
  local rows = bench.records { "build/bench_refit_methods", fish, bench.quick and 5 or 200 }
  local columns = { { "percent", "vertices moved", unit = "%" }, table.unpack(METHODS) }
  fill_table(bench, "experiment2_update", "One update, in ms", columns, rows)
  bench.plot("experiment2_update", plot.svg {
    title = "Update time against the size of the deformed region",
    subtitle = ("A dent in a fish of %d triangles"):format(rows[1].triangles),
    width = 900,
    x = { label = "% of the vertices moved", log = true },
    y = { label = "ms", log = true },
    series = bench.series(rows, "percent", METHODS),
  })
end

local function volumes(bench, fish)
  local rows = bench.records { "build/bench_snake_volumes", fish, bench.quick and 10 or 300 }
  for _, row in ipairs(rows) do
    assert(row.cuts == 0, "the Snake cut the geometry of an " .. row.volume)
  end
  fill_table(bench, "experiment2_volumes", "The Snake on every patch of a swimming fish", {
    { "volume", "volume" },
    { "snake", "Snake", unit = "ms" },
    { "min_max", "min/max", unit = "ms" },
    { "oversize", "moved slabs too wide by", unit = "%" },
    { "cuts", "slabs that cut" },
  }, rows)
end

local function run(bench)
  local scratch <close> = system.scratch()
  local fish = scratch.path .. "/fish.off"
  local script, detail = "tests/bench/programs/fish.lua", bench.quick and 3 or 8
  energies(bench, bench.records { "build/graze", "lua", script, detail, fish })
  update_times(bench, fish)
  volumes(bench, fish)
end

return { name = "experiment2", run = run }

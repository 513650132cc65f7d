-- The experiment of Song et al.: ten scenes of growing complexity, timed for graze and for the
-- paper's three rivals. Then an ablation, which leads from the first rival to graze.
local plot = require "graze.plot"

local SCENES = { 2, 5, 10, 18, 32, 56, 100, 180, 320, 500 }
local ENGINES = {
  { "graze", "graze" },
  { "lazy", "the paper, plain" },
  { "obb", "OBB (RAPID)" },
  { "dop", "18-DOP (QuickCD)" },
  { "sphere_obb", "Sphere-OBB" },
}

local function names_of(engines)
  local names = {}
  for i, engine in ipairs(engines) do
    names[i] = engine[1]
  end
  return names
end

-- Later passes repeat the first, so only that one builds trees. No rival is stopped early, and
-- `contest` fails unless all of them count the same intersecting triangle pairs.
local function contest(bench, workload, options)
  options.replay, options.patience, options.passes = 1, "inf", 3
  options.check = bench.alone and 0 or 10
  return bench.contest(workload, options)
end

local MEASURES = {
  { name = "experiment1_cold", key = "cold_ms", unit = "ms", title = "20 steps, trees included" },
  { name = "experiment1_warm", key = "ms", unit = "ms a step", title = "One step, trees built" },
}

local function scene_row(measure, bodies, results)
  local row = { bodies = bodies, pairs = math.floor(results.graze.mean_answer + 0.5) }
  for _, result in ipairs(results) do
    row[result.engine] = result[measure.key]
  end
  if row.lazy then
    local rival = math.min(row.obb, row.dop, row.sphere_obb)
    row.paper_lead, row.graze_lead = rival / row.lazy, rival / row.graze
  end
  return row
end

local function scenes(bench)
  local columns = { { "bodies", "bodies" }, { "pairs", "triangle pairs a step" } }
  table.move(ENGINES, 1, #ENGINES, 3, columns)
  table.insert(columns, { "paper_lead", "the paper's lead", unit = "×" })
  table.insert(columns, { "graze_lead", "graze's lead", unit = "×" })
  local all_results = {}
  for i = 1, bench.quick and 3 or #SCENES do
    local engines = bench.alone and "graze" or names_of(ENGINES)
    all_results[i] = contest(bench, "sparse", { size = SCENES[i], engines = engines })
  end
  for _, measure in ipairs(MEASURES) do
    local rows = bench.table(measure.name, measure.title .. ", in ms", columns)
    for i, results in ipairs(all_results) do
      rows[i] = scene_row(measure, SCENES[i], results)
    end
    bench.plot(measure.name, plot.svg {
      title = measure.title,
      x = { label = "bodies", log = true, min = 1.5, max = 700 },
      y = { label = measure.unit, log = true },
      series = bench.series(rows, "bodies", ENGINES),
    })
  end
end

-- Each stage adds one thing to the stage before it.
local STAGES = {
  { "obb", "OBB trees, every pair of bodies", "OBB" },
  { "hybrid", "+ an AABB root", "+ root" },
  { "grid", "+ the grid", "+ grid" },
  { "lazy", "+ the lazy build (the paper, plain)", "+ lazy" },
  { "scalar", "+ graze's trees, walked one task at a time", "+ trees" },
  { "graze", "+ lanes, on the baseline path", "+ lanes", simd = "baseline" },
  { "graze", "+ AVX2", "+ AVX2" },
  { "graze_two_threads", "+ a second thread", "+ thread" },
}

local ABLATION_COLUMNS = {
  { "stage", "stage" },
  { "cold_ms", "meshes, 20 steps with trees" },
  { "warm_ms", "meshes, one step" },
  { "cubes_ms", "cubes, one step" },
}

local function ablation(bench)
  local rows = bench.table("ablation", "What each stage gives, in ms", ABLATION_COLUMNS)
  local bodies, cubes = bench.quick and 18 or 180, bench.quick and 500 or 5000
  local names, first = {}, nil
  for i, stage in ipairs(STAGES) do
    local function run(workload, size, steps)
      local options = { engines = stage[1], simd = stage.simd, size = size, steps = steps }
      options.clock = "wall"
      return contest(bench, workload, options)[1]
    end
    local meshes, swarm = run("sparse", bodies), run("swarm", cubes, 3)
    first = first or { meshes = meshes, swarm = swarm }
    bench.check_answers { first.meshes, meshes }
    bench.check_answers { first.swarm, swarm }
    names[i] = stage[3]
    rows[i] = { index = i, stage = stage[2], cold_ms = meshes.cold_ms, warm_ms = meshes.ms }
    rows[i].cubes_ms = swarm.ms
  end
  bench.plot("ablation", plot.svg {
    title = "From an OBB tree to graze",
    subtitle = ("%d meshes of about 2,000 triangles, or %d cubes"):format(bodies, cubes),
    width = 900,
    x = { names = names },
    y = { label = "ms", log = true },
    series = bench.series(rows, "index", { table.unpack(ABLATION_COLUMNS, 2) }),
  })
end

local function run(bench)
  scenes(bench)
  ablation(bench)
end

return { name = "experiment1", run = run }

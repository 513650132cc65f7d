---Runs a scenario at each point of a grid, each in a worker of its own, and narrows the boundaries.
local grid = require "graze.sweep.grid"
local json = require "graze.json"
local judge = require "graze.testing.judge"
local progress = require "graze.progress"
local scenario = require "graze.scenario"
local shards = require "graze.shards"
local system = require "graze.system"
local workers = require "graze.workers"

---One run.
---@class graze.sweep.Sample
---@field values string[] one for each axis
---@field problem string? why it has no answer
---@field collides boolean?
---@field enters integer?
---@field time number? of the first impact
---@field a string?
---@field b string?
---@field closest number?
---@field duration number?

---Two runs that differ in one value, of which one collides.
---@class graze.sweep.Boundary
---@field axis integer
---@field ends graze.sweep.Sample[]
---@field failed graze.sweep.Sample? the run between them that had no answer

---@class graze.SweepDef
---@field scene string
---@field axes graze.sweep.Axis[]
---@field between string[]?
---@field bisect boolean?
---@field tolerance number?
---@field duration number?
---@field shard graze.Shard
---@field jobs integer
---@field timeout number?

---@class graze.SweepResults : graze.ShardResults
---@field scene string
---@field axes graze.sweep.Axis[]
---@field between string[]?
---@field bisect boolean?
---@field samples graze.sweep.Sample[]
---@field boundaries graze.sweep.Boundary[]

local run = {}

local DEFAULT_TOLERANCE = 1e-4 -- of a range's step

local function measure(def, values)
  local texts = {}
  for i, axis in ipairs(def.axes) do
    texts[axis.name] = values[i]
  end
  local overrides = { duration = def.duration }
  local log = judge.check_log(scenario.load(def.scene, { texts = texts, world = overrides }):run())
  local a, b = table.unpack(def.between or { "**", "**" })
  local enters, first = log:find { type = "enter", a = a, b = b }, log:first(a, b)
  if def.between then
    local require_all = judge.require_tested(log, a, b)
    if not first then
      require_all()
    end
  end
  return {
    collides = first ~= nil, enters = #enters, closest = log:closest(a, b), duration = log.time,
    time = first and (first.impact_time or first.time), a = first and first.a,
    b = first and first.b,
  }
end

local function new_job(def, values, on_sample)
  local sample
  return {
    run = function(send)
      send(measure(def, values))
    end,
    on_message = function(message)
      sample = message
    end,
    on_end = function(problem)
      sample = problem and { problem = problem } or sample
      sample.values = values
      on_sample(sample)
    end,
  }
end

---A shard's points, and with --bisect their neighbours, which may belong to another.
local function points_to_run(def, first, last)
  local points, taken = {}, {}
  local function add(point)
    if point and not taken[point] then
      points[#points + 1], taken[point] = point, true
    end
  end
  for point = first, last do
    add(point)
    for axis = 1, def.bisect and #def.axes or 0 do
      add(grid.neighbour(def.axes, point, axis))
    end
  end
  return points
end

---Jobs are made as workers come free, so that the process that forks them stays small.
local function run_points(def, points)
  local samples, queue, queued, done = {}, {}, 0, 0
  local bar <close> = progress.new(#points, "runs")
  local function queue_next()
    local point = points[queued + 1]
    queued = queued + 1
    queue[#queue + 1] = point and new_job(def, grid.values(def.axes, point), function(sample)
      samples[point], done = sample, done + 1
      bar:update(done)
      queue_next()
    end)
  end
  for _ = 1, math.min(def.jobs, #points) do
    queue_next()
  end
  workers.run(queue, def)
  return samples
end

local function find_boundaries(def, samples, first, last)
  local boundaries = {}
  for point = first, last do
    for axis = 1, #def.axes do
      local here, there = samples[point], samples[grid.neighbour(def.axes, point, axis)]
      if there and not here.problem and not there.problem and here.collides ~= there.collides then
        boundaries[#boundaries + 1] = { axis = axis, ends = { here, there } }
      end
    end
  end
  return boundaries
end

---The values of the next run, or nil once the ends are close enough.
local function next_values(def, boundary)
  local axis, values = boundary.axis, boundary.ends[1].values
  local a, b = values[axis] + 0.0, boundary.ends[2].values[axis] + 0.0
  local tolerance = def.tolerance or def.axes[axis].step * DEFAULT_TOLERANCE
  local middle = math.abs(a - b) > tolerance * (1 + 1e-9) and grid.between(a, b)
  if middle and not boundary.failed then
    values = table.move(values, 1, #values, 1, {})
    values[axis] = system.format_number(middle)
    return values
  end
end

local function narrow(def, boundaries)
  local queue, done = {}, 0
  local bar <close> = progress.new(#boundaries, "boundaries")
  local function proceed(boundary)
    local values = next_values(def, boundary)
    done = done + (values and 0 or 1)
    queue[#queue + 1] = values and new_job(def, values, function(sample)
      if sample.problem then
        boundary.failed = sample
      else
        boundary.ends[sample.collides == boundary.ends[1].collides and 1 or 2] = sample
      end
      proceed(boundary)
      bar:update(done)
    end)
  end
  for _, boundary in ipairs(boundaries) do
    proceed(boundary)
  end
  workers.run(queue, def)
end

---@param def graze.SweepDef
---@return graze.SweepResults
function run.sweep(def)
  require "graze" -- once, and not in every worker
  local size, shard = grid.size(def.axes), def.shard
  local first, last = size * (shard.index - 1) // shard.count + 1, size * shard.index // shard.count
  local samples = run_points(def, points_to_run(def, first, last))
  local boundaries = def.bisect and find_boundaries(def, samples, first, last) or {}
  narrow(def, boundaries)
  local outline = {
    scene = system.hash_file(def.scene), axes = def.axes, between = def.between,
    bisect = def.bisect, tolerance = def.tolerance, duration = def.duration,
  }
  return {
    command = "sweep", shard = shard, plan = shards.digest(json.encode(outline)), scene = def.scene,
    axes = def.axes, between = def.between, bisect = def.bisect,
    samples = table.move(samples, first, last, 1, {}), boundaries = boundaries,
  }
end

return run

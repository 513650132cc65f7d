---Runs a scenario at each point of a grid or each random draw, in a worker of its own. Then it
---narrows the boundaries, or searches for the worst case.
local check = require "graze.util.check"
local draws = require "graze.sweep.draws"
local grid = require "graze.sweep.grid"
local json = require "graze.util.json"
local judge = require "graze.testing.judge"
local progress = require "graze.util.progress"
local scenario = require "graze.scenario"
local study = require "graze.clearance.study"
local system = require "graze.system"
local text = require "graze.util.text"
local time = require "graze.util.time"
local unfinished = require "graze.world.unfinished"
local workers = require "graze.runner.workers"
local worlds = require "graze.world"
local worst = require "graze.sweep.worst"

---One run.
---@class graze.sweep.Sample
---@field values string[] one for each axis
---@field problem string? why it has no answer
---@field unfinished string? what it left undone
---@field collides boolean?
---@field enters integer?
---@field time number? of the first impact
---@field a string?
---@field b string?
---@field closest number?
---@field duration number?
---@field rate number?
---@field steps integer?
---@field clearance number? the least distance of all, for --worst or --keep-clear
---@field clearance_time number?
---@field clearance_a string?
---@field clearance_b string?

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
---@field random integer? how many draws
---@field seed integer?
---@field keep_clear number?
---@field worst boolean?
---@field shard graze.Shard
---@field jobs integer
---@field timeout number?

---@class graze.SweepResults : graze.ShardResults
---@field scene string
---@field axes graze.sweep.Axis[]
---@field between string[]?
---@field bisect boolean?
---@field random integer? how many draws
---@field seed integer?
---@field keep_clear number?
---@field duration number?
---@field samples graze.sweep.Sample[]
---@field searched graze.sweep.Sample[]? the runs of --worst
---@field boundaries graze.sweep.Boundary[]

local run = {}

local DEFAULT_TOLERANCE = 1e-4 -- of a range's step

---Some runs of a sweep may well miss a goal, but one that leaves out a part of a recording has not
---shown that it is clear.
local function left_undone(world, collides)
  local list = unfinished.list(world)
  for _, item in ipairs(list) do
    if item.is_recording and not collides then
      check.fail("%s", unfinished.describe(world.log, { item }))
    end
  end
  return list[1] and unfinished.describe(world.log, list)
end

local function finish_run(world)
  worlds.run(world)
  worlds.check(world, false)
end

---Returns the world at its end, and if clearance is wanted, the nearest pair.
local function run_scene(def, options)
  if def.worst or def.keep_clear then
    local found, world = study.run {
      scene = def.scene, load = options, between = def.between, least_only = true, run = finish_run,
    }
    return world, found
  end
  local world = scenario.load(def.scene, options)
  finish_run(world)
  return world
end

---A contact that no distance shows, as past an allowed depth, leaves no clearance either.
local function add_clearance(sample, nearest)
  if sample.collides then
    nearest = { distance = 0, time = sample.time, a = sample.a, b = sample.b }
  elseif not nearest then
    check.fail("there is no clearance to measure: no pair of bodies has to keep apart")
  end
  sample.clearance, sample.clearance_time = nearest.distance, nearest.time
  sample.clearance_a, sample.clearance_b = nearest.a, nearest.b
end

local function measure(def, values)
  local texts = {}
  for i, axis in ipairs(def.axes) do
    texts[axis.name] = values[i]
  end
  local overrides = { duration = def.duration }
  local world, studied = run_scene(def, { texts = texts, world = overrides })
  local log = judge.check_log(world.log)
  local a, b = table.unpack(def.between or { "**", "**" })
  local enters, first = log:find { type = "enter", a = a, b = b }, log:first(a, b)
  if def.between then
    local require_all = judge.require_tested(log, a, b)
    if not first then
      require_all()
    end
  elseif not first then
    judge.require_any_tested(log, {})
  end
  local sample = {
    unfinished = not (def.duration or world.stopped) and left_undone(world, first ~= nil) or nil,
    collides = first ~= nil, enters = #enters, closest = log:closest(a, b), duration = log.time,
    time = first and time.of_event(first), a = first and first.a, b = first and first.b,
    rate = log.rate, steps = log.steps,
  }
  if studied then
    add_clearance(sample, studied[1])
  end
  return sample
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
local function run_points(def, points, values_of, on_done)
  local samples, queue, queued = {}, {}, 0
  local function queue_next()
    local point = points[queued + 1]
    queued = queued + 1
    queue[#queue + 1] = point and new_job(def, values_of(point), function(sample)
      samples[point] = sample
      on_done()
      queue_next()
    end)
  end
  for _ = 1, math.min(def.jobs, #points) do
    queue_next()
  end
  workers.run(queue, def)
  return samples
end

local function counter(bar)
  local done = 0
  return function()
    done = done + 1
    bar:update(done)
  end
end

local function run_shard(def, first, last)
  local points = points_to_run(def, first, last)
  local bar <close> = progress.new(#points, "runs")
  return run_points(def, points, function(point)
    return def.random and draws.values(def.axes, def.seed, point) or grid.values(def.axes, point)
  end, counter(bar))
end

local function search(def, drawn)
  local bar <close> = progress.new(worst.most_runs(def.axes), "runs of the search, at most")
  local on_done = counter(bar)
  return worst.search(def.axes, drawn, function(batch)
    return run_points(def, points_to_run(def, 1, #batch), function(place)
      return batch[place]
    end, on_done)
  end)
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
  local size, shard = def.random or grid.size(def.axes), def.shard
  local first, last = size * (shard.index - 1) // shard.count + 1, size * shard.index // shard.count
  local samples = run_shard(def, first, last)
  local boundaries = def.bisect and find_boundaries(def, samples, first, last) or {}
  narrow(def, boundaries)
  local outline = {
    scene = system.hash_file(def.scene), axes = def.axes, between = def.between,
    bisect = def.bisect, tolerance = def.tolerance, duration = def.duration,
    random = def.random, seed = def.seed, worst = def.worst, keep_clear = def.keep_clear,
  }
  samples = table.move(samples, first, last, 1, {})
  return {
    command = "sweep", shard = shard, plan = text.digest(json.encode(outline)), scene = def.scene,
    axes = def.axes, between = def.between, bisect = def.bisect,
    random = def.random, seed = def.seed, keep_clear = def.keep_clear, duration = def.duration,
    samples = samples, boundaries = boundaries,
    searched = def.worst and search(def, samples) or nil,
  }
end

return run

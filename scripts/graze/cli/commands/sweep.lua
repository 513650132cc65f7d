local check = require "graze.util.check"
local files = require "graze.util.files"
local flags = require "graze.cli.flags"
local shards = require "graze.runner.shards"
local system = require "graze.system"

local MOST_DRAWS = 1000000

local function check_flags(options, axes)
  local has_range, has_tolerance, has_choice = false, false, false
  for _, axis in ipairs(axes) do
    has_range, has_tolerance = has_range or axis.step, has_tolerance or axis.low
    has_choice = has_choice or #axis.values > 1
  end
  if options.bisect and options.random then
    check.refuse("--bisect is for a grid, and --worst for --random")
  elseif options.bisect and not has_range then
    check.refuse("--bisect needs a range: --set NAME=FROM:TO:STEP")
  elseif options.tolerance and not options.bisect then
    check.refuse("--tolerance needs --bisect")
  elseif (options.seed or options.worst) and not options.random then
    check.refuse("--%s needs --random N", options.seed and "seed" or "worst")
  elseif options.random and not (has_tolerance or has_choice and not options.worst) then
    check.refuse("--%s needs a tolerance: --set NAME=FROM~TO",
      options.worst and "worst" or "random")
  end
end

local function run(options, operands)
  local output = require "graze.sweep.output"
  local scene, axes = operands[1], require("graze.sweep.grid").axes(options.set, options.random)
  if files.kind(scene) ~= "file" then
    check.refuse("no such scenario: %s%s", scene, files.suggest(scene))
  end
  check_flags(options, axes)
  output.prepare(options)
  return output.finish(require("graze.sweep.run").sweep {
    scene = scene, axes = axes, between = options.between, bisect = options.bisect,
    tolerance = options.tolerance, duration = options.duration, timeout = options.timeout,
    random = options.random, seed = options.random and (options.seed or 0), worst = options.worst,
    keep_clear = options.keep_clear, shard = options.shard or shards.WHOLE,
    jobs = options.jobs or system.cpu_count(),
  }, options)
end

local draw_count = flags.number("a whole number from 1 to a million", function(number)
  return math.type(number) == "integer" and number >= 1 and number <= MOST_DRAWS
end)

local whole_number = flags.number("a whole number", function(number)
  return math.type(number) == "integer"
end)

---@type graze.Command
return {
  summary = "find which parameter values collide",
  description = [[
Runs a scenario for every combination of the given parameter values, in parallel, and prints
which collide. The status is 0 whether or not they do, and 2 if any run fails.

With --bisect it narrows each boundary between neighbouring values, of which one collides and
the other doesn't. What lies wholly between two values of the grid is not found.

With --random it draws values instead, each from its tolerance, K=FROM~TO. --worst then searches
for the least clearance, and --keep-clear makes the status 1 if a run comes too near. Neither is a
proof: values that were not run may come nearer.]],
  operands = { { name = "SCENE" } },
  flags = {
    { name = "set", value = "K=FROM:TO:STEP", parse = flags.assignment, repeated = true,
      help = "sweep a parameter over a range, a list (K=A,B,C) or a tolerance (K=A~B), or fix "
        .. "it (K=V)" },
    { name = "between", value = "A B", count = 2,
      help = "count only contact between these two selectors" },
    { name = "bisect", help = "narrow every boundary found" },
    { name = "tolerance", value = "D", parse = flags.positive,
      help = "narrow to within D (default: the step / 10,000)" },
    { name = "random", value = "N", parse = draw_count, help = "run N random draws, not a grid" },
    { name = "seed", value = "S", parse = whole_number, help = "of the draws (default: 0)" },
    { name = "worst", help = "then search the tolerances for the least clearance" },
    { name = "keep-clear", value = "D", parse = flags.positive,
      help = "exit with status 1 if any run has less clearance than D" },
    { name = "duration", value = "S", parse = flags.seconds,
      help = "run for S seconds, not the scenario's duration" },
    { name = "jobs", value = "N", parse = flags.count,
      help = "run N workers at once (default: one for each core)" },
    { name = "shard", value = "I/N", parse = shards.parse,
      help = "run the Ith of N equal parts of the grid" },
    { name = "timeout", value = "S", parse = flags.seconds, help = "fail a run after S seconds" },
    { name = "csv", value = "FILE", help = 'write CSV; "-" prints it in place of the table' },
    { name = "svg", value = "FILE", help = "draw a plot" },
    { name = "results", value = "FILE", help = "write this shard's results, for graze merge" },
  },
  examples = {
    "graze sweep crane.lua --set speed=5:60:5 --between load wall --bisect",
    "graze sweep drop.lua --set speed=0.1:1:0.1 --set height=1,2,4 --svg drop.svg",
    "graze sweep cell.lua --set x=-0.002~0.002 --random 50 --worst --keep-clear 0.005",
  },
  run = run,
}

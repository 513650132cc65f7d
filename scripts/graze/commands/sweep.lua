local files = require "graze.files"
local flags = require "graze.flags"
local shards = require "graze.shards"
local system = require "graze.system"

local function run(options, operands)
  local grid, output = require "graze.sweep.grid", require "graze.sweep.output"
  local scene, axes, has_range = operands[1], grid.axes(options.set), false
  for _, axis in ipairs(axes) do
    has_range = has_range or axis.step ~= nil
  end
  if files.kind(scene) ~= "file" then
    flags.refuse("no such scenario: %s%s", scene, files.suggest(scene))
  elseif options.bisect and not has_range then
    flags.refuse("--bisect needs a range: --set NAME=FROM:TO:STEP")
  elseif options.tolerance and not options.bisect then
    flags.refuse("--tolerance needs --bisect")
  end
  output.prepare(options)
  output.finish(require("graze.sweep.run").sweep {
    scene = scene, axes = axes, between = options.between, bisect = options.bisect,
    tolerance = options.tolerance, duration = options.duration, timeout = options.timeout,
    shard = options.shard or shards.WHOLE, jobs = options.jobs or system.cpu_count(),
  }, options)
end

---@type graze.Command
return {
  summary = "find which parameter values collide",
  description = [[
Runs a scenario for every combination of the given parameter values, in parallel, and prints
which collide. The status is 0 whether or not they do, and 2 if any run fails.

--bisect narrows every boundary between neighbouring values of a range, of which one collides and
the other doesn't. What lies wholly between two values of the grid is not found.]],
  operands = { { name = "SCENE" } },
  flags = {
    { name = "set", value = "K=FROM:TO:STEP", parse = flags.assignment, repeated = true,
      help = "sweep a parameter over a range, or a list (K=A,B,C), or fix it (K=V)" },
    { name = "between", value = "A B", count = 2,
      help = "count only contact between these two selectors" },
    { name = "bisect", help = "narrow every boundary found" },
    { name = "tolerance", value = "D", parse = flags.positive,
      help = "narrow to within D (default: the step / 10,000)" },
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
    "graze sweep drop.lua --set speed=0.1:1:0.1 --set height=1,2,4 --csv drop.csv --svg drop.svg",
  },
  run = run,
}

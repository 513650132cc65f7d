local check = require "graze.util.check"
local shards = require "graze.runner.shards"
local text = require "graze.util.text"

local FLAGS_OF = { test = { "junit", "report" }, sweep = { "csv", "svg" } }

---The first shard's results, with these lists of all the shards put end to end.
local function joined(parts, lists)
  local whole = parts[1]
  for i = 2, #parts do
    for _, name in ipairs(lists) do
      table.move(parts[i][name], 1, #parts[i][name], #whole[name] + 1, whole[name])
    end
  end
  whole.shard = shards.WHOLE
  return whole
end

local function merge_tests(parts, options)
  local output, results = require "graze.runner.output", require "graze.runner.results"
  local whole = joined(parts, { "results", "claims", "written" })
  for _, part in ipairs(parts) do
    whole.seconds = math.max(whole.seconds, part.seconds)
  end
  whole.results = results.distinct(whole.results)
  if #whole.results == 0 then
    check.refuse("no specs found in any shard")
  end
  require("graze.runner.claims").settle(whole)
  return output.finish(whole, options, ", from " .. text.count(#parts, "shard"))
end

local function merge_sweeps(parts, options)
  local lists = { "samples", "boundaries", parts[1].searched and "searched" }
  return require("graze.sweep.output").finish(joined(parts, lists), options)
end

local function run(options, operands)
  require("graze.runner.output").prepare(options)
  require("graze.sweep.output").prepare(options)
  local parts = shards.load_all(operands)
  local command = parts[1].command
  for _, name in ipairs(FLAGS_OF[command == "test" and "sweep" or "test"]) do
    if options[name] then
      check.refuse("--%s is not for the results of graze %s", name, command)
    end
  end
  return (command == "test" and merge_tests or merge_sweeps)(parts, options)
end

---@type graze.Command
return {
  summary = "join the shards of a suite or a sweep",
  description = [[
Reads the files that --results wrote for the shards of one "graze test" or "graze sweep", and
reports as one run on one machine would have. A shard that is missing, given twice, cut off or
from another suite is an error.]],
  operands = { { name = "FILE", repeated = true } },
  flags = {
    { name = "junit", value = "FILE", help = "write a suite's JUnit XML" },
    { name = "report", value = "DIR", help = "write a suite's HTML report, DIR/index.html" },
    { name = "csv", value = "FILE", help = "write a sweep's CSV" },
    { name = "svg", value = "FILE", help = "draw a sweep's plot" },
  },
  examples = { "graze merge results/*.json --junit junit.xml --report report" },
  run = run,
}

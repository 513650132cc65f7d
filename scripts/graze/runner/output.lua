---The end of `graze test` and of `graze merge`: the files that were asked for, and the summary.
local check = require "graze.util.check"
local junit = require "graze.runner.junit"
local path = require "graze.util.path"
local results = require "graze.runner.results"
local shards = require "graze.runner.shards"
local terminal = require "graze.runner.terminal"

local output = {}

---Before any spec runs: makes the paths absolute, since busted's -C changes folder, and removes
---what an earlier run left there.
---@param options { junit: string?, report: string?, results: string? }
function output.prepare(options)
  for _, name in ipairs { "junit", "report", "results" } do
    options[name] = options[name] and path.absolute(options[name])
  end
  shards.discard(options.junit)
  shards.discard(options.results, true)
  shards.discard(options.report and path.join(options.report, "index.html"))
end

---@param outcome graze.TestResults
---@param options { junit: string?, report: string?, results: string?, jobs: integer? }
---@param note string? follows the totals
---@return integer status
function output.finish(outcome, options, note)
  terminal.summary(outcome, note)
  if options.results then
    shards.save(options.results, outcome)
  end
  if options.junit then
    shards.write(options.junit, junit.xml(outcome))
  end
  if options.report then
    local page = require("graze.runner.report").write(outcome, options.report, options.jobs)
    io.stdout:write("Report: ", path.shown(page), "\n")
  end
  if outcome.shard.count == 1 and results.count(outcome.results).pending == #outcome.results then
    check.refuse("every spec is pending, so nothing was checked")
  end
  return results.all_well(outcome.results) and 0 or 1
end

return output

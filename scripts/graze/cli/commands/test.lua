local check = require "graze.util.check"
local flags = require "graze.cli.flags"
local shards = require "graze.runner.shards"
local system = require "graze.system"

local DEFAULT_TIMEOUT = 60

local function refuse_empty(def, options)
  local paths = table.concat(def.settings.ROOT, ", ")
  if #def.files == 0 then
    check.refuse('no specs found in %s: a spec file is named like "crate_spec.lua"', paths)
  elseif options.filter then
    check.refuse('no specs found in %s with "%s" in their names', paths, options.filter)
  end
  check.refuse("no specs found in %s", paths)
end

local function list(def, options)
  local results, text = require "graze.runner.results", require "graze.util.text"
  local specs, status = {}, 0
  def.whole = true
  for _, listing in ipairs(require("graze.runner.run").list(def)) do
    if listing.problem then
      io.stderr:write("graze: ", listing.file, ": ", listing.problem, "\n")
      status = 1
    end
    for _, spec in ipairs(listing.specs) do
      specs[#specs + 1], spec.file = spec, listing.file
    end
  end
  if #specs == 0 and status == 0 then
    refuse_empty(def, options)
  end
  results.sort(specs)
  for _, spec in ipairs(specs) do
    io.stdout:write(text.printable(results.place(spec) .. ": " .. spec.name), "\n")
  end
  return status
end

local function note_for(def)
  local shard, settings = def.shard, def.settings
  return (shard.count > 1 and (", shard %d/%d"):format(shard.index, shard.count) or "")
    .. (settings["shuffle-tests"] and (", shuffled with --seed=%s"):format(settings.seed) or "")
end

local function run(options, operands)
  local discover, host = require "graze.runner.discover", require "graze.runner.host"
  local output, terminal = require "graze.runner.output", require "graze.runner.terminal"
  output.prepare(options)
  local settings = host.configure(options.passed, operands)
  local files, folders = discover.specs(settings)
  ---@type graze.test.RunDef
  local def = {
    settings = settings, files = files, filter = options.filter, update = options.update,
    jobs = options.jobs or system.cpu_count(), timeout = options.timeout or DEFAULT_TIMEOUT,
    shard = options.shard or shards.WHOLE,
  }
  if options.list or settings.list then
    if options.shard then
      check.refuse("--list shows the whole suite, and takes no --shard")
    end
    return list(def, options)
  end
  local on_file = options.quiet and function() end or terminal.file
  local outcome = require("graze.runner.run").suite(def, on_file) or refuse_empty(def, options)
  ---@cast outcome graze.TestResults
  if not options.filter and not host.is_filtered(settings) then
    outcome.stored = discover.goldens(files, folders)
  end
  require("graze.runner.claims").settle(outcome)
  return output.finish(outcome, options, note_for(def))
end

---@type graze.Command
return {
  summary = "run busted specs",
  description = [[
Runs busted on the given spec files, and on the *_spec.lua files in and below the given folders
(by default, the current one). Finding no spec is an error.

Specs run in worker processes. One that crashes, hangs or calls os.exit fails, and the others
still run.]],
  operands = { { name = "PATH", optional = true, repeated = true } },
  passed = "BUSTED_FLAG",
  flags = {
    { name = "update", help = "write the goldens that are missing or differ" },
    { name = "filter", value = "TEXT", help = "run only the specs with TEXT in their full names" },
    { name = "jobs", value = "N", parse = flags.count,
      help = "run N workers at once (default: one for each core)" },
    { name = "shard", value = "I/N", parse = shards.parse,
      help = "run the Ith of N equal parts of the suite" },
    { name = "timeout", value = "S", parse = flags.seconds,
      help = ("fail a spec after S seconds (default: %d; 0 for never)"):format(DEFAULT_TIMEOUT) },
    { name = "junit", value = "FILE", help = "write JUnit XML" },
    { name = "report", value = "DIR", help = "write an HTML report, DIR/index.html" },
    { name = "results", value = "FILE", help = "write this shard's results, for graze merge" },
    { name = "list", help = "print the specs' names, and run none" },
    { name = "quiet", help = "print only the failures and the totals" },
  },
  examples = {
    "graze test",
    'graze test crane_spec.lua --filter "clears the wall" --update',
    "graze test --shard 2/8 --results results/2.json -- --exclude-tags=slow",
  },
  run = run,
}

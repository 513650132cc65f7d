local check = require "graze.util.check"
local files = require "graze.util.files"
local flags = require "graze.cli.flags"
local model_flags = require "graze.cli.model_flags"
local params = require "graze.scenario.params"
local path = require "graze.util.path"
local shards = require "graze.runner.shards"

local EXIT_CLASH = 1
local METRES = { um = 1e-6, mm = 1e-3, cm = 1e-2, m = 1, ["in"] = 0.0254 }

local function length(word)
  local digits, unit = word:match("^(.-[%d.])%s*(%a+)$")
  local number = params.to_number(METRES[unit] and digits or word)
  return number and number >= 0 and { value = number * (METRES[unit] or 1), metres = METRES[unit] }
    or nil, "a length, 0 or more, such as 0.002 or 2mm"
end

local FLAGS = {
  { name = "tolerance", value = "D", parse = length,
    help = "a contact no deeper is a touch (default: 0; with --clips, 1% of the model's size)" },
  { name = "clearance", value = "D", parse = length, help = "also list parts that are nearer" },
  { name = "clips", help = "play each clip, and rank what goes deeper than in the bind pose" },
  { name = "clip", value = "NAME", repeated = true, help = "the same, for these clips or globs" },
  { name = "joints", help = "hold the creases of a skin's joints to the tolerance too" },
  { name = "baseline", value = "FILE", help = "fail only for what is new, or worse than there" },
  { name = "update", help = "write the baseline" },
  { name = "csv", value = "FILE", help = 'write every finding as CSV; "-" prints it' },
  { name = "junit", value = "FILE", help = "write the clashes as JUnit XML" },
  { name = "report", value = "DIR", help = "write a page, with a picture of each clash" },
  { name = "pictures", value = "N", parse = flags.count,
    help = "picture at most N findings in the report (default: 100)" },
  { name = "view", help = "look through the findings in a window" },
  { name = "all", help = "print every finding, and the touches" },
  { name = "jobs", value = "N", parse = flags.count, help = "use N processes, not one a core" },
}
table.move(model_flags, 1, #model_flags, #FLAGS + 1, FLAGS)

local function check_options(options, file)
  local real_path, taken = require("graze.system").real_path, {}
  options.clips = options.clips or options.clip[1] ~= nil
  if not require("graze.model.formats").knows(file) and path.extension(file) == "lua" then
    check.refuse("%s is a scenario, and graze clash takes a model file", file)
  elseif options.update and not options.baseline then
    check.refuse("--update needs --baseline FILE")
  elseif options.clearance and options.clips then
    check.refuse("--clearance is for a model at rest, and does not go with --clips")
  elseif options.clearance and options.clearance.value == 0 then
    check.refuse("--clearance must be greater than 0")
  elseif options.joints and not options.clips then
    check.refuse("--joints needs --clips")
  elseif options.pictures and not options.report then
    check.refuse("--pictures needs --report")
  elseif options.report and (files.kind(options.report) or "folder") ~= "folder" then
    check.refuse("--report %s is not a folder", options.report)
  end
  taken[real_path(file) or file] = "the model"
  for _, flag in ipairs { "baseline", "csv", "junit" } do
    local output = options[flag]
    local real = output and (real_path(output) or path.absolute(output))
    if output and files.kind(path.folder(output)) ~= "folder" then
      check.refuse("--%s %s: there is no folder %s", flag, output, path.folder(output))
    elseif taken[real] then
      check.refuse("--%s %s would be written over %s", flag, output, taken[real])
    end
    taken[real or flag] = "that of --" .. flag
  end
  shards.protect(options.baseline)
  shards.discard(options.csv ~= "-" and options.csv or nil)
  shards.discard(options.junit)
  shards.discard(options.report and path.join(options.report, "index.html"))
end

local function run(options, operands)
  local baseline, tables = require "graze.clash.baseline", require "graze.clash.tables"
  local file = operands[1]
  check_options(options, file)
  local stored = options.baseline and baseline.read(options.baseline, options)
  local result = require("graze.clash").find(file, options)
  if stored then
    baseline.compare(result, stored)
  end
  local notes = options.csv == "-" and io.stderr or io.stdout
  if options.csv == "-" then
    io.stdout:write(table.concat(tables.csv(result)))
  else
    require("graze.clash.terminal")(result, options.all)
  end
  if options.update then
    shards.write(options.baseline, baseline.text(result))
    notes:write("Wrote the baseline ", options.baseline, ".\n")
  end
  if options.csv and options.csv ~= "-" then
    shards.write(options.csv, tables.csv(result))
  end
  if options.junit then
    shards.write(options.junit, tables.junit(result))
  end
  if options.report then
    notes:write("The report is ", require("graze.clash.report")(result, options), ".\n")
  end
  if options.view then
    require("graze.cli.view_flags").require_viewer()
    require("graze.clash.pictures").view(result, options)
  end
  return not options.update and require("graze.clash").count_failures(result) > 0 and EXIT_CLASH
    or 0
end

---@type graze.Command
return {
  summary = "list the parts of a model that clash",
  description = [[
Lists a model's clashes, deepest first, apart from the parts that only touch. With --clips it plays
each animation, and ranks what goes deeper than in the bind pose. The status is 1 for any clash or,
with a baseline, for one that is new or worse.]],
  operands = { { name = "FILE" } },
  flags = FLAGS,
  examples = {
    "graze clash gearbox.step --clearance 0.5mm --report clashes",
    "graze clash hero.glb --clips --baseline hero.clashes --update",
  },
  run = run,
}

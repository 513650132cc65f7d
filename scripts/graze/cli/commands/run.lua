local check = require "graze.util.check"
local files = require "graze.util.files"
local flags = require "graze.cli.flags"
local interrupt = require "graze.util.interrupt"
local path = require "graze.util.path"
local view = require "graze.cli.view_flags"

local EXIT_CONTACT = 1

local FLAGS = {
  {
    name = "set", value = "NAME=VALUE", parse = flags.assignment, repeated = true,
    help = "set one of the scenario's parameters; may be repeated",
  },
  { name = "duration", value = "S", parse = flags.seconds, help = "run for S simulated seconds" },
  { name = "log", value = "FILE", help = 'save the log as JSON Lines; "-" is standard output' },
  { name = "fail-on-contact", help = "exit with status 1 if any contact begins" },
  { name = "quiet", help = "print the summary, but not the events" },
  { name = "stats", help = "print counts and times for each stage" },
  { name = "threads", value = "N", parse = flags.threads, help = "use N threads, not one a core" },
  { name = "cell-size", value = "SIZE", parse = flags.positive, help = "fix the grid's cell size" },
  { name = "timeout", value = "S", parse = flags.positive, help = "give up after S real seconds" },
}

table.move(view.list, 1, #view.list, #FLAGS + 1, FLAGS)

---A mistake in a path should not wait for the end of a long run.
local function check_destination(what, file, scene)
  local real_path = require("graze.system").real_path
  if files.kind(file) == "folder" then
    check.refuse("cannot save %s: %s is a folder", what, file)
  elseif files.kind(path.folder(file)) ~= "folder" then
    check.refuse("cannot save %s: there is no folder %s", what, path.folder(file))
  elseif files.kind(file) == "file" and real_path(file) == real_path(scene) then
    check.refuse("cannot save %s over the scenario, %s", what, file)
  end
  require("graze.runner.shards").protect(file)
end

local function save(log, file)
  if file == "-" then
    io.stdout:write(table.concat(log:lines(), "\n"), "\n")
  else
    log:save(file)
  end
end

local function run(options, operands)
  local printer = require "graze.cli.printer"
  local scenario = require "graze.scenario"
  local started = require("graze.system").clock()
  local scene, texts = operands[1], flags.texts_of(options.set)
  if options.timeout then
    interrupt.set_timeout(options.timeout)
  end
  if options.log and options.log ~= "-" then
    check_destination("the log", options.log, scene)
  end
  if options.screenshot then
    check_destination("the picture", options.screenshot, scene)
  end
  local output = printer.new(options.log == "-" and io.stderr or io.stdout, options.quiet)

  local function open(params)
    local overrides =
      { duration = options.duration, threads = options.threads, cell_size = options.cell_size }
    return scenario.load(scene, { params = params, texts = texts, world = overrides })
  end

  local world
  if view.wanted(options) then
    world = view.run(options, open, scene)
  else
    world = open()
    output:run(world)
  end
  output:events(world.log)
  if options.log then
    save(world.log, options.log)
  end
  output:summary(world.log, require("graze.system").clock() - started)
  if options.stats then
    output:stats(world:stats())
  end
  if options.fail_on_contact and output:failure(world.log) then
    return EXIT_CONTACT
  elseif options.fail_on_contact then
    require("graze.testing.judge").require_any_tested(world.log, {})
  end
  return 0
end

---@type graze.Command
return {
  summary = "run a scenario, and print its events",
  description = [[
Runs a scenario, which is a Lua file that returns a world, and prints its events and a summary.
It opens no window unless asked.]],
  operands = { { name = "SCENE" } },
  flags = FLAGS,
  examples = {
    "graze run scenes/drop.lua --set speed=3",
    "graze run scenes/crowd.lua --quiet --stats --log crowd.jsonl",
  },
  run = run,
}

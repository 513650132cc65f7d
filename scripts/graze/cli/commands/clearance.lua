local check = require "graze.util.check"
local files = require "graze.util.files"
local flags = require "graze.cli.flags"
local path = require "graze.util.path"
local shards = require "graze.runner.shards"
local text = require "graze.util.text"

local MOST_CURVES = 5
local COLUMNS = {
  "a", "b", "distance", "time", "allowed", "a_x", "a_y", "a_z", "b_x", "b_y", "b_z",
}

local function run_with_progress(world, last)
  local worlds = require "graze.world"
  local steps = world.duration and worlds.last_step(world) + 1
  local bar <close> = require("graze.util.progress").new(2 * (steps or 0), "steps")
  local observer = steps and worlds.observe(world, function()
    bar:update(world.log.steps + (last and steps or 0))
  end)
  world:run()
  return observer and observer:cancel()
end

local function csv_of(found)
  local csv = require "graze.util.csv"
  local rows = { csv.row(COLUMNS) }
  for i, pair in ipairs(found) do
    local fields = { pair.a, pair.b, pair.distance, pair.time, pair.allowed }
    table.move(pair.point_a, 1, 3, #fields + 1, fields)
    rows[i + 1] = csv.row(table.move(pair.point_b, 1, 3, #fields + 1, fields))
  end
  return rows
end

---The nearest few that have something to show: they move, and are not meant to touch.
local function pairs_to_plot(found)
  local chosen = {}
  for _, pair in ipairs(found) do
    chosen[#chosen + 1] = pair.moves and not pair.allowed and pair or nil
  end
  return { table.unpack(chosen[1] and chosen or found, 1, MOST_CURVES) }
end

local function svg_of(def, found)
  local curves, list = require "graze.clearance.curves", {}
  for i, pair in ipairs(pairs_to_plot(found)) do
    list[i] = curves.new(pair.a .. ", " .. pair.b, { pair.numbers[1] }, { pair.numbers[2] })
    list[i].closest = pair
  end
  local world = require("graze.clearance.study").load(def.scene, def.load, function(made)
    curves.follow(list, made)
  end)
  return curves.svg(list, world:run(), {
    title = path.base(def.scene), width = 900,
    subtitle = #list == 1 and "the distance of " .. list[1].name
      or ("the %d nearest of the pairs that move"):format(#list),
  })
end

local function print_table(found, log)
  local rows = { { "distance", "at", "a", "b", "" } }
  for i, pair in ipairs(found) do
    rows[i + 1] = {
      text.number(pair.distance), pair.moves and text.number(pair.time) .. " s" or "always",
      text.printable(pair.a), text.printable(pair.b), pair.allowed and "allowed" or "",
    }
  end
  io.stdout:write(table.concat(text.columns(rows), "\n"), "\n\n",
    ("%s over %s s%s\n"):format(text.count(#found, "pair"), text.number(log.time),
      log.continuous and "" or ", at the steps alone: the world is not continuous"))
  local nearest = pairs_to_plot(found)[1]
  io.stdout:write(("see %s with: %s\n"):format(text.printable(nearest.a .. " and " .. nearest.b),
    require("graze.testing.evidence").command(log, nearest.time)))
end

---Refuses what would leave a pair out unnoticed. An ignored one was left out on purpose.
local function check_measured(log, found, between)
  local judge = require "graze.testing.judge"
  if between then
    judge.require_tested(log, between[1], between[2])
    judge.require_no_doubt(log, between[1], between[2])
  else
    judge.require_any_tested(log, {}, true)
  end
  judge.require_shapes(log)
  if not found[1] then
    check.refuse("there is no pair of different bodies to measure")
  end
end

local function run(options, operands)
  local scene = operands[1]
  if files.kind(scene) ~= "file" then
    check.refuse("no such scenario: %s%s", scene, files.suggest(scene))
  end
  local def = {
    scene = scene, between = options.between, run = run_with_progress,
    load = { texts = flags.texts_of(options.set), world = { duration = options.duration } },
  }
  shards.discard(options.csv ~= "-" and options.csv or nil)
  shards.discard(options.svg)
  local found, world = require("graze.clearance.study").run(def)
  check_measured(world.log, found, options.between)
  if options.svg then
    shards.write(options.svg, svg_of(def, found))
  end
  if options.csv == "-" then
    io.stdout:write(table.concat(csv_of(found)))
    return
  elseif options.csv then
    shards.write(options.csv, csv_of(found))
  end
  print_table(found, world.log)
end

---@type graze.Command
return {
  summary = "list each pair's closest approach",
  description = [[
Prints how near each pair of bodies comes in a scenario, and when, nearest first. It needs no
clearance rule, and counts what happens between steps. Ignored pairs are left out.]],
  operands = { { name = "SCENE" } },
  flags = {
    { name = "between", value = "A B", count = 2, help = "only the pairs between two selectors" },
    { name = "set", value = "NAME=VALUE", parse = flags.assignment, repeated = true,
      help = "set one of the scenario's parameters; may be repeated" },
    { name = "duration", value = "S", parse = flags.seconds,
      help = "run for S seconds, not the scenario's duration" },
    { name = "csv", value = "FILE", help = 'write CSV; "-" prints it in place of the table' },
    { name = "svg", value = "FILE", help = "plot the nearest pairs' distance against time" },
  },
  examples = { "graze clearance cell.lua --between 'arm/*' fence --svg fence.svg" },
  run = run,
}

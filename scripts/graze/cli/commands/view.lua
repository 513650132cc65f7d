local check = require "graze.util.check"
local model_flags = require "graze.cli.model_flags"
local run_command = require "graze.cli.commands.run"
local view = require "graze.cli.view_flags"

local FLAGS = { { name = "clip", value = "NAME", help = "play this clip of a model" } }
table.move(model_flags, 1, #model_flags, #FLAGS + 1, FLAGS)
local MODEL_FLAG_COUNT = #FLAGS

local SCENARIO_FLAGS = { set = true, duration = true }
for _, flag in ipairs(run_command.flags) do
  FLAGS[#FLAGS + 1] = SCENARIO_FLAGS[flag.name] and flag or nil
end
for _, flag in ipairs(view.list) do
  FLAGS[#FLAGS + 1] = flag.name ~= "view" and flag or nil
end

local function run(options, operands)
  local file = operands[1]
  options.view = not (options.screenshot or options.frames) or nil
  if not require("graze.model.formats").knows(file) then
    for i = 1, MODEL_FLAG_COUNT do
      if view.is_given(options[FLAGS[i].name]) then
        check.refuse("--%s is for a model, and %s is a scenario", FLAGS[i].name, file)
      end
    end
    options.quiet = true
    return run_command.run(options, operands)
  elseif options.set[1] or options.duration then
    check.refuse("--set and --duration are for a scenario, and %s is a model", file)
  end
  view.wanted(options)
  require("graze.runner.shards").protect(options.screenshot)
  view.run_model(options, file)
  return 0
end

---@type graze.Command
return {
  summary = "open a model or a scenario in the viewer",
  description = [[
Opens a model file or a scenario in a window. A model comes with its contacts, deepest first, and
its tree of parts. With --screenshot or --frames it needs no display.]],
  operands = { { name = "FILE" } },
  flags = FLAGS,
  examples = {
    "graze view gearbox.step",
    "graze view gearbox.step --isolate shaft housing --section x --screenshot shaft.png",
    "graze view hero.glb --clip Salute",
  },
  run = run,
}

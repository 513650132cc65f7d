local check = require "graze.util.check"
local flags = require "graze.cli.flags"
local text = require "graze.util.text"

local RECORDING_FLAGS = { "model", "columns", "hold", "angles", "rotation", "unit", "time_unit",
  "start" }

local function list_of(word)
  local list = {}
  for item in (word .. ","):gmatch("([^,]*),") do
    local field, column = item:match("^([^=]+)=(.*)$")
    list[field or #list + 1] = field and (math.tointeger(tonumber(column)) or column) or item
  end
  return list
end

local function summarise(file, options)
  local packages = require("graze.view.model").packages(options.package)
  local import = { up = options.up, packages = packages }
  local given, recordings = { scale = options.scale }, require "graze.inspect.recording"
  local is_recording = recordings.is_one(file)
  for _, name in ipairs(RECORDING_FLAGS) do
    given[name] = name ~= "model" and options[name] or nil
    if options[name] and not is_recording then
      check.refuse("--%s is for a recording, such as a CSV file", (name:gsub("_", "-")))
    end
  end
  if is_recording then
    return recordings.summarise(file, given, options.model, import)
  end
  import.scale = options.scale
  return require "graze.inspect.summary"(file, import)
end

local function run(options, operands)
  local read, summary = pcall(summarise, operands[1], options)
  if not read then
    check.refuse("%s", summary)
  elseif options.json then
    io.stdout:write(require("graze.util.json").encode(summary, { "file", "format", "name" }), "\n")
    return 0
  end
  for _, line in ipairs(require("graze.inspect.describe")(summary)) do
    io.stdout:write(text.printable(line), "\n")
  end
  return 0
end

---@type graze.Command
return {
  summary = "describe a mesh, model or recording",
  description = [[
Lists the parts, triangles, bounds, joints and clips of an OBJ, STL, PLY, OFF, glTF, Collada, URDF,
STEP or 3MF file, as world:import would place it. Says which parts are solid, what was closed to
make them so, and which are in doubt. Shows where its holes and its degenerate and
self-intersecting triangles are, and gives a hint when its units look wrong.

For a CSV file or a ROS trajectory, shows how each column will be read, and what is in doubt. The
flags from --columns on are the options of graze.motion.csv and model:replay.]],
  operands = { { name = "FILE" } },
  flags = {
    { name = "scale", value = "N", parse = flags.positive, help = "scale it first" },
    { name = "up", value = "AXIS", choices = { "x", "y", "z" }, help = "the file's up axis" },
    {
      name = "package", value = "[NAME=]DIR", repeated = true,
      help = "where a URDF's package is, or a folder to search for it",
    },
    { name = "json", help = "print one JSON object" },
    { name = "model", value = "FILE", help = "the URDF whose joints a recording drives" },
    {
      name = "columns", value = "LIST", parse = list_of,
      help = "FIELD=COLUMN,... or every column's field in order",
    },
    { name = "hold", value = "LIST", parse = list_of, help = "what it is not meant to drive" },
    { name = "angles", value = "UNIT", choices = { "degrees", "radians" }, help = "of its angles" },
    {
      name = "rotation", value = "FORM", choices = { "rpy", "vector", "abc" },
      help = "what three angles mean",
    },
    { name = "unit", value = "UNIT", help = "convert its lengths to this" },
    { name = "time-unit", value = "UNIT", choices = { "s", "ms", "us", "ns" },
      help = "of its times" },
    {
      name = "start", value = "TIME", help = 'its time at which the motion begins, or "first"',
      parse = function(word)
        return tonumber(word) or word
      end,
    },
  },
  examples = { "graze inspect arm.urdf", "graze inspect bracket.stl --scale 0.001",
    "graze inspect log.csv --model arm.urdf" },
  run = run,
}

local flags = require "graze.flags"
local text = require "graze.text"

local function packages_of(words)
  local packages = {}
  for _, word in ipairs(words or {}) do
    local name, folder = word:match("^([^=/]+)=(.+)$")
    packages[name or #packages + 1] = folder or word
  end
  return packages
end

local function run(options, operands)
  local surveyed, survey = pcall(require "graze.inspect.survey", operands[1],
    { scale = options.scale, up = options.up, packages = packages_of(options.package) })
  if not surveyed then
    flags.refuse("%s", survey)
  elseif options.json then
    io.stdout:write(require("graze.json").encode(survey, { "file", "format", "name" }), "\n")
    return 0
  end
  for _, line in ipairs(require("graze.inspect.describe")(survey)) do
    io.stdout:write(text.printable(line), "\n")
  end
  return 0
end

---@type graze.Command
return {
  summary = "describe a mesh or model",
  description = [[
Lists the parts, triangles, bounds, joints and clips of an OBJ, STL, PLY, OFF, glTF, Collada or URDF
file, as world:import would place it. Shows where its holes and its degenerate and self-intersecting
triangles are, and gives a hint when its units look wrong.]],
  operands = { { name = "FILE" } },
  flags = {
    { name = "scale", value = "N", parse = flags.positive, help = "scale it first" },
    { name = "up", value = "AXIS", choices = { "x", "y", "z" }, help = "the file's up axis" },
    {
      name = "package", value = "[NAME=]DIR", repeated = true,
      help = "where a URDF's package is, or a folder to search for it",
    },
    { name = "json", help = "print one JSON object" },
  },
  examples = { "graze inspect arm.urdf", "graze inspect bracket.stl --scale 0.001" },
  run = run,
}

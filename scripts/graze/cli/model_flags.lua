---The flags of the commands that open a model file with no script.
local flags = require "graze.cli.flags"

---@type graze.Flag[]
return {
  { name = "ignore", value = "PART", repeated = true,
    help = "leave out the parts with this name or glob; may be repeated" },
  { name = "scale", value = "FACTOR", parse = flags.positive,
    help = "scale the model to metres, as by 0.001 for a mesh in millimetres" },
  { name = "solid", value = "WHETHER", choices = { "yes", "no" },
    help = "whether parts with large holes have an inside" },
  { name = "up", value = "AXIS", choices = { "x", "y", "z" }, help = "the file's up axis" },
  { name = "package", value = "[NAME=]DIR", repeated = true,
    help = "where a URDF's package is, or a folder to search for it" },
  { name = "srdf", value = "FILE", help = "leave out the pairs of links that this SRDF disables" },
  { name = "deflection", value = "D", parse = flags.positive,
    help = "how far a STEP file's triangles may lie from its surfaces, in metres" },
}

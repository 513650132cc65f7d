---Model files: read as blueprints, and then spawned as bodies or flattened into one mesh.
local blueprint = require "graze.model.blueprint"
local check = require "graze.util.check"
local formats = require "graze.model.formats"
local path = require "graze.util.path"
local scenario = require "graze.scenario"
local shapes = require "graze.model.shapes"
local source = require "graze.scenario.source"

local model = {}

---@param value any
---@param what string
---@return graze.Point
function model.check_scale(value, what)
  local scale = type(value) == "table" and check.point(value, what)
    or { check.number(value, what), value, value }
  for _, factor in ipairs(scale) do
    check.that(factor ~= 0, factor, what, "other than 0")
  end
  return scale
end

local function check_packages(value, what)
  local folders = type(value) == "string" and { value } or check.table(value, what)
  for _, folder in pairs(folders) do
    check.string(folder, "each folder in " .. what)
  end
  return folders
end

---Those that go to world:spawn are checked there.
local IMPORT_OPTIONS = {
  name = check.string,
  position = check.any,
  rotation = check.any,
  parent = check.any,
  tags = check.any,
  color = check.any,
  solid = check.boolean,
  self_collision = check.boolean,
  scale = model.check_scale,
  up = check.one_of { "x", "y", "z" },
  packages = check_packages,
  srdf = check.string,
  segments = check.integer,
  deflection = check.positive,
  limits = check.boolean,
  clips = check.boolean,
  adjacent = check.boolean,
  visual_only = check.one_of { "use", "skip" },
}

---@param options table?
---@return table
function model.check_options(options)
  return check.options(options, "world:import", IMPORT_OPTIONS)
end

---@param file string
---@param options table those of world:import, checked
---@return graze.Blueprint
function model.read(file, options)
  local format = formats.model(file)
    or { name = path.extension(file):upper(), reader = "graze.model.objects" }
  if not format.reader then
    source.fail({ file = file }, "graze can't read %s: %s", format.name, format.advice)
  elseif options.srdf and format.name ~= "URDF" then
    check.fail("srdf belongs with a URDF, not with %s", path.shown(file))
  elseif options.deflection and format.name ~= "STEP" and format.name ~= "URDF" then
    check.fail("deflection belongs with STEP, and %s has its triangles already", path.shown(file))
  end
  local plan = blueprint.new(file, format.name, options)
  require(format.reader)(plan)
  return plan
end

---All the parts of a model at rest, as one mesh.
---@param file string
---@param options table those of graze.mesh.load
---@return graze.Mesh
function model.flatten(file, options)
  local scale = options.scale and model.check_scale(options.scale, "scale")
  local plan = model.read(file, { scale = scale, up = options.up, deflection = options.deflection,
    visual_only = options.visual_only, clips = false })
  for _, node in ipairs(plan.nodes) do
    if node.visual_only then
      source.fail(node.place, 'the link %s has a <visual> but no <collision>, so the mesh would '
        .. 'lack it: give visual_only = "use" or "skip"', source.quote(node.name))
    end
  end
  return shapes.flatten(plan)
end

---A mesh that a model is made of, from a file of any format.
---@param file string
---@param options table? those of graze.mesh.load
---@return graze.Mesh
function model.load_part(file, options)
  if formats.model(file) then
    return model.flatten(file, options or {})
  end
  local mesh = formats.read_mesh(file, options and { scale = options.scale, up = options.up })
  source.note(file, mesh.hash)
  return mesh
end

---@param world graze.World
---@param file string
---@param options table?
---@return graze.Model
function model.import(world, file, options)
  options = model.check_options(options)
  local assets <close> = source.watch()
  local plan = model.read(scenario.resolve(file), options)
  local scale = options.scale or { 1, 1, 1 }
  if #plan.joints > 0 and (scale[1] ~= scale[2] or scale[1] ~= scale[3]) then
    check.fail("scale must be one number for a robot with joints")
  end
  local spawned = require("graze.model.instance").spawn(world, plan)
  assets:record(world)
  return spawned
end

return model

---Model files: read as blueprints, and then spawned as bodies or flattened into one mesh.
local blueprint = require "graze.model.blueprint"
local check = require "graze.check"
local core = require "graze.core"
local formats = require "graze.model.formats"
local path = require "graze.path"
local scenario = require "graze.scenario"
local shapes = require "graze.model.shapes"
local source = require "graze.source"

local model = {}

local function check_scale(value, what)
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
  scale = check_scale,
  up = check.one_of { "x", "y", "z" },
  packages = check_packages,
  srdf = check.string,
  segments = check.integer,
  limits = check.boolean,
  clips = check.boolean,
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
  local extension = path.extension(file)
  local format = formats[extension] or { name = extension:upper(), reader = "graze.model.objects" }
  if not format.reader then
    source.fail({ file = file }, "graze can't read %s: %s", format.name, format.advice)
  elseif options.srdf and format.name ~= "URDF" then
    check.fail("srdf belongs with a URDF, not with %s", path.shown(file))
  end
  local plan = blueprint.new(file, format.name, options)
  require(format.reader)(plan)
  return plan
end

---All the parts of a model at rest, as one mesh.
---@param file string
---@param options { scale: number|graze.Point?, up: string? }
---@return graze.Mesh
function model.flatten(file, options)
  local scale = options.scale and check_scale(options.scale, "scale")
  return shapes.flatten(model.read(file, { scale = scale, up = options.up, clips = false }))
end

---A mesh that a model is made of, from a file of any format.
---@param file string
---@param up string?
---@return graze.Mesh
function model.load_part(file, up)
  if formats[path.extension(file)] then
    return model.flatten(file, { up = up })
  end
  local mesh = core.mesh.load(file)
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

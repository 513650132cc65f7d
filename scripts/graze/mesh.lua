---graze.mesh: primitives, meshes from numbers, and meshes from files.
local check = require "graze.util.check"
local core = require "graze.arity"
local formats = require "graze.model.formats"
local scenario = require "graze.scenario"
local system = require "graze.system"

local mesh = {}
for name, make in pairs(core.mesh) do
  mesh[name] = make
end

---Meshes by their file's contents and options. Loading one again shares its tree too.
local loaded = check.shared("meshes", { __mode = "v" })

local function check_scale(value, what)
  return type(value) == "table" and check.point(value, what) or check.number(value, what)
end

local LOAD_OPTIONS = { scale = check_scale, up = check.one_of { "x", "y", "z" },
  deflection = check.positive, visual_only = check.one_of { "use", "skip" } }

---@param file string
---@param options table
---@return graze.Mesh
local function read(file, options)
  if formats.model(file) then
    return require("graze.model").flatten(file, options)
  end
  check.that(not options.deflection, options.deflection, "deflection", "left out, except for STEP")
  check.that(not options.visual_only, options.visual_only, "visual_only", "left out, but for URDF")
  local status = system.status(file)
  if not status or status.kind ~= "file" or status.size > 1 << 30 then
    return formats.read_mesh(file, options)
  end
  local json = require "graze.util.json"
  local key = json.encode { file, check.ok(system.hash_file(file)), options }
  local result = loaded[key] or formats.read_mesh(file, options)
  loaded[key] = result
  return result
end

---@param path string
---@param options { scale: number|graze.Point?, up: "x"|"y"|"z"?, deflection: number? }?
---@return graze.Mesh
function mesh.load(path, options)
  options = check.options(options, "graze.mesh.load", LOAD_OPTIONS)
  local file = scenario.resolve(path)
  local result = read(file, options)
  -- A model's reader has already recorded its files as assets, by the hashes of their bytes.
  scenario.add_asset(file, not formats.model(file) and result.hash or nil, result)
  return result
end

return check.module("graze.mesh", mesh)

---graze.mesh: primitives, meshes from numbers, and meshes from files.
local check = require "graze.check"
local core = require "graze.core"
local formats = require "graze.model.formats"
local path_of = require "graze.path"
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

local LOAD_OPTIONS = { scale = check_scale, up = check.one_of { "x", "y", "z" } }

---@param file string
---@param options table
---@return graze.Mesh
local function read(file, options)
  if formats[path_of.extension(file)] then
    return require("graze.model").flatten(file, options)
  end
  local status = system.status(file)
  if not status or status.kind ~= "file" or status.size > 1 << 30 then
    return core.mesh.load(file, options)
  end
  local json = require "graze.json"
  local key = json.encode { file, check.ok(system.hash_file(file)), options }
  local result = loaded[key] or core.mesh.load(file, options)
  loaded[key] = result
  return result
end

---@param path string
---@param options { scale: number|graze.Point?, up: "x"|"y"|"z"? }?
---@return graze.Mesh
function mesh.load(path, options)
  options = check.options(options, "graze.mesh.load", LOAD_OPTIONS)
  local file = scenario.resolve(path)
  local result = read(file, options)
  -- A model's reader has entered its files by their bytes.
  scenario.add_asset(file, not formats[path_of.extension(file)] and result.hash or nil, result)
  return result
end

return check.module("graze.mesh", mesh)

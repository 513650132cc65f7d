---The parts of graze that are built only where their libraries are installed.
local files = require "graze.util.files"
local path = require "graze.util.path"
local source = require "graze.scenario.source"

local modules = {}

---By their groups in scripts/support/packages.sh.
local MODULES = {
  step = { file = "step-reader", job = "STEP", needs = "libocct-data-exchange-dev and g++",
    or_else = ", or install the package graze-step" },
  zip = { file = "zip.so", job = "3MF", needs = "libzip-dev" },
  draco = { file = "draco.so", job = "Draco compression", needs = "libdraco-dev and g++" },
  meshopt = { file = "meshopt.so", job = "meshopt compression", needs = "libmeshoptimizer-dev" },
}

---Lets the program that GRAZE_ADD_MODULE names install a group of packages: that is how scripts/run
---installs only what is used.
---@param name string
function modules.add(name)
  local builder = os.getenv("GRAZE_ADD_MODULE")
  if builder then
    os.execute(path.shell_quote(builder) .. " " .. name)
  end
end

---A module's file, beside graze's other C modules. One that is missing is added, if it can be.
---@param name "step"|"zip"|"draco"|"meshopt"
---@param place graze.Place the file that needs it
---@return string
function modules.find(name, place)
  local module = MODULES[name]
  local file = path.join(path.folder(assert(package.searchpath("graze.core", package.cpath))),
    module.file)
  if not files.kind(file) then
    modules.add(name)
  end
  if not files.kind(file) then
    source.fail(place, "this graze was built without %s: install %s, and build it again%s",
      module.job, module.needs, module.or_else or "")
  end
  return file
end

---@param name "zip"|"draco"|"meshopt"
---@param place graze.Place
---@return table
function modules.load(name, place)
  return package.loaded["graze." .. name]
    or modules.find(name, place) and (require("graze." .. name))
end

return modules

---The globals that a scenario sees: its own, so that each load starts fresh, with the calls that
---take a path starting from its folder.
local check = require "graze.util.check"
local files = require "graze.util.files"
local path = require "graze.util.path"
local system = require "graze.system"

---Modules beside the scenario run again at each load, with their parameters and assets.
local function own_require(scenario, globals)
  local loaded = {}
  return function(name)
    if loaded[name] == nil and type(name) == "string" and not (name .. "."):find("^graze%.") then
      local stem = path.join(scenario.folder, (name:gsub("%.", "/")))
      local file = files.kind(stem .. ".lua") == "file" and stem .. ".lua" or stem .. "/init.lua"
      if files.kind(file) == "file" and file ~= scenario.path then
        loaded[name] = check.ok(globals.loadfile(path.relative(file, scenario.folder)))(name, file)
        loaded[name] = loaded[name] == nil or loaded[name]
      end
    end
    if loaded[name] == nil then
      return require(name)
    end
    return loaded[name]
  end
end

local function own_io(locate)
  local own = {}
  for _, name in ipairs { "open", "lines", "input", "output" } do
    own[name] = function(file, mode, ...)
      local writes = name == "output" or name == "open" and tostring(mode):find("^[wa]")
      if mode == nil then
        return io[name](locate(file, writes))
      end
      return io[name](locate(file, writes), mode, ...)
    end
  end
  return setmetatable(check.public(own), { __index = io })
end

---@param scenario graze.Scenario
---@param find fun(name: string): string? the file that a path means, if there is one
---@return table
return function(scenario, find)
  local globals = setmetatable({}, { __index = _G })

  local function locate(name, writes)
    if type(name) ~= "string" then
      return name
    end
    local found = not writes and find(name)
    if found then
      table.insert(scenario.files, found)
    end
    return found or path.join(scenario.folder, name)
  end

  function globals.loadfile(name, mode, environment)
    return loadfile(locate(name), mode, environment or globals)
  end

  function globals.dofile(name)
    return check.ok(globals.loadfile(name))()
  end

  globals.require = own_require(scenario, globals)
  globals.io = own_io(locate)
  for name, own in pairs(globals) do -- like Lua's own, they drop surplus arguments
    globals[name] = type(own) == "function" and system.wrap(own) or own
  end
  return globals
end

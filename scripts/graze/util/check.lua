---Checks of what users pass in. Every error names the nearest caller outside this package.
local system = require "graze.system"

local check = {}

---How the chunk names of this package's files begin.
check.package_source = debug.getinfo(1, "S").source:gsub("util/check%.lua$", "")
system.set_package_source(check.package_source)

local load_file = (package.loaded["graze.program"] or {}).loadfile or loadfile

---Finds the package's other files beside this one. package.path may change, as busted changes it,
---and a file loaded by another way would pass for a user's.
local function search_package(name)
  local within = name == "graze" and "init" or name:match("^graze%.(.+)$")
  local folder = check.package_source:sub(2)
  local file = within and package.searchpath(within, folder .. "?.lua;" .. folder .. "?/init.lua")
  if file then
    return assert(load_file(file)), file
  end
end

if not debug.getregistry()["graze.searcher"] then
  debug.getregistry()["graze.searcher"] = true
  table.insert(package.searchers, 2, search_package)
end

---Raises an error at the user's file and line.
---@param format string
---@param ... any
function check.fail(format, ...)
  error(system.where() .. format:format(...), 0)
end

local Refusal = { __name = "graze.Refusal" }

function Refusal:__tostring()
  return self.message
end

---Ends the command with status 2 and a message that has no traceback.
---@param format string
---@param ... any
function check.refuse(format, ...)
  error(setmetatable({ message = format:format(...) }, Refusal))
end

---@param problem any
---@return boolean
function check.is_refusal(problem)
  return getmetatable(problem) == Refusal
end

---Returns `value`, or raises `reason` if there is none: `assert`, at the user's file and line.
---@generic T
---@param value T?
---@param reason string?
---@return T
function check.ok(value, reason)
  if not value then
    check.fail("%s", reason)
  end
  return value
end

check.describe = system.describe
check.suggest = system.suggest

---Makes the functions of a table refuse surplus arguments, and keep their caller's line even when
---they are tail-called. Those written in C get their counts from graze.arity.
---@generic T: table
---@param functions T
---@return T
function check.public(functions)
  for name, value in pairs(functions) do
    if type(value) == "function" then
      functions[name] = system.wrap(value, name)
    end
  end
  return functions
end

---A table that outlives this package, which busted loads again for each spec file.
---@param name string
---@param metatable table?
---@return table
function check.shared(name, metatable)
  local registry, key = debug.getregistry(), "graze.shared." .. name
  registry[key] = registry[key] or setmetatable({}, metatable)
  return registry[key]
end

---The string keys of a table, in byte order.
---@param map table
---@return string[]
function check.sorted_keys(map)
  local keys = {}
  for key in next, map do
    if type(key) == "string" then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, system.bytes_before)
  return keys
end

---Raises "WHAT must be EXPECTED, not VALUE" unless `holds`.
---@generic T
---@param holds any
---@param value T
---@param what string
---@param expected string
---@return T
function check.that(holds, value, what, expected)
  if not holds then
    check.fail("%s must be %s, not %s", what, expected, system.describe(value))
  end
  return value
end

---A check returns the value that it is given, or raises an error that names `what`.
---@alias graze.Check fun(value: any, what: string): any

---@type graze.Check
function check.any(value)
  return value
end

---@type graze.Check
function check.number(value, what)
  return check.that(math.type(value) and value - value == 0, value, what, "a finite number")
end

---@type graze.Check
function check.positive(value, what)
  return check.that(check.number(value, what) > 0, value, what, "greater than 0")
end

---@type graze.Check
function check.not_negative(value, what)
  return check.that(check.number(value, what) >= 0, value, what, "0 or more")
end

---@type graze.Check
function check.integer(value, what)
  local whole = math.type(value) and math.tointeger(value)
  check.that(whole, value, what, "a whole number")
  return whole
end

---@type graze.Check
function check.boolean(value, what)
  return check.that(type(value) == "boolean", value, what, "true or false")
end

---@type graze.Check
function check.string(value, what)
  return check.that(type(value) == "string", value, what, "a string")
end

---@type graze.Check
function check.table(value, what)
  return check.that(type(value) == "table", value, what, "a table")
end

---A function, or something callable such as a spy.
---@type graze.Check
function check.callable(value, what)
  local metatable = type(value) == "table" and getmetatable(value)
  local callable = type(value) == "function" or type(metatable) == "table" and metatable.__call
  return check.that(callable, value, what, "a function")
end

---A table with the keys 1 to n and no others, so that a nil in it is noticed.
---@type graze.Check
function check.list(value, what)
  check.that(type(value) == "table", value, what, "a list")
  local count = 0
  for _ in next, value do
    count = count + 1
  end
  for i = 1, count do
    if value[i] == nil then
      check.fail("%s must be a list, with no nil in it and no named fields", what)
    end
  end
  return value
end

---@type graze.Check
function check.point(value, what)
  check.that(type(value) == "table" and #value == 3, value, what, "{x, y, z}")
  for axis = 1, 3 do
    check.number(value[axis], ("%s[%d]"):format(what, axis))
  end
  return value
end

---Makes a check for one of several words.
---@param words string[]
---@return graze.Check
function check.one_of(words)
  return function(value, what)
    system.check_choice(value, what, words)
    return value
  end
end

---Checks a table of options, which may be nil, and returns a copy with the checked values.
---@param options any
---@param what string the call, such as "world:run"
---@param checks table<string, graze.Check> one for each option that is allowed
---@return table
function check.options(options, what, checks)
  local checked = {}
  if options ~= nil then
    system.check_options(options, what, check.sorted_keys(checks))
    for name, value in next, options do
      checked[name] = checks[name](value, name)
    end
  end
  return checked
end

---Raises the error for reading a field that isn't there.
---@param owner string such as "graze.mesh" or "a body"
---@param key any
---@param names string[]
function check.fail_field(owner, key, names)
  local hint = type(key) == "string" and system.suggest(key, names) or ""
  check.fail("%s has no field %s%s", owner, system.describe(key), hint)
end

---Makes it an error to read a field that a module lacks. `lazy` makes fields at their first use.
---@generic T: table
---@param name string such as "graze.mesh"
---@param module T
---@param lazy table<string, fun(): any>?
---@return T
function check.module(name, module, lazy)
  local function index(_, key)
    if lazy and lazy[key] then
      module[key] = lazy[key]()
      return module[key]
    elseif type(key) == "string" and key:sub(1, 1) ~= "_" then -- luassert probes for such names
      local names = check.sorted_keys(module)
      for lazy_name in pairs(lazy or {}) do
        names[#names + 1] = lazy_name
      end
      check.fail_field(name, key, names)
    end
  end
  return setmetatable(check.public(module), { __index = index })
end

return check

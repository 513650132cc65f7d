---Loading a scenario: its parameters, where its paths start, and the assets that it reads.
local check = require "graze.util.check"
local files = require "graze.util.files"
local params = require "graze.scenario.params"
local path = require "graze.util.path"
local random = require "graze.util.random"
local system = require "graze.system"
local traceback = require "graze.util.traceback"

local scenario = {}

---What overrides the scenario's own options.
---@class graze.WorldOverrides
---@field threads integer?
---@field duration number?
---@field cell_size number?
---@field prepare fun(world: graze.World)? is called on each world that it makes

---@class graze.LoadOptions
---@field params table<string, graze.Param>? values, which must have their defaults' types
---@field texts table<string, string>? values as `--set` takes them; `params` come first
---@field world graze.WorldOverrides?

---@class graze.Scenario
---@field path string
---@field folder string
---@field caller_folder string where a path given as a parameter starts
---@field options graze.LoadOptions
---@field params { name: string, default: graze.Param, value: graze.Param }[] in the order read
---@field given table<string, graze.Param> the values of those that were set
---@field repeatable table<string, graze.Param> the same, with paths from the current folder
---@field logged table<string, graze.Param> the values of all, without absolute paths
---@field assets table<string, string>
---@field files string[] all that it read, itself first

---`current` is the scenario whose code is running, and `last` the one whose load began last.
---@type { current: graze.Scenario?, last: graze.Scenario? }
local active = check.shared("scenario")
scenario.active = active

---The scenario whose load began last, even if that failed.
---@return graze.Scenario?
function scenario.last()
  return active.last
end

local function caller_folder()
  local file = system.where():match("^(.*):%d+: $")
  return file and files.kind(file) and path.folder(file) or "."
end

local function was_given(loading, name)
  for _, value in pairs(loading.given) do
    if value == name then
      return true
    end
  end
  return false
end

---The folders that a path may start from, in order.
local function folders_for(name, loading)
  if not loading then
    return { caller_folder(), "." }
  elseif was_given(loading, name) then
    return { loading.caller_folder, loading.folder, "." }
  end
  local caller = caller_folder()
  return { loading.folder, caller ~= "." and caller or nil }
end

local function find(name, loading, exists)
  for _, folder in ipairs(folders_for(name, loading)) do
    if (exists or files.kind)(path.join(folder, name)) then
      return path.join(folder, name)
    end
  end
end

local function check_path(name)
  check.that(type(name) == "string" and name:find("^[^\0]+$"), name, "the path", "a file's name")
end

---The file that a user's path means. In a scenario it starts from the scenario's folder, and
---elsewhere from that of the calling file, or else the current one.
---@param name string
---@param exists (fun(candidate: string): any)? for a name that stands for several files
---@return string
function scenario.resolve(name, exists)
  check_path(name)
  local found = find(name, active.current, exists)
  if not found then
    local tried = path.join(folders_for(name, active.current)[1], name)
    check.fail("cannot open %s%s", select(2, system.status(tried)), files.suggest(tried))
  end
  ---@cast found string
  if active.current then
    table.insert(active.current.files, found)
    for param, value in pairs(active.current.given) do
      if value == name and found == path.join(active.current.caller_folder, name) then
        active.current.repeatable[param] = found
      end
    end
  end
  return found
end

---The same for a file to be written, which outside a scenario starts from the current folder.
---@param name string
---@return string
function scenario.resolve_output(name)
  check_path(name)
  return path.join(active.current and active.current.folder or ".", name)
end

---What a log calls a file: its path within the scenario's folder, or else its name alone.
---@param file string
---@return string
function scenario.asset_name(file)
  local relative = active.current and path.relative(file, active.current.folder)
  return relative and relative:sub(1, 3) ~= "../" and relative or path.base(file)
end

---Enters an asset in a log's table, unless it is there. Another of the same name is "NAME (2)".
---@param assets table<string, string>
---@param name string
---@param hash string
function scenario.record_asset(assets, name, hash)
  local key, number = name, 1
  while (assets[key] or hash) ~= hash do
    number = number + 1
    key = ("%s (%d)"):format(name, number)
  end
  assets[key] = hash
end

---The asset that each object was read from, for a world that uses one made outside its scenario.
---@type table<userdata, { name: string, hash: string }>
scenario.asset_of = check.shared("assets", { __mode = "k" })

---Records a file in the log of the scenario that is running, if one is.
---@param file string as `resolve` gave it
---@param hash string? of the file's bytes unless given
---@param object userdata? what was read from it
function scenario.add_asset(file, hash, object)
  hash = hash or check.ok(system.hash_file(file))
  local asset = { name = scenario.asset_name(file), hash = hash }
  if active.current then
    scenario.record_asset(active.current.assets, asset.name, asset.hash)
  end
  if object then
    scenario.asset_of[object] = asset
  end
end

local function read_param(loading, name, default)
  local typed, text = (loading.options.params or {})[name], (loading.options.texts or {})[name]
  if typed ~= nil then
    loading.given[name] = params.from_value(name, default, typed)
  elseif text then
    loading.given[name] = params.from_text(name, default, text)
  end
  local value = loading.given[name]
  loading.repeatable[name] = value
  if value == nil then
    value = default
  end
  local is_path = type(value) == "string" and path.is_absolute(value) and not value:find("\0")
    and files.kind(value)
  loading.logged[name] = is_path and scenario.asset_name(value --[[@as string]]) or value
  table.insert(loading.params, { name = name, default = default, value = value })
  return value
end

---The value that this load was given for a parameter, or else its default.
---@generic T: graze.Param
---@param name string
---@param default T
---@return T
function scenario.param(name, default)
  check.that(type(name) == "string" and name:find("^[^=]+$"), name, "the name",
    'a word with no "="')
  default = params.from_value(name, default, default)
  if not active.current then
    return default
  end
  for _, param in ipairs(active.current.params) do
    if param.name == name then
      if type(param.default) ~= type(default)
        or params.to_text(param.default) ~= params.to_text(default) then
        check.fail('the parameter "%s" was read before with another default', name)
      end
      return params.from_value(name, default, param.value)
    end
  end
  return params.from_value(name, default, read_param(active.current, name, default))
end

local function check_all_read(loading)
  local read = check.sorted_keys(loading.logged)
  for _, set in ipairs { loading.options.params or {}, loading.options.texts or {} } do
    for _, name in ipairs(check.sorted_keys(set)) do
      if loading.logged[name] == nil then
        local hint = system.suggest(name, read)
        if hint == "" then
          hint = "; it reads " .. (#read > 0 and table.concat(read, ", ") or "none")
        end
        check.fail('%s has no parameter "%s"%s', loading.path, name, hint)
      end
    end
  end
end

local Restore = {}

function Restore:__close()
  active.current = self.scenario
  random.use(self.stream)
end

local function run_file(loading)
  if files.kind(loading.path) == "folder" then
    check.fail("%s is a folder, not a scenario", loading.path)
  elseif require("graze.model.formats").knows(loading.path) then
    local word = path.shell_quote(loading.path)
    check.fail("%s is a model, and a scenario is a Lua file. To see what is in it, type: "
      .. "graze inspect %s\ngraze view and graze clash take it too.\nTo run it, write a "
      .. "scenario that calls world:import(%q)", loading.path, word, loading.path)
  end
  local globals = require("graze.scenario.environment")(loading, function(name)
    return find(name, loading)
  end)
  local chunk = check.ok(loadfile(loading.path, "t", globals))
  local outer = { scenario = active.current, stream = random.use(random.new(0)) }
  local _ <close> = setmetatable(outer, Restore)
  active.current = loading
  return (chunk())
end

---Runs a scenario's file, and returns its world.
---@param name string
---@param options graze.LoadOptions?
---@return graze.World
function scenario.load(name, options)
  local file = scenario.resolve(name)
  local loading = {
    path = file, folder = path.folder(file), caller_folder = caller_folder(),
    options = options or {}, params = {}, given = {}, repeatable = {},
    logged = {}, assets = {}, files = { file },
  }
  if active.current then
    loading.assets, loading.files = active.current.assets, active.current.files
    loading.options.world = active.current.options.world
  else
    active.last = loading
  end
  local world = traceback.protect(run_file, loading)
  if type(world) ~= "userdata" or (getmetatable(world) or {}).__name ~= "graze.World" then
    local hint = world == nil and ' (did you mean to end it with "return world"?)' or ""
    check.fail("%s must return a world, not %s%s", file, check.describe(world), hint)
  end
  check_all_read(loading)
  require("graze.world").adopt(world, loading)
  return world
end

return scenario

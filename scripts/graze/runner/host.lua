---Real busted, inside graze: its flags and its .busted file are read once, by its own parser, and
---each worker then runs its runner on one file.
local check = require "graze.util.check"
local frames = require "graze.testing.frames"

local host = {}

local NO_PATH = "\1" -- stands where a path would, so that those of .busted stay out
local PRELOADED = {
  "busted", "busted.block", "busted.context", "busted.core", "busted.environment",
  "busted.execute", "busted.modules.files.lua", "busted.modules.files.moonscript",
  "busted.modules.filter_loader", "busted.modules.helper_loader",
  "busted.modules.output_handler_loader", "busted.modules.test_file_loader", "busted.runner",
  "busted.status", "luassert", "luassert.match", "luassert.mock", "mediator", "graze",
  "graze.testing.assertions",
}

local function parse(words)
  local found, new_parser = pcall(require, "busted.modules.cli")
  if not found then
    check.refuse("busted is not installed for Lua 5.4 (in Debian it is lua-busted)")
  end
  local parser = new_parser { standalone = false }
  parser:set_name("busted")
  local settings, reason = parser:parse(table.move(words, 1, #words, 2, { "--ignore-lua" }))
  -- busted 2.3 gives its help in place of the settings, and earlier ones within an error
  local help = settings and settings.helpText or reason and reason:match("(Usage: .*); re%-run")
  if help then
    io.stdout:write(help, "\n")
    os.exit(0)
  elseif not settings then
    check.refuse("%s", reason)
  end
  return settings
end

local function paths_of(passed, operands)
  local given = parse(table.move(passed, 1, #passed, 2, { NO_PATH })).ROOT
  local paths = table.move(given, 2, #given, #operands + 1, { table.unpack(operands) })
  if #paths > 0 then
    return paths
  end
  local configured = parse(passed).ROOT
  configured = type(configured) == "table" and configured or { configured }
  -- busted's own default would leave out the specs that lie elsewhere
  return #configured == 1 and configured[1] == "spec" and { "." } or configured
end

---Reads busted's settings, and moves to the folder that they name.
---@param passed string[] busted's flags
---@param operands string[] graze's paths
---@return table settings busted's, with the paths to search in ROOT
function host.configure(passed, operands)
  for _, word in ipairs(passed) do
    if word:find("^%-o") or word:find("^%-%-output") then
      check.refuse("graze test has its own output: use --junit or --report, not busted's %s", word)
    end
  end
  local settings = parse(passed)
  settings.ROOT = paths_of(passed, operands)
  local rounds = math.tointeger(settings["repeat"])
  if not rounds or rounds < 1 then
    check.refuse("busted's --repeat takes a whole number, 1 or more")
  end
  local moved, reason = require("pl.path").chdir(settings.directory)
  if not moved then
    check.refuse("%s", reason)
  end
  -- one seed for all workers, so that a shuffled run can be repeated
  settings.seed = tonumber(settings.seed) or math.random(1 << 30)
  for _, name in ipairs(PRELOADED) do
    pcall(require, name) -- only saves each worker the time
  end
  return settings
end

---Whether the settings leave out specs by their names or tags.
---@param settings table
---@return boolean
function host.is_filtered(settings)
  for _, flag in ipairs { "filter", "filter-out", "tags", "exclude-tags", "name" } do
    if #(settings[flag] or {}) > 0 then -- older versions of busted have no --name
      return true
    end
  end
  return settings["exclude-names-file"] ~= nil
end

---busted's own takes a full traceback of every `it` that it registers, which costs a millisecond.
local function get_trace(_, _, message)
  local file, line = frames.caller()
  return { short_src = file, currentline = line, message = message, traceback = "" }
end

---Makes busted's core, in which an error's trace has the user's `frames`.
local function new_core(original)
  local core = original()
  local rewrite = core.rewriteMessage
  core.getTrace = get_trace
  function core.rewriteMessage(element, message, trace)
    if trace then
      trace.frames = frames.users()
    end
    return rewrite(element, message, trace)
  end
  return core
end

---Runs busted on one file. It works once in a process.
---@param settings table
---@param file string
---@param listen fun(busted: table) subscribes to its events
function host.run(settings, file, listen)
  local function nothing() end
  settings.ROOT, settings.directory, settings.output = { file }, ".", "graze"
  settings["repeat"], settings.list, settings["enable-sound"] = 1, false, false
  package.loaded["busted.modules.cli"] = function()
    return { set_name = nothing, parse = function() return settings end }
  end
  package.loaded["busted.outputHandlers.graze"] = function()
    listen(require("busted") --[[@as table]])
    return { subscribe = nothing }
  end
  local original = require "busted.core"
  package.loaded["busted.core"] = function()
    return new_core(original)
  end
  _G.arg = { [0] = "busted" }
  require("busted.runner") { standalone = false }
end

return host

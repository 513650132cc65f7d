---The graze command: finds the module in graze/commands/ that the first word names, and runs it.
local check = require "graze.check"
local files = require "graze.files"
local flags = require "graze.flags"
local system = require "graze.system"
local traceback = require "graze.traceback"
require "graze.interrupt"

local cli = {}

local EXIT_ERROR = 2
local COMMAND_FOLDER = check.package_source:sub(2) .. "commands"

---The names of the commands, in byte order.
---@return string[]
function cli.command_names()
  local names = {}
  for _, file in ipairs(files.list(COMMAND_FOLDER) or {}) do
    names[#names + 1] = file:match("^([a-z]+)%.lua$")
  end
  return names
end

---@param name string
---@return graze.Command
function cli.command(name)
  local names = cli.command_names()
  for _, known in ipairs(names) do
    if name == known then
      return (require("graze.commands." .. name))
    end
  end
  local hint = system.suggest(name, table.move({ "--help", "--version" }, 1, 2, #names + 1, names))
  if files.kind(name) == "file" then
    hint = (' (did you mean "graze run %s"?)'):format(name)
  end
  error(flags.refuse('unknown command "%s"%s\nTry "graze --help".', name, hint))
end

local function help_text(name)
  local help = require "graze.help"
  if name then
    return help.command(name, cli.command(name))
  end
  return help.overview(cli.command_names(), cli.command)
end

local function dispatch(words)
  local name = words[1]
  if not name then
    io.stderr:write(help_text())
    return EXIT_ERROR
  elseif name == "--help" or name == "-h" or name == "help" then
    io.stdout:write(help_text(words[2]))
    return 0
  elseif name == "--version" then
    io.stdout:write("graze ", system.version, "\n")
    return 0
  end
  local command = cli.command(name)
  local parsed, options, operands = pcall(flags.parse, command, table.move(words, 2, #words, 1, {}))
  if not parsed then
    local usage = require("graze.help").usage(name, command)
    flags.refuse('%s\nUsage: %s\nTry "graze %s --help".', options, usage, name)
  elseif options.help then
    io.stdout:write(help_text(name))
    return 0
  end
  return command.run(options, operands) or 0
end

local function explain(problem)
  return flags.is_refusal(problem) and problem.message or traceback.append(problem)
end

---@param words string[] the command line, without the program
---@return integer status
function cli.main(words)
  local ran, outcome = xpcall(dispatch, explain, words)
  if ran then
    return outcome
  end
  io.stdout:flush()
  io.stderr:write("graze: ", tostring(outcome), "\n")
  return EXIT_ERROR
end

return cli

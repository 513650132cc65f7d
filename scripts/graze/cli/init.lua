---The graze command: finds the module in cli/commands/ that the first word names, and runs it.
local argparse = require "argparse"
local check = require "graze.util.check"
local files = require "graze.util.files"
local flags = require "graze.cli.flags"
local system = require "graze.system"
local traceback = require "graze.util.traceback"
require "graze.util.interrupt"

local cli = {}

cli.EXIT_STATUS = "Exit status: 0 if all is well; 1 if a test failed, logs differ, parts clash, "
  .. "or --fail-on-contact or --keep-clear was not met; 2 for bad usage, input or script, or a "
  .. "timeout."

local EXIT_ERROR = 2
local COMMAND_FOLDER = check.package_source:sub(2) .. "cli/commands"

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
      return (require("graze.cli.commands." .. name))
    end
  end
  local hint = system.suggest(name, table.move({ "--help", "--version" }, 1, 2, #names + 1, names))
  if files.kind(name) == "file" then
    hint = (' (did you mean "graze run %s"?)'):format(name)
  end
  error(check.refuse('unknown command "%s"%s\nTry "graze --help".', name, hint))
end

---A parser of all the commands, for the help and for completion. Running one loads only that one.
---@return table
function cli.parser()
  local parser = argparse("graze", "graze: an exact, Lua-scriptable collision sandbox") {
    usage = "Usage: graze COMMAND [ARG...]\n       graze COMMAND --help\n       graze --version",
    epilog = cli.EXIT_STATUS, help_max_width = 80, help_description_margin = 16,
  }
  parser:flag("--version", "Show the version and exit.")
  for _, name in ipairs(cli.command_names()) do
    local command = cli.command(name)
    local declared = flags.declare(parser:command(name), name, command):summary(command.summary)
    for _, choice in ipairs(command.operands and command.operands[1].choices or {}) do
      declared:command(choice) -- for bash and fish, argparse completes commands but no operands
    end
  end
  return parser
end

local function dispatch(words)
  local name = words[1]
  if name == "--version" then
    io.stdout:write("graze ", system.version, "\n")
    return 0
  elseif not name or name == "--help" or name == "-h" or name == "help" then
    if words[2] then
      return dispatch { words[2], "--help" }
    end
    (name and io.stdout or io.stderr):write(cli.parser():get_help(), "\n")
    return name and 0 or EXIT_ERROR
  end
  local command = cli.command(name)
  return command.run(flags.parse(name, command, table.move(words, 2, #words, 1, {}))) or 0
end

local function explain(problem)
  return check.is_refusal(problem) and problem.message or traceback.append(problem)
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

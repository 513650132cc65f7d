-- Runs the code blocks of a Markdown page, in order, in one folder. docs/contributing.md lists the
-- words that may follow a block's language.
local cli = require "graze.cli"
local flags = require "graze.cli.flags"
local shell = require "support.shell"

local examples = {}

local KNOWN_WORDS = { file = true, continue = true, fragment = true, status = true }

-- A returned world is run, and a block with a `describe` is a spec.
local SCRIPT_RUNNER = [[
graze = require "graze"
local source = require("graze.util.files").read(arg[1])
if source:find("\nreturn world%s*$") then
  local world = graze.load(arg[1])
  if world.duration then world:run() else world:step() end
else
  dofile(arg[1])
end
]]
local PRELUDE = 'local graze = require "graze"; '

function examples.blocks(page)
  local blocks, open, number = {}, nil, 0
  for line in page:gmatch("([^\n]*)\n") do
    number = number + 1
    local indent, fence, info = line:match("^( *)(```+)(.*)$")
    if open and fence == open.fence and info == "" then
      open = nil
    elseif open then
      open.text = open.text .. line:sub(#open.indent + 1) .. "\n"
    elseif fence then
      open = { line = number, fence = fence, indent = indent, text = "" }
      open.language = info:match("%S*")
      for word, value in info:gmatch("%s([^%s=]+)=?(%S*)") do
        assert(KNOWN_WORDS[word], ("line %d: unknown word %q after the fence"):format(number, word))
        open[word] = value
      end
      blocks[#blocks + 1] = open
    end
  end
  assert(not open, "a code block is never closed")
  return blocks
end

-- Whether the output is the lines shown, in which "..." stands for anything.
function examples.shows(expected, output)
  local function trimmed(text)
    return (text:gsub(" +\n", "\n"):gsub("%s+$", ""))
  end
  local pattern = trimmed(expected):gsub("%p", "%%%0"):gsub("\n? *%%%.%%%.%%%.\n?", ".-")
  return trimmed(output):find("^" .. pattern .. "$") ~= nil
end

local function require_status(status, result, what)
  if result.status ~= status then
    error(("%s ended with status %d:\n%s%s"):format(what, result.status, result.out, result.err), 0)
  end
end

local function run_lua(block, folder, state)
  local source = (block.continue and assert(state.source, "nothing to continue") or "")
    .. block.text
  assert(load(source, "=example"))
  if block.fragment then
    return
  end
  state.source = source
  if block.file then
    return
  end
  local is_spec = source:find("%f[%w_]describe%(") or source:find("%f[%w_]it%(")
  folder:write("example.lua", PRELUDE .. (is_spec and 'require "graze.busted"; ' or "") .. source)
  folder:write(".run.lua", SCRIPT_RUNNER)
  local line = is_spec and "graze test example.lua --update" or "graze lua .run.lua example.lua"
  require_status(0, folder:run(line), "it")
end

-- The status that a block names is that of its last command.
local function run_console(block, folder)
  local commands = {}
  for line in block.text:gsub("\\\n", ""):gmatch("([^\n]*)\n") do
    if line:sub(1, 2) == "$ " then
      commands[#commands + 1] = { line = line:sub(3), output = "" }
    else
      local command = assert(commands[#commands], 'a console block starts with "$ "')
      command.output = command.output .. line .. "\n"
    end
  end
  for i, command in ipairs(commands) do
    local result = folder:run("exec 2>&1; export PARALLEL_HOME=$PWD\n" .. command.line)
    require_status(i == #commands and tonumber(block.status or 0) or 0, result, command.line)
    if command.output ~= "" and not examples.shows(command.output, result.out) then
      error(("%s printed:\n%s\nand not:\n%s"):format(command.line, result.out, command.output), 0)
    end
  end
end

local function words_of(line)
  local words = {}
  local unquoted = line:gsub("(['\"])(.-)%1", function(_, quoted)
    return (quoted:gsub("[ #|;&<>]", "_"))
  end)
  for word in unquoted:gsub("%s%d?[#|;&<>].*", ""):gmatch("%S+") do
    words[#words + 1] = word
  end
  return words
end

-- A line with a variable or a placeholder in it is for the shell or the reader to fill in.
local function check_command_lines(block)
  for line in block.text:gsub("\\\n", ""):gmatch("[^\n]+") do
    local words = words_of(line:match("^%s*graze (.*)") or line:match("^%s*build/graze (.*)") or "")
    if words[1] and words[1]:find("^%l+$") and words[1] ~= "help" and not line:find("[$[]") then
      local parsed, problem = pcall(function()
        local last = words[#words] == "--help" and 0 or #words -- which would print, and exit
        local command = cli.command(words[1])
        return last > 0 and flags.parse(words[1], command, table.move(words, 2, last, 1, {}))
      end)
      assert(parsed, line .. ": " .. tostring(problem))
    end
  end
end

local RUNNERS = { lua = run_lua, console = run_console, sh = check_command_lines }

-- Returns what went wrong, as a list of messages.
function examples.run(name, page)
  local folder <close> = shell.folder()
  local problems, state = {}, {}
  folder:run(("mkdir build; ln -s %s build/graze"):format(shell.quote(shell.program)))
  if page:find("scenes", 1, true) then
    folder:run(("cp -r %s/scenes ."):format(shell.quote(shell.source)))
  end
  for _, block in ipairs(examples.blocks(page)) do
    if block.file then
      folder:write(block.file, block.text)
    end
    local ran, problem = pcall(RUNNERS[block.language] or type, block, folder, state)
    problems[#problems + 1] = not ran and ("%s:%d: %s"):format(name, block.line, problem) or nil
  end
  return problems
end

return examples

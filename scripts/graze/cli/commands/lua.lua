local check = require "graze.util.check"
local files = require "graze.util.files"
local flags = require "graze.cli.flags"
local interrupt = require "graze.util.interrupt"
local path = require "graze.util.path"
local random = require "graze.util.random"

---@type graze.Command
return {
  summary = "run a plain Lua script",
  description = [[
Runs a Lua 5.4 script, with graze, the script's folder and the system's modules on its path.
The script gets the words after FILE in `arg` and `...`. A FILE of "-" is standard input.]],
  operands = {
    { name = "FILE" },
    { name = "ARG", optional = true, repeated = true, verbatim = true },
  },
  flags = {
    { name = "timeout", value = "S", parse = flags.positive, help = "give up after S seconds" },
  },
  examples = { "graze lua make_mesh.lua fish.obj" },
  run = function(options, operands)
    local file = operands[1]
    if options.timeout then
      interrupt.set_timeout(options.timeout)
    end
    local script, reason = loadfile(file ~= "-" and file or nil, "t")
    if not script then
      check.refuse("%s%s", reason, file ~= "-" and files.suggest(file) or "")
    end
    ---@cast script function
    package.path = package.path .. ";" .. path.join(path.folder(file), "?.lua")
    _G.arg = table.move(operands, 1, #operands, 0, { [-1] = "lua" })
    _G.arg[-2] = package.loaded["graze.program"].path
    random.use(random.new(0))
    script(table.unpack(operands, 2))
    return 0
  end,
}

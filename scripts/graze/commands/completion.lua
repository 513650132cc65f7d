---@type graze.Command
return {
  summary = "print a shell's completion script",
  description = [[
Prints a script that completes graze's commands and flags in bash, zsh or fish. An installed graze
has these already.]],
  operands = { { name = "SHELL", choices = { "bash", "zsh", "fish" } } },
  examples = { "source <(graze completion bash)" },
  run = function(_, operands)
    local cli = require "graze.cli"
    local script_for = require("graze.manual.completion")[operands[1]]
    io.stdout:write(script_for(cli.command_names(), cli.command))
  end,
}

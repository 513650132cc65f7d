---@type graze.Command
return {
  summary = "print the man page",
  description = "Prints graze's man page, as roff. An installed graze has it as graze(1).",
  examples = { "graze manual | man -l -" },
  run = function()
    local cli = require "graze.cli"
    io.stdout:write(require("graze.manual.man")(cli.command_names(), cli.command))
  end,
}

---argparse ends its zsh script with a call, which suits autoloading but fails under `source`.
local ZSH_ENDING = '\nif [ "$funcstack[1]" = _graze ]; then _graze; else compdef _graze graze; fi\n'

---@type graze.Command
return {
  summary = "print a shell's completion script",
  description = [[
Prints a script that completes graze's commands and flags in bash, zsh or fish. An installed graze
has these already.]],
  operands = { { name = "SHELL", choices = { "bash", "zsh", "fish" } } },
  examples = { "source <(graze completion bash)" },
  run = function(_, operands)
    local parser = require("graze.cli").parser()
    local script = parser["get_" .. operands[1] .. "_complete"](parser)
    io.stdout:write((script:gsub("\n_graze\n$", ZSH_ENDING)))
  end,
}

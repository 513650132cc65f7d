local diff = require "graze.log.diff"
local logs = require "graze.log"

return {
  file = "input.jsonl",
  read = function(path)
    local log = logs.load(path)
    return function()
      -- What was read is written as something that reads the same.
      local text = table.concat(log:lines(), "\n") .. "\n"
      local read_again, again = pcall(logs.parse, text, "again")
      if not read_again or diff.events(log, again) then
        error({ again }) -- not a message, so that it counts as a fault
      end
      log:find { type = "enter", from = 0 }
      log:coverage("**", "**")
      log:spans("**", "**")
      log:closest("**", "**")
    end
  end,
}

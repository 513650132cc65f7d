-- A scenario's whole run, from its file to its log.
local graze = require "graze"

local function prepare(file)
  return function()
    local log = graze.load(file):run()
    return #log:find { type = "enter" } > 0 and "contacts" or "no contact"
  end
end

return { prepare = prepare }

---What the graze program does on Ctrl-C, SIGTERM, a closed pipe or a timeout: it calls the
---cleanups, newest first, says where the script was, and exits. A script cannot catch that.
---In another host, such as lua5.4, the cleanups are never called.
local program = package.loaded["graze.program"]

local interrupt = {}

---@class graze.Cleanup
---@field action fun(reason: "signal"|"pipe"|"timeout")
local Cleanup = {}
Cleanup.__index = Cleanup

---@type graze.Cleanup[]
local cleanups = {}
local timeout_message = "timed out"

function Cleanup:cancel()
  for i = #cleanups, 1, -1 do
    if cleanups[i] == self then
      table.remove(cleanups, i)
    end
  end
end
Cleanup.__close = Cleanup.cancel

---Registers a cleanup until it is cancelled or its `<close>` variable ends. It has a second to
---finish, and may run in the middle of a step, so it must leave worlds alone.
---@param action fun(reason: "signal"|"pipe"|"timeout")
---@return graze.Cleanup
function interrupt.on(action)
  cleanups[#cleanups + 1] = setmetatable({ action = action }, Cleanup)
  return cleanups[#cleanups]
end

---Drops every cleanup: those that a worker process inherits are its parent's.
function interrupt.forget()
  cleanups = {}
end

---Ends the program with status 2 after `seconds` of real time. 0 cancels that.
---@param seconds number
function interrupt.set_timeout(seconds)
  timeout_message = ("timed out after %g s"):format(seconds)
  assert(program, "only the graze program can time out").set_timeout(seconds)
end

if program then
  local traceback = require "graze.util.traceback"
  program.on_interrupt(function(reason)
    while #cleanups > 0 do
      pcall(table.remove(cleanups).action, reason)
    end
    if reason ~= "pipe" then
      io.stdout:flush()
      local message = reason == "timeout" and timeout_message or "interrupted"
      io.stderr:write("graze: ", traceback.append(message), "\n")
    end
  end)
end

return interrupt

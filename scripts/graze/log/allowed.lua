---The contacts that a rule allowed. They are no events, but a log keeps when each began and ended.
local check = require "graze.util.check"

---@class graze.AllowedContact
---@field a string
---@field b string
---@field from number
---@field to number? unless it outlasted the run
---@field jump boolean? it was ended by a jump, at some time in the step before `to`

local allowed = {}

---For each log, its list. A live one has `changes` too, which runtime/lua/events.c appends to: two
---bodies' numbers, a time, and one of the codes below. They are read when first asked for.
---@type table<graze.Log, { list: graze.AllowedContact[], changes: number[]?, open: table? }>
local of_log = check.shared("allowed_contacts", { __mode = "k" })

local BEGINS, JUMPS_APART = 0, 2

---@param log graze.Log
---@return number[] changes
function allowed.start(log)
  of_log[log] = { list = {}, changes = {}, open = {} }
  return of_log[log].changes
end

---@param log graze.Log
---@param list graze.AllowedContact[]
function allowed.set(log, list)
  of_log[log] = { list = list }
end

---In the order in which steps found them; nil for a golden, or a log of version 1.
---@param log graze.Log
---@return graze.AllowedContact[]?
function allowed.list(log)
  local kept = of_log[log] or {}
  local changes, open = kept.changes or {}, kept.open or {}
  for i = 1, #changes, 4 do
    local a, b, time, code = table.unpack(changes, i, i + 3)
    local key = a << 32 | b
    if code == BEGINS then
      open[key] = { a = log.bodies[a].name, b = log.bodies[b].name, from = time }
      table.insert(kept.list, open[key])
    else
      open[key].to, open[key].jump = time, code == JUMPS_APART or nil
      open[key] = nil
    end
  end
  for i = #changes, 1, -1 do
    changes[i] = nil
  end
  return kept.list
end

return allowed

---Functions that a world calls at each event, or at each step.
local check = require "graze.check"
local native = require("graze.core").world
local rules = require "graze.world.rules"

local handlers = { methods = {} }

local TYPES = { "enter", "stay", "exit", "near", "clear", "step" }
local check_type = check.one_of(TYPES)
local EVERY_BODY = 0

---A function, or false once it is cancelled; then the two selectors. runtime/lua/events.c reads it.
---@alias graze.HandlerEntry [function|false, integer, integer]

---What `world:on`, `world:at` and `world:script` return.
---@class graze.Handle
---@field cancel fun(self: graze.Handle) it is not called or resumed again

---@return table<string, graze.HandlerEntry[]>
function handlers.new()
  local lists = { observer = {} }
  for _, name in ipairs(TYPES) do
    lists[name] = {}
  end
  return lists
end

---A step that is under way keeps the list that it began with, so cancelling makes a new one.
local function add(lists, name, entry)
  table.insert(lists[name], entry)
  local function cancel()
    local kept = {}
    for _, other in ipairs(lists[name]) do
      kept[#kept + 1] = other ~= entry and other or nil
    end
    lists[name], entry[1] = kept, false
  end
  return { cancel = cancel }
end

---Calls `observer(world)` in each step, once its events are logged and before any handler.
---@param world graze.World
---@param observer fun(world: graze.World)
---@return graze.Handle
function handlers.observe(world, observer)
  return add(native.state(world).handlers, "observer", { observer })
end

---@param list graze.HandlerEntry[]
---@param count integer
---@param argument any
function handlers.call(list, count, argument)
  for i = 1, count do
    local handler = list[i][1]
    if handler then
      handler(argument)
    end
  end
end

function handlers.methods.on(world, name, ...)
  local state, count = native.state(world), select("#", ...)
  check_type(name, "the event's type")
  local handler = check.callable(count > 0 and select(count, ...) or nil, "the handler")
  if count > (name == "step" and 1 or 3) then
    check.fail(name == "step" and 'a "step" handler takes no selectors'
      or "world:on takes at most two selectors")
  end
  local a = count > 1 and rules.select(world, (...), "world:on") or nil
  local b = count > 2 and rules.select(world, (select(2, ...)), "world:on") or nil
  local entry = { handler, a and a.id or EVERY_BODY, b and b.id or EVERY_BODY }
  if name == "stay" then
    native.report_stays(world, entry[2], entry[3])
  end
  rules.watch(state, a, b)
  state.has_event_handlers = state.has_event_handlers or name ~= "step"
  return add(state.handlers, name, entry)
end

return handlers

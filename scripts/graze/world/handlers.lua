---Functions that a world calls at each event, or at each step.
local check = require "graze.util.check"
local native = require("graze.core").world
local rules = require "graze.world.rules"
local system = require "graze.system"

local handlers = { methods = {} }

local TYPES = { "enter", "spread", "stay", "exit", "near", "clear", "zone", "step" }
local check_type = check.one_of(TYPES)
local EVERY_BODY = 0

---A function, or false once it is cancelled; then the two selectors.
---@class graze.HandlerEntry
---@field [1] function|false
---@field [2] integer?
---@field [3] integer?
---@field type string?
---@field a graze.Terms?
---@field b graze.Terms?
---@field first graze.Selection? for the events that Lua hands out
---@field second graze.Selection?
---@field of_regions boolean? a selector names a region
---@field where string? the file and line that added it, unless it is optional

---What `world:on`, `world:at` and `world:script` return.
---@class graze.Handle
---@field cancel fun(self: graze.Handle) it is not called or resumed again

---runtime/lua/handlers.c reads `entries` and `filed`.
---@class graze.Handlers
---@field step graze.HandlerEntry[] in order, with some that are cancelled
---@field observer graze.HandlerEntry[] likewise
---@field entries table<integer, graze.HandlerEntry> those of events, by serial number
---@field filed table<string, table> by type and then by each selector, sets of serial numbers
---@field serial integer the newest
---@field stays table<integer, true> the pairs of selectors for which libgraze reports stays

---@return graze.Handlers
function handlers.new()
  return { step = {}, observer = {}, entries = {}, filed = {}, serial = 0, stays = {} }
end

---A step that is under way keeps the list that it began with, so dropping the cancelled makes a new
---one. That waits until they are half of it.
local function add_listed(all, name, entry)
  table.insert(all[name], entry)
  local function cancel()
    local list = all[name]
    list.cancelled, entry[1] = (list.cancelled or 0) + 1, false
    if 2 * list.cancelled > #list then
      local kept = {}
      for _, other in ipairs(list) do
        kept[#kept + 1] = other[1] and other or nil
      end
      all[name] = kept
    end
  end
  return { cancel = cancel }
end

local function part_of(map, key)
  map[key] = map[key] or {}
  return map[key]
end

local function add_filed(all, entry)
  all.serial = all.serial + 1
  local serial = all.serial
  local shelf = entry.of_regions and "regions" or entry.type -- libgraze has no events of regions
  local set = part_of(part_of(part_of(all.filed, shelf), entry[2]), entry[3])
  all.entries[serial], set[serial] = entry, true
  return {
    cancel = function()
      all.entries[serial], set[serial] = nil, nil
    end,
  }
end

---Calls `observer(world)` in each step, once its events are logged and before any handler.
---@param world graze.World
---@param observer fun(world: graze.World)
---@return graze.Handle
function handlers.observe(world, observer)
  return add_listed(native.state(world).handlers, "observer", { observer })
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
  local state, count, options = native.state(world), select("#", ...), {}
  check_type(name, "the event's type")
  if count > 1 and type(select(count, ...)) == "table"
    and pcall(check.callable, select(count - 1, ...), "") then
    options = check.options(select(count, ...), "world:on", { optional = check.boolean })
    count = count - 1
  end
  local handler = check.callable(count > 0 and select(count, ...) or nil, "the handler")
  if count > (name == "step" and 1 or 3) then
    check.fail(name == "step" and 'a "step" handler takes no selectors'
      or "world:on takes at most two selectors")
  end
  local a = count > 1 and rules.select(world, (...), "world:on") or nil
  local b = count > 2 and rules.select(world, (select(2, ...)), "world:on") or nil
  local entry = { handler, a and a.id or EVERY_BODY, b and b.id or EVERY_BODY, type = name }
  entry.first, entry.second, entry.of_regions = a, b, (a and a.parts or b and b.parts) ~= nil
  if entry.of_regions and (name == "near" or name == "clear") then
    check.fail('a "%s" handler is about whole bodies, and takes no region', name)
  end
  local stays, key = state.handlers.stays, entry[2] << 32 | entry[3]
  if name == "stay" and not stays[key] then
    native.report_stays(world, entry[2], entry[3])
    stays[key] = true
  end
  if not options.optional then
    entry.a, entry.b, entry.where = a and a.terms, b and b.terms, system.where()
    rules.watch(state, a, b)
  end
  state.has_event_handlers = state.has_event_handlers or name ~= "step"
  return name == "step" and add_listed(state.handlers, name, entry)
    or add_filed(state.handlers, entry)
end

return handlers

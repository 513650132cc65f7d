---Calls handlers with the events that the tracker made: spreads, and those of pairs of regions.
local check = require "graze.util.check"
local native = require("graze.core").world
local system = require "graze.system"

local FIELDS = {
  "type", "step", "time", "a", "b", "region_a", "region_b", "kind", "count", "point", "normal",
  "impact_time", "parting_time", "crossing_time", "clearance", "distance", "depth",
}
local METHODS = { "triangles", "segments", "rest_point", "regions", "impact_pose" }

local KNOWN = {}
for _, name in ipairs(FIELDS) do
  KNOWN[name] = true
end

local EVENT = {
  __name = "graze.Event",
  __index = function(_, key)
    if not KNOWN[key] then
      check.fail_field("an event", key, FIELDS)
    end
  end,
}

---@param told graze.TrackedEvent
---@param reversed boolean
local function event_of(told, reversed)
  local event, track, contact = {}, told.track, told.contact
  for key, value in pairs(told.record) do
    event[key] = value
  end
  event.a, event.b = track.a, track.b
  if reversed then
    event.a, event.b = track.b, track.a
    event.region_a, event.region_b = event.region_b, event.region_a
    contact = contact and track.a ~= track.b and not (track.a.removed or track.b.removed)
      and track.b:contact(track.a) or track.a == track.b and contact or nil
    local normal = event.normal
    event.normal = normal and { 0 - normal[1], 0 - normal[2], 0 - normal[3] }
  end
  for _, key in ipairs(contact and { "kind", "count", "point", "normal" } or {}) do
    event[key] = event[key] or contact and contact[key]
  end
  for _, name in ipairs(METHODS) do
    event[name] = function(_, ...)
      if not contact then
        check.fail("this %s has no contact to give %s of", event.type, name)
      end
      return contact and contact[name](contact, ...)
    end
  end
  return setmetatable(event, EVENT)
end

---Whether a selection has a region of a body. No selection has every one.
local function selects(world, selection, body, region)
  for _, part in ipairs(selection and (selection.parts or { selection }) or {}) do
    if native.selects(world, part.id, body)
      and (not part.region or system.glob_matches(part.region, region)) then
      return true
    end
  end
  return not selection
end

local function offer(world, entry, told)
  local track, record = told.track, told.record
  local first, second = entry.first, entry.second
  if selects(world, first, track.a, record.region_a)
    and selects(world, second, track.b, record.region_b) then
    entry[1](event_of(told, false))
  elseif selects(world, first, track.b, record.region_b)
    and selects(world, second, track.a, record.region_a) then
    entry[1](event_of(told, true))
  end
end

---@param world graze.World
---@param tracker graze.Tracker
---@param handlers graze.Handlers
---@param newest integer a handler that is added during a step waits for the next
return function(world, tracker, handlers, newest)
  local serials = {}
  for serial in pairs(handlers.entries) do
    serials[#serials + 1] = serial <= newest and serial or nil
  end
  table.sort(serials)
  for _, told in ipairs(tracker.events) do
    local type = told.record.type
    for _, serial in ipairs(serials) do
      local entry = handlers.entries[serial]
      if entry and entry.type == type and (type == "spread" or entry.of_regions) then
        offer(world, entry, told)
      end
    end
  end
end

---Selectors such as "hero/skin@head" in a log, which are answered from its spans of regions.
local check = require "graze.util.check"
local selectors = require "graze.log.select"
local system = require "graze.system"
local time = require "graze.util.time"

local regions = {}

---A time through which two regions were in a contact that was reported.
---@class graze.RegionSpan
---@field a string
---@field b string
---@field region_a string
---@field region_b string
---@field step integer its first
---@field exit_step integer? the first without it
---@field impact_time number? if it began with the contact of the bodies
---@field parting_time number? likewise
---@field depth number? as in an enter
---@field deepest_time number?

local function matched(log, pattern)
  return selectors.of_terms(log.bodies, { pattern }).numbers
end

---The bodies' pattern and the region's, unless the term matches some body as it stands.
local function split(log, term)
  if type(term) == "string" and term:find("@", 1, true) and not matched(log, term)[1] then
    for at in term:gmatch("()@") do
      if at > 1 and matched(log, term:sub(1, at - 1))[1] then
        return term:sub(1, at - 1), term:sub(at + 1)
      end
    end
  end
  return term
end

---A selector for the bodies alone, and whether it named a region.
---@generic T: graze.Selector?
---@param log graze.Log
---@param selector T
---@return T
---@return boolean
function regions.strip(log, selector)
  local terms, any = selector ~= nil and selectors.terms(selector, "the selector") or {}, false
  for i, term in ipairs(terms) do
    local owners, region = split(log, term)
    terms[i], any = owners, any or region ~= nil
  end
  return any and terms or selector, any
end

---Whether either selector names a region.
---@param log graze.Log
---@param a graze.Selector?
---@param b graze.Selector?
---@return boolean
function regions.are_named(log, a, b)
  return select(2, regions.strip(log, a)) or select(2, regions.strip(log, b))
end

local function add_regions(set, log, owners, region)
  local known, any = {}, false
  for _, number in ipairs(matched(log, owners)) do
    local body = log.bodies[number]
    for _, name in ipairs(body.regions or {}) do
      known[#known + 1] = name
      if system.glob_matches(region, name) then
        set[body.name .. "\0" .. name], any = true, true
      end
    end
  end
  if not known[1] then
    check.fail('the log cannot decide this: it has no regions of "%s"; name some with body:set '
      .. '{ regions = ... }, or follow its shells with regions = "shells"', owners)
  elseif not any then
    check.fail('"%s" has no region "%s"%s', owners, region, system.suggest(region, known))
  end
end

---The names of whole bodies, and a body's name, "\0" and a region's.
local function set_of(log, selector)
  local set = {}
  for _, term in ipairs(selectors.terms(selector, "the selector")) do
    local owners, region = split(log, term)
    if region then
      add_regions(set, log, owners, region)
    end
    for _, name in ipairs(region and {} or log:select(term)) do
      set[name] = true
    end
  end
  return set
end

local function has(set, body, region)
  return not set or set[body] or region and set[body .. "\0" .. region]
end

---Makes `side(span)`: 1 if a span is between the selectors in their order, -1 if in the other.
---@param log graze.Log
---@param a graze.Selector?
---@param b graze.Selector?
---@return fun(span: table): integer?
function regions.matcher(log, a, b)
  local in_a, in_b = a ~= nil and set_of(log, a), b ~= nil and set_of(log, b)
  return function(span)
    return has(in_a, span.a, span.region_a) and has(in_b, span.b, span.region_b) and 1
      or has(in_a, span.b, span.region_b) and has(in_b, span.a, span.region_a) and -1 or nil
  end
end

---A span's enter or exit.
---@param log graze.Log
---@param span graze.RegionSpan
---@param type "enter"|"exit"
---@param side integer?
---@return graze.LogEvent
function regions.event_of(log, span, type, side)
  local step = type == "enter" and span.step or span.exit_step
  local event = { type = type, step = step, time = step / log.rate, span = span }
  event.a, event.b, event.region_a, event.region_b = span.a, span.b, span.region_a, span.region_b
  if side == -1 then
    event.a, event.b, event.region_a, event.region_b = span.b, span.a, span.region_b, span.region_a
  end
  if type == "enter" then
    event.impact_time, event.depth, event.deepest_time =
      span.impact_time, span.depth, span.deepest_time
  else
    event.parting_time = span.parting_time
  end
  return event
end

---The enters and exits of the regions between two selectors, in their order; and their spreads.
---@param log graze.Log
---@param a graze.Selector?
---@param b graze.Selector?
---@return graze.LogEvent[]
function regions.events(log, a, b)
  local events, place, side_of = {}, {}, regions.matcher(log, a, b)
  for _, span in ipairs(log.regions) do
    local side = side_of(span)
    events[#events + 1] = side and regions.event_of(log, span, "enter", side)
    events[#events + 1] = side and span.exit_step and regions.event_of(log, span, "exit", side)
  end
  for _, event in ipairs(log.events) do
    events[#events + 1] = event.type == "spread" and side_of(event) and event or nil
  end
  for i, event in ipairs(events) do
    place[event] = i
  end
  table.sort(events, function(x, y)
    local first, second = time.of_event(x), time.of_event(y)
    return x.step < y.step
      or x.step == y.step and (first < second or first == second and place[x] < place[y])
  end)
  return events
end

local function within(inner, outer)
  for key in pairs(inner) do
    if not (outer[key] or outer[key:match("^[^\0]*")]) then
      return false
    end
  end
  return true
end

---What a rule's terms have: the names of whole bodies, and a body's name, "\0" and a region's.
---@param log graze.Log
---@param terms graze.Terms
---@return table<string, true>
function regions.of_rule(log, terms)
  local patterns, named = {}, {}
  for _, term in ipairs(terms) do
    table.insert(type(term) == "string" and patterns or named, term)
  end
  local set = patterns[1] and set_of(log, patterns) or {}
  for _, number in ipairs(named) do
    set[log.bodies[number].name] = true
  end
  return set
end

---A rule about regions that ignored all the pairs between two selectors for some time, or allowed
---them any depth throughout.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@return graze.RuleRecord?
function regions.silencer(log, a, b)
  for _, rule in ipairs(log.rules) do
    local allows_any = rule.type == "allow" and not (rule.depth or rule.from or rule.to)
    if rule.regions and (rule.type == "ignore" or allows_any) then
      local ours, theirs = { set_of(log, a), set_of(log, b) },
        { regions.of_rule(log, rule.a), regions.of_rule(log, rule.b) }
      if within(ours[1], theirs[1]) and within(ours[2], theirs[2])
        or within(ours[1], theirs[2]) and within(ours[2], theirs[1]) then
        return rule
      end
    end
  end
end

return regions

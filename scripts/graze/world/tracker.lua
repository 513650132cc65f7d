---Puts each step's spans of regions into the log: the regions and depths of its enters, its
---`spread` events, and the spans themselves.
local logs = require "graze.log"
local native = require("graze.core").world
local regions = require "graze.world.regions"
local time = require "graze.util.time"

local named = regions.named

---Two bodies that have an open span.
---@class graze.TrackedPair
---@field a graze.Body
---@field b graze.Body
---@field enter graze.LogEvent? the latest of theirs that a span began in
---@field seen table<integer, graze.LogEvent> the event of each pair of regions since then
---@field open graze.OpenSpan[] in the order in which they began

---@class graze.OpenSpan
---@field labels integer its two regions, as a << 32 | b
---@field span graze.RegionSpan? unless neither body has regions
---@field records table[] all that has its depth

---An event for the handlers that libgraze does not call.
---@class graze.TrackedEvent
---@field record graze.LogEvent
---@field track graze.TrackedPair
---@field contact graze.Contact?
---@field place integer among the step's, as it was made

---@class graze.Tracker
---@field depths boolean every contact's greatest depth is wanted
---@field has_regions boolean? some body has
---@field off boolean? for a caller that reads the spans itself
---@field events graze.TrackedEvent[] this step's, if there are handlers for them
---@field private tracks graze.TrackedPair[] in the order in which they began
---@field private by_key table<integer, graze.TrackedPair>
local Tracker = {}
Tracker.__index = Tracker

---@param depths boolean?
function Tracker.new(depths)
  return setmetatable({ depths = depths or false, tracks = {}, by_key = {}, events = {} }, Tracker)
end

local function key_of(pair)
  return pair.a.id << 32 | pair.b.id
end

---The step in hand, as the functions below share it.
local function begin_step(world, log, before, wants_events)
  local step = { world = world, log = log, before = before, wants_events = wants_events, own = {} }
  for place = before + 1, #log.events do
    local record = log.events[place]
    local names = record.a .. "\0" .. record.b
    step.own[names] = step.own[names] or {}
    table.insert(step.own[names], record)
  end
  return step
end

local function records_of(step, track)
  return step.own[track.a.name .. "\0" .. track.b.name] or {}
end

local function new_record(log, type, track)
  return { type = type, step = log.steps - 1, time = log.time, a = track.a.name, b = track.b.name }
end

---The enter of the contact that a span begins in. It is an old one if a body has just got regions.
local function enter_of(step, track, from)
  local enter = track.enter
  for _, record in ipairs(records_of(step, track)) do
    local begun = time.of_event(record) <= from + 1e-10 / step.log.rate
    enter = record.type == "enter" and (begun or not enter) and record or enter
  end
  for place = enter and 0 or step.before, 1, -1 do
    local record = step.log.events[place]
    if record.type == "enter" and record.a == track.a.name and record.b == track.b.name then
      return record
    end
  end
  return enter
end

---Among the step's events of that body, in order of time.
local function add_spread(step, spread)
  local events, place = step.log.events, nil
  for i = step.before + 1, #events do
    local record = events[i]
    if record.a == spread.a and record.b == spread.b then
      local later = time.of_event(record) > time.of_event(spread)
        or record.type == "exit" and time.of_event(record) == time.of_event(spread)
      place = later and (place or i) or i + 1
    end
  end
  table.insert(events, place or #events + 1, spread)
end

---The bodies' contact now or, if they have parted again, at their last impact.
local function contact_of(step, track)
  step.contacts = step.contacts or {}
  local contact = step.contacts[track]
    or not (track.a.removed or track.b.removed) and track.a:contact(track.b) or nil
  for _, event in ipairs(not contact and native.logged_events(step.world) or {}) do
    contact = event.type == "enter" and key_of(event) == key_of(track) and event or contact
  end
  step.contacts[track] = contact
  return contact
end

---@private
function Tracker:tell(step, record, track)
  if step.wants_events then
    table.insert(self.events, {
      record = record, track = track, place = #self.events,
      contact = record.type ~= "exit" and contact_of(step, track) or nil,
    })
  end
end

---@private
function Tracker:tell_span(step, type, track, span)
  local record = new_record(step.log, type, track)
  record.region_a, record.region_b = span.region_a, span.region_b
  record.impact_time = type == "enter" and span.impact_time or nil
  record.parting_time = span.parting_time
  self:tell(step, record, track)
end

---A contact's first regions are named in its enter, and a body's later ones in itself in a spread.
---@private
function Tracker:name_in_events(step, track, open, point)
  local span, record = open.span, track.enter
  local is_first = not next(track.seen) and record.step == span.step
  if track.seen[open.labels] or not is_first and track.a ~= track.b then
    return
  elseif not is_first then
    record = new_record(step.log, "spread", track)
    record.impact_time, record.point = span.impact_time, point
    add_spread(step, record)
    self:tell(step, record, track)
  end
  record.region_a, record.region_b = span.region_a, span.region_b
  track.seen[open.labels] = record
end

---@private
function Tracker:open(step, track, found, labels)
  local enter = enter_of(step, track, found.from)
  track.seen, track.enter = enter == track.enter and track.seen or {}, enter
  local open = { labels = labels, records = { enter } }
  track.open[#track.open + 1] = open
  if named[track.a] or named[track.b] then
    open.span = {
      a = track.a.name, b = track.b.name, step = step.log.steps - 1,
      region_a = regions.name_of(track.a, found.region_a),
      region_b = regions.name_of(track.b, found.region_b),
      impact_time = found.timed and found.from or nil,
    }
    table.insert(step.log.regions, open.span)
    self:tell_span(step, "enter", track, open.span)
    self:name_in_events(step, track, open, found.point)
    open.records = { enter, open.span, track.seen[labels] }
  end
end

---@private
function Tracker:deepen(open, found)
  for _, record in ipairs(open.records) do
    if found.depth > (record.depth or -1) then
      record.depth, record.deepest_time = found.depth, self.depths and found.deepest_time or nil
    end
  end
end

---@private
function Tracker:follow(step, found)
  local key, labels = key_of(found), found.region_a << 32 | found.region_b
  if not self.by_key[key] then
    self.by_key[key] = { a = found.a, b = found.b, seen = {}, open = {} }
    table.insert(self.tracks, self.by_key[key])
  end
  local track = self.by_key[key]
  if found.from then
    self:open(step, track, found, labels)
  end
  for place, open in ipairs(track.open) do
    if open.labels == labels then
      if found.depth and (self.depths or step.log.steps == 1) then
        self:deepen(open, found)
      end
      if found.to and table.remove(track.open, place).span then
        open.span.exit_step = step.log.steps - 1
        open.span.parting_time = found.timed and found.to or nil
        self:tell_span(step, "exit", track, open.span)
      end
      return
    end
  end
end

local function has_parted(step, track)
  local last = nil
  for _, record in ipairs(records_of(step, track)) do
    last = (record.type == "enter" or record.type == "exit") and record.type or last
  end
  return last == "exit"
end

local function in_order_of_time(x, y)
  local first, second = time.of_event(x.record), time.of_event(y.record)
  return first < second or first == second and x.place < y.place
end

---@private
function Tracker:follow_all(step, spans)
  for _, found in ipairs(spans) do
    self:follow(step, found)
  end
  local kept = {}
  for _, track in ipairs(self.tracks) do
    for _, open in ipairs(step.wants_events and track.open or {}) do
      if open.span and open.span.step < step.log.steps - 1 then
        self:tell_span(step, "stay", track, open.span)
      end
    end
    local lasts = track.open[1] or not has_parted(step, track)
    kept[#kept + 1], self.by_key[key_of(track)] = lasts and track or nil, lasts and track or nil
  end
  self.tracks = kept
  table.sort(self.events, in_order_of_time)
end

---A first contact's depth can cost more than a whole run, so it waits until the log is saved.
local function put_off_depths(world, log)
  local shapes, objects = {}, native.logged_events(world)
  for i, record in ipairs(log.events) do
    local event = objects[i]
    local a_deforms, b_deforms = false, false
    if record.type == "enter" then
      a_deforms, b_deforms = native.deforms(event)
    end
    if record.type == "enter" and not (a_deforms or b_deforms or event.a == event.b) then
      logs.put_off_depth(log, record, native.contact_depth, event)
    elseif record.count then
      logs.put_off_depth(log, record, regions.depth, event, regions.shapes(event, shapes))
    end
  end
end

---@param world graze.World
---@param log graze.Log
---@param before integer how many events the log had before this step
---@param wants_events any some handler is for the events that this makes
function Tracker:after_step(world, log, before, wants_events)
  self.events = self.events[1] and {} or self.events
  if self.off then
    return
  elseif log.steps == 1 then
    put_off_depths(world, log)
  end
  local spans = (self.has_regions or self.depths) and native.region_spans(world)
  if spans or self.tracks[1] and (wants_events or #log.events > before) then
    self:follow_all(begin_step(world, log, before, wants_events), spans or {})
  end
end

return Tracker

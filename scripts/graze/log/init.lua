---The log of a run: its events, and enough about the run to say what they do and don't show.
local Progress = require "graze.log.progress"
local Spans = require "graze.log.spans"
local allowed = require "graze.log.allowed"
local by_body = require "graze.log.by_body"
local carried = require "graze.log.carried"
local check = require "graze.util.check"
local files = require "graze.util.files"
local regions = require "graze.log.regions"
local scenario = require "graze.scenario"
local selectors = require "graze.log.select"
local system = require "graze.system"
local time = require "graze.util.time"

local logs = { VERSION = 2 }

---Plain data, with bodies by name.
---@class graze.LogEvent
---@field type "enter"|"spread"|"exit"|"near"|"clear"|"zone"
---@field step integer
---@field time number
---@field a string
---@field b string
---@field kind ("surface"|"inside")? of an enter or exit
---@field count integer? of an enter, with `detail = "all"`
---@field point graze.Point? likewise
---@field normal graze.Point? likewise; from a to b
---@field impact_time number? of an enter: when it happened, unless that was by a jump
---@field parting_time number? of an exit, likewise
---@field crossing_time number? of a near, clear or zone, likewise
---@field region_a string? of an enter or spread, where a body has regions
---@field region_b string?
---@field depth number? of an enter or spread: at step 0, or with `depths` its greatest
---@field deepest_time number? with `depths`
---@field span graze.RegionSpan? of an event that a region's selector found
---@field clearance number? of a near or clear: the rule's distance
---@field distance number? of a near: the closest that they came in that step
---@field zone string? of a zone event: whichever of a and b is the zone
---@field state ("outside"|"crossing"|"within")? of a zone event: where the other now is

---@class graze.BodyState
---@field tags string[]
---@field solid boolean?
---@field self_collision boolean?
---@field parent integer? its place in spawn order
---@field step integer? of a change: the first step at which it held

---A body as it was at its first step.
---@class graze.BodyRecord: graze.BodyState
---@field name string
---@field frame boolean? it has no mesh
---@field regions string[]? those that the log follows
---@field visual_only boolean? a bare frame that stands for a URDF link with only a <visual>
---@field watch graze.Terms? of a zone, which is a bare frame too
---@field spawned integer its first step
---@field removed integer? the first step without it
---@field changes graze.BodyState[]?

---@class graze.RuleRecord
---@field type "ignore"|"allow"|"clearance"
---@field a graze.Terms
---@field b graze.Terms
---@field step integer the first at which it held
---@field depth number? of an allow; nil if it allows any
---@field from number?
---@field to number?
---@field distance number? of a clearance
---@field regions boolean? a term names a region

---@class graze.Approach
---@field a string
---@field b string
---@field distance number
---@field time number
---@field point_a graze.Point
---@field point_b graze.Point
---@field clearance number the greatest distance among the pair's rules

---@class graze.Log
---@field events graze.LogEvent[]
---@field scenario string? the scenario's file name, without its folder
---@field version integer of the format: 2, or that of the file
---@field tolerance number? absent in version 1
---@field rate number
---@field seed integer
---@field detail "all"|"any"
---@field continuous boolean
---@field params table<string, graze.Param> each that the scenario read
---@field assets table<string, string> a hash for each file that it read
---@field steps integer how many were taken
---@field time number of the last one
---@field stopped boolean whether `world:stop` ended the run
---@field bodies graze.BodyRecord[] in spawn order
---@field rules graze.RuleRecord[]
---@field doubts { inner: integer, outer: integer, step: integer }[]? bodies within open meshes
---@field regions graze.RegionSpan[] in the order in which they began
---@field golden integer? of a golden, its version; those of version 1 do not say
---@field origin { path: string, params: table, duration: number? }? how to run it again; not saved
local Log = {}

local metatable = { __name = "graze.Log" }

---For each log, its closest approaches, or a function that gives them as they now stand. Given two
---selections, it may leave out those of other pairs.
---@alias graze.ApproachSource fun(a: graze.Chosen?, b: graze.Chosen?): graze.Approach[]
---@type table<graze.Log, graze.Approach[]|graze.ApproachSource>
local approaches_of = check.shared("approaches", { __mode = "k" })

---For each rule of a live log, the "file:line" that made it, which a saved log must not depend on.
---@type table<graze.RuleRecord, string>
logs.made_at = check.shared("rule_lines", { __mode = "k" })

local OPTIONAL_FIELDS = {
  scenario = true, origin = true, golden = true, tolerance = true, doubts = true,
}

function metatable.__index(log, key)
  if Log[key] or OPTIONAL_FIELDS[key] or type(key) ~= "string" then
    return Log[key]
  end
  local names = check.sorted_keys(log)
  check.fail_field("a log", key, table.move(check.sorted_keys(Log), 1, 16, #names + 1, names))
end

function metatable.__tostring(log)
  return ("graze.Log (%d steps, %d events)"):format(log.steps, #log.events)
end

---@param value any
---@return boolean
function logs.is_log(value)
  return type(value) == "table" and (getmetatable(value) or {}).__name == "graze.Log"
end

---For the log of a world that is driven by `step`, which has no end at which to check itself.
---@type table<graze.Log, function>
local guard_of = check.shared("log_guards", { __mode = "k" })

---Has `guard`, which may raise, called whenever the log is asked about.
---@param log graze.Log
---@param guard function?
function logs.set_guard(log, guard)
  guard_of[log] = guard
end

local function check_self(log)
  check.that(logs.is_log(log), log, "self", 'a log (did you mean to call it with ":"?)')
  if guard_of[log] then
    guard_of[log]()
  end
  return log
end

logs.check = check_self

---A log of no steps.
---@param settings table what the header holds
---@return graze.Log
function logs.new(settings)
  return setmetatable({
    version = settings.version or logs.VERSION, tolerance = settings.tolerance,
    scenario = settings.scenario, rate = settings.rate, seed = settings.seed,
    detail = settings.detail, continuous = settings.continuous, params = settings.params,
    assets = settings.assets, events = {}, steps = 0, time = 0.0, stopped = false, bodies = {},
    rules = {}, regions = {},
  }, metatable)
end

---@param log graze.Log
---@param source graze.Approach[]|graze.ApproachSource
function logs.set_approaches(log, source)
  approaches_of[log] = source
end

---For each log, the enters whose depth is yet to be measured, each with a call that does it.
---@type table<graze.Log, table[]>
local unmeasured = check.shared("unmeasured", { __mode = "k" })

---@param log graze.Log
---@param event graze.LogEvent
---@param ... any a function that gives its depth, and up to three arguments
function logs.put_off_depth(log, event, ...)
  unmeasured[log] = unmeasured[log] or {}
  table.insert(unmeasured[log], { event, ... })
end

---Measures the depths that were put off.
---@param log graze.Log
function logs.measure_depths(log)
  for _, task in ipairs(unmeasured[log] or {}) do
    task[1].depth = task[1].depth or task[2](table.unpack(task, 3, 5))
  end
  unmeasured[log] = nil
end

---The closest approach of each pair that came within a clearance rule's distance.
---@return graze.Approach[]
function Log:approaches()
  local source = approaches_of[check_self(self)] or {}
  return type(source) == "table" and source or source()
end

---The names of the bodies that a selector matched at any time, in spawn order.
---@param selector graze.Selector
---@return string[]
function Log:select(selector)
  local names, seen = {}, {}
  local chosen =
    selectors.choose(check_self(self).bodies, regions.strip(self, selector), "the selector")
  for _, number in ipairs(chosen.numbers) do
    local name = self.bodies[number].name
    names[#names + 1], seen[name] = not seen[name] and name or nil, true
  end
  return names
end

local function reversed(record)
  local copy = {}
  for key, value in pairs(record) do
    copy[key] = value
  end
  copy.a, copy.b, copy.point_a, copy.point_b = record.b, record.a, record.point_b, record.point_a
  copy.region_a, copy.region_b = record.region_b, record.region_a
  local normal = record.normal
  copy.normal = normal and { 0.0 - normal[1], 0.0 - normal[2], 0.0 - normal[3] }
  return copy
end

---Makes a function that gives an event or approach in the order of the two sets, or else nil.
---A set that is nil holds every name.
local function orienter(in_a, in_b)
  return function(record)
    if (not in_a or in_a[record.a]) and (not in_b or in_b[record.b]) then
      return record
    elseif (not in_a or in_a[record.b]) and (not in_b or in_b[record.a]) then
      return reversed(record)
    end
  end
end

---What two selectors chose, and the sets of their names. A selector that is nil holds all.
local function choose_pair(log, a, b)
  if log.steps == 0 then
    check.fail("the log cannot decide this: the world has taken no steps")
  end
  a = a ~= nil and selectors.choose(log.bodies, a, "a") or nil
  b = b ~= nil and selectors.choose(log.bodies, b, "b") or nil
  return a, b, a and a.names, b and b.names
end

---The orienter of two selectors, and the events to use it on.
local function pair_orienter(log, ...)
  if log.steps > 0 and regions.are_named(log, ...) then
    return orienter(), regions.events(log, ...)
  end
  local a, b, in_a, in_b = choose_pair(log, ...)
  local events = a and b and Progress.events_between(log, a, b)
    or by_body(log.events, in_a, in_b)
  return orienter(in_a, in_b), carried.events(log, a, b, events)
end

---The same for a call that needs both selectors.
local function both_selectors(log, a, b)
  return pair_orienter(check_self(log), selectors.terms(a, "a"), selectors.terms(b, "b"))
end

---A time in steps. Within a millionth of a step, it is that step.
---@param seconds number
---@return number
function Log:step_of(seconds)
  return time.to_steps(check.number(seconds, "the time"), check_self(self).rate)
end

---@class graze.FindOptions
---@field type ("enter"|"spread"|"exit"|"near"|"clear"|"zone")?
---@field a graze.Selector?
---@field b graze.Selector?
---@field from number?
---@field to number?

local FIND_OPTIONS = {
  type = check.one_of { "enter", "spread", "exit", "near", "clear", "zone" },
  a = check.any, b = check.any, from = check.number, to = check.number,
}

---The events that meet every condition given. `from` and `to` are both included, and go by when
---an event happened, not by the step that found it; but both at one step's time mean that step.
---@param conditions graze.FindOptions?
---@return graze.LogEvent[]
function Log:find(conditions)
  check_self(self)
  local wanted = check.options(conditions, "log:find", FIND_OPTIONS)
  local first = wanted.from and self:step_of(wanted.from) or -math.huge
  local last = wanted.to and self:step_of(wanted.to) or math.huge
  if first > last then
    check.fail("from (%s) is after to (%s)", wanted.from, wanted.to)
  end
  local by_step = not (wanted.from or wanted.to) or first == last and first % 1 == 0
  local found, orient, events = {}, pair_orienter(self, wanted.a, wanted.b)
  for _, event in ipairs(events) do
    local step = by_step and event.step or time.to_steps(time.of_event(event), self.rate)
    if (wanted.type or event.type) == event.type and step >= first and step <= last then
      found[#found + 1] = orient(event)
    end
  end
  return found
end

---The first `enter` between them: in one step, the one with the earliest impact.
---@param a graze.Selector
---@param b graze.Selector
---@return graze.LogEvent?
function Log:first(a, b)
  local orient, events = both_selectors(self, a, b)
  local first = Spans.of(events, "enter")[1]
  return first and orient(first.enter)
end

---The contacts between two selectors, or their times within a clearance. They are shared, and their
---events are as the log has them.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param opener "enter"|"near"
---@return graze.Spans
function logs.spans_between(log, a, b, opener)
  return Spans.of(select(2, both_selectors(log, a, b)), opener)
end

---The closest approach of each pair between two selectors, in their order.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@return graze.Approach[]
function logs.approaches_between(log, a, b)
  local chosen_a, chosen_b, in_a, in_b =
    choose_pair(check_self(log), selectors.terms(a, "a"), selectors.terms(b, "b"))
  local found, orient, source = {}, orienter(in_a, in_b), approaches_of[log] or {}
  local near = type(source) == "table" and by_body(source, in_a, in_b) or source(chosen_a, chosen_b)
  for _, approach in ipairs(near) do
    found[#found + 1] = orient(approach)
  end
  return found
end

---The least distance in the closest approaches between two selections, or infinity. It counts the
---times at which an "under:" selector did not have a body too.
---@param log graze.Log
---@param a graze.Chosen
---@param b graze.Chosen
---@return number
function logs.least_distance(log, a, b)
  local progress, source = Progress.of(log, "distance", a, b), approaches_of[log] or {}
  local least, orient = progress.answer or math.huge, orienter(a.names, b.names)
  for _, approach in ipairs(type(source) == "table" and by_body(source, a.names, b.names)
    or source(progress:recent_bodies(log))) do
    least = orient(approach) and math.min(least, approach.distance) or least
  end
  progress.answer, progress.steps = least, log.steps
  return least
end

---How close they came and when, or nil if never within a clearance rule's distance.
---@param a graze.Selector
---@param b graze.Selector
---@return number? distance
---@return number? time
---@return graze.Approach? approach
function Log:closest(a, b)
  local best
  for _, approach in ipairs(logs.approaches_between(self, a, b)) do
    if not best or approach.distance < best.distance
      or approach.distance == best.distance and approach.time < best.time then
      best = approach
    end
  end
  if not best then
    return nil
  end
  return best.distance, best.time, best
end

---@class graze.Span
---@field a string
---@field b string
---@field from number when it began
---@field to number? when it ended, unless it outlasted the run
---@field enter graze.LogEvent
---@field exit graze.LogEvent?

---Each contact between them, in the order in which they began.
---@param a graze.Selector
---@param b graze.Selector
---@return graze.Span[]
function Log:spans(a, b)
  local spans, orient, events = {}, both_selectors(self, a, b)
  for i, span in ipairs(Spans.of(events, "enter")) do
    local enter = orient(span.enter) --[[@as graze.LogEvent]]
    spans[i] = { a = enter.a, b = enter.b, from = span.from, to = span.to, enter = enter,
      exit = span.exit and orient(span.exit) }
  end
  return spans
end

---Whether the run tested these pairs, and to what distance it watched them.
---@param a graze.Selector
---@param b graze.Selector
---@param window { from: number?, to: number? }? the whole run unless given
---@return graze.Coverage
function Log:coverage(a, b, window)
  local bodies = check_self(self).bodies
  window = check.options(window, "log:coverage", { from = check.number, to = check.number })
  return require("graze.log.coverage").of(self, selectors.choose(bodies, a, "a"),
    selectors.choose(bodies, b, "b"), window)
end

---The lines that `save` writes, without their ends.
---@return string[]
function Log:lines()
  logs.measure_depths(check_self(self))
  return require("graze.log.write")(self, "")
end

---Writes it as JSON Lines. Whatever goes wrong, the file is either as it was or whole.
---@param path string
function Log:save(path)
  logs.measure_depths(check_self(self))
  local lines = require("graze.log.write")(self, "\n")
  local written, reason = files.write(scenario.resolve_output(path), lines)
  if not written then
    check.fail("cannot save the log: %s", reason)
  end
end

---@param text string
---@param name string? starts each message
---@return graze.Log
function logs.parse(text, name)
  check.string(text, "the text")
  local header, events, summary = require("graze.log.read")(text, name or "log")
  local log = logs.new(header)
  log.events, log.bodies, log.rules = events, summary.bodies, summary.rules
  log.steps, log.time = math.floor(summary.steps), summary.time + 0.0
  log.stopped, log.golden, log.doubts = summary.stopped, summary.golden, summary.doubts
  log.regions = summary.regions or {}
  logs.set_approaches(log, summary.closest)
  if log.version > 1 and not log.golden then
    allowed.set(log, summary.allowed or {})
  end
  selectors.without_parents[log.bodies] = log.version == 1 or nil
  return log
end

local MOST_BYTES, PIECE_BYTES = 4e9, 1 << 20

local function read_file(name)
  local file <close> = check.ok(io.open(name, "rb"))
  local pieces, size = {}, check.ok(system.status(name)).size
  while math.max(size, (#pieces - 1) * PIECE_BYTES) <= MOST_BYTES do
    local piece, reason = file:read(PIECE_BYTES)
    pieces[#pieces + 1] = piece
    if reason then
      check.fail("%s: %s", name, reason)
    elseif not piece or #pieces == 1 and not piece:find("{", 1, true) then
      return table.concat(pieces) -- all of it, or enough to show that it is no log
    end
  end
  check.fail("%s is past the limit of 4 GB for a log", name)
end

---Reads a saved log. One that is cut off or damaged is an error.
---@param path string
---@return graze.Log
function logs.load(path)
  local saved = scenario.resolve_output(path)
  local file = files.kind(saved) and saved or scenario.resolve(path)
  return logs.parse(read_file(file), file)
end

check.public(Log)
return check.public(logs)

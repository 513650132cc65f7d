---The log of a run: its events, and enough about the run to say what they do and don't show.
local check = require "graze.check"
local files = require "graze.files"
local scenario = require "graze.scenario"
local selectors = require "graze.log.select"
local system = require "graze.system"
local time = require "graze.time"

local logs = {}

---Plain data, with bodies by name.
---@class graze.LogEvent
---@field type "enter"|"exit"|"near"|"clear"
---@field step integer
---@field time number
---@field a string
---@field b string
---@field kind ("surface"|"inside")? of an enter or exit
---@field count integer? of an enter, with `detail = "all"`
---@field point graze.Point? likewise
---@field normal graze.Point? likewise; from a to b
---@field impact_time number? of an enter that a sweep found
---@field clearance number? of a near or clear: the rule's distance
---@field distance number? of a near: the closest that they came in that step

---@class graze.BodyState
---@field tags string[]
---@field solid boolean?
---@field self_collision boolean?
---@field step integer? of a change: the first step at which it held

---A body as it was at its first step.
---@class graze.BodyRecord: graze.BodyState
---@field name string
---@field frame boolean? it has no mesh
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
---@field origin { path: string, params: table, duration: number? }? how to run it again; not saved
local Log = {}

local metatable = { __name = "graze.Log" }

---For each log, its closest approaches, or a function that gives them as they now stand.
---@type table<graze.Log, graze.Approach[]|fun(): graze.Approach[]>
local approaches_of = check.shared("approaches", { __mode = "k" })

local OPTIONAL_FIELDS = { scenario = true, origin = true }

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

local function check_self(log)
  return check.that(logs.is_log(log), log, "self", 'a log (did you mean to call it with ":"?)')
end

---A log of no steps.
---@param settings table what the header holds
---@return graze.Log
function logs.new(settings)
  return setmetatable({
    scenario = settings.scenario, rate = settings.rate, seed = settings.seed,
    detail = settings.detail, continuous = settings.continuous, params = settings.params,
    assets = settings.assets, events = {}, steps = 0, time = 0.0, stopped = false, bodies = {},
    rules = {},
  }, metatable)
end

---@param log graze.Log
---@param source graze.Approach[]|fun(): graze.Approach[]
function logs.set_approaches(log, source)
  approaches_of[log] = source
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
  for _, number in ipairs(selectors.numbers(check_self(self).bodies, selector, "the selector")) do
    local name = self.bodies[number].name
    names[#names + 1], seen[name] = not seen[name] and name or nil, true
  end
  return names
end

local function name_set(log, selector, what)
  local names = {}
  for _, number in ipairs(selectors.numbers(log.bodies, selector, what)) do
    names[log.bodies[number].name] = true
  end
  return names
end

local function reversed(record)
  local copy = {}
  for key, value in pairs(record) do
    copy[key] = value
  end
  copy.a, copy.b, copy.point_a, copy.point_b = record.b, record.a, record.point_b, record.point_a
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

local function pair_orienter(log, a, b)
  check_self(log)
  return orienter(name_set(log, a, "a"), name_set(log, b, "b"))
end

---A time in steps. Within a millionth of a step, it is that step.
---@param seconds number
---@return number
function Log:step_of(seconds)
  return time.to_steps(check.number(seconds, "the time"), check_self(self).rate)
end

---@class graze.FindOptions
---@field type ("enter"|"exit"|"near"|"clear")?
---@field a graze.Selector?
---@field b graze.Selector?
---@field from number?
---@field to number?

local FIND_OPTIONS = {
  type = check.one_of { "enter", "exit", "near", "clear" },
  a = check.any, b = check.any, from = check.number, to = check.number,
}

---The events that meet every condition given. `from` and `to` are both included.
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
  local orient = orienter(wanted.a ~= nil and name_set(self, wanted.a, "a"),
    wanted.b ~= nil and name_set(self, wanted.b, "b"))
  local found = {}
  for _, event in ipairs(self.events) do
    if (wanted.type or event.type) == event.type and event.step >= first and event.step <= last then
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
  local orient, first = pair_orienter(self, a, b), nil
  for _, event in ipairs(self.events) do
    if first and event.step > first.step then
      break
    elseif event.type == "enter"
      and (not first or (event.impact_time or event.time) < (first.impact_time or first.time)) then
      first = orient(event) or first
    end
  end
  return first
end

---How close they came and when, or nil if never within a clearance rule's distance.
---@param a graze.Selector
---@param b graze.Selector
---@return number? distance
---@return number? time
---@return graze.Approach? approach
function Log:closest(a, b)
  local orient, best = pair_orienter(self, a, b), nil
  for _, approach in ipairs(self:approaches()) do
    if not best or approach.distance < best.distance
      or approach.distance == best.distance and approach.time < best.time then
      best = orient(approach) or best
    end
  end
  if not best then
    return nil
  end
  return best.distance, best.time, best
end

---Each contact between them, in the order of the `enter` events. One that outlasted the run has no
---`exit`.
---@param a graze.Selector
---@param b graze.Selector
---@return { a: string, b: string, enter: graze.LogEvent, exit: graze.LogEvent? }[]
function Log:spans(a, b)
  local orient, spans, open = pair_orienter(self, a, b), {}, {}
  for _, stored in ipairs(self.events) do
    local event = (stored.type == "enter" or stored.type == "exit") and orient(stored)
    if event then
      -- a queue, because a body may take the name of one whose exit is still to come
      local key = stored.a .. "\0" .. stored.b
      open[key] = open[key] or {}
      if event.type == "enter" then
        spans[#spans + 1] = { a = event.a, b = event.b, enter = event }
        table.insert(open[key], spans[#spans])
      elseif open[key][1] then
        table.remove(open[key], 1).exit = event
      end
    end
  end
  return spans
end

---Whether the run tested these pairs, and to what distance it watched them.
---@param a graze.Selector
---@param b graze.Selector
---@return graze.Coverage
function Log:coverage(a, b)
  local bodies = check_self(self).bodies
  local numbers_a, numbers_b = selectors.numbers(bodies, a, "a"), selectors.numbers(bodies, b, "b")
  return require("graze.log.coverage")(self, numbers_a, numbers_b)
end

---The lines that `save` writes, without their ends.
---@return string[]
function Log:lines()
  return require("graze.log.write")(check_self(self), "")
end

---Writes it as JSON Lines. Whatever goes wrong, the file is either as it was or whole.
---@param path string
function Log:save(path)
  local lines = require("graze.log.write")(check_self(self), "\n")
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
  log.stopped = summary.stopped
  logs.set_approaches(log, summary.closest)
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

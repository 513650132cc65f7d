---What a failure shows of its log: the command that reopens it, and data for the HTML report.
local allowed = require "graze.log.allowed"
local check = require "graze.util.check"
local diff = require "graze.log.diff"
local history = require "graze.model.history"
local judge = require "graze.testing.judge"
local params = require "graze.scenario.params"
local path = require "graze.util.path"
local text = require "graze.util.text"
local time = require "graze.util.time"

---What an assertion found.
---@class graze.test.Verdict
---@field holds boolean
---@field expected string follows "expected" or "expected not"
---@field negated string? replaces it in the negated form
---@field found string what happened
---@field details string[]? further lines
---@field time number? the moment to look at
---@field window number[]? the times that were asked about
---@field focus { a: string, b: string }[]? the pairs to show first
---@field golden graze.Log? what the log was compared with
---@field diff string[]?
---@field clearance { a: graze.Selector, b: graze.Selector, limit: number }? what was to keep clear

---A verdict whose account is worked out only for an assertion that fails.
---@alias graze.test.LazyVerdict { holds: boolean, explain: fun(): graze.test.Verdict }

---@class graze.test.TimelineRow
---@field label string
---@field spans { kind: "contact"|"allowed"|"near"|"zone", from: number, to: number }[]
---@field golden graze.test.TimelineRow?

---@class graze.test.Shot
---@field a string a body, or "BODY@REGION"
---@field b string
---@field at string the time to picture, as --at takes it

---@class graze.test.Evidence
---@field message string? the failure that it belongs to
---@field scene string[]? the arguments of `graze run` that repeat the run
---@field command string?
---@field shots graze.test.Shot[] the first few pairs at fault
---@field time number?
---@field window number[]?
---@field duration number
---@field rows graze.test.TimelineRow[]
---@field pairs integer how many had events
---@field events string[] those around `time`
---@field diff string[]?
---@field distance table? for runner/distance_plot.lua

local evidence = {}

local MOST_ROWS, MOST_SPANS, EVENTS_EACH_SIDE, MOST_SHOTS = 12, 200, 10, 4
local OPENS = { enter = "contact", near = "near", crossing = "zone", within = "zone" }
local CLOSES = { exit = "contact", clear = "near", outside = "zone" }

---The shortest text that means the first step at or after a moment.
local function step_text(log, seconds)
  local step = math.max(math.min(time.step_from(seconds, log.rate), log.steps - 1), 0)
  for digits = 6, 16 do
    local shortened = text.number(step / log.rate, digits)
    if time.to_steps(tonumber(shortened) or 0, log.rate) == step then
      return shortened
    end
  end
  return params.to_text(step / log.rate)
end

local function scene_arguments(log, seconds)
  local origin, words = log.origin, {}
  local function add(flag, value)
    table.move({ flag, value }, 1, 2, #words + 1, words)
  end
  if not origin then
    return nil
  end
  words[1] = path.shown(origin.path):gsub("^%-", "./-")
  for _, name in ipairs(check.sorted_keys(origin.params)) do
    add("--set", name .. "=" .. params.to_text(origin.params[name]))
  end
  if not origin.duration or log.steps - 1 > time.step_from(origin.duration, log.rate) then
    add("--duration", step_text(log, log.time))
  end
  add("--at", step_text(log, seconds))
  return words
end

---The shell command that opens a log's scenario at a moment, or nil if it came from no file.
---@param log graze.Log
---@param seconds number
---@return string?
function evidence.command(log, seconds)
  local words = scene_arguments(log, seconds)
  if not words then
    return nil
  end
  table.insert(words, #words - 1, "--view")
  for i, word in ipairs(words) do
    words[i] = path.shell_quote(word)
  end
  return "graze run " .. table.concat(words, " ")
end

---How the robots stood that a verdict is about, at its moment.
---@param log graze.Log
---@param verdict graze.test.Verdict
---@return string[] lines
function evidence.robots(log, verdict)
  local pair, seconds = verdict.focus and verdict.focus[1], verdict.time
  if not (pair and seconds and seconds <= log.time) then
    return {}
  end
  for _, event in ipairs(verdict.focus --[[@as table[] ]]) do
    if event.time == seconds or event.impact_time == seconds then
      return history.describe(log, event, event.impact_time or seconds)
    end
  end
  return history.describe(log, pair, seconds)
end

local function key_of(pair)
  return pair.a < pair.b and pair.a .. "\0" .. pair.b or pair.b .. "\0" .. pair.a
end

---A row for each pair, in the order of their first events, and also by key.
local function rows_of(log)
  local rows, open = {}, {}
  for _, event in ipairs(log.events) do
    local key = key_of(event)
    if not rows[key] then
      rows[key] = { label = event.a .. ", " .. event.b, spans = {} }
      rows[#rows + 1] = key
    end
    local change = event.state or event.type
    local spans, kind = rows[key].spans, OPENS[change] or CLOSES[change] or ""
    local slot = key .. "\0" .. kind .. tostring(event.clearance)
    if OPENS[change] and #spans < MOST_SPANS and not (event.state and open[slot]) then
      open[slot] = { kind = kind, from = time.of_event(event), to = log.time }
      spans[#spans + 1] = open[slot]
    elseif CLOSES[change] and open[slot] then
      open[slot].to, open[slot] = time.of_event(event), nil
    end
  end
  return rows
end

local function timeline(log, verdict)
  local rows, golden_rows = rows_of(log), verdict.golden and rows_of(verdict.golden)
  local chosen, seen = {}, {}
  local function choose(key, label)
    if not seen[key] and #chosen < MOST_ROWS then
      local row = rows[key] or { label = label, spans = {} }
      row.golden = golden_rows and (golden_rows[key] or { label = label, spans = {} })
      chosen[#chosen + 1], seen[key] = row, row
    end
  end
  for _, pair in ipairs(verdict.focus or {}) do
    choose(key_of(pair), pair.a .. ", " .. pair.b)
  end
  for _, key in ipairs(rows) do
    choose(key, rows[key].label)
  end
  for _, contact in ipairs(allowed.list(log) or {}) do
    local spans = (seen[key_of(contact)] or {}).spans
    if spans and #spans < MOST_SPANS then
      spans[#spans + 1] = { kind = "allowed", from = contact.from, to = contact.to or log.time }
    end
  end
  return chosen, #rows
end

---The times at which a log knows a pair's distance. One without a distance is a gap.
local function known_distances(log, pair)
  local points, open, closest = {}, 0, select(3, log:closest(pair.a, pair.b))
  for _, event in ipairs(log:find { a = pair.a, b = pair.b }) do
    local at = event.crossing_time or event.impact_time or event.parting_time or event.time
    if closest and closest.time < at and #points < MOST_SPANS then
      points[#points + 1], closest = { closest.time, closest.distance }, nil
    end
    open = open + (OPENS[event.type] and 1 or -1)
    if #points < MOST_SPANS then
      local distance = not event.crossing_time and event.distance or event.clearance
      points[#points + 1] = { at, distance or 0 }
      points[#points + 1] = open == 0 and { at } or nil
    end
  end
  if closest and #points < MOST_SPANS then
    points[#points + 1] = { closest.time, closest.distance }
  end
  return points
end

local function distance_of(log, wanted, pair)
  local least, least_time = log:closest(wanted.a, wanted.b)
  local origin = log.origin
  return {
    a = judge.patterns(wanted.a), b = judge.patterns(wanted.b), limit = wanted.limit, least = least,
    name = judge.pair(wanted.a, wanted.b), pair = judge.pair(pair.a, pair.b),
    closest = least and { time = least_time, distance = least },
    points = known_distances(log, pair),
    origin = origin and { path = path.shown(origin.path), params = origin.params },
  }
end

local function events_around(log, seconds)
  local middle, lines = 1, {}
  while log.events[middle] and log.events[middle].time < seconds do
    middle = middle + 1
  end
  local last = math.min(middle + EVENTS_EACH_SIDE, #log.events)
  for i = math.max(middle - EVENTS_EACH_SIDE, 1), last do
    lines[#lines + 1] = diff.event_text(log.events[i])
  end
  return lines
end

---The first pair is shown at the verdict's moment, and each other at its own first contact.
local function shots_of(log, verdict, moment)
  local shots, seen = {}, {}
  for _, pair in ipairs(verdict.focus or {}) do
    local a = pair.a .. (pair.region_a and "@" .. pair.region_a or "")
    local b = pair.b .. (pair.region_b and "@" .. pair.region_b or "")
    local key, is_contact = key_of { a = a, b = b }, pair.type == "enter" or pair.type == "spread"
    if not seen[key] and #shots < MOST_SHOTS and (is_contact or not shots[1]) then
      local seconds = shots[1] and time.of_event(pair) or moment
      shots[#shots + 1], seen[key] = { a = a, b = b, at = step_text(log, seconds) }, true
    end
  end
  return shots
end

---@param log graze.Log
---@param verdict graze.test.Verdict|{}
---@return graze.test.Evidence
function evidence.gather(log, verdict)
  local moment = verdict.time or log.time
  local rows, pairs = timeline(log, verdict)
  local pair = verdict.focus and verdict.focus[1]
  return {
    scene = scene_arguments(log, moment), command = evidence.command(log, moment),
    time = verdict.time, window = verdict.window, diff = verdict.diff, rows = rows, pairs = pairs,
    duration = math.max(log.time, verdict.golden and verdict.golden.time or 0),
    distance = verdict.clearance and pair and distance_of(log, verdict.clearance, pair),
    events = events_around(log, verdict.time or 0), shots = shots_of(log, verdict, moment),
  }
end

return evidence

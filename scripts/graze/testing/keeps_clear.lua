---assert.keeps_clear. A log has each pair's closest approach in the whole run. Where that lies
---outside the window, or the time for which a body was carried, the `near` and `clear` events
---decide: they bound the times at which the pair was within each rule's distance.
local carried = require "graze.log.carried"
local check = require "graze.util.check"
local diff = require "graze.log.diff"
local judge = require "graze.testing.judge"
local logs = require "graze.log"
local selectors = require "graze.log.select"
local text = require "graze.util.text"
local time = require "graze.util.time"

local WINDOW = { from = check.number, to = check.number }

---A time in which a pair was nearer than a rule's distance, in steps.
---@class graze.test.NearSpan
---@field near graze.LogEvent
---@field earliest number it began no sooner than this
---@field from number and no later than this
---@field to number it ended no sooner than this
---@field latest number and no later than this

---The steps between which an event happened. Without its own time, that is since the last step.
local function bounds_of(log, event)
  local exact = event.crossing_time and log:step_of(event.crossing_time)
  return exact or math.max(event.step - 1, 0), exact or event.step
end

local function key_of(record)
  local a, b = record.a, record.b
  return a < b and a .. "\0" .. b or b .. "\0" .. a
end

---@return table<string, graze.test.NearSpan[]> by pair, those in or about the window
local function near_spans(log, wanted)
  local spans, all = {}, logs.spans_between(log, wanted.a, wanted.b, "near")
  for _, met in ipairs(all:meeting((wanted.first - 1) / log.rate, (wanted.last + 1) / log.rate)) do
    local span, key = { near = met.near, to = log.steps - 1, latest = math.huge }, key_of(met.near)
    span.earliest, span.from = bounds_of(log, met.near)
    if met.clear then
      span.to, span.latest = bounds_of(log, met.clear)
    end
    spans[key] = spans[key] or {}
    table.insert(spans[key], span)
  end
  return spans
end

---Whether a span shows the pair within the limit in the window; or nil if it may have been.
local function is_too_near(span, wanted)
  local distance = span.near.clearance
  if span.earliest > wanted.last or span.latest <= wanted.first or distance > wanted.telling then
    return false
  elseif distance <= wanted.limit and span.from <= wanted.last and span.to >= wanted.first then
    return true
  end
  return nil
end

---The closest of the approaches that count, and the others that are within the limit.
local function sort_approaches(log, a, b, wanted)
  local is_chosen = carried.pair_test(log, selectors.choose(log.bodies, a, "a"),
    selectors.choose(log.bodies, b, "b"))
  local closest, elsewhere = nil, {}
  for _, approach in ipairs(logs.approaches_between(log, a, b)) do
    local step = log:step_of(approach.time)
    if step >= wanted.first and step <= wanted.last
      and is_chosen(approach, time.step_from(approach.time, log.rate)) then
      local nearer = not closest or approach.distance < closest.distance
        or approach.distance == closest.distance and approach.time < closest.time
      closest = nearer and approach or closest
    elseif approach.distance < wanted.limit then
      elsewhere[#elsewhere + 1] = approach
    end
  end
  return closest, elsewhere
end

local function rule_text(wanted)
  return ("world:clearance(%s, %s, %s)"):format(judge.name(wanted.a), judge.name(wanted.b),
    text.number(wanted.limit, 15))
end

---A span that shows one of these pairs within the limit, with its approach; or nil if none was.
local function find_span(log, approaches, wanted)
  local spans, doubtful = approaches[1] and near_spans(log, wanted), nil
  for _, approach in ipairs(approaches) do
    for _, span in ipairs(spans[key_of(approach)] or {}) do
      local too_near = is_too_near(span, wanted)
      if too_near then
        return span, approach
      end
      doubtful = doubtful or too_near == nil and { approach, span.near.clearance }
    end
  end
  if doubtful then
    judge.undecided("%s were within %s at the time asked about, and their closest approach came at "
      .. "another; add %s, whose events tell when they pass that distance",
      judge.pair(doubtful[1].a, doubtful[1].b), text.number(doubtful[2], 15), rule_text(wanted))
  end
end

---Raises unless a clearance rule of at least the limit had every pair throughout. Sets `telling`,
---a distance such that each pair always had a rule between the limit and that.
local function require_watched(log, wanted)
  wanted.telling = 0
  local require_all, coverage = judge.require_tested(log, wanted.a, wanted.b, wanted, function(rule)
    local least = math.huge
    for _, distance in ipairs(rule.clearances) do
      least = distance >= wanted.limit and math.min(least, distance) or least
    end
    wanted.telling = math.max(wanted.telling, least)
  end)
  require_all()
  if not coverage.unwatched then
    judge.undecided(coverage.pairs and "a body has no distance from itself"
      or "%s were not in the world together at that time", judge.pair(wanted.a, wanted.b))
  elseif coverage.clearance < wanted.limit then
    local reach = coverage.clearance > 0 and "only to " .. text.number(coverage.clearance, 17)
    judge.undecided("no clearance rule watches %s to %s throughout the %s%s; add %s before the "
      .. "first step", judge.pair(table.unpack(coverage.unwatched)), text.number(wanted.limit, 15),
      (wanted.from or wanted.to) and "window" or "run", reach and " (" .. reach .. ")" or "",
      rule_text(wanted))
  end
  return coverage
end

---Enough digits to tell a distance from the limit.
local function distance_text(distance, limit)
  local short = text.number(distance)
  return short == text.number(limit) and distance ~= limit and text.number(distance, 17) or short
end

---What shows that they came too near, if anything does.
local function find_breach(log, wanted)
  local found = {}
  found.closest, found.elsewhere = sort_approaches(log, wanted.a, wanted.b, wanted)
  found.too_near = found.closest and found.closest.distance < wanted.limit
  if not found.too_near then
    found.span, found.pair = find_span(log, found.elsewhere, wanted)
  end
  return found
end

---@return graze.test.Verdict
local function explain(log, wanted, coverage, found)
  local a, b, limit = wanted.a, wanted.b, wanted.limit
  local closest, too_near, span = found.closest, found.too_near, found.span
  local times = (wanted.from or wanted.to) and { wanted.from or 0, wanted.to or log.time }
  local apart = ("at least %s apart"):format(text.number(limit, 15))
    .. (times and " between " .. diff.seconds(times[1]) .. " and " .. diff.seconds(times[2]) or "")
  local verdict = {
    holds = not (too_near or span), window = times, clearance = { a = a, b = b, limit = limit },
    expected = ("%s to stay %s"):format(judge.pair(a, b), apart),
    negated = ("%s not to stay %s"):format(judge.pair(a, b), apart),
  }
  if span then
    verdict.time, verdict.focus = math.max(span.from, wanted.first) / log.rate, { span.near }
    verdict.found = ("%s were within %s at %s"):format(judge.pair(found.pair.a, found.pair.b),
      text.number(span.near.clearance, 15), diff.seconds(verdict.time))
  elseif closest and (too_near or #found.elsewhere == 0) then
    verdict.time, verdict.focus = closest.time, { closest }
    verdict.found = ("the closest approach was %s, of %s at %s"):format(
      distance_text(closest.distance, limit), judge.pair(closest.a, closest.b),
      diff.seconds(closest.time))
  else
    verdict.focus = judge.focus(log, a, b)
    verdict.found = (times or log:closest(a, b)) and "they did"
      or ("they never came within %s"):format(text.number(coverage.clearance, 15))
  end
  return verdict
end

---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param limit number
---@param window { from: number?, to: number? }?
---@return graze.test.Verdict|graze.test.LazyVerdict
return function(log, a, b, limit, window)
  local wanted = check.options(window, "assert.keeps_clear", WINDOW)
  judge.check_times(log, wanted)
  judge.refuse_regions(log, "assert.keeps_clear", a, b)
  wanted.a, wanted.b, wanted.limit = a, b, check.positive(limit, "the distance")
  wanted.first, wanted.last = log:step_of(wanted.from or 0), log:step_of(wanted.to or log.time)
  local coverage = require_watched(log, wanted)
  local least = logs.least_distance(log, selectors.choose(log.bodies, a, "a"),
    selectors.choose(log.bodies, b, "b"))
  local found = least < limit and find_breach(log, wanted)
  return { holds = not (found and (found.too_near or found.span)), explain = function()
    return explain(log, wanted, coverage, found or find_breach(log, wanted))
  end }
end

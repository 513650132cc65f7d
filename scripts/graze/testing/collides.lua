---assert.collides. Times are worked with in steps, in which a step's own time is a whole number.
local check = require "graze.util.check"
local diff = require "graze.log.diff"
local judge = require "graze.testing.judge"
local logs = require "graze.log"
local regions = require "graze.log.regions"
local text = require "graze.util.text"

local seconds = diff.seconds
local SLACK = 1e-6 -- of a step, to which impacts are found

local OPTIONS = {
  at = check.number, within = check.not_negative, from = check.number, to = check.number,
  times = function(value, what)
    return check.not_negative(check.integer(value, what), what)
  end,
}

---The options, with `first`, `last`, `step` and `reach` in steps.
local function read_options(log, options)
  local wanted = check.options(options, "assert.collides", OPTIONS)
  judge.check_times(log, wanted)
  wanted.windowed = wanted.from or wanted.to
  wanted.first, wanted.last = log:step_of(wanted.from or 0), log:step_of(wanted.to or log.time)
  wanted.step = wanted.at and log:step_of(wanted.at)
  wanted.reach = wanted.within and wanted.within * log.rate or 1
  if wanted.within and not wanted.at then
    check.fail('"within" needs "at"')
  elseif wanted.at and (wanted.step < wanted.first or wanted.step > wanted.last) then
    check.fail("at (%s) is not between from and to", wanted.at)
  elseif wanted.at and wanted.times == 0 then
    check.fail('"at" and "times = 0" contradict each other')
  elseif not log.continuous and math.ceil(wanted.first) > wanted.last then
    judge.undecided("no step falls between from and to, and the world is not continuous")
  end
  return wanted
end

local function begins_between(log, span, first, last)
  local start = span.from * log.rate
  return first - SLACK <= start and start <= last + SLACK
end

---Whether a contact met the window; or nil if a jump ended it, in the step where that begins.
local function overlaps(log, span, wanted)
  local finish = span.to and span.to * log.rate or math.huge
  if begins_between(log, span, wanted.first, wanted.last) then
    return true
  elseif span.from * log.rate > wanted.last then
    return false
  elseif not span.exit or span.exit.parting_time then
    return finish >= wanted.first - SLACK
  elseif span.exit.step <= wanted.first then
    return false
  end
  return span.exit.step - 1 >= wanted.first or nil
end

---The time of the step that reported it will do too, as that is what a handler sees.
local function is_at(log, span, wanted)
  return begins_between(log, span, wanted.step - wanted.reach, wanted.step + wanted.reach)
    or math.abs(span.enter.step - wanted.step) <= wanted.reach + SLACK
end

local function matching(spans, test)
  local found = {}
  for _, span in ipairs(spans) do
    found[#found + 1] = test(span) and span or nil
  end
  return found
end

---The places of the first and the last contact that begin between two steps.
local function beginning(log, spans, first, last)
  return spans:beginning((first - SLACK) / log.rate, (last + SLACK) / log.rate)
end

---Whether a contact that began before the window lasted into it.
local function lasts_into(log, spans, wanted)
  local start, doubtful = wanted.first / log.rate, nil
  for _, span in ipairs(spans:meeting(start - SLACK / log.rate, start)) do
    local lasts = overlaps(log, span, wanted)
    if lasts then
      return true
    end
    doubtful = doubtful or lasts == nil and log.continuous and span.exit
  end
  if doubtful then
    judge.undecided("a contact ended between the steps at %s and %s, where the window begins",
      seconds((doubtful.step - 1) / log.rate), seconds(doubtful.time))
  end
  return false
end

local function any_at(log, spans, wanted)
  local first, last = beginning(log, spans, math.max(wanted.step - wanted.reach - 1, wanted.first),
    math.min(wanted.step + wanted.reach, wanted.last))
  for i = first, last do
    if is_at(log, spans[i], wanted) then
      return true
    end
  end
  return false
end

---@param spans graze.Spans
local function decide(log, spans, wanted, require_all)
  local first, last = beginning(log, spans, wanted.first, wanted.last)
  local count = last - first + 1
  if wanted.times then
    if count <= wanted.times then
      require_all()
    end
    if count ~= wanted.times or not wanted.at then
      return count == wanted.times
    end
  end
  local holds = wanted.at and any_at(log, spans, wanted)
    or not wanted.at and (count > 0 or lasts_into(log, spans, wanted))
  if not holds then
    require_all()
    if wanted.within and wanted.step + wanted.reach > log.steps - 1 + SLACK then
      judge.undecided("at + within is outside the run, which ended at %s", seconds(log.time))
    end
  end
  return holds
end

---The contacts that bear on the verdict.
local function bearing(log, spans, wanted)
  local found = matching(spans, function(span)
    return begins_between(log, span, wanted.first, wanted.last)
      or not (wanted.times or wanted.at) and overlaps(log, span, wanted)
  end)
  return wanted.at and #found == (wanted.times or #found) and matching(found, function(span)
    return is_at(log, span, wanted)
  end) or found
end

local function expectation(log, wanted)
  local phrases = {}
  phrases[1] = wanted.times and "exactly " .. text.count(wanted.times, "time")
  if wanted.at then
    local within = wanted.within and seconds(wanted.within) or "a step"
    phrases[#phrases + 1] = ("at %s (within %s)"):format(seconds(wanted.at), within)
  end
  if wanted.windowed then
    local from, to = seconds(wanted.from or 0), seconds(wanted.to or log.time)
    phrases[#phrases + 1] = ("between %s and %s"):format(from, to)
  end
  return #phrases > 0 and " " .. table.concat(phrases, ", ") or ""
end

local function account(log, a, b, spans)
  if #spans == 0 then
    local distance, time = nil, nil
    if not regions.are_named(log, a, b) then
      distance, time = log:closest(a, b)
    end
    local never = ("they never collided in the %s of the run"):format(seconds(log.time))
    return distance and time and ("%s; they came within %s at %s"):format(never,
      text.number(distance), seconds(time)) or never, time
  end
  local phrases, plain = {}, #log:select(a) == 1 and #log:select(b) == 1
  for i, span in ipairs(spans) do
    phrases[i] = ("%sat %s, until %s"):format((span.enter.region_a or not plain)
      and judge.places(span.enter) .. " " or "",
      judge.moment(span.enter), span.to and seconds(span.to) or "the end")
      .. judge.depth(span.enter)
  end
  local times = #spans > 1 and (" %d times:"):format(#spans) or plain and "" or ":"
  return ("they collided%s %s"):format(times, judge.list(phrases, "; "))
end

---The contact that comes nearest to what was asked.
local function nearest(spans, step)
  local best = spans[1]
  for _, span in ipairs(spans) do
    best = math.abs(span.enter.step - step) < math.abs(best.enter.step - step) and span or best
  end
  return best
end

---@return graze.test.Verdict
local function explain(log, a, b, wanted, holds)
  local spans = log:spans(a, b)
  local found = bearing(log, spans, wanted)
  local what_happened, closest_time = account(log, a, b, spans)
  local shown = found[(wanted.times or 0) + 1] or nearest(#found > 0 and found or spans,
    wanted.step or wanted.first)
  local reach, conditions = wanted.reach / log.rate, expectation(log, wanted)
  local focus = judge.focus(log, a, b)
  if shown then
    focus = table.move(focus, 1, #focus, 2, { shown.enter })
  end
  return {
    holds = holds, found = what_happened, focus = focus,
    expected = ("%s to collide%s"):format(judge.pair(a, b), conditions),
    negated = ("%s not to collide%s"):format(judge.pair(a, b), conditions),
    time = shown and math.max(shown.from, holds and wanted.from or 0)
      or closest_time or wanted.at or wanted.to,
    window = wanted.at and { wanted.at - reach, wanted.at + reach }
      or wanted.windowed and { wanted.from or 0, wanted.to or log.time } or nil,
  }
end

---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param options { at: number?, within: number?, times: integer?, from: number?, to: number? }?
---@return graze.test.LazyVerdict
return function(log, a, b, options)
  local wanted, spans = read_options(log, options), logs.spans_between(log, a, b, "enter")
  local window = wanted.windowed and wanted or nil
  local require_all = judge.require_tested(log, a, b, window)
  local holds = decide(log, spans, wanted, function()
    require_all()
    judge.require_bounded(log, a, b, window)
  end)
  return { holds = holds, explain = function()
    return explain(log, a, b, wanted, holds)
  end }
end

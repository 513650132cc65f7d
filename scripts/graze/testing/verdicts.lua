---assert.no_collisions, assert.keeps_clear and assert.collides_in_order.
local check = require "graze.check"
local diff = require "graze.diff"
local judge = require "graze.testing.judge"
local text = require "graze.text"

local verdicts = {}

local SLACK = 1e-6 -- of a step, to which impacts are found

local function name_set(log, selector)
  local names = {}
  for _, name in ipairs(log:select(selector)) do
    names[name] = true
  end
  return names
end

local function is_excepted(event, exceptions)
  for _, sets in ipairs(exceptions) do
    if sets[1][event.a] and sets[2][event.b] or sets[1][event.b] and sets[2][event.a] then
      return true
    end
  end
  return false
end

---@param log graze.Log
---@param options { except: graze.Selector[][]? }?
---@return graze.test.Verdict
function verdicts.no_collisions(log, options)
  local wanted = check.options(options, "assert.no_collisions", { except = judge.check_pairs })
  local exceptions, names, enters, phrases = {}, {}, {}, {}
  for i, pair in ipairs(wanted.except or {}) do
    exceptions[i] = { name_set(log, pair[1]), name_set(log, pair[2]) }
    names[i] = judge.pair(pair[1], pair[2])
  end
  for _, event in ipairs(log:find { type = "enter" }) do
    if not is_excepted(event, exceptions) then
      enters[#enters + 1] = event
      phrases[#enters] = judge.pair(event.a, event.b) .. " at " .. judge.moment(event)
    end
  end
  local besides = #names > 0 and " other than of " .. judge.list(names, "; ") or ""
  local count = #enters == 1 and "there was 1" or ("there were %d"):format(#enters)
  return {
    holds = #enters == 0, focus = enters, time = enters[1] and enters[1].time,
    expected = "no collisions" .. besides, negated = "some collision" .. besides,
    found = #enters > 0 and count .. ": " .. judge.list(phrases, "; ")
      or ("there was none in the %s of the run"):format(diff.seconds(log.time)),
  }
end

---Enough digits to tell a distance from the limit.
local function distance_text(distance, limit)
  local short = text.number(distance)
  return short == text.number(limit) and distance ~= limit and text.number(distance, 17) or short
end

---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param limit number
---@return graze.test.Verdict
function verdicts.keeps_clear(log, a, b, limit)
  local require_all, coverage = judge.require_tested(log, a, b)
  check.positive(limit, "the distance")
  require_all()
  if not coverage.unwatched then
    judge.undecided("a body has no distance from itself")
  elseif coverage.clearance < limit then
    local reach = coverage.clearance > 0 and "only to " .. text.number(coverage.clearance, 17)
    judge.undecided("no clearance rule watches %s to %s throughout the run%s; add "
      .. "world:clearance(%s, %s, %s) before the first step",
      judge.pair(table.unpack(coverage.unwatched)), text.number(limit, 15),
      reach and " (" .. reach .. ")" or "", judge.name(a), judge.name(b), text.number(limit, 15))
  end
  local distance, time, approach = log:closest(a, b)
  local apart = ("at least %s apart"):format(text.number(limit, 15))
  return {
    holds = not distance or distance >= limit, time = time,
    focus = approach and { approach } or judge.focus(log, a, b),
    expected = ("%s to stay %s"):format(judge.pair(a, b), apart),
    negated = ("%s not to stay %s"):format(judge.pair(a, b), apart),
    found = approach and ("the closest approach was %s, of %s at %s"):format(
      distance_text(distance, limit), judge.pair(approach.a, approach.b),
        diff.seconds(approach.time))
      or ("they never came within %s"):format(text.number(coverage.clearance, 15)),
  }
end

---The steps between which a first contact began, as far as the log shows.
local function beginning(log, enter)
  if enter.impact_time then
    return enter.impact_time * log.rate - SLACK, enter.impact_time * log.rate + SLACK
  end
  return math.max(enter.step - 1 + 2 * SLACK, 0), enter.step
end

---The first contact that is missing or too early; otherwise nil, and any two too close to order.
local function first_out_of_order(log, firsts)
  local tie
  for i, first in ipairs(firsts) do
    if not first.enter then
      return first
    end
    for j = 1, i - 1 do
      local earlier = firsts[j].enter
      local low, high = beginning(log, first.enter)
      local earlier_low, earlier_high = beginning(log, earlier)
      local same_step = earlier.step == first.enter.step
      if earlier.step > first.enter.step or same_step and earlier_low > high then
        return first
      elseif same_step and earlier_high >= low then
        tie = tie or { firsts[j], first }
      end
    end
  end
  return nil, tie
end

---@param log graze.Log
---@param pairs graze.Selector[][]
---@return graze.test.Verdict
function verdicts.collides_in_order(log, pairs)
  if #judge.check_pairs(pairs, "the order") == 0 then
    check.fail("the order must hold at least one pair")
  end
  local firsts, names, details, focus = {}, {}, {}, {}
  for i, pair in ipairs(pairs) do
    judge.require_tested(log, pair[1], pair[2])() -- an ignored pair might have been the first
    local enter = log:first(pair[1], pair[2])
    names[i] = judge.pair(pair[1], pair[2])
    focus[i] = enter or judge.focus(log, pair[1], pair[2])[1]
    firsts[i] = { name = names[i], enter = enter }
    details[i] = ("  %d. %s: %s"):format(i, names[i], enter and judge.moment(enter) or "never")
  end
  local wrong, tie = first_out_of_order(log, firsts)
  if tie then
    judge.undecided("%s first met at the same moment as %s, %s", tie[2].name, tie[1].name,
      judge.moment(tie[1].enter))
  end
  local shown = wrong or firsts[#firsts]
  return {
    holds = not wrong, details = details, focus = focus, time = shown.enter and shown.enter.time,
    expected = "first contacts in this order", negated = "first contacts not to be in this order",
    found = wrong and wrong.name .. (wrong.enter and " met too early" or " never met")
      or "they were",
  }
end

return verdicts

---assert.no_collisions and assert.collides_in_order.
local Progress = require "graze.log.progress"
local carried = require "graze.log.carried"
local check = require "graze.util.check"
local diff = require "graze.log.diff"
local judge = require "graze.testing.judge"
local logs = require "graze.log"
local regions = require "graze.log.regions"
local selectors = require "graze.log.select"
local text = require "graze.util.text"
local time = require "graze.util.time"

local verdicts = {}

local SLACK = 1e-6 -- of a step, to which impacts are found

---`exceptions` lists, for each name, the tests of those that have it on their smaller side.
local function is_excepted(event, exceptions)
  for _, name in ipairs { event.a, event.b } do
    for _, covers in ipairs(exceptions[name] or {}) do
      if covers(event, event.step) then
        return true
      end
    end
  end
  return false
end

local function add_exception(exceptions, log, pair)
  local a = selectors.choose(log.bodies, pair[1], "the selector")
  local b = selectors.choose(log.bodies, pair[2], "the selector")
  local covers = carried.pair_test(log, a, b)
  for _, number in ipairs(#a.numbers <= #b.numbers and a.numbers or b.numbers) do
    local name = log.bodies[number].name
    exceptions[name] = exceptions[name] or {}
    table.insert(exceptions[name], covers)
  end
end

---The enters from an event on; or where an exception names a region, those of each pair of regions
---instead.
local function enters_of(log, matchers, first)
  local enters, split = {}, {}
  for _, span in ipairs(matchers[1] and log.regions or {}) do
    local is_covered = false
    for _, side_of in ipairs(matchers) do
      is_covered = is_covered or side_of(span) ~= nil
    end
    enters[#enters + 1] = not is_covered and regions.event_of(log, span, "enter") or nil
    split[span.a .. "\0" .. span.b] = true
  end
  for i = first, #log.events do
    local event = log.events[i]
    enters[#enters + 1] = event.type == "enter"
      and not (event.region_a and split[event.a .. "\0" .. event.b]) and event or nil
  end
  return enters
end

---A crash brings many contacts. Each pair is named once, with its first and how many followed.
local function describe(enters)
  local groups, of_pair, phrases = {}, {}, {}
  for _, event in ipairs(enters) do
    local places = judge.places(event)
    if not of_pair[places] then
      of_pair[places] = { first = event, places = places, count = 0 }
      groups[#groups + 1] = of_pair[places]
    end
    of_pair[places].count, of_pair[places].last = of_pair[places].count + 1, event
  end
  for i, group in ipairs(groups) do
    phrases[i] = group.places .. " at " .. judge.moment(group.first) .. judge.depth(group.first)
      .. (group.count > 1 and (" (and %s, to %s)"):format(text.count(group.count - 1, "more time"),
        judge.moment(group.last)) or "")
  end
  local count = #enters == 1 and "there was 1" or ("there were %d"):format(#enters)
  return count .. ": " .. judge.list(phrases, "; ")
end

---@param log graze.Log
---@param options { except: graze.Selector[][]? }?
---@return graze.test.Verdict
function verdicts.no_collisions(log, options)
  local wanted = check.options(options, "assert.no_collisions", { except = judge.check_pairs })
  local exceptions, names, enters, matchers = {}, {}, {}, {}
  local all, question = selectors.all(logs.check(log).bodies), { "no collisions" }
  for i, pair in ipairs(wanted.except or {}) do
    if regions.are_named(log, pair[1], pair[2]) then
      matchers[#matchers + 1] = regions.matcher(log, pair[1], pair[2])
    else
      add_exception(exceptions, log, pair)
    end
    names[i] = judge.pair(pair[1], pair[2])
    question[i + 1] = selectors.key(pair[1]) .. " " .. selectors.key(pair[2])
  end
  -- Its answer is how many events the log had when this last held.
  local progress = matchers[1] and {} or Progress.of(log, table.concat(question, ","), all, all)
  local place = {}
  for i, event in ipairs(enters_of(log, matchers, (progress.answer or 0) + 1)) do
    enters[#enters + 1], place[event] = not is_excepted(event, exceptions) and event or nil, i
  end
  table.sort(enters, function(x, y)
    local first, second = time.of_event(x), time.of_event(y)
    return first < second or first == second and place[x] < place[y]
  end)
  if #enters == 0 then
    if not progress.answer or log.doubts or all.unshaped[1] then -- a pair that was tested stays so
      judge.require_any_tested(log, wanted.except or {})
    end
    progress.answer = #log.events
  end
  local besides = #names > 0 and " other than of " .. judge.list(names, "; ") or ""
  return {
    holds = #enters == 0, focus = enters, time = enters[1] and time.of_event(enters[1]),
    expected = "no collisions" .. besides, negated = "some collision" .. besides,
    found = #enters > 0 and describe(enters)
      or ("there was none in the %s of the run"):format(diff.seconds(log.time)),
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
      if earlier_low > high then
        return first
      elseif earlier_high >= low then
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
    holds = not wrong, details = details, focus = focus,
    time = shown.enter and time.of_event(shown.enter),
    expected = "first contacts in this order", negated = "first contacts not to be in this order",
    found = wrong and wrong.name .. (wrong.enter and " met too early" or " never met")
      or "they were",
  }
end

return verdicts

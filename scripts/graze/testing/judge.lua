---What the assertions have in common: naming pairs, and refusing what a log cannot decide.
local RuleIndex = require "graze.log.rules"
local check = require "graze.util.check"
local coverages = require "graze.log.coverage"
local diff = require "graze.log.diff"
local logs = require "graze.log"
local regions = require "graze.log.regions"
local selectors = require "graze.log.select"
local text = require "graze.util.text"
local time = require "graze.util.time"

local judge = {}

local MOST_LISTED = 5

---Raises the error of an assertion that neither holds nor fails.
---@param format string
---@param ... any
function judge.undecided(format, ...)
  check.fail("the log cannot decide this: " .. format, ...)
end

---@param log any
---@return graze.Log
function judge.check_log(log)
  local is_world = type(log) == "userdata" and (getmetatable(log) or {}).__name == "graze.World"
  local expected = is_world and "a log (did you mean world:run()?)" or "a log"
  check.that(logs.is_log(log), log, "the first argument", expected)
  if log.steps == 0 then
    judge.undecided("the world took no steps")
  end
  return log
end

---A selector as the user wrote it.
---@param selector graze.Selector
---@return string
function judge.name(selector)
  local names = {}
  for i, term in ipairs(selectors.terms(selector, "the selector")) do
    names[i] = '"' .. text.printable(type(term) == "string" and term or term.name) .. '"'
  end
  return #names == 1 and names[1] or "{" .. judge.list(names, ", ") .. "}"
end

---@param a graze.Selector
---@param b graze.Selector
---@return string
function judge.pair(a, b)
  return judge.name(a) .. " and " .. judge.name(b)
end

---An event's pair, with its regions.
---@param event graze.LogEvent
---@return string
function judge.places(event)
  return judge.pair(event.a .. (event.region_a and "@" .. event.region_a or ""),
    event.b .. (event.region_b and "@" .. event.region_b or ""))
end

---Such as ", 0.034 deep at 1.2 s"; or "" unless the world kept depths.
---@param event graze.LogEvent
---@return string
function judge.depth(event)
  return event.deepest_time and event.depth > 0
    and (", %s deep at %s"):format(text.number(event.depth, 3), diff.seconds(event.deepest_time))
    or ""
end

---The first few of some phrases.
---@param phrases string[]
---@param separator string
---@return string
function judge.list(phrases, separator)
  local more = #phrases > MOST_LISTED and (" and %d more"):format(#phrases - MOST_LISTED) or ""
  return table.concat(phrases, separator, 1, math.min(#phrases, MOST_LISTED)) .. more
end

---When an event happened.
---@param event graze.LogEvent
---@return string
function judge.moment(event)
  return diff.seconds(time.of_event(event))
end

---A list of `{ a, b }`.
---@param value any
---@param what string
---@return graze.Selector[][]
function judge.check_pairs(value, what)
  for i, pair in ipairs(check.list(value, what)) do
    local is_pair = type(pair) == "table" and #check.list(pair, what) == 2
    check.that(is_pair, pair, ("%s[%d]"):format(what, i), "a pair, {a, b}")
  end
  return value
end

---Raises unless the times among some options are within the run, and `from` is not after `to`.
---@param log graze.Log
---@param times { at: number?, from: number?, to: number? }
function judge.check_times(log, times)
  for _, name in ipairs { "at", "from", "to" } do
    local step = times[name] and log:step_of(times[name])
    if step and (step < 0 or step > log.steps - 1) then
      judge.undecided("%s = %s is outside the run, which went from 0 to %s", name,
        text.number(times[name], 9), diff.seconds(log.time))
    end
  end
  if log:step_of(times.from or 0) > log:step_of(times.to or log.time) then
    check.fail("from (%s) is after to (%s)", times.from, times.to)
  end
end

local function refuse_visual_only(name)
  if name then
    judge.undecided('the link %s has a <visual> but no <collision>, so it meets nothing; import it '
      .. 'with visual_only = "use" to test that shape, or "skip" to leave it out', judge.name(name))
  end
end

---Raises if a body lay within an open one that may be solid, by `to`, in a pair that `counts`.
---@param log graze.Log
---@param counts fun(pair: { a: string, b: string }): boolean?
---@param to number?
local function refuse_doubts(log, counts, to)
  for _, doubt in ipairs(log.doubts or {}) do
    local inner, outer = log.bodies[doubt.inner], log.bodies[doubt.outer]
    if inner and outer and doubt.step <= math.ceil(log:step_of(to or log.time))
      and counts({ a = inner.name, b = outer.name }) then
      judge.undecided("%s lay within %s at %s, whose mesh is too open to tell if it is solid; "
        .. "give it solid = true or solid = false", judge.name(inner.name), judge.name(outer.name),
        diff.seconds(doubt.step / log.rate))
    end
  end
end

---Whether a pair is between two selections, at any time.
local function between(log, a, b)
  local names
  return function(pair)
    if not names then
      names = { {}, {} }
      for side, chosen in ipairs { a, b } do
        for _, number in ipairs(chosen.numbers) do
          names[side][log.bodies[number].name] = true
        end
      end
    end
    return names[1][pair.a] and names[2][pair.b] or names[1][pair.b] and names[2][pair.a]
  end
end

---" (by the rule at FILE:LINE)" for the first `ignore` that had a pair, or else the first `allow`
---of any depth, if the log is a live one.
local function ignoring_rule(log, names, type)
  local index = RuleIndex.of(log, { [type or "ignore"] = true })
  local sides = {}
  for i, name in ipairs(names) do
    sides[i] = coverages.classes(index, selectors.choose(log.bodies, name, "a name"))
  end
  for _, a in ipairs(sides[1]) do
    for _, b in ipairs(sides[2]) do
      for _, entry in ipairs(index:between(a.period, b.period)) do
        if logs.made_at[entry.rule] and not entry.rule.depth then
          return (" (by the rule at %s)"):format(logs.made_at[entry.rule])
        end
      end
    end
  end
  return ""
end

---Whether a body went without self_collision at some time in a window.
local function lapsed(log, number, window)
  local from, to = RuleIndex.interval(log, window)
  for _, period in ipairs(RuleIndex.new(log, {}):periods(number)) do
    local overlaps = math.max(period.from, from) < math.min(period.to, to)
    if overlaps and not period.state.self_collision then
      return true
    end
  end
  return false
end

---Raises if a selector names a zone, which would go unjudged. A glob may cover one.
local function refuse_zones(log, selector, chosen)
  for _, pattern in ipairs(chosen.zones and judge.patterns(selector) or {}) do
    for _, number in ipairs(chosen.zones) do
      if log.bodies[number].name == pattern then
        judge.undecided("%s is a zone, which meets nothing; see assert.stays_out",
          judge.name(pattern))
      end
    end
  end
end

---@param log graze.Log
---@param call string
---@param a graze.Selector
---@param b graze.Selector?
function judge.refuse_regions(log, call, a, b)
  if regions.are_named(log, a, b) then
    check.fail("%s is about whole bodies, and takes no region", call)
  end
end

---Raises unless the run tested these pairs. Returns a function that raises unless it tested every
---one of them throughout, which it takes to show that something did not happen.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param window { from: number?, to: number? }? the whole run unless given
---@param visit fun(rule: graze.PairRule)? is shown the rules of the pairs that were tested
---@return fun() require_all
---@return graze.Coverage
function judge.require_tested(log, a, b, window, visit)
  local chosen_a = selectors.choose(log.bodies, regions.strip(log, a), "a")
  local chosen_b = selectors.choose(log.bodies, regions.strip(log, b), "b")
  refuse_zones(log, a, chosen_a)
  refuse_zones(log, b, chosen_b)
  local coverage = coverages.of(log, chosen_a, chosen_b, window or {}, visit)
  local one_group = coverages.is_one_group(chosen_a, chosen_b)
  local alone = one_group and selectors.is_one_name(log.bodies, chosen_a)
  local function require_all()
    refuse_visual_only(coverage.visual_only)
    refuse_doubts(log, between(log, chosen_a, chosen_b), window and window.to)
    local silencer = regions.are_named(log, a, b) and regions.silencer(log, a, b)
    if silencer then
      judge.undecided("the pair %s was %s", judge.pair(a, b),
        silencer.type == "ignore" and "ignored" or "allowed any depth")
    elseif coverage.ignored and (coverage.all_ignored or not one_group) then
      judge.undecided("the pair %s was ignored%s", judge.pair(table.unpack(coverage.ignored)),
        ignoring_rule(log, coverage.ignored))
    elseif coverage.pairs and alone and lapsed(log, chosen_a.numbers[1], window or {}) then
      judge.undecided("%s had no self_collision for a part of that time", judge.name(a))
    end
  end
  if not coverage.pairs then
    require_all()
    if not (window and coverages.of(log, chosen_a, chosen_b, {}).pairs) then
      judge.undecided(alone and "%s are one body, which has no self_collision"
        or "%s were never in the world together", judge.pair(a, b))
    end
  elseif coverage.all_ignored then
    require_all()
  end
  return require_all, coverage
end

---Raises if every tested pair between two selections was allowed any depth.
local function refuse_unbounded(index, a, b, window)
  local names
  local function is_bounded(period) -- an `ignore` leaves self-collision alone
    local name = index.log.bodies[period.number].name
    names = { name, name }
    return RuleIndex.at(index:between(period, period), period.to).depth < math.huge
  end
  if not coverages.any_pair(index, a, b, coverages.can_collide, window)
    and not coverages.find_self_test(index, a, b, is_bounded) then
    names = names or coverages.find_pair(index, coverages.classes(index, a),
      coverages.classes(index, b), window or {}, coverages.is_tested)
    if names then
      judge.undecided("no contact could have been reported: %s were allowed any depth%s",
        judge.pair(names[1], names[2]), ignoring_rule(index.log, names, "allow"))
    end
  end
end

---Raises unless some pair between two selectors could have had an `enter`.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param window { from: number?, to: number? }?
function judge.require_bounded(log, a, b, window)
  local index = RuleIndex.of(log, { ignore = true, allow = true })
  if index.allows_any then
    refuse_unbounded(index, selectors.choose(log.bodies, regions.strip(log, a), "a"),
      selectors.choose(log.bodies, regions.strip(log, b), "b"), window)
  end
end

---A selector as plain text, with its bodies by name.
---@param selector graze.Selector
---@return string[]
function judge.patterns(selector)
  local patterns = {}
  for i, term in ipairs(selectors.terms(selector, "except")) do
    patterns[i] = type(term) == "string" and term or term.name
  end
  return patterns
end

local function why_untested(log, all, exceptions)
  local shaped, frame = #all.numbers, nil
  for _, body in ipairs(log.bodies) do
    frame = frame or body.frame and body.name
  end
  if shaped < 2 and not (shaped == 1 and exceptions[1]) then
    return ("the world had %s with a mesh"):format(shaped == 0 and "no body" or "only one body")
      .. (frame and ("; %s is a bare frame"):format(judge.name(frame)) or "")
      .. (shaped == 1 and "; self_collision = true tests a body against itself" or "")
  end
  local coverage = coverages.of(log, all, all, {})
  if not coverage.pairs then
    return "no two bodies were in the world together"
  elseif coverage.all_ignored then
    return ("every pair was ignored, such as %s%s"):format(
      judge.pair(table.unpack(coverage.ignored)), ignoring_rule(log, coverage.ignored))
  end
  return '"except" covers every pair that was'
end

---Raises if a link that would have been tested has only a <visual>.
---@param log graze.Log
function judge.require_shapes(log)
  local index = RuleIndex.of(log, { ignore = true })
  local all = selectors.all(log.bodies)
  refuse_visual_only(coverages.find_visual_only(index, all, all, {}))
end

---Raises if a body may have lain within a solid one, between two selectors.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
function judge.require_no_doubt(log, a, b)
  refuse_doubts(log,
    between(log, selectors.choose(log.bodies, a, "a"), selectors.choose(log.bodies, b, "b")))
end

---Raises unless a log with no `enter` would mean something: some pair was tested, other than the
---exceptions, and no link was left out for want of a shape.
---@param log graze.Log
---@param exceptions graze.Selector[][]
---@param of_distances boolean? a pair that is allowed any depth will do
function judge.require_any_tested(log, exceptions, of_distances)
  local rules, excepted = {}, {}
  for _, rule in ipairs(log.rules) do
    local silences = rule.type == "allow" and not (rule.depth or of_distances)
    rules[#rules + 1] = (silences or rule.type == "ignore") and rule or nil
  end
  for _, pair in ipairs(exceptions) do -- these count as ignored
    local rule = { type = "ignore", step = 0, a = judge.patterns(pair[1]),
      b = judge.patterns(pair[2]) }
    rules[#rules + 1], excepted[rule] = rule, true
  end
  local index, all = RuleIndex.new(log, rules), selectors.all(log.bodies)
  refuse_visual_only(coverages.find_visual_only(index, all, all, {}))
  local tests = {}
  for i, pair in ipairs(log.doubts and exceptions or {}) do
    tests[i] = between(log, selectors.choose(log.bodies, pair[1], "the selector"),
      selectors.choose(log.bodies, pair[2], "the selector"))
  end
  refuse_doubts(log, function(pair)
    for _, covers in ipairs(tests) do
      if covers(pair) then
        return false
      end
    end
    return true
  end)
  local function is_not_excepted(period)
    local held = index:between(period, period) -- the exceptions come last
    return not (held[1] and excepted[held[#held].rule]) -- an `ignore` leaves self-collision alone
  end
  if not coverages.any_pair(index, all, all, coverages.is_tested)
    and not coverages.find_self_test(index, all, all, is_not_excepted) then
    judge.undecided("no pair was tested: %s", why_untested(log, all, exceptions))
  elseif index.allows_any then
    refuse_unbounded(index, all, all)
  end
end

---The pairs to show first in a timeline: those that met, or else the first that could have.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@return { a: string, b: string }[]
function judge.focus(log, a, b)
  local events = log:find { a = a, b = b }
  return #events > 0 and events or { { a = log:select(a)[1], b = log:select(b)[1] } }
end

return judge

---The assertions on zones: stays_within, stays_out and never_together.
local BodyIndex = require "graze.log.body_index"
local Progress = require "graze.log.progress"
local RuleIndex = require "graze.log.rules"
local check = require "graze.util.check"
local diff = require "graze.log.diff"
local judge = require "graze.testing.judge"
local selectors = require "graze.log.select"
local time = require "graze.util.time"

local zones = {}

local seconds = diff.seconds
local SLACK = 1e-6 -- of a step

---A time that a body spent in one state.
---@alias graze.ZoneStay { name: string, state: string, from: number, to: number }

---What one assertion is about.
---@class graze.ZoneQuestion
---@field log graze.Log
---@field zone graze.BodyRecord
---@field from number
---@field to number
---@field start number that of the part which is yet to be looked at
---@field progress graze.Progress
---@field during string
---@field events table<string, graze.LogEvent[]> the zone's, by the watched body
---@field doubt string? why finding nothing would prove nothing

local function find_zone(log, zone)
  local terms = selectors.terms(zone, "the zone")
  local name = type(terms[1]) == "string" and terms[1] or terms[1].name
  ---@cast name string
  local numbers = #terms == 1 and BodyIndex.of(log.bodies).named[name] or {}
  local record = log.bodies[numbers[1]]
  if not (record and record.watch) then
    check.fail("%s is not a zone in the log%s", judge.name(zone),
      record and "; make it with world:zone" or selectors.suggest(log.bodies, name))
  elseif numbers[2] then
    judge.undecided("%s was the name of more than one body", judge.name(zone))
  end
  return record
end

---A zone's events, by the watched body. Only those since the last call are looked through.
local function events_of(log, name)
  local all = selectors.all(log.bodies)
  local progress = Progress.of(log, "zone " .. name, all, all)
  local by_body = progress.answer or { 0 }
  for i = by_body[1] + 1, #log.events do
    local event = log.events[i]
    if event.zone == name then
      local watched = event.a == name and event.b or event.a
      by_body[watched] = by_body[watched] or {}
      table.insert(by_body[watched], event)
    end
  end
  progress.answer, by_body[1] = by_body, #log.events
  return by_body
end

---@return graze.ZoneQuestion
local function ask(log, zone, window, call, a, b)
  judge.refuse_regions(log, call, a, b)
  window = check.options(window, call, { from = check.number, to = check.number })
  judge.check_times(log, window)
  local record, from, to = find_zone(log, zone), window.from or 0, window.to or log.time
  local first, last = time.step_from(from, log.rate), time.step_until(to, log.rate)
  if not log.continuous and first > last then
    judge.undecided("no step falls between from and to, and the world is not continuous")
  end
  local question = { log = log, zone = record, from = from, to = to,
    events = events_of(log, record.name) }
  question.during = (window.from or window.to)
    and (" from %s to %s"):format(seconds(from), seconds(to)) or ""
  question.progress = Progress.of(log, call .. " " .. record.name,
    selectors.choose(log.bodies, a, b and "a" or "the bodies"),
    selectors.choose(log.bodies, b or a, "b"))
  question.start = question.progress:resume(from, to) or from
  return question
end

---Adds a body's stays from one time to another, both included.
local function add_stays(stays, question, name, from, to)
  local slack, events = SLACK / question.log.rate, question.events[name] or {}
  local first = time.search(events, function(event) return time.of_event(event) >= from end)
  local before = events[first - 1]
  local state, since = before and before.state or "outside", -math.huge
  for i = first, #events + 1 do
    local change = events[i] and time.of_event(events[i]) or math.huge
    if since > to + slack then
      break
    elseif change > from + slack or since > from + slack then
      stays[#stays + 1] =
        { name = name, state = state, from = math.max(since, from), to = math.min(change, to) }
    end
    state, since = events[i] and events[i].state, change
  end
end

---Adds a body's stays while the selector had it, and notes a time at which the zone didn't watch.
local function add_body(stays, question, index, number)
  local log, zone, was_watched = question.log, question.zone, false
  local name, zone_end = log.bodies[number].name, ((zone.removed or math.huge) - 1) / log.rate
  for _, period in ipairs(index:periods(number)) do
    local has = {}
    for _, entry in ipairs(index:between(period, period)) do
      has[entry.rule == index.rules[1] and "chosen" or "watched"] = true
    end
    -- What a zone has not seen before, it first knows of at a step.
    local from = math.max(was_watched and period.from or period.step / log.rate, question.start)
    local to = math.min(period.to, question.to)
    local seen_from, seen_to = math.max(from, zone.spawned / log.rate), math.min(to, zone_end)
    if has.chosen and from <= to and not (has.watched and seen_from == from and seen_to == to) then
      question.doubt = question.doubt or ("%s did not watch %s at %s"):format(judge.name(zone.name),
        judge.name(name), seconds(has.watched and seen_from == from and to or from))
    end
    if has.chosen and has.watched and seen_from <= seen_to then
      add_stays(stays, question, name, seen_from, seen_to)
    end
    was_watched = has.watched
  end
end

---@return graze.ZoneStay[] stays by their starts
local function stays_of(question, selector, side)
  local log, terms, stays = question.log, judge.patterns(selector), {}
  local chosen = select(side, question.progress:bodies_from(log, question.start))
  local watch = question.zone.watch or {}
  local index = RuleIndex.new(log, { -- only to learn when each of the two selectors had a body
    { type = "ignore", a = terms, b = terms, step = 0 },
    { type = "ignore", a = watch, b = watch, step = 0 },
  })
  for _, number in ipairs(chosen.numbers) do
    add_body(stays, question, index, number)
  end
  if chosen.unshaped[1] then
    question.doubt = question.doubt or ("the link %s has only a <visual>; import it with %s")
      :format(judge.name(log.bodies[chosen.unshaped[1]].name), 'visual_only = "use"')
  elseif not stays[1] and question.start == question.from then
    question.doubt = question.doubt
      or ("%s had no body with a mesh in the world at that time"):format(judge.name(selector))
  end
  for place, stay in ipairs(stays) do
    stay.place = place
  end
  table.sort(stays, function(x, y)
    return x.from < y.from or x.from == y.from and x.place < y.place
  end)
  return stays
end

---@param question graze.ZoneQuestion
---@param breach { found: string, time: number, names: string[] }? what shows that it doesn't hold
---@return graze.test.Verdict
local function verdict(question, subject, claim, breach, otherwise)
  if question.doubt and not breach then
    judge.undecided("%s", question.doubt)
  end
  question.progress.window = not breach and { from = question.from, to = question.to } or nil
  local focus = {}
  for i, name in ipairs(breach and breach.names or {}) do
    focus[i] = { a = name, b = breach and breach.names[i + 1] or question.zone.name }
  end
  claim = ("%s %s%s"):format(claim, judge.name(question.zone.name), question.during)
  return {
    holds = not breach, found = breach and breach.found or otherwise, focus = focus,
    expected = ("%s to %s"):format(subject, claim),
    negated = ("%s not to %s"):format(subject, claim),
    time = breach and breach.time or question.from, window = { question.from, question.to },
  }
end

local PHRASES = { outside = "outside it", crossing = "across its boundary", within = "within it" }

local function stays_in_state(state, call, claim)
  return function(log, bodies, zone, window)
    local question, breach = ask(log, zone, window, call, bodies), nil
    for _, stay in ipairs(stays_of(question, bodies, 1)) do
      breach = breach or stay.state ~= state and {
        found = ("%s was %s from %s until %s"):format(judge.name(stay.name), PHRASES[stay.state],
          seconds(stay.from), seconds(stay.to)),
        time = stay.from, names = { stay.name },
      } or nil
    end
    return verdict(question, judge.name(bodies), claim, breach,
      ("every one was %s throughout"):format(PHRASES[state]))
  end
end

zones.stays_within = stays_in_state("within", "assert.stays_within", "stay within")
zones.stays_out = stays_in_state("outside", "assert.stays_out", "stay out of")

---The first stay of one list that begins during one of the other, of a different body.
local function first_overlap(stays, others, slack)
  local next_other, longest, second = 1, nil, nil -- the two of different bodies that end last
  for _, stay in ipairs(stays) do
    while others[next_other] and others[next_other].from <= stay.from do
      local other = others[next_other]
      if not longest or other.to > longest.to then
        longest, second = other, longest and longest.name ~= other.name and longest or second
      elseif other.name ~= longest.name and (not second or other.to > second.to) then
        second = other
      end
      next_other = next_other + 1
    end
    local other = longest and (longest.name ~= stay.name and longest or second)
    if other and other.name ~= stay.name
      and other.to >= stay.from + math.min(slack, stay.to - stay.from) then
      return { stay, other }
    end
  end
end

---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param zone graze.Body|string
---@param window { from: number?, to: number? }?
---@return graze.test.Verdict
function zones.never_together(log, a, b, zone, window)
  local question = ask(log, zone, window, "assert.never_together", a, b)
  local inside, names = { {}, {} }, {}
  for side = 1, 2 do
    for _, stay in ipairs(stays_of(question, side == 1 and a or b, side)) do
      inside[side][#inside[side] + 1] = stay.state ~= "outside" and stay or nil
      names[stay.name] = true
    end
  end
  if question.start == question.from and next(names) and not next(names, (next(names))) then
    question.doubt = question.doubt or judge.pair(a, b) .. " are one body"
  end
  local one = first_overlap(inside[1], inside[2], SLACK / log.rate)
  local other = first_overlap(inside[2], inside[1], SLACK / log.rate)
  local first = one and not (other and other[1].from < one[1].from) and one or other
  return verdict(question, judge.pair(a, b), "take turns in", first and {
    found = ("%s came in at %s, while %s was there"):format(judge.name(first[1].name),
      seconds(first[1].from), judge.name(first[2].name)),
    time = first[1].from, names = { first[1].name, first[2].name },
  }, "they were never there together")
end

return zones

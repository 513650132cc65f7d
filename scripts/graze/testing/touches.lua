---assert.touches: some two of the bodies were in contact, allowed or not, at every moment.
local Progress = require "graze.log.progress"
local Spans = require "graze.log.spans"
local allowed = require "graze.log.allowed"
local carried = require "graze.log.carried"
local check = require "graze.util.check"
local diff = require "graze.log.diff"
local judge = require "graze.testing.judge"
local logs = require "graze.log"
local regions = require "graze.log.regions"
local selectors = require "graze.log.select"
local time = require "graze.util.time"

local SLACK = 1e-6 -- of a step

---Adds the parts of an allowed contact in which the selectors had its pair.
local function add_allowed(found, log, contact, has_pair, changes)
  local from, to = contact.from, contact.to or math.huge
  for i = 1, #changes + 1 do
    -- A change that holds from a step was made at the time of the step before.
    local step = changes[i] or log.steps
    local finish = changes[i] and math.min((step - 1) / log.rate, to) or to
    if finish >= from and has_pair(contact, math.max(step - 1, 0)) then
      found[#found + 1] = { from = from, to = finish, jump = finish == to and contact.jump }
    end
    from = math.max(from, finish)
  end
end

local function change_steps(log, ...)
  local steps, listed = {}, {}
  for _, chosen in ipairs { ... } do
    for _, number in ipairs(chosen.carriers[1] and chosen.numbers or {}) do
      for _, step in ipairs(selectors.change_steps(log.bodies, number)) do
        steps[#steps + 1], listed[step] = not listed[step] and step > 0 and step or nil, true
      end
    end
  end
  table.sort(steps)
  return steps
end

---The allowed contacts between two selections' names.
---@return graze.Spans
local function allowed_between(log, a, b)
  local progress, all, batch = Progress.of(log, "allowed", a, b), allowed.list(log) or {}, {}
  local spans = progress.answer or Spans.new()
  for i = spans.seen + 1, #all do
    local x, y = all[i].a, all[i].b
    batch[#batch + 1] = (a.names[x] and b.names[y] or a.names[y] and b.names[x]) and all[i] or nil
  end
  spans:add(batch)
  progress.answer, spans.seen = spans, #all
  return spans
end

---The contacts between them in or about a window, by their starts.
local function contacts_of(log, wanted, from, to)
  local found, a, b = {}, wanted.chosen_a, wanted.chosen_b
  from, to = from - 1 / log.rate, to + 1 / log.rate
  for i, span in ipairs(logs.spans_between(log, wanted.a, wanted.b, "enter"):meeting(from, to)) do
    local jump = span.exit and not span.exit.parting_time
    found[i] = { from = span.from, to = span.to or math.huge, jump = jump }
  end
  local has_pair, changes = carried.pair_test(log, a, b), change_steps(log, a, b)
  local quiet = not wanted.of_regions and allowed_between(log, a, b):meeting(from, to)
  for _, contact in ipairs(quiet or {}) do
    add_allowed(found, log, contact, has_pair, changes)
  end
  table.sort(found, function(x, y)
    return x.from < y.from
  end)
  return found
end

---When the first gap in a window begins and ends, or nil. A contact that a jump ended is known to
---have lasted only to the step before, unless another takes over at once.
local function first_gap(log, contacts, from, to)
  local slack, joins, sure = SLACK / log.rate, from, nil
  for _, contact in ipairs(contacts) do
    if contact.from > joins + slack then
      return sure or from, contact.from
    end
    local last = contact.jump and contact.to - 1 / log.rate or contact.to
    joins = math.max(joins, contact.to)
    sure = last >= from - slack and math.max(sure or from, last) or sure
    if sure and sure >= to - slack then
      return nil
    end
  end
  return sure or from, math.huge
end

---@return graze.test.Verdict
local function explain(log, wanted, from, to)
  local a, b = wanted.a, wanted.b
  local gap, gap_end = first_gap(log, contacts_of(log, wanted, from, log.time), from, to)
  local during = ("from %s to %s"):format(diff.seconds(from), diff.seconds(to))
  local focus = judge.focus(log, a, b)
  local quiet = allowed_between(log, wanted.chosen_a, wanted.chosen_b)
  -- First the pair that was the last to let go.
  for _, contact in ipairs(gap and quiet:meeting(gap, gap) or {}) do
    table.insert(focus, 1, { a = contact.a, b = contact.b })
  end
  return {
    holds = not gap, focus = focus, time = gap or from, window = { from, to },
    expected = ("%s to touch throughout, %s"):format(judge.pair(a, b), during),
    negated = ("%s to be apart at some moment %s"):format(judge.pair(a, b), during),
    found = gap and gap_end and ("they were apart from %s until %s"):format(diff.seconds(gap),
      gap_end <= log.time and diff.seconds(gap_end) or "the end") or "they touched throughout",
  }
end

---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param window { from: number?, to: number? }?
---@return graze.test.LazyVerdict
return function(log, a, b, window)
  window = check.options(window, "assert.touches", { from = check.number, to = check.number })
  judge.check_times(log, window)
  local from, to = window.from or 0, window.to or log.time
  if not log.continuous and time.step_from(from, log.rate) > time.step_until(to, log.rate) then
    judge.undecided("no step falls between from and to, and the world is not continuous")
  end
  local require_all = judge.require_tested(log, a, b, window)
  local wanted = { a = a, b = b, of_regions = regions.are_named(log, a, b),
    chosen_a = selectors.choose(log.bodies, regions.strip(log, a), "a"),
    chosen_b = selectors.choose(log.bodies, regions.strip(log, b), "b") }
  local progress = Progress.of(log, "touches " .. selectors.key(a) .. " " .. selectors.key(b),
    wanted.chosen_a, wanted.chosen_b)
  local start = progress:resume(from, to) or from
  local gap = first_gap(log, contacts_of(log, wanted, start, to), start, to)
  if gap then
    require_all()
    if not allowed.list(log) then
      judge.undecided("a golden, or a log of version 1, does not hold the allowed contacts")
    elseif wanted.of_regions
      and allowed_between(log, wanted.chosen_a, wanted.chosen_b):meeting(gap, to)[1] then
      judge.undecided("it does not hold the regions of allowed contacts; name the whole bodies")
    end
  end
  progress.window = not gap and { from = from, to = to } or nil
  return { holds = not gap, explain = function()
    return explain(log, wanted, from, to)
  end }
end

---What a run watched: whether a log can vouch for the pairs between two sets of bodies.
local Progress = require "graze.log.progress"
local RuleIndex = require "graze.log.rules"
local selectors = require "graze.log.select"
local telling_pairs = require "graze.log.telling_pairs"

---@class graze.Coverage
---@field pairs boolean some pair could have met: it shared a step, or a body tested itself
---@field ignored string[]? the names of a pair that was ignored at some time
---@field all_ignored boolean no pair was ever tested
---@field clearance number every pair of different bodies was always watched to this distance
---@field unwatched string[]? the names of a pair that was watched no further
---@field visual_only string? a link that would have been tested, had it more than a <visual>

---Periods of bodies that the rules treat alike, over the same time. There are few, however many
---bodies.
---@class graze.BodyClass
---@field period graze.Period that of its first body
---@field other integer? a second body

local coverage = {}

---A tested pair is nearly always among the first bodies, which spares a look at all of a crowd.
local FEW = 8

---@param index graze.RuleIndex
---@param chosen graze.Chosen
---@param numbers integer[]? by default, its bodies that have a mesh
---@return graze.BodyClass[]
function coverage.classes(index, chosen, numbers)
  local classes, by_key = {}, {}
  for _, number in ipairs(numbers or chosen.numbers) do
    for _, period in ipairs(index:periods(number)) do
      if selectors.has(index.log.bodies, chosen, number, period.step) then
        local key = ("%a %a %s"):format(period.from, period.to, period.key)
        if by_key[key] then
          by_key[key].other = by_key[key].other or number
        else
          by_key[key] = { period = period }
          classes[#classes + 1] = by_key[key]
        end
      end
    end
  end
  return classes
end

local function different_bodies(bodies, a, b)
  local first, second = a.period.number, b.period.number
  if first == second then
    first, second = b.other and first or a.other, b.other or second
  end
  return first and { bodies[first].name, bodies[second].name }
end

local function all_pairs(_, classes_a, classes_b)
  local keys = {}
  for i = 1, #classes_a do
    for j = 1, #classes_b do
      keys[#keys + 1] = i << 32 | j
    end
  end
  return keys
end

---Shows `visit` all that the rules ever said of a pair of different bodies from two lists of
---classes, each with such a pair. Stops at the first for which it gives true, and returns that.
---@param index graze.RuleIndex
---@param classes_a graze.BodyClass[]
---@param classes_b graze.BodyClass[]
---@param window { from: number?, to: number? }
---@param visit fun(rule: graze.PairRule, names: string[]): any
---@return string[]?
function coverage.find_pair(index, classes_a, classes_b, window, visit)
  local start, finish = RuleIndex.interval(index.log, window)
  local choose = #classes_a * #classes_b <= FEW * FEW and all_pairs or telling_pairs
  for _, key in ipairs(choose(index, classes_a, classes_b, start, finish)) do
    local a, b = classes_a[key >> 32], classes_b[key & 0xffffffff]
    local from = math.max(a.period.from, b.period.from, start)
    local to = math.min(a.period.to, b.period.to, finish)
    local names = from < to and different_bodies(index.log.bodies, a, b)
    if names then
      local held = index:between(a.period, b.period)
      local times = RuleIndex.breakpoints(from, to, held)
      for i = 2, #times do
        if visit(RuleIndex.at(held, times[i]), names) then
          return names
        end
      end
    end
  end
end

local function first_few(index, chosen)
  return coverage.classes(index, chosen, { table.unpack(chosen.numbers, 1, FEW) })
end

---Whether the rules of some pair between two sets were ever such that `accept` accepts them.
---@param index graze.RuleIndex
---@param a graze.Chosen
---@param b graze.Chosen
---@param accept fun(rule: graze.PairRule): any
---@param window { from: number?, to: number? }?
---@return boolean
function coverage.any_pair(index, a, b, accept, window)
  for _, classes in ipairs { first_few, coverage.classes } do
    if coverage.find_pair(index, classes(index, a), classes(index, b), window or {}, accept) then
      return true
    end
  end
  return false
end

---A period in which a body of both sets was tested against itself, and that `accept` accepts.
---@param index graze.RuleIndex
---@param a graze.Chosen
---@param b graze.Chosen
---@param accept fun(period: graze.Period): any
---@return graze.Period?
function coverage.find_self_test(index, a, b, accept)
  local bodies = index.log.bodies
  for _, number in ipairs(a.numbers) do
    local may_have = bodies[number].self_collision or bodies[number].changes
    for _, period in ipairs(may_have and index:periods(number) or {}) do
      if period.state.self_collision and selectors.has(bodies, a, number, period.step)
        and selectors.has(bodies, b, number, period.step) and accept(period) then
        return period
      end
    end
  end
end

---@param rule graze.PairRule
---@return boolean
function coverage.is_tested(rule)
  return not rule.ignored
end

---@param rule graze.PairRule
---@return boolean
function coverage.can_collide(rule)
  return not rule.ignored and rule.depth < math.huge
end

---A group against itself, such as a robot, means those of its pairs that are tested at all.
---@param a graze.Chosen
---@param b graze.Chosen
---@return boolean
function coverage.is_one_group(a, b)
  return a == b
    or #a.numbers == #b.numbers and table.concat(a.numbers, " ") == table.concat(b.numbers, " ")
end

---A link of either set that has only a <visual>, and that no rule keeps from the other set.
---@param index graze.RuleIndex
---@param a graze.Chosen
---@param b graze.Chosen
---@param window { from: number?, to: number? }
---@return string? name
function coverage.find_visual_only(index, a, b, window)
  for _, sets in ipairs { { a, b }, { b, a } } do
    local links = coverage.classes(index, sets[1], sets[1].unshaped)
    local names = links[1] and coverage.find_pair(index, links, coverage.classes(index, sets[2]),
      window, coverage.is_tested)
    if names then
      return names[1]
    end
  end
end

local function new_findings(one_group)
  return { one_group = one_group, pairs = false, clearance = 0, rules = {}, repeats = 0 }
end

---Adds what some bodies show within a window. Showing the same again changes nothing.
local function add_findings(found, index, a, b, window)
  found.visual_only = found.visual_only or coverage.find_visual_only(index, a, b, window)
  local classes_a, classes_b = coverage.classes(index, a), coverage.classes(index, b)
  coverage.find_pair(index, classes_a, classes_b, window, function(rule, names)
    local clearance = rule.ignored and 0 or math.max(0, table.unpack(rule.clearances))
    found.pairs = true
    found.ignored = found.ignored or rule.ignored and names or nil
    if not (rule.ignored and found.one_group)
      and (not found.unwatched or clearance < found.clearance) then
      found.clearance, found.unwatched = clearance, names
    end
    if not rule.ignored then
      local format = ("%a"):rep(#rule.clearances)
      found.tested, found.rules[format:format(table.unpack(rule.clearances))] = true, rule
    end
  end)
  local from, to = RuleIndex.interval(index.log, window)
  if coverage.find_self_test(index, a, b, function(period)
    return math.max(period.from, from) < math.min(period.to, to)
  end) then
    found.pairs, found.tested = true, true
  end
end

---Whether a window opens or closes from one step to another, give or take the rounding of either.
local function has_edge(index, first, last)
  for step = first - 1, last + 1 do
    if index.edges[step] then
      return true
    end
  end
  return false
end

---The findings of the whole run, to which each call adds the steps since the last.
local function findings_so_far(index, a, b, one_group)
  local log = index.log
  local progress = Progress.of(log, one_group and "one group's coverage" or "coverage", a, b)
  local found = progress.answer or new_findings(one_group)
  if progress.steps == log.steps then
    return found
  end
  -- A body or rule counts from the step after it is made, so the second look has seen all that it
  -- brings. Removing a body brings nothing.
  local stamp = #index.rules + #a.numbers + #a.unshaped + #b.numbers + #b.unshaped
  found.stamp, found.repeats = stamp, found.stamp == stamp and found.repeats + 1 or 0
  if found.repeats < 2 or has_edge(index, progress.steps - 1, log.steps - 1) then
    local recent_a, recent_b = progress:recent_bodies(log)
    add_findings(found, index, recent_a, recent_b, { from = (progress.steps - 1) / log.rate })
  end
  progress.answer, progress.steps = found, log.steps
  return found
end

---The findings of a window, to which a call adds if it only asks for longer than the last.
local function findings_within(index, a, b, one_group, window)
  local log = index.log
  local progress = Progress.of(log, one_group and "one group's window" or "window", a, b)
  local from, to = window.from or 0, math.min(window.to or log.time, log.time)
  local start = progress:resume(from, to)
  local found = start and progress.answer or new_findings(one_group)
  if start ~= to then
    local recent_a, recent_b = progress:bodies_from(log, math.min(start or from, to))
    add_findings(found, index, recent_a, recent_b, { from = start or from, to = to })
  end
  progress.answer, progress.window = found, { from = from, to = to }
  return found
end

---@param log graze.Log
---@param a graze.Chosen
---@param b graze.Chosen
---@param window { from: number?, to: number? }
---@param visit fun(rule: graze.PairRule)? is shown each list of clearances that a tested pair had
---@return graze.Coverage
function coverage.of(log, a, b, window, visit)
  local index = RuleIndex.of(log, { ignore = true, clearance = true })
  local one_group = coverage.is_one_group(a, b)
  local found = (window.from or window.to) and findings_within(index, a, b, one_group, window)
    or findings_so_far(index, a, b, one_group)
  for _, rule in pairs(visit and found.rules or {}) do
    ---@cast visit function
    visit(rule)
  end
  return {
    pairs = found.pairs, all_ignored = found.pairs and not found.tested,
    ignored = found.ignored and { table.unpack(found.ignored) }, clearance = found.clearance,
    unwatched = found.unwatched and { table.unpack(found.unwatched) },
    visual_only = found.visual_only,
  }
end

return coverage

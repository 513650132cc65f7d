---What a run watched: whether a log can vouch for the pairs between two sets of bodies.
---Bodies come and go, change their tags and meet rules made midway, so it is judged step by step.
local selectors = require "graze.log.select"

---@class graze.Coverage
---@field pairs boolean some pair could have met: it shared a step, or a body tested itself
---@field ignored string[]? the names of a pair that was ignored at some step
---@field all_ignored boolean no pair was ever tested
---@field clearance number every pair of different bodies was always watched to this distance
---@field unwatched string[]? the names of a pair that was watched no further

---Bodies that every rule treats alike, over the same steps. There are few, however many bodies.
---@class graze.Stretch
---@field from integer
---@field to integer the first step after it
---@field sides table<integer, boolean> rule r's `a` is at 2r - 1, and its `b` at 2r
---@field numbers integer[] the first two such bodies

local function in_terms(terms, number, name, tags)
  for _, term in ipairs(terms) do
    if term == number or type(term) == "string" and selectors.matches(term, name, tags) then
      return true
    end
  end
  return false
end

---Calls `visit(from, to, state)` for each run of steps in which a body stayed the same.
local function each_state(log, body, visit)
  local from, state = body.spawned, body
  local last = math.min(body.removed or log.steps, log.steps)
  for i = 1, #(body.changes or {}) + 1 do
    local change = body.changes and body.changes[i]
    local to = math.min(change and change.step or last, last)
    if from < to then
      visit(from, to, state)
    end
    from, state = to, change
  end
end

---@return graze.Stretch[]
local function stretches_of(log, numbers)
  local stretches, by_key = {}, {}
  for _, number in ipairs(numbers) do
    local body = log.bodies[number]
    each_state(log, body, function(from, to, state)
      local sides, key = {}, { from, to }
      for r, rule in ipairs(log.rules) do
        sides[2 * r - 1] = in_terms(rule.a, number, body.name, state.tags)
        sides[2 * r] = in_terms(rule.b, number, body.name, state.tags)
        key[r + 2] = (sides[2 * r - 1] and 1 or 0) + (sides[2 * r] and 2 or 0)
      end
      local text = table.concat(key, " ")
      if not by_key[text] then
        by_key[text] = { from = from, to = to, sides = sides, numbers = { number } }
        stretches[#stretches + 1] = by_key[text]
      elseif #by_key[text].numbers == 1 then
        by_key[text].numbers[2] = number
      end
    end)
  end
  return stretches
end

local function different_bodies(log, a, b)
  for _, number_a in ipairs(a.numbers) do
    for _, number_b in ipairs(b.numbers) do
      if number_a ~= number_b then
        return { log.bodies[number_a].name, log.bodies[number_b].name }
      end
    end
  end
end

---The step from which the pair is ignored, and the clearance that holds at step `from`.
local function apply_rules(log, a, b, from)
  local ignored_from, clearance = math.huge, 0
  for r, rule in ipairs(log.rules) do
    if a.sides[2 * r - 1] and b.sides[2 * r] or a.sides[2 * r] and b.sides[2 * r - 1] then
      if rule.type == "ignore" then
        ignored_from = math.min(ignored_from, rule.step)
      elseif rule.type == "clearance" and rule.step <= from then
        clearance = math.max(clearance, rule.distance)
      end
    end
  end
  return ignored_from, clearance
end

local function add_pair(result, log, a, b)
  local from, to = math.max(a.from, b.from), math.min(a.to, b.to)
  local names = from < to and different_bodies(log, a, b)
  if not names then
    return
  end
  local ignored_from, clearance = apply_rules(log, a, b, from)
  if ignored_from < to then
    result.ignored, clearance = result.ignored or names, 0
  end
  result.pairs = true
  result.all_ignored = result.all_ignored and ignored_from <= from
  if not result.unwatched or clearance < result.clearance then
    result.clearance, result.unwatched = clearance, names
  end
end

local function add_self_collisions(result, log, numbers_a, numbers_b)
  local in_a = {}
  for _, number in ipairs(numbers_a) do
    in_a[number] = true
  end
  for _, number in ipairs(numbers_b) do
    each_state(log, log.bodies[number], function(_, _, state)
      if in_a[number] and state.self_collision then
        result.pairs, result.all_ignored = true, false
      end
    end)
  end
end

---@param log graze.Log
---@param numbers_a integer[]
---@param numbers_b integer[]
---@return graze.Coverage
return function(log, numbers_a, numbers_b)
  local result = { pairs = false, all_ignored = true, clearance = 0 }
  local stretches_b = stretches_of(log, numbers_b)
  for _, a in ipairs(stretches_of(log, numbers_a)) do
    for _, b in ipairs(stretches_b) do
      add_pair(result, log, a, b)
    end
  end
  add_self_collisions(result, log, numbers_a, numbers_b)
  result.all_ignored = result.all_ignored and result.pairs
  return result
end

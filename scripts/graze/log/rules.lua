---What a log's rules said of each pair of bodies, and when. Bodies come and go, change their tags
---and parents, and meet rules that were made midway or have windows.
---
---Times are in seconds, and an interval holds its end but not its start: step n answers for the
---time since step n - 1, which for step 0 is a time before the run.
local BodyIndex = require "graze.log.body_index"
local check = require "graze.util.check"
local selectors = require "graze.log.select"

---A time through which a body stayed the same, and under the same rules.
---@class graze.Period
---@field number integer the body's place in spawn order
---@field step integer its first
---@field from number
---@field to number
---@field state graze.BodyState
---@field selectors integer[] those of the rules that had it, ascending
---@field has table<integer, true> the same, as a set
---@field key integer the same for periods that every rule treats alike

---What the rules said of a pair through some time.
---@class graze.PairRule
---@field ignored boolean
---@field depth number allowed; negative if no contact is
---@field clearances number[] the distances that were watched

---A rule, with the interval in which it held.
---@alias graze.HeldRule { rule: graze.RuleRecord, from: number, to: number }

---The rules' selectors are numbered, and those with the same terms are one.
---@class graze.RuleIndex
---@field log graze.Log
---@field rules graze.RuleRecord[]
---@field partners table<integer, table<integer, integer[]>> the rules between two selectors
---@field edges table<integer, true> the steps, rounded down, at which a window opens or closes
---@field allows_any boolean? a rule allows any depth
---@field private partner_counts table<integer, integer>
---@field private numbered table<string, integer> each selector, by its terms
---@field private terms table<string|integer, table[]> { selector, pattern } by the pattern's key
---@field private carriers table<string, table[]> the same for those after "under:"
---@field private lengths table<integer, true> of the globs' keys
---@field private known table<integer, graze.Period[]>
---@field private keys table<string, integer> those of the periods in `known`, by their selectors
---@field private key_count integer
---@field private carried table<integer, integer[]> a steady body's "under:" selectors
---@field private source graze.RuleRecord[]? of a shared one: the log's rules
---@field private seen integer? how many of them it has looked at
---@field private stamp string? what `known` was found for
local RuleIndex = {}
RuleIndex.__index = RuleIndex

---@type table<graze.Log, table<string, graze.RuleIndex>>
local shared = check.shared("rule_indexes", { __mode = "k" })

local function part_of(map, key)
  map[key] = map[key] or {}
  return map[key]
end

---@private
---@param terms graze.Terms
---@return integer
function RuleIndex:number_of(terms)
  local words = {}
  for i, term in ipairs(terms) do
    words[i] = ("%q"):format(term)
  end
  local text = table.concat(words, " ")
  if not self.numbered[text] then
    local selector = #self.partners + 1
    self.numbered[text], self.partners[selector], self.partner_counts[selector] = selector, {}, 0
    for _, term in ipairs(terms) do
      local carrier = type(term) == "string" and term:match("^under:(.*)")
      local pattern, key, length = carrier or type(term) == "string" and term, term, nil
      if pattern then
        key, length = BodyIndex.key_of(pattern)
      end
      table.insert(part_of(carrier and self.carriers or self.terms, key), { selector, pattern })
      if length then
        self.lengths[length] = true
      end
    end
  end
  return self.numbered[text]
end

---@private
---@param rule graze.RuleRecord
function RuleIndex:add(rule)
  local a, b = self:number_of(rule.a), self:number_of(rule.b)
  local partners, counts = self.partners, self.partner_counts
  if not partners[a][b] then
    partners[b][a] = part_of(partners[a], b)
    counts[a], counts[b] = counts[a] + 1, counts[b] + 1
  end
  for _, edge in ipairs { rule.from or 0, rule.to } do
    self.edges[edge * self.log.rate // 1] = true
  end
  self.allows_any = self.allows_any or rule.type == "allow" and not rule.depth
  table.insert(self.rules, rule)
  table.insert(partners[a][b], #self.rules)
end

---@param log graze.Log
---@param rules graze.RuleRecord[] those to heed; the fewer, the more bodies are treated alike
---@return graze.RuleIndex
function RuleIndex.new(log, rules)
  local index = setmetatable({
    log = log, rules = {}, partners = {}, partner_counts = {}, numbered = {}, terms = {},
    carriers = {}, lengths = {}, known = {}, carried = {}, keys = {}, key_count = 0, edges = {},
  }, RuleIndex)
  for _, rule in ipairs(rules) do
    index:add(rule)
  end
  return index
end

---The index of a log's rules of some types, which is kept from one question to the next.
---@param log graze.Log
---@param types table<string, true>
---@return graze.RuleIndex
function RuleIndex.of(log, types)
  local name, kept = table.concat(check.sorted_keys(types), " "), part_of(shared, log)
  if not kept[name] or kept[name].source ~= log.rules or kept[name].seen > #log.rules then
    kept[name] = RuleIndex.new(log, {})
    kept[name].source, kept[name].seen = log.rules, 0
  end
  local index = kept[name]
  for number = index.seen + 1, #log.rules do
    if types[log.rules[number].type] then
      index:add(log.rules[number])
    end
  end
  local stamp = ("%d %d %d"):format(log.steps, #log.rules, BodyIndex.of(log.bodies).revision)
  if stamp ~= index.stamp then
    index.seen, index.stamp, index.known, index.carried = #log.rules, stamp, {}, {}
    index.keys = {}
  end
  return index
end

---Appends the selectors of those among some terms that match a body at a step.
---@private
function RuleIndex:add_matches(found, terms, number, step)
  local body = self.log.bodies[number]
  local tags = selectors.state_at(body, step).tags
  local function try(key)
    for _, term in ipairs(terms[key] or {}) do
      local matches = not term[2] or selectors.matches(term[2], body.name, tags)
      found[#found + 1] = matches and term[1] or nil
    end
  end
  try(number)
  try(body.name)
  for _, tag in ipairs(tags) do
    try("#" .. tag)
  end
  for length in pairs(self.lengths) do
    try(BodyIndex.affix(body.name, length))
  end
end

---The "under:" selectors that have a body at a step, perhaps with repeats.
---@private
function RuleIndex:carrying(number, step)
  local bodies, found, above = self.log.bodies, {}, number
  for _ = 1, next(self.carriers) and #bodies or 0 do -- as a damaged log's parents may form a cycle
    local known = self.carried[above]
    if known or not bodies[above] then
      table.move(known or {}, 1, #(known or {}), #found + 1, found)
      break
    end
    self:add_matches(found, self.carriers, above, step)
    above = selectors.state_at(bodies[above], step).parent
  end
  return found
end

---@private
---@param number integer
---@param step integer
---@return integer[] selectors
---@return table<integer, true> has
function RuleIndex:selectors_at(number, step)
  local list, has = {}, {}
  local function add(found)
    for _, selector in ipairs(found) do
      list[#list + 1], has[selector] = not has[selector] and selector or nil, true
    end
  end
  add(self:carrying(number, step))
  if next(self.carriers) and BodyIndex.of(self.log.bodies):is_steady(number) then
    self.carried[number] = table.move(list, 1, #list, 1, {})
  end
  local own = {}
  self:add_matches(own, self.terms, number, step)
  add(own)
  table.sort(list)
  return list, has
end

---@param number integer
---@return graze.Period[]
function RuleIndex:periods(number)
  if self.known[number] then
    return self.known[number]
  end
  local log, periods = self.log, {}
  local body, steps = log.bodies[number], selectors.change_steps(log.bodies, number)
  for i, step in ipairs(steps) do
    local after = math.min(steps[i + 1] or body.removed or log.steps, log.steps)
    if step < after then
      local list, has = self:selectors_at(number, step)
      local text = table.concat(list, " ") -- long for a body that many rules name, so numbered
      if not self.keys[text] then
        self.keys[text], self.key_count = self.key_count, self.key_count + 1
      end
      periods[#periods + 1] = {
        number = number, step = step, from = (step - 1) / log.rate, to = (after - 1) / log.rate,
        state = selectors.state_at(body, step), selectors = list, has = has,
        key = self.keys[text],
      }
    end
  end
  self.known[number] = periods
  return periods
end

---A window of the user's as an interval. One that starts with the run holds step 0.
---@param log graze.Log
---@param window { from: number?, to: number? }
---@return number from
---@return number to
function RuleIndex.interval(log, window)
  local from = window.from and window.from > 0 and log:step_of(window.from) or -math.huge
  local to = window.to and log:step_of(window.to) or math.huge
  -- an instant stands for the millionth of a step before it, within which times count as equal
  return (from == to and from - 1e-6 or from) / log.rate, to / log.rate
end

---@param number integer
---@return graze.HeldRule
function RuleIndex:held(number)
  local rule = self.rules[number]
  local from, to = RuleIndex.interval(self.log, rule)
  return { rule = rule, from = math.max(from, (rule.step - 1) / self.log.rate), to = to }
end

---The rules that covered a pair, in the order in which they were made.
---@param a graze.Period
---@param b graze.Period
---@return graze.HeldRule[]
function RuleIndex:between(a, b)
  local found, listed = {}, {}
  if #b.selectors < #a.selectors then
    a, b = b, a
  end
  for _, selector in ipairs(a.selectors) do
    local partners = self.partners[selector]
    for partner in pairs(self.partner_counts[selector] < #b.selectors and partners or b.has) do
      for _, number in ipairs(b.has[partner] and partners[partner] or {}) do
        found[#found + 1], listed[number] = not listed[number] and number or nil, true
      end
    end
  end
  table.sort(found)
  for i, number in ipairs(found) do
    found[i] = self:held(number)
  end
  return found
end

---Splits an interval wherever one of some rules begins or ends.
---@param from number
---@param to number
---@param ... { from: number, to: number }[]
---@return number[] times ascending, from `from` to `to`
function RuleIndex.breakpoints(from, to, ...)
  local times, listed = { from, to }, {}
  for _, held in ipairs { ... } do
    for i = 1, 2 * #held do
      local time = held[(i + 1) // 2][i % 2 == 1 and "from" or "to"]
      if time > from and time < to and not listed[time] then
        times[#times + 1], listed[time] = time, true
      end
    end
  end
  table.sort(times)
  return times
end

---What some rules said at a time, and so since the breakpoint before it.
---@param held graze.HeldRule[]
---@param time number
---@return graze.PairRule
function RuleIndex.at(held, time)
  local result = { ignored = false, depth = -1, clearances = {} }
  for _, entry in ipairs(held) do
    local rule = entry.from < time and time <= entry.to and entry.rule or {}
    if rule.type == "ignore" then
      result.ignored = true
    elseif rule.type == "allow" then
      result.depth = math.max(result.depth, rule.depth or math.huge)
    elseif rule.type == "clearance" then
      table.insert(result.clearances, rule.distance)
    end
  end
  return result
end

return RuleIndex

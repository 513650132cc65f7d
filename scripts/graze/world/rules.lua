---Selectors, and the rules between them.
local check = require "graze.util.check"
local logs = require "graze.log"
local native = require("graze.core").world
local regions = require "graze.world.regions"
local selectors = require "graze.log.select"
local starts = require "graze.world.starts"
local system = require "graze.system"
local time = require "graze.util.time"

local rules = { methods = {} }

---A selector that a rule or handler uses.
---@class graze.Selection
---@field id integer libgraze's
---@field terms graze.Terms
---@field parts { id: integer, region: string? }[]? its terms one by one, if any names a region
---@field written graze.Terms the terms with their regions
---@field call string
---@field where string the file and line that made it

---A hint for the first pattern that matches no body, or with `now`, none that is still there.
local function hint_for(log, terms, now)
  for _, term in ipairs(terms) do
    local matched = type(term) ~= "string"
    for number, body in ipairs(log.bodies) do
      matched = matched
        or not (now and body.removed) and selectors.ever_matched(log.bodies, term, number)
    end
    if not matched then
      local hint = selectors.suggest(log.bodies, term)
      return hint:find('"' .. term .. '"', 1, true) and "" or hint
    end
  end
  return ""
end

---@param world graze.World
---@param selector graze.Selector
---@param call string
---@return graze.Selection
function rules.select(world, selector, call)
  local given, terms = selectors.terms(selector, "each of " .. call .. "'s selectors"), {}
  local written, names, parts = {}, {}, nil
  for i, term in ipairs(given) do
    written[i] = type(term) == "string" and term or term.id
    if type(term) == "string" then
      local owners, region = regions.split(world, term)
      given[i], names[i] = owners or term, region
    end
    terms[i] = names[i] and given[i] or written[i]
  end
  for i, term in ipairs(next(names) and given or {}) do
    parts = parts or {}
    parts[i] = { id = native.select(world, { term }), region = names[i] }
  end
  return {
    id = native.select(world, given), terms = terms, parts = parts, written = written, call = call,
    where = system.where(),
  }
end

---Has the end of a run check that these selectors matched something.
---@param state graze.WorldState
---@param ... graze.Selection?
function rules.watch(state, ...)
  for _, selection in ipairs { ... } do
    state.unchecked[#state.unchecked + 1] = selection
  end
end

---What is wrong with the first selector of a rule or handler that has matched nothing.
---@param world graze.World
---@return string?
function rules.selector_fault(world)
  local state = native.state(world)
  for _, selection in ipairs(state.unchecked) do
    local matched, reason = native.check_selector(world, selection.id)
    if not matched then
      return ("%s%s: %s%s"):format(selection.where, selection.call, reason,
        hint_for(state.log, selection.terms))
    end
  end
  state.unchecked = {}
end

function rules.methods.bodies(world, selector)
  native.state(world)
  local terms = selector == nil and {} or selectors.terms(selector, "the selector")
  local found, reason = native.bodies(world, terms)
  if not found then
    check.fail("%s%s", reason, hint_for(world.log, terms, true))
  end
  return found
end

function rules.methods.distance(world, a, b)
  native.state(world)
  local function bodies(selector, what)
    local found = rules.methods.bodies(world, selectors.terms(selector, what))
    for _, body in ipairs(found) do
      if world.log.bodies[body.id].visual_only then
        check.fail('world:distance cannot decide: the link "%s" has a <visual> but no <collision>; '
          .. 'import it with visual_only = "use" or "skip"', body.name)
      end
    end
    return found
  end
  local in_a, in_b = bodies(a, "a"), bodies(b, "b")
  local one_group = #in_a == #in_b
  for i = 1, one_group and #in_a or 0 do
    one_group = one_group and in_a[i] == in_b[i]
  end
  local found = table.pack(native.distance(world, in_a, in_b, one_group and "tested" or "all"))
  if found.n == 0 then
    check.fail("world:distance has no pair to measure: it takes two different bodies with a mesh, "
      .. "neither of them hidden, and within one group, two that are not ignored")
  end
  return table.unpack(found)
end

local function add_region_rule(world, a, b, rule)
  for _, first in ipairs(a.parts or { a }) do
    for _, second in ipairs(b.parts or { b }) do
      native.allow_regions(world, first.id, first.region, second.id, second.region, rule.depth,
        rule.from, rule.to)
    end
  end
end

local function add_rule(world, a, b, rule, ...)
  local state, call = native.state(world), "world:" .. rule.type
  a, b = rules.select(world, a, call), rules.select(world, b, call)
  rule.regions = (a.parts or b.parts) and true
  if not rule.regions then
    native[rule.type](world, a.id, b.id, ...)
  elseif rule.type == "allow" or rule.type == "ignore" then
    add_region_rule(world, a, b, rule)
  else
    check.fail("%s is about whole bodies, and takes no region", call)
  end
  rules.watch(state, a, b)
  rule.a, rule.b, rule.step = a.written, b.written, state.log.steps
  table.insert(state.log.rules, rule)
  logs.made_at[rule] = a.where:match("([^/]*): $")
end

local function or_endless(check_finite)
  return function(value, what)
    return value == math.huge and value or check_finite(value, what)
  end
end

local WINDOW = { from = check.number, to = or_endless(check.number) }
local ALLOW_OPTIONS = { depth = or_endless(check.not_negative), from = WINDOW.from, to = WINDOW.to }

---A rule of this type, with its options checked.
local function new_rule(world, type, options, known)
  local rate = native.state(world).rate
  local rule = check.options(options, "world:" .. type, known)
  rule.type, rule.to = type, rule.to ~= math.huge and rule.to or nil
  if rule.from and rule.to and time.to_steps(rule.from, rate) > time.to_steps(rule.to, rate) then
    check.fail("from (%s) is after to (%s)", rule.from, rule.to)
  end
  return rule
end

function rules.methods.ignore(world, a, b, options)
  local rule = new_rule(world, "ignore", options, WINDOW)
  add_rule(world, a, b, rule, rule.from, rule.to)
end

function rules.methods.allow(world, a, b, options)
  local rule = new_rule(world, "allow", options, ALLOW_OPTIONS)
  rule.depth = rule.depth ~= math.huge and (rule.depth or 0) or nil
  add_rule(world, a, b, rule, rule.depth, rule.from, rule.to)
end

local function region_term(body, label)
  regions.name_shells(body)
  return body.name .. "@" .. regions.name_of(body, label)
end

function rules.methods.allow_present(world, options)
  local log, where = native.state(world).log, system.where():match("([^/]*): $")
  local margin =
    check.options(options, "world:allow_present", { margin = check.not_negative }).margin or 0
  starts.apply(world)
  for _, made in ipairs(native.allow_present(world, margin)) do
    local rule = {
      type = "allow", step = log.steps, depth = made.depth, regions = made.region_a and true,
      a = { made.region_a and region_term(made.a, made.region_a) or made.a.id },
      b = { made.region_b and region_term(made.b, made.region_b) or made.b.id },
    }
    log.rules[#log.rules + 1], logs.made_at[rule] = rule, where
  end
end

function rules.methods.block(world, movers, obstacles)
  add_rule(world, movers, obstacles, { type = "block" })
end

---The pairs between two selections as libgraze orders them, unless there are more than a list of
---all the approaches is likely to hold.
local function pair_keys(log, a, b)
  if not a or #a.numbers * #b.numbers > 4 * math.min(#log.bodies, #log.events) then
    return nil
  end
  local keys, listed = {}, {}
  for _, first in ipairs(a.numbers) do
    for _, second in ipairs(b.numbers) do
      local key = math.min(first, second) << 32 | math.max(first, second)
      keys[#keys + 1], listed[key] = not listed[key] and key or nil, true
    end
  end
  table.sort(keys)
  return keys
end

local function may_have(chosen, number)
  return not chosen or chosen.always[number] or chosen.carriers[1]
end

---The world's closest approaches, as the log gives them.
---@param world graze.World
---@param a graze.Chosen? with `b`, the others may be left out
---@param b graze.Chosen?
---@return graze.Approach[]
function rules.approaches(world, a, b)
  local bodies, approaches = world.log.bodies, {}
  for _, approach in ipairs(native.approaches(world, pair_keys(world.log, a, b))) do
    local first, second = approach.a, approach.b
    if may_have(a, first) and may_have(b, second) or may_have(a, second) and may_have(b, first) then
      approach.a, approach.b = bodies[first].name, bodies[second].name
      approaches[#approaches + 1] = approach
    end
  end
  return approaches
end

function rules.methods.clearance(world, a, b, distance, options)
  local rule = new_rule(world, "clearance", options, WINDOW)
  rule.distance = check.positive(distance, "the distance")
  add_rule(world, a, b, rule, distance, rule.from, rule.to)
  logs.set_approaches(world.log, function(...)
    return rules.approaches(world, ...)
  end)
end

return rules

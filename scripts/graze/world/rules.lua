---Selectors, and the rules between them.
local check = require "graze.check"
local logs = require "graze.log"
local native = require("graze.core").world
local selectors = require "graze.log.select"
local system = require "graze.system"
local time = require "graze.time"

local rules = { methods = {} }

---A selector that a rule or handler uses.
---@class graze.Selection
---@field id integer libgraze's
---@field terms graze.Terms
---@field call string
---@field where string the file and line that made it

---A hint for the first pattern that matches no body, or with `now`, none that is still there.
local function hint_for(log, terms, now)
  for _, term in ipairs(terms) do
    local matched = type(term) ~= "string"
    for _, body in ipairs(log.bodies) do
      matched = matched or not (now and body.removed) and selectors.ever_matched(term, body)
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
  local id = native.select(world, given)
  for i, term in ipairs(given) do
    terms[i] = type(term) == "string" and term or term.id
  end
  return { id = id, terms = terms, call = call, where = system.where() }
end

---Has the end of a run check that these selectors matched something.
---@param state graze.WorldState
---@param ... graze.Selection?
function rules.watch(state, ...)
  for _, selection in ipairs { ... } do
    state.unchecked[#state.unchecked + 1] = selection
  end
end

---Raises for the first selector of a rule or handler that has matched nothing.
---@param world graze.World
function rules.check_selectors(world)
  local state = native.state(world)
  for _, selection in ipairs(state.unchecked) do
    local matched, reason = native.check_selector(world, selection.id)
    if not matched then
      local where = selection.where ~= system.where() and selection.where or ""
      check.fail("%s%s: %s%s", where, selection.call, reason, hint_for(state.log, selection.terms))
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

local function add_rule(world, a, b, rule, ...)
  local state, call = native.state(world), "world:" .. rule.type
  a, b = rules.select(world, a, call), rules.select(world, b, call)
  native[rule.type](world, a.id, b.id, ...)
  rules.watch(state, a, b)
  rule.a, rule.b, rule.step = a.terms, b.terms, state.log.steps
  table.insert(state.log.rules, rule)
end

function rules.methods.ignore(world, a, b)
  add_rule(world, a, b, { type = "ignore" })
end

local function or_endless(check_finite)
  return function(value, what)
    return value == math.huge and value or check_finite(value, what)
  end
end

local ALLOW_OPTIONS = {
  depth = or_endless(check.not_negative), from = check.number, to = or_endless(check.number),
}

function rules.methods.allow(world, a, b, options)
  local rate = native.state(world).rate
  local rule = check.options(options, "world:allow", ALLOW_OPTIONS)
  rule.type, rule.depth = "allow", rule.depth ~= math.huge and (rule.depth or 0) or nil
  rule.to = rule.to ~= math.huge and rule.to or nil
  if rule.from and rule.to and time.to_steps(rule.from, rate) > time.to_steps(rule.to, rate) then
    check.fail("from (%s) is after to (%s)", rule.from, rule.to)
  end
  add_rule(world, a, b, rule, rule.depth, rule.from, rule.to)
end

---The world's closest approaches, as the log gives them.
---@param world graze.World
---@return graze.Approach[]
function rules.approaches(world)
  local approaches, bodies = native.approaches(world), world.log.bodies
  for _, approach in ipairs(approaches) do
    approach.a, approach.b = bodies[approach.a].name, bodies[approach.b].name
  end
  return approaches
end

function rules.methods.clearance(world, a, b, distance)
  native.state(world)
  check.positive(distance, "the distance")
  add_rule(world, a, b, { type = "clearance", distance = distance }, distance)
  logs.set_approaches(world.log, function()
    return rules.approaches(world)
  end)
end

return rules

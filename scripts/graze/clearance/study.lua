---Each pair's closest approach in a scenario, however far apart they stay.
---
---A step can be swept only while it is taken, and a pair that is closing in sets a new record at
---each. So the scenario runs twice: first to find about how near each pair comes, from some of the
---steps, and then to sweep the few steps in which it might come nearer.
local check = require "graze.util.check"
local judge = require "graze.testing.judge"
local native = require("graze.core").world
local scenario = require "graze.scenario"
local selectors = require "graze.log.select"

local study = {}

---@class graze.StudyDef
---@field scene string
---@field load graze.LoadOptions
---@field between graze.Selector[]? two; by default, all bodies
---@field least_only boolean? only the nearest pair of all is wanted
---@field run fun(world: graze.World, last: boolean) takes it to its end

---@class graze.StudiedPair: graze.Approach
---@field allowed boolean a rule allowed them to touch then
---@field numbers integer[] their places in spawn order
---@field moves boolean one moved relative to the other

---Loads the scenario. Its world is prepared as it is made, as the file may take steps of its own.
---@param scene string
---@param options graze.LoadOptions
---@param prepare fun(world: graze.World)
---@return graze.World
function study.load(scene, options, prepare)
  local overrides, prepared = {}, {}
  for name, value in pairs(options.world or {}) do
    overrides[name] = value
  end
  function overrides.prepare(world)
    prepared[world] = true
    prepare(world)
  end
  local world = scenario.load(scene,
    { params = options.params, texts = options.texts, world = overrides })
  return prepared[world] and world or check.fail("%s must make its world itself", scene)
end

local function take_pass(def, known)
  local world = study.load(def.scene, def.load, function(made)
    local sides = { 0, 0 } -- every body
    for i, selector in ipairs(def.between or {}) do
      sides[i] = native.select(made, selectors.terms(selector, "each selector"))
    end
    native.study(made, sides[1], sides[2], {
      -- a pair that is meant to touch would hide all the others, unless it was asked about
      pairs = def.least_only and not def.between and "apart" or "tested",
      least_only = def.least_only, preview = not known,
    }, known or {})
  end)
  def.run(world, known ~= nil)
  return world, native.studied(world)
end

local function is_nearer(x, y)
  if x.distance ~= y.distance then
    return x.distance < y.distance
  elseif x.time ~= y.time then
    return x.time < y.time
  end
  return x.a < y.a or x.a == y.a and x.b < y.b
end

---By name, and with `a` from the first selector.
local function name_pairs(log, found, between)
  local in_a, chosen = {}, between and selectors.choose(log.bodies, between[1], "a")
  for _, number in ipairs(chosen and chosen.numbers or {}) do
    in_a[number] = true
  end
  for _, pair in ipairs(found) do
    if in_a[pair.b] and not in_a[pair.a] then
      pair.a, pair.b, pair.point_a, pair.point_b = pair.b, pair.a, pair.point_b, pair.point_a
    end
    pair.numbers = { pair.a, pair.b }
    pair.a, pair.b = log.bodies[pair.a].name, log.bodies[pair.b].name
  end
end

---@param def graze.StudyDef
---@return graze.StudiedPair[] nearest first
---@return graze.World world at its end
function study.run(def)
  local first, known = take_pass(def)
  local log = judge.check_log(first.log)
  first:close()
  local world, found = take_pass(def, known)
  if log.steps ~= world.log.steps or #log.events ~= #world.log.events
    or #log.bodies ~= #world.log.bodies then
    check.fail("%s did not run the same way twice, which measuring its clearances needs", def.scene)
  end
  table.sort(found, is_nearer)
  name_pairs(world.log, found, def.between)
  return found, world
end

return study

---Worlds: making one, and the order of a step. libgraze detects; this logs and calls handlers.
local bodies = require "graze.world.bodies"
local check = require "graze.check"
local core = require "graze.core"
local handlers = require "graze.world.handlers"
local logs = require "graze.log"
local random = require "graze.random"
local rules = require "graze.world.rules"
local scenario = require "graze.scenario"
local schedule = require "graze.world.schedule"
local time = require "graze.time"

local native, active = core.world, scenario.active

local worlds = {
  methods = native.methods,
  observe = handlers.observe,
  check_selectors = rules.check_selectors,
}

---What Lua keeps of a world.
---@class graze.WorldState
---@field log graze.Log
---@field rate number
---@field seed integer
---@field duration number?
---@field stopped boolean
---@field stepping boolean
---@field stream userdata of math.random
---@field scenario graze.Scenario?
---@field outer_stream userdata? what to go back to after a step
---@field outer_scenario graze.Scenario?
---@field handlers table<string, graze.HandlerEntry[]>
---@field has_event_handlers boolean
---@field unchecked graze.Selection[]
---@field children table<graze.Body, table<graze.Body, true>>
---@field waiting table<integer, graze.Action[]>
---@field due graze.Action[]?
---@field due_done integer
local State = {}

---Beyond this, steps' times are no longer distinct to a millionth of a step.
local MOST_STEPS = 4e9

local OPTIONS = {
  rate = check.positive, duration = check.not_negative, seed = check.integer,
  threads = check.integer, cell_size = check.positive, continuous = check.boolean,
  detail = check.one_of { "all", "any" },
  refit = check.one_of { "auto", "snake", "bottom_up", "full", "rebuild" },
}

local function default_threads()
  local text = os.getenv("GRAZE_THREADS") or ""
  if text ~= "" then
    return check.that(text:find("^[1-9]%d?%d?$"), text, "GRAZE_THREADS", "a number of threads") + 0
  end
  return check.shared("worker").threads -- its share of the cores, under graze test or sweep
end

---@param options graze.WorldOptions?
---@return graze.World
function worlds.new(options)
  local loading = active.current
  local def = check.options(options, "graze.world", OPTIONS)
  local overrides = loading and loading.options.world or {}
  def.threads = overrides.threads or def.threads
  def.cell_size = overrides.cell_size or def.cell_size
  def.rate, def.seed, def.threads = def.rate or 60, def.seed or 0, def.threads or default_threads()
  def.detail, def.continuous = def.detail or "all", def.continuous ~= false
  def.params, def.assets = {}, {}
  local state = setmetatable({
    log = logs.new(def), rate = def.rate, seed = def.seed, duration = def.duration,
    stopped = false, stepping = false, scenario = loading,
    stream = random.new(def.seed), handlers = handlers.new(), has_event_handlers = false,
    unchecked = {}, children = {}, waiting = {}, due_done = 0,
  }, State)
  local world = native.new(def, state)
  random.use(state.stream)
  return world
end

---Makes a world the one that a scenario returned: its log gets the parameters and assets.
---@param world graze.World
---@param loading graze.Scenario
function worlds.adopt(world, loading)
  local state = native.state(world)
  local log = state.log
  for _, name in ipairs(check.sorted_keys(log.assets)) do
    scenario.record_asset(loading.assets, name, log.assets[name])
  end
  for name, value in pairs(log.params) do -- those of a scenario that this one builds on
    if loading.logged[name] == nil then
      loading.logged[name] = value
    end
  end
  log.scenario = loading.path:match("[^/]*$")
  log.params, log.assets = loading.logged, loading.assets
  log.origin = { path = loading.path, params = loading.repeatable, duration = state.duration }
  state.scenario = state.scenario or loading
  if not active.current then -- only now, so that a scenario timed by its duration stays the same
    state.duration = (loading.options.world or {}).duration or state.duration
  end
end

---Until the state is closed, paths and math.random are the world's, and it can't be stepped again.
local function begin_stepping(world, call)
  local state = native.state(world)
  if state.stepping then
    check.fail("%s cannot be called during a step, from a handler, script or motion", call)
  end
  state.stepping, state.outer_stream = true, random.use(state.stream)
  state.outer_scenario, active.current = active.current, state.scenario
  return state
end

function State:__close()
  self.stepping, active.current = false, self.outer_scenario
  random.use(self.outer_stream)
end

---Calls a function between steps as a handler is called, with the world's paths and math.random.
---@param world graze.World
---@param handler function
---@param ... any
function worlds.call(world, handler, ...)
  local _ <close> = begin_stepping(world, "a key's handler")
  handler(...)
end

local function take_step(world, state)
  local log, lists = state.log, state.handlers
  local step, event_count = native.step(world, log)
  log.steps, log.time = step + 1, step / state.rate
  local step_handlers = lists.step
  local step_handler_count = #step_handlers
  if state.stopped then
    state.stopped, log.stopped = false, false
  end
  if state.waiting[step] then
    schedule.queue(state, step)
  end
  if lists.observer[1] then
    handlers.call(lists.observer, #lists.observer, world)
  end
  if event_count > 0 and state.has_event_handlers then
    native.dispatch(world, lists)
  end
  if state.due then
    schedule.run_due(world, state)
  end
  if step_handler_count > 0 then
    handlers.call(step_handlers, step_handler_count,
      { type = "step", step = step, time = log.time })
    if state.due then
      schedule.run_due(world, state)
    end
  end
end

---The last step of a run through time `to`, or else through the world's duration.
---@param world graze.World
---@param to number?
---@return integer
function worlds.last_step(world, to)
  local state = native.state(world)
  local seconds = to or state.duration
  if not seconds then
    check.fail("the run has no end: give graze.world a duration, or world:run a time to run to")
  end
  ---@cast seconds number
  local last = time.step_until(seconds, state.rate)
  if last > MOST_STEPS then
    check.fail("a run of %g steps is past the limit of %.0f", last, MOST_STEPS)
  elseif to and last < state.log.steps - 1 then
    check.fail("the time %s has passed: the world is at %s", to, state.log.time)
  end
  return last
end

local methods = {}

function methods.step(world)
  local state <close> = begin_stepping(world, "world:step")
  take_step(world, state)
end

local RUN_OPTIONS = { to = check.not_negative }

function methods.run(world, options)
  local state <close> = begin_stepping(world, "world:run")
  local last = worlds.last_step(world, check.options(options, "world:run", RUN_OPTIONS).to)
  for _ = state.log.steps, last do
    take_step(world, state)
    if state.stopped then
      break
    end
  end
  rules.check_selectors(world)
  return state.log
end

function methods.import(world, path, options)
  native.state(world)
  return require("graze.model").import(world, path, options)
end

function methods.stop(world)
  local state = native.state(world)
  state.stopped, state.log.stopped = true, true
end

function methods.close(world)
  local state = native.state(world, true)
  if not state then
    return
  elseif state.stepping then
    check.fail("a world cannot be closed during its step (did you mean world:stop()?)")
  end
  logs.set_approaches(state.log, rules.approaches(world))
  native.close(world)
end

local function install(target, ...)
  for _, source in ipairs { ... } do
    for name, method in pairs(check.public(source)) do
      target[name] = method
    end
  end
end

install(native.methods, methods, bodies.world_methods, rules.methods, handlers.methods,
  schedule.methods)
install(core.body_methods, bodies.body_methods)
native.metatable.__close = native.methods.close

return worlds

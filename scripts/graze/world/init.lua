---Worlds: making one, and the order of a step. libgraze detects; this logs and calls handlers.
local Ending = require "graze.world.ending"
local Tracker = require "graze.world.tracker"
local allowed = require "graze.log.allowed"
local bodies = require "graze.world.bodies"
local check = require "graze.util.check"
local core = require "graze.core"
local deformers = require "graze.world.deformers"
local handlers = require "graze.world.handlers"
local logs = require "graze.log"
local random = require "graze.util.random"
local region_events = require "graze.world.region_events"
local rules = require "graze.world.rules"
local scenario = require "graze.scenario"
local schedule = require "graze.world.schedule"
local system = require "graze.system"
local time = require "graze.util.time"
local traceback = require "graze.util.traceback"
local unfinished = require "graze.world.unfinished"
local zones = require "graze.world.zones"

local native, active = core.world, scenario.active

local worlds = {
  methods = native.methods,
  observe = handlers.observe,
}

---What Lua keeps of a world.
---@class graze.WorldState
---@field log graze.Log
---@field allowed_changes number[] for graze.log.allowed
---@field rate number
---@field seed integer
---@field duration number?
---@field stopped boolean
---@field stepping boolean
---@field stream userdata? of math.random; without one, it shares its caller's
---@field scenario graze.Scenario?
---@field outer_stream userdata? what to go back to after a step
---@field outer_scenario graze.Scenario?
---@field handlers graze.Handlers
---@field tracker graze.Tracker
---@field has_event_handlers boolean
---@field unchecked graze.Selection[]
---@field children table<graze.Body, table<graze.Body, true>>
---@field waiting table<integer, { [integer]: graze.Action, unsorted: boolean? }>
---@field due graze.Action[]?
---@field due_done integer
---@field may_end_early boolean? its duration is not the scenario's own
---@field ended_at integer? its count of steps when it was last checked as a whole run
---@field by_hand boolean? its last step was taken by `step`, and not by `run`
---@field deformers table those to check, in order, and for each its body's name
---@field playing table<any, graze.Playing>
---@field skipped table<string, graze.Playing> by line, what was replaced before it began
---@field lines_done table<string, true> where an action has come due, or a playback has ended
---@field waits_passed table<string, table<integer, integer>> by the line that starts the scripts
local State = {}

---Beyond this, steps' times are no longer distinct to a millionth of a step.
local MOST_STEPS = 4e9

local OPTIONS = {
  rate = check.positive, duration = check.not_negative, seed = check.integer,
  threads = check.integer, cell_size = check.positive, continuous = check.boolean,
  tolerance = check.positive,
  detail = check.one_of { "all", "any" }, depths = check.boolean,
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
  local stream = (loading or def.seed) and random.new(def.seed or 0) or nil
  def.rate, def.seed, def.threads = def.rate or 60, def.seed or 0, def.threads or default_threads()
  def.detail, def.continuous = def.detail or "all", def.continuous ~= false
  def.tolerance, def.params, def.assets = def.tolerance or 1e-5, {}, {}
  local state = setmetatable({
    log = logs.new(def), rate = def.rate, seed = def.seed, duration = def.duration,
    stopped = false, stepping = false, scenario = loading,
    stream = stream, handlers = handlers.new(), has_event_handlers = false,
    unchecked = {}, children = {}, waiting = {}, due_done = 0,
    tracker = Tracker.new(def.depths),
    deformers = {}, playing = {}, skipped = {}, lines_done = {}, waits_passed = {},
  }, State)
  state.allowed_changes = allowed.start(state.log)
  local world = native.new(def, state)
  native.follow_regions(world, def.depths and "depths" or "named")
  random.use(state.stream)
  if overrides.prepare then
    overrides.prepare(world)
  end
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
    local duration = (loading.options.world or {}).duration
    state.duration, state.may_end_early = duration or state.duration, duration ~= nil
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
  local tracker, before = state.tracker, #log.events
  local step, event_count = native.step(world, log, state.allowed_changes)
  log.steps, log.time = step + 1, step / state.rate
  if step == 0 or tracker.has_regions or tracker.depths then
    tracker:after_step(world, log, before, lists.filed.regions or lists.filed.spread)
  end
  local step_handlers, newest = lists.step, lists.serial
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
    native.dispatch(world, lists.filed, lists.entries, lists.serial)
  end
  if tracker.events[1] then
    region_events(world, tracker, lists, newest)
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

---The first step at or after time `to`, or else the world's duration.
---@param world graze.World
---@param to number?
---@return integer
function worlds.last_step(world, to)
  local state = native.state(world)
  local last = time.step_from(to or state.duration or 0, state.rate)
  if last > MOST_STEPS then
    check.fail("a run of %g steps is past the limit of %.0f", last, MOST_STEPS)
  elseif to and last < state.log.steps - 1 then
    check.fail("the time %s has passed: the world is at %s", to, state.log.time)
  end
  return last
end

---Why a selector or a deformer has been of no use so far, if one has.
local function fault_of(world, ended)
  return rules.selector_fault(world) or deformers.fault(native.state(world), ended)
end

local function raise(fault)
  if fault then
    local here = system.where() -- which the message starts with anyway
    check.fail("%s", fault:sub(1, #here) == here and fault:sub(#here + 1) or fault)
  end
end

---Makes the checks at the end of a run.
---@param world graze.World
---@param ended boolean it has reached the scenario's duration, unless it was stopped
function worlds.check(world, ended)
  local state = native.state(world)
  ended = ended and not state.stopped and not state.may_end_early
  local is_news = ended and state.ended_at ~= state.log.steps -- and not a repeat, with no step
  state.ended_at = ended and state.log.steps or nil
  raise(fault_of(world, ended))
  if is_news then
    unfinished.check(world)
  end
end

---Takes a step, for a caller that makes the checks itself.
---@param world graze.World
---@return graze.WorldState
function worlds.step(world)
  local state <close> = begin_stepping(world, "world:step")
  take_step(world, state)
  return state
end

local function run_until_over(world, state)
  local ending, over, problem = Ending.new(world), false, nil
  if state.log.steps > 0 then
    over, problem = ending:is_over()
  end
  while not (over or problem) do
    take_step(world, state)
    over, problem = state.stopped, nil
    if not over then
      over, problem = ending:is_over()
    end
  end
  raise(problem)
end

---Likewise, steps through time `to`, or else the duration, or else until everything has ended.
---@param world graze.World
---@param to number?
function worlds.run(world, to)
  local state <close> = begin_stepping(world, "world:run")
  state.by_hand = false
  logs.set_guard(state.log, nil)
  if not (to or state.duration) then
    return run_until_over(world, state)
  end
  for _ = state.log.steps, worlds.last_step(world, to) do
    take_step(world, state)
    if state.stopped then
      break
    end
  end
end

local methods = {}

function methods.step(world)
  local state = traceback.protect(worlds.step, world)
  if not state.by_hand then
    state.by_hand = true
    logs.set_guard(state.log, function()
      raise(not state.stepping and fault_of(world, false))
    end)
  end
end

local RUN_OPTIONS = { to = check.not_negative }

function methods.run(world, options)
  native.state(world)
  local to = check.options(options, "world:run", RUN_OPTIONS).to
  traceback.protect(worlds.run, world, to)
  worlds.check(world, not to)
  return world.log
end

function methods.import(world, path, options)
  native.state(world)
  return require("graze.model").import(world, path, options)
end

function methods.stop(world)
  local state = native.state(world)
  state.stopped, state.log.stopped = true, true
end

---Returns what is wrong with a world that was driven by `step`, which its log goes on raising.
local function close(world)
  local state = native.state(world, true)
  if not state then
    return nil
  elseif state.stepping then
    check.fail("a world cannot be closed during its step (did you mean world:stop()?)")
  end
  local fault = state.by_hand and fault_of(world, false)
  logs.set_guard(state.log, fault and function() raise(fault) end or nil)
  logs.set_approaches(state.log, rules.approaches(world))
  native.close(world)
  return fault
end

function methods.close(world)
  raise(close(world))
end

local function install(target, ...)
  for _, source in ipairs { ... } do
    for name, method in pairs(check.public(source)) do
      target[name] = method
    end
  end
end

install(native.methods, methods, bodies.world_methods, rules.methods, handlers.methods,
  schedule.methods, zones.methods)
install(core.body_methods, bodies.body_methods, deformers.body_methods)
native.metatable.__close = close -- an error here would hide one that is on its way out

return worlds

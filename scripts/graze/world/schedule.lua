---Timed actions and scripts. Each waits in the list of its step, then in the queue of those due.
local check = require "graze.check"
local native = require("graze.core").world
local time = require "graze.time"

local schedule = { methods = {} }

---@class graze.Action
---@field time number orders the actions of one step
---@field run function|false false once it is cancelled

---For the coroutine of each script that is running now, its world's state.
---@type table<thread, graze.WorldState>
local scripts = check.shared("scripts", { __mode = "k" })

local function add(state, step, action)
  step = math.max(step, state.log.steps)
  local list = state.waiting[step] or {}
  state.waiting[step] = list
  local place = #list + 1
  while place > 1 and list[place - 1].time > action.time do
    place = place - 1
  end
  table.insert(list, place, action)
end

local function handle_of(action)
  return {
    cancel = function()
      action.run = false
    end,
  }
end

---Queues the actions of the step just taken. After an error they stay queued, for the next one.
---@param state graze.WorldState
---@param step integer
function schedule.queue(state, step)
  local list = state.waiting[step]
  state.waiting[step] = nil
  state.due = state.due and table.move(list, 1, #list, #state.due + 1, state.due) or list
end

---@param world graze.World
---@param state graze.WorldState
function schedule.run_due(world, state)
  local due = state.due --[[@as graze.Action[] ]]
  while state.due_done < #due do
    state.due_done = state.due_done + 1
    local run = due[state.due_done].run
    if run then
      run(world)
    end
  end
  state.due, state.due_done = nil, 0
end

function schedule.methods.at(world, seconds, run)
  local state = native.state(world)
  local step = time.step_from(check.number(seconds, "the time"), state.rate)
  check.callable(run, "the action")
  if time.to_steps(seconds, state.rate) < math.max(state.log.steps - 1, 0) then
    check.fail("the time %s has passed: the world is at %s", seconds, state.log.time)
  end
  local action = { time = seconds, run = run }
  add(state, step, action)
  return handle_of(action)
end

local function fail_script(thread, problem)
  require("graze.traceback").carry(problem, thread)
  coroutine.close(thread)
  error(problem, 0)
end

function schedule.methods.script(world, script)
  local state = native.state(world)
  check.callable(script, "the script")
  local thread = coroutine.create(function()
    script(world)
  end)
  local action = { time = state.log.time }
  function action.run()
    scripts[thread] = state
    local resumed, outcome = coroutine.resume(thread)
    scripts[thread] = nil
    if not resumed then
      fail_script(thread, outcome)
    elseif coroutine.status(thread) == "suspended" then
      action.time = math.type(outcome) and outcome or state.log.steps / state.rate
      add(state, time.step_from(action.time, state.rate), action)
    end
  end
  if state.stepping then
    state.due = state.due or {}
    table.insert(state.due, action)
  else
    add(state, 0, action)
  end
  return handle_of(action)
end

---Pauses a script for some seconds, or until a function returns a true value, which it returns.
---@param condition number|fun(): any
---@return any
function schedule.wait(condition)
  local state = scripts[coroutine.running()]
  if not state or not coroutine.isyieldable() then
    check.fail("graze.wait works only in the function given to world:script, and those it calls")
  elseif type(condition) == "number" then
    coroutine.yield(state.log.time + check.not_negative(condition, "the time to wait"))
    return
  end
  check.that(pcall(check.callable, condition, ""), condition, "what graze.wait waits for",
    "a number of seconds or a function")
  while true do
    local outcome = condition()
    if outcome then
      return outcome
    end
    coroutine.yield()
  end
end

return schedule

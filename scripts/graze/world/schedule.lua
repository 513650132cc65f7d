---Timed actions and scripts. Each waits in the list of its step, then in the queue of those due.
local check = require "graze.util.check"
local native = require("graze.core").world
local system = require "graze.system"
local time = require "graze.util.time"

local schedule = { methods = {} }

---@class graze.Action
---@field time number orders the actions of one step
---@field place integer? in the list of its step, which settles a tie
---@field run function|false false once it is cancelled
---@field where string the file and line that made it
---@field optional boolean? the run may end before it does
---@field repeats boolean? it was made during a step, perhaps as one of an endless series
---@field passed table<integer, true>? of a script: the call stacks of the waits that it has passed
---@field wait graze.Wait? the one that it is in

---@class graze.Wait
---@field stack integer
---@field where string
---@field optional boolean?
---@field since number? when it began, if it is for a condition

---For the coroutine of each script that is running now, its action and its world's state.
---@type table<thread, { action: graze.Action, state: graze.WorldState }>
local scripts = check.shared("scripts", { __mode = "k" })

local OPTIONS = { optional = check.boolean }

local function add(state, step, action)
  step = math.max(step, state.log.steps)
  local list = state.waiting[step] or {}
  state.waiting[step] = list
  action.place = #list + 1
  list.unsorted = list.unsorted or list[1] and list[#list].time > action.time
  list[action.place] = action
end

local function is_earlier(a, b)
  return a.time < b.time or a.time == b.time and a.place < b.place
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
  if list.unsorted then
    table.sort(list, is_earlier)
  end
  state.due = state.due and table.move(list, 1, #list, #state.due + 1, state.due) or list
end

---@param world graze.World
---@param state graze.WorldState
function schedule.run_due(world, state)
  local due = state.due --[[@as graze.Action[] ]]
  while state.due_done < #due do
    state.due_done = state.due_done + 1
    local action = due[state.due_done]
    if action.run then
      state.lines_done[action.where] = true
      action.run(world)
    end
  end
  state.due, state.due_done = nil, 0
end

function schedule.methods.at(world, seconds, run, options)
  local state = native.state(world)
  local step = time.step_from(check.number(seconds, "the time"), state.rate)
  check.callable(run, "the action")
  if time.to_steps(seconds, state.rate) < math.max(state.log.steps - 1, 0) then
    check.fail("the time %s has passed: the world is at %s", seconds, state.log.time)
  end
  local action = check.options(options, "world:at", OPTIONS)
  action.time, action.run, action.where = seconds, run, system.where()
  action.repeats = state.stepping
  add(state, step, action)
  return handle_of(action)
end

local function fail_script(thread, problem)
  require("graze.util.traceback").carry(problem, thread)
  coroutine.close(thread)
  error(problem, 0)
end

function schedule.methods.script(world, script, options)
  local state = native.state(world)
  check.callable(script, "the script")
  local thread = coroutine.create(function()
    script(world)
  end)
  local action = check.options(options, "world:script", OPTIONS)
  action.time, action.where, action.passed = state.log.time, system.where(), {}
  if state.stepping then -- those that one line starts again and again count as one endless script
    action.passed = state.waits_passed[action.where] or action.passed
    state.waits_passed[action.where] = action.passed
  end
  local running = { action = action, state = state }
  function action.run()
    scripts[thread] = running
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

---The script that is running now, if any.
---@return graze.Action?
function schedule.running_script()
  return (scripts[coroutine.running()] or {}).action
end

local function pause(state, condition)
  if type(condition) == "number" then
    coroutine.yield(state.log.time + condition)
    return nil
  end
  local outcome = condition()
  while not outcome do
    coroutine.yield()
    outcome = condition()
  end
  return outcome
end

---Pauses a script for some seconds, or until a function returns a true value, which it returns.
---@param condition number|fun(): any
---@param options { optional: boolean? }?
---@return any
function schedule.wait(condition, options)
  local running = scripts[coroutine.running()]
  if not running or not coroutine.isyieldable() then
    check.fail("graze.wait works only in the function given to world:script, and those it calls")
  elseif type(condition) == "number" then
    check.not_negative(condition, "the time to wait")
  elseif type(condition) ~= "function" then
    check.that(pcall(check.callable, condition, ""), condition, "what graze.wait waits for",
      "a number of seconds or a function")
  end
  local action, wait = running.action, check.options(options, "graze.wait", OPTIONS)
  -- The whole stack tells one wait from another, even where a helper makes them all.
  wait.stack, wait.where, action.wait = system.stack_key(), system.where(), wait
  wait.since = type(condition) ~= "number" and running.state.log.time or nil
  local outcome = pause(running.state, condition)
  action.passed[wait.stack], action.wait = true, nil
  return outcome
end

return schedule

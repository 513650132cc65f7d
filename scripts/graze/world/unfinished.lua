---What a run that has reached its end left undone, so that a check in it never ran or a motion was
---never tested: scripts, timed actions, recordings and handlers.
local RuleIndex = require "graze.log.rules"
local check = require "graze.util.check"
local coverage = require "graze.log.coverage"
local native = require("graze.core").world
local selectors = require "graze.log.select"
local system = require "graze.system"
local text = require "graze.util.text"

local unfinished = {}

---@class graze.Unfinished
---@field where string the file and line that set it up
---@field message string
---@field is_recording boolean?

---A recording, clip or move that is playing.
---@class graze.Playing
---@field what string such as "the replay of pan.csv"
---@field call string such as "model:replay"
---@field duration number
---@field goes_on fun(player: any): any false once the player is removed, or has been taken over
---@field optional boolean? it loops, or the run may end before it does
---@field where string? the file and line that set it up; by default, the caller's
---@field ends_at number?
---@field repeats boolean? it was started during a step, perhaps as one of an endless series
---@field is_move boolean? it was planned in Lua, and is no recording

---Durations may have been stored as floats, whose precision is about this.
local ROUNDING = 1e-6
local MOST_LISTED = 5

local function seconds(value)
  return text.number(value, 9) .. " s"
end

local function has_ended(playback, log)
  return playback.ends_at <= log.time + ROUNDING * math.max(playback.duration, 1 / log.rate)
end

---Notes what a body, a joint or a model plays from now on, in place of what it did.
---@param world graze.World
---@param player any
---@param playback graze.Playing? nil if it plays nothing; several players may share one
function unfinished.play(world, player, playback)
  local state = native.state(world)
  local former = state.playing[player]
  if former and has_ended(former, state.log) then
    state.lines_done[former.where .. former.what] = true
  end
  if playback and not playback.ends_at then
    playback.where, playback.repeats = playback.where or system.where(), state.stepping
    playback.ends_at = state.log.time + playback.duration
  end
  state.playing[player] = playback and not playback.optional and playback or nil
end

---Notes that something lost its place to the next before any time had passed.
---@param world graze.World
---@param playback graze.Playing
function unfinished.skip(world, playback)
  native.state(world).skipped[playback.where] = not playback.optional and playback or nil
end

---The motions that are recordings, or hold one: each one's `what`, `call`, `duration` and `where`.
---@type table<graze.Motion, table>
unfinished.recorded = check.shared("recorded motions", { __mode = "k" })

local function is_there(body)
  return not body.removed
end

---Notes that a body has been given a motion, or none.
---@param body graze.Body
---@param motion any
---@param delay number? seconds before that starts
function unfinished.move(body, motion, delay)
  local recorded = unfinished.recorded[motion or false]
  unfinished.play(body.world, body, recorded and {
    what = recorded.what, call = recorded.call, where = recorded.where, goes_on = is_there,
    duration = recorded.duration + (delay or 0),
  })
end

local function add(found, where, call, format, ...)
  local message = format:format(...) .. (", or give %s { optional = true }"):format(call)
  found[#found + 1] = { where = where, message = message }
  return found[#found]
end

local function add_playbacks(found, state)
  for player, playback in pairs(state.playing) do
    if not has_ended(playback, state.log) and playback.goes_on(player)
      and not (playback.repeats
        and (playback.is_move or state.lines_done[playback.where .. playback.what])) then
      add(found, playback.where, playback.call, "%s was cut short, and would end at %s; lengthen "
        .. "the run", playback.what, seconds(playback.ends_at)).is_recording = not playback.is_move
    end
  end
  for _, playback in pairs(state.skipped) do
    add(found, playback.where, playback.call, "%s never began, as the next took its place at once; "
      .. "pass it to graze.wait in a script", playback.what)
  end
end

local function add_action(found, state, action)
  local wait = action.wait
  if wait and not wait.optional and not action.passed[wait.stack] then
    add(found, wait.where, "graze.wait",
      "a script is still in this wait, which it has never passed; mend that")
  elseif not action.passed and not (action.repeats and state.lines_done[action.where]) then
    add(found, action.where, "world:at", "the action for %s never came due; lengthen the run",
      seconds(action.time))
  end
end

local can_touch = coverage.can_collide

local function can_near(rule)
  return not rule.ignored and rule.clearances[1]
end

local function any()
  return true
end

---What the rules of a pair must allow for each type of handler to fire.
local NEEDS = {
  enter = can_touch, stay = can_touch, exit = can_touch, near = can_near, clear = can_near,
}

---Why no event of a type could come between two sets of bodies, or nil if one could.
local function why_silent(index, needs, a, b)
  if coverage.any_pair(index, a, b, needs)
    or needs == can_touch and coverage.find_self_test(index, a, b, any) then
    return nil
  elseif coverage.any_pair(index, a, b, coverage.is_tested) then
    return needs == can_near and "no clearance rule covers its pairs; add a world:clearance"
      or "its pairs are allowed any depth; bound that"
  elseif coverage.any_pair(index, a, b, any) then
    return "its pairs are all ignored; narrow the world:ignore"
  end
  return "no two of its bodies were in the world together; mend its selectors"
end

local function watches_any(log, zones, bodies, choose)
  for _, zone in ipairs(zones.zones or {}) do
    for _, number in ipairs(choose(log.bodies[zone].watch).numbers) do
      if bodies.names[log.bodies[number].name] then
        return true
      end
    end
  end
  return false
end

---Why a "zone" handler could have had no event, or nil if it could.
local function why_unwatched(log, a, b, choose)
  if not selectors.all(log.bodies).zones then
    return "the world had no zone"
  end
  return not (watches_any(log, a, b, choose) or watches_any(log, b, a, choose))
    and "no zone that it selects watched its bodies; widen a watch" or nil
end

local function add_handlers(found, state)
  local log, rules, chosen = state.log, {}, {}
  for _, rule in ipairs(log.rules) do
    rules[#rules + 1] = not rule.depth and rule or nil -- a bounded allowance silences nothing
  end
  local index = RuleIndex.new(log, rules)
  local function choose(terms)
    local key = terms and table.concat(terms, "\0") .. type(terms[1]) or ""
    chosen[key] = chosen[key]
      or terms and selectors.of_terms(log.bodies, terms) or selectors.all(log.bodies)
    return chosen[key]
  end
  for _, entry in pairs(state.handlers.entries) do
    local needs = entry.where and NEEDS[entry.type]
    local reason = needs and why_silent(index, needs, choose(entry.a), choose(entry.b))
    if entry.where and entry.type == "zone" then
      reason = why_unwatched(log, choose(entry.a), choose(entry.b), choose)
    elseif entry.where and entry.type == "spread"
      and not coverage.find_self_test(index, choose(entry.a), choose(entry.b), any) then
      reason = "none of its bodies was tested against itself; give one self_collision"
    end
    if reason then
      add(found, entry.where, "world:on", 'this "%s" handler could never have fired: %s',
        entry.type, reason)
    end
  end
end

---@param world graze.World
---@return graze.Unfinished[] by their files and lines, without repeats
function unfinished.list(world)
  local state, found = native.state(world), {}
  add_playbacks(found, state)
  for _, actions in pairs(state.waiting) do
    for _, action in ipairs(actions) do
      if action.run and not action.optional then
        add_action(found, state, action)
      end
    end
  end
  if state.has_event_handlers then
    add_handlers(found, state)
  end
  table.sort(found, function(a, b)
    return system.bytes_before(a.where .. a.message, b.where .. b.message)
  end)
  local distinct = {}
  for i, item in ipairs(found) do
    local last = found[i - 1]
    local repeated = last and last.where == item.where and last.message == item.message
    distinct[#distinct + 1] = not repeated and item or nil
  end
  return distinct
end

---@param log graze.Log
---@param list graze.Unfinished[]
---@return string
function unfinished.describe(log, list)
  local lines = { ("the run ended at %s with something unchecked:"):format(seconds(log.time)) }
  for i = 1, math.min(#list, MOST_LISTED) do
    lines[i + 1] = list[i].where .. list[i].message
  end
  lines[#lines + 1] = #list > MOST_LISTED and ("and %d more"):format(#list - MOST_LISTED) or nil
  return table.concat(lines, #list == 1 and " " or "\n  ")
end

---Raises if anything was left undone.
---@param world graze.World
function unfinished.check(world)
  local list = unfinished.list(world)
  if list[1] then
    check.fail("%s", unfinished.describe(world.log, list))
  end
end

return unfinished

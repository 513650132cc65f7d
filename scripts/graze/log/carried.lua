---A log's events as "under:" selectors see them. Such a selector holds a body only for a time, so
---a contact begins for it when the body is picked up, and ends when the body is put down.
local BodyIndex = require "graze.log.body_index"
local Progress = require "graze.log.progress"
local selectors = require "graze.log.select"

local CLOSER = { enter = "exit", near = "clear" }
local OPENER = { exit = "enter", clear = "near" }
local TIME_KEY = {
  enter = "impact_time", exit = "parting_time", near = "crossing_time", clear = "crossing_time",
}

local carried = {}

---Makes a function that tells whether a pair, by its names, had one body in each selection at a
---step. A selection that is nil holds every body.
---@param log graze.Log
---@param a graze.Chosen?
---@param b graze.Chosen?
---@return fun(pair: { a: string, b: string }, step: number): boolean
function carried.pair_test(log, a, b)
  local bodies, by_name = log.bodies, BodyIndex.of(log.bodies).named
  local function has(chosen, name, step)
    local numbers = by_name[name]
    local place = #numbers -- a body may take the name of one that was removed
    while place > 1 and bodies[numbers[place]].spawned > step do
      place = place - 1
    end
    return not chosen or selectors.has(bodies, chosen, numbers[place], step)
  end
  return function(pair, step)
    return has(a, pair.a, step) and has(b, pair.b, step)
      or has(a, pair.b, step) and has(b, pair.a, step)
  end
end

local function change_steps(log, by_name, pair)
  local steps = {}
  for _, name in ipairs { pair.a, pair.b } do
    for _, number in ipairs(by_name[name]) do
      local own = selectors.change_steps(log.bodies, number)
      table.move(own, 1, #own, #steps + 1, steps)
    end
  end
  table.sort(steps)
  return steps
end

---An event for a contact or an approach that was under way when its pair joined or left. A change
---that holds from `step` was made at the time of the step before.
local function boundary(log, opening, step, joins)
  local event = {
    type = joins and opening.type or CLOSER[opening.type], step = step - 1,
    time = (step - 1) / log.rate, a = opening.a, b = opening.b, kind = opening.kind,
    clearance = opening.clearance,
  }
  event[TIME_KEY[event.type]] = event.time
  return event
end

local function track(open, event)
  if CLOSER[event.type] then
    open[#open + 1] = event
  end
  for i, opening in ipairs(open) do
    if opening.type == OPENER[event.type] and opening.clearance == event.clearance then
      return table.remove(open, i)
    end
  end
end

---Calls `keep(event, place)` for one pair's events; `place` orders them among those of their step.
local function clip_pair(log, events, places, steps, is_chosen, keep)
  local pair, open, inside, next_step = events[places[1]], {}, false, 1
  local function advance(to)
    while steps[next_step] and steps[next_step] <= to do
      local step = steps[next_step]
      if is_chosen(pair, step) ~= inside then
        inside = not inside
        for i = 1, #open do
          keep(boundary(log, open[inside and i or #open + 1 - i], step, inside), math.huge)
        end
      end
      next_step = next_step + 1
    end
  end
  for _, place in ipairs(places) do
    advance(events[place].step)
    track(open, events[place])
    if inside then
      keep(events[place], place)
    end
  end
  advance(log.steps - 1)
end

local function clip(log, a, b, events)
  local by_pair, groups = {}, {}
  for place, event in ipairs(events) do
    local key = event.a .. "\0" .. event.b
    groups[#groups + 1] = not by_pair[key] and key or nil
    by_pair[key] = by_pair[key] or {}
    table.insert(by_pair[key], place)
  end
  local kept, order = {}, {}
  local function keep(event, place)
    kept[#kept + 1] = event
    order[event] = math.min(place, #events + #kept)
  end
  local by_name = BodyIndex.of(log.bodies).named
  local is_chosen = carried.pair_test(log, a, b)
  for _, key in ipairs(groups) do
    local steps = change_steps(log, by_name, events[by_pair[key][1]])
    clip_pair(log, events, by_pair[key], steps, is_chosen, keep)
  end
  table.sort(kept, function(x, y)
    return x.step < y.step or x.step == y.step and order[x] < order[y]
  end)
  return kept
end

---The events in which to look for those between two selections, in order. With both selections,
---it is the same list, grown, until a body's carrier changes.
---@param log graze.Log
---@param a graze.Chosen?
---@param b graze.Chosen?
---@param events graze.LogEvent[] the log's, or some that include all of those
---@return graze.LogEvent[]
function carried.events(log, a, b, events)
  if not (a and a.carriers[1] or b and b.carriers[1]) then
    return events
  elseif not (a and b) then
    return clip(log, a, b, events)
  end
  local progress, is_chosen = Progress.of(log, "carried", a, b), carried.pair_test(log, a, b)
  local kept = progress.answer
  if kept and kept.source == events and progress.steps > BodyIndex.of(log.bodies).last_change then
    for i = kept.seen + 1, #events do
      kept[#kept + 1] = is_chosen(events[i], events[i].step) and events[i] or nil
    end
  else
    kept = clip(log, a, b, events)
  end
  progress.answer, progress.steps, kept.source, kept.seen = kept, log.steps, events, #events
  return kept
end

return carried

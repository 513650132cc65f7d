---Whether one run watched less than another: for a shorter time, fewer bodies, or under looser
---rules. Bodies go by their names, so the order of spawning and the wording of rules don't matter.
local BodyIndex = require "graze.log.body_index"
local RuleIndex = require "graze.log.rules"
local compare_regions = require "graze.log.watched_regions"
local json = require "graze.util.json"
local selectors = require "graze.log.select"
local text = require "graze.util.text"

local function quoted(name)
  return '"' .. text.printable(name) .. '"'
end

local function seconds(time)
  return text.number(math.max(time, 0), 9) .. " s"
end

---What one body lost, or nil. Adds each time that it shares with the other run to `shared`.
local function compare_body(old, news, slack, shared)
  local reached = old.from
  for _, new in ipairs(news) do
    local from, to = math.max(old.from, new.from), math.min(old.to, new.to)
    if to - from > slack and from - reached <= slack then
      for _, key in ipairs { "solid", "self_collision" } do
        if old.state[key] and not new.state[key] then
          return ("no longer has %s at %s"):format(key, seconds(to))
        end
      end
      shared[#shared + 1], reached = { old = old, new = new, from = from, to = to }, to
    end
  end
  if old.to - reached > slack then
    return ("is gone, or has no mesh, from %s"):format(seconds(reached))
  end
end

local function loss_of(old, new)
  if old.ignored then
    return nil
  elseif new.ignored then
    return "are ignored"
  elseif new.depth > old.depth then
    return new.depth == math.huge and "are allowed any depth"
      or "are allowed a depth of " .. text.number(new.depth)
  end
  local reach = math.max(0, table.unpack(old.clearances))
  if math.max(0, table.unpack(new.clearances)) < reach then
    return "are no longer watched to a clearance of " .. text.number(reach)
  end
end

local function compare_pair(indexes, a, b, slack)
  local from, to = math.max(a.from, b.from), math.min(a.to, b.to)
  if from >= to then
    return nil
  end
  local olds, news = indexes.old:between(a.old, b.old), indexes.new:between(a.new, b.new)
  local times = RuleIndex.breakpoints(from, to, olds, news)
  for i = 2, #times do
    local loss = times[i] - times[i - 1] > slack
      and loss_of(RuleIndex.at(olds, times[i]), RuleIndex.at(news, times[i]))
    if loss then
      return ("%s from %s"):format(loss, seconds(times[i - 1]))
    end
  end
end

---Periods that both runs' rules treat alike are compared once, as a class.
local function compare_rules(indexes, shared, slack)
  local classes, by_key, bodies = {}, {}, indexes.old.log.bodies
  for _, period in ipairs(shared) do
    local key = ("%a %a %s, %s"):format(period.from, period.to, period.old.key, period.new.key)
    if by_key[key] then
      by_key[key].other = by_key[key].other or period
    else
      classes[#classes + 1], by_key[key] = period, period
    end
  end
  for i, a in ipairs(classes) do
    for j = i, #classes do
      local b = j > i and classes[j] or a.other
      local loss = b and compare_pair(indexes, a, b, slack)
      if loss then
        return ("%s and %s %s"):format(quoted(bodies[a.old.number].name),
          quoted(bodies[b.old.number].name), loss)
      end
    end
  end
end

---What a zone lost, or nil.
local function compare_zone(old, was, new, now, slack)
  if not (now and now.watch) then
    return "is no longer a zone"
  elseif now.spawned / new.rate - was.spawned / old.rate > slack or now.removed
    and (was.removed or old.steps) / old.rate - now.removed / new.rate > slack then
    return "is there for less time"
  end
  local watched = selectors.of_terms(new.bodies, now.watch).names
  for _, number in ipairs(selectors.of_terms(old.bodies, was.watch).numbers) do
    local name = old.bodies[number].name
    if not watched[name] and BodyIndex.of(new.bodies).named[name] then
      return "no longer watches " .. quoted(name)
    end
  end
end

local function compare_bodies(old, new, slack)
  local indexes = { old = RuleIndex.new(old, old.rules), new = RuleIndex.new(new, new.rules) }
  local numbers_of, shared, turns = BodyIndex.of(new.bodies).named, {}, {}
  for number, body in ipairs(old.bodies) do
    local news, namesakes = {}, numbers_of[body.name] or {}
    turns[body.name] = (turns[body.name] or 0) + 1 -- a name may pass from zone to zone
    local lost = body.watch
      and compare_zone(old, body, new, new.bodies[namesakes[turns[body.name]]], slack)
    if lost then
      return quoted(body.name) .. " " .. lost
    end
    for _, other in ipairs(namesakes) do
      local periods = new.bodies[other].frame and {} or indexes.new:periods(other)
      table.move(periods, 1, #periods, #news + 1, news)
    end
    for _, period in ipairs(body.frame and {} or indexes.old:periods(number)) do
      local loss = compare_body(period, news, slack, shared)
      if loss then
        return quoted(body.name) .. " " .. loss
      end
    end
  end
  return compare_rules(indexes, shared, slack)
end

---@param old graze.Log
---@param new graze.Log
---@return string? loss the first thing that `old` watched and `new` did not
return function(old, new)
  -- Times fall on steps, so at different rates they may differ by up to the longer step.
  local slack = (old.rate == new.rate and 1e-6 or 1 - 1e-6) / math.min(old.rate, new.rate)
  if old.time - new.time > slack then
    return ("it lasted %s, not %s"):format(seconds(new.time), seconds(old.time))
  elseif old.continuous and not new.continuous then
    return "it is not continuous"
  elseif new.continuous and (new.tolerance or 0) > (old.tolerance or math.huge) then
    return ("its tolerance is %s, not %s"):format(text.number(new.tolerance or 0),
      text.number(old.tolerance or 0))
  elseif not new.continuous and new.rate < old.rate then
    return "its rate is lower, and it is not continuous"
  elseif json.encode { old.bodies, old.rules } == json.encode { new.bodies, new.rules } then
    return nil
  end
  return compare_bodies(old, new, slack) or compare_regions(old, new, slack)
end

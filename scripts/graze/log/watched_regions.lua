---Whether one run's rules allow more than another's, of some regions or of a body against itself.
local regions = require "graze.log.regions"
local text = require "graze.util.text"

---A rule that allows something, with the depth, time and places that it is about.
local function resolve(log, rule)
  return {
    rule = rule, a = regions.of_rule(log, rule.a), b = regions.of_rule(log, rule.b),
    depth = rule.type == "allow" and rule.depth or math.huge,
    from = math.max(rule.from or 0, (rule.step - 1) / log.rate, 0), to = rule.to or math.huge,
  }
end

local function allows(rule)
  return rule.type == "allow" or rule.type == "ignore"
end

local function has(set, place)
  return set[place.body] or place.region and set[place.body .. "\0" .. place.region]
end

local function covers(held, x, y)
  return (x.body ~= y.body or held.rule.regions or held.rule.type == "allow")
    and (has(held.a, x) and has(held.b, y) or has(held.a, y) and has(held.b, x))
end

---The first time at which a pair is allowed more under a new rule than under all the old ones.
local function first_loss(olds, new, x, y, last, slack)
  local reached, grew = new.from, true
  while grew do
    grew = false
    for _, old in ipairs(olds) do
      if old.depth >= new.depth and old.from <= reached + slack and old.to > reached
        and covers(old, x, y) then
        reached, grew = old.to, true
      end
    end
  end
  return (reached < math.min(new.to, last) - slack or reached == new.from and reached <= last)
    and reached or nil
end

---Each region of the bodies that the old run had too, or a body that has none; if a set has it.
local function places_in(set, bodies)
  local places = {}
  for _, body in ipairs(bodies) do
    for i = 1, body.regions and #body.regions or 1 do
      local place = { body = body.name, region = body.regions and body.regions[i], own = body.own }
      places[#places + 1] = has(set, place) and place or nil
    end
  end
  return places
end

local function tests_itself(body)
  local tests = body.self_collision
  for _, change in ipairs(body.changes or {}) do
    tests = tests or change.self_collision
  end
  return tests
end

---The bodies of both runs, and those of them that were tested against themselves.
local function shared_bodies(old, new)
  local olds, all, own = {}, {}, {}
  for _, body in ipairs(old.bodies) do
    olds[body.name] = not body.frame and body or olds[body.name]
  end
  for _, body in ipairs(new.bodies) do
    local shared = olds[body.name]
      and { name = body.name, regions = body.regions, own = tests_itself(olds[body.name]) }
    all[#all + 1], own[#own + 1] = shared, shared and shared.own and shared or nil
  end
  return all, own
end

local function describe(held, x, y, from)
  local function name(place)
    return '"' .. text.printable(place.body .. (place.region and "@" .. place.region or "")) .. '"'
  end
  return ("%s and %s are %s from %s s"):format(name(x), x.body == y.body and x.region == y.region
    and "itself" or name(y), held.rule.type == "ignore" and "ignored"
    or held.depth == math.huge and "allowed any depth"
    or "allowed a depth of " .. text.number(held.depth), text.number(from, 9))
end

local function compare_rule(olds, held, bodies, last, slack)
  local seconds = places_in(held.b, bodies)
  for _, x in ipairs(places_in(held.a, bodies)) do
    for _, y in ipairs(seconds) do
      local is_ours = x.body == y.body and x.own or x.body ~= y.body and held.rule.regions
      local from = is_ours and first_loss(olds, held, x, y, last, slack)
      if from then
        return describe(held, x, y, from)
      end
    end
  end
end

---@param old graze.Log
---@param new graze.Log
---@param slack number times this close are the same
---@return string? loss the first
return function(old, new, slack)
  local all, own = shared_bodies(old, new)
  local olds = nil
  for _, rule in ipairs(new.rules) do
    if allows(rule) and (rule.regions or rule.type == "allow" and own[1]) then
      if not olds then
        olds = {}
        for _, known in ipairs(old.rules) do
          olds[#olds + 1] = allows(known) and resolve(old, known) or nil
        end
      end
      local loss =
        compare_rule(olds, resolve(new, rule), rule.regions and all or own, old.time, slack)
      if loss then
        return loss
      end
    end
  end
end

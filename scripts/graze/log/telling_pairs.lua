---Of all the pairs between two lists of classes, a few that show all that the rules ever said of
---any. A robot of n links has n classes, since each has a rule with its neighbour, but nearly all
---of its n² pairs are under the same rules.
---
---A selector is small if it has few of the classes. The pairs of a rule between two small selectors
---are listed outright. The classes are then grouped by what the other rules say, and two groups
---need one further pair for each time in which those stay the same.
local RuleIndex = require "graze.log.rules"

local FEWEST_IN_LARGE = 8

local function part_of(map, key)
  map[key] = map[key] or {}
  return map[key]
end

---For each selector, the places of the classes that it has.
local function members_of(classes)
  local members = {}
  for place, class in ipairs(classes) do
    for _, selector in ipairs(class.period.selectors) do
      table.insert(part_of(members, selector), place)
    end
  end
  return members
end

---What a rule says to a body, whoever it names, and with no edge that lies outside its period.
local function saying(index, number, period)
  local held = index:held(number)
  return ("%s %a %a %a"):format(held.rule.type, held.rule.depth or held.rule.distance or -1,
    held.from > period.from and held.from or -math.huge,
    held.to < period.to and held.to or math.huge)
end

---Groups of places, each sorted by the start of its period.
local function groups_of(index, classes, others, is_small)
  local groups, by_key = {}, {}
  for place, class in ipairs(classes) do
    local words = {}
    for _, selector in ipairs(class.period.selectors) do
      words[#words + 1] = not is_small(selector) and tostring(selector) or nil
      for partner, numbers in pairs(is_small(selector) and index.partners[selector] or {}) do
        for _, number in ipairs(others[partner] and not is_small(partner) and numbers or {}) do
          words[#words + 1] = partner .. " " .. saying(index, number, class.period)
        end
      end
    end
    table.sort(words)
    local key = table.concat(words, ",")
    groups[#groups + 1] = not by_key[key] and part_of(by_key, key) or nil
    table.insert(by_key[key], place)
  end
  for _, group in ipairs(groups) do
    table.sort(group, function(x, y)
      local first, second = classes[x].period.from, classes[y].period.from
      return first < second or first == second and x < y
    end)
  end
  return groups
end

---Offers `take` the pairs of two groups that were together between two times, until it takes one.
local function sweep(sides, groups, from, to, take)
  local next_of, present = { 1, 1 }, { {}, {} }
  local function start_of(side)
    local class = sides[side][groups[side][next_of[side]]]
    return class and class.period.from or math.huge
  end
  while math.min(start_of(1), start_of(2)) < to do
    local ties = start_of(1) == start_of(2) -- then the sides take turns, to meet soon
    local side = (start_of(2) < start_of(1) or ties and next_of[2] < next_of[1]) and 2 or 1
    local place, now = groups[side][next_of[side]], math.max(start_of(side), from)
    local others = sides[side][place].period.to > now and present[3 - side] or {}
    for i = #others, 1, -1 do
      if sides[3 - side][others[i]].period.to <= now then
        others[i] = others[#others]
        others[#others] = nil
      elseif take(side == 1 and place or others[i], side == 1 and others[i] or place) then
        return
      end
    end
    table.insert(present[side], place)
    next_of[side] = next_of[side] + 1
  end
end

---@param index graze.RuleIndex
---@param a graze.BodyClass[]
---@param b graze.BodyClass[]
---@param from number
---@param to number
---@return integer[] keys ascending; each is a place in `a` << 32 | one in `b`
return function(index, a, b, from, to)
  local in_a, in_b, keys, outright = members_of(a), members_of(b), {}, {}
  local least_large = math.max(FEWEST_IN_LARGE, math.sqrt(#a + #b))
  local function is_small(selector)
    return math.max(#(in_a[selector] or {}), #(in_b[selector] or {})) < least_large
  end
  for selector, places in pairs(in_a) do
    for partner in pairs(is_small(selector) and index.partners[selector] or {}) do
      for _, j in ipairs(is_small(partner) and in_b[partner] or {}) do
        for _, i in ipairs(places) do
          keys[#keys + 1] = not outright[i << 32 | j] and i << 32 | j or nil
          outright[i << 32 | j] = true
        end
      end
    end
  end
  local function take(i, j)
    local two_bodies = a[i].other or b[j].other or a[i].period.number ~= b[j].period.number
    local is_new = two_bodies and not outright[i << 32 | j]
    keys[#keys + 1] = is_new and i << 32 | j or nil
    return is_new
  end
  local groups_b = groups_of(index, b, in_a, is_small)
  for _, group_a in ipairs(groups_of(index, a, in_b, is_small)) do
    for _, group_b in ipairs(groups_b) do
      local held = index:between(a[group_a[1]].period, b[group_b[1]].period)
      local times = RuleIndex.breakpoints(from, to, held)
      for i = 2, #times do
        sweep({ a, b }, { group_a, group_b }, times[i - 1], times[i], take)
      end
    end
  end
  table.sort(keys)
  return keys
end

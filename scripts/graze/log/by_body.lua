---The events or approaches of a few bodies, without a look at all the others.
local check = require "graze.util.check"

---For each list, the places of each name's records. A list may grow, but is otherwise left alone.
---@type table<table, { count: integer, places: table<string, integer[]> }>
local indexes = check.shared("records_by_body", { __mode = "k" })

local function places_by_name(records)
  local index = indexes[records] or { count = 0, places = {} }
  local places = index.places
  for place = index.count + 1, #records do
    local a, b = records[place].a, records[place].b
    places[a], places[b] = places[a] or {}, places[b] or {}
    table.insert(places[a], place)
    if a ~= b then
      table.insert(places[b], place)
    end
  end
  indexes[records], index.count = index, #records
  return places
end

local function total_of(places, names)
  local total = names and 0 or math.huge
  for name in pairs(names or {}) do
    total = total + #(places[name] or "")
  end
  return total
end

---Some of a list's records, in order, among which are all those between two sets of names.
---@generic T: { a: string, b: string }
---@param records T[]
---@param a table<string, true>? nil holds every name
---@param b table<string, true>?
---@return T[]
return function(records, a, b)
  local places = (a or b) and places_by_name(records)
  local in_a, in_b = total_of(places, a), total_of(places, b)
  if 4 * math.min(in_a, in_b) >= #records then -- sorting them would cost more
    return records
  end
  local found, listed = {}, {}
  for name in pairs(in_a <= in_b and a or b or {}) do
    for _, place in ipairs(places and places[name] or {}) do
      found[#found + 1], listed[place] = not listed[place] and place or nil, true
    end
  end
  table.sort(found)
  for i, place in ipairs(found) do
    found[i] = records[place]
  end
  return found
end

---The list of what touches, deepest first: a clash report's findings, or else the shown step's.
local regions = require "graze.world.regions"
local system = require "graze.system"

local contacts = {}

local MOST_LISTED = 5000

---@class graze.view.Entry: graze.view.Pair
---@field distance number?
---@field status string? against a baseline

local function labels_of(player, name)
  local body = player.history.world:find(name)
  return body and regions.named[body]
end

---One entry for two bodies, or where either has regions, one for each pair of those.
local function add_entries(player, list, contact)
  local frame, of_a, of_b = list.frame, labels_of(player, contact.a), labels_of(player, contact.b)
  local a, b = frame:find(contact.a), frame:find(contact.b)
  if not (a and b) then
    return
  end
  local depth = not (of_a or of_b) and frame:depth(a, b) or nil
  local pairs = not depth and frame:regions(a, b, of_a and of_a.labels, of_b and of_b.labels) or {}
  local listed = {}
  for _, pair in ipairs(regions.sort(pairs)) do
    local key = (of_a and pair.a or 0) << 32 | (of_b and pair.b or 0)
    list[#list + 1] = not listed[key] and {
      a = contact.a, b = contact.b, depth = pair.depth, place = #list,
      region_a = of_a and of_a.names[pair.a], region_b = of_b and of_b.names[pair.b],
    } or nil
    listed[key] = true
  end
  list[#list + 1] = not pairs[1] and { a = contact.a, b = contact.b, depth = depth, place = #list }
    or nil
end

local function deepest_first(x, y)
  local first, second = x.depth or -(x.distance or 0), y.depth or -(y.distance or 0)
  return first > second or first == second and x.place < y.place
end

---Measures until the player's patience runs out, and sets `player.busy` if some are left.
---@param player graze.view.Player
---@return graze.view.Entry[]
function contacts.list(player)
  if player.settings.findings or not player.history then
    return player.settings.findings or {}
  end
  local frame, list = player:moment().frame, player.contact_list
  if not list or list.frame ~= frame then
    list = { frame = frame, waiting = frame:contacts(nil, MOST_LISTED) }
    for i, approach in ipairs(frame:approaches(nil, MOST_LISTED)) do
      list[i], approach.place = approach, i
    end
    player.contact_list = list
  end
  local deadline = system.clock() + player.patience
  while list.waiting[1] and system.clock() < deadline do
    add_entries(player, list, table.remove(list.waiting, 1))
  end
  table.sort(list, deepest_first)
  player.busy = list.waiting[1] ~= nil
  return list
end

---Isolates the entry after, or before, the one that is chosen.
---@param player graze.view.Player
---@param direction 1|-1
function contacts.skip(player, direction)
  local list, place = contacts.list(player), 0
  for i, entry in ipairs(list) do
    place = entry == player.isolated and i or place
  end
  if list[place + direction] then
    player:isolate(list[place + direction])
  end
end

return contacts

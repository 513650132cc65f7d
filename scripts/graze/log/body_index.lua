---Finds a log's bodies by name, tag, glob or carrier, without trying them all. As in libgraze, a
---pattern has a key that each body which it matches must have too: the name, the tag, or the longer
---of a glob's literal start and end. Bodies go by their places in spawn order.
local check = require "graze.util.check"

---@class graze.BodyIndex
---@field bodies graze.BodyRecord[]
---@field revision integer counts the spawns and changes that it has seen
---@field last_change integer the latest step at which a body changed, or a name passed to another
---@field named table<string, integer[]> a name may pass to another body once its own is removed
---@field private count integer
---@field private tagged table<string, table<integer, true>> at any time
---@field private children table<integer, table<integer, true>> likewise
---@field private affixed table<integer, table> by length, then by key; `count` bodies are in each
---@field private steady table<integer, boolean>
---@field private kept table<string, table>
---@field private kept_count integer
---@field private kept_bodies integer how many there were when one of those was last used
local BodyIndex = {}
BodyIndex.__index = BodyIndex

---@type table<graze.BodyRecord[], graze.BodyIndex>
local indexes = check.shared("body_indexes", { __mode = "k" })

---More than a scenario asks about at each step, and few enough that their memory is no concern.
local MOST_KEPT = 512

local function part_of(map, key)
  map[key] = map[key] or {}
  return map[key]
end

---The key of a name, for globs whose own is of some length: a negative one counts from the end.
---@param name string
---@param length integer
---@return string
function BodyIndex.affix(name, length)
  return length < 0 and "*" .. name:sub(length) or name:sub(1, length) .. "*"
end

---@param pattern string without "under:"
---@return string key
---@return integer? length for a glob
function BodyIndex.key_of(pattern)
  if pattern:find("^#") or not pattern:find("*", 1, true) then
    return pattern
  end
  local first, last = pattern:find("*", 1, true), pattern:match("^.*()%*")
  local length = first - 1 >= #pattern - last and first - 1 or last - #pattern
  return BodyIndex.affix(pattern, length), length
end

---@private
function BodyIndex:add_state(number, state)
  for _, tag in ipairs(state.tags) do
    part_of(self.tagged, "#" .. tag)[number] = true
  end
  if state.parent then
    part_of(self.children, state.parent)[number] = true
  end
  self.revision, self.last_change = self.revision + 1, math.max(self.last_change, state.step or 0)
end

---The index of a list, which may have grown since it was last asked for.
---@param bodies graze.BodyRecord[]
---@return graze.BodyIndex
function BodyIndex.of(bodies)
  local index = indexes[bodies] or setmetatable({
    bodies = bodies, revision = 0, count = 0, named = {}, tagged = {}, children = {}, affixed = {},
    steady = {}, kept = {}, kept_count = 0, kept_bodies = 0, last_change = 0,
  }, BodyIndex)
  for number = index.count + 1, #bodies do
    local body = bodies[number]
    table.insert(part_of(index.named, body.name), number)
    index.last_change = math.max(index.last_change, index.named[body.name][2] and body.spawned or 0)
    for i = 0, body.changes and #body.changes or 0 do
      index:add_state(number, i > 0 and body.changes[i] or body)
    end
  end
  indexes[bodies], index.count = index, #bodies
  return index
end

---Must follow each change of a body's tags or parent in a live log.
---@param number integer
---@param state graze.BodyState
function BodyIndex:note_change(number, state)
  self:add_state(number, state)
  self.steady = next(self.steady) and {} or self.steady
  if number <= self.kept_bodies then -- a tag selects a body's past too
    self.kept, self.kept_count, self.kept_bodies = {}, 0, 0
  end
end

---Something that was worked out from the log, which lasts while the log only grows.
---@generic T: table
---@param key string
---@param make fun(): T is called if there is none
---@param is_outdated (fun(kept: T): boolean)?
---@return T
function BodyIndex:keep(key, make, is_outdated)
  local value = self.kept[key]
  if not value or is_outdated and is_outdated(value) then
    value = make()
    if self.kept_count == MOST_KEPT then
      self.kept, self.kept_count = {}, 0
    end
    self.kept[key], self.kept_count = value, self.kept_count + 1
  end
  self.kept_bodies = self.count
  return value
end

---Whether neither a body nor any above it ever changed its tags or its parent.
---@param number integer
---@return boolean
function BodyIndex:is_steady(number)
  local steady, bodies, below = self.steady, self.bodies, {}
  local top = number ---@type integer?
  while top and steady[top] == nil and bodies[top] do
    -- false meanwhile, as the parents in a damaged log may form a cycle
    below[#below + 1], steady[top], top = top, false, bodies[top].parent
  end
  local holds = not top or steady[top] or false
  for i = #below, 1, -1 do
    holds = holds and not bodies[below[i]].changes
    steady[below[i]] = holds
  end
  return steady[number]
end

---@private
function BodyIndex:with_key(key, length)
  if not length then
    return self.named[key] or {}
  end
  local by_key = part_of(self.affixed, length)
  for number = (by_key.count or 0) + 1, self.count do
    table.insert(part_of(by_key, BodyIndex.affix(self.bodies[number].name, length)), number)
  end
  by_key.count = self.count
  return by_key[key] or {}
end

---The bodies that a pattern may ever have matched, ascending.
---@param pattern string without "under:"
---@param with_carried boolean? and all that those may have carried
---@return integer[]
function BodyIndex:candidates(pattern, with_carried)
  local found, listed = {}, {}
  local function add(number)
    found[#found + 1], listed[number] = not listed[number] and number or nil, true
  end
  for number in pairs(self.tagged[pattern] or {}) do
    add(number)
  end
  for _, number in ipairs(self:with_key(BodyIndex.key_of(pattern))) do
    add(number)
  end
  for _, number in ipairs(with_carried and found or {}) do
    for child in pairs(self.children[number] or {}) do
      add(child)
    end
  end
  table.sort(found)
  return found
end

return BodyIndex

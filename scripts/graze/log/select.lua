---Selectors, matched against a log's record of the bodies as libgraze matches them in a world.
local check = require "graze.check"
local system = require "graze.system"

local selectors = {}

---A selector as a log stores it: patterns, and bodies by their place in spawn order.
---@alias graze.Terms (string|integer)[]

local SLASH = ("/"):byte()

---The lengths of the beginnings of `name` that one more piece of a glob can reach.
local function advance(reached, piece, name)
  local following, open = {}, false
  for length = 0, #name do
    if piece == "*" or piece == "**" then
      open = reached[length] or open and (piece == "**" or name:byte(length) ~= SLASH)
      following[length] = open
    elseif reached[length] and name:sub(length + 1, length + #piece) == piece then
      following[length + #piece] = true
    end
  end
  return following
end

---Takes time in proportion to the two lengths, where a Lua pattern could backtrack for ever.
local function glob_matches(glob, name)
  local reached = { [0] = true }
  for stars, literal in glob:gmatch("(%**)([^*]*)") do
    if stars ~= "" then
      reached = advance(reached, stars:sub(1, 2), name)
    end
    reached = advance(reached, literal, name)
  end
  return reached[#name] == true
end

---Whether a pattern matches a body that has this name and these tags.
---@param pattern string
---@param name string
---@param tags string[]
---@return boolean
function selectors.matches(pattern, name, tags)
  if pattern:sub(1, 1) ~= "#" then
    return pattern == name or pattern:find("*", 1, true) ~= nil and glob_matches(pattern, name)
  end
  for _, tag in ipairs(tags) do
    if tag == pattern:sub(2) then
      return true
    end
  end
  return false
end

local function all_tags(body)
  local tags = table.move(body.tags, 1, #body.tags, 1, {})
  for _, change in ipairs(body.changes or {}) do
    table.move(change.tags, 1, #change.tags, #tags + 1, tags)
  end
  return tags
end

---` (did you mean "x"?)` for a pattern that matches none of these bodies, or "".
---@param bodies graze.BodyRecord[]
---@param pattern string
---@return string
function selectors.suggest(bodies, pattern)
  local words = {}
  for _, body in ipairs(bodies) do
    words[#words + 1] = body.name
    for _, tag in ipairs(all_tags(body)) do
      words[#words + 1] = "#" .. tag
    end
  end
  return system.suggest(pattern, words)
end

local function is_body(value)
  return type(value) == "userdata" and (getmetatable(value) or {}).__name == "graze.Body"
end

---Whether a pattern matched a body at any time.
---@param pattern string
---@param body graze.BodyRecord
---@return boolean
function selectors.ever_matched(pattern, body)
  return selectors.matches(pattern, body.name, body.changes and all_tags(body) or body.tags)
end

local function add_matches(chosen, bodies, term)
  local name, found = is_body(term) and term.name, false
  for number, body in ipairs(bodies) do
    if name == body.name or not name and selectors.ever_matched(term, body) then
      chosen[number], found = true, true
    end
  end
  if not found then
    check.fail('no body in the log matches "%s"%s', name or term,
      selectors.suggest(bodies, name or term))
  end
end

---Checks a selector, and returns it as a list.
---@param selector any
---@param what string
---@return (string|graze.Body)[]
function selectors.terms(selector, what)
  local terms = type(selector) == "table" and check.list(selector, what) or { selector }
  if type(selector) == "table" and #terms == 0 then
    check.fail("%s must select something, and an empty list doesn't", what)
  end
  for i = 1, math.max(#terms, 1) do
    check.that(type(terms[i]) == "string" or is_body(terms[i]), terms[i], what,
      'a body, a name, a glob, "#tag" or a list of those')
  end
  return terms
end

---The places in spawn order of the bodies that a selector matched at any time, bare frames apart.
---@param bodies graze.BodyRecord[]
---@param selector graze.Selector
---@param what string
---@return integer[]
function selectors.numbers(bodies, selector, what)
  local chosen, numbers, frame = {}, {}, nil
  for _, term in ipairs(selectors.terms(selector, what)) do
    add_matches(chosen, bodies, term)
  end
  for number, body in ipairs(bodies) do
    if chosen[number] and body.frame then
      frame = frame or body.name
    elseif chosen[number] then
      numbers[#numbers + 1] = number
    end
  end
  if #numbers == 0 then
    check.fail('%s selects only bare frames, which meet nothing (did you mean "%s/**"?)', what,
      frame)
  end
  return numbers
end

return selectors

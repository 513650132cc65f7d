---Selectors, matched against a log's record of the bodies as libgraze matches them in a world.
local BodyIndex = require "graze.log.body_index"
local check = require "graze.util.check"
local system = require "graze.system"

local selectors = {}

---A selector as a log stores it: patterns, and bodies by their place in spawn order.
---@alias graze.Terms (string|integer)[]

---What a selector chose from a log's bodies, which go by their places in spawn order.
---@class graze.Chosen
---@field numbers integer[] those with a mesh that it matched at any time
---@field zones integer[]? the zones among its bare frames
---@field unshaped integer[] the links that it matched which have only a <visual>
---@field always table<integer, true> those that it matches throughout
---@field carriers string[] its "under:" patterns, which match the others for a time
---@field names table<string, true> of `numbers` and `zones`
---@field seen integer how many bodies the log had

local UNDER = "^under:(.*)"

---The lists of bodies from logs of version 1, which don't say what carried each.
---@type table<graze.BodyRecord[], true>
selectors.without_parents = check.shared("bodies without parents", { __mode = "k" })

local function class_of(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable.__name
end

---Whether a pattern is a plain name.
---@param pattern string
---@return boolean
function selectors.is_name(pattern)
  return not (pattern:find("^#") or pattern:find("*", 1, true) or pattern:find(UNDER))
end

---@param pattern string without "under:"
---@param name string
---@param tags string[]
---@return boolean
function selectors.matches(pattern, name, tags)
  if pattern:sub(1, 1) ~= "#" then
    return system.glob_matches(pattern, name)
  end
  for _, tag in ipairs(tags) do
    if tag == pattern:sub(2) then
      return true
    end
  end
  return false
end

---A body's tags, parent and so on at a step.
---@param body graze.BodyRecord
---@param step number
---@return graze.BodyState
function selectors.state_at(body, step)
  local changes = body.changes
  local low, high = 0, changes and #changes or 0
  while changes and low < high do
    local middle = (low + high + 1) // 2
    if changes[middle].step <= step then
      low = middle
    else
      high = middle - 1
    end
  end
  return changes and changes[low] or body
end

---Whether a pattern matched a body at a step.
---@param bodies graze.BodyRecord[]
---@param pattern string
---@param number integer
---@param step number
---@return boolean
function selectors.matches_at(bodies, pattern, number, step)
  local carrier, body = pattern:match(UNDER), bodies[number]
  for _ = 1, #bodies do -- bounded, as the parents in a damaged log may form a cycle
    local state = selectors.state_at(body, step)
    if selectors.matches(carrier or pattern, body.name, state.tags) then
      return true
    end
    body = carrier and bodies[state.parent]
    if not body then
      break
    end
  end
  return false
end

---The steps, ascending, from which what matches a body may differ: its first, and each change of
---its own or of a body that ever carried it.
---@param bodies graze.BodyRecord[]
---@param number integer
---@return integer[]
function selectors.change_steps(bodies, number)
  local own = bodies[number]
  if BodyIndex.of(bodies):is_steady(number) then
    return { own.spawned }
  end
  local steps, listed, queue, queued = { own.spawned }, {}, { own }, { [own] = true }
  for _, body in ipairs(queue) do
    for i = 0, body.changes and #body.changes or 0 do
      local state = i > 0 and body.changes[i] or body
      local step, parent = state.step, bodies[state.parent]
      if step and step > own.spawned and step < (own.removed or math.huge) and not listed[step] then
        steps[#steps + 1], listed[step] = step, true
      end
      if parent and not queued[parent] then
        queue[#queue + 1], queued[parent] = parent, true
      end
    end
  end
  table.sort(steps)
  return steps
end

local function all_tags(body)
  local tags = table.move(body.tags, 1, #body.tags, 1, {})
  for _, change in ipairs(body.changes or {}) do
    table.move(change.tags, 1, #change.tags, #tags + 1, tags)
  end
  return tags
end

---Whether a pattern matched a body at any time.
---@param bodies graze.BodyRecord[]
---@param pattern string
---@param number integer
---@return boolean
function selectors.ever_matched(bodies, pattern, number)
  local body = bodies[number]
  if not pattern:find(UNDER) then
    return selectors.matches(pattern, body.name, body.changes and all_tags(body) or body.tags)
  end
  for _, step in ipairs(selectors.change_steps(bodies, number)) do
    if selectors.matches_at(bodies, pattern, number, step) then
      return true
    end
  end
  return false
end

---The bodies that a pattern matched at any time, ascending.
local function all_matched(bodies, pattern)
  local index, carrier, found, has = BodyIndex.of(bodies), pattern:match(UNDER), {}, {}
  for _, number in ipairs(index:candidates(carrier or pattern, carrier ~= nil)) do
    has[number] = carrier and has[bodies[number].parent] and index:is_steady(number)
      or selectors.ever_matched(bodies, pattern, number)
    found[#found + 1] = has[number] and number or nil
  end
  return found
end

---` (did you mean "x"?)` for a pattern that matches none of these bodies, or "".
---@param bodies graze.BodyRecord[]
---@param pattern string
---@return string
function selectors.suggest(bodies, pattern)
  local words, prefix = {}, pattern:find(UNDER) and "under:" or ""
  for _, body in ipairs(bodies) do
    words[#words + 1] = body.name
    for _, tag in ipairs(all_tags(body)) do
      words[#words + 1] = "#" .. tag
    end
  end
  return (system.suggest(pattern:sub(#prefix + 1), words):gsub('"', '"' .. prefix, 1))
end

---Checks a selector, and returns it as a list of patterns and bodies.
---@param selector any
---@param what string
---@return (string|graze.Body)[]
function selectors.terms(selector, what)
  local is_list = type(selector) == "table" and class_of(selector) ~= "graze.Model"
  local given, terms = is_list and check.list(selector, what) or { selector }, {}
  if is_list and #given == 0 then
    check.fail("%s must select something, and an empty list doesn't", what)
  end
  for i = 1, math.max(#given, 1) do
    local term = given[i]
    terms[i] = class_of(term) == "graze.Model" and "under:" .. term.name or term
    check.that(type(terms[i]) == "string" or class_of(term) == "graze.Body", term, what,
      'a body, a name, a glob, "#tag", "under:NAME", a model or a list of those')
  end
  return terms
end

---Text that only selectors with the same terms share.
---@param selector graze.Selector
---@return string
function selectors.key(selector)
  local words = {}
  for i, term in ipairs(selectors.terms(selector, "the selector")) do
    words[i] = type(term) == "string" and ("%q"):format(term) or ("=%q"):format(term.name)
  end
  return table.concat(words)
end

local function refuse_frames(what, frame)
  check.fail("%s selects only bare frames, which meet nothing (%s)", what, frame.visual_only
    and ('"%s" has only a <visual>: import it with visual_only = "use"'):format(frame.name)
    or ('did you mean "under:%s"?'):format(frame.name))
end

---Whether a term that matched a body at some time did so throughout.
local function is_for_good(bodies, term, number)
  return type(term) ~= "string" or not term:find(UNDER) or BodyIndex.of(bodies):is_steady(number)
end

---Returns the first body that a term matches, and whether any of them has a mesh.
local function add_matches(chosen, matched, bodies, term)
  local name, first, has_mesh = type(term) ~= "string" and term.name, nil, false
  local carries = not name and term:find(UNDER)
  chosen.carriers[#chosen.carriers + 1] = carries and term or nil
  local numbers = name and (BodyIndex.of(bodies).named[name] or {}) or all_matched(bodies, term)
  for _, number in ipairs(numbers) do
    local body = bodies[number]
    matched[number], first = true, first or body
    has_mesh = has_mesh or not body.frame or body.watch ~= nil
    chosen.always[number] = chosen.always[number] or is_for_good(bodies, term, number) or nil
  end
  if not first then
    check.fail('no body in the log matches "%s"%s', name or term,
      selectors.suggest(bodies, name or term))
  end
  return first, has_mesh
end

local function new_chosen(bodies)
  return { numbers = {}, unshaped = {}, always = {}, carriers = {}, names = {}, seen = #bodies }
end

local function list_match(chosen, bodies, number)
  local body = bodies[number]
  if body.watch then
    chosen.zones, chosen.names[body.name] = chosen.zones or {}, true
    table.insert(chosen.zones, number)
  elseif body.frame then
    chosen.unshaped[#chosen.unshaped + 1] = body.visual_only and number or nil
  else
    chosen.numbers[#chosen.numbers + 1], chosen.names[body.name] = number, true
  end
end

---Lists the bodies in `matched`, and returns the first that is a bare frame.
local function list_matches(chosen, matched, bodies)
  local numbers, frame = {}, nil
  for number in pairs(matched) do
    numbers[#numbers + 1] = number
  end
  table.sort(numbers)
  for _, number in ipairs(numbers) do
    local body = bodies[number]
    list_match(chosen, bodies, number)
    frame = frame or body.frame and not body.watch and body or nil
  end
  return frame
end

local function choose_anew(bodies, terms, what)
  local chosen, matched = new_chosen(bodies), {}
  for _, term in ipairs(terms) do
    if selectors.without_parents[bodies] and type(term) == "string" and term:find(UNDER) then
      check.fail('the log cannot decide "%s": it is of version 1, which has no parents', term)
    end
    local first, has_mesh = add_matches(chosen, matched, bodies, term)
    if not has_mesh and type(term) == "string" then -- a list of bodies may well hold frames
      refuse_frames(#terms > 1 and ('"%s"'):format(term) or what, first)
    end
  end
  local frame = list_matches(chosen, matched, bodies)
  if #chosen.numbers == 0 and not chosen.zones then
    refuse_frames(what, frame)
  end
  return chosen
end

---Adds the bodies that were spawned since it was chosen. False if one brings a name that a body
---outside it had, whose events then count too.
local function catch_up(chosen, bodies, terms)
  for number = chosen.seen + 1, #bodies do
    local name, matched = bodies[number].name, false
    for _, term in ipairs(terms) do
      if type(term) == "string" and selectors.ever_matched(bodies, term, number)
        or type(term) ~= "string" and term.name == name then
        matched = true
        chosen.always[number] = chosen.always[number] or is_for_good(bodies, term, number) or nil
      end
    end
    if matched and not chosen.names[name] and BodyIndex.of(bodies).named[name][1] < number then
      return false
    elseif matched then
      list_match(chosen, bodies, number)
    end
  end
  chosen.seen = #bodies
  return true
end

---Raises if a pattern in the selector, or the whole of it, matches no body with a mesh. The result
---is shared, and grows when it is next asked for.
---@param bodies graze.BodyRecord[]
---@param selector graze.Selector
---@param what string
---@return graze.Chosen
function selectors.choose(bodies, selector, what)
  local terms = selectors.terms(selector, what)
  return BodyIndex.of(bodies):keep(selectors.key(terms), function()
    return choose_anew(bodies, terms, what)
  end, function(chosen)
    return not catch_up(chosen, bodies, terms)
  end)
end

---Whether all of them with a mesh have one name.
---@param bodies graze.BodyRecord[]
---@param chosen graze.Chosen
---@return boolean
function selectors.is_one_name(bodies, chosen)
  local numbers = chosen.numbers
  for i = 2, #numbers do
    if bodies[numbers[i]].name ~= bodies[numbers[1]].name then
      return false
    end
  end
  return #numbers > 0
end

---Every body, even if there is none.
---@param bodies graze.BodyRecord[]
---@return graze.Chosen
function selectors.all(bodies)
  local chosen = BodyIndex.of(bodies):keep("all", function()
    return new_chosen {}
  end)
  for number = chosen.seen + 1, #bodies do
    chosen.always[number], chosen.seen = true, number
    list_match(chosen, bodies, number)
  end
  return chosen
end

---The same for the terms of a rule or handler, which may match nothing.
---@param bodies graze.BodyRecord[]
---@param terms graze.Terms
---@return graze.Chosen
function selectors.of_terms(bodies, terms)
  local chosen, listed = new_chosen(bodies), {}
  local function add(number, always)
    if bodies[number].watch then
      chosen.zones = chosen.zones or {}
      table.insert(chosen.zones, number)
    elseif not bodies[number].frame then
      chosen.numbers[#chosen.numbers + 1] = not listed[number] and number or nil
      listed[number], chosen.always[number] = true, chosen.always[number] or always or nil
      chosen.names[bodies[number].name] = true
    end
  end
  for _, term in ipairs(terms) do
    local is_pattern = type(term) == "string"
    chosen.carriers[#chosen.carriers + 1] = is_pattern and term:find(UNDER) and term or nil
    for _, number in ipairs(is_pattern and all_matched(bodies, term) or { term }) do
      add(number, is_for_good(bodies, term, number))
    end
  end
  return chosen
end

---Whether a body was among those chosen at a step.
---@param bodies graze.BodyRecord[]
---@param chosen graze.Chosen
---@param number integer
---@param step number
---@return boolean
function selectors.has(bodies, chosen, number, step)
  if BodyIndex.of(bodies):is_steady(number) then
    return chosen.always[number] or false
  end
  local has = chosen.always[number] or false
  for _, pattern in ipairs(chosen.carriers) do
    has = has or selectors.matches_at(bodies, pattern, number, step)
  end
  return has
end

return selectors

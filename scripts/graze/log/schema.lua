---What each line of a log must hold. Keys that it doesn't list are let through, so that a
---later release may add some.
local system = require "graze.system"

---Returns nothing for a good value. Otherwise: what was expected, what was found, and where.
---@alias graze.LogShape fun(value: any): string?, any, string?

local function shape(expected, holds)
  return function(value)
    if not holds(value) then
      return expected, value, ""
    end
  end
end

local function optional(inner)
  return function(value)
    if value ~= nil then
      return inner(value)
    end
  end
end

local function is_list(value)
  return type(value) == "table" and type(next(value) or 1) == "number"
end

local function is_map(value)
  return type(value) == "table" and type(next(value) or "") == "string"
end

local function list_of(inner)
  return function(value)
    if not is_list(value) then
      return "a list", value, ""
    end
    local length = 0
    for index in next, value do
      length = math.max(length, tonumber(index) or #value + 1) -- a null leaves a hole
    end
    for index = 1, length do
      local expected, found, place = inner(value[index])
      if expected then
        return expected, found, ("[%d]%s"):format(index, place)
      end
    end
  end
end

---`shapes` gives the shape of each key; a function gives that of all keys.
local function object(shapes)
  return function(value)
    if not is_map(value) then
      return "an object", value, ""
    end
    local first, fault
    for key in next, type(shapes) == "table" and shapes or value do
      local expected, found, place = (type(shapes) == "table" and shapes[key] or shapes)(value[key])
      if expected and (not first or system.bytes_before(key, first)) then
        first, fault = key, { expected, found, "." .. key .. place }
      end
    end
    if fault then
      return table.unpack(fault, 1, 3)
    end
  end
end

local function word(...)
  local known = {}
  for _, name in ipairs { ... } do
    known[name] = true
  end
  return shape('one of "' .. table.concat({ ... }, '", "') .. '"', function(value)
    return known[value]
  end)
end

local function is_number(value)
  return math.type(value) and value - value == 0
end

local number = shape("a finite number", is_number)
local size = shape("a number, 0 or more", function(value)
  return is_number(value) and value >= 0
end)
local count = shape("a whole number, 0 or more", function(value)
  return math.type(value) and math.tointeger(value) and value >= 0
end)
local flag = shape("true or false", function(value)
  return type(value) == "boolean"
end)
local text = shape("a string", function(value)
  return type(value) == "string"
end)
local point = shape("[x, y, z]", function(value)
  return is_list(value) and #value == 3 and not list_of(number)(value)
end)
local terms = list_of(shape("a pattern or a body's number", function(value)
  return not (text(value) and count(value))
end))
local param = shape("a number, a string, a boolean or a list of numbers", function(value)
  return not (number(value) and text(value) and flag(value) and list_of(number)(value))
end)

local any_rule = object {
  type = word("ignore", "allow", "clearance", "block"), a = terms, b = terms, step = count,
  depth = optional(size), from = optional(number), to = optional(number), regions = optional(flag),
}
local clearance_rule = object { distance = size }

local function rule(value)
  if any_rule(value) or value.type ~= "clearance" then
    return any_rule(value)
  end
  return clearance_rule(value)
end

local body = object {
  name = text, tags = list_of(text), spawned = count, removed = optional(count),
  frame = optional(flag), solid = optional(flag), self_collision = optional(flag),
  parent = optional(count), visual_only = optional(flag), watch = optional(terms),
  regions = optional(list_of(text)),
  changes = optional(list_of(object {
    step = count, tags = list_of(text), solid = optional(flag), self_collision = optional(flag),
    parent = optional(count),
  })),
}

---@type table<string, graze.LogShape>
return {
  header = object {
    scenario = optional(text), detail = word("all", "any"), continuous = flag, seed = number,
    rate = shape("a number greater than 0", function(value)
      return is_number(value) and value > 0
    end),
    tolerance = optional(size), params = object(param), assets = object(text),
  },
  event = object {
    type = word("enter", "spread", "exit", "near", "clear", "zone"),
    zone = optional(text), state = optional(word("outside", "crossing", "within")),
    step = count, time = size, a = text, b = text,
    region_a = optional(text), region_b = optional(text), depth = optional(size),
    kind = optional(word("surface", "inside")), count = optional(count), point = optional(point),
    normal = optional(point), impact_time = optional(size), clearance = optional(size),
    parting_time = optional(size), crossing_time = optional(size),
    distance = optional(size), deepest_time = optional(size),
  },
  summary = object {
    steps = count, time = size, events = count, stopped = flag, bodies = list_of(body),
    rules = list_of(rule), golden = optional(count),
    doubts = optional(list_of(object { inner = count, outer = count, step = count })),
    allowed = optional(list_of(object {
      a = text, b = text, from = size, to = optional(size), jump = optional(flag),
    })),
    regions = optional(list_of(object {
      a = text, b = text, region_a = text, region_b = text, step = count,
      exit_step = optional(count), impact_time = optional(size), parting_time = optional(size),
      depth = optional(size), deepest_time = optional(size),
    })),
    closest = list_of(object {
      a = text, b = text, distance = size, time = size, clearance = size, point_a = point,
      point_b = point,
    }),
  },
}

---A parameter takes its default's type, whether it is set from Lua or from the command line.
local check = require "graze.util.check"

local params = {}

---@alias graze.Param number|string|boolean|number[]

local BOOLEANS = { ["true"] = true, ["false"] = false }

---3 and 3.0 print differently, and both must give the same run.
local function like(default, number)
  return math.type(default) == "float" and number + 0.0 or math.tointeger(number) or number
end

local function numbers_like(default, list, what)
  check.list(list, what)
  local copy = {}
  for i, number in ipairs(list) do
    copy[i] = like(default[i], check.number(number, ("%s[%d]"):format(what, i)))
  end
  return copy
end

---Checks a value against the default, and returns a copy.
---@param name string
---@param default graze.Param
---@param value any
---@return graze.Param
function params.from_value(name, default, value)
  local what = ('the parameter "%s"'):format(name)
  if type(default) == "number" then
    return like(default, check.number(value, what))
  elseif type(default) == "table" then
    return numbers_like(default, value, what)
  elseif type(default) == "boolean" then
    return check.boolean(value, what)
  end
  local expected = "a number, a string, a boolean or a list of numbers"
  check.that(type(default) == "string", default, "the default of " .. what, expected)
  return check.string(value, what)
end

---A finite decimal number, or nil.
---@param word string
---@return number?
function params.to_number(word)
  local number = word:find("^[-+]?[0-9.][-+0-9.eE]*$") and tonumber(word)
  return number and number - number == 0 and number or nil
end

local function to_numbers(text)
  local numbers = {}
  for word in ((text:match("^{(.*)}$") or text) .. ","):gmatch("%s*(.-)%s*,") do
    local number = params.to_number(word)
    if not number then
      return nil
    end
    numbers[#numbers + 1] = number
  end
  return numbers
end

---The same for the text after `--set NAME=`.
---@param name string
---@param default graze.Param
---@param text string
---@return graze.Param
function params.from_text(name, default, text)
  local value = nil ---@type any
  if type(default) == "number" then
    value = params.to_number(text)
  elseif type(default) == "table" then
    value = to_numbers(text)
  elseif type(default) == "boolean" then
    value = BOOLEANS[text]
  end
  if value == nil then
    value = text
  end
  return params.from_value(name, default, value)
end

---The text that `--set` reads back as this value.
---@param value graze.Param
---@return string
function params.to_text(value)
  if type(value) == "table" then
    return require("graze.util.json").encode(value):sub(2, -2)
  end
  return type(value) == "number" and require("graze.util.json").encode(value) or tostring(value)
end

return params

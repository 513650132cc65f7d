---JSON that is the same bytes for the same value, and that loses neither digits nor bytes.
---A byte that isn't UTF-8 is written as a lone surrogate, \udc80 to \udcff, and read back.
local check = require "graze.check"
local system = require "graze.system"

local json = {}

local OBJECT = { __jsontype = "object" }
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }
local LITERALS = { ["true"] = "\1", ["false"] = "\1", null = "\1" }
-- In an outline \1 is a number or literal, \2 a string, and \3 a key with its colon.
local FAULTS = {
  "[^][{},\1\2\3]", "[]}\1\2][[{\1\2\3]", "[,\3][]},]", "[[{],", "{[^}\3]", "%[\3",
}

---Marks a table to be written as {} when it is empty. An unmarked one is written as [].
---@generic T: table
---@param map T
---@return T
function json.object(map)
  return setmetatable(map, OBJECT)
end

local function escape_control(character)
  return ESCAPES[character] or ("\\u%04x"):format(character:byte())
end

local function escape_stray_bytes(text)
  local pieces, start = {}, 1
  while true do
    local valid, stray = utf8.len(text, start)
    if valid then
      return table.concat(pieces) .. text:sub(start)
    end
    pieces[#pieces + 1] = text:sub(start, stray - 1) .. ("\\udc%02x"):format(text:byte(stray))
    start = stray + 1
  end
end

local function encode_string(text)
  text = text:gsub('[\0-\31"\\\127]', escape_control)
  return '"' .. (utf8.len(text) and text or escape_stray_bytes(text)) .. '"'
end

local function encode_object(map, first_keys)
  local members, written = {}, {}
  for _, keys in ipairs { first_keys or {}, check.sorted_keys(map) } do
    for _, key in ipairs(keys) do
      if map[key] ~= nil and not written[key] then
        written[key] = true
        members[#members + 1] = encode_string(key) .. ":" .. json.encode(map[key], first_keys)
      end
    end
  end
  return "{" .. table.concat(members, ",") .. "}"
end

---One line of JSON. NaN and infinity are errors.
---@param value any
---@param first_keys string[]? in every object these come first; other keys follow in byte order
---@return string
function json.encode(value, first_keys)
  local kind = type(value)
  if kind == "number" then
    return system.format_number(value)
  elseif kind == "string" then
    return encode_string(value)
  elseif kind == "boolean" then
    return tostring(value)
  elseif value == nil then
    return "null"
  end
  check.that(kind == "table", value, "a JSON value", "plain data")
  local metatable = getmetatable(value)
  local is_object = metatable and metatable.__jsontype == "object"
  if is_object or value[1] == nil and next(value) ~= nil then
    return encode_object(value, first_keys)
  end
  local items = {}
  for i, item in ipairs(value) do
    items[i] = json.encode(item, first_keys)
  end
  return "[" .. table.concat(items, ",") .. "]"
end

---dkjson reads \udcXX as three bytes, which no valid UTF-8 holds.
local function restore_stray_bytes(value)
  if type(value) == "string" then
    return (value:gsub("\xed[\xb2\xb3][\x80-\xbf]", function(surrogate)
      return string.char(utf8.codepoint(surrogate, 1, 1, true) & 0xff)
    end))
  elseif type(value) ~= "table" then
    return value
  end
  local restored = {}
  for key, item in pairs(value) do
    restored[restore_stray_bytes(key)] = restore_stray_bytes(item)
  end
  return restored
end

local function mark_number(word)
  local rest = word:match("^%-?0(.*)$") or word:match("^%-?[1-9][0-9]*(.*)$") or word
  return rest:gsub("^%.[0-9]+", ""):gsub("^[eE][-+]?[0-9]+", "") == "" and "\1" or nil
end

---dkjson forgives missing and trailing commas, comments, and more. This looks at a text that it has
---read, with each plain value cut down to one byte.
local function is_strict(text)
  if text:find("[\0-\8]") or text:gsub('\\["\\/bfnrt]', ""):gsub("\\u%x%x%x%x", ""):find("\\") then
    return false
  end
  local outline = text:gsub("\\.", ""):gsub('"[^"\0-\31]*"', "\2"):gsub("%l+", LITERALS)
    :gsub("[-0-9][-+.0-9eE]*", mark_number):gsub("[ \t\r\n]+", ""):gsub("([{,])\2:", "%1\3")
  for _, fault in ipairs(FAULTS) do
    if outline:find(fault) then
      return false
    end
  end
  return true
end

---Reads one value as plain tables, in which null is nil.
---@param text string
---@return any value
---@return string? reason set if the text is not JSON
function json.decode(text)
  local ran, value, position, reason = pcall(require("dkjson").decode, text, 1, nil, nil)
  if not ran then
    return nil, "malformed or too deeply nested"
  elseif reason then
    return nil, (reason:gsub(" at line 1, column ", " at column "))
  elseif text:find("[^ \t\r\n]", position) then
    return nil, ("text follows the value at column %d"):format(position)
  elseif not is_strict(text) then
    return nil, "a stray or missing comma, a bad number or escape, or a comment"
  end
  if text:find("\\u[dD][cC]") then
    return restore_stray_bytes(value)
  end
  return value
end

return json

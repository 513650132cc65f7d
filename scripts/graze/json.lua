---JSON that is the same bytes for the same value, and that loses neither digits nor bytes.
---A byte that isn't UTF-8 is written as a lone surrogate, \udc80 to \udcff, and read back.
local check = require "graze.check"
local system = require "graze.system"

local json = {}

local OBJECT = { __jsontype = "object" }
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }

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
  if not text:find('[^ !#-[%]-~]') then
    return '"' .. text .. '"'
  end
  text = text:gsub('[\0-\31"\\\127]', escape_control)
  return '"' .. (utf8.len(text) and text or escape_stray_bytes(text)) .. '"'
end

local function encode_object(map, first_keys)
  local members, written, unwritten = {}, {}, 0
  for _ in next, map do
    unwritten = unwritten + 1
  end
  local function add(keys)
    for i = 1, #keys do
      local key = keys[i]
      if map[key] ~= nil and not written[key] then
        written[key], unwritten = true, unwritten - 1
        members[#members + 1] = encode_string(key) .. ":" .. json.encode(map[key], first_keys)
      end
    end
  end
  add(first_keys or {})
  if unwritten ~= 0 then
    add(check.sorted_keys(map))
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

---Reads one value as plain tables, in which null is nil. For other text it gives nil, and a reason
---such as `expected a value at line 2, column 7`, which leaves out line 1.
---@type fun(text: string): any, string?
json.decode = system.decode_json

return json

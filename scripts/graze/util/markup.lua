---XML, SVG and HTML in which users' text stays text, whatever bytes it holds.
local check = require "graze.util.check"
local text = require "graze.util.text"

local markup = {}

local ENTITIES = {
  ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;",
  ["\r"] = "&#13;",
}
local SPACES_IN_ATTRIBUTES = { ["\n"] = "&#10;", ["\t"] = "&#9;" }

local function spell_bytes(bytes)
  return (bytes:gsub(".", function(byte)
    return ("\\x%02x"):format(byte:byte())
  end))
end

local function spell_stray_bytes(words)
  local pieces, start = {}, 1
  local valid, stray = utf8.len(words)
  while not valid do
    pieces[#pieces + 1] = words:sub(start, stray - 1) .. spell_bytes(words:sub(stray, stray))
    start = stray + 1
    valid, stray = utf8.len(words, start)
  end
  return table.concat(pieces) .. words:sub(start)
end

---What XML cannot hold even as a reference (control bytes, broken UTF-8, U+FFFE and U+FFFF)
---is spelled as \xNN.
---@param words string
---@return string
function markup.escape(words)
  words = spell_stray_bytes(words):gsub("[\0-\8\11\12\14-\31\127]", spell_bytes)
  return (words:gsub("\xef\xbf[\xbe\xbf]", spell_bytes):gsub("[&<>\"'\r]", ENTITIES))
end

local function attribute_text(value)
  if type(value) == "number" then
    return text.number(value, 7)
  end
  return (markup.escape(value):gsub("[\n\t]", SPACES_IN_ATTRIBUTES))
end

---An element. Its content is markup already: pass text through `markup.escape`.
---@param name string
---@param attributes table<string, string|number|false>? those that are false are left out
---@param content string|string[]|nil a list is one child a line; without any, the tag closes itself
---@return string
function markup.tag(name, attributes, content)
  local opening = { "<" .. name }
  for _, key in ipairs(check.sorted_keys(attributes or {})) do
    if attributes and attributes[key] then
      opening[#opening + 1] = ('%s="%s"'):format(key, attribute_text(attributes[key]))
    end
  end
  if type(content) == "table" then
    content = #content > 0 and "\n" .. table.concat(content, "\n") .. "\n" or ""
  end
  return table.concat(opening, " ") .. (content and (">%s</%s>"):format(content, name) or "/>")
end

---An element that holds only text.
---@param name string
---@param attributes table<string, string|number|false>?
---@param words string
---@return string
function markup.text(name, attributes, words)
  return markup.tag(name, attributes, markup.escape(words))
end

return markup

---XML files as trees of elements that know their lines.
local rig = require "graze.rig"
local source = require "graze.scenario.source"
local system = require "graze.system"

---@class graze.Element: graze.Place
---@field tag string
---@field attributes table<string, string>
---@field text string
---@field [integer] graze.Element its children
local Element = {}
Element.__index = Element

local xml = {}

local MAX_DEPTH = 2 * rig.max_depth
local MAX_ELEMENTS = 2000000

---@param tag string
---@return graze.Element?
function Element:find(tag)
  for _, child in ipairs(self) do
    if child.tag == tag then
      return child
    end
  end
end

---@param tag string
---@return graze.Element[]
function Element:all(tag)
  local found = {}
  for _, child in ipairs(self) do
    if child.tag == tag then
      found[#found + 1] = child
    end
  end
  return found
end

---The first child with this tag, which must exist.
---@param tag string
---@return graze.Element
function Element:child(tag)
  return source.ok(self, self:find(tag), ("<%s> has no <%s>"):format(self.tag, tag))
end

---An attribute that must exist.
---@param name string
---@return string
function Element:attribute(name)
  return self.attributes[name] or source.fail(self, "<%s> has no %s", self.tag, name)
end

local function parse_numbers(element, words, what)
  local numbers, word, position = system.numbers(words)
  if not numbers then
    local _, lines = words:sub(1, position):gsub("\n", "")
    source.fail({ file = element.file, line = element.line + lines },
      "expected a number in %s, but found %s", what, source.quote(word))
  end
  return numbers
end

---Its text, as packed doubles.
---@param count integer? how many there must be
---@return string
function Element:numbers(count)
  self.parsed = self.parsed or parse_numbers(self, self.text, "<" .. self.tag .. ">")
  if count and #self.parsed ~= 8 * count then
    source.fail(self, "<%s> must hold %d numbers, not %d", self.tag, count, #self.parsed // 8)
  end
  return self.parsed
end

---The numbers in an attribute, which must exist unless there is a default.
---@param name string
---@param count integer
---@param default number[]?
---@return number[]
function Element:vector(name, count, default)
  if default and source.trim(self.attributes[name] or "") == "" then
    return default
  end
  local numbers = parse_numbers(self, self:attribute(name), name)
  if #numbers ~= 8 * count then
    source.fail(self, "%s must be %s, not %s", name,
      count == 1 and "a number" or count .. " numbers", source.quote(self.attributes[name]))
  end
  return table.move({ ("d"):rep(count):unpack(numbers) }, 1, count, 1, {})
end

---@param name string
---@param default number?
---@return number
function Element:number(name, default)
  return self:vector(name, 1, default and { default })[1]
end

---@param name string
---@param default integer?
---@return integer
function Element:count(name, default)
  local count = math.tointeger(self:number(name, default))
  if not count or count < 0 or count > 0x7fffffff then
    source.fail(self, "%s must be a count, not %s", name, source.quote(self.attributes[name]))
  end
  return count --[[@as integer]]
end

---The text has been decoded, so its declaration no longer holds. Its lines stay.
local function without_declaration(text)
  local _, stop = text:find("^%s*<%?xml%s[^>]*>")
  return stop and text:sub(1, stop):gsub("[^\r\n]", "") .. text:sub(stop + 1) or text
end

local function load_expat(place)
  local found, lxp = pcall(require, "lxp")
  return source.ok(place, found and lxp or nil, "reading XML needs LuaExpat: install lua-expat")
end

---@param tag string
---@param attributes table<string, string>
---@param file string
---@param line integer
---@return graze.Element
function xml.element(tag, attributes, file, line)
  return setmetatable({ tag = tag, attributes = attributes, file = file, line = line }, Element)
end

---With `rows`, the elements of those tags, which may be millions, go to their functions in place of
---the tree; and no element has any text.
---@param text string decoded
---@param file string
---@param rows table<string, fun(attributes: table, parent: graze.Element, parser: any)>?
---@return graze.Element root
function xml.parse(text, file, rows)
  local open, texts, count, refusal = { {} }, { {} }, 0, nil
  local row_readers, in_row = rows or {}, false
  local function refuse(parser, reason)
    refusal = refusal or { file = file, line = parser:pos(), reason = reason }
    parser:stop()
  end
  local parser = load_expat({ file = file }).new {
    StartElement = function(parser, tag, attributes)
      if in_row then
        return refuse(parser, ("<%s> is within an element that must be empty"):format(tag))
      elseif row_readers[tag] and #open > 1 then
        in_row = true
        return row_readers[tag](attributes, open[#open], parser)
      end
      local element = xml.element(tag, attributes, file, parser:pos())
      table.insert(open[#open], element)
      open[#open + 1], texts[#texts + 1], count = element, {}, count + 1
      if #open > MAX_DEPTH + 1 then
        refuse(parser, ("elements are nested deeper than the limit of %d"):format(MAX_DEPTH))
      elseif count > MAX_ELEMENTS then
        refuse(parser, ("there are more elements than the limit of %d"):format(MAX_ELEMENTS))
      end
    end,
    EndElement = function()
      if not in_row then
        table.remove(open).text = table.concat(table.remove(texts))
      end
      in_row = false
    end,
    CharacterData = not rows and function(_, words)
      table.insert(texts[#texts], words)
    end or nil,
    -- These would let a small file swell, or pull in another.
    EntityDecl = function(parser)
      refuse(parser, "entity declarations are not allowed")
    end,
    AttlistDecl = function(parser)
      refuse(parser, "attribute declarations are not allowed")
    end,
  }
  local _, stray = utf8.len(text)
  if stray then
    source.fail({ file = file, line = select(2, text:sub(1, stray):gsub("\n", "")) + 1 },
      'not UTF-8: save it so, or declare its encoding, as in <?xml version="1.0" encoding="..."?>')
  end
  local parsed, reason, line = parser:parse(without_declaration(text))
  local cut_off = false
  if parsed then
    parsed, reason, line = parser:parse()
    cut_off = #open > 1
  end
  if refusal then
    source.fail(refusal, "%s", refusal.reason)
  elseif cut_off then
    source.fail({ file = file, line = line }, "the file is cut off within <%s>", open[#open].tag)
  elseif not parsed then
    source.fail({ file = file, line = line }, "malformed XML: %s", reason)
  end
  parser:close()
  return open[1][1]
end

return xml

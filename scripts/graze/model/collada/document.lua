---A Collada file's elements by their ids, and the arrays that its sources describe.
local numbers = require "graze.model.numbers"
local source = require "graze.source"
local system = require "graze.system"
local xml = require "graze.model.xml"

---@class graze.ColladaDocument
---@field plan graze.Blueprint
---@field root graze.Element
---@field ids table<string, table<string, graze.Element>> by id, then by tag: exporters reuse ids
---@field memo table<graze.Element, any>
local Document = {}
Document.__index = Document

local document = {}

local function index_ids(ids, element)
  local id = element.attributes.id
  if id then
    ids[id] = ids[id] or {}
    ids[id][element.tag] = ids[id][element.tag] or element
  end
  for _, child in ipairs(element) do
    index_ids(ids, child)
  end
end

---@param plan graze.Blueprint
---@return graze.ColladaDocument
function document.open(plan)
  local root, ids = xml.read(plan.file), {}
  if root.tag ~= "COLLADA" then
    source.fail(root, "this is not Collada: it starts with <%s>", root.tag)
  end
  plan:earn(system.status(plan.file).size)
  index_ids(ids, root)
  return setmetatable({ plan = plan, root = root, ids = ids, memo = {} }, Document)
end

---The element that a URL such as "#mesh" names, which must have one of the tags.
---@param place graze.Element
---@param url string
---@param ... string
---@return graze.Element
function Document:resolve(place, url, ...)
  local id = url:match("^#(.*)") or url
  local named = self.ids[id] or self.ids[source.unescape(id)] or {}
  for _, tag in ipairs { ... } do
    if named[tag] then
      return named[tag]
    end
  end
  if url:find("^[^#]+#") then
    source.fail(place, "%s is in another file: export the model as one", source.quote(url))
  end
  return source.fail(place, "there is no <%s> called %s", ..., source.quote(id))
end

---What `read(self, element)` gives, worked out once for each element.
---@generic T
---@param element graze.Element
---@param read fun(document: graze.ColladaDocument, element: graze.Element): T
---@return T
function Document:once(element, read)
  local results = self.memo[read] or {}
  self.memo[read] = results
  if results[element] == nil then
    results[element] = read(self, element)
  end
  return results[element]
end

---An element's inputs by their semantics, and how many indices they take together.
---@param element graze.Element
---@return table<string, graze.Element>
---@return integer
function document.inputs(element)
  local inputs, stride = {}, 1
  for _, input in ipairs(element:all("input")) do
    local semantic = input:attribute("semantic")
    inputs[semantic] = inputs[semantic] or input
    stride = math.max(stride, input:count("offset", 0) + 1)
  end
  return setmetatable(inputs, {
    __index = function(_, semantic)
      source.fail(element, "<%s> has no %s input", element.tag, semantic)
    end,
  }), stride
end

---The <source> of an input.
---@param input graze.Element
---@return graze.Element
function Document:source(input)
  return self:resolve(input, input:attribute("source"), "source")
end

---The numbers of an input's source.
---@param input graze.Element
---@param width integer? how many to take of each item; all unless given
---@return string
function Document:numbers(input, width)
  local element = self:source(input)
  self.plan:spend(#element)
  local array = element:find("int_array") or element:child("float_array")
  local technique = element:find("technique_common")
  if not technique then
    self.plan:spend(numbers.count(array:numbers()))
    return array:numbers()
  end
  local accessor = technique:child("accessor")
  local count, stride = accessor:count("count"), accessor:count("stride", 1)
  local picked = stride > 0
    and numbers.columns(array:numbers(), stride, accessor:count("offset", 0), width or stride,
      count)
  if not picked then
    source.fail(accessor, "%d items of %d numbers, %d apart, don't fit the %d in their array",
      count,
      width or stride, stride, numbers.count(array:numbers()))
  end
  ---@cast picked string
  self.plan:spend(numbers.count(picked))
  return picked
end

---The names or ids of an input's source.
---@param input graze.Element
---@return string[]
function Document:names(input)
  local element, names = self:source(input), {}
  local array = element:find("IDREF_array") or element:find("SIDREF_array")
    or element:child("Name_array")
  self.plan:spend(#element + #array.text)
  for name in array.text:gmatch("%S+") do
    names[#names + 1] = name
  end
  return names
end

return document

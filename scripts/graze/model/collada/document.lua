---A Collada file's elements by their ids, and the arrays that its sources describe.
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local scopes = require "graze.model.collada.scopes"
local source = require "graze.scenario.source"
local system = require "graze.system"
local xml = require "graze.model.xml"

---@class graze.ColladaDocument
---@field plan graze.Blueprint
---@field root graze.Element
---@field ids table<string, table<string, graze.Element>> by id, then by tag: exporters reuse ids
---@field scopes table<graze.Element, graze.Scope> of nodes and geometries under an inner <asset>
---@field used table<graze.Element, true> the sources and arrays that have been read
---@field is_from_blender boolean
---@field memo table<graze.Element, any>
local Document = {}
Document.__index = Document

local document = {}

local SCOPED = { library_geometries = true, library_nodes = true, library_visual_scenes = true,
  visual_scene = true, node = true, geometry = true }

local function index(file, element, scope)
  local id, ids = element.attributes.id, file.ids
  if id then
    ids[id] = ids[id] or {}
    ids[id][element.tag] = ids[id][element.tag] or element
  end
  if SCOPED[element.tag] then
    scope = scopes.of(element, scope)
    file.scopes[element] = scope and (scope.metres or scope.up) and scope
  elseif element.tag == "authoring_tool" then
    file.is_from_blender = element.text:find("^%s*Blender") ~= nil
  end
  for _, child in ipairs(element) do
    index(file, child, scope)
  end
end

---@param plan graze.Blueprint
---@return graze.ColladaDocument
function document.open(plan)
  local root = xml.parse(source.text(plan.file), plan.file)
  if root.tag ~= "COLLADA" then
    source.fail(root, "this is not Collada: it starts with <%s>", root.tag)
  end
  plan:earn(system.status(plan.file).size)
  local file = { plan = plan, root = root, ids = {}, scopes = {}, used = {}, memo = {} }
  index(file, root)
  return setmetatable(file, Document)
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

---A source's accessor, if it has one, and its array: the one that the accessor names, which may be
---another source's, or else its own.
local function array_of(file, element, tags)
  file.plan:spend(#element)
  local technique = element:find("technique_common")
  local accessor = technique and technique:child("accessor")
  local id = accessor and (accessor.attributes.source or ""):match("^#?(.*)")
  local own, named
  for _, tag in ipairs(tags) do
    own, named = own or element:find(tag), named or file.ids[id] and file.ids[id][tag]
  end
  local array = own and own.attributes.id == id and own or named or own or element:child(tags[1])
  file.used[element], file.used[array] = true, true
  return array, accessor
end

---The columns of an item that are read: a <param> without a name is skipped. Exporters that name
---none mean them all.
local function named_columns(accessor)
  local columns, at = {}, 0
  for _, param in ipairs(accessor:all("param")) do
    local rows, more = (param.attributes.type or ""):match("([234])x?([234]?)$")
    for _ = 1, (tonumber(rows) or 1) * (tonumber(more) or 1) do
      columns[#columns + 1], at = (param.attributes.name or "") ~= "" and at or nil, at + 1
    end
  end
  return #columns > 0 and #columns < at and columns or nil
end

---@return string? picked nil if they pass the array's end
local function pick(all, accessor, width)
  local count, stride = accessor:count("count"), accessor:count("stride", 1)
  local offset, columns = accessor:count("offset", 0), named_columns(accessor)
  if stride == 0 or not columns then
    return stride > 0 and numbers.columns(all, stride, offset, width or stride, count) or nil
  elseif #columns < (width or 1) or columns[#columns] >= stride
    or (count - 1) * stride + offset + columns[#columns] >= numbers.count(all) then
    return nil
  end
  local indices = {}
  for item = 0, count - 1 do
    for k = 1, width or #columns do
      indices[#indices + 1] = offset + item * stride + columns[k]
    end
  end
  return rig.gather(all, numbers.pack(indices))
end

---The numbers of an input's source.
---@param input graze.Element
---@param width integer? how many to take of each item; all unless given
---@return string
function Document:numbers(input, width)
  local array, accessor = array_of(self, self:source(input), { "float_array", "int_array" })
  local picked = array:numbers()
  if accessor then
    local stride = accessor:count("stride", 1)
    self.plan:spend(#accessor)
    picked = pick(picked, accessor, width) or source.fail(accessor,
      "%d items of %d numbers, %d apart, don't fit the %d in their array", accessor:count("count"),
      width or stride, stride, numbers.count(picked))
  end
  self.plan:spend(numbers.count(picked))
  return picked
end

---The names or ids of an input's source.
---@param input graze.Element
---@return string[]
function Document:names(input)
  local array, accessor = array_of(self, self:source(input),
    { "Name_array", "IDREF_array", "SIDREF_array" })
  local at = accessor and -accessor:count("offset", 0) or 0
  local names, stride = {}, accessor and math.max(accessor:count("stride", 1), 1) or 1
  local count = accessor and accessor:count("count") or math.huge
  self.plan:spend(#array.text)
  for name in array.text:gmatch("%S+") do
    names[#names + 1], at = at >= 0 and at % stride == 0 and #names < count and name or nil, at + 1
  end
  return names
end

return document

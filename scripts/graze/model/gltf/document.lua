---A glTF or GLB file's JSON, with checked access to its fields and to the numbers in its buffers.
local json = require "graze.util.json"
local meshopt = require "graze.model.gltf.meshopt"
local path = require "graze.util.path"
local rig = require "graze.rig"
local source = require "graze.scenario.source"
local system = require "graze.system"

---An object of the JSON, which knows its path for messages.
---@class graze.GltfObject
---@field fields table
---@field path string such as "nodes[2]"
---@field document graze.GltfDocument
---@field values string? an accessor's, once they are read
---@field unpacked string? a compressed view's bytes, likewise
local Object = {}
Object.__index = Object

---@class graze.GltfDocument
---@field plan graze.Blueprint
---@field root graze.GltfObject
---@field lists table<string, graze.GltfObject[]>
---@field binary string? a GLB's own buffer
---@field files table<string, string>

local document = {}

local GLB_HEADER, CHUNK_HEADER = 12, 8
local TYPES = { [5120] = "i1", [5121] = "u1", [5122] = "i2", [5123] = "u2", [5125] = "u4",
  [5126] = "f4" }
local WIDTHS = { SCALAR = 1, VEC3 = 3, VEC4 = 4, MAT4 = 16 }

---@param format string
---@param ... any
function Object:fail(format, ...)
  source.fail(self.document.plan, "%s: %s", self.path, format:format(...))
end

local function is_list(value)
  return type(value) == "table" and (value[1] ~= nil or next(value) == nil)
end

local function is_count(value)
  return math.type(value) and math.tointeger(value) and value >= 0 and value <= 0xffffffff
end

function Object:checked(key, default, holds, expected)
  local value = self.fields[key]
  if value == nil and default == nil then
    self:fail("it has no %s", key)
  elseif value ~= nil and not holds(value) then
    self:fail("%s must be %s", key, expected)
  end
  return value or default
end

---For these, a field without a default must exist; `false` makes it optional.
---@return integer
function Object:count(key, default)
  local value = self:checked(key, default, is_count, "a whole number from 0 to 2³² - 1")
  return value and math.tointeger(value) --[[@as integer]]
end

---@return string
function Object:string(key, default)
  return self:checked(key, default, function(value)
    return type(value) == "string"
  end, "a string")
end

---A list, which is empty if it is missing.
---@return any[]
function Object:list(key)
  local list = self:checked(key, {}, is_list, "a list")
  for index in pairs(list) do
    if math.type(index) ~= "integer" or index > 1 and list[index - 1] == nil then
      self:fail("%s must be a list without null", key)
    end
  end
  return list
end

---@return number[]? numbers nil if it is missing
function Object:numbers(key, count)
  if self.fields[key] == nil then
    return nil
  end
  local list = self:list(key)
  for i = 1, math.max(count, #list) do
    if i > count or not math.type(list[i]) or list[i] - list[i] ~= 0 then
      self:fail("%s must be %d finite numbers", key, count)
    end
  end
  return list
end

function Object:wrap(value, name)
  local prefix = self == self.document.root and "" or self.path .. "."
  local object = setmetatable({ fields = value, path = prefix .. name, document = self.document },
    Object)
  if type(value) ~= "table" or value[1] ~= nil then
    object:fail("it must be an object")
  end
  return object
end

---An object, which is empty if it is missing.
---@return graze.GltfObject
function Object:object(key)
  return self:wrap(self.fields[key] == nil and {} or self.fields[key], key)
end

---@return graze.GltfObject[]
function Object:objects(key)
  local objects = {}
  for i, value in ipairs(self:list(key)) do
    objects[i] = self:wrap(value, ("%s[%d]"):format(key, i - 1))
  end
  return objects
end

---One of the file's top lists. Its objects are the same on every call, so they can hold results.
---@return graze.GltfObject[]
function Object:all(kind)
  local lists = self.document.lists
  lists[kind] = lists[kind] or self.document.root:objects(kind)
  return lists[kind]
end

---@return graze.GltfObject
function Object:resolve(kind, index, what)
  local found = is_count(index) and self:all(kind)[index + 1]
  if not found then
    self:fail("%s must be the index of one of the %d %s", what, #self:all(kind), kind)
  end
  return found --[[@as graze.GltfObject]]
end

---The object of `kind` that a field refers to.
---@return graze.GltfObject
function Object:link(key, kind)
  return self:resolve(kind, self:count(key), key)
end

---The same, or nil without the field.
---@return graze.GltfObject?
function Object:optional_link(key, kind)
  return self.fields[key] ~= nil and self:link(key, kind) or nil
end

---@return graze.GltfObject[]
function Object:links(key, kind)
  local found = {}
  for i, index in ipairs(self:list(key)) do
    found[i] = self:resolve(kind, index, "each of " .. key)
  end
  return found
end

local function read_uri(buffer, uri)
  local _, data_start = uri:find("^data:[^,]*,")
  if data_start then
    return uri:sub(1, data_start):find(";base64,$") and system.base64(uri:sub(data_start + 1))
      or buffer:fail("its data is not base64")
  elseif uri:find("^%a[%w+.-]+:") then
    buffer:fail("%s is not a file beside the model", source.quote(uri))
  end
  local plan, files = buffer.document.plan, buffer.document.files
  local file = source.locate(path.folder(plan.file), uri)
  local key = system.real_path(file)
  if not key then
    buffer:fail("its file %s is missing", source.quote(uri))
  elseif not files[key] then
    files[key] = source.bytes(file)
    plan:earn(#files[key])
  end
  return files[key]
end

local function bytes_of(buffer)
  if not buffer.bytes then
    local uri = buffer:string("uri", buffer.document.binary and false)
    buffer.bytes = uri and read_uri(buffer, uri) or buffer.document.binary
    if #buffer.bytes < buffer:count("byteLength") then
      buffer:fail("its data is cut off at byte %d of %d", #buffer.bytes, buffer:count("byteLength"))
    end
  end
  return buffer.bytes
end

---The buffer that a view refers to, and the view's offset and length in it.
local function place_of(view)
  local bytes = bytes_of(view:link("buffer", "buffers"))
  local start, length = view:count("byteOffset", 0), view:count("byteLength")
  if start + length > #bytes then
    view:fail("it ends at byte %d, but its buffer at %d", start + length, #bytes)
  end
  return bytes, start, length
end

---The bytes of a buffer view, or of an extension that has the same fields.
---@return string
function Object:range()
  local bytes, start, length = place_of(self)
  self.document.plan:spend(length // 8)
  return bytes:sub(start + 1, start + length)
end

---`owner` is an accessor, or the indices or values of a sparse one.
local function decode(owner, layout)
  local view = owner:link("bufferView", "bufferViews")
  local bytes = meshopt.read(view)
  local start, length = 0, bytes and #bytes
  if not bytes then
    bytes, start, length = place_of(view)
  end
  local offset, size = owner:count("byteOffset", 0), layout.width * tonumber(layout.type:sub(2))
  local stride = view:count("byteStride", 0)
  layout.offset, layout.stride = start + offset, stride > 0 and stride or size
  if layout.stride < size then
    view:fail("its byteStride is less than the %d bytes of an item", size)
  elseif layout.count > 0 and offset + (layout.count - 1.0) * layout.stride + size > length then
    owner:fail("its %d items don't fit the %d bytes of %s", layout.count, length, view.path)
  end
  owner.document.plan:spend(layout.count * layout.width)
  return rig.decode(bytes, layout)
end

local function type_of(owner)
  return TYPES[owner:count("componentType")] or owner:fail("its componentType is unknown")
end

local function read_accessor(accessor, width)
  local count = accessor:count("count")
  local values
  local layout = { type = type_of(accessor), width = width, count = count,
    normalized = accessor.fields.normalized == true }
  if accessor.fields.bufferView ~= nil then
    values = decode(accessor, layout)
  else
    accessor.document.plan:spend(count * width)
    values = ("d"):pack(0):rep(count * width)
  end
  if accessor.fields.sparse == nil then
    return values
  end
  local sparse = accessor:object("sparse")
  local indices = sparse:object("indices")
  layout.count = sparse:count("count")
  local places = decode(indices, { type = type_of(indices), width = 1, count = layout.count })
  return rig.scatter(values, width, places, decode(sparse:object("values"), layout))
    or sparse:fail("an index is past the accessor's %d items", count)
end

---The numbers of the accessor that a field refers to, which must be of the type `kind`.
---@param key string
---@param kind "SCALAR"|"VEC3"|"VEC4"|"MAT4"
---@return string
function Object:accessor(key, kind)
  local accessor = self:link(key, "accessors")
  if accessor:string("type") ~= kind then
    accessor:fail("its type must be %s, for %s.%s", kind, self.path, key)
  end
  accessor.values = accessor.values or read_accessor(accessor, WIDTHS[kind])
  return accessor.values
end

---@return string json
---@return string? binary
local function split_glb(bytes, place)
  if #bytes < GLB_HEADER then
    source.fail(place, "at byte %d: the file is cut off within its header", #bytes)
  end
  local version, length = ("<I4I4"):unpack(bytes, 5)
  if version ~= 2 then
    source.fail(place, "at byte 4: this is GLB version %d; export it as glTF 2.0", version)
  elseif length > #bytes then
    source.fail(place, "at byte %d: the file is cut off: its header says %d bytes", #bytes, length)
  end
  local chunks, offset = {}, GLB_HEADER
  while offset + CHUNK_HEADER <= length do
    local size, kind = ("<I4c4"):unpack(bytes, offset + 1)
    if offset + CHUNK_HEADER + size > length then
      source.fail(place, "at byte %d: a chunk of %d bytes passes the end of the file", offset, size)
    end
    offset = offset + CHUNK_HEADER + size
    chunks[kind] = chunks[kind] or bytes:sub(offset - size + 1, offset)
  end
  if not chunks.JSON then
    source.fail(place, "at byte %d: there is no JSON chunk", GLB_HEADER)
  end
  return chunks.JSON:match("^[^\0]*"), chunks["BIN\0"]
end

---@param plan graze.Blueprint
---@return graze.GltfObject root
function document.open(plan)
  local text, binary = source.bytes(plan.file), nil
  plan:earn(#text)
  if text:find("^glTF") then
    text, binary = split_glb(text, plan)
  end
  local fields, reason = json.decode(source.decode(text, plan))
  if reason then
    local line = tonumber(reason:match(" at line (%d+)") or reason:find(" at column") and 1)
    source.fail({ file = plan.file, line = line }, "malformed JSON: %s",
      (reason:gsub(" at line %d+, column", " at column")))
  elseif type(fields) ~= "table" or fields.asset == nil then
    source.fail(plan, 'this is not glTF: it has no "asset"')
  end
  local opened = { plan = plan, lists = {}, binary = binary, files = {} }
  opened.root = setmetatable({ fields = fields, path = "the top level", document = opened }, Object)
  return opened.root
end

return document

-- Small model files, and checks of what becomes of them, for the specs in tests/spec/files.
local assert = require "luassert"
local graze = require "graze"
local json = require "graze.util.json"
local shell = require "support.shell"

local models = {}

models.TRIANGLE = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }

local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local WIDTHS = { SCALAR = 1, VEC3 = 3, VEC4 = 4, MAT4 = 16 }
local TYPES = { b = 5120, B = 5121, h = 5122, H = 5123, I4 = 5125, f = 5126 }

local function base64(bytes)
  return (bytes:gsub("..?.?", function(group)
    local bits, text = (">I3"):unpack(group .. "\0\0"), ""
    for i = 0, #group do
      local digit = bits >> 18 - 6 * i & 63
      text = text .. DIGITS:sub(digit + 1, digit + 1)
    end
    return text .. ("="):rep(3 - #group)
  end))
end

local Gltf = {}
Gltf.__index = Gltf

-- A glTF whose `fields` the caller fills in. Its accessor 0 and mesh 0 are models.TRIANGLE.
function models.gltf()
  local gltf = setmetatable({ binary = "", fields = {
    asset = { version = "2.0" }, accessors = {}, bufferViews = {}, nodes = { { mesh = 0 } },
    meshes = { { primitives = { { attributes = { POSITION = 0 } } } } },
  } }, Gltf)
  gltf:accessor("VEC3", models.TRIANGLE)
  return gltf
end

-- Gives its index, which is also that of its buffer view, and its table.
function Gltf:accessor(kind, values, format)
  local fields, bytes = self.fields,
    ("<" .. (format or "f"):rep(#values)):pack(table.unpack(values))
  table.insert(fields.bufferViews, { buffer = 0, byteOffset = #self.binary, byteLength = #bytes })
  self.binary = self.binary .. bytes .. ("\0"):rep(-#bytes % 4)
  local accessor = { bufferView = #fields.accessors, type = kind, count = #values // WIDTHS[kind],
    componentType = TYPES[format or "f"] }
  table.insert(fields.accessors, accessor)
  return accessor.bufferView, accessor
end

-- Each channel is { node, path, times, values, interpolation }.
function Gltf:clip(name, ...)
  local clip = { name = name, samplers = {}, channels = {} }
  for i, channel in ipairs { ... } do
    local node, path, times, values, interpolation = table.unpack(channel)
    local kind = path == "rotation" and "VEC4" or path == "weights" and "SCALAR" or "VEC3"
    clip.samplers[i] = { input = self:accessor("SCALAR", times), interpolation = interpolation,
      output = (self:accessor(kind, values)) }
    clip.channels[i] = { sampler = i - 1, target = { node = node, path = path } }
  end
  self.fields.animations = self.fields.animations or {}
  table.insert(self.fields.animations, clip)
end

function Gltf:text(uri)
  uri = uri or "data:application/octet-stream;base64," .. base64(self.binary)
  self.fields.buffers = { { byteLength = #self.binary, uri = uri } }
  return json.encode(self.fields)
end

function Gltf:glb()
  self.fields.buffers = { { byteLength = #self.binary } }
  local text = json.encode(self.fields)
  text = text .. (" "):rep(-#text % 4)
  return ("<c4I4I4I4c4"):pack("glTF", 2, 28 + #text + #self.binary, #text, "JSON") .. text
    .. ("<I4c4"):pack(#self.binary, "BIN") .. self.binary
end

-- A glTF whose only primitive is this Draco data, with positions as its attribute 0.
function models.draco(data)
  local gltf = models.gltf()
  local fields = gltf.fields
  gltf.binary, fields.bufferViews[1].byteLength = data .. ("\0"):rep(-#data % 4), #data
  fields.accessors[1].bufferView = nil
  fields.extensionsRequired = { "KHR_draco_mesh_compression" }
  fields.meshes[1].primitives[1].extensions =
    { KHR_draco_mesh_compression = { bufferView = 0, attributes = { POSITION = 0 } } }
  return gltf
end

-- A URDF link with one collision shape, and a joint between two links.
function models.link(name, geometry, origin)
  return ('<link name="%s"><collision><origin %s/><geometry>%s</geometry></collision></link>\n')
    :format(name, origin or "", geometry or '<box size="1 1 1"/>')
end

function models.joint(name, kind, parent, child, more)
  return ('<joint name="%s" type="%s"><parent link="%s"/><child link="%s"/>%s</joint>\n')
    :format(name, kind, parent, child, more or "")
end

function models.robot(...)
  return "<robot>\n" .. table.concat { ... } .. "</robot>\n"
end

-- Imports `contents`, saved as `name`, into a new world of 4 steps a second, as "m".
function models.import(name, contents, options, beside)
  local folder <close> = shell.folder(beside)
  local world = graze.world { rate = 4 }
  options = options or {}
  options.name = options.name or "m"
  return world:import(folder:write(name, contents), options), world
end

-- The call raises an error that holds `message`, at a line of the spec or its support.
function models.assert_refused(message, call, ...)
  local ran, problem = pcall(call, ...)
  assert.is_false(ran, "no error, where this was expected: " .. message)
  assert.matches(message, problem, 1, true)
  assert.matches("^[^:]*tests/spec/[^:]*:%d+: ", problem)
end

function models.assert_bounds(low, high, bounded, tolerance)
  local shapes, min, max = require "support.shapes", bounded:bounds()
  shapes.assert_near(low, min, tolerance)
  shapes.assert_near(high, max, tolerance)
end

function models.fixture(name)
  return shell.source .. "/tests/fixtures/models/" .. name
end

function models.utf16(text, unit)
  return (("\u{feff}" .. text):gsub(utf8.charpattern, function(character)
    return unit:pack(utf8.codepoint(character))
  end))
end

return models

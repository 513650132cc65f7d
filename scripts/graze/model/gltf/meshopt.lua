---EXT_meshopt_compression, and its successor under KHR: a buffer view that is compressed.
local modules = require "graze.model.modules"
local source = require "graze.scenario.source"

local meshopt = {}

local NAMES = { EXT_meshopt_compression = true, KHR_meshopt_compression = true }
local MODES = { ATTRIBUTES = true, TRIANGLES = true, INDICES = true }
local FILTERS = { NONE = true, OCTAHEDRAL = true, QUATERNION = true, EXPONENTIAL = true }

local function decode(view, extension)
  local plan = view.document.plan
  local mode, filter = extension:string("mode"), extension:string("filter", "NONE")
  local count, stride = extension:count("count"), extension:count("byteStride")
  if not MODES[mode] or not FILTERS[filter] then
    extension:fail("graze can't evaluate %s", source.quote(MODES[mode] and filter or mode))
  end
  plan:unpack(count * 1.0 * stride)
  local bytes, reason = modules.load("meshopt", plan).decode(extension:range(), mode, filter, count,
    stride)
  return bytes or extension:fail("%s", reason)
end

---A view's bytes; or nil if it is not compressed, or the file has them uncompressed too.
---@param view graze.GltfObject
---@return string?
function meshopt.read(view)
  local extensions = view:object("extensions")
  for _, name in ipairs(view.document.root:list("extensionsRequired")) do
    if NAMES[name] and extensions.fields[name] ~= nil then
      view.unpacked = view.unpacked or decode(view, extensions:object(name))
    end
  end
  return view.unpacked
end

return meshopt

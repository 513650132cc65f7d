---KHR_draco_mesh_compression: a primitive whose corners and attributes are in one compressed view.
local check = require "graze.util.check"
local modules = require "graze.model.modules"
local rig = require "graze.rig"

local draco = {}

---What a triangle's corners, or a vertex's position, would take uncompressed.
local ITEM_BYTES = 12

local function decode(extension)
  local plan = extension.document.plan
  local library = modules.load("draco", plan)
  local bytes = extension:link("bufferView", "bufferViews"):range()
  local vertex_count, triangle_count = library.counts(bytes)
  if not vertex_count then
    extension:fail("%s", triangle_count)
  end
  plan:unpack(ITEM_BYTES * (vertex_count + triangle_count))
  local mesh, reason = library.decode(bytes)
  return mesh or extension:fail("%s", reason)
end

local function read_attribute(mesh, ids, name, accessor)
  local packed, layout = mesh:attribute(ids:count(name), name == "POSITION" and 3 or 4)
  if not packed then
    ids:fail("%s: %s", name, layout)
  end
  layout.normalized = accessor.fields.normalized == true
  ids.document.plan:spend(layout.count * layout.width)
  return rig.decode(packed, layout)
end

---The numbers of a primitive whose positions have no data of their own.
---@param primitive graze.GltfObject
---@return string corners
---@return table<string, string> attributes the positions, and any joints and weights
function draco.read(primitive)
  local extensions = primitive:object("extensions")
  if extensions.fields.KHR_draco_mesh_compression == nil then
    primitive:fail("its positions have no data: if they are compressed, use Draco or meshopt")
  end
  local extension = extensions:object("KHR_draco_mesh_compression")
  local mesh <close> = decode(extension)
  local ids, accessors = extension:object("attributes"), primitive:object("attributes")
  local found = {
    POSITION = read_attribute(mesh, ids, "POSITION", accessors:link("POSITION", "accessors")),
  }
  for _, name in ipairs(check.sorted_keys(ids.fields)) do
    if name:find("^JOINTS_") or name:find("^WEIGHTS_") then
      found[name] = read_attribute(mesh, ids, name, accessors:link(name, "accessors"))
    end
  end
  return assert(rig.decode(mesh:corners())), found
end

return draco

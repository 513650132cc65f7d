---The collision shapes of a URDF's links.
local core = require "graze.core"
local mesh = require "graze.mesh"
local model = require "graze.model"
local packages = require "graze.model.urdf.packages"
local path = require "graze.util.path"
local rig = require "graze.rig"
local source = require "graze.scenario.source"
local system = require "graze.system"

local links = {}

local function quaternion_of(origin)
  local x, y, z, w = table.unpack(origin:vector("quat_xyzw", 4))
  local length = math.sqrt(x * x + y * y + z * z + w * w)
  if origin.attributes.rpy then
    source.fail(origin, "<origin> has both rpy and quat_xyzw: give one")
  elseif not (length > 0 and length < math.huge) then
    source.fail(origin, "quat_xyzw must be a rotation, not %s",
      source.quote(origin.attributes.quat_xyzw))
  end
  return { x / length, y / length, z / length, w / length }
end

---The pose in an element's <origin>.
---@param element graze.Element
---@return graze.Pose
function links.origin(element)
  local origin = element:find("origin")
  if not origin then
    return { position = { 0, 0, 0 }, rotation = { 0, 0, 0, 1 } }
  end
  local position, rpy = origin:vector("xyz", 3, { 0, 0, 0 }), origin:vector("rpy", 3, { 0, 0, 0 })
  for _, value in ipairs { position[1], position[2], position[3], table.unpack(rpy) } do
    if math.abs(value) > 1e30 then
      source.fail(origin, "%g is past the limit of 1e30", value)
    end
  end
  local rotation = origin.attributes.quat_xyzw and quaternion_of(origin)
    or core.euler(math.deg(rpy[1]), math.deg(rpy[2]), math.deg(rpy[3]))
  return { position = position, rotation = rotation }
end

---@return any[]
local function sizes_of(element)
  if element.tag == "box" then
    return element:vector("size", 3)
  end
  return { element:number("radius"), element.tag ~= "sphere" and element:number("length") or nil }
end

---A box or cylinder with a size of 0 is the sheet or the line that is left of it.
local function flattened(element, sizes, segments)
  local is_box = element.tag == "box"
  local unit = is_box and mesh.box(1, 1, 1) or mesh.cylinder(1, 1, { segments = segments or 256 })
  local factors, vertices = is_box and sizes or { sizes[1], sizes[1], sizes[2] }, unit:vertices()
  for i, coordinate in ipairs(vertices) do
    vertices[i] = coordinate * factors[(i - 1) % 3 + 1]
  end
  return mesh.new { vertices = vertices, triangles = unit:triangles() }
end

---@return graze.Mesh? mesh nil for the placeholder whose sizes are all 0
local function primitive(plan, element)
  local sizes = sizes_of(element)
  if math.min(table.unpack(sizes)) == 0 and math.max(table.unpack(sizes)) == 0 then
    return nil
  elseif math.min(table.unpack(sizes)) < 0 or math.max(table.unpack(sizes)) > 1e29 then
    source.fail(element, "the sizes of a <%s> must be from 0 to 1e29", element.tag)
  elseif math.min(table.unpack(sizes)) == 0 and (element.tag ~= "capsule" or sizes[1] == 0) then
    return flattened(element, sizes, plan.options.segments)
  end
  sizes[#sizes + 1] = element.tag ~= "box" and { segments = plan.options.segments } or nil
  local made = mesh[element.tag](table.unpack(sizes))
  if plan.options.segments then
    plan:earn(made.vertex_count // 8) -- the caller asked for these, not the file
  end
  return made
end

local function load_mesh(plan, element, file)
  local extension = path.extension(file)
  if extension == "urdf" or extension == "xacro" then
    source.fail(element, "%s is not a mesh", source.quote(path.base(file)))
  end
  plan:earn(system.status(file).size)
  -- As in RViz, a Collada mesh keeps its unit, and its up axis is passed over.
  return model.load_part(file, { up = extension == "dae" and "z" or nil,
    deflection = extension:find("^ste?p$") and plan.options.deflection })
end

---Makes the function that gives a link's mesh, or nil if it has no shape of that kind.
---@param plan graze.Blueprint
---@return fun(link: graze.Element, tag: "collision"|"visual"): graze.Mesh?
function links.reader(plan)
  local locate, loaded = packages.locator(plan.file, plan.options.packages), {}
  local function shape_of(element)
    if element.tag == "mesh" then
      local file = locate(element)
      local key = system.real_path(file) or file
      loaded[key] = loaded[key] or load_mesh(plan, element, file)
      local scale = element.attributes.scale or ""
      local uniform = system.number(source.trim(scale))
      return loaded[key], uniform and { uniform, uniform, uniform }
        or element:vector("scale", 3, { 1, 1, 1 })
    elseif not ({ box = true, sphere = true, cylinder = true, capsule = true })[element.tag] then
      source.fail(element, "graze can't make a <%s>: use a box, cylinder, sphere, capsule or mesh",
        element.tag)
    end
    return primitive(plan, element)
  end
  return function(link, tag)
    local parts = {}
    for _, collision in ipairs(link:all(tag)) do
      local geometry = collision:child("geometry")
      if #geometry ~= 1 then
        source.fail(geometry, "<geometry> must hold one shape, not %d", #geometry)
      end
      local shape, scale = shape_of(geometry[1])
      if shape then
        plan:spend_copy(shape)
        parts[#parts + 1] = { mesh = shape, scale = scale, pose = links.origin(collision) }
      end
    end
    return #parts > 0 and source.ok(link, rig.unite(parts)) or nil
  end
end

return links

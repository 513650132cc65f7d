---The collision shapes of a URDF's links.
local core = require "graze.core"
local mesh = require "graze.mesh"
local model = require "graze.model"
local packages = require "graze.model.urdf.packages"
local path = require "graze.path"
local rig = require "graze.rig"
local source = require "graze.source"
local system = require "graze.system"

local links = {}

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
  if origin.attributes.quat_xyzw then
    source.fail(origin, "graze can't read quat_xyzw: give the rotation as rpy")
  end
  local rotation = core.euler(math.deg(rpy[1]), math.deg(rpy[2]), math.deg(rpy[3]))
  return { position = position, rotation = rotation }
end

---@return any[]
local function sizes_of(element)
  if element.tag == "box" then
    return element:vector("size", 3)
  end
  return { element:number("radius"), element.tag ~= "sphere" and element:number("length") or nil }
end

---@return graze.Mesh? mesh nil for the placeholder whose sizes are all 0
local function primitive(plan, element)
  local sizes = sizes_of(element)
  if math.min(table.unpack(sizes)) == 0 and math.max(table.unpack(sizes)) == 0 then
    return nil
  elseif math.min(table.unpack(sizes)) <= 0 or math.max(table.unpack(sizes)) > 1e29 then
    source.fail(element, "the sizes of a <%s> must be more than 0, and under 1e29", element.tag)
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
  -- As in ROS, a Collada mesh keeps its unit, and its up axis is passed over.
  return model.load_part(file, extension == "dae" and "z" or nil)
end

---Makes the function that gives a link's mesh, or nil if it has no collision shape.
---@param plan graze.Blueprint
---@return fun(link: graze.Element): graze.Mesh?
function links.reader(plan)
  local locate, loaded = packages.locator(plan.file, plan.options.packages), {}
  local function shape_of(element)
    if element.tag == "mesh" then
      local file = locate(element)
      local key = system.real_path(file) or file
      loaded[key] = loaded[key] or load_mesh(plan, element, file)
      local scale = element.attributes.scale or ""
      local uniform = rig.number(source.trim(scale))
      return loaded[key], uniform and { uniform, uniform, uniform }
        or element:vector("scale", 3, { 1, 1, 1 })
    elseif not ({ box = true, sphere = true, cylinder = true, capsule = true })[element.tag] then
      source.fail(element, "graze can't make a <%s>: use a box, cylinder, sphere, capsule or mesh",
        element.tag)
    end
    return primitive(plan, element)
  end
  return function(link)
    local parts = {}
    for _, collision in ipairs(link:all("collision")) do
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

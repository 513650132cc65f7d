---3MF: a node for each item of the build, and for each component below it.
local modules = require "graze.model.modules"
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local source = require "graze.scenario.source"
local xml = require "graze.model.xml"

local METRES = { micron = 1e-6, millimeter = 0.001, centimeter = 0.01, inch = 0.0254, foot = 0.3048,
  meter = 1 }
local SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing/"
local START_PART, PRODUCTION = SCHEMAS .. "2013/01/3dmodel", SCHEMAS .. "production/2015/06"
---Extensions that graze reads, or that leave the meshes as they are.
local HARMLESS = { [PRODUCTION] = true, [SCHEMAS .. "material/2015/02"] = true,
  [SCHEMAS .. "slice/2015/07"] = true, [SCHEMAS .. "trianglesets/2021/07"] = true }
local ROW_NAMES = { vertex = { "x", "y", "z" }, triangle = { "v1", "v2", "v3" } }

---Makes the reader of a <vertex> or <triangle>, which adds its numbers to a list in its parent.
---@param runs string[] the numbers of those that C has read already
local function row_reader(tag, runs)
  local a, b, c = table.unpack(ROW_NAMES[tag])
  return function(attributes, parent, parser)
    local run = tonumber(attributes["graze:run"] or "") or 0
    local packed = runs[run]
    if packed then
      runs[run] = nil
    else
      local element = xml.element(tag, attributes, parent.file, parser:pos())
      packed = ("ddd"):pack(element:number(a), element:number(b), element:number(c))
    end
    parent[tag] = parent[tag] or {}
    table.insert(parent[tag], packed)
  end
end

---The root element of a file in the archive.
local function read_xml(reading, name, place)
  name = name:gsub("^/", "")
  local index, size = reading.archive:find(name)
  if not index then
    index, size = reading.archive:find(source.unescape(name))
  end
  if not index then
    source.fail(place, "the archive has no %s", source.quote(name))
  end
  reading.plan:unpack(size)
  local inside = { file = reading.plan.file .. "/" .. name:gsub("%.%.", "__") }
  local bytes = source.ok(inside, reading.archive:read(index, size))
  local text, runs = reading.zip.take_rows(source.decode(bytes, inside))
  return xml.parse(text, inside.file,
    { vertex = row_reader("vertex", runs), triangle = row_reader("triangle", runs) })
end

local function check_extensions(root)
  for prefix in (root.attributes.requiredextensions or ""):gmatch("%S+") do
    local extension = root.attributes["xmlns:" .. prefix] or prefix
    if not HARMLESS[extension] then
      source.fail(root, "it needs the extension %s, which graze can't evaluate: export it without",
        source.quote(extension))
    end
  end
end

---One of the archive's model files, with its resources by their ids.
local function read_part(reading, name, place)
  local key = name:gsub("^/", ""):lower()
  if reading.parts[key] then
    return reading.parts[key]
  end
  local root = read_xml(reading, name, place)
  if root.tag ~= "model" then
    source.fail(root, "this is not a 3MF model: it starts with <%s>", root.tag)
  end
  check_extensions(root)
  local unit = root.attributes.unit or "millimeter"
  local part = { root = root, resources = {}, metres = METRES[unit]
    or source.fail(root, "there is no unit %s", source.quote(unit)) }
  for attribute, value in pairs(root.attributes) do
    local prefix = value == PRODUCTION and tostring(attribute):match("^xmlns:(.*)")
    part.path_attribute = prefix and prefix .. ":path" or part.path_attribute
  end
  for _, resource in ipairs(root:child("resources")) do
    local id = resource.attributes.id and resource:count("id")
    if id and part.resources[id] and resource.tag == "object" then
      source.fail(resource, "the id %d is also on line %d", id, part.resources[id].line)
    elseif id then
      part.resources[id] = part.resources[id] or resource
    end
  end
  reading.parts[key] = part
  return part
end

local function read_mesh(mesh)
  for _, child in ipairs(mesh) do
    if child.tag:find(":beamlattice$") then
      source.fail(child, "graze can't evaluate a beam lattice: export it as triangles")
    end
  end
  local positions = table.concat(mesh:child("vertices").vertex or {})
  local corners = table.concat(mesh:child("triangles").triangle or {})
  return source.ok(mesh, rig.mesh(positions, { { kind = "triangles", corners = corners } }))
end

---That of the object's own material or colour, if it has one.
local function color_of(part, object)
  local group = part.resources[tonumber(object.attributes.pid or "")]
  local entry = group and group[(tonumber(object.attributes.pindex or "") or 0) + 1]
  return entry and (entry.attributes.displaycolor or entry.attributes.color or ""):match(
    "^#%x%x%x%x%x%x")
end

---The twelve numbers are the images of the axes, and then a translation.
local function add_transform(plan, use)
  local m = use:vector("transform", 12, { 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0 })
  plan:add_matrix(numbers.pack { m[1], m[2], m[3], 0, m[4], m[5], m[6], 0, m[7], m[8], m[9], 0,
    m[10], m[11], m[12], 1 }, true)
end

---@param use graze.Element an <item> or a <component> of the part `user`
local function add_use(reading, user, use, parent)
  local plan, other = reading.plan, use.attributes[user.path_attribute or false]
  local part = other and read_part(reading, other, use) or user
  local object = part.resources[use:count("objectid")]
  plan:spend(1)
  if not object or object.tag ~= "object" then
    source.fail(use, "there is no object %d", use:count("objectid"))
  elseif reading.open[object] then
    source.fail(use, "the object %d contains itself", use:count("objectid"))
  elseif object.attributes.type == "other" then
    return -- never built: slicers keep their modifier volumes so
  end
  local node = plan:add_node(object.attributes.name, parent, object)
  add_transform(plan, use)
  local ratio = part.metres / user.metres
  plan:add_operation("scale", { ratio, ratio, ratio })
  plan:spend(#object)
  if object:find("components") then
    reading.open[object] = true
    for _, component in ipairs(object:child("components"):all("component")) do
      add_use(reading, part, component, node)
    end
    reading.open[object] = nil
  else
    if object.mesh == nil then
      object.mesh = read_mesh(object:child("mesh"))
    end
    node.shape, node.color = object.mesh and { mesh = object.mesh } or nil, color_of(part, object)
  end
end

local function start_part(reading)
  local relationships = read_xml(reading, "_rels/.rels", reading.plan)
  for _, link in ipairs(relationships:all("Relationship")) do
    if link.attributes.Type == START_PART then
      return read_part(reading, link:attribute("Target"), link)
    end
  end
  return source.fail(relationships, "it names no 3D model")
end

---@param plan graze.Blueprint
return function(plan)
  local bytes = source.bytes(plan.file)
  plan:earn(#bytes)
  local zip = modules.load("zip", plan)
  local archive, reason = zip.open(bytes)
  if not archive then
    source.fail(plan, "the file is cut off, or not a 3MF archive: %s", reason)
  end
  local reading = { plan = plan, zip = zip, archive = archive, parts = {}, open = {} }
  local part = start_part(reading)
  plan:orient("z", part.metres)
  for _, item in ipairs(part.root:child("build"):all("item")) do
    add_use(reading, part, item, nil)
  end
end

---Collada's geometries, and the controllers that morph and skin them.
local document = require "graze.model.collada.document"
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local source = require "graze.scenario.source"

local meshes = {}

local KINDS = { triangles = "triangles", polylist = "polygons", polygons = "polygons",
  tristrips = "strip", trifans = "fan" }

---One column of a list of indices.
local function indices_of(element, stride, input)
  local all = element:numbers()
  if numbers.count(all) % stride ~= 0 then
    source.fail(element, "<%s> holds %d indices, which is not a multiple of %d", element.tag,
      numbers.count(all), stride)
  end
  return numbers.columns(all, stride, input:count("offset", 0)) --[[@as string]]
end

local function add_faces(faces, element)
  if element:find("ph") then
    source.fail(element:child("ph"), "graze can't read polygons with holes: export triangles")
  elseif element:count("count", 1) == 0 and not element:find("p") then
    return
  end
  local inputs, stride = document.inputs(element)
  local kind, runs, sizes = KINDS[element.tag], {}, {}
  for i, list in ipairs(element:all("p")) do
    runs[i] = indices_of(list, stride, inputs.VERTEX)
    sizes[i] = numbers.count(runs[i])
  end
  local found = #runs
  if kind == "strip" or kind == "fan" then
    for _, corners in ipairs(runs) do
      table.insert(faces, { kind = kind, corners = corners })
    end
  else
    local corners = table.concat(runs)
    local packed = element.tag == "polylist" and element:child("vcount"):numbers()
      or numbers.pack(sizes)
    table.insert(faces, { kind = kind, corners = corners, sizes = packed })
    found = kind == "triangles" and numbers.count(corners) // 3 or numbers.count(packed)
  end
  if found < element:count("count", 0) then
    source.fail(element, "<%s> counts %d, but holds %d", element.tag, element:count("count"), found)
  end
end

local function read_positions(file, geometry)
  local inputs = document.inputs(geometry:child("mesh"):child("vertices"))
  return file:numbers(inputs.POSITION, 3)
end

local function read_geometry(file, geometry)
  if geometry:find("spline") then
    return false
  elseif not geometry:find("mesh") then
    source.fail(geometry, "this geometry is not a <mesh>: export it as polygons")
  end
  local faces = {}
  for _, element in ipairs(geometry:child("mesh")) do
    if KINDS[element.tag] then
      add_faces(faces, element)
    end
  end
  return #faces > 0 and source.ok(geometry, rig.mesh(file:once(geometry, read_positions), faces))
end

---@param file graze.ColladaDocument
---@param geometry graze.Element
---@return graze.Mesh|false mesh false if it has only lines
function meshes.geometry(file, geometry)
  return file:once(geometry, read_geometry)
end

---A morph's weights belong to the controller, so its instances share their slots.
local function read_morph(file, morph)
  local base = file:resolve(morph, morph:attribute("source"), "geometry")
  local inputs = document.inputs(morph:child("targets"))
  local names = file:names(inputs.MORPH_TARGET)
  local weights = numbers.unpack(file:numbers(inputs.MORPH_WEIGHT))
  if #weights ~= #names then
    source.fail(morph, "it has %d targets, but %d weights", #names, #weights)
  end
  local slot, morphs = file.plan:add_values(weights), {}
  for i, name in ipairs(names) do
    local values = file:once(file:resolve(morph, name, "geometry"), read_positions)
    if #values ~= #file:once(base, read_positions) then
      source.fail(morph, "the target %s has other vertices than its mesh", source.quote(name))
    end
    morphs[i] = { slot = slot + i - 1, values = values,
      absolute = morph.attributes.method ~= "RELATIVE" }
  end
  return { geometry = base, mesh = meshes.geometry(file, base), morphs = morphs,
    driven = { source = file:source(inputs.MORPH_WEIGHT), slot = slot, width = #names } }
end

local function read_weights(file, element, mesh)
  local inputs, stride = document.inputs(element)
  local list, sizes = element:child("v"), element:child("vcount"):numbers()
  if mesh and numbers.count(sizes) ~= mesh.vertex_count then
    source.fail(element, "there are weights for %d vertices, but the mesh has %d",
      numbers.count(sizes), mesh.vertex_count)
  end
  local values = rig.gather(file:numbers(inputs.WEIGHT), indices_of(list, stride, inputs.WEIGHT))
  return {
    sizes = sizes,
    joints = indices_of(list, stride, inputs.JOINT),
    values = source.ok(list, values, "<v> uses a weight that its source doesn't have"),
  }
end

local function read_skin(file, skin)
  local base = file:resolve(skin, skin:attribute("source"), "geometry", "controller")
  local inner = base.tag == "geometry" and { geometry = base, mesh = meshes.geometry(file, base) }
    or file:once(base:child("morph"), read_morph)
  local inputs, shape = document.inputs(skin:child("joints")), skin:find("bind_shape_matrix")
  local names, binds = file:names(inputs.JOINT), file:numbers(inputs.INV_BIND_MATRIX)
  if numbers.count(binds) ~= 16 * #names then
    source.fail(skin, "it has %d joints, but not as many bind matrices", #names)
  end
  return {
    geometry = inner.geometry, mesh = inner.mesh, morphs = inner.morphs, driven = inner.driven,
    joint_names = names, binds = binds, shape = shape and shape:numbers(16),
    weights = { read_weights(file, skin:child("vertex_weights"), inner.mesh) },
  }
end

local function read_controller(file, controller)
  local morph = controller:find("morph")
  return morph and file:once(morph, read_morph) or read_skin(file, controller:child("skin"))
end

---A graze.Shape, but that its mesh may be false, and its joints are still `joint_names`; and its
---`geometry`.
---@param file graze.ColladaDocument
---@param controller graze.Element
---@return table
function meshes.controller(file, controller)
  return file:once(controller, read_controller)
end

return meshes

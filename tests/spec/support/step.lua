-- Writes small STEP files, whose shapes are known in closed form.
local step = {}

local File = {}
File.__index = File

local UNITS = { mm = "SI_UNIT(.MILLI.,.METRE.)", cm = "SI_UNIT(.CENTI.,.METRE.)",
  m = "SI_UNIT($,.METRE.)" }

-- Adds an entity, and gives its reference.
function File:add(format, ...)
  self[#self + 1] = ("#%d = %s;\n"):format(#self + 1, format:format(...))
  return "#" .. #self
end

-- `unit` is "mm", "cm", "m" or "inch".
function step.file(unit)
  local file = setmetatable({}, File)
  local length = file:add("(LENGTH_UNIT() NAMED_UNIT(*) %s)", UNITS[unit] or UNITS.mm)
  if unit == "inch" then
    length = file:add("(CONVERSION_BASED_UNIT('INCH',%s) LENGTH_UNIT() NAMED_UNIT(%s))",
      file:add("LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),%s)", length),
      file:add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)"))
  end
  file.context = file:add("(GEOMETRIC_REPRESENTATION_CONTEXT(3) "
    .. "GLOBAL_UNIT_ASSIGNED_CONTEXT((%s,%s)) REPRESENTATION_CONTEXT('',''))", length,
    file:add("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))"))
  file.application = file:add("APPLICATION_CONTEXT('')")
  file.origin = file:frame { 0, 0, 0 }
  return file
end

function File:triple(kind, v)
  return self:add("%s('',(%.16E,%.16E,%.16E))", kind, v[1], v[2], v[3])
end

function File:frame(at, z, x)
  return self:add("AXIS2_PLACEMENT_3D('',%s,%s,%s)", self:triple("CARTESIAN_POINT", at),
    self:triple("DIRECTION", z or { 0, 0, 1 }), self:triple("DIRECTION", x or { 1, 0, 0 }))
end

function File:solid(name, faces)
  return self:add("MANIFOLD_SOLID_BREP('%s',%s)", name or "",
    self:add("CLOSED_SHELL('',(%s))", table.concat(faces, ",")))
end

-- Each edge of the loop is { edge, ".T." or ".F." }.
function File:face(surface, loop)
  for i, use in ipairs(loop) do
    loop[i] = self:add("ORIENTED_EDGE('',*,*,%s,%s)", use[1], use[2])
  end
  return self:add("ADVANCED_FACE('',(%s),%s,.T.)", self:add("FACE_BOUND('',%s,.T.)",
    self:add("EDGE_LOOP('',(%s))", table.concat(loop, ","))), surface)
end

function File:vertex(at)
  return { at = at, id = self:add("VERTEX_POINT('',%s)", self:triple("CARTESIAN_POINT", at)) }
end

function File:line(a, b)
  local along = { b.at[1] - a.at[1], b.at[2] - a.at[2], b.at[3] - a.at[3] }
  return self:add("EDGE_CURVE('',%s,%s,%s,.T.)", a.id, b.id, self:add("LINE('',%s,%s)",
    self:triple("CARTESIAN_POINT", a.at),
    self:add("VECTOR('',%s,1.)", self:triple("DIRECTION", along))))
end

-- The faces of the box between two corners.
function File:box_faces(low, high)
  local vertices, edges, faces = {}, {}, {}
  for i = 0, 7 do
    vertices[i] = self:vertex { (i & 1 > 0 and high or low)[1], (i & 2 > 0 and high or low)[2],
      (i & 4 > 0 and high or low)[3] }
  end
  for side, corners in ipairs { { 0, 4, 6, 2 }, { 1, 3, 7, 5 }, { 0, 1, 5, 4 }, { 2, 6, 7, 3 },
    { 0, 2, 3, 1 }, { 4, 5, 7, 6 } } do
    local loop, axis, normal, across = {}, (side + 1) // 2, { 0, 0, 0 }, { 0, 0, 0 }
    for k, a in ipairs(corners) do
      local b = corners[k % 4 + 1]
      local key = math.min(a, b) * 8 + math.max(a, b)
      edges[key] = edges[key] or self:line(vertices[key // 8], vertices[key % 8])
      loop[k] = { edges[key], a < b and ".T." or ".F." }
    end
    normal[axis], across[axis % 3 + 1] = side % 2 == 0 and 1 or -1, 1
    faces[side] = self:face(
      self:add("PLANE('',%s)", self:frame(vertices[corners[1]].at, normal, across)), loop)
  end
  return faces
end

function File:box(low, high, name)
  return self:solid(name, self:box_faces(low, high))
end

-- It stands on the origin.
function File:cylinder(radius, height)
  local low, high = self:vertex { radius, 0, 0 }, self:vertex { radius, 0, height }
  local top, seam = self:frame { 0, 0, height }, self:line(low, high)
  local function circle(vertex, frame)
    return self:add("EDGE_CURVE('',%s,%s,%s,.T.)", vertex.id, vertex.id,
      self:add("CIRCLE('',%s,%.16E)", frame, radius))
  end
  local base, rim = circle(low, self.origin), circle(high, top)
  return self:solid("", {
    self:face(self:add("CYLINDRICAL_SURFACE('',%s,%.16E)", self.origin, radius),
      { { base, ".T." }, { seam, ".T." }, { rim, ".F." }, { seam, ".F." } }),
    self:face(self:add("PLANE('',%s)", top), { { rim, ".T." } }),
    self:face(self:add("PLANE('',%s)", self:frame({ 0, 0, 0 }, { 0, 0, -1 })),
      { { base, ".F." } }),
  })
end

-- A solid of one face without edges, such as SPHERICAL_SURFACE, which passes through `point`.
function File:closed_surface(point, kind, ...)
  local surface = self:add("%s('',%s" .. (",%.16E"):rep(select("#", ...)) .. ")", kind, self.origin,
    ...)
  return self:solid("", { self:add("ADVANCED_FACE('',(%s),%s,.T.)", self:add(
    "FACE_BOUND('',%s,.T.)", self:add("VERTEX_LOOP('',%s)", self:vertex(point).id)), surface) })
end

function File:product(name, ...)
  local formation = self:add("PRODUCT_DEFINITION_FORMATION('','',%s)",
    self:add("PRODUCT('id','%s','',(%s))", name,
      self:add("PRODUCT_CONTEXT('',%s,'mechanical')", self.application)))
  local product = {
    definition = self:add("PRODUCT_DEFINITION('design','',%s,%s)", formation,
      self:add("PRODUCT_DEFINITION_CONTEXT('part definition',%s,'design')", self.application)),
    shape = self:add("%s('',(%s),%s)", ... and "ADVANCED_BREP_SHAPE_REPRESENTATION"
      or "SHAPE_REPRESENTATION", table.concat({ self.origin, ... }, ","), self.context),
  }
  self:add("SHAPE_DEFINITION_REPRESENTATION(%s,%s)",
    self:add("PRODUCT_DEFINITION_SHAPE('','',%s)", product.definition), product.shape)
  return product
end

-- Puts a product in an assembly, with its origin at `at` and its axes along `z` and `x`.
function File:place(assembly, part, at, z, x)
  local use = self:add("NEXT_ASSEMBLY_USAGE_OCCURRENCE('1','NAUO','',%s,%s,$)", assembly.definition,
    part.definition)
  self:add("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(%s,%s)",
    self:add("(REPRESENTATION_RELATIONSHIP('','',%s,%s) "
      .. "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(%s) SHAPE_REPRESENTATION_RELATIONSHIP())",
      part.shape, assembly.shape, self:add("ITEM_DEFINED_TRANSFORMATION('','',%s,%s)", self.origin,
        self:frame(at, z, x))),
    self:add("PRODUCT_DEFINITION_SHAPE('','',%s)", use))
end

-- A product whose shape is in another file.
function File:external(name, file_name)
  local product = self:product(name)
  local document = self:add("DOCUMENT_FILE('%s','',$,%s,'',$)", file_name,
    self:add("DOCUMENT_TYPE('')"))
  self:add("APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT('%s',%s,%s,(%s))", file_name,
    self:add("IDENTIFICATION_ROLE('external document id and location',$)"),
    self:add("EXTERNAL_SOURCE(IDENTIFIER(''))"), document)
  self:add("APPLIED_DOCUMENT_REFERENCE(%s,'',(%s))", document, product.definition)
  return product
end

function File:paint(item, red, green, blue)
  local style = self:add("COLOUR_RGB('',%.3f,%.3f,%.3f)", red, green, blue)
  for _, format in ipairs { "FILL_AREA_STYLE_COLOUR('',%s)", "FILL_AREA_STYLE('',(%s))",
    "SURFACE_STYLE_FILL_AREA(%s)", "SURFACE_SIDE_STYLE('',(%s))", "SURFACE_STYLE_USAGE(.BOTH.,%s)",
    "PRESENTATION_STYLE_ASSIGNMENT((%s))" } do
    style = self:add(format, style)
  end
  self:add("MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',(%s),%s)",
    self:add("STYLED_ITEM('',(%s),%s)", style, item), self.context)
  return item
end

function File:text()
  return "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
    .. "FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n"
    .. table.concat(self) .. "ENDSEC;\nEND-ISO-10303-21;\n"
end

return step

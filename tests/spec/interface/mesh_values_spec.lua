local graze = require "graze"
local shapes = require "support.shapes"
local shell = require "support.shell"

local near, raises = shapes.assert_near, shapes.assert_raises

describe("rotations", function()
  it("make quarter turns exactly", function()
    assert.same({ 0, 1, 0 }, graze.rotate(graze.euler(0, 0, 90), { 1, 0, 0 }))
    assert.same({ 0, 0, 1 }, graze.rotate(graze.axis_angle({ 5, 0, 0 }, 90), { 0, 1, 0 }))
    assert.same({ 1, 0, -1, 135 },
      { graze.sin(90), graze.cos(90), graze.cos(180), graze.atan2(1, -1) })
  end)

  it("turn about the fixed X, then Y, then Z", function()
    local x, y, z = graze.euler(10, 0, 0), graze.euler(0, 20, 0), graze.euler(0, 0, 30)
    near(graze.compose(z, graze.compose(y, x)), graze.euler(10, 20, 30))
  end)
end)

describe("graze.mesh.new", function()
  local vertices, triangles = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.1 }, { 3, 2, 1, 1, 2, 4 }

  it("keeps a deflection, which is 0 unless given", function()
    local function mesh(deflection)
      return graze.mesh.new { vertices = vertices, triangles = triangles, deflection = deflection }
    end
    assert.same({ 0, 0.01 }, { mesh().deflection, mesh(0.01).deflection })
    assert.equal(mesh().hash, mesh(0.01).hash)
    assert.error_matches(function() mesh(-1) end, "deflection must be finite and at least 0")
  end)

  for form, options in pairs {
    ["flat lists"] = { vertices = vertices, triangles = triangles },
    triples = {
      vertices = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0.1 } },
      triangles = { { 3, 2, 1 }, { 1, 2, 4 } },
    },
    ["packed strings"] = {
      vertices = ("<d"):rep(12):pack(table.unpack(vertices)),
      triangles = ("<I4"):rep(6):pack(table.unpack(triangles)),
    },
  } do
    it("keeps the order of " .. form, function()
      local mesh = graze.mesh.new(options)
      assert.same({ 4, 2, false }, { mesh.vertex_count, mesh.triangle_count, mesh.closed })
      assert.same({ vertices, triangles }, { mesh:vertices(), mesh:triangles() })
      assert.same({ { 0, 0, 0 }, { 1, 1, 0.1 } }, { mesh:bounds() })
    end)
  end

  it("takes back what it packs", function()
    local mesh, packed = graze.mesh.torus(2, 1), { packed = true }
    local copy = graze.mesh.new { vertices = mesh:vertices(packed),
      triangles = mesh:triangles(packed) }
    assert.equal(mesh.hash, copy.hash)
  end)

  it("refuses bad numbers, and says which", function()
    local function new(points, indices)
      return { vertices = points, triangles = indices }
    end
    raises("triangles[1] must be an index from 1 to 4, not 0", function()
      graze.mesh.new(new(vertices, { 0, 1, 2 }))
    end)
    raises("vertices[2][3] must be a finite number, not NaN", function()
      graze.mesh.new(new({ { 0, 0, 0 }, { 1, 0, 0 / 0 } }, {}))
    end)
    raises("3 indices for each triangle", function() graze.mesh.new(new(vertices, { 1, 2 })) end)
    raises("not a multiple of 24", function() graze.mesh.new(new("short", triangles)) end)
    raises('needs the option "triangles"', function() graze.mesh.new(new(vertices)) end)
  end)
end)

describe("the primitives", function()
  for name, case in pairs {
    box = { { 2, 4, 6 }, { 1, 2, 3 } },
    sphere = { { 2 }, { 2, 2, 2 } },
    cylinder = { { 1, 4 }, { 1, 1, 2 } },
    capsule = { { 1, 4 }, { 1, 1, 3 } },
    cone = { { 1, 4 }, { 1, 1, 2 } },
    torus = { { 3, 1 }, { 4, 4, 1 } },
    sheet = { { 2, 4 }, { 1, 2, 0 } },
  } do
    it("centre a " .. name .. ", and cut it finer when asked", function()
      local sizes, high = table.unpack(case)
      local mesh = graze.mesh[name](table.unpack(sizes))
      assert.same({ { -high[1], -high[2], -high[3] }, high }, { mesh:bounds() })
      assert.equal(name ~= "sheet", mesh.closed)
      local arguments = { table.unpack(sizes) }
      table.insert(arguments, { segments = 40 })
      assert.is_true(graze.mesh[name](table.unpack(arguments)).triangle_count > mesh.triangle_count)
    end)
  end

  it("refuse bad sizes and options", function()
    raises("z size must be a finite number, not nil", function() graze.mesh.box(1, 1) end)
    raises("the radius must be greater than 0, not -1", function() graze.mesh.sphere(-1) end)
    raises('(did you mean "segments"?)', function() graze.mesh.cone(1, 1, { segment = 8 }) end)
    raises('(did you mean "sphere"?)', function() graze.mesh.spere(1) end)
    raises("is read only", function() shapes.cube.closed = false end)
  end)
end)

describe("graze.mesh.load", function()
  local function obj(height)
    return ("v 0 0 0\nv 1 0 0\nv 0 %d 0\nf 1 2 3\n"):format(height)
  end

  it("turns and scales", function()
    local folder <close> = shell.folder { ["a.obj"] = obj(2) }
    local mesh = graze.mesh.load(folder:file("a.obj"), { up = "y", scale = 10 })
    assert.same({ 0, 0, 0, 10, 0, 0, 0, 0, 20 }, mesh:vertices())
  end)

  it("shares a mesh until its file changes, however soon", function()
    local folder <close> = shell.folder { ["a.obj"] = obj(2) }
    local first = graze.mesh.load(folder:file("a.obj"))
    assert.equal(first, graze.mesh.load(folder:file("a.obj")))
    assert.is_not.equal(first, graze.mesh.load(folder:file("a.obj"), { scale = 2 }))
    assert.equal(3, graze.mesh.load(folder:write("a.obj", obj(3))):vertices()[8])
  end)

  it("names a missing file's likeness, and a bad file's line", function()
    local folder <close> = shell.folder { ["part.obj"] = "v 0 0 0\nf 1 2 3\n" }
    raises('(did you mean "part.obj"?)', function() graze.mesh.load(folder:file("prat.obj")) end)
    raises("part.obj:2: ", function() graze.mesh.load(folder:file("part.obj")) end)
  end)
end)

-- Kinds of input that collision libraries often get wrong, with answers worked out in fractions.
local graze = require "graze"
local shapes = require "support.shapes"

local boxes, triangle, outline = shapes.boxes, shapes.triangle, shapes.outline
local ROOT_2, FILES = math.sqrt(2), "tests/fixtures/files/"

describe("graze is right about", function()
  local world

  local function add(mesh, options)
    options = options or {}
    options.mesh = mesh
    return world:spawn(options)
  end

  local function add_triangle(...)
    return add(triangle(...))
  end

  local function add_box(low, high, options)
    return add(boxes(low, high), options)
  end

  local function add_diagonal_cube(low, high, options)
    return add_box({ low, low, low }, { high, high, high }, options)
  end

  local function pairs_in_contact()
    local found = {}
    for i, contact in ipairs(world:contacts()) do
      found[i] = contact.a.id .. "-" .. contact.b.id
    end
    return table.concat(found, " ")
  end

  local function area(mesh)
    local v, indices, total = mesh:vertices(), mesh:triangles(), 0
    for i = 1, #indices, 3 do
      local a, b, c = 3 * indices[i] - 2, 3 * indices[i + 1] - 2, 3 * indices[i + 2] - 2
      total = total
        + math.abs((v[b] - v[a]) * (v[c + 1] - v[a + 1]) - (v[c] - v[a]) * (v[b + 1] - v[a + 1]))
    end
    return total / 2
  end

  before_each(function() world = graze.world { rate = 1 } end)

  it("coplanar triangles", function()
    local a = add_triangle({ 0, 0, 0 }, { 6, 0, 6 }, { 3, 6, 9 })
    assert.is_true(a:intersects(add_triangle({ 0, 4, 4 }, { 6, 4, 10 }, { 3, -2, 1 })))
    assert.is_true(a:intersects(add_triangle({ 2, 1, 3 }, { 4, 1, 5 }, { 3, 2, 5 })))
    assert.is_true(a:intersects(add_triangle({ 2, 1, 3 }, { 3, 3, 6 }, { 7, 0, 7 })))
    assert.near(ROOT_2, a:distance(add_triangle({ 5, 4, 9 }, { 7, 4, 11 }, { 6, 6, 12 })), 1e-15)
  end)

  it("triangles of no area", function()
    local a = add_triangle({ 0, 0, 0 }, { 4, 0, 0 }, { 0, 4, 0 })
    add_triangle({ 1, 1, -1 }, { 1, 1, 2 }, { 1, 1, 2 })
    local needle = add_triangle({ 3, 3, -1 }, { 3, 3, 0 }, { 3, 3, 1 })
    add_triangle({ 1, 1, 0 }, { 1, 1, 0 }, { 1, 1, 0 })
    local point = add_triangle({ 3, 3, 0 }, { 3, 3, 0 }, { 3, 3, 0 })
    assert.equal("1-2 1-4 2-4 3-5", pairs_in_contact())
    assert.near(ROOT_2, a:distance(needle), 1e-15)
    assert.near(ROOT_2, a:distance(point), 1e-15)
  end)

  it("any scale, up to its stated limit", function()
    for _, s in ipairs { 1, 2 ^ -20, 2 ^ -400, 2 ^ 90 } do
      local a = add_triangle({ 0, 0, 0 }, { 4 * s, 0, 0 }, { 0, 4 * s, 0 })
      assert.is_true(a:intersects(add_triangle({ s, s, -s }, { s, s, s }, { 5 * s, 5 * s, s })))
      assert.is_false(a:intersects(add_triangle({ 3 * s, 3 * s, -s }, { 3 * s, 3 * s, s },
        { 5 * s, 5 * s, s })))
    end
    assert.matches("limit of 1e30",
      select(2, pcall(triangle, { 0, 0, 0 }, { 2 ^ 402, 0, 0 }, { 0, 1, 0 })), 1, true)
  end)

  it("flush boxes", function()
    local a = add_box({ 0, 0, 0 }, { 2, 3, 1 })
    for _, other in ipairs {
      add_box({ 0, 0, 1 }, { 2, 3, 2 }), add_box({ 2, 3, 0 }, { 4, 5, 1 }),
      add_box({ 2, 3, 1 }, { 4, 5, 2 }),
    } do
      assert.same({ true, 0 }, { a:intersects(other), a:depth(other) })
    end
  end)

  it("an aligned overlap, with no vertex strictly inside", function()
    local a = add_box({ 0, 0, 0 }, { 4, 0.25, 3 })
    assert.near(0.125, a:depth(add_box({ 3.875, 0, 0 }, { 8, 0.25, 3 })), 1e-9)
    assert.near(0.125, a:depth(add(a.mesh)), 1e-9)
    assert.near(0.125, a:depth(add(a.mesh, { position = { 0, 1e-9, 0 } })), 2e-9)
  end)

  it("a crossing at a shared vertex", function()
    local pinch = graze.mesh.load(FILES .. "pinch.obj")
    local vertices = pinch:vertices()
    table.move({ -1, -1, -1, -1, -1, 1 }, 1, 6, 10, vertices)
    add(pinch, { self_collision = true })
    add(graze.mesh.new { vertices = vertices, triangles = pinch:triangles() },
      { self_collision = true, position = { 99, 0, 0 } })
    assert.equal("1-1", pairs_in_contact())
  end)

  it("swallowed bodies, and hollow ones", function()
    local solid = add_diagonal_cube(0, 10)
    local hollow = add(boxes({ 0, 0, 0 }, { 10, 10, 10 }, { 8, 8, 8 }, { 2, 2, 2 }))
    local in_cavity, in_wall = add_diagonal_cube(4, 5), add_diagonal_cube(0.5, 1.5)
    world:ignore(solid, hollow)
    assert.equal("1-3 1-4 2-4", pairs_in_contact())
    assert.same({ "inside", "inside", 2 },
      { in_cavity:contact(solid).kind, hollow:contact(in_wall).kind, (hollow:distance(in_cavity)) })
    solid:set { solid = false }
    hollow:set { solid = false }
    assert.equal("", pairs_in_contact())
  end)

  it("bounds after vertices move", function()
    local bar = add_diagonal_cube(0, 1, { name = "bar" })
    assert.equal(4, (bar:distance(add_box({ 5, 0.25, 0.25 }, { 6, 0.75, 0.75 }, { name = "peg" }))))
    for _, length in ipairs { 1, 5.5, 1 } do
      bar:set_vertices(boxes({ 0, 0, 0 }, { length, 1, 1 }):vertices())
      world:step()
    end
    assert.same({ "enter bar peg 1", "exit bar peg 2" }, outline(world.log.events))
  end)

  it("tunnelling by rotation", function()
    local blade = graze.mesh.new {
      vertices = { 0, 0, -1, 4, 0, -1, 4, 0, 1, 0, 0, 1 }, triangles = { 1, 2, 3, 1, 3, 4 },
    }
    add(blade, { name = "blade", motion = graze.motion.spin { speed = 90 } })
    add_box({ 2, 2.25, -0.5 }, { 2.25, 2.5, 0.5 }, { name = "post" })
    assert.near(0.5, world:run { to = 1 }:first("blade", "post").impact_time, 1e-6)
  end)

  it("the distance to a needle", function()
    local needle = add_triangle({ 0, 0, 0 }, { 4, 4, 4 }, { 4, 4, 4 })
    local distance, on_needle = needle:distance(add_triangle({ 3, 1, 2 }, { 3, 1, 2 }, { 3, 1, 2 }))
    assert.near(ROOT_2, distance, 1e-15)
    shapes.assert_near({ 2, 2, 2 }, on_needle, 1e-15)
  end)

  it("negative cells", function()
    for _, shift in ipairs { 0, -1024, -1, 1, 1024 } do
      world = graze.world { cell_size = 0.25 }
      for _, span in ipairs { { -0.75, -0.25 }, { -0.375, 0.25 }, { -1.5, -0.625 } } do
        add_diagonal_cube(span[1] + shift, span[2] + shift)
      end
      assert.equal("1-2 1-3", pairs_in_contact())
    end
  end)

  it("a huge floor", function()
    world = graze.world { cell_size = 0.125 }
    add_box({ -1e6, -1e6, -1 }, { 1e6, 1e6, 0 })
    for _, low in ipairs { { 0, 0, -0.0625 }, { 9e5, 9e5, -0.0625 }, { -9e5, -9e5, 0.0625 } } do
      add_diagonal_cube(0, 0.125, { position = low })
    end
    assert.equal("1-2 1-3", pairs_in_contact())
  end)

  for _, by_handler in ipairs { false, true } do
    it("removal " .. (by_handler and "by its enter handler" or "between steps"), function()
      shapes.add_cube(world, "stays", 0)
      local goes, named = shapes.add_cube(world, "goes", 0.5), nil
      world:on("enter", function() return by_handler and world:remove(goes) end)
      world:on("exit", "goes", "stays", function(event) named = event.a end)
      world:step()
      if not by_handler then
        world:remove(goes)
      end
      assert.same({ "enter stays goes 0", "exit stays goes 1" },
        outline(world:run { to = 4 }.events))
      assert.equal(goes, named)
    end)
  end

  it('a binary STL that starts with "solid"', function()
    local mesh = graze.mesh.load(FILES .. "solid_header.stl")
    assert.same({ 1, 3 }, { mesh.triangle_count, area(mesh) })
  end)

  it("a concave face", function()
    local notch = add(graze.mesh.load(FILES .. "notch.obj"))
    assert.equal(18, area(notch.mesh))
    assert.equal(0.75, (notch:distance(add_box({ 2.75, 2.25, -1 }, { 3.25, 2.75, 1 }))))
  end)

  it("several objects in one OBJ", function()
    local parts = add(graze.mesh.load(FILES .. "two_parts.obj"))
    assert.equal(2, (parts:distance(add_box({ 13, -1, -1 }, { 14, 1, 1 }))))
  end)

  it("package:// paths, millimetres and a mirror", function()
    world:import(FILES .. "wedge_desc/urdf/mirror.urdf", { name = "wedge" })
    local link = world:body(world.log:select("wedge/**")[1])
    local low, high = link:bounds()
    shapes.assert_near({ 0, -0.3, 0 }, low)
    shapes.assert_near({ 0.3, -0.1, 0.1 }, high)
    assert.is_true(link:contains { 0.03, -0.12, 0.01 })
  end)

  it("glTF being Y up", function()
    world:import(FILES .. "y_up.gltf", { name = "model" })
    local part = world:body(world.log:select("model/**")[1])
    shapes.assert_near({ 0, -5, 1, 1, -5, 1, 0, -5, 3 }, part:world_vertices())
  end)
end)

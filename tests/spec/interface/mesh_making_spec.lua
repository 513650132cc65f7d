local graze = require "graze"
local shapes = require "support.shapes"

local near, raises = shapes.assert_near, shapes.assert_raises

---Positive for a closed mesh that is wound outward.
local function volume(mesh)
  local v, t, sum = mesh:vertices(), mesh:triangles(), 0
  for i = 1, #t, 3 do
    local a, b, c = 3 * t[i] - 2, 3 * t[i + 1] - 2, 3 * t[i + 2] - 2
    for k = 0, 2 do
      local m, n = (k + 1) % 3, (k + 2) % 3
      sum = sum + v[a + k] * (v[b + m] * v[c + n] - v[b + n] * v[c + m])
    end
  end
  return sum / 6
end

local function assert_sound(mesh, expected)
  local body = graze.world {}:spawn { mesh = mesh }
  assert.is_true(mesh.closed)
  assert.is_nil(body:contact(body))
  near({ expected }, { volume(mesh) })
end

local function square(x, y, side)
  return { { x, y }, { x + side, y }, { x + side, y + side }, { x, y + side } }
end

describe("graze.mesh.lathe", function()
  it("turns an outline of {radius, z} that runs either way, and may be closed", function()
    assert_sound(graze.mesh.lathe(square(1, 0, 2), { segments = 4 }), 2 * (18 - 2))
    assert_sound(graze.mesh.lathe({ { 1, 0 }, { 1, 2 }, { 3, 2 }, { 3, 0 }, { 1, 0 } },
      { segments = 4 }), 32)
  end)

  it("closes an outline along the axis", function()
    local cone = graze.mesh.lathe { { 0, -1 }, { 1, -1 }, { 0, 1 } }
    assert.equal(64, cone.triangle_count)
    assert_sound(cone, volume(graze.mesh.cone(1, 2, { segments = 32 })))
  end)

  it("takes a radius that is 0 but for rounding to be on the axis", function()
    local rounded = graze.mesh.lathe { { math.sin(math.pi), -1 }, { 1, -1 }, { -1e-16, 1 } }
    assert.equal(graze.mesh.lathe({ { 0, -1 }, { 1, -1 }, { 0, 1 } }).hash, rounded.hash)
  end)

  it("refuses what makes no solid", function()
    raises("one is {-1, 0}", function() graze.mesh.lathe(square(-1, 0, 2)) end)
    raises("encloses no area", function() graze.mesh.lathe { { 1, 0 }, { 1, 1 }, { 1, 2 } } end)
    raises("point 2 of the outline must be {radius, z}",
      function() graze.mesh.lathe { { 1, 0 }, { 1, 1, 0 }, { 2, 2 } } end)
    raises("limit", function() graze.mesh.lathe(square(1, 0, 1), { segments = 20000000 }) end)
  end)
end)

describe("graze.mesh.extrude", function()
  it("draws a concave outline out, about z = 0", function()
    local outline = { { 0, 0 }, { 0, 2 }, { 1, 2 }, { 1, 1 }, { 3, 1 }, { 3, 0 } }
    local ell = graze.mesh.extrude(outline, 2)
    assert_sound(ell, 8)
    assert.same({ { 0, 0, -1 }, { 3, 2, 1 } }, { ell:bounds() })
  end)

  it("cuts holes, in rows or at random", function()
    print("seed 7")
    math.randomseed(7)
    for round = 0, 20 do
      local holes, area = {}, 36
      for cell = 0, 35 do
        local side, shift = 0.5, round > 0 and math.random() * 0.2 or 0
        if round == 0 or math.random() < 0.5 then
          table.insert(holes, square(cell % 6 + 0.25 + shift, cell // 6 + 0.25 - shift, side))
          area = area - side * side
        end
      end
      assert_sound(graze.mesh.extrude(square(0, 0, 6), 1, { holes = holes }), area)
    end
  end)

  it("refuses outlines that cross, and a hole outside", function()
    raises("crosses itself",
      function() graze.mesh.extrude({ { 0, 0 }, { 3, 2 }, { 3, 0 }, { 0, 1 } }, 1) end)
    raises("a hole is not within it",
      function() graze.mesh.extrude(square(0, 0, 2), 1, { holes = { square(3, 0, 1) } }) end)
    raises("from 3 to", function() graze.mesh.extrude({}, 1) end)
  end)
end)

describe("graze.mesh.merge", function()
  local box = graze.mesh.box(2, 4, 6)

  it("places its parts, given by place or by name", function()
    local turn = graze.euler(0, 0, 90)
    local merged = graze.mesh.merge { box, { box, { 10, 0, 0 }, turn } }
    assert.same({ { -1, -2, -3 }, { 12, 2, 3 } }, { merged:bounds() })
    assert.equal(merged.hash,
      graze.mesh.merge { { box }, { mesh = box, position = { 10, 0, 0 }, rotation = turn } }.hash)
  end)

  it("unites a part that is within another", function()
    local merged = graze.mesh.merge { box, { box, scale = -0.5 } }
    assert.is_true(graze.world {}:spawn { mesh = merged }:contains { 0, 0, 0 })
  end)

  it("refuses what is not a list of parts", function()
    raises("at least one part", function() graze.mesh.merge {} end)
    raises("{ mesh, position, rotation }", function() graze.mesh.merge { { scale = 2 } } end)
    raises("position", function() graze.mesh.merge { { box, postion = { 0, 0, 1 } } } end)
  end)
end)

-- True round shapes, as a scenario meets them. tests/c/test_round*.c hold them to closed forms.
local graze = require "graze"
local mesh, motion = graze.mesh, graze.motion

local function enters(log)
  return log:find { type = "enter" }
end

local function assert_near_vector(expected, actual, tolerance)
  for axis = 1, 3 do
    assert.near(expected[axis], actual[axis], tolerance)
  end
end

describe("a round shape", function()
  it("hides no interference between its facets", function()
    for _, segments in ipairs { false, 32 } do
      local world = graze.world { duration = 0 }
      local roller = mesh.cylinder(50, 100, { segments = segments or nil })
      local turn = graze.euler(0, 0, 5.625)
      local a = world:spawn { name = "a", mesh = roller, rotation = turn }
      local b = world:spawn { name = "b", mesh = roller, rotation = turn,
        position = { 99.6, 0, 0 } }
      assert.equal(segments and 0 or 1, #enters(world:run()))
      assert.near(segments and 0 or 0.4, a:depth(b), 1e-4)
    end
  end)

  it("is round in a URDF, among a link's other shapes, unless segments are asked for", function()
    local file = os.tmpname() .. ".urdf"
    finally(function() os.remove(file) os.remove(file:sub(1, -6)) end)
    local out = assert(io.open(file, "w"))
    out:write [[<robot name="r"><link name="base">
      <collision><origin xyz="0 0 5"/><geometry><box size="1 1 1"/></geometry></collision>
      <collision><origin rpy="0 0 0.05"/>
        <geometry><cylinder radius="0.5" length="1"/></geometry></collision>
    </link></robot>]]
    out:close()
    for _, segments in ipairs { false, 32 } do
      local world, hits = graze.world {}, 0
      world:import(file, { name = "robot", segments = segments or nil })
      local wall = world:spawn { mesh = mesh.box(0.1, 2, 2) }
      for heading = 0, 89 do
        local turn = graze.euler(0, 0, heading)
        wall:set_pose(graze.rotate(turn, { 0.549, 0, 0 }), turn)
        hits = hits + (wall:intersects(world:body "robot/base") and 1 or 0)
      end
      assert.equal(not segments, hits == 90)
    end
  end)

  it("keeps its form under any scale", function()
    local world = graze.world {}
    local egg = world:spawn { mesh = mesh.sphere(1), scale = { 3, -2, 1 } }
    local x, y, z = 3 * 0.48, 2 * 0.6, 0.64
    assert.is_true(egg:contains { x * 0.99999, y * 0.99999, z * 0.99999 })
    assert.is_false(egg:contains { x * 1.00001, y * 1.00001, z * 1.00001 })
    assert_near_vector({ x, y, z }, world:raycast({ 0, 0, 0 }, { x, y, z }).point, 1e-12)
  end)

  it("names drawn triangles near a touch that they miss", function()
    local world = graze.world {}
    local turn = graze.euler(5.625, 0, 0)
    local floor = world:spawn { mesh = mesh.box(9, 9, 2), position = { 0, 3, -1 } }
    for _, rotation in ipairs { turn, graze.euler(0, 0, 5.625) } do
      local hub = world:spawn { position = { 0.5, 3, 1 }, rotation = graze.euler(90, 0, 0) }
      local roller = world:spawn { mesh = mesh.cylinder(1, 4), parent = hub, rotation = rotation }
      local contact = floor:contact(roller)
      assert.is_true(#contact:triangles() > 0)
      assert_near_vector({ 0, 0, 1 }, contact.normal, 1e-4)
      assert.near(0, contact.point[3], 1e-9)
      if rotation ~= turn then
        assert_near_vector({ 0.5, 3, 0 }, contact.point, 1e-4)
        local rest = contact:rest_point(roller)
        assert.near(1, math.sqrt(rest[1] ^ 2 + rest[2] ^ 2), 1e-6)
        assert.near(0, contact:segments()[1][1][3], 1e-9)
      end
    end
  end)

  it("is its triangles once it deforms", function()
    local world = graze.world {}
    local ball = world:spawn { mesh = mesh.sphere(1) }
    local point = graze.rotate(graze.euler(0, 5.625, 5.625), { 0.999, 0, 0 })
    assert.is_true(ball:contains(point))
    local vertices = ball.mesh:vertices()
    vertices[3] = vertices[3] - 0.01
    ball:set_vertices(vertices)
    assert.is_false(ball:contains(point))
  end)

  it("is met at the true time and place, by a deforming sheet too", function()
    local world = graze.world { duration = 1, rate = 5 }
    world:spawn { name = "ball", mesh = mesh.sphere(1), rotation = graze.euler(17, 29, 0) }
    local sheet = world:spawn { name = "sheet", mesh = mesh.sheet(4, 4, { segments = 5 }),
      position = { 0.1, 0.2, 1.9 } }
    sheet:add_deformer(function(t, x, y, z) return x, y, z - 2 * t end)
    local hit = world:run():first("ball", "sheet")
    assert.near(0.45, hit.impact_time, 1e-6)
    local x, y, z = table.unpack(hit.point)
    assert.near(1, math.sqrt(x * x + y * y + z * z), 1e-5)
    assert.near(1.9 - 2 * hit.time, z, 1e-5)
    assert_near_vector({ 0, 0, 1 }, hit.normal, 1e-5)
  end)

  it("is round as a zone", function()
    for distance, state in pairs { [0.899] = "within", [0.901] = "crossing" } do
      local world, turn = graze.world { duration = 0 }, graze.euler(0, 0, 5.625)
      world:spawn { name = "ball", mesh = mesh.sphere(0.1), position = { distance, 0, 0 } }
      world:zone { name = "cell", mesh = mesh.cylinder(1, 2), rotation = turn, watch = "ball" }
      assert.equal(state, world:run():find({ type = "zone" })[1].state)
    end
  end)

  it("has its true closest approach", function()
    local world = graze.world { duration = 1, rate = 3 }
    world:spawn { name = "post", mesh = mesh.cylinder(1, 4), rotation = graze.euler(0, 0, 5) }
    world:spawn { name = "ring", mesh = mesh.torus(1, 0.25), position = { -5, 2.26, 0 },
      motion = motion.linear { velocity = { 10, 0, 0 } } }
    world:clearance("post", "ring", 0.5)
    local distance, time = world:run():closest("post", "ring")
    assert.near(0.01, distance, 1e-5)
    assert.near(0.5, time, 1e-3)
  end)
end)

describe("round shapes that only touch", function()
  local function rolling(world, shape, radius, speed)
    local hub = world:spawn { position = { -2, 0, radius },
      motion = motion.linear { velocity = { speed, 0, 0 } } }
    return world:spawn { name = "wheel", mesh = shape, parent = hub,
      rotation = graze.euler(90, 0, 0),
      motion = motion.spin { axis = { 0, 1, 0 }, speed = math.deg(speed / radius) } }
  end

  local wheels = {
    sphere = mesh.sphere(0.3), cylinder = mesh.cylinder(0.3, 0.2),
    capsule = mesh.capsule(0.3, 0.2), torus = mesh.torus(0.2, 0.1),
  }
  for name, shape in pairs(wheels) do
    it("stay quiet as a " .. name .. " rolls, and report it when it is sunk", function()
      for _, case in ipairs { { 0, true, 0 }, { 0, false, 1 }, { 0.001, true, 1 } } do
        local sunk, allowed, expected = table.unpack(case)
        local world = graze.world { duration = 1, rate = 20 }
        world:spawn { name = "floor", mesh = mesh.box(9, 9, 1, { segments = 7 }),
          position = { 0, 0.01, sunk - 0.5 } }
        rolling(world, shape, 0.3, 4)
        if allowed then
          world:allow("floor", "wheel")
        end
        local log = world:run()
        assert.equal(expected, #enters(log))
        assert.equal(0, #log:find { type = "exit" })
      end
    end)
  end

  it("report a wheel that rolls into a low kerb", function()
    local world = graze.world { duration = 1, rate = 2 }
    world:spawn { name = "road", mesh = mesh.merge {
      { mesh = mesh.box(9, 9, 1), position = { 0, 0, -0.5 } },
      { mesh = mesh.box(0.1, 9, 0.02), position = { 0.55, 0, 0 } },
    } }
    rolling(world, wheels.cylinder, 0.3, 4)
    world:allow("road", "wheel")
    local hit = world:run():first("road", "wheel")
    assert.near((2.5 - math.sqrt(0.3 ^ 2 - 0.29 ^ 2)) / 4, hit.impact_time, 1e-4)
  end)

  it("stay quiet as a ball runs round within a drum, and a roller turns against it", function()
    local world = graze.world { duration = 0.5, rate = 10 }
    world:spawn { name = "drum", mesh = mesh.cylinder(1, 1), solid = false,
      motion = motion.spin { axis = { 0, 0, 1 }, speed = -900 } }
    world:spawn { name = "ball", mesh = mesh.sphere(0.25), position = { 0.75, 0, 0 },
      motion = motion.spin { axis = { 0, 0, 1 }, speed = 200, pivot = { 0, 0, 0 } } }
    world:spawn { name = "roller", mesh = mesh.cylinder(0.5, 1), position = { 0.9, 1.2, 0 },
      motion = motion.spin { axis = { 0, 0, 1 }, speed = 1800 } }
    world:allow("*", "*")
    assert.equal(0, #enters(world:run()))
  end)

  local bore = mesh.lathe({ { 10, -10 }, { 20, -10 }, { 20, 10 }, { 10, 10 } }, { segments = 256 })

  it("let a 19.98 mm shaft turn in a 20 mm bore, but not one of 20.02 mm", function()
    for diameter, expected in pairs { [19.98] = 0, [20.02] = 1 } do
      local world = graze.world { duration = 0.2 }
      world:spawn { name = "housing", mesh = bore }
      world:spawn { name = "shaft", mesh = mesh.cylinder(diameter / 2, 60),
        motion = motion.spin { axis = { 0, 0, 1 }, speed = 18000 } }
      assert.equal(expected, #enters(world:run()))
    end
  end)

  it("allow a press fit up to its interference", function()
    for allowed, expected in pairs { [0.012] = 0, [0.009] = 1 } do
      local world = graze.world { duration = 0.5, rate = 10 }
      world:spawn { name = "housing", mesh = bore }
      world:spawn { name = "pin", mesh = mesh.cylinder(10.01, 30), position = { 0, 0, 26 },
        motion = motion.linear { velocity = { 0, 0, -40 } } }
      world:allow("housing", "pin", { depth = allowed })
      assert.equal(expected, #enters(world:run()))
    end
  end)
end)

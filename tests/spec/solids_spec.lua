local graze = require "graze"
local shapes = require "support.shapes"
require "graze.busted"

local box, raises = graze.mesh.box, shapes.assert_raises
local ENGINE = "/usr/share/assimp/models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb"

local function without_top(mesh)
  local triangles = mesh:triangles()
  return graze.mesh.new { vertices = mesh:vertices(),
    triangles = { table.unpack(triangles, 1, #triangles * 5 // 6) } }
end

local function obj_of(...)
  local lines, base = {}, 0
  for _, part in ipairs { ... } do
    local v, t = part[1]:vertices(), part[1]:triangles()
    lines[#lines + 1] = part.name and "o " .. part.name or nil
    for i = 1, #v, 3 do
      lines[#lines + 1] = ("v %g %g %g"):format(v[i], v[i + 1], v[i + 2])
    end
    for i = 1, #t, 3 do
      local second = part.inward and 2 or 1
      lines[#lines + 1] = ("f %d %d %d"):format(base + t[i], base + t[i + second],
        base + t[i + 3 - second])
    end
    base = base + #v // 3
  end
  local name = os.tmpname()
  local file <close> = assert(io.open(name .. ".obj", "w"))
  file:write(table.concat(lines, "\n"), "\n"):flush()
  local mesh = graze.mesh.load(name .. ".obj")
  os.remove(name)
  os.remove(name .. ".obj")
  return mesh
end

local function holds_origin(mesh, scale)
  return graze.world {}:spawn { mesh = mesh, scale = scale }:contains { 0, 0, 0 }
end

describe("a nested shell", function()
  local outer, inner = box(4, 4, 4), box(1, 1, 1)

  it("follows its winding", function()
    assert.is_true(holds_origin(obj_of({ outer }, { inner })))
    assert.is_false(holds_origin(obj_of({ outer }, { inner, inward = true })))
    assert.is_false(holds_origin(obj_of({ outer, inward = true }, { inner })))
  end)

  it("unites with one of another object, at any scale", function()
    local mesh = obj_of({ outer, name = "a" }, { inner, name = "b", inward = true })
    assert.is_true(holds_origin(mesh) and holds_origin(mesh, 2))
  end)
end)

describe("a part in an open tray", function()
  local function run(solid, height)
    local world <close> = graze.world { duration = 1, rate = 10 }
    world:spawn { name = "tray", mesh = without_top(box(2, 2, 2)), solid = solid }
    world:spawn { name = "far", mesh = box(1, 1, 1), position = { 9, 0, 0 } }
    world:spawn { name = "part", mesh = box(0.2, 0.2, 0.2), position = { 0, 0, 3 },
      motion = graze.motion.move_to { position = { 0, 0, height or -0.5 }, duration = 1 } }
    return world:run()
  end

  it("is no contact, but an assertion of that cannot decide", function()
    local live = run()
    assert.same({}, live.events)
    for _, log in ipairs { live, require("graze.log").parse(table.concat(live:lines(), "\n")) } do
      local message = 'cannot decide this: "part" lay within "tray"'
      raises(message, function() assert.no_collisions(log) end)
      raises(message, function() assert.is_not.collides(log, "tray", "part") end)
      assert.is_not.collides(log, "tray", "part", { to = 0.3 })
      assert.is_not.collides(log, "tray", "far")
      assert.no_collisions(log, { except = { { "tray", "part" } } })
    end
  end)

  it("is settled by saying whether the tray is solid", function()
    assert.no_collisions(run(false))
    assert.equal("inside", run(true):first("tray", "part").kind)
  end)

  it("is in no doubt while it stays above", function()
    assert.no_collisions(run(nil, 1.2))
  end)
end)

describe("a nearly closed solid", function()
  it("keeps its caps as it deforms", function()
    local world = graze.world {}
    local pipe = world:spawn { mesh = without_top(box(1, 1, 1)), solid = true }
    assert.is_true(pipe:contains { 0, 0, 0.4 } and not pipe:contains { 0, 0, 1.4 })
    local vertices = pipe.mesh:vertices()
    for i = 3, #vertices, 3 do
      vertices[i] = 3 * vertices[i]
    end
    pipe:set_vertices(vertices)
    local peg = world:spawn { mesh = box(0.1, 0.1, 1), position = { 0, 0, 1.75 } }
    assert.is_true(pipe:contains { 0, 0, 1.4 })
    shapes.assert_near({ 0.25 }, { pipe:depth(peg) })
  end)

  it("has bounds that leave out the vertices that no triangle uses", function()
    local mesh = graze.mesh.new { vertices = { 9, 9, 9, 0, 0, 0, 1, 0, 0, 0, 1, 0 },
      triangles = { 2, 3, 4 } }
    assert.same({ { 0, 0, 0 }, { 1, 1, 0 } }, { mesh:bounds() })
    assert.same({ mesh:bounds() }, { graze.world {}:spawn { mesh = mesh }:bounds() })
  end)
end)

describe("allow with no depth", function()
  local function is_reported(make, sunk)
    local world = graze.world { duration = 0 }
    local rotation = graze.euler(360 * math.random(), 360 * math.random(), 0)
    local frame = world:spawn { position = { 1000, 1000, 0 }, rotation = rotation }
    local out = graze.world { duration = 0 }
    local function copy(mesh, z)
      local body = world:spawn { parent = frame, mesh = mesh, position = { 0, 0, z } }
      return out:spawn { mesh = graze.mesh.new(make(body:world_vertices(), mesh:triangles())) }
    end
    out:allow(copy(box(100, 100, 10), 0), copy(box(20, 20, 10), 10 - sunk))
    return #out:run().events > 0
  end

  it("forgives seven digits, and no more", function()
    local function printed(vertices, triangles)
      for i, value in ipairs(vertices) do
        vertices[i] = tonumber(("%e"):format(value))
      end
      return { vertices = vertices, triangles = triangles }
    end
    for _ = 1, 40 do
      assert.is_false(is_reported(printed, 0))
      assert.is_true(is_reported(printed, 0.005))
    end
  end)

  it("forgives both meshes' deflections", function()
    local function curved(vertices, triangles)
      return { vertices = vertices, triangles = triangles, deflection = 0.1 }
    end
    assert.is_false(is_reported(curved, 0.19))
    assert.is_true(is_reported(curved, 0.21))
  end)
end)

describe("the engine of assimp's test models #unsanitized", function()
  local function winding_number(v, t, p)
    local sum, x, y, z = 0, {}, {}, {}
    for i = 1, #v // 3 do
      local a, b, c = v[3 * i - 2] - p[1], v[3 * i - 1] - p[2], v[3 * i] - p[3]
      local length = math.sqrt(a * a + b * b + c * c)
      x[i], y[i], z[i] = a / length, b / length, c / length
    end
    for i = 1, #t, 3 do
      local a, b, c = t[i], t[i + 1], t[i + 2]
      sum = sum + math.atan(
        x[a] * (y[b] * z[c] - z[b] * y[c]) + y[a] * (z[b] * x[c] - x[b] * z[c])
          + z[a] * (x[b] * y[c] - y[b] * x[c]),
        1 + x[a] * (x[b] + x[c]) + y[a] * (y[b] + y[c]) + z[a] * (z[b] + z[c])
          + x[b] * x[c] + y[b] * y[c] + z[b] * z[c])
    end
    return sum / (2 * math.pi)
  end

  it("is all solid, and holds what its winding numbers say", function()
    local file <close> = io.open(ENGINE)
    if not file then
      return pending("assimp-testmodels is not installed")
    end
    local world = graze.world {}
    world:import(ENGINE)
    local within, seen = 0, {}
    for _, body in ipairs(world:bodies()) do
      local mesh = body.mesh
      if mesh and not mesh.closed and not seen[mesh.hash] then
        seen[mesh.hash] = true
        assert.is_true(body.solid, body.name)
        local v, t, low, high = body:world_vertices(), mesh:triangles(), body:bounds()
        for _ = 1, 12 do
          local point, vertex = {}, 3 * math.random(#v // 3) - 3
          for k = 1, 3 do
            point[k] = v[vertex + k] + 0.1 * (high[k] - low[k]) * (math.random() - 0.5)
          end
          local expected = math.abs(winding_number(v, t, point)) > 0.5
          assert.equal(expected, body:contains(point), body.name)
          within = within + (expected and 1 or 0)
        end
      end
    end
    assert.is_true(within > 30)
  end)

  -- Each rod is 20 wide, as is its place between the crank's webs. The file has the second from
  -- y = 10 to 30, where its place is from 8 to 28.
  it("has rods about equally deep on their crank, once the second is put in its place", function()
    local file <close> = io.open(ENGINE)
    if not file then
      return pending("assimp-testmodels is not installed")
    end
    local world = graze.world {}
    world:import(ENGINE)
    local crank = world:body("2CylinderEngine/body_22")
    local name = "2CylinderEngine/rod_123-699_0_Parts_1"
    local first, second = world:body(name), world:body(name .. "_2")
    assert.near(2, crank:depth(second), 0.002)

    local vertices = second:world_vertices()
    local moved = world:spawn { position = { 0, -2, 0 },
      mesh = graze.mesh.new { vertices = vertices, triangles = second.mesh:triangles() } }
    local in_web = { -53, 29.9, -24 }
    for _, body in ipairs { crank, second } do
      assert.near(1, math.abs(winding_number(body:world_vertices(), body.mesh:triangles(), in_web)),
        0.01)
    end
    -- What is left is the sag of the facets of a pin and its bore.
    assert.near(0.075, crank:depth(first), 0.025)
    assert.near(0.075, crank:depth(moved), 0.025)
  end)
end)

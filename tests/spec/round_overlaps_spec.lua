-- Creases of round unions and passing through round shapes, against closed forms.
local graze = require "graze"

local SEED = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1
local mesh = graze.mesh

local function between(low, high)
  return low + (high - low) * math.random()
end

local function turn()
  return graze.euler(between(0, 360), between(-90, 90), between(0, 360))
end

-- Two bodies, of which the second is given in a frame that is spun about the first one's Z axis.
local function place(host, guest)
  local world = graze.world { duration = 0 }
  host.name, host.rotation = "host", turn()
  local first = world:spawn(host)
  guest.name = "guest"
  guest.parent = world:spawn { parent = first, rotation = graze.euler(0, 0, between(0, 360)) }
  return world, first, world:spawn(guest)
end

local function is_reported(host, guest, allowed)
  local world <close> = place(host, guest)
  world:allow("host", "guest", { depth = allowed })
  return #world:run().events > 0
end

describe("beneath the crease of a round union (seed " .. SEED .. ")", function()
  local function check(union, guest, expected)
    local _ <close>, first, second = place({ mesh = union }, guest)
    assert.near(expected, first:depth(second), 1e-5)
    assert.is_true(is_reported({ mesh = union }, guest, expected - 2e-5))
    assert.is_false(is_reported({ mesh = union }, guest, expected + 2e-5))
  end

  it("depth is the distance to where two balls meet", function()
    math.randomseed(SEED)
    local ball = mesh.sphere(1)
    local union = mesh.merge { { ball, { 0, 0, 0.6 } }, { ball, { 0, 0, -0.6 } } }
    for _, sunk in ipairs { 0.001, 0.01, between(0.02, 0.5), between(0.02, 0.5) } do
      local blade = mesh.new { triangles = { 1, 2, 3 },
        vertices = { { 0.8 - sunk, 0, 0 }, { 2, 0.3, 0.1 }, { 2, -0.3, -0.1 } } }
      check(union, { mesh = blade }, sunk)
      check(union, { mesh = mesh.sphere(0.05), solid = false, position = { 0.8 - sunk, 0, 0 } },
        sunk + 0.05)
    end
  end)

  it("and to where a post meets a plate", function()
    math.randomseed(SEED)
    local union = mesh.merge { { mesh.cylinder(1, 4) }, { mesh.box(8, 8, 4), { 0, 0, -2 } } }
    for _ = 1, 4 do
      local inward, down = between(0.05, 0.3), between(0.05, 0.3)
      check(union, { mesh = mesh.sphere(0.02), solid = false, position = { 1 - inward, 0, -down } },
        math.sqrt(inward ^ 2 + down ^ 2) + 0.02)
    end
  end)
end)

describe("a large overlap with an unevenly scaled torus (seed " .. SEED .. ")", function()
  it("is as deep as that of fine polyhedra, #unsanitized", function()
    for round = 1, 6 do
      local depths = {}
      for i, options in ipairs { {}, { segments = 96 } } do
        math.randomseed(SEED * 1000 + round)
        local other = round % 2 == 0 and mesh.cone(0.8, 1.2, options) or mesh.sphere(0.7, options)
        local _ <close>, ring, body = place(
          { mesh = mesh.torus(0.8, 0.3, options), scale = { between(0.5, 0.9), 1.3, 1 } },
          { mesh = other, solid = false, position = { between(0.1, 0.5), 0, 0 },
            rotation = turn() })
        depths[i] = ring:depth(body)
      end
      assert.is_true(depths[1] > 0.05)
      assert.near(depths[2], depths[1], 2e-3)
    end
  end)
end)

describe("passing through (seed " .. SEED .. ")", function()
  it("begins where a sheet reaches the true middle of a rod or a ball", function()
    math.randomseed(SEED)
    for i = 1, 12 do
      local round = i % 2 == 0 and mesh.sphere(1) or mesh.cylinder(1, 6)
      for _, off in ipairs { -2e-4, 2e-4 } do
        -- Going to the axis gains 15% from here.
        local sheet = { mesh = mesh.sheet(9, 9), position = { 1 - 1 / 1.15 + off, 0, 0 },
          rotation = graze.euler(0, 90, 0) }
        assert.equal(off < 0, is_reported({ mesh = round }, sheet, 5))
      end
    end
  end)

  it("is seen at the true surface of a hollow ball, for parts smaller than its sag", function()
    math.randomseed(SEED)
    local size = 0.001
    for _, pellet in ipairs { { mesh.box(size, size, size), true }, { mesh.sphere(size / 2), true },
      { mesh.box(size, size, size), false }, { mesh.sheet(size, size), false } } do
      local function at(x)
        return is_reported({ mesh = mesh.sphere(1), solid = false },
          { mesh = pellet[1], solid = pellet[2], position = { x, 0, 0 } }, 0.1)
      end
      assert.is_true(at(1))
      assert.is_false(at(1 + 0.45 * size))
    end
  end)

  local knife = mesh.extrude({ { -0.05, 0 }, { 0.05, 0 }, { 0, 0.5 } }, 1)

  -- A body whose top is `dip` above z = 0.
  local function dipping(body, dip)
    local world <close> = graze.world {}
    body = { mesh = body.mesh, rotation = body.rotation, scale = body.scale }
    local _, top = world:spawn(body):bounds()
    body.position = { 0.1, 0.2, dip - top[3] }
    return body
  end

  it("is not a point, an edge or a ridge that dips into a sheet within its allowance", function()
    math.randomseed(SEED)
    for i = 1, 24 do
      local tilt = graze.euler(between(-20, 20), between(-20, 20), between(0, 360))
      local body = ({
        { mesh = mesh.cone(0.1, 1), rotation = tilt },
        { mesh = mesh.cone(0.1, 1, { segments = 12 }), rotation = tilt },
        { mesh = knife, rotation = graze.euler(between(70, 110), 0, between(0, 360)) },
        { mesh = mesh.torus(1, 0.5, { segments = 6, rings = 4 }), scale = { 1, 1, 2 },
          rotation = tilt },
      })[i % 4 + 1]
      local sheet = { mesh = mesh.sheet(9, 9) }
      assert.is_false(is_reported(sheet, dipping(body, 10 ^ between(-5, -2.1)), 0.01))
      assert.is_true(i % 4 == 3 or is_reported(sheet, dipping(body, between(0.1, 0.4)), 5))
    end
  end)

  it("is not two edges that nick each other, but is a point through a thin wall", function()
    local function nicks(dip, allowed)
      local edge = mesh.merge { { knife, { 0, 0, 0.5 }, graze.euler(-90, 0, 0) } }
      local world <close> = graze.world { duration = 0 }
      world:allow(world:spawn { mesh = edge },
        world:spawn(dipping({ mesh = knife, rotation = graze.euler(90, 0, 70) }, dip)),
        { depth = allowed })
      return #world:run().events > 0
    end
    assert.is_false(nicks(0.005, 0.01))
    assert.is_true(nicks(0.2, 5))
    local point = dipping({ mesh = mesh.cone(0.1, 1, { segments = 12 }) }, 0.003)
    assert.is_true(is_reported({ mesh = mesh.box(9, 9, 0.002) }, point, 0.01))
  end)

  it("is seen where a sheet cuts a slender or flattened round shape far from its core", function()
    math.randomseed(SEED)
    for _, body in ipairs {
      { mesh = mesh.cone(0.06, 1.3), rotation = graze.euler(0, 78, 0) },
      { mesh = mesh.sphere(1), scale = { 0.02, 0.02, 1 } },
      { mesh = mesh.cylinder(1, 0.4), scale = { 1, 0.1, 1 }, rotation = graze.euler(5, 90, 0) },
    } do
      for _ = 1, 4 do
        assert.is_true(is_reported({ mesh = mesh.sheet(9, 9) },
          dipping(body, between(0.08, 0.12) * (body.scale and 3 or 1)), 5))
      end
    end
  end)

  it("does not flicker as a sheet slides up a slender taper", function()
    math.randomseed(SEED)
    for _, radius in ipairs { 0.12, 0.15, 0.18, 0.21, 0.24 } do
      local world <close> = graze.world { rate = 200, duration = 1, continuous = false }
      world:spawn { name = "taper", mesh = mesh.cone(radius, 0.6, { segments = 5 }) }
      world:spawn { name = "sheet", mesh = mesh.sheet(2, 2, { segments = 9 }),
        position = { 0, 0, 0.2 }, rotation = graze.euler(between(0, 40), between(0, 40), 0),
        motion = graze.motion.linear { velocity = { 0.03, 0.02, 0.02 } } }
      world:allow("taper", "sheet", { depth = 1 })
      assert.is_true(#world:run().events <= 1)
    end
  end)
end)

describe("a hollow ring", function()
  it("meets a ball that goes through its tube once at each wall, in one step", function()
    local world <close> = graze.world { rate = 1, duration = 1 }
    world:spawn { name = "ring", mesh = mesh.torus(1, 0.3), solid = false }
    world:spawn { name = "ball", mesh = mesh.sphere(0.1), position = { 1, 0, -0.5 },
      motion = graze.motion.linear { velocity = { 0, 0, 1 } } }
    local spans = world:run():spans("ring", "ball")
    assert.equal(2, #spans)
    for i, from in ipairs { 0.1, 0.7 } do
      assert.near(from, spans[i].from, 1e-5)
      assert.near(from + 0.2, spans[i].to, 1e-5)
    end
  end)
end)

describe("a small part that goes right through a wall or a sheet #unsanitized", function()
  local hosts = {
    { mesh = mesh.sheet(2, 2) }, { mesh = mesh.box(2, 2, 0.01) },
    { mesh = mesh.sphere(3), solid = false, position = { 0, 0, -3 } },
  }
  local guests = {
    { mesh = mesh.box(0.03, 0.03, 0.03) }, { mesh = mesh.sheet(0.03, 0.03) },
    { mesh = mesh.box(0.03, 0.03, 0.03), solid = false },
  }

  local function times_of(host, guest, rate)
    local world <close> = graze.world { rate = rate, duration = 1 }
    guest.position, guest.rotation = { 0.21, 0.13, 0.2 }, graze.euler(25, 15, 40)
    guest.motion = graze.motion.linear { velocity = { 0, 0, -0.4 } }
    world:allow(world:spawn(host), world:spawn(guest), { depth = 0.5 })
    local times = {}
    for i, event in ipairs(world:run().events) do
      times[i] = event.impact_time or event.parting_time
    end
    return times
  end

  it("is reported once, at any rate, however much is allowed", function()
    for _, host in ipairs(hosts) do
      for _, guest in ipairs(guests) do
        local slow, usual = times_of(host, guest, 1), times_of(host, guest, 60)
        assert.same({ 2, 2 }, { #slow, #usual })
        assert.near(usual[1], slow[1], 1e-4)
        assert.near(usual[2], slow[2], 1e-4)
      end
    end
  end)

  it("takes as long through a large hollow ball as through a sheet", function()
    local ring = { mesh = mesh.torus(0.03, 0.005) }
    local flat, round = times_of(hosts[1], ring, 1), times_of(hosts[3], ring, 1)
    assert.equal(2, #round)
    assert.near(flat[2] - flat[1], round[2] - round[1], 0.015)
  end)
end)

describe("a thin part that slices another and backs out within a step", function()
  local function time_of(host, guest, rate)
    local world <close> = graze.world { rate = rate, duration = 1 }
    guest.motion = graze.motion.oscillate { amplitude = { -1.5, 0, 0 }, period = 2 }
    world:allow(world:spawn { mesh = host }, world:spawn(guest), { depth = 0.05 })
    return world:run().events[1].impact_time
  end

  it("is reported as it is at any other rate", function()
    for _, pair in ipairs {
      { mesh.box(1, 1, 0.02), { mesh = mesh.box(0.5, 0.01, 1), position = { 1.5, 0, -0.48 } } },
      { mesh.sheet(1, 1), { mesh = mesh.sheet(1, 1, { segments = 4 }), position = { 1.5, 0.5, 0 },
        rotation = graze.euler(0, 90, 0) } },
    } do
      assert.near(time_of(pair[1], pair[2], 100), time_of(pair[1], pair[2], 1), 1e-4)
    end
  end)
end)

describe("a sheet or a shim that slides into a solid edgewise", function()
  it("is reported when it passes its allowance, also along a ring of edges or a joint", function()
    local function stacked(part)
      return mesh.merge { { part, { 0, 0, 0.5 } }, { part, { 0, 0, -0.5 } } }
    end
    for _, host in ipairs { mesh.sphere(1, { segments = 24 }), stacked(mesh.box(2, 2, 1)),
      stacked(mesh.cylinder(1, 1)) } do
      for _, guest in ipairs { mesh.sheet(0.5, 0.5), mesh.box(0.5, 0.5, 0.002) } do
        local world <close> = graze.world { rate = 1, duration = 1 }
        world:allow(world:spawn { mesh = host }, world:spawn { mesh = guest,
          position = { 1.5, 0.1, 0 },
          motion = graze.motion.oscillate { amplitude = { -0.6, 0, 0 }, period = 1 },
        }, { depth = 0.05 })
        assert.near(1 / 12, world:run().events[1].impact_time, 1e-3)
      end
    end
  end)
end)

-- A nearly closed mesh against the sound one that it was cut from, right at its holes.
local graze = require "graze"
local shapes = require "support.shapes"
require "graze.busted"

local SEED = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1
local box, motion = graze.mesh.box, graze.motion

local function between(low, high)
  return low + (high - low) * math.random()
end

-- A pipe 2 long with walls of no thickness, and the rod that has its two ends as well.
local ROD = graze.mesh.cylinder(0.09, 2, { segments = 12 })
local PIPE = (function()
  local v, t, kept = ROD:vertices(), ROD:triangles(), {}
  for i = 1, #t, 3 do
    if v[3 * t[i]] ~= v[3 * t[i + 1]] or v[3 * t[i]] ~= v[3 * t[i + 2]] then
      table.move(t, i, i + 2, #kept + 1, kept)
    end
  end
  return graze.mesh.new { vertices = v, triangles = kept }
end)()

local PELLETS = { box(0.02, 0.03, 0.02), graze.mesh.sphere(0.015), graze.mesh.sheet(0.02, 0.02) }

local RULES = {
  function() end,
  function(world) world:allow("host", "pellet", { depth = 0.008 }) end,
  function(world) world:clearance("host", "pellet", 0.03) end,
}

-- A pellet flies down the host, or swings in and out of one end. The host may stretch meanwhile.
local function events_of(mesh, round, rate)
  math.randomseed(SEED * 1000 + round)
  local world <close> = graze.world { rate = rate, duration = 0.4 }
  local frame = world:spawn { rotation = graze.euler(between(0, 360), between(0, 90), 0) }
  local stretch = between(0.2, 1)
  world:spawn { name = "host", mesh = mesh, parent = frame,
    motion = motion.spin { axis = { 0, 0, 1 }, speed = between(0, 100) },
    deformer = round % 4 == 3 and graze.deform.custom {
      apply = function(t, x, y, z) return x, y, z * (1 + stretch * t) end } or nil }
  world:spawn { name = "pellet", mesh = PELLETS[round % 3 + 1], parent = frame,
    position = { between(-0.02, 0.02), between(-0.02, 0.02), 1.5 },
    rotation = graze.euler(between(0, 360), between(0, 90), 0),
    motion = round % 2 == 0 and motion.linear { velocity = { 0, 0, -between(20, 90) } }
      or motion.oscillate { amplitude = { 0, 0, 0.9 }, period = between(0.1, 0.19) } }
  RULES[round // 3 % 3 + 1](world)
  return world:run().events
end

local function time_of(event)
  return event.impact_time or event.parting_time or event.crossing_time
end

describe("a hole in a solid (seed " .. SEED .. ")", function()
  it("is entered and left when the sound mesh is, at any rate", function()
    for round = 0, 11 do
      local sound = events_of(ROD, round, 60)
      assert.is_true(#sound >= 2)
      for _, rate in ipairs { 5, 60 } do
        local holed, where = events_of(PIPE, round, rate), ("round %d, %d Hz"):format(round, rate)
        assert.equal(#sound, #holed, where)
        for i, event in ipairs(sound) do
          assert.equal(event.type, holed[i].type, where)
          assert.near(time_of(event), time_of(holed[i]), 1e-5, where)
        end
      end
    end
  end)

  it("gives an inside contact, with the point and normal of its cap", function()
    local world <close> = graze.world { rate = 1, duration = 1 }
    world:spawn { name = "pipe", mesh = PIPE }
    world:spawn { name = "pellet", mesh = box(0.02, 0.02, 0.02), position = { 0, 0, 2.01 },
      motion = motion.linear { velocity = { 0, 0, -10 } } }
    local enter = world:run().events[1]
    assert.equal("inside", enter.kind)
    shapes.assert_near({ 0.1, 1 }, { enter.impact_time, enter.point[3] }, 1e-8)
    shapes.assert_near({ 0, 0, 1 }, enter.normal)
  end)

  it("has the distances, depths and ray hits of the sound mesh", function()
    math.randomseed(SEED)
    local sound, holed = graze.world {}, graze.world {}
    local rod, pipe = sound:spawn { mesh = ROD }, holed:spawn { mesh = PIPE }
    for i = 1, 60 do
      local at = { between(-0.05, 0.05), between(-0.05, 0.05), between(0.97, 1.06) }
      local way = { between(-0.3, 0.3), between(-0.3, 0.3), at[3] > 1 and -1 or 1 }
      local expected, hit = sound:raycast(at, way), holed:raycast(at, way)
      shapes.assert_near(expected.point, hit.point)
      shapes.assert_near(expected.normal, hit.normal)
      assert.is_true(hit.triangle <= #PIPE:triangles() // 3)

      local def = { mesh = i % 4 == 0 and PIPE or PELLETS[i % 4], position = at,
        scale = i % 4 == 0 and 0.1 or 1, rotation = graze.euler(between(0, 20), 0, 0) }
      local other = holed:spawn(def)
      def.mesh = def.mesh == PIPE and ROD or def.mesh
      local twin = sound:spawn(def)
      assert.near(rod:distance(twin), pipe:distance(other), 1e-9)
      assert.near(rod:depth(twin), pipe:depth(other), 1e-6)
      sound:remove(twin)
      holed:remove(other)
    end
  end)
end)

describe("a part that passes through an open tray within one step", function()
  local function run(lowest)
    local triangles = shapes.cube:triangles()
    local world <close> = graze.world { rate = 1, duration = 1 }
    world:spawn { name = "tray", mesh = graze.mesh.new { vertices = shapes.cube:vertices(),
      triangles = { table.unpack(triangles, 1, 30) } } }
    world:spawn { name = "part", mesh = box(0.1, 0.1, 0.1), position = { 0, 0, 40 },
      motion = motion.oscillate { amplitude = { 0, 0, 40 - lowest }, period = 1 } }
    return world:run()
  end

  it("leaves an assertion undecided, unless it stays above", function()
    shapes.assert_raises("cannot decide", function() assert.no_collisions(run(0.3)) end)
    assert.no_collisions(run(0.6))
  end)
end)

describe("a body that is hidden as a point", function()
  it("is at no distance, has no depth, and stops no ray", function()
    local world <close> = graze.world {}
    local hidden, around = shapes.add_cube(world, "hidden", 0), shapes.add_cube(world, "around", 0)
    shapes.add_cube(world, "far", 3)
    local vertices = shapes.cube:vertices()
    for i = 1, #vertices do
      vertices[i] = 0
    end
    hidden:set_vertices(vertices)
    assert.same({ math.huge }, { hidden:distance(around) })
    assert.equal(0, around:depth(hidden))
    assert.is_false(hidden:contains { 0, 0, 0 })
    assert.equal(2, (world:distance({ "hidden", "around" }, "far")))
    shapes.assert_raises("no pair to measure", function() world:distance("hidden", "far") end)
    assert.equal(around, world:raycast({ -0.25, 0, 0 }, { 1, 0, 0 }).body)
  end)
end)

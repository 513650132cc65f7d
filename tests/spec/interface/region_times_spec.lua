-- Pairs of regions are judged at every moment, by worlds, blocks and checks of paths alike.
local graze = require "graze"
require "graze.busted"

local box = graze.mesh.box

local HEAD = { mesh = box(0.2, 0.2, 0.2), position = { 0, 0, 1.65 } }
local TORSO = { mesh = box(0.4, 0.2, 0.6), position = { 0, 0, 1.2 } }

local function triangles(first, last)
  local list = {}
  for triangle = first, last do
    list[#list + 1] = triangle
  end
  return list
end

-- A belt cuts the torso throughout, while a hand darts at the head or through it. `kind` says whose
-- they are: the body's own, or those of a second one, which is rigid or deforms.
local function darting_world(case, options)
  options.duration = 1
  local world = graze.world(options)
  local parts = {
    { mesh = box(0.42, 0.1, 0.05), position = { 0, 0, 1 } },
    { mesh = box(0.05, 0.05, 0.05), position = { 0.6, case.y, 1.65 + case.z } },
  }
  local function dart(t, x, y, z)
    local phase = (t - case.start) / case.length
    local share = phase > 0 and phase < 1 and (4 * phase * (1 - phase)) ^ 2 or 0
    return z > 1.4 and x > 0.4 and x - case.reach * share or x, y, z
  end
  local regions = { belt = triangles(1, 12), hand = triangles(13, 24) }
  if case.kind == "own" then
    parts[3], parts[4], regions.head, regions.torso =
      HEAD, TORSO, triangles(25, 36), triangles(37, 48)
  else
    world:spawn { name = "bust", mesh = graze.mesh.merge { HEAD, TORSO } }
      :set { regions = { head = triangles(1, 12), torso = triangles(13, 24) } }
  end
  local hero = { name = "hero", self_collision = case.kind == "own", deformer = dart }
  if case.kind == "rigid" then -- the belt is a long rail, which slides through the torso
    parts[1].mesh, hero.deformer = box(4, 0.1, 0.05), nil
    hero.motion = function(t) return { dart(t, 1, 0, 2) - 1, 0, 0 } end
  end
  hero.mesh = graze.mesh.merge(parts)
  world:spawn(hero):set { regions = regions }
  local other = case.kind == "own" and "hero" or "bust"
  if case.rule ~= "none" then
    world:ignore("hero@belt", other .. "@torso")
  end
  if case.rule == "depth" then
    world:allow("hero@hand", other .. "@head", { depth = case.depth })
  end
  return world, other .. "@head"
end

local function times_of(case, options)
  local world, head = darting_world(case, options)
  local log, times = world:run(), {}
  for _, event in ipairs(log:find { a = "hero@hand", b = head }) do
    times[#times + 1] = event.type ~= "spread"
      and (event.impact_time or event.parting_time or event.time) or nil
  end
  return times, log
end

describe("a pair of regions", function()
  it("meets at the same times at any rate, and as dense sampling finds #unsanitized", function()
    local seed, met = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1, 0
    math.randomseed(seed)
    for round = 0, 8 do
      local case = {
        kind = ({ "own", "rigid", "deforming" })[round % 3 + 1],
        rule = ({ "none", "ignore", "depth" })[round // 3 + 1],
        y = 0.1 * math.random() - 0.05, z = 0.06 * math.random(),
        depth = 0.005 + 0.01 * math.random(),
        start = 0.42 + 0.02 * math.random(), length = 0.1 + 0.05 * math.random(),
        reach = 0.5 + 0.4 * math.random(),
      }
      local where = ("seed %d, %s under %s"):format(seed, case.kind, case.rule)
      local dense = times_of(case, { rate = 1000, continuous = false })
      local slow, log = times_of(case, { rate = 5 })
      assert.equal(#dense, #slow, where)
      for i, time in ipairs(slow) do
        assert.near(dense[i] - 0.0005, time, 0.00051, where)
      end
      for _, rate in ipairs { 60, 600 } do
        local times, other = times_of(case, { rate = rate })
        assert.equal(#slow, #times, where)
        for i, time in ipairs(times) do
          assert.near(slow[i], time, 2e-5, where)
        end
        assert.equal(#log.events, #other.events, where)
        for i, event in ipairs(other.events) do
          assert.equal(log.events[i].type, event.type, where)
          assert.near(log.events[i].impact_time or 0, event.impact_time or 0, 2e-5, where)
        end
      end
      met = met + #slow
    end
    assert.truthy(met >= 18)
  end)

  it("meets a ball at its true surface, while another touches it already", function()
    local world, cube = graze.world { rate = 2, duration = 1 }, box(1, 1, 1)
    world:spawn {
      name = "pair",
      mesh = graze.mesh.merge { { mesh = cube }, { mesh = cube, position = { 2, 0, 0 } } },
    }:set { regions = "shells" }
    world:spawn {
      name = "ball", mesh = graze.mesh.sphere(0.8), position = { -2, 0, 0.9 },
      motion = graze.motion.linear { velocity = { 6, 0, 0 } },
    }
    local hit = world:run():first("pair@shell2", "ball")
    assert.near((3.5 - math.sqrt(0.8 ^ 2 - 0.4 ^ 2)) / 6, hit.impact_time, 1e-5)
  end)

  it("brushes a ball short of its facets, while another lies in it", function()
    for _, case in ipairs { { 1 }, { 7 }, { 200 }, { 1, 1e-4 }, { 7, 1e-4 }, { 1, 3e-4 } } do
      local world, allowed = graze.world { rate = case[1], duration = 1 }, case[2]
      local depth = allowed and 2e-4 or 2e-5
      world:spawn {
        name = "pair",
        mesh = graze.mesh.merge {
          { mesh = box(20, 0.1, 0.1) },
          { mesh = box(0.002, 0.002, 0.1), position = { 0, 0, 1.05 - depth } },
        },
      }:set { regions = "shells" }
      world:spawn {
        name = "ball", mesh = graze.mesh.sphere(1),
        position = { -2.6, 0, 0 }, rotation = graze.axis_angle({ 1, 0, 0 }, 6),
        motion = graze.motion.linear { velocity = { 6, 0, 0 } },
      }
      if allowed then
        world:allow("pair@shell2", "ball", { depth = allowed })
      end
      local events = world:run():find { a = "pair@shell2", b = "ball" }
      local past = depth - (allowed or 0)
      assert.equal(past > 0 and 2 or 0, #events)
      if events[1] then
        local half = 0.001 + math.sqrt(1 - (1 - past) ^ 2)
        assert.near((2.6 - half) / 6, events[1].impact_time, allowed and 3e-4 or 1e-5)
        assert.near((2.6 + half) / 6, events[2].parting_time, 3e-4) -- it grazes
      end
    end
  end)

  it("is only as deep as the hem of a leaning sheet that dips into a block", function()
    for turn = 1, 100 do
      local world <close> = graze.world {}
      local frame = world:spawn { rotation = graze.euler(31 * turn, 17 * turn, 7 * turn) }
      local cape = { mesh = graze.mesh.sheet(0.2, 0.2, { segments = 2 }),
        rotation = graze.euler(20 + turn / 2, 1, 0) }
      local probe = world:spawn(cape)
      cape.parent, cape.position = frame, { 0.002 * turn, 0, -probe:bounds()[3] - 0.001 }
      world:remove(probe)
      cape = world:spawn(cape)
      cape:set { regions = { hem = { 1 } } }
      local block = world:spawn { parent = frame, mesh = box(2, 2, 1), position = { 0, 0, -0.5 } }
      assert.near(0.001, cape:contact(block):regions()[1].depth, 5e-4)
    end
  end)

  it("is beneath the true surface of a ball that has several", function()
    for turn = 1, 5 do
      local world <close> = graze.world { rate = 1, duration = 0.5 }
      world:spawn { name = "tank", mesh = graze.mesh.sphere(1), rotation = graze.euler(4, turn, 5) }
        :set { regions = { hatch = { 1 } } }
      world:spawn {
        name = "lamp", mesh = graze.mesh.sphere(0.05), solid = false, position = { 0, 0, 1.05 },
        motion = graze.motion.linear { velocity = { 0, 0, -0.04 } },
      }
      world:allow("lamp", "tank@*", { depth = 0.016 })
      assert.near(0.4, world:run():first("lamp", "tank").impact_time, 1e-3)
    end
  end)

  it("gets into a solid through a capped hole, and touches no triangle", function()
    -- A tube is open at x = 0. A rail slides through its wall, and a finger darts 0.05 into it.
    local whole, kept = box(2, 0.2, 0.2), {}
    local corners, vertices = whole:triangles(), whole:vertices()
    for i = 1, #corners, 3 do
      local x = 0
      for k = 0, 2 do
        x = x + vertices[3 * corners[i + k] - 2]
      end
      table.move(corners, i, x > -3 and i + 2 or 0, #kept + 1, kept)
    end
    local tube = { mesh = graze.mesh.new { vertices = vertices, triangles = kept },
      position = { 1, 0, 0 } }
    local rail = { mesh = box(9, 0.02, 0.02), position = { 0, 0.1, 0 } }
    local finger = { mesh = box(0.4, 0.04, 0.04), position = { -0.15, 0, 0 } }
    local function dart(t) return -4 * (t - 0.45) ^ 2 end
    for _, case in ipairs { { 1 }, { 3 }, { 200 }, { 1, 0.02 }, { 200, 0.02 }, { 1, 0.06 },
      { 1, 0.02, own = true }, { 200, 0.02, own = true } } do
      local world, depth = graze.world { rate = case[1], duration = 1 }, case[2]
      if case.own then
        world:spawn {
          name = "hand", mesh = graze.mesh.merge { rail, finger, tube }, self_collision = true,
          deformer = function(t, x, y, z) return math.abs(y) < 0.05 and x + dart(t) or x, y, z end,
        }
      else
        world:spawn { name = "hand", mesh = graze.mesh.merge { rail, finger },
          motion = function(t) return { dart(t), 0, 0 } end }:set { regions = "shells" }
        world:spawn { name = "tube", mesh = graze.mesh.merge { tube } }
      end
      local other = case.own and "hand@shell3" or "tube"
      if depth then
        world:ignore("hand@shell1", other)
        world:allow("hand@shell2", other, { depth = depth })
      end
      local events = world:run():find { a = "hand@shell2", b = other }
      assert.equal(depth == 0.06 and 0 or 2, #events)
      if events[1] then
        local half = math.sqrt((0.05 - (depth or 0)) / 4)
        assert.near(0.45 - half, events[1].impact_time, 1e-3)
        assert.near(0.45 + half, events[2].parting_time, 1e-3)
      end
    end
  end)

  it("has the depth of a point that passes briefly beneath it, at any rate", function()
    -- A pin leans into a slab, and slides along. Its tip passes under an uncrossed strip.
    local even = box(2, 2, 1, { segments = 10 })
    local vertices = even:vertices()
    for i = 1, #vertices, 3 do
      vertices[i] = math.abs(vertices[i] - 0.2) < 0.01 and 0.002 or vertices[i]
    end
    local slab = graze.mesh.new { vertices = vertices, triangles = even:triangles() }
    for _, rate in ipairs { 1, 3, 50 } do
      local world = graze.world { rate = rate, duration = 1 }
      world:spawn { name = "slab", mesh = slab, position = { 0, 0, -0.5 } }
        :set { regions = { strip = { min = { 0, -0.6, 0.4 }, max = { 0.002, -0.4, 0.6 } } } }
      world:spawn {
        name = "pin", mesh = box(0.001, 1, 0.001), rotation = graze.axis_angle({ 1, 0, 0 }, 17),
        position = { -0.13, 0, 0 }, motion = graze.motion.linear { velocity = { 0.3, 0, 0 } },
      }
      world:allow("pin", "slab@rest", { depth = 0.9 })
      world:allow("pin", "slab@strip", { depth = 0.1 })
      local events = world:run():find { a = "pin", b = "slab@strip" }
      assert.equal(2, #events)
      assert.near(0.1295 / 0.3, events[1].impact_time, 0.002)
      assert.near(0.1325 / 0.3, events[2].parting_time, 0.002)
    end
  end)

  it("has a peak that lies within a large triangle", function()
    math.randomseed(tonumber(os.getenv("GRAZE_TEST_SEED")) or 1)
    local ring, foil = graze.mesh.torus(1, 0.3, { segments = 12, rings = 7 }), box(40, 40, 1e-4)
    for _ = 1, 20 do
      local world = graze.world {}
      local plate = { mesh = foil, position = { 9, -7, 0.4 * math.random() - 0.2 } }
      local turn = graze.euler(60 * math.random(), 60 * math.random(), 0)
      local solid = world:spawn { mesh = ring, rotation = turn }
      local rigid = world:spawn(plate)
      local depth = solid:depth(rigid)
      rigid:set_vertices(foil:vertices()) -- so that its regions are not given that depth
      assert.near(depth, world:contacts()[1]:regions()[1].depth, 0.002 * depth + 4e-4)
    end
  end)

  it("has a peak that lies within a large triangle, through a sheet", function()
    local world = graze.world {}
    local cloth = graze.mesh.sheet(4, 2, { segments = 40, rings = 20 })
    local vertices = cloth:vertices()
    for i = 1, #vertices, 3 do -- two domes of radius 0.6
      local squared = (math.abs(vertices[i]) - 1) ^ 2 + vertices[i + 1] ^ 2
      vertices[i + 2] = math.sqrt(math.max(0.36 - squared, 0))
    end
    world:spawn { mesh = cloth }:set_vertices(vertices)
    world:spawn { mesh = box(40, 40, 1e-4), position = { 9, -7, 0.4 } }
    assert.near(0.2, world:contacts()[1]:regions()[1].depth, 0.005)
  end)

  it("has its greatest depth between steps", function()
    for _, kind in ipairs { "own", "rigid" } do
      local case =
        { kind = kind, rule = "none", y = 0, z = 0, start = 0.43, length = 0.13, reach = 0.51 }
      local _, log = times_of(case, { rate = 5, depths = true })
      local hit = log:first("hero@hand", kind == "own" and "hero@head" or "bust@head")
      assert.near(0.035, hit.depth, 0.0005)
      assert.near(0.495, hit.deepest_time, 0.003)
    end
  end)
end)

describe("rules about regions", function()
  -- A fork's long tine stands in a wall, and its short one is 0.5 from it.
  local function add_wall(world, fork)
    fork:set { regions = { long = triangles(1, 12), short = triangles(13, 24) } }
    world:spawn { name = "wall", mesh = box(1, 4, 4), position = { 1.5, 0, 0 } }
    world:ignore(fork.name .. "@long", "wall")
  end
  local function fork_mesh()
    return graze.mesh.merge {
      { mesh = box(2.4, 0.1, 0.1), position = { 0, 0.3, 0 } }, { mesh = box(1, 0.1, 0.1) },
    }
  end

  it("let a block pass what they ignore, and hold the rest", function()
    local world = graze.world { rate = 3, duration = 1 }
    local push = graze.motion.linear { velocity = { 2, 0, 0 } }
    local fork = world:spawn { name = "fork", mesh = fork_mesh(), motion = push }
    add_wall(world, fork)
    world:block("fork", "wall")
    local log = world:run()
    assert.equal(1, #log.events)
    assert.same({ "enter", "short" }, { log.events[1].type, log.events[1].region_a })
    assert.near(0.25, log.events[1].impact_time, 1e-6)
    fork:set_motion(push)
    world:run { to = 2 }
    assert.near(0.5, fork:pose()[1], 1e-4)
  end)

  it("are heeded by checks of poses and paths", function()
    local folder <close> = require("support.shell").folder { ["slide.urdf"] = [[
      <robot name="slide"><link name="car"/>
        <link name="base"><collision><origin xyz="0 9 0"/>
          <geometry><box size="1 1 1"/></geometry></collision></link>
        <joint name="x" type="prismatic"><parent link="base"/><child link="car"/>
          <axis xyz="1 0 0"/><limit lower="-9" upper="9" effort="1" velocity="1"/></joint>
      </robot>]] }
    local world = graze.world {}
    local slide = world:import(folder:file("slide.urdf"))
    add_wall(world, world:spawn { name = "fork", mesh = fork_mesh(), parent = slide.parts.car })
    local hits = slide:check_poses({ "x" }, { 0, 0.4, 0.6 })
    assert.same({ false, false, true }, { hits[1], hits[2], hits[3] ~= false })
    hits = slide:check_paths({ "x" }, { -1, 0.4, 0, 5 }, { first = true })
    assert.is_false(hits[1])
    assert.near(0.1, hits[2].fraction, 1e-6)
    world:allow("fork@short", "wall", { depth = 0.2 })
    assert.is_false(slide:check_poses({ "x" }, { 0.6 })[1])
    assert.near(0.14, slide:check_paths({ "x" }, { 0, 5 }, { first = true })[1].fraction, 1e-5)
  end)

  it("stay quiet while a fitted pair turns, slides or lands in its window", function()
    local world = graze.world { rate = 7, duration = 1 }
    local turn = { axis = { 1, 2, 3 }, speed = 200 }
    local fork = world:spawn { name = "fork", mesh = fork_mesh(), motion = graze.motion.spin(turn) }
    fork:set { regions = "shells" }
    world:spawn { mesh = box(1, 1, 1), position = { 0, 0, 0.55 }, motion = function(t)
      local rotation = graze.axis_angle(turn.axis, turn.speed * t)
      return graze.rotate(rotation, { 0.1 * t, 0, 0.53 }), rotation
    end }:set_pose { 0, 0, 0.53 }
    world:allow_present()
    local foot = world:spawn {
      name = "foot", mesh = fork_mesh(), position = { 9, 0, 1.05 },
      motion = graze.motion.move_to { position = { 9, 0, 0.05 }, duration = 0.3, ease = "linear" },
    }
    foot:set { regions = "shells" }
    world:spawn { name = "floor", mesh = box(4, 4, 1), position = { 9, 0, -0.5 } }
    world:ignore("foot@shell1", "floor")
    world:allow("foot@shell2", "floor", { from = 0.3 })
    assert.same({}, world:run().events)
  end)

  it("allow no region to pass right through", function()
    local world = graze.world { rate = 2, duration = 1 }
    local fork = world:spawn {
      name = "fork", mesh = fork_mesh(), motion = graze.motion.linear { velocity = { 0, 0, 2 } },
    }
    fork:set { regions = "shells" }
    world:spawn { name = "foil", mesh = box(4, 4, 0.01), position = { 0, 0, 0.5 } }
    world:allow("fork@shell*", "foil", { depth = 1 })
    assert.collides(world:run(), "fork", "foil")
  end)
end)

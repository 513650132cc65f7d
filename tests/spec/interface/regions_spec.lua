-- Regions, allow_present, and depths in logs.
local diff = require "graze.log.diff"
local golden = require "graze.testing.golden"
local graze = require "graze"
local watched = require "graze.log.watched"
require "graze.busted"

local box = graze.mesh.box

-- A belt cuts the torso. The hand, 0.05 wide, goes `reach` a second towards the head, 0.2 wide.
local function hero_world(reach, options, unnamed)
  options = options or {}
  options.rate, options.duration = 20, 1
  local world = graze.world(options)
  local hero = world:spawn {
    name = "hero", self_collision = true,
    mesh = graze.mesh.merge {
      { mesh = box(0.4, 0.2, 0.6), position = { 0, 0, 1.2 } },
      { mesh = box(0.42, 0.1, 0.05), position = { 0, 0, 1 } },
      { mesh = box(0.2, 0.2, 0.2), position = { 0, 0, 1.65 } },
      { mesh = box(0.05, 0.05, 0.05), position = { 0.6, 0, 1.65 } },
    },
    deformer = function(t, x, y, z) return x > 0.4 and x - reach * t or x, y, z end,
  }
  local belt = {}
  for triangle = 13, 24 do
    belt[#belt + 1] = triangle
  end
  hero:set { regions = not unnamed and {
    belt = belt, head = { center = { 0, 0, 1.65 }, radius = 0.14 },
    hand = { min = { 0.5, -math.huge, 0 }, max = { math.huge, 1, 2 } },
  } or nil }
  return world, hero
end

local function types_of(log)
  local types = {}
  for i, event in ipairs(log.events) do
    types[i] = event.type
  end
  return table.concat(types, " ")
end

local function saved(log)
  return graze.log.parse(table.concat(log:lines(), "\n"))
end

describe("a body that already crosses itself", function()
  it("logs a spread when its hand reaches its head, by shells if nothing is named", function()
    local clean, clipping = hero_world(0.1, {}, true):run(), hero_world(0.51, {}, true):run()
    assert.equal("enter", types_of(clean))
    assert.equal("enter spread", types_of(clipping))
    local spread = clipping.events[2]
    assert.same({ "shell3", "shell4", 0.95 }, { spread.region_a, spread.region_b, spread.time })
    assert.truthy(diff.events(graze.log.parse(golden.text(clean)), clipping))
    assert.is_nil(diff.events(graze.log.parse(golden.text(clipping)), clipping))
  end)

  it("answers assertions by region, from a saved log too", function()
    local live = hero_world(0.51):run()
    for _, log in ipairs { live, saved(live) } do
      assert.collides(log, "hero@hand", "hero@head", { at = 0.95 })
      assert.collides(log, "hero@b*", "hero", { at = 0 })
      assert.is_not.collides(log, "hero@hand", "hero@belt")
      assert.equal("hand", log:first("hero@hand", "hero").region_a)
      assert.is_not.no_collisions(log, { except = { { "hero@belt", "hero" } } })
      assert.no_collisions(log, { except = { { "hero@belt", "hero" }, { "hero@hand", "hero" } } })
      assert.error_matches(function() log:first("hero@headd", "hero") end, 'did you mean "head"')
    end
  end)

  it("is quiet under allow, up to its depth", function()
    for depth, expected in pairs { [math.huge] = "", [0.2] = "", [0.001] = "enter spread" } do
      local world = hero_world(0.51)
      world:allow("hero", "hero", { depth = depth })
      assert.equal(expected, types_of(world:run()))
    end
  end)

  it("is quiet under allow_present until something new meets, for handlers too", function()
    local world, calls = hero_world(0.51, { depths = true }), {}
    world:allow_present { margin = 0.001 }
    assert.same({}, world:contacts())
    world:on("enter", function(event) calls[#calls + 1] = event.time end)
    world:on("enter", "hero@hand", "hero@head", function(event)
      calls[#calls + 1] = event.region_a .. " " .. #event:regions()
    end)
    local log = world:run()
    assert.equal("enter", types_of(log))
    assert.same({ 0.95, "hand 2" }, calls)
    assert.near(0.035, log.events[1].depth, 1e-9)
    assert.equal(1, log.events[1].deepest_time)
  end)

  it("takes flush faces that rounding keeps apart for touching, under allow_present", function()
    for turn = 1, 12 do
      local world <close> = graze.world { rate = 5, duration = 1 }
      local frame = world:spawn { rotation = graze.euler(31 * turn, 17 * turn, 7 * turn) }
      local stack = {}
      for i = 1, 6 do
        local position = { 0, 0, i / 10 }
        stack[i] = world:spawn { parent = frame, mesh = box(1, 1, 0.1), position = position }
      end
      local lid = world:spawn { parent = frame, mesh = box(1, 1, 0.1), position = { 0, 0, 0.701 } }
      world:allow_present()
      for i, body in ipairs(stack) do
        body:set_motion(graze.motion.linear { velocity = { 0.1 * i, 0, 0 } })
      end
      lid:set_motion(graze.motion.move_to { position = { 0, 0, 0.7 }, duration = 0.5 })
      for _, event in ipairs(world:run().events) do
        assert.same({ stack[6].name, lid.name }, { event.a, event.b })
      end
      assert.truthy(world.log:first(lid, stack[6]))
    end
  end)

  it("heeds an ignore of two regions, and then cannot decide about them", function()
    local world = hero_world(0.51)
    world:ignore("hero@hand", "hero@head")
    local log = world:run()
    assert.equal("enter", types_of(log))
    assert.error_matches(function() assert.is_not.collides(log, "hero@hand", "hero@head") end,
      "was ignored")
  end)

  it("does not match its golden under a looser rule, even one that changes no event", function()
    local function run(add_rules)
      local world = hero_world(0.1)
      world:allow("hero@belt", "hero", { depth = 0.5 })
      add_rules(world)
      return world:run()
    end
    local stored = graze.log.parse(golden.text(run(function() end)))
    for loss, add_rules in pairs {
      ['"hero@hand" and "hero@head" are ignored from 0 s'] = function(world)
        world:ignore("hero@hand", "hero@head")
      end,
      ['"hero@belt" and "hero@head" are allowed a depth of 0.6 from 0.5 s'] = function(world)
        world:allow("hero@belt", "hero@head", { depth = 0.6, from = 0.5 })
      end,
      ['"hero@hand" and itself are allowed a depth of 0.1 from 0 s'] = function(world)
        world:allow("hero", "hero", { depth = 0.1 })
      end,
    } do
      assert.equal(loss, watched(stored, run(add_rules)))
    end
    assert.is_nil(watched(stored, run(function(world)
      world:allow("hero@head", "hero@b*", { depth = 0.4 })
      world:ignore("hero@hand", "hero@head", { from = 2 })
    end)))
  end)

  it("refuses regions that make no sense", function()
    local world, hero = hero_world(0)
    for message, call in pairs {
      ['did you mean "hand"'] = function() world:allow("hero@hnad", "hero") end,
      ["whole bodies"] = function() world:clearance("hero@hand", "hero", 1) end,
      ["no triangle"] = function()
        hero:set { regions = { a = { center = { 9, 9, 9 }, radius = 1 } } }
      end,
      ["both have triangle 2"] = function() hero:set { regions = { a = { 1, 2 }, b = { 2 } } } end,
      ["from 1 to 48"] = function() hero:set { regions = { a = { 49 } } } end,
    } do
      assert.matches(message, select(2, pcall(call)), 1, true)
    end
  end)
end)

describe("a region's depth", function()
  it("is that of a ball's lowest vertex in a slab, at any turn", function()
    local seed = 19
    math.randomseed(seed)
    for round = 1, 20 do
      local world = graze.world {}
      local sink = 0.05 + 0.3 * math.random()
      local slab = world:spawn { mesh = box(6, 6, 2), position = { 0, 0, -1 } }
      local ball = world:spawn {
        mesh = graze.mesh.sphere(0.5, { segments = 12 }), position = { 0, 0, 0.5 - sink },
        rotation = graze.euler(360 * math.random(), 360 * math.random(), 0),
        deformer = function(_, x, y, z) return x * 1.01, y, z end,
      }
      world:step()
      local found = ball:contact(slab):regions()[1]
      local where = ("seed %d, round %d"):format(seed, round)
      assert.near(-ball:bounds()[3], found.depth, 1e-9, where)
      assert.equal("a", found.enters, where)
    end
  end)

  it("is found for a blade that has no vertex inside, and through a sheet", function()
    local world = graze.world {}
    local bend = function(_, x, y, z) return x, y * 1.0001, z end
    local blade = world:spawn { mesh = box(3, 0.02, 0.002), deformer = bend }
    local block = world:spawn { mesh = box(0.4, 0.4, 0.4), position = { -1, 0, 0 } }
    local cape = world:spawn {
      mesh = graze.mesh.sheet(1, 1), position = { 1.25, 0.1, 0.2 },
      rotation = graze.euler(0, 90, 0),
    }
    world:step()
    assert.near(0.2, blade:contact(block):regions()[1].depth, 0.004)
    assert.near(0.25, blade:contact(cape):regions()[1].depth, 1e-6)
  end)

  it("is nil once the body has changed shape", function()
    local world, hero = hero_world(0.6)
    world:run { to = 0.8 }
    local contact = hero:contact(hero)
    assert.equal(2, #contact:regions())
    world:step()
    assert.is_nil(contact:regions()[1].depth)
  end)
end)

describe("a skin", function()
  it("has a region for each bone", function()
    local world = graze.world { rate = 10, depths = true }
    local hero = world:import("scenes/assets/character.glb", { name = "h", self_collision = true })
    world:allow_present()
    hero:play("salute")
    local hit = world:run { to = 1 }:first("h/skin", "h/skin@head")
    assert.truthy(hero.parts[hit.region_a] and hit.depth > 0.01)
  end)
end)

describe("a crash", function()
  it("is told pair by pair, however often each met", function()
    local world = graze.world { duration = 4 }
    world:spawn { name = "anvil", mesh = box(1, 1, 1) }
    world:spawn {
      name = "hammer", mesh = box(1, 1, 1), position = { 0, 0, 1.5 },
      motion = graze.motion.oscillate { amplitude = { 0, 0, 1 }, period = 1 },
    }
    local log = world:run()
    assert.error_matches(function() assert.no_collisions(log) end,
      'there were 4: "anvil" and "hammer" at 0.58%d* s %(and 3 more times, to 3.58')
  end)
end)

describe("depths", function()
  local function plate_world(sink, options)
    local world = graze.world(options or { duration = 0 })
    world:spawn { name = "plate", mesh = box(100, 100, 40) }
    return world, world:spawn {
      name = "bracket@2", mesh = box(30, 30, 30), position = { 0, 0, 35 - sink },
    }
  end

  it("of the first contacts are in a golden, and must match to 5%", function()
    local function differs(old, new)
      return diff.events(graze.log.parse(golden.text(plate_world(old):run())),
        saved(plate_world(new):run())) ~= nil
    end
    assert.same({ true, true, false, false, true },
      { differs(0, 15), differs(10, 10.6), differs(10, 10.4), differs(0, 1e-7), differs(10, 0) })
  end)

  it("are each contact's greatest, with depths = true", function()
    local world, bracket = plate_world(-1, { duration = 1, rate = 8, depths = true })
    bracket:set_motion(graze.motion.oscillate { amplitude = { 0, 0, -5 }, period = 1 })
    local enter = saved(world:run()):first("plate", "bracket@2")
    assert.near(4, enter.depth, 1e-6)
    assert.equal(0.25, enter.deepest_time)
  end)

  it("are allowed as drawn, even right through, and no further", function()
    local world, bracket = plate_world(3, { duration = 1, rate = 10 })
    world:spawn { name = "pin", mesh = box(2, 2, 90), position = { 40, 0, 0 } }
    world:allow_present { margin = 1 }
    bracket:set_motion(graze.motion.linear { velocity = { 0, 0, -2 } })
    local log = world:run()
    assert.equal("enter", types_of(log))
    assert.touches(log, "plate", "pin")
    assert.collides(log, "plate", "bracket@2", { at = 0.5, within = 0.01 })
  end)
end)

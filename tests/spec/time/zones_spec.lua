local graze = require "graze"
local logs = require "graze.log"
local shapes = require "support.shapes"
require "graze.busted"

local box = graze.mesh.box

-- The cart reaches the bay at 0.5 s, is within it from 1 s to 2 s, and has left it at 2.5 s. It is
-- flush with the bay's floor.
local function bay(options, watch)
  local world = graze.world(options or { rate = 7 })
  local cart = shapes.add_cube(world, "cart", -3, { motion = shapes.along_x(2) })
  local zone = world:zone { name = "bay", mesh = box(3, 3, 2), position = { 0, 0, 0.5 },
    watch = watch }
  return world, cart, zone
end

local function assert_states(expected, events, within)
  assert.equal(#expected / 2, #events)
  for i, event in ipairs(events) do
    assert.equal(expected[2 * i - 1], event.state)
    assert.near(expected[2 * i], event.crossing_time or event.time, within or 1e-5)
  end
end

local function says(message, call)
  local ran, problem = pcall(call)
  assert.is_false(ran)
  assert.matches(message, type(problem) == "table" and problem.message or problem, 1, true)
end

local THROUGH = { "crossing", 0.5, "within", 1, "crossing", 2, "outside", 2.5 }

describe("a zone", function()
  it("gives each change of state at its moment, at any rate", function()
    for _, rate in ipairs { 0.25, 7, 60, 1000 } do
      assert_states(THROUGH, bay({ rate = rate }):run({ to = 4 }).events)
    end
  end)

  it("calls handlers, and keeps its events in a saved log", function()
    local world, cart, zone = bay()
    local seen = {}
    world:on("zone", "bay", "cart", function(event)
      assert.same({ zone, zone, cart }, { event.zone, event.a, event.b })
      seen[#seen + 1] = event
    end)
    local log = logs.parse(table.concat(world:run({ to = 4 }):lines(), "\n"))
    assert_states(THROUGH, seen)
    assert_states(THROUGH, log:find { type = "zone", a = "bay" })
    assert.stays_within(log, "cart", "bay", { from = 1, to = 2 })
  end)

  it("is nothing to rules, rays, contacts and no_collisions", function()
    local world = bay()
    shapes.add_cube(world, "far", 50)
    world:clearance("**", "**", 1)
    world:block("cart", "**")
    world:run { to = 1.5 }
    assert.same({}, world:contacts())
    assert.is_nil(world:raycast({ 1.2, 0, 9 }, { 0, 0, -1 }))
    assert_states(THROUGH, world:run({ to = 4 }).events)
    assert.no_collisions(world.log)
  end)

  it("follows its parent, and a body that deforms between steps", function()
    local world = graze.world { rate = 1 }
    shapes.add_cube(world, "cube", 0)
    world:zone { mesh = box(3, 3, 3),
      parent = world:spawn { position = { 3, 0, 0 }, motion = shapes.along_x(-2) } }
    assert_states(THROUGH, world:run({ to = 3 }).events)

    world = graze.world { rate = 1 }
    world:zone { mesh = box(3, 3, 3) }
    shapes.add_cube(world, "cube", 0, { deformer = graze.deform.custom {
      apply = function(t, x, y, z) return x + 2 * graze.sin(180 * t) ^ 2, y, z * 1.5 end } })
    assert_states({ "within", 0, "crossing", 0.25, "outside", 0.5, "crossing", 0.5, "within",
      0.75 },
      world:run({ to = 1 }).events, 2e-3)
  end)

  it("holds a body within only if it holds all of it", function()
    local world = graze.world {}
    world:zone { name = "zone", mesh = shapes.cube }
    world:spawn { name = "pair",
      mesh = shapes.boxes({ 0, 0, 0 }, { 0.1, 0.1, 0.1 }, { 2, 0, 0 }, { 3, 1, 1 }) }
    world:spawn { name = "around", mesh = box(3, 3, 3), position = { -0.6, 0, 0 } }
    world:spawn { name = "beside", mesh = shapes.cube, position = { 0, 1, 0 } }
    local log = world:run { to = 0 }
    assert_states({ "crossing", 0, "crossing", 0 }, log:find { type = "zone" })
    assert.stays_out(log, "beside", "zone")
  end)

  it("sees a jump and a removal", function()
    local world, cart = bay { rate = 1 }
    cart:set_motion(nil)
    world:at(1, function() cart:set_pose { 0, 0, 0 } end)
    world:at(3, function() world:remove(cart) end)
    assert_states({ "within", 2, "outside", 4 }, world:run({ to = 5 }).events)
  end)

  it("refuses a mesh that bounds no one volume, and leaves nothing behind", function()
    local world = graze.world {}
    says("must enclose a volume",
      function() world:zone { name = "z", mesh = graze.mesh.sheet(1, 1) } end)
    says("must enclose a volume", function()
      world:zone { name = "z",
        mesh = shapes.boxes({ 0, 0, 0 }, { 2, 2, 2 }, { 1, 1, 1 }, { 3, 3, 3 }) }
    end)
    says("must be a mesh", function() world:zone { name = "z" } end)
    assert.is_nil(world:find("z"))
  end)
end)

describe("an assertion on a zone", function()
  local function run(watch)
    local world = bay(nil, watch)
    shapes.add_cube(world, "second", -8, { motion = shapes.along_x(2) }) -- in from 3 s to 5 s
    shapes.add_cube(world, "third", -6.5, { motion = shapes.along_x(2) }) -- from 2.25 s
    return world:run { to = 6 }
  end

  it("holds", function()
    local log = run()
    assert.stays_within(log, "cart", "bay", { from = 1, to = 2 })
    assert.stays_out(log, "cart", "bay", { to = 0.5 })
    assert.stays_out(log, { "cart", "third" }, "bay", { from = 4.25 })
    assert.never_together(log, "cart", "second", "bay")
    assert.never_together(log, "cart", "third", "bay", { from = 2.51 })
    assert.is_not.stays_within(log, "cart", "bay", { from = 1, to = 2.001 })
    assert.is_not.stays_out(log, "cart", "bay", { to = 0.501 })
    assert.is_not.never_together(log, "**", "**", "bay")
  end)

  it("fails, and says what happened", function()
    local log = run()
    says('expected "cart" to stay within "bay",\nbut "cart" was outside it from 0 s until 0.5',
      function() assert.stays_within(log, "cart", "bay") end)
    says('to stay out of "bay" from 1.5 s to 6 s,\nbut "cart" was within it from 1.5 s until 2',
      function() assert.stays_out(log, "cart", "bay", { from = 1.5 }) end)
    says('but "third" came in at 2.25 s, while "cart" was there',
      function() assert.never_together(log, "cart", "third", "bay") end)
    says('expected "cart" not to stay within "bay" from 1 s to 2 s,\nbut every one was within it',
      function() assert.is_not.stays_within(log, "cart", "bay", { from = 1, to = 2 }) end)
    says("but every one was outside it",
      function() assert.is_not.stays_out(log, "cart", "bay", { to = 0.1 }) end)
    says("but they were never there together",
      function() assert.is_not.never_together(log, "cart", "second", "bay") end)
  end)

  it("cannot decide for what the zone did not watch, in either form", function()
    local log = run("cart")
    for _, negated in ipairs { false, true } do
      local function form() return negated and assert.is_not or assert end
      local UNWATCHED = 'cannot decide this: "bay" did not watch "second"'
      says(UNWATCHED, function() form().stays_out(log, "second", "bay") end)
      says(UNWATCHED, function() form().stays_within(log, "second", "bay") end)
      says(UNWATCHED, function() form().never_together(log, "cart", "second", "bay") end)
      says("are one body", function() form().never_together(log, "cart", "cart", "bay") end)
      says("outside the run", function() form().stays_out(log, "cart", "bay", { to = 7 }) end)
      says('"cart" is not a zone', function() form().stays_out(log, "cart", "cart") end)
      says('did you mean "bay"', function() form().stays_out(log, "cart", "bey") end)
    end
  end)

  it("cannot decide for a time before the zone was made", function()
    local world = graze.world {}
    shapes.add_cube(world, "cube", 9)
    world:at(1, function() world:zone { name = "late", mesh = shapes.cube } end)
    local log = world:run { to = 2 }
    says("did not watch", function() assert.stays_out(log, "cube", "late") end)
    assert.stays_out(log, "cube", "late", { from = 1.1 })
  end)

  it("judges a carried part only while it is carried", function()
    local world, cart = bay()
    local part = shapes.add_cube(world, "part", 0)
    world:ignore("**", "**")
    world:at(1.4, function() part:set_parent(cart) end)
    local log = world:run { to = 4 }
    assert.stays_out(log, "under:cart", "bay", { to = 0.5 })
    assert.is_not.stays_out(log, "part", "bay", { to = 0.5 })
  end)
end)

describe("assert.touches", function()
  -- The finger closes on the part at 1 s, presses past its allowance, and lets go at 3 s.
  local function grip(options, rule)
    local world = graze.world(options)
    shapes.add_cube(world, "part", 0)
    shapes.add_cube(world, "finger", 0, { motion = graze.motion.keyframes {
      { time = 0, position = { 2, 0.1, 0 } }, { time = 1, position = { 1, 0.1, 0 } },
      { time = 2, position = { 0.9, 0.1, 0 } }, { time = 3, position = { 1, 0.1, 0 } },
      { time = 4, position = { 2, 0.1, 0 } },
    } })
    world[rule or "allow"](world, "part", "finger", not rule and { depth = 0.05 } or nil)
    return world:run { to = 4 }
  end

  it("holds through allowed and reported contact, live or saved, at any rate", function()
    for _, options in ipairs { { rate = 0.25 }, { rate = 7 }, { rate = 60, continuous = false } } do
      local live = grip(options)
      for _, log in ipairs { live, logs.parse(table.concat(live:lines(), "\n")) } do
        assert.touches(log, "part", "finger", { from = 1, to = 3 })
        assert.touches(log, "finger", "part", { from = 1.2, to = 1.2 })
        assert.is_not.touches(log, "part", "finger", { from = 0.98, to = 3 })
        assert.is_not.touches(log, "part", "finger", { from = 1, to = 3.02 })
      end
    end
  end)

  it("fails, and says when they were apart", function()
    local log = grip { rate = 7 }
    says("to touch throughout, from 0 s to 4 s,\nbut they were apart from 0 s until 1 s",
      function() assert.touches(log, "part", "finger") end)
    says("but they were apart from 3 s until the end",
      function() assert.touches(log, "part", "finger", { from = 2 }) end)
    says("but they touched throughout",
      function() assert.is_not.touches(log, "part", "finger", { from = 1, to = 2 }) end)
  end)

  it("cannot decide for a pair that was ignored, or a time outside the run", function()
    says("was ignored", function() assert.touches(grip({}, "ignore"), "part", "finger") end)
    says("was ignored", function() assert.is_not.touches(grip({}, "ignore"), "part", "finger") end)
    says("outside the run", function() assert.touches(grip {}, "part", "finger", { to = 9 }) end)
  end)
end)

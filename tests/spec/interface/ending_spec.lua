-- Where a run ends, and the times that its log and assertions go by.
local graze = require "graze"
local suites = require "support.suites"
require "graze.busted"

local contains, expect = suites.contains, suites.expect
local cube = graze.mesh.box(1, 1, 1)

local function world_with(motion, rate)
  local world = graze.world { rate = rate or 10 }
  world:spawn { name = "wall", mesh = cube, position = { 3, 0, 0 } }
  return world, world:spawn { name = "cart", mesh = cube, motion = motion }
end

local function forward()
  return graze.motion.linear { velocity = { 1, 0, 0 } }
end

local function move(duration)
  return graze.motion.move_to { position = { 2, 0, 0 }, duration = duration }
end

local function problem_of(world)
  local ran, problem = pcall(world.run, world)
  assert.is_false(ran)
  return problem
end

describe("a run to a time", function()
  it("ends at the first step at or after it, so that the last pose is tested", function()
    for rate, steps in pairs { [5] = 4, [60] = 32, [100] = 52 } do
      local log = world_with(move(0.51), rate):run { to = 0.51 }
      assert.equal(steps, log.steps)
      assert.collides(log, "cart", "wall", { at = 0.51, within = 1e-6 })
    end
    assert.equal(4, graze.world({ rate = 5, duration = 0.51 }):run().steps)
  end)
end)

describe("a run with no duration", function()
  it("ends when its motions, actions and scripts have", function()
    assert.equal(0, world_with(nil):run().time)
    assert.equal(1.3, world_with(move(1.25)):run().time)
    local world, cart = world_with(move(1))
    world:at(100, function() end)
    world:script(function()
      graze.wait(function() return world.time >= 2 end)
      graze.wait(200)
      cart:set_motion(move(3))
    end)
    assert.equal(205, world:run().time)
    assert.equal(205, world:run().time)
  end)

  it("tests what its last action changed", function()
    local world, cart = world_with(nil)
    world:at(1, function() cart:set_pose { 3, 0, 0 } end)
    assert.collides(world:run(), "cart", "wall", { at = 1.1 })
  end)

  it("waits for nothing that is optional or cancelled, nor for a handler that looks on", function()
    local world = world_with(move(1))
    world:at(9, error, { optional = true })
    world:at(9, error):cancel()
    world:script(function() graze.wait(9, { optional = true }) end)
    world:on("step", function() end)
    assert.equal(1, world:run().time)
  end)

  it("lets a block, a handler or a script end what is endless", function()
    local world, cart = world_with(forward())
    world:block("cart", "wall")
    assert.near(2.05, world:run().time, 0.16)
    assert.near(2, cart:pose()[1], 1e-6)
    world = world_with(forward())
    world:on("enter", function() world:stop() end)
    assert.equal(2, world:run().time)
    world, cart = world_with(forward())
    world:at(90, function() cart:set_motion(nil) end)
    assert.near(90.05, world:run().time, 0.06)
  end)

  it("is an error that names what would never end", function()
    local world = world_with(forward())
    contains(problem_of(world), 'the run has no end: the motion or deformer of "cart" never ends')
    assert.equal(0, world.time)
    world = world_with(forward())
    world:on("enter", function() end)
    contains(problem_of(world), '"cart" was still going at 60.1 s', "give graze.world a duration")
    for _, condition in ipairs { 1, function() return false end } do
      world = world_with(nil, 1)
      world:script(function()
        while true do
          graze.wait(condition)
        end
      end)
      local line = debug.getinfo(1, "l").currentline - 3
      contains(problem_of(world), ("ending_spec.lua:%d: this script was still going"):format(line))
    end
    local cart
    world, cart = world_with(nil)
    world:on("step", function() cart:set_pose { -world.time - 1, 0, 0 } end)
    contains(problem_of(world), "a handler that changes the world at every step")
  end)

  it("does the same under graze run and graze sweep", function()
    local folder <close> = suites.folder { ["open.lua"] = suites.DROP:gsub(", duration = 4", "") }
    contains(expect(0, folder, "graze run open.lua"), "enter", "1 contact")
    contains(expect(2, folder, "graze run open.lua --set speed=-1"), "the run has no end")
    contains(expect(0, folder, "graze sweep open.lua --set speed=0.1,1"), "2 of 2 runs collide")
  end)

  it("does the same for pictures #unsanitized", function()
    local folder <close> = suites.folder { ["open.lua"] = suites.DROP:gsub(", duration = 4", "") }
    local run = "graze run open.lua --size 64x64 "
    contains(expect(0, folder, run .. "--frames f --fps 1 && ls f"), "frame-00002.png")
    expect(1, folder, run .. "--screenshot s.png --at 1 --fail-on-contact")
    expect(0, folder, run .. "--screenshot s.png --at 9")
    expect(0, folder, run .. "--screenshot s.png --set speed=-1")
    contains(expect(2, folder, run .. "--frames g --set speed=-1"), "the run has no end")
  end)
end)

describe("logs and assertions go by when things happened", function()
  -- The cart is within 0.5 of the wall from 1.5 s to 4.5 s, and touches it from 2 s to 4 s.
  for _, rate in ipairs { 0.15, 0.7, 7, 1000 } do
    it("at " .. rate .. " steps a second", function()
      local world = world_with(forward(), rate)
      world:spawn { name = "post", mesh = cube, position = { 3.01, 0, 0 } }
      world:ignore("post", "wall")
      world:clearance("cart", "wall", 0.5)
      local log = world:run { to = 6 }
      local spans = log:spans("cart", { "post", "wall" })
      assert.same({ 2, "wall" }, { #spans, spans[1].b })
      assert.near(2, spans[1].from, 1e-4)
      assert.near(4, spans[1].to, 1e-4)
      assert.equal("exit", log:find({ a = "wall", from = 3.99, to = 4.005 })[1].type)
      assert.equal(1, #log:find { from = 1.49, to = 1.51 })
      assert.is_not.collides(log, "cart", "wall", { to = 1.99 })
      assert.collides(log, "cart", "wall", { from = 3.99 })
      assert.is_not.collides(log, "cart", "wall", { from = 4.01 })
      assert.collides(log, "cart", "wall", { from = 2.01, times = 0 })
      assert.collides_in_order(log, { { "cart", "wall" }, { "cart", "post" } })
      assert.keeps_clear(log, "cart", "wall", 0.5, { to = 1.49 })
      assert.keeps_clear(log, "cart", "wall", 0.5, { from = 4.51 })
      assert.is_not.keeps_clear(log, "cart", "wall", 0.5, { from = 4.49 })
    end)
  end

  it("and by the windows of rules", function()
    local world = world_with(forward())
    world:ignore("cart", "wall", { from = 1, to = 4.25 })
    world:clearance("cart", "wall", 0.2, { from = 4.25 })
    local log = world:run { to = 6 }
    assert.is_not.collides(log, "cart", "wall", { from = 4.25 })
    assert.keeps_clear(log, "cart", "wall", 0.2, { from = 4.25 })
    assert.error_matches(function() assert.is_not.collides(log, "cart", "wall", { from = 4.2 }) end,
      "was ignored")
  end)
end)

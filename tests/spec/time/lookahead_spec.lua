-- A contact is proved for many steps ahead. Each change here comes within such a proof, or at its
-- end, and must still show at the moment that a closed form gives.
local graze = require "graze"

local RATE, ALLOWED = 60, 0.01
local PHASES = { 2, 8, 9, 10, 24, 25, 40 } -- the first proofs end at steps 9 and 25

-- Two crates of side 1 slide along X at 0.1 a second, on a floor whose top is at z = 0.
local function sliding()
  local world = graze.world { rate = RATE, threads = 2 }
  local scene = { world = world, carrier = world:spawn {}, base = world:spawn {} }
  scene.floor = world:spawn { name = "floor", mesh = graze.mesh.box(40, 40, 2),
    position = { 0, 0, -1 }, parent = scene.base }
  for i, name in ipairs { "crate", "other" } do
    scene[name] = world:spawn { name = name, mesh = graze.mesh.box(1, 1, 1),
      position = { 0, 5 * i, 0.5 }, parent = i == 1 and scene.carrier or nil,
      motion = graze.motion.linear { velocity = { 0.1, 0, 0 } } }
  end
  world:allow("other", "floor", { depth = 1 })
  return scene
end

local function down(speed)
  return graze.motion.linear { velocity = { 0, 0, -speed } }
end

local function first_enter(world, to)
  return world:run({ to = to }):find({ type = "enter", a = "floor", b = "crate" })[1]
end

describe("a part that slides under an allowance", function()
  it("is seldom tested", function()
    local scene = sliding()
    scene.world:allow("crate", "floor", { depth = ALLOWED })
    assert.is_nil(first_enter(scene.world, 10))
    assert.is_true(scene.world:stats().pairs_tested < 60)
  end)

  local SINKS = ALLOWED / 0.2
  for name, case in pairs {
    ["its motion is set"] = { SINKS, function(s) s.crate:set_motion(down(0.2)) end },
    ["its parent's is"] = { SINKS, function(s) s.carrier:set_motion(down(0.2)) end },
    ["the floor's is"] = { SINKS, function(s) s.floor:set_motion(down(-0.2)) end },
    ["that of the floor's parent is"] = { SINKS, function(s) s.base:set_motion(down(-0.2)) end },
    ["it gets a motion that sinks after a pause"] = { 0.1 + SINKS, function(s)
      s.carrier:set_motion(graze.motion.keyframes { { time = 0.1, position = { 0, 0, 0 } },
        { time = 1.1, position = { 0, 0, -0.2 } } })
    end },
    ["its parent is put lower"] = { 0, function(s) s.carrier:set_pose { 0, 0, -0.1 } end },
    ["the floor's parent is put higher"] = { 0, function(s) s.base:set_pose { 0, 0, 0.1 } end },
    ["it gets another parent"] = { SINKS, function(s)
      s.crate:set_parent(s.world:spawn { motion = down(0.2) })
    end },
    ["the floor grows"] = { 0, function(s)
      s.floor:set_vertices(graze.mesh.box(40, 40, 2.2):vertices())
    end },
  } do
    it("is reported when " .. name, function()
      for _, step in ipairs(PHASES) do
        local scene = sliding()
        scene.world:allow("crate", "floor", { depth = ALLOWED })
        assert.is_nil(first_enter(scene.world, step / RATE))
        case[2](scene)
        local enter = first_enter(scene.world, step / RATE + 0.25)
        assert.near(step / RATE + case[1], enter.impact_time, 1e-4)
      end
    end)
  end

  it("is reported when its window closes, and when a dip or a jump was planned", function()
    for _, step in ipairs(PHASES) do
      local time = (step + 0.3) / RATE
      local scene = sliding()
      scene.world:allow("crate", "floor", { depth = ALLOWED, to = time })
      assert.near(time, first_enter(scene.world, 0.8).impact_time, 1e-9)
      for ease, delay in pairs { linear = 0.001 * ALLOWED / 0.1, step = 0.001 } do
        scene = sliding()
        scene.world:allow("crate", "floor", { depth = ALLOWED })
        scene.carrier:set_motion(graze.motion.keyframes { ease = ease,
          { time = time, position = { 0, 0, 0 } },
          { time = time + 0.001, position = { 0, 0, -0.1 } },
          { time = time + 0.002, position = { 0, 0, 0 } } })
        assert.near(time + delay, first_enter(scene.world, 0.8).impact_time, 1e-6)
      end
    end
  end)
end)

describe("a reported contact", function()
  it("has the gap that opens when a block stops one of the two", function()
    for _, step in ipairs(PHASES) do
      local stop = (step + 0.3) / RATE
      local world = graze.world { rate = RATE }
      local function bar(name, x, y)
        world:spawn { name = name, mesh = graze.mesh.box(1, 1, 1), position = { x, y, 0 },
          motion = graze.motion.linear { velocity = { 600, 0, 0 } } }
      end
      bar("mover", 0, 0)
      bar("runner", -0.5, 0.5)
      world:spawn { name = "wall", mesh = graze.mesh.box(1, 1, 1),
        position = { 600 * stop + 1, -0.75, 0 } }
      world:block("mover", "wall")
      local exit = world:run({ to = 0.8 }):find({ type = "exit", a = "mover", b = "runner" })[1]
      assert.near(stop + 1.5 / 600, exit.parting_time, 1e-6)
    end
  end)

  it("has a gap that is over within one step", function()
    for _, step in ipairs(PHASES) do
      local time = (step + 0.3) / RATE
      local scene = sliding()
      scene.carrier:set_motion(graze.motion.keyframes {
        { time = time, position = { 0, 0, -0.1 } },
        { time = time + 0.002, position = { 0, 0, 0.1 } },
        { time = time + 0.004, position = { 0, 0, -0.1 } } })
      local log = scene.world:run { to = 0.8 }
      assert.near(time + 0.001, log:find({ type = "exit" })[1].parting_time, 1e-6)
      assert.near(time + 0.003, log:find({ type = "enter" })[2].impact_time, 1e-6)
    end
  end)
end)

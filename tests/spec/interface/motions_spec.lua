local graze = require "graze"
local shapes = require "support.shapes"

local motion, near, raises = graze.motion, shapes.assert_near, shapes.assert_raises

-- The pose at `time` of a body that starts at (1, 0, 0).
local function pose_at(time, moved_by)
  local world = graze.world { rate = 4 }
  local body = shapes.add_cube(world, "body", 1, { motion = moved_by })
  collectgarbage()
  world:run { to = time }
  return body:pose()
end

local function assert_pose(position, yaw, ...)
  near(position, (...))
  near(graze.rotate(graze.euler(0, 0, yaw), { 1, 0, 0 }), graze.rotate(select(2, ...), { 1, 0, 0 }))
end

describe("a built-in motion", function()
  it("is linear, with acceleration", function()
    local falling = motion.linear { velocity = { 1, 0, 0 }, acceleration = { 0, 0, -10 } }
    assert_pose({ 3, 0, -20 }, 0, pose_at(2, falling))
  end)

  it("spins in place, or about a pivot", function()
    assert_pose({ 1, 0, 0 }, 45, pose_at(1, motion.spin { speed = 45 }))
    assert_pose({ 0, 1, 0 }, 90,
      pose_at(2, motion.spin { axis = { 0, 0, 3 }, speed = 45, pivot = { 0, 0, 0 } }))
  end)

  it("oscillates", function()
    assert_pose({ 1, -2, 0 }, 0,
      pose_at(3, motion.oscillate { amplitude = { 0, 2, 0 }, period = 4 }))
  end)

  for ease, fraction in pairs {
    linear = 1 / 4, ["in"] = 1 / 16, out = 7 / 16, in_out = 5 / 32, smooth = 5 / 32, step = 0,
  } do
    it("moves to a pose with the ease " .. ease, function()
      local move = motion.move_to {
        position = { 9, 0, 0 }, rotation = graze.euler(0, 0, 80), duration = 2, ease = ease,
      }
      assert_pose({ 1 + 8 * fraction, 0, 0 }, 80 * fraction, pose_at(0.5, move))
      assert_pose({ 9, 0, 0 }, 80, move:evaluate(5, { position = { 1, 0, 0 } }))
      assert.equal(2, move.duration)
    end)
  end

  it("runs through keyframes, and loops", function()
    local keys = {
      { time = 0, position = { 0, 0, 0 } },
      { time = 2, position = { 0, 4, 0 }, rotation = graze.euler(0, 0, 30) },
    }
    assert_pose({ 0, 4, 0 }, 30, pose_at(3, motion.keyframes(keys)))
    keys.loop = true
    assert_pose({ 0, 2, 0 }, 30, pose_at(3, motion.keyframes(keys)))
  end)

  it("takes turns in a sequence, whose parts are named or in order", function()
    local parts = motion.sequence {
      { shapes.along_x(1), 1 },
      { duration = 1 },
      { motion.move_to { position = { 2, 4, 0 }, duration = 1 } },
      { motion = motion.spin { speed = 10 }, duration = 2 },
    }
    assert_pose({ 2, 0, 0 }, 0, pose_at(1.75, parts))
    assert_pose({ 2, 2, 0 }, 0, pose_at(2.5, parts))
    assert_pose({ 2, 4, 0 }, 20, pose_at(9, parts))
  end)

  it("refuses what it can't mean", function()
    raises('(did you mean "velocity"?)', function() motion.linear { velocty = { 1, 0, 0 } } end)
    raises('needs the option "velocity"', function() motion.linear {} end)
    raises('needs the option "speed"', function() motion.spin { axis = { 0, 0, 1 } } end)
    raises("axis", function() motion.spin { axis = { 0, 0, 0 }, speed = 1 } end)
    raises("period", function() motion.oscillate { amplitude = { 1, 0, 0 }, period = 0 } end)
    raises('"position" or "rotation"', function() motion.move_to { duration = 1 } end)
    raises("keyframe 1's rotation must be a quaternion", function()
      motion.keyframes { { time = 0, rotation = { 0, 0, 90 } } }
    end)
    raises("part 1 of the sequence needs a duration", function()
      motion.sequence { { shapes.along_x(1) }, { shapes.along_x(2), 1 } }
    end)
    raises("must be { motion, duration }", function() motion.sequence { shapes.along_x(1) } end)
  end)
end)

describe("a Lua function as a motion", function()
  it("gives a position, a rotation or both", function()
    assert_pose({ 0, 2, 0 }, 0, pose_at(2, function(t) return { 0, t, 0 } end))
    assert_pose({ 1, 0, 0 }, 20, pose_at(2, function(t) return nil, graze.euler(0, 0, 10 * t) end))
  end)

  it("may be part of a sequence", function()
    assert_pose({ 1, 1, 0 }, 0, pose_at(2, motion.sequence {
      { function(t) return { 0, t, 0 } end, 1 }, { shapes.along_x(1) },
    }))
  end)

  it("counts time from when it was set", function()
    local world, times = graze.world { rate = 2 }, {}
    local body = shapes.add_cube(world, "body", 0)
    world:run { to = 3 }
    body:set_motion(function(t)
      times[#times + 1] = t
      return { t, 0, 0 }
    end)
    world:run { to = 4 }
    assert.same({ 0, 1 }, { math.min(table.unpack(times)), math.max(table.unpack(times)) })
    assert.equal(1, body:pose()[1])
  end)

  it("passes its error on as it is, and leaves the world before the step", function()
    local world, problem = graze.world { rate = 1 }, {}
    local other = shapes.add_cube(world, "other", 5, { motion = shapes.along_x(1) })
    local body = shapes.add_cube(world, "body", 0, {
      motion = function(t) return t < 2 and { t, 0, 0 } or error(problem) end,
    })
    assert.equal(problem, select(2, pcall(world.run, world, { to = 5 })))
    assert.same({ 1, 2, 6 }, { world.step_index, world.log.steps, other:pose()[1] })
    body:set_motion(nil)
    assert.equal(6, world:run { to = 5 }.steps)
  end)

  it("is named when its result is bad", function()
    local line = debug.getinfo(1, "l").currentline + 1
    local ran, problem = pcall(pose_at, 1, function(t) return { 0, 0, t < 0.5 and 0 or 0 / 0 } end)
    assert.is_false(ran)
    assert.matches("position[3] must be a finite number, not NaN", problem, 1, true)
    assert.matches(("motions_spec.lua:%d, at t = 0.5)"):format(line), problem, 1, true)
    assert.matches("not nothing", select(2, pcall(pose_at, 1, function() end)))
  end)

  it("may read poses, but not change, step or close its world", function()
    local world = graze.world()
    local leader, attempts = shapes.add_cube(world, "leader", 5), {}
    local follower = shapes.add_cube(world, "follower", 0, {
      motion = function()
        for i, method in ipairs { "spawn", "step", "contacts", "close" } do
          attempts[i] = pcall(world[method], world)
        end
        attempts[5] = pcall(world.remove, world, leader)
        return { leader:pose()[1] - 2, 0, 0 }
      end,
    })
    world:step()
    assert.same({ false, false, false, false, false }, attempts)
    assert.same({ { 3, 0, 0 }, 2 }, { follower:pose(), #world.log.bodies })
  end)
end)

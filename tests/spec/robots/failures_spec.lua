local arms = require "support.arms"
local graze = require "graze"
local recordings = require "support.recordings"
local shapes = require "support.shapes"
require "graze.busted"

describe("a failure that involves a robot", function()
  -- The slide's block is at 2.05 + slide, so it meets the stop at 0.65.
  local function cell()
    local world = graze.world { rate = 4 }
    world:spawn { name = "stop", mesh = shapes.boxes({ 2.7, -1, -1 }, { 9, 1, 1 }) }
    return recordings.arm(world), world
  end

  local function failure(name, ...)
    local passed, problem = pcall(assert[name], ...)
    assert.is_false(passed)
    return type(problem) == "table" and problem.message or problem
  end

  local function assert_says(message, time, slide, row)
    local shown_time, shown_slide, rest = message:match('\nat (%S+) s, "arm" had '
      .. "{ shoulder_joint = 0, elbow_joint = 0, slide = (%S+) }(.*)")
    assert.near(time, tonumber(shown_time) or -1, 1e-4, message)
    assert.near(slide, tonumber(shown_slide), 1e-4)
    assert.matches(row and "^\n  " .. row .. "$" or "^$", rest)
  end

  it("gives its joint values then, and the row of its recording", function()
    local model, world = cell()
    recordings.replay("# run 1\nt,slide\n0,0\n1,0.5\n\n2,1\n3,1\n", { speed = 0.5 }, model)
    world:run { to = 7 }
    model:set_joints { slide = 0, elbow_joint = 90 }
    local log = world:run { to = 8 }
    world:close()
    assert_says(failure("no_collisions", log), 2.6, 0.65, "between lines 4 and 6 of .*r%.csv")
  end)

  it("does so at the closest approach, and for the waypoints of `follow`", function()
    local model, world = cell()
    world:clearance("arm/*", "stop", 0.1)
    model:follow { { time = 1, joints = { slide = 0.6 } }, { time = 2, joints = { slide = 0 } } }
    assert_says(failure("keeps_clear", world:run { to = 2 }, "arm/*", "stop", 0.1), 1, 0.6,
      "at point 1 of its waypoints")
  end)

  it("does so for a body that it carried, and for joints that were set", function()
    local model, world = cell()
    local load = world:spawn { name = "load", mesh = graze.mesh.box(0.1, 0.1, 0.1),
      parent = model.parts.c, position = { 0.5, 0, 0 } }
    world:run { to = 1 }
    model:set_joints { slide = 0.25 }
    world:run { to = 2 }
    load:set_parent(nil)
    model:set_joints { slide = 0 }
    assert_says(failure("no_collisions", world:run { to = 3 }), 1.25, 0.25)
  end)

  it("gives values that put it where it was", function()
    local model = arms.six()
    local world = model.root.world
    world:spawn { name = "wall", mesh = shapes.boxes({ 0.5, -1, 0 }, { 1, 1, 2 }) }
    local log = world:run { to = model:move_joints { j1 = 20, j2 = 50, j3 = 30 } }
    model:set_joints(load("return " .. failure("no_collisions", log):match("had (%b{})"))())
    assert.near(0, model.parts.link6:distance(world:body("wall")), 1e-5)
  end)

  it("leaves out a robot that has no part in it", function()
    local _, world = cell()
    world:spawn { name = "crate", mesh = graze.mesh.box(1, 1, 1), position = { 5, 0, 0 } }
    assert.not_matches(" had ", failure("no_collisions", world:run { to = 0 }))
  end)
end)

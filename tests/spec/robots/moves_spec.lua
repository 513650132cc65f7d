local arms = require "support.arms"
local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_refused, distance = models.assert_refused, arms.distance
local SEED = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1

-- Steps through a move, and checks that no joint passes a limit of position, or of speed.
local function play(model, duration, speed_limit, each)
  local world = model.root.world
  local start, before = world.time, arms.values(model)
  repeat
    world:step()
    for i, joint in ipairs(model.joints) do
      assert(joint.mimics or joint.value >= joint.lower - 1e-9
        and joint.value <= joint.upper + 1e-9)
      local limit = joint.type == "prismatic" and speed_limit or math.deg(speed_limit)
      assert(math.abs(joint.value - before[i]) * world.rate <= limit * (1 + 1e-9), joint.name)
      before[i] = joint.value
    end
    if each then
      each(world.time - start)
    end
  until world.time >= start + duration
end

-- The call is refused, and the arm neither has moved nor will.
local function assert_stays(model, message, method, ...)
  local before = arms.values(model)
  assert_refused(message, model[method], model, ...)
  model.root.world:run { to = model.root.world.time + 0.1 }
  assert.same(before, arms.values(model))
end

describe("model:move_joints", function()
  it("eases from where the joints are, as fast as the slowest one's limit lets it", function()
    local model = arms.four()
    model:set_joints { waist = -30 }
    local duration = model:move_joints { waist = 90, elbow = 30, grip = 0.03 }
    assert.near(1.5 * 120 / math.deg(2), duration, 1e-12)
    play(model, duration, 2, function(t)
      local s = math.min(t / duration, 1)
      local eased = s * s * (3 - 2 * s)
      shapes.assert_near({ 120 * eased - 30, 0, 30 * eased, 0, 0.005 + 0.025 * eased,
        0.005 + 0.025 * eased }, arms.values(model), 1e-9)
    end)
    assert.equal(0, model:move_joints { waist = 90 })
    assert.equal(3, model:move_joints({ waist = 0 }, { speed = 45 }))
    assert.equal(7, model:move_joints({ waist = 0 }, { duration = 7 }))
  end)

  it("is swept along its arc, at any rate", function()
    for _, rate in ipairs { 0.25, 50 } do
      local model = arms.four { rate = rate }
      local world = model.root.world
      model:set_joints { waist = -90, shoulder = 90 }
      world:spawn { name = "post", mesh = shapes.boxes({ 0.55, 0.03, 0 }, { 0.6, 0.04, 1 }) }
      model:move_joints({ waist = 90 }, { duration = 4 })
      -- The forearm is 0.06 wide, so its side meets the post as the waist passes 0.
      assert.near(2, world:run({ to = 4 }):first("arm/*", "post").impact_time, 1e-4)
    end
  end)

  it("refuses to pass a limit", function()
    local model = arms.four()
    assert_stays(model, 'the joint "elbow" can\'t be at 170', "move_joints",
      { waist = 5, elbow = 170 })
    assert_stays(model, 'the joint "waist" needs 1.1781 s for this move at its limit of 114.592 '
      .. "degrees a second, but duration is 1", "move_joints", { waist = 90 }, { duration = 1 })
    assert_stays(model, '"grip_right" mimics "grip"', "move_joints", { grip_right = 0.01 })
    assert_stays(model, "no joint values to move to: (2, 0, 0) is out of the reach", "move_joints",
      model:solve("palm", { 2, 0, 0 }))
    assert_stays(model, "must go by the joints' names", "move_joints", { 10, 20 })
    assert_stays(arms.six { limits = false }, "has no speed limit, so model:move_joints needs",
      "move_joints", { j1 = 5 })
  end)
end)

describe("model:follow", function()
  local POINTS = {
    { time = 1, joints = { waist = 50, grip = 0.025 }, velocities = { waist = 80 } },
    { time = 2, joints = { waist = 50 }, velocities = { waist = -80 } },
    { time = 4, joints = { waist = 0, grip = 0.01 } },
  }

  it("joins points by cubics where they have velocities, from where the joints are", function()
    for interpolate, expected in pairs { spline = { 15, 70, 25 }, linear = { 25, 50, 25 } } do
      local model = arms.four()
      assert.equal(4, model:follow(POINTS, { interpolate = interpolate }))
      for i, time in ipairs { 0.5, 1.5, 3 } do
        model.root.world:run { to = time }
        assert.near(expected[i], model.joints.waist.value, 1e-9)
      end
      assert.near(0.015, model.joints.grip_right.value, 1e-12)
    end
  end)

  it("refuses to pass a limit, also between its points, or to jump unasked", function()
    local model = arms.four()
    model:set_joints { shoulder = 80 }
    assert_stays(model, 'between the points, at 0.5 s, the joint "shoulder" can\'t be at 100',
      "follow",
      { { time = 0, joints = { shoulder = 80 }, velocities = { shoulder = 80 } },
        { time = 1, joints = { shoulder = 80 }, velocities = { shoulder = -80 } } })
    assert_stays(model, 'the joint "waist" would move at 120 degrees a second, past its limit '
      .. "of 114.592", "follow", { { time = 1, joints = { waist = 120 } } })
    assert_stays(model, 'at point 1, the joint "grip" can\'t be at 1', "follow",
      { { time = 9, joints = { grip = 1 } } })
    assert_stays(model, "point 2's time, 2, must come after 4", "follow", { POINTS[3], POINTS[2] })
    assert_stays(model, 'point 1 has the joint "elbow" in its velocities, but not in its joints',
      "follow", { { time = 1, joints = { waist = 0 }, velocities = { elbow = 0 } } })
    local AWAY = { { time = 0, joints = { waist = 40 } } }
    assert_stays(model, "or give jump = true", "follow", AWAY)
    model:follow(AWAY, { jump = true })
    assert.equal(40, model.joints.waist.value)
  end)
end)

describe("model:move_tool (seed " .. SEED .. ")", function()
  local BENT = {
    four = { shoulder = 20, elbow = 90, wrist = 70 },
    six = { j2 = 20, j3 = 80, j5 = 60 },
    seven = { j2 = 30, j4 = 80, j6 = 60 },
    mimic = { lower = 10 },
    panda = { panda_joint2 = -30, panda_joint4 = -130, panda_joint6 = 100 },
  }
  local SPEED_LIMITS = { mimic = 1, panda = 2.9 }

  local function bent(name)
    local model, tool = arms[name]()
    model:set_joints(BENT[name])
    return model, model.parts[tool]
  end

  local function distance_to_line(point, from, to)
    local along, squared = 0, distance(from, to) ^ 2
    for i = 1, 3 do
      along = along + (point[i] - from[i]) * (to[i] - from[i])
    end
    local s, nearest = math.max(0, math.min(1, along / squared)), {}
    for i = 1, 3 do
      nearest[i] = from[i] + s * (to[i] - from[i])
    end
    return distance(point, nearest)
  end

  local function shifted(point, x, y, z)
    return { point[1] + x, point[2] + y, point[3] + z }
  end

  for _, name in ipairs { "four", "six", "seven", "mimic", "panda" } do
    local test = (name ~= "panda" or arms.has_panda) and it or pending
    test("stays within 0.1 mm of its line, and within the limits, on the arm " .. name, function()
      local model, body = bent(name)
      math.randomseed(SEED)
      for round = 1, 12 do
        local values = {}
        for _, joint in ipairs(model.joints) do
          local change = (joint.type == "prismatic" and 0.3 or 25) * (2 * math.random() - 1)
          values[joint.name] = not joint.mimics and joint.upper > 1
            and (BENT[name][joint.name] or 0) + change or nil
        end
        local from, present = arms.pose(body), {}
        for joint in pairs(values) do
          present[joint] = model.joints[joint].value
        end
        model:set_joints(values, { jump = true })
        local to = arms.pose(body)
        model:set_joints(present, { jump = true })
        local speed = round % 3 > 0 and 0.15 or nil
        local duration, last = model:move_tool(body, to, { speed = speed }), from.position
        play(model, duration, SPEED_LIMITS[name] or 2, function()
          local position = body:world_pose()
          assert(distance_to_line(position, from.position, to.position) < 1e-4)
          assert(not speed or distance(position, last) * 50 < 1.05 * speed)
          last = position
        end)
        assert.near(0, distance(to.position, last), 1e-8)
        assert.near(0, arms.turn_between(to.rotation, arms.pose(body).rotation), 1e-7)
      end
    end)
  end

  it("keeps its speed, and its rotation unless it is given one", function()
    local model, body = bent "six"
    local from = arms.pose(body)
    local duration = model:move_tool(body, shifted(from.position, 0, 0.3, 0), { speed = 0.1 })
    assert.near(3, duration, 1e-9)
    play(model, duration, 2, function(t)
      local now = arms.pose(body)
      assert.near(0, distance(shifted(from.position, 0, math.min(t, 3) / 10, 0), now.position),
        1e-4)
      assert.near(0, arms.turn_between(from.rotation, now.rotation), 2e-4)
    end)
  end)

  it("keeps a tool of four axes pointing down, as its waist turns", function()
    local model, body = bent "four"
    play(model, model:move_tool(body, { 0.2, 0.4, 0.3 }), 2, function()
      shapes.assert_near({ 0, 0, -1 }, graze.rotate(arms.pose(body).rotation, { 0, 0, 1 }), 1e-4)
    end)
  end)

  it("passes through a corner, or rounds it by `blend`", function()
    for _, blend in ipairs { 0, 0.05 } do
      local model, body = bent "seven"
      local from = body:world_pose()
      local corner = shifted(from, 0, 0.2, 0)
      local to, nearest = shifted(corner, 0, 0, -0.1), math.huge
      local duration = model:move_tool(body, { corner, { position = to } },
        { speed = 0.1, blend = blend })
      play(model, duration, 2, function()
        local now = body:world_pose()
        local off = math.min(distance_to_line(now, from, corner), distance_to_line(now, corner, to))
        assert(off < 1e-4 or distance(now, corner) < blend)
        nearest = math.min(nearest, distance(now, corner))
      end)
      assert.near(blend * math.sqrt(2) / 4, nearest, 1e-4) -- the apex of the parabola
      assert.near(0, distance(to, (body:world_pose())), 1e-8)
    end
  end)

  it("is swept along its line, between two steps", function()
    local model = arms.four { rate = 0.25 }
    local world = model.root.world
    local DOWN = graze.euler(0, 180, 0)
    model:set_joints(assert(model:solve("palm", { position = { 0.3, 0, 0.4 }, rotation = DOWN })))
    world:spawn { name = "pin", mesh = shapes.boxes({ 0.5, -0.1, 0 }, { 0.501, 0.1, 0.325 }) }
    model:move_tool("palm", { 0.6, 0, 0.4 }, { speed = 0.1 })
    -- The palm's plate reaches 0.02 ahead of its axis.
    assert.near(1.8, world:run({ to = 4 }):first("arm/palm", "pin").impact_time, 1e-3)
  end)

  it("says where it can't go, and then has not moved", function()
    local model, body = bent "six"
    local here = body:world_pose()
    assert_stays(model, 'can\'t move "arm/tool" to pose 2: (3, 0, 0.5) is out of the reach of',
      "move_tool", body, { shifted(here, 0, 0.1, 0), { 3, 0, 0.5 } })
    model:set_joints({ j5 = 20 }, { jump = true })
    local over = arms.pose(body)
    model:set_joints({ j5 = -20 }, { jump = true })
    assert_stays(model, "its line meets a singularity at (", "move_tool", body, over)
    assert_stays(arms.six(), "it starts in a singularity at (0, 0, 1.5)", "move_tool", "tool",
      { 0.1, 0, 1.2 })
    model, body = bent "four"
    assert_stays(model, "its line leaves its reach at (0.2031, 0, 0.4865), with \"elbow\" at "
      .. "its limit", "move_tool", body, { -0.5, 0, 0.3 })
    model:set_joints({ waist = 160 }, { jump = true })
    assert_stays(model, 'with "waist" at its limit: start from another posture', "move_tool", body,
      { -0.45, -0.2, 0.5 })
    model:set_joints({ waist = 0, shoulder = -10, elbow = 60 }, { jump = true })
    assert_stays(model, "its line meets a singularity at (0.00", "move_tool", body,
      { -0.2, 0, 0.92 })
    assert_stays(arms.six { limits = false }, "needs a speed", "move_tool", "tool", here)
  end)

  it("plans without the joints' offsets, which then put the tool off", function()
    local model, body = bent "four"
    model:set_offsets { waist = 2 }
    play(model, model:move_tool(body, { 0.5, 0, 0.3 }), 2)
    shapes.assert_near({ 0.5 * graze.cos(2), 0.5 * graze.sin(2), 0.3 }, (body:world_pose()), 1e-8)
    assert.near(0, model.joints.waist.value, 1e-8)
  end)
end)

describe("a robot that a block stops", function()
  -- The ball's centre is 1 from the axis, as is the post's, and they touch at 0.2 apart.
  local TURN = 90 - math.deg(2 * math.asin(0.1))
  local URDF = [[<robot name="r"><link name="base"/>
    <link name="arm"><collision><origin xyz="1 0 0"/>
      <geometry><sphere radius="0.1"/></geometry></collision></link>
    <joint name="j" type="continuous"><parent link="base"/><child link="arm"/>
      <axis xyz="0 0 1"/></joint></robot>]]
  local drives = {
    ["a move"] = function(model) model:move_joints({ j = 400 }, { duration = 1 }) end,
    ["set_joints"] = function(model, world)
      model:set_joints { j = 0 }
      world:script(function()
        while world.time < 1 do
          model:set_joints { j = 400 * (world.time + 1 / world.rate) }
          graze.wait(1 / world.rate)
        end
      end)
    end,
  }
  for name, drive in pairs(drives) do
    it(("has the joint values that it stopped at, after %s, and backs off"):format(name), function()
      local folder <close> = shell.folder()
      local file = folder:write("arm.urdf", URDF)
      for _, rate in ipairs { 1, 30 } do
        local world <close> = graze.world { rate = rate }
        local model = world:import(file, { name = "r" })
        world:spawn { name = "post", mesh = graze.mesh.sphere(0.1), position = { 0, 1, 0 } }
        world:block(model, "post")
        drive(model, world)
        world:run { to = 2 }
        assert.near(TURN, model.joints.j.value, 1e-3)
        model:move_joints({ j = 0 }, { duration = 1 })
        local spans = world:run({ to = 3 }):spans(model, "post")
        assert.equal(1, #spans)
        assert.near(2, spans[1].to, 1e-3)
      end
    end)
  end
end)

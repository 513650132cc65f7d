local graze = require "graze"
local json = require "graze.util.json"
local models = require "support.models"
local recordings = require "support.recordings"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_refused, replay, values = models.assert_refused, recordings.replay, recordings.values
local deg = math.deg

local function assert_values(expected, model, time)
  shapes.assert_near(expected, values(model, time), 1e-9)
end

-- A boom on a continuous joint, with a post at each end of the X axis.
local function crane()
  local model, world = models.import("r.urdf", models.robot('<link name="base"/>',
    models.link("boom", '<box size="1 0.01 0.01"/>', 'xyz="0.5 0 0"'),
    models.joint("slew", "continuous", "base", "boom", '<axis xyz="0 0 1"/>')))
  for name, x in pairs { back = -0.9, front = 0.9 } do
    world:spawn { name = name, mesh = graze.mesh.box(0.01, 0.01, 1), position = { x, 0, 0 } }
  end
  return model, world
end

describe("recorded joints", function()
  it("load as rostopic, ros2 and PlotJuggler write them", function()
    local SAME = { deg(0.25), deg(0.5), 0.05 }
    for _, text in ipairs {
      "rostopic_joints.csv", "plotjuggler_joints.csv",
      "17,0,,slide,elbow_joint,shoulder_joint,0.0,0.0,0.0,,nan,nan,nan\n"
        .. "19,0,,shoulder_joint,elbow_joint,slide,0.5,1.0,0.1,nan,nan,nan,\n",
      -- The gripper has a publisher of its own.
      "%time,field.header.seq,field.name0,field.position0,field.effort0\n"
        .. "5000000000,1,slide,0,9\n5000000000,1,elbow_joint,shoulder_joint,0,0\n"
        .. "7000000000,2,shoulder_joint,elbow_joint,0.5,1\n9000000000,2,slide,0.2,9\n",
      "__time,/arm/elbow_joint/position,/arm/shoulder_joint/position,/arm/shoulder_joint/effort,"
        .. "/hand/slide/position\n3,0,0,9,\n3,,,,0\n5,1,0.5,9,\n7,,,,0.2\n",
      "__time,/js/name[0],/js/name[1],/js/name[2],/js/position[0],/js/position[1],/js/position[2]\n"
        .. "0,slide,elbow_joint,shoulder_joint,0,0,0\n1,,,,,,\n"
        .. "2,elbow_joint,slide,shoulder_joint,1,0.1,0.5\n",
    } do
      assert_values(SAME, replay(text), 1)
    end
  end)

  it("load from RTDE, by number for a Universal Robots arm and by columns for another", function()
    local columns = { shoulder_joint = "actual_q_0", elbow_joint = "actual_q_1", slide = 4 }
    assert_values({ deg(0.25), deg(0.5), 0.05 }, replay("rtde.csv", { columns = columns }), 1)
    assert_refused('"actual_q_0", "actual_q_1", "actual_q_2" are no joints', replay, "rtde.csv")
    local parts, header, first, second = { models.link("l0") }, "timestamp", "812.5", "814.5"
    for i, name in ipairs { "shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2",
      "wrist_3" }
    do
      parts[#parts + 1] = ('<link name="l%d"/>'):format(i)
        .. models.joint("left_" .. name .. "_joint", "continuous", "l" .. i - 1, "l" .. i)
      header = header .. (" target_q_# actual_q_# actual_qd_# actual_current_#"):gsub("#", i - 1)
      first, second = first .. " 9 0 0 1", second .. (" 9 %g 0 1"):format(i / 4)
    end
    local ur = models.import("ur.urdf", models.robot(table.unpack(parts)))
    replay(header .. "\n" .. first .. "\n" .. second .. "\n", nil, ur)
    assert.near(deg(1.5) * 5 / 32, values(ur, 0.5)[6], 1e-9) -- a quarter of the way along a cubic
  end)

  it("are read in the units of their headers, however those are spelt", function()
    assert_values({ 30, 60, 0 }, replay("unit_word.csv", { angles = "degrees" }), 2)
    assert_values({ 90, 60, 0.0254 },
      replay("t,Shoulder Joint [rev],pos_elbow_joint_deg,slide / inches\n0,0.25,60,1\n"), 0)
    assert_values({ 0, 0, 0.25 }, replay("t,slide\n0,250\n", { scale = 0.001 }), 0)
    assert_refused('the unknown unit "grad"', replay, "t,elbow_joint [grad]\n0,1\n",
      { angles = "degrees" })
    assert_refused('"slide [deg]" is in deg, which is not a length', replay, "t,slide [deg]\n0,1\n")
    assert_refused("has its angles in radians", replay, "rostopic_joints.csv",
      { angles = "degrees" })
  end)

  it("are refused while a column is unread and a joint is not driven, until that is settled",
    function()
      assert_refused('"elbow_jont [rad]" is no joint (did you mean "elbow_joint"?)', replay,
        "typo_with_unit.csv", { angles = "radians" })
      for _, name in ipairs { "elbow", "left_elbow_joint", "elbow_joint_velocity", "j2_current" } do
        local text = "t,shoulder_joint_deg,slide," .. name .. "\n0,0,0,0\n1,30,1,1\n"
        assert_refused(('no column drives "elbow_joint", and "%s" is no'):format(name), replay,
          text)
        assert_values({ 30, 0, 1 }, replay(text, { hold = { "elbow_joint" } }), 1)
        assert_values({ 30, 1, 1 }, replay(text, { columns = { ["elbow_joint [deg]"] = name } }), 1)
      end
      assert_values({ 0, 0, 1 }, replay("t,seq,slide,slide_effort,voltage,note\n0,1,1,9,24,ok\n"),
        0)
      assert_values({ 0, 0, 1 }, replay("t,elbow_joint,slide\n0,5,1\n",
        { hold = { "elbow_joint" } }), 0)
      assert_refused('"slide", "slide_pos" could each be slide', replay,
        "t,slide,slide_pos\n0,0,0\n")
      assert_refused(':1: this row has "slid", which is no joint, and lacks a joint', replay,
        "1,0,,slid,elbow_joint,shoulder_joint,0,0,0,,\n"
        .. "2,0,,slide,elbow_joint,shoulder_joint,0,0,0,,\n")
      assert_refused(":3: this row is not a whole JointState", replay,
        "%time,field.name0,field.name1,field.position0,field.position1\n1,slide,a,0,0\n2,slide,a,0")
    end)

  it("take the short way on a continuous joint that is logged within one turn", function()
    for _, case in ipairs {
      { "0,3\n1,3.1\n2,-3.083185\n", "back" }, { "0,6\n1,0.3\n", "front" },
      { "0,3\n1,-3\n", "front", false }, { "0,1\n1,7\n2,1\n", "back front" },
    } do
      local model, world = crane()
      replay("t,slew\n" .. case[1], { angles = "radians", wrap = case[3] }, model)
      local log = world:run { to = 2 }
      for _, post in ipairs { "back", "front" } do
        assert.equal(case[2]:find(post) ~= nil, log:first("m/boom", post) ~= nil, case[1])
      end
    end
  end)

  it("follow cubics by their velocities, and are swept along them", function()
    -- From 1 s to 2 s the slide is at 0.5 + 0.8 s (1 - s), and so at 0.65 when s is a quarter.
    local PLAN = "time,slide_position,slide_velocity\n0,0,0\n1,0.5,0.8\n2,0.5,-0.8\n3,0,0\n"
    for interpolate, impact in pairs { spline = 1.25, linear = false } do
      local world = graze.world { rate = 1 }
      replay(PLAN, { interpolate = interpolate }, recordings.arm(world))
      world:spawn { name = "stop", mesh = shapes.boxes({ 2.7, -1, -1 }, { 3, 1, 1 }) }
      local hit = world:run({ to = 3 }):first("arm/*", "stop")
      assert.near(impact or -1, hit and hit.impact_time or -1, 1e-4)
    end
    assert_values({ 0, 0, 0.7 }, replay("t,slide,slide_vel [mm/s]\n0,0.5,800\n1,0.5,-800\n"), 0.5)
    assert_values({ 0, 0.057, 0 }, -- mere noise
      replay("t,elbow_joint [deg],elbow_joint_vel\n0,0,1e-3\n1,0.057,1e-3\n"), 1)
    assert_refused('"elbow_joint_vel" is 57 times too small', replay,
      "t,elbow_joint [deg],elbow_joint_vel\n0,0,1\n1,57.3,1\n")
  end)

  it("must start where the joints are, once the run has begun, unless they may jump", function()
    local model, world = crane()
    replay("t,slew_deg\n0,90\n1,170\n", nil, model)
    world:run { to = 1 }
    local BEYOND = "t,slew_deg\n0,200\n1,210\n"
    assert_refused('r.csv:2: the joint "slew" is at 170 degrees, but would start at 200 degrees, '
      .. "and nothing would be tested on the way: move it there first, or give jump = true", replay,
      BEYOND, nil, model)
    assert.equal(170, model.joints.slew.value)
    replay(BEYOND, { jump = true }, model)
    world:run { to = 2 }
    replay("t,slew_deg\n0,-150\n1,-0.7\n", nil, model) -- the same place, a turn apart
    assert.near(359.3, values(model, 3)[1], 1e-9)
    assert.is_nil(world.log:first("m/boom", "front"))
    replay("t,slew_deg\n0,359.8\n1,359\n", nil, model) -- near enough, and swept
    assert.near(3, world:run({ to = 4 }):first("m/boom", "front").impact_time, 1e-4)
  end)
end)

describe("a JointTrajectory", function()
  local function message(points)
    return { joint_names = { "slide", "elbow_joint" }, points = points }
  end

  local function point(seconds, slide, velocity, acceleration)
    return { positions = { slide, slide }, velocities = { velocity, velocity },
      accelerations = { acceleration, acceleration }, effort = {},
      time_from_start = { sec = seconds // 1, nanosec = seconds % 1 * 1e9 } }
  end

  local function replay_json(value, options, model)
    return replay(json.encode(value) .. "\n", options, model, "t.json")
  end

  local function replay_yaml(text, options)
    return replay(text, options, nil, "t.yaml")
  end

  local ECHO = [[
header:
  stamp:
    sec: 0
    nanosec: 0
  frame_id: ''
joint_names:
- slide
- elbow_joint
points:
- positions:
  - 0.0
  - 0.0
  velocities: []
  accelerations: []
  effort: []
  time_from_start:
    sec: 0
    nanosec: 0
- positions:
  - 1.0
  - 5.0e-01
  velocities: []
  accelerations: []
  effort: []
  time_from_start:
    sec: 1
    nanosec: 500000000
---
]]

  it("loads as ros2, rostopic and MoveIt write it", function()
    for name, text in pairs {
      ["t.yaml"] = ECHO, ["echo.txt"] = ECHO,
      ["t.yml"] = [=[
trajectory_start:
  joint_state: { name: [slide], position: [0.0] }
trajectory:
  -
    joint_trajectory:
      joint_names: [slide, elbow_joint]
      points:
        - { positions: [0, 0], effort: &none [], time_from_start: { secs: 0, nsecs:    0 } }
        - { positions: [0, 0], effort: *none, time_from_start: { secs: 0, nsecs: 0 } }
        - { positions: [1, .5], time_from_start: { secs: 1, nsecs: 500000000 } }
    multi_dof_joint_trajectory: { joint_names: [], points: [] }
]=],
      ["t.json"] = '{"trajectory": {"joint_names": ["slide", "elbow_joint"],\n'
        .. '"points": [{"positions": [1, 0.5], "time_from_start": 1.5}]}}',
    } do
      local model, duration = replay(text, nil, nil, name)
      assert.equal(1.5, duration)
      assert_values({ 0, deg(0.25), 0.5 }, model, 0.75)
    end
  end)

  it("follows the polynomial that its points were taken from", function()
    for degree, terms in pairs { [3] = { 0.5, 0.3, -0.4, 0.2, 0, 0 },
      [5] = { 0.5, 0.3, -0.4, 0.2, 0.1, -0.06 } } do
      local function at(t, order)
        local sum = 0
        for power = order, 5 do
          local factor = order == 0 and 1 or order == 1 and power or power * (power - 1)
          sum = sum + factor * terms[power + 1] * t ^ (power - order)
        end
        return sum
      end
      local points = {}
      for i, t in ipairs { 0, 0.75, 2 } do
        points[i] = point(t, at(t, 0), at(t, 1), degree == 5 and at(t, 2) or nil)
      end
      local model, slow = replay_json(message(points)),
        replay_json(message(points), { speed = 0.5 })
      for step = 0, 16 do
        assert_values({ 0, deg(at(step / 8, 0)), at(step / 8, 0) }, model, step / 8)
        assert.near(at(step / 8, 0), values(slow, step / 4)[3], 1e-9)
      end
    end
  end)

  it("moves from where the joints are to a first point that is later", function()
    local model = recordings.arm()
    model:set_joints { slide = 1 }
    model.root.world:run { to = 1 }
    replay_json(message { point(2, 0, 0, 0) }, nil, model)
    assert.near(1 - (10 / 4 ^ 3 - 15 / 4 ^ 4 + 6 / 4 ^ 5), values(model, 1.5)[3], 1e-9)
  end)

  it("is one of several by `trajectory`, and drives other names by `columns`", function()
    local TWO = ECHO .. ECHO:gsub("%- slide", "- rail")
    assert_refused("t.yaml:29: it holds 2 trajectories: choose one with trajectory = 1 to 2",
      replay_yaml, TWO)
    assert_refused('joint_names lacks "shoulder_joint", "slide", and "rail" is no joint',
      replay_yaml,
      TWO, { trajectory = 2 })
    assert_values({ 0, deg(0.5), 1 }, replay_yaml(TWO,
      { trajectory = 2, columns = { slide = "rail" } }),
      2)
  end)

  it("is refused, by its line, where it is cut off or wrong", function()
    for expected, text in pairs {
      [":19: point 2's positions are 1, but there are 2 joints"] = ECHO:match("^.*  %- 1.0\n"),
      [":19: point 2 needs a time_from_start"] = ECHO:match("^.*effort: %[%]\n"),
      ["2 needs a time_from_start, with sec and nanosec"] = ECHO:match("^.*sec: 1\n"),
      ["give ros2 topic echo the flag --full-length"] = ECHO:gsub("%-%-%-", "- '...'"),
      [':10: point 1 has no field "velocity" (did you mean "velocities"?)'] =
        ECHO:gsub("velocities", "velocity", 1),
      [':19: expected a number in point 2\'s positions, but found ".nan"'] = ECHO:gsub("1%.0",
        ".nan"),
      [':19: at point 2, the joint "slide" can\'t be at 7'] = ECHO:gsub("1%.0", "7"),
      ["has not been given its timing"] = ECHO:gsub("sec: [15]0*", "sec: 0"),
      [":2: this is not valid YAML"] = "a: [\n}\n",
      ["there is no JointTrajectory in it"] = "a: b\n",
      ["nested deeper than the limit of 64"] = ("["):rep(100000) .. "\n",
      ["multi-DOF"] = ECHO .. "joint_names: [base]\npoints: [{ transforms: [] }]\n",
    } do
      assert_refused(expected, replay_yaml, text)
    end
  end)
end)

describe("a YAML file, without lua-yaml #unsanitized", function()
  it("asks for that to be installed, and else names it", function()
    local folder <close> = shell.folder { ["t.yaml"] = "a: b\n",
      add = '#!/bin/sh\necho "$1" > asked\n',
      ["read.lua"] = 'local graze, arm = require "graze", ...\n'
        .. 'local model = graze.world():import(arm)\n'
        .. 'package.cpath = package.cpath:match("[^;]*graze%-lib[^;]*")\nmodel:replay("t.yaml")' }
    local result = folder:run("chmod +x add; GRAZE_ADD_MODULE=./add graze lua read.lua "
      .. shell.quote(recordings.FOLDER .. "arm.urdf"))
    assert.matches("t.yaml: reading YAML needs the package lua-yaml", result.err, 1, true)
    assert.equal("yaml\n", folder:read("asked"))
  end)
end)

describe("graze inspect on a recording", function()
  local function inspect(words)
    local result = shell.run("graze inspect " .. words, recordings.FOLDER)
    assert.equal(0, result.status, result.err)
    return (result.out:gsub(" +", " "))
  end

  it("shows how each column will be read", function()
    assert.equal("plotjuggler_sparse.csv: CSV from PlotJuggler, 2 rows, 2 s\n\n column read as\n"
      .. "1 __time time, in s since 1970\n2 /odom/pose/position/x x, in m\n"
      .. "3 /odom/pose/position/y y, in m\n4 /odom/pose/position/z z, in m\n"
      .. "5 /battery/voltage something else\n\ngraze.motion.csv reads it.\n",
      inspect "plotjuggler_sparse.csv")
    assert.matches("slide, in m\n", inspect "plotjuggler_joints.csv --model arm.urdf")
    assert.matches("elbow_joint, in radians\n", inspect "rostopic_joints.csv")
    assert.matches("3 rows, 1 s", inspect "ros2_echo.csv --columns sec,nanosec,,x,y,z,qx,qy,qz,qw")
  end)

  it("shows what is in doubt, and takes the options that settle it", function()
    local summary = json.decode(inspect "heading.csv --json")
    assert.same({ name = "heading" }, summary.columns[7])
    assert.matches("there is no column for yaw", summary.problem)
    assert.matches("heading yaw, in degrees\n", inspect "heading.csv --columns yaw=heading")
    assert.equal(2, shell.run("graze inspect arm.urdf --angles degrees", recordings.FOLDER).status)
  end)

  it("shows a trajectory's splines", function()
    local folder <close> = shell.folder { ["t.json"] = '{"joint_names": ["a"], "points": '
      .. '[{"positions": [1], "velocities": [0], "time_from_start": 2}]}' }
    assert.matches("JointTrajectory in JSON, 1 point, 2 s.*a, along cubics",
      inspect(folder:file("t.json")))
  end)
end)

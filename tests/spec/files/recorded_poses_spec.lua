local graze = require "graze"
local models = require "support.models"
local recordings = require "support.recordings"
local shapes = require "support.shapes"

local assert_near, assert_refused = shapes.assert_near, models.assert_refused
local motion_of, pose = recordings.motion, recordings.pose

local function assert_turned(expected, rotation, tolerance)
  for _, axis in ipairs { { 1, 0, 0 }, { 0, 1, 0 } } do
    assert_near(graze.rotate(expected, axis), graze.rotate(rotation, axis), tolerance or 1e-9)
  end
end

local function assert_ends(motion, duration, position, rotation, tolerance)
  local found, turn = pose(motion, motion.duration)
  assert.near(duration, motion.duration, 1e-9)
  assert_near(position, found)
  assert_turned(rotation or graze.euler(0, 0, 0), turn, tolerance)
end

local QUARTER = graze.euler(0, 0, 90)

describe("a recorded pose", function()
  it("loads as rostopic, PlotJuggler, EuRoC and RTDE write it", function()
    assert_ends(motion_of "euroc.csv", 2, { 4, 0, 1 }, QUARTER)
    assert_ends(motion_of "rostopic_pose.csv", 2, { 4, 0, 0 }, QUARTER)
    assert_ends(motion_of "plotjuggler_sparse.csv", 2, { 4, 0, 0 })
    assert_ends(motion_of "sec_nanosec.csv", 1.8, { 1, 0, 0 })
    assert_ends(motion_of "x_pos.csv", 2, { 4, 0, 0 }, QUARTER)
    assert_ends(motion_of "torque_wins.csv", 2, { 4, 0, 0 })
    local flipped = graze.axis_angle({ 1, 1, 0 }, math.deg(2.22 * math.sqrt(2)))
    assert_ends(motion_of "rtde.csv", 2, { 0.4, 0.2, 0.3 }, flipped)
    assert_ends(motion_of("rtde.csv", { rotation = "vector", columns = { x = 5, y = 6, z = 7,
      rx = "actual_TCP_pose_3", ry = 9, rz = 10 } }), 2, { 0.4, 0.2, 0.3 }, flipped)
  end)

  it("is not misread for a unit in a note, a list in a cell, or rows of two things", function()
    local rows = "t,x,y,z\n0,0,0,0\n2,4000,0,0\n"
    assert_ends(motion_of("Units in mm\n" .. rows, { unit = "m" }), 2, { 4, 0, 0 })
    assert_ends(motion_of("Unit: FT-300\n" .. rows), 2, { 4000, 0, 0 })
    local days = "timestamp,x\n45292.5,0\n45292.5001,4\n"
    assert.near(8.64, motion_of(days, { columns = { ["time [days]"] = 1 } }).duration, 1e-5)
    local turns = "t,name,x\n0,a,0\n1,b,9\n2,a,%s\n3,b,9\n4,a,0\n5,b,9\n"
    assert_ends(motion_of(turns:format(0)), 5, { 9, 0, 0 })
    assert_ends(motion_of(turns:format(1), { columns = { [2] = "" } }), 5, { 9, 0, 0 })
    for text, message in pairs {
      ["t,x,unit\n0,0,mm\n2,4,mm\n"] = 'the column "x" is in mm',
      ['t,x,y,z,turn\n0,0,0,0,"[0, 0, 0, 1]"\n'] = 'if it is one of "turn"',
      ["t,x\n0,0\n######,9\n2,4\n"] = 'r.csv:3: expected a number in the column "t"',
      [days] = "may hold a spreadsheet's dates",
      [turns:format(1)] = 'several things in turn, by the column "name"',
    } do
      assert.matches(message, select(2, pcall(motion_of, text)), 1, true)
    end
  end)

  it("loads with the other columns that those tools add", function()
    for _, text in ipairs {
      "# ground truth trajectory\n# file: 'a.bag'\n# timestamp tx ty tz qx qy qz qw\n"
        .. "1305031098.6659 0 0 0 0 0 0 1\n1305031100.6659 4 0 1 0 0 1 1\n",
      "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
        .. "q_RS_z [], v_RS_R_x [m s^-1], b_w_RS_S_x [rad s^-1]\n"
        .. "1403636580838555648,0,0,0,1,0,0,0,9,9\n1403636582838555648,4,0,1,1,0,0,1,9,9\n",
      "%time,field.header.stamp,field.child_frame_id,field.transform.translation.x,"
        .. "field.transform.translation.y,field.transform.translation.z,field.transform.rotation.x,"
        .. "field.transform.rotation.y,field.transform.rotation.z,field.transform.rotation.w\n"
        .. "812000000000,0,base,0,0,0,0,0,0,1\n814000000000,0,base,4,0,1,0,0,1,1\n",
      "__time,/joy/axes[0],/odom/header/stamp/nanosec,/odom/header/stamp/sec,"
        .. "/odom/pose/pose/orientation/w,/odom/pose/pose/orientation/x,"
        .. "/odom/pose/pose/orientation/y,/odom/pose/pose/orientation/yaw_deg,"
        .. "/odom/pose/pose/orientation/z,/odom/pose/pose/position/x,/odom/pose/pose/position/y,"
        .. "/odom/pose/pose/position/z,/odom/twist/twist/linear/x\n"
        .. "7.5,1,,,,,,,,,,,\n7.5,,0,7,1,0,0,0,0,0,0,0,9\n9.5,,0,9,1,0,0,90,1,4,0,1,9\n",
      "Date,Time,X,Y,Z,Yaw\n2023-12-31,23:59:59,0,0,0,0\n2024-01-01,00:00:01,4,0,1,90\n",
      ",t,tcpPosX,tcpPosY,tcpPosZ,tcpYaw,speed\n0,0,0,0,0,0,5\n1,2,4,0,1,90,5\n",
    } do
      assert_ends(motion_of(text), 2, { 4, 0, 1 }, QUARTER)
    end
  end)

  it("loads without a header, once columns names them", function()
    for _, clock in ipairs { "sec", "time" } do
      assert_ends(motion_of("ros2_echo.csv",
        { columns = { clock, "nanosec", "", "x", "y", "z", "qx", "qy", "qz", "qw" } }), 1,
          { 2, 0, 0 })
    end
    assert_ends(motion_of("1.3e9 0 0\n1.300000002e9 4000 90\n",
      { columns = { "time", "x [mm]", "yaw [deg]" }, unit = "m" }), 2, { 4, 0, 0 }, QUARTER)
  end)

  it("takes three angles as `rotation` says", function()
    local THIRD = "t,rx,ry,rz\n0,0,0,0\n1,1.2091995761561,1.2091995761561,1.2091995761561\n"
    local _, turn = pose(motion_of(THIRD, { rotation = "vector", angles = "radians" }), 1)
    assert_near({ 0, 1, 0 }, graze.rotate(turn, { 1, 0, 0 }), 1e-9)
    local KUKA = "t,X,Y,Z,A,B,C\n0,0,0,0,0,0,0\n1,0,0,0,90,0,90\n"
    _, turn = pose(motion_of(KUKA, { rotation = "abc" }), 1)
    assert_near({ 1, 0, 0 }, graze.rotate(turn, { 0, 0, 1 })) -- Z goes to -Y by C, and on to X by A
    _, turn = pose(motion_of("t,rx,ry,rz\n0,0,0,0\n1,90,20,0\n", { rotation = "rpy" }), 1)
    assert_turned(graze.euler(90, 20, 0), turn)
  end)

  it("turns the short way within one turn, and else as far as it says", function()
    for _, case in ipairs {
      { "0,170\n1,-170\n", 175 }, { "0,350\n1,10\n", 355 }, { "0,0\n1,360\n", 90 },
      { "0,0\n1,270\n", 67.5 }, { "0,0\n1,-1000\n", -250 }, { "0,170\n1,-170\n", 85, false },
    } do
      local _, turn = pose(motion_of("t,yaw\n" .. case[1], { wrap = case[3] }), 0.25)
      assert_turned(graze.euler(0, 0, case[2]), turn)
    end
  end)

  it("converts lengths as `unit` says, or scales them", function()
    local MIXED = "t,x [mm],y (in),z_m\n0,0,0,0\n1,400,10,2\n"
    assert_ends(motion_of(MIXED, { unit = "m" }), 1, { 0.4, 0.254, 2 })
    assert_ends(motion_of(MIXED, { unit = "mm", scale = 2 }), 1, { 800, 508, 4000 })
    assert_ends(motion_of("t,x [mm],y\n0,0,0\n1,400,10\n", { scale = 0.001 }), 1, { 0.4, 0.01, 0 })
    assert_refused('the column "x [mm]" is in mm: give unit = "m"', motion_of, MIXED)
    assert_refused("are in different units: give unit", motion_of, MIXED, { scale = 0.001 })
    assert_refused('"y" states no unit for unit = "m"', motion_of, "t,x [mm],y\n0,1,1\n",
      { unit = "m" })
    assert_refused('"x" states no unit for unit = "mm"', motion_of, "t,x\n0,1\n", { unit = "mm" })
  end)

  it("is refused while a column is unread and the pose is not whole, until that is settled",
    function()
      assert_refused('no column for yaw; if it is one of "heading"', motion_of, "heading.csv")
      assert_ends(motion_of("heading.csv", { columns = { yaw = "heading" } }), 2, { 4, 0, 0 },
        graze.euler(10, 0, 90))
      assert_ends(motion_of("heading.csv", { hold = { "yaw" }, angles = "degrees" }), 2,
        { 4, 0, 0 }, graze.euler(10, 0, 0))
      for _, rest in ipairs { "e0,e1", "q0,q1", "imu.qx,imu.qw", "ax,ay", "twist,yaw_current" } do
        local text = "t,x,y,z," .. rest .. "\n0,0,0,0,0,1\n1,1,0,0,1,1\n"
        assert_refused('no column for rotation; if it is one of "' .. rest:gsub(",", '", "'),
          motion_of, text)
        assert_ends(motion_of(text, { hold = { "rotation" } }), 1, { 1, 0, 0 })
      end
      assert_refused('if it is one of "turn"', motion_of, "t,x,y,z,turn\n0,0,0,0,90\u{b0}\n")
      assert_refused('no column for position, roll, pitch; if it is one of "east"', motion_of,
        "t,east,yaw\n0,0,0\n1,5,90\n")
    end)

  it("is chosen among several by one of its columns", function()
    local TWO = "t,goal.pos.x,goal.pos.y,goal.pos.z,goal.yaw,cart.pos.x,cart.pos.y,cart.pos.z,"
      .. "cart.yaw,cart.roll,cart.pitch\n0,0,0,0,0,0,0,0,0,0,0\n1,9,9,9,30,1,2,3,90,0,0\n"
    assert_refused('"cart.pos.x", "goal.pos.x" could each be x', motion_of, TWO)
    assert_ends(motion_of(TWO, { columns = { x = "cart.pos.x" } }), 1, { 1, 2, 3 }, QUARTER)
    assert_ends(motion_of(TWO, { columns = { x = "goal.pos.x", yaw = "cart.yaw" } }), 1,
      { 9, 9, 9 },
      QUARTER)
  end)

  it("is refused where a unit, a clock or a meaning is in doubt", function()
    local slow = { "time,x" }
    for i = 0, 60 do
      slow[i + 2] = 10 * i .. ",0"
    end
    for message, case in pairs {
      [":2: the time 2.5e+08 is no date in s, ms, us or ns: give time_unit"] =
        { "px4_us_since_boot.csv" },
      ["the rows are 4000 s apart and last 4000 s: give time_unit"] =
        { "timestamp,x\n2000000000,0\n2000004000,1\n" },
      ["the rows are 10 s apart and last 600 s"] = { table.concat(slow, "\n") },
      ['"yaw" could be in degrees or radians: give angles'] = { "unwrapped_yaw.csv" },
      [':3: "1.250" is ambiguous'] = { "german_thousands.csv" },
      ['"A" looks like a rotation: say which, with rotation = "rpy"'] =
        { "t,X,Y,Z,A,B,C\n0,0,0,0,0,0,0\n1,0,0,0,90,0,0\n" },
      ['rotation is "abc", but the file has a quaternion'] = { "euroc.csv", { rotation = "abc" } },
      ['"x [furlong]" has the unknown unit "furlong"'] = { "t,x [furlong]\n0,1\n" },
      ['"x [m/s]" is in m/s, which is not a length'] = { "t,x [m/s]\n0,1\n" },
      ['"time", "stamp" could each be the time'] = { "time,stamp,x\n0,5,1\n" },
      ['"tx" may be a torque'] = { "t,fx,fy,fz,tx\n0,1,1,1,1\n" },
      [':3: the column "child_frame_id" changes from "a" to "b"'] =
        { "t,child_frame_id,x\n0,a,1\n1,b,2\n" },
      [":2: the columns \"sec\" and \"nanosec\" are not whole seconds"] =
        { "sec,nanosec,x\n1.5,1500000000,0\n" },
      [':3: expected a number in the column "x", but it is empty'] =
        { "t,seq,x\n0,1,0\n1,2,\n2,3,1\n" },
      ['(did you mean "rotation"?)'] = { "heading.csv", { hold = { "rotaton" } } },
      ['"yaw" changes, but the rotation that would be read does not'] =
        { "t,x,y,z,qx,qy,qz,qw,yaw\n0,0,0,0,0,0,0,1,0\n1,0,0,0,0,0,0,1,90\n" },
      ["hold names yaw, but the rotation is read from qx"] = { "euroc.csv", { hold = { "yaw" } } },
      [':3: the column "Date" changes'] = { "Date,Time,x\n1/2/24,10:00:00,0\n2/2/24,10:00:01,1\n" },
      ["past the limit of 16 turns"] = { "t,yaw\n0,0\n1,1e9\n" },
    } do
      assert_refused(message, motion_of, case[1], case[2])
    end
    assert_ends(motion_of("px4_us_since_boot.csv", { time_unit = "us" }), 2, { 4, 0, 0 })
    assert_ends(motion_of("unwrapped_yaw.csv", { angles = "radians" }), 5, { 5, 0, 0 }, QUARTER,
      1e-4)
    assert_ends(motion_of("t,x [furlong]\n0,1\n", { columns = { ["x [m]"] = 2 } }), 0, { 1, 0, 0 })
  end)

  it("keeps both of two samples that a coarse clock gave one stamp", function()
    local motion = motion_of "stamp,x\n1700000000,0\n1700000001,1\n1700000001,5\n1700000002,2\n\z
      1700000003,3\n"
    assert.same({ 1, 5, 2 }, { pose(motion, 1)[1], pose(motion, 1.5)[1], pose(motion, 2)[1] })
    assert_refused(":3: the time", motion_of, "stamp,x\n1700000000,0\n1700000000,7\n1700000001,1\n")
  end)
end)

describe("the clock of a world's recordings", function()
  -- By their stamps, the carts meet at the crossing 3 s after the first sets off.
  local EARLY = "stamp,x,y,z\n1700000000,-3,0,0\n1700000004,1,0,0\n"
  local LATE = "time,x,y,z\n2023-11-14T22:13:22Z,0,-1,0\n2023-11-14T22:13:24Z,0,1,0\n"

  local function spawn(world, name, text, options)
    return world:spawn { name = name, mesh = graze.mesh.box(0.1, 0.1, 0.1),
      motion = motion_of(text, options) }
  end

  it("starts at the earliest, whichever is spawned first", function()
    for _, order in ipairs { { EARLY, LATE }, { LATE, EARLY } } do
      local world = graze.world { rate = 4 }
      spawn(world, "a", order[1])
      world:spawn { name = "b", mesh = graze.mesh.box(0.1, 0.1,
        0.1) }:set_motion(motion_of(order[2]))
      assert.near(2.9, world:run({ to = 5 }):first("a", "b").impact_time, 1e-4)
    end
  end)

  it("is shared by robots and bodies, to the nanosecond", function()
    local world = graze.world { rate = 8 }
    local arm = recordings.replay("rostopic_joints.csv", nil, recordings.arm(world))
    local cart = spawn(world, "cart", "t,x\n1699999999500000001,0\n1700000003500000001,4\n")
    assert.near(0.1 - 0.5 * 0.1 + 0.5e-10, recordings.values(arm, 1.5)[3], 1e-13)
    assert.equal(1.5, cart:pose()[1])
    assert.equal(2.5, select(2, recordings.replay(
      "t,slide\n1700000002.000000001,0\n1700000003.500000001,1\n", nil,
        recordings.arm(world, "b"))))
  end)

  it("leaves out one that is given a start, has ended, or was replaced", function()
    local world = graze.world { rate = 4 }
    local first, second = spawn(world, "a", LATE), spawn(world, "b", LATE)
    first:set_motion(nil)
    world:remove(second)
    local early, own = spawn(world, "c", EARLY), spawn(world, "d", LATE, { start = "first" })
    local dated = spawn(world, "e", LATE, { start = "2023-11-14 22:13:21.5" })
    world:run { to = 1 }
    assert.same({ 0, -2, 0, -0.5 }, { first:pose()[2], early:pose()[1], own:pose()[2],
      dated:pose()[2] })
    world:run { to = 4 }
    first:set_motion(motion_of(LATE))
    world:run { to = 4.5 }
    assert.equal(-0.5, first:pose()[2])
  end)

  it("refuses recordings that it can't line up, and spawns nothing", function()
    for message, case in pairs {
      ["86396 s pass between them"] = { "stamp,x\n1700086400,0\n1700086401,1\n" },
      ["may be of different clocks"] = { "time,x\n12:00:00,0\n12:00:01,1\n" },
      ["one of them loops"] = { LATE, { loop = true } },
      ["by that clock it began 1 s ago"] = { LATE, nil, 3 },
    } do
      local world = graze.world { rate = 4 }
      spawn(world, "a", EARLY)
      world:run { to = case[3] or 0 }
      assert_refused(message, spawn, world, "b", case[1], case[2])
      assert.is_nil(world:find("b"))
    end
  end)
end)

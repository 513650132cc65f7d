local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_near, assert_refused = shapes.assert_near, models.assert_refused
local link, joint = models.link, models.joint

describe("graze.motion.csv", function()
  local function pose_at(time, text, options)
    local folder <close> = shell.folder { ["p.csv"] = text }
    local world = graze.world { rate = 20 }
    local body = world:spawn { motion = graze.motion.csv(folder:file("p.csv"), options) }
    world:run { to = time }
    return body:pose()
  end

  local CLEAN = "time,x,y,z\n0,1,2,3\n0.1,1.5,-2,1250\n"

  it("reads a file as spreadsheets and loggers save it", function()
    for name, case in pairs {
      clean = { CLEAN },
      windows = { "\xef\xbb\xbf" .. CLEAN:gsub("\n", "\r\n") .. "\26" },
      ["old Mac"] = { (CLEAN:gsub("\n", "\r")) },
      ["Unicode text"] = { models.utf16(CLEAN:gsub(",", "\t"), "<I2") },
      semicolons = { "sep=;\nTime;X;Y;Z;\n0;1;2;3;\n0,1;1,5;\u{2212}2;1,25E+03;" },
      spaces = { "# t  x y z\n  0  1 2 3\n# gap\n0.1 1.5\t-2  1250 \n" },
      title = { 'Run 5, by time\n"rate",100,200\n,,,\n\n Z , "y",X,TIME\n'
        .. '3,2,1,0\n,,,\n\n1250,-2,1.5,.1' },
      notes = { 'time,note,x,y,z,more\n0,"a,""b""\nc",1,2,3,ok\n0.1,\xe9,"1.5",-2,1250\n' },
      units = { "Time (ms),x [m],y_m,z\n0,1,2,3\n100,1.5,-2,1250\n" },
      ["row of units"] = { "time,x,y,z\n[us],m,-,(metres)\n0,1,2,3\n100000,1.5,-2,1250\n" },
      epoch = { "timestamp,x,y,z\n1700000000.95,1,2,3\n1700000001.05,1.5,-2,1250\n" },
      ["epoch in ns"] = { "%time,px,py,pz\n1700000000000000001,1,2,3\n"
        .. "1700000000100000001,1.5,-2,1250\n" },
      dates = { "t,x,y,z\n2023-12-31T23:59:59.95Z,1,2,3\n"
        .. "2024-01-01 02:00:00.05+02:00,1.5,-2,1250\n" },
      uptime = { "t,x,y,z\n812.3,1,2,3\n812.4,1.5,-2,1250\n", { start = "first" } },
      repeated = { "time,x,y,z\n0,1,2,3\n0,1,2,3\n0.1,1.5,-2,1250\n" },
      named = { "Zeit;Ost;y;x\n0;1;2;3\n0,1;1,5;-2;1250\n",
        { columns = { time = "zeit", x = "Ost", z = 4 } } },
      headerless = { "0,9,1,2,3\n0.1,9,1.5,-2,1250\n",
        { columns = { "time", "", "x", "y", "z" } } },
      scaled = { "time,x,y,z\n0,2,4,6\n0.1,3,-4,2500\n", { scale = 0.5 } },
    } do
      assert.same({ 1.25, 0, 626.5 }, (pose_at(0.05, case[1], case[2])), name)
    end
  end)

  it("reads quaternions in any order, and angles in either unit", function()
    for _, case in ipairs {
      { "t,qw,qx,qy,qz\n0,1,0,0,0\n1,2,0,0,2\n" },
      { "t,yaw\n0,0\n1,90\n" },
      { "t,yaw (rad)\n0,0\n1,1.5707963267948966\n" },
      { "t,roll,pitch,rz\n0,0,0,0\n1,0,0,1.5707963267948966\n",
        { angles = "radians", columns = { yaw = "rz" } } },
    } do
      assert_near(graze.euler(0, 0, 45), select(2, pose_at(0.5, case[1], case[2])))
    end
  end)

  it("waits for a first time that is not 0", function()
    assert.same({ 1, 0, 0 }, (pose_at(2.5, "t,x\n2,0\n3,2\n")))
  end)

  it("names the line and the cause of what is ambiguous or wrong", function()
    for message, case in pairs {
      [":3: this row has 5 cells, but the header has 4: for decimal commas"] =
        { "t,x,y,z\n0,1,2,3\n1,1,5,2,3\n" },
      [":3: this row has 3 cells, but others have 4"] = { "t,x,y,z\n0,1,2,3\n1,1,2" },
      [':3: expected a number in the column "y", but it is empty'] =
        { "t,x,y,z\n0,1,2,3\n1,1,,3\n" },
      [':5: expected a number in the column "t", but found "#N/A"'] =
        { 't,x,n\n0,1,"a\nb"\n\n#N/A,1,c\n' },
      ['but found "NaN"'] = { "t,x\n0,NaN\n" },
      ['but found "0x10"'] = { "t,x\n0,0x10\n" },
      [':2: "1,250" is ambiguous'] = { 't,x\n0,"1,250"\n' },
      [':3: "1.250" is ambiguous'] = { "t;x\n0;0,5\n1;1.250\n" },
      ["use different decimal marks"] = { "t;x\n0;0,5\n1;1.5\n" },
      [':3: the time "1" does not come after "1" on line 2'] = { "t,x\n1,0\n1,2\n" },
      [':2: the first time is 812 s: give start = "first"'] = { "t,x\n812,0\n813,1\n" },
      ["is no date in s, ms, us or ns"] = { "t,x\n50000000000,0\n" },
      [':1: the column "yaw" could be in degrees or radians'] = { "t,yaw\n0,0\n1,1.5\n" },
      ['is in radians, but angles is "degrees"'] = { "t,yaw_rad\n0,1\n", { angles = "degrees" } },
      [':1: the columns "X", "x [m]" could'] = { "t,X,x [m]\n0,1,2\n" },
      ['there is no column for z, rotation; if it is one of "height"'] =
        { "t,x,y,height\n0,1,2,3\n" },
      ['the column "rx" looks like a rotation'] = { "t,x,y,z,rx\n0,1,2,3,4\n" },
      ["there is no qw"] = { "t,qx,qy,qz\n0,0,0,0\n" },
      [":2: the quaternion is all zeros"] = { "t,qx,qy,qz,qw\n0,0,0,0,0\n" },
      [":1: there is no header above these numbers"] = { "0,1,2,3\n" },
      [":1: there is no time column"] = { "x,y,z\n1,2,3\n" },
      [":1: no rows follow the header"] = { "t,x\n\n" },
      [":2: a quote never closes"] = { 't,x\n0,"1\n1,2\n' },
      ['no column "east" for x'] = { CLEAN, { columns = { x = "east" } } },
      ['(did you mean "yaw"?)'] = { CLEAN, { columns = { yaww = "x" } } },
      ["save it as CSV"] = { "PK\3\4" },
    } do
      assert_refused(message, pose_at, 0, case[1], case[2])
    end
  end)
end)

describe("model:replay", function()
  -- A blade from the Z axis out to x = 4, on a lift, with a joint that mimics the lift.
  local ROBOT = models.robot('<link name="base"/><link name="stage"/><link name="echo"/>',
    link("blade", '<box size="4 0.002 0.1"/>', 'xyz="2 0 0"'),
    joint("lift", "prismatic", "base", "stage", '<axis xyz="0 0 1"/><limit upper="2"/>'),
    joint("swing", "continuous", "stage", "blade", '<axis xyz="0 0 1"/>'),
    joint("echo", "prismatic", "base", "echo", '<limit/><mimic joint="lift" multiplier="-3"/>'))

  local function replay(text, options, model)
    local folder <close> = shell.folder { ["j.csv"] = text }
    model = model or models.import("r.urdf", ROBOT)
    return model, model.root.world,
      model:replay(folder:file("j.csv"), options or { angles = "degrees" })
  end

  it("interpolates in joint space, from the first row at once", function()
    local model, world, duration = replay("time,Swing,lift [mm],torque\n0,90,0,5\n1,630,2000,5\n")
    assert.equal(1, duration)
    assert.same({ 0, 4, 0 }, model.parts.blade:to_world { 4, 0, 0 })
    world:run { to = 0.5 }
    assert.same({ 4, 0, 1 }, model.parts.blade:to_world { 4, 0, 0 })
    assert.equal(360, model.joints.swing.value)
    assert.same({ -3, 0, 0 }, (model.parts.echo:pose()))
  end)

  it("is swept in joint space, through rows that lie between two steps", function()
    for text, impact in pairs {
      ["t,swing\n0,0\n0.25,360\n"] = 0.125, -- both steps see the same pose
      ["t,swing\n0,0\n0.1,200\n0.2,0\n"] = 0.09,
    } do
      local _, world = replay(text)
      world:spawn { name = "post", mesh = shapes.boxes({ -3.5, -1, -1 }, { -3, -0.001, 1 }) }
      assert.near(impact, world:run({ to = 0.25 }):first("m/blade", "post").impact_time, 1e-6)
    end
  end)

  it("finds the closest approach along the arc", function()
    local _, world = replay("t,swing\n0,0\n0.25,3.141592653589793\n", { angles = "radians" })
    world:spawn { name = "wall", mesh = shapes.boxes({ -9, 4.005, -1 }, { 9, 5, 1 }) }
    world:clearance("m/blade", "wall", 0.1)
    assert.near(0.005, world:run({ to = 0.25 }):closest("m/blade", "wall"), 1e-5)
  end)

  it("leaves alone the joints that it has no column for, or that are set meanwhile", function()
    local model = models.import("r.urdf", ROBOT)
    model:set_joints { lift = 1 }
    local _, world = replay("s,a\n0,0\n2,80\n",
      { angles = "degrees", time = "s", columns = { swing = "a" }, speed = 2, loop = true }, model)
    world:run { to = 1.25 }
    assert.same({ 1, 20 }, { model.joints.lift.value, model.joints.swing.value })
    model:set_joints { lift = 2 }
    world:run { to = 1.5 }
    model:stop()
    world:run { to = 3.25 }
    assert.same({ 2, 40 }, { model.joints.lift.value, model.joints.swing.value })
    assert_near(graze.euler(0, 0, 40), select(2, model.parts.blade:pose()))
  end)

  it("refuses what would let a test pass by accident", function()
    assert_refused('needs angles = "degrees" or "radians"', replay, "t,swing\n0,0\n", {})
    assert_refused('j.csv:3: the joint "lift" can\'t be at 2.5', replay, "t,lift\n0,0\n1,2.5\n")
    assert_refused('"swnig" is no joint (did you mean "swing"?)', replay, "t,lift,swnig\n0,0,0\n")
    assert_refused("no column is named after a joint", replay, "t,q1,q2\n0,0,0\n")
  end)
end)

local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local link, joint, robot = models.link, models.joint, models.robot
local assert_near, assert_refused = shapes.assert_near, models.assert_refused
local Z_AXIS, WIDE = '<axis xyz="0 0 2"/>', '<limit lower="-1.570796" upper="1.570796"/>'
local TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

local function import(text, options, beside)
  return models.import("r.urdf", text, options, beside)
end

local function mesh_link(filename)
  return robot(link("a", ('<mesh filename="%s"/>'):format(filename)))
end

local ARM = robot(
  link("base"), link("arm", nil, 'xyz="3 0 0"'), link("slider"), link("twin"),
    '<link name="tool"/>',
  joint("turn", "revolute", "base", "arm", '<origin xyz="0 0 1"/>' .. Z_AXIS .. WIDE),
  joint("slide", "prismatic", "arm", "slider", '<origin xyz="0 0 2"/><limit lower="1" upper="5"/>'),
  joint("echo", "continuous", "base", "twin", '<origin xyz="0 0 -2"/>' .. Z_AXIS
    .. '<mimic joint="slide" multiplier="-0.5" offset="0.25"/>'),
  joint("bolt", "fixed", "slider", "tool", '<origin xyz="1 0 0" rpy="0 1.5707963267948966 0"/>'))

describe("a URDF", function()
  it("is a body for each link, and lists its moving joints", function()
    local model, world = import(ARM, { position = { 10, 0, 0 }, tags = { "robot" } })
    assert.equal(world:body("m"), model.root)
    assert.equal(world:body("m/tool"), model.parts.tool)
    assert.is_nil(model.parts.tool.mesh)
    assert.equal(5, #world:bodies("m/*"))
    assert.equal(4, #world:bodies("#robot"))
    assert.equal(3, #model.joints)
    assert.equal(model.joints[1], model.joints.turn)
    assert.near(90, model.joints.turn.upper, 1e-4)
    assert.equal("slide", model.joints.echo.mimics)
    assert.equal(1, model.joints.slide.value) -- the nearest to 0 that its limits allow
    assert.same({ 12, 0, 3 }, (model.parts.tool:world_pose()))
  end)

  it("moves at once, exactly for quarter turns", function()
    local model = import(ARM)
    model:set_joints { turn = 90, slide = 3 }
    assert.same({ 0, 4, 3 }, (model.parts.tool:world_pose()))
    models.assert_bounds({ -0.5, 2.5, 0.5 }, { 0.5, 3.5, 1.5 }, model.parts.arm, 0)
    assert.near(math.deg(-1.25), model.joints.echo.value, 1e-12)
    assert_near({ math.cos(-1.25), math.sin(-1.25), -2 }, model.parts.twin:to_world { 1, 0, 0 })
  end)

  it("refuses a wrong joint or value, and then moves nothing", function()
    local model = import(ARM)
    for message, values in pairs {
      ['the joint "slide" can\'t be at 5.1: its limits are 1 to 5'] = { turn = 9, slide = 5.1 },
      ['"turn" can\'t be at -90.01'] = { turn = -90.01 },
      ['no moving joint "trun" (did you mean "turn"?)'] = { slide = 2, trun = 1 },
      ['no moving joint "bolt"'] = { bolt = 0 },
      ['"echo" mimics "slide"'] = { echo = 0 },
      ["turn must be a finite number"] = { turn = 0 / 0 },
    } do
      assert_refused(message, model.set_joints, model, values)
      assert.same({ 2, 0, 3 }, (model.parts.tool:world_pose()))
    end
    import(ARM, { limits = false }):set_joints { slide = 50 }
  end)

  it("scales as a whole", function()
    assert.same({ 4, 0, 6 }, (import(ARM, { scale = 2 }).parts.tool:world_pose()))
    assert_refused("scale must be one number", import, ARM, { scale = { 1, 2, 1 } })
  end)

  it("unites a link's shapes, and passes over its visuals", function()
    local model = import(robot [[<link name="a">
      <visual><geometry><mesh filename="package://gone/${missing}.dae"/></geometry></visual>
      <collision><geometry><box size="4 4 4"/></geometry></collision>
      <collision><geometry><sphere radius="1"/></geometry></collision>
      <collision><origin xyz="5 0 0" rpy="0 1.5707963267948966 0"/>
        <geometry><cylinder radius="1" length="8"/></geometry></collision>
      <collision><geometry><sphere radius="0"/></geometry></collision></link>]])
    models.assert_bounds({ -2, -2, -2 }, { 9, 2, 2 }, model.parts.a)
    assert.is_true(model.parts.a:contains { 0, 0, 0 }) -- the sphere is no cavity
    assert.is_true(model.parts.a:contains { 1.5, 0, 0 })
  end)

  it("ignores only the links that share a joint, also across a bare flange", function()
    local _, world = import(robot(link("a"), link("b"), '<link name="flange"/>', link("c"),
      '<link name="gimbal"/>', link("d"), link("loose"),
      joint("1", "continuous", "a", "b"), joint("2", "fixed", "b", "flange"),
      joint("3", "continuous", "flange", "c"), joint("4", "continuous", "c", "gimbal"),
      joint("5", "continuous", "gimbal", "d"), joint("6", "floating", "d", "loose")))
    local touching = {}
    for _, contact in ipairs(world:contacts()) do
      touching[contact.a.name .. " " .. contact.b.name] = true
    end
    assert.equal(8, #world:contacts())
    assert.is_nil(touching["m/a m/b"] or touching["m/b m/c"])
  end)

  it("takes disabled pairs and named states from an SRDF", function()
    local folder <close> = shell.folder { ["r.srdf"] = [[<robot>
      <group_state name="up"><joint name="2" value="3.141592653589793"/></group_state>
      <disable_collisions link1="stale" link2="a"/>
      <disable_collisions link1="c" link2="a"/></robot>]],
      ["bad.srdf"] = '<robot>\n<disable_collisions link1="a" link2="d"/></robot>' }
    local text = robot(link("a"), link("b"), link("c"), joint("1", "fixed", "a", "b"),
      joint("2", "continuous", "b", "c"))
    assert.equal(1, #select(2, import(text)):contacts())
    local model, world = import(text, { srdf = folder:file("r.srdf") })
    assert.same({}, world:contacts())
    assert.same({ up = { ["2"] = 180 } }, model.states)
    assert_refused('bad.srdf:2: the URDF has no link "d"', import, text,
      { srdf = folder:file("bad.srdf") })
  end)

  it("finds a package above it, beside it, or through `packages`", function()
    local manifest = "<package><!-- <name>old</name> -->\n<name> parts </name></package>"
    local folder <close> = shell.folder {
      ["ws/src/repo/other name/package.xml"] = manifest,
      ["ws/src/repo/other name/m/é 1.OBJ"] = TRIANGLE,
      ["ws/src/repo/user/package.xml"] = "<package><name>user</name></package>",
    }
    local text = mesh_link("package://parts/m/é%201.OBJ")
    for _, place in ipairs { "other name/urdf/deep", "user/urdf" } do
      local file = folder:write("ws/src/repo/" .. place .. "/r.urdf", text)
      assert.equal(1, graze.mesh.load(file).triangle_count)
    end
    assert_refused('r.urdf:2: no package.xml near the URDF has the name "parts"', import, text)
    for _, packages in ipairs {
      { parts = folder:file("ws/src/repo/other name") }, { folder:file("ws") },
        folder:file("ws/src"),
    } do
      assert.equal(1, import(text, { packages = packages }).parts.a.mesh.triangle_count)
    end
    import(mesh_link("file://" .. folder:file("ws/src/repo/other name/m/é 1.OBJ")))
    import(mesh_link("m\\t.obj"), nil, { ["m/t.obj"] = TRIANGLE })
  end)

  it("reads a Collada mesh as ROS does: with its unit, and without its up axis", function()
    local dae = io.open("tests/fuzz/seeds/collada/rigged.dae"):read("a"):gsub("Z_UP", "Y_UP")
    local model = import(mesh_link("a.dae"), nil, { ["a.dae"] = dae })
    models.assert_bounds({ 0, 0, 0 }, { 12, 1, 3 }, model.parts.a)
  end)

  it("reads alike in any encoding", function()
    local text = '<?xml version="1.0" encoding="windows-1252"?>\n' .. robot(link("é"))
    for _, saved in ipairs {
      "\xef\xbb\xbf" .. text:gsub("\n", "\r\n"), "\n " .. text, (text:gsub("é", "\xe9")),
      models.utf16(text, "<I2"), models.utf16(text, ">I2"),
    } do
      assert.equal("m/é", import(saved).parts[1].name)
    end
  end)

  it("reads the encoding that is declared, and guesses none", function()
    local function declared(encoding, name)
      return ("<?xml version='1.0' encoding = '%s'?>\n"):format(encoding) .. robot(link(name))
    end
    assert.equal("m/腕", import(declared("Shift_JIS", "\x98\x72")).parts[1].name)
    assert.equal("m/€", import(declared("windows-1252", "\x80")).parts[1].name)
    assert.equal("m/é", import(declared("utf-16", "é")).parts[1].name)
    assert_refused('the encoding "klingon" is unknown', import, declared("klingon", "a"))
    assert_refused("US-ASCII text holds an invalid character", import, declared("US-ASCII", "é"))
    assert_refused("not UTF-8: save it so, or declare its encoding", import, robot(link("\xe9")))
  end)

  it("says how to expand xacro", function()
    assert_refused("r.urdf.xacro:2: this is a xacro template. Expand it first: "
      .. "xacro r.urdf.xacro > r.urdf",
      models.import, "r.urdf.xacro", robot('<xacro:include filename="a"/>'))
    assert_refused("xacro r.urdf > r.expanded.urdf", import,
      robot(link("a", '<sphere radius="${r}"/>')))
  end)

  it("is refused with the line of its fault", function()
    local a, b = link("a"), link("b")
    for message, text in pairs {
      [":3: the link \"a\" is also on line 2"] = robot(a, a),
      [':3: no joint connects the links "a" and "b"'] = robot(a, b),
      [':4: there is no link "c"'] = robot(a, b, joint("j", "fixed", "a", "c")),
      [":4: <joint> has no <limit>"] = robot(a, b, joint("j", "revolute", "a", "b")),
      ['(did you mean "revolute"?)'] = robot(a, b, joint("j", "revolve", "a", "b")),
      [":4: the axis must have"] =
        robot(a, b, joint("j", "continuous", "a", "b", '<axis xyz="0 0 0"/>')),
      ["in a circle"] = robot(a, b, joint("j", "continuous", "a", "b", '<mimic joint="j"/>')),
      [":4: its joints form a loop"] = robot(a, b, joint("j", "fixed", "b", "b")),
      [":2: xyz must be 3 numbers"] = robot(link("a", nil, 'xyz="1 2"')),
      [':2: expected a number in size, but found "nan"'] =
        robot(link("a", '<box size="1 nan 1"/>')),
      [":2: the sizes of a <box>"] = robot(link("a", '<box size="1 -1 1"/>')),
      [":2: scale must be finite and not zero"] =
        robot(link("a", '<mesh filename="t.obj" scale="1 0 1"/>')),
      [':2: the collision mesh "u.obj" is missing'] = mesh_link("u.obj"),
      ['"r.urdf" is not a mesh'] = mesh_link("r.urdf"),
      ["is not a local file"] = mesh_link("https://example.invalid/t.obj"),
      ["no link has a <collision>"] = robot('<link name="a"/>'),
      [":2: the file is cut off within <link>"] = '<robot>\n<link name="a">',
      [":2: malformed XML"] = "<robot>\n</link>",
      ["this is not URDF"] = "<sdf/>",
    } do
      assert_refused(message, import, text, nil, { ["t.obj"] = TRIANGLE })
    end
  end)

  it("leaves no body behind when it can't be spawned", function()
    local folder <close> = shell.folder { ["r.urdf"] = ARM }
    local world = graze.world()
    world:spawn { name = "r/twin" }
    assert_refused("r/twin", world.import, world, folder:file("r.urdf"))
    assert.equal(1, #world:bodies())
  end)
end)

describe("the Franka Panda", function()
  local data = os.getenv("GRAZE_TEST_DATA")
  if not data then
    return pending("needs GRAZE_TEST_DATA")
  end

  local function panda()
    local world = graze.world()
    return world:import(data .. "/panda/urdf/panda.urdf", { srdf = data .. "/panda/panda.srdf" }),
      world
  end

  -- Its modified Denavit-Hartenberg parameters a, d and alpha, which owe nothing to the URDF.
  local CHAIN = {
    { 0, 0.333, 0 }, { 0, 0, -90 }, { 0, 0.316, 90 }, { 0.0825, 0, 90 }, { -0.0825, 0.384, -90 },
    { 0, 0, 90 }, { 0.088, 0, 90 }, { 0, 0.107, 0 },
  }

  local function turned(u, v, degrees)
    local sin, cos = math.sin(math.rad(degrees)), math.cos(math.rad(degrees))
    return cos * u - sin * v, sin * u + cos * v
  end

  local function forward(angles, last, x, y, z)
    for i = last, 1, -1 do
      local a, d, alpha = table.unpack(CHAIN[i])
      x, y = turned(x, y, angles[i] or 0)
      x, y, z = x + a, turned(y, z + d, alpha)
    end
    return { x, y, z }
  end

  it("has the link poses of independent forward kinematics", function()
    local model = panda()
    for trial = 1, 20 do
      local angles, values = {}, {}
      for i = 1, 7 do
        local limits = model.joints[i]
        angles[i] = limits.lower + (limits.upper - limits.lower) * (trial * i * 0.618 % 1)
        values[limits.name] = angles[i]
      end
      model:set_joints(values)
      for i = 1, 8 do
        for _, point in ipairs { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } } do
          assert_near(forward(angles, i, table.unpack(point)),
            model.parts["panda_link" .. i]:to_world(point), 1e-9)
        end
      end
    end
  end)

  it("is free of self-collision when ready, but not when folded", function()
    local model, world = panda()
    model:set_joints(model.states.ready)
    assert.same({}, world:contacts())
    model:set_joints { panda_joint2 = 30, panda_joint4 = -178, panda_joint6 = 30 }
    assert.is_true(#world:contacts() > 0)
  end)
end)

-- Files as exporters and people really write them.
local files = require "graze.util.files"
local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_bounds, assert_refused = models.assert_bounds, models.assert_refused
local link, joint, robot = models.link, models.joint, models.robot

-- Imports a fixture, after replacing some texts in it: each is followed by its replacement.
local function import(name, ...)
  local text, changes = files.read(models.fixture(name)), { ... }
  for i = 1, #changes, 2 do
    local start, stop = assert(text:find(changes[i], 1, true))
    text = text:sub(1, start - 1) .. changes[i + 1] .. text:sub(stop + 1)
  end
  return models.import(name, text)
end

local function urdf(...)
  return (models.import("r.urdf", robot(...)))
end

describe("a Collada file", function()
  it("passes over the animation of a lens or a lamp, but not of an unknown part", function()
    local model = import("with_camera.dae")
    assert.equal(1, model:play())
    assert_refused('animation of "Gone/transform"', import, "with_camera.dae", '"A/transform"',
      '"Gone/transform"')
  end)

  it("places Blender's skins where their armatures are", function()
    local model, world = import("skin_two.dae")
    assert_bounds({ 3.8, -0.3, 0 }, { 4.2, 0.3, 2 }, model.parts.BSkin, 1e-6)
    model:play()
    world:run { to = 1 }
    local low, high = model.parts.ASkin:bounds()
    low[1], high[1] = low[1] + 4, high[1] + 4
    assert_bounds(low, high, model.parts.BSkin, 1e-6)
    -- Older versions wrote the bind shape as Collada means it, and other tools are taken at that.
    assert_bounds({ 3.8, -0.3, 0 }, { 4.2, 0.3, 2 }, import("skin_two.dae",
      "<bind_shape_matrix>1 0 0 0", "<bind_shape_matrix>1 0 0 4").parts.BSkin, 1e-6)
    assert_bounds({ -0.2, -0.3, 0 }, { 0.2, 0.3, 2 },
      import("skin_two.dae", "Blender 3", "Other 3").parts.BSkin, 1e-6)
  end)

  it("reads the array and the columns that an accessor names", function()
    assert_bounds({ 0, 0, 0 }, { 1, 2, 3 }, import("other_array.dae").parts.part, 0)
    assert_bounds({ 0, 0, 0 }, { 1, 2, 3 }, import("unnamed_param.dae").parts.part, 0)
    assert_bounds({ 9, 0, 0 }, { 9, 2, 3 }, import("unnamed_param.dae",
      '<param type="float"/><param name="X"', '<param name="X" type="float"/><param').parts.part, 0)
  end)

  it("follows a channel's address through the scene, and refuses one that leads nowhere", function()
    local model, world = import("via_scene.dae")
    model:play()
    world:run { to = 1 }
    assert.same({ 5, 5, 0 }, (model.parts.part:world_pose()))
    for _, target in ipairs { "scene/prat/at.X", "part/to.X", "pa(0)" } do
      assert_refused("can't evaluate an animation of", import, "via_scene.dae", "scene/part/at.X",
        target)
    end
  end)

  it("heeds the unit and up axis of a node, a geometry or a library", function()
    local function last_part(...)
      local parts = import("node_unit.dae", ...).parts
      return parts[#parts]
    end
    assert_bounds({ 0, 0, 0 }, { 0.001, 0.002, 0.003 }, last_part(), 1e-15)
    assert_bounds({ 1, -0.003, 0 }, { 1.001, 0, 0.002 },
      last_part('0.001"/></asset>', '0.001"/><up_axis>Y_UP</up_axis></asset>'
        .. "<translate>1000 0 0</translate>"), 1e-12)
    for _, tag in ipairs { "<library_geometries>", '<geometry id="g">' } do
      assert_bounds({ 0, 0, 0 }, { 0.1, 0.2, 0.3 },
        last_part(tag, tag .. '<asset><unit meter="0.1"/></asset>'), 1e-12)
    end
  end)
end)

describe("a glTF node of scale 0", function()
  -- The hidden part is within a block, and 0.05 from a post.
  local function events(rate, import_into)
    local world = graze.world { rate = rate, duration = 3 }
    local model = import_into(world)
    world:spawn { name = "block", mesh = graze.mesh.box(10, 10, 10) }
    local post = world:spawn { mesh = graze.mesh.box(1, 1, 1), position = { -0.55, 0, 0 } }
    world:ignore("block", post)
    world:clearance(model, post, 0.1)
    local listed = {}
    for i, event in ipairs(world:run().events) do
      listed[i] = ("%s %.3f"):format(event.type,
        event.impact_time or event.parting_time or event.crossing_time or event.time)
    end
    table.sort(listed)
    return table.concat(listed, ", ")
  end

  local function played(scale, times, scales, interpolation)
    return function(world)
      local gltf = models.gltf()
      gltf.fields.nodes = { { children = { 1 }, scale = scale }, { mesh = 0 } }
      gltf:clip("a", { 0, "scale", times or { 0 }, scales or scale, interpolation })
      local folder <close> = shell.folder()
      local model = world:import(folder:write("a.gltf", gltf:text()))
      if times then
        model:play()
      end
      return model
    end
  end

  it("meets nothing until a clip shows it, or after one has hidden it, at any rate", function()
    for _, rate in ipairs { 0.4, 1, 7.3 } do
      assert.equal("enter 1.000, near 1.000", events(rate, function(world)
        local model = world:import(models.fixture("hidden.gltf"))
        model:play()
        return model
      end))
      assert.equal("", events(rate, played { 0, 0, 0 }))
      for _, interpolation in ipairs { "STEP", "LINEAR" } do
        local shown = interpolation == "STEP" and "1.000" or "0.500"
        assert.equal(("clear 2.000, enter %s, exit 2.000, near %s"):format(shown, shown),
          events(rate, played({ 0, 0, 0 }, { 0.5, 1, 2 }, { 0, 0, 0, 1, 1, 1, 0, 0, 0 },
            interpolation)))
      end
    end
  end)

  it("is in a zone only while it is shown", function()
    local world = graze.world { rate = 0.4, duration = 3 }
    local model = played({ 0, 0, 0 }, { 0.5, 1, 2 }, { 0, 0, 0, 1, 1, 1, 0, 0, 0 }, "STEP")(world)
    world:zone { name = "room", mesh = graze.mesh.box(10, 10, 10), watch = model }
    local states = {}
    for _, event in ipairs(world:run().events) do
      states[#states + 1] = event.crossing_time and ("%s %.3f"):format(event.state,
        event.crossing_time)
    end
    assert.same({ "within 1.000", "outside 2.000" }, states)
  end)

  it("is in no contact and no flattened mesh", function()
    local gltf = models.gltf()
    gltf.fields.nodes = { { mesh = 0, scale = { 0, 0, 0 } }, { mesh = 0 } }
    local model, world = models.import("a.gltf", gltf:text())
    assert.same({}, world:contacts())
    assert.is_false(model.parts[1]:intersects(model.parts[2]))
    local folder <close> = shell.folder()
    assert.equal(1, graze.mesh.load(folder:write("a.gltf", gltf:text())).triangle_count)
  end)
end)

describe("a mesh file", function()
  it("gives two objects of one name two bodies, which collide", function()
    for _, name in ipairs { "solid part", "solid" } do
      local model, world = import("same.stl", "solid part", name, "\nsolid part", "\n" .. name)
      assert.same({ 2, 1 }, { #model.parts, #world:contacts() })
    end
    local object = "o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n"
    local parts = models.import("a.obj", object .. object .. "o a\nf -1 -2 -3\n").parts
    assert.same({ 2, 1, 2 }, { #parts, parts.a.mesh.triangle_count, parts.a_2.mesh.triangle_count })
  end)

  it("drops an OBJ face of two corners, as a line", function()
    assert.equal(4, import("two_corners.obj").parts.a.mesh.triangle_count)
  end)

  it("of an unknown kind is refused with every kind that is known", function()
    local folder <close> = shell.folder { ["a.usd"] = "#usda 1.0\n" }
    local message = "a.usd: the name doesn't end in .obj, .stl, .ply, .off, .gltf, .glb, .dae, "
      .. ".urdf, .step, .stp or .3mf"
    assert_refused(message, graze.mesh.load, folder:file("a.usd"))
    assert_refused(message, models.import, "a.usd", "#usda 1.0\n")
  end)

  it("that is given to graze run gets the command to type", function()
    local result = shell.run("graze run scenes/assets/character.glb")
    assert.equal(2, result.status)
    assert.matches("type: graze inspect scenes/assets/character.glb", result.err, 1, true)
  end)
end)

describe("a URDF", function()
  it("may have the faults of XML that ROS lets pass, and keeps its lines", function()
    for _, name in ipairs { "dashes.urdf", "comment_first.urdf", "ampersand.urdf" } do
      assert.equal(12, import(name).parts.a.mesh.triangle_count)
    end
    local model = urdf("<!-- <a -- \n -->", link("R&D <1> &amp; &#233;", nil, 'xyz="1 0 0"rpy=""'),
      "<gazebo><![CDATA[ <!-- ]]> a && b &nbsp;</gazebo>")
    assert.equal("m/R&D <1> & é", model.parts[1].name)
    assert_refused("r.urdf:4: <link> has no name", urdf, "<!--\n--\n--><link/>")
    assert_refused("cut off", urdf, link("a"), "<!-- ")
  end)

  it("is read in the encoding that it declares", function()
    assert.equal("m/台座", import("sjis.urdf").parts[1].name)
  end)

  it("makes a sheet of a flat box or cylinder, and a sphere of a capsule of no length", function()
    assert_bounds({ -0.5, -0.5, 0 }, { 0.5, 0.5, 0 }, import("flat_box.urdf").parts.a, 0)
    local model, world = models.import("r.urdf",
      robot(link("a", '<cylinder radius="2" length="0"/>')))
    assert_bounds({ -2, -2, 0 }, { 2, 2, 0 }, model.parts.a, 1e-12)
    world:spawn { mesh = graze.mesh.box(0.1, 0.1, 1), position = { 1, 1, 0 } }
    assert.equal(1, #world:contacts())
    assert_bounds({ -2, -2, -2 }, { 2, 2, 2 },
      urdf(link("a", '<capsule radius="2" length="0"/>')).parts.a, 1e-12)
  end)

  it("takes an origin's rotation as quat_xyzw", function()
    assert_bounds({ -0.05, 0, -0.05 }, { 0.05, 1, 0.05 }, import("boom.urdf").parts.boom, 1e-12)
    assert_refused("both rpy and quat_xyzw", import, "boom.urdf", "quat", 'rpy="0 0 1" quat')
    assert_refused("quat_xyzw must be a rotation", urdf, link("a", nil, 'quat_xyzw="0 0 0 0"'))
  end)

  it("refuses a slip in a name that matters, and passes over extensions", function()
    assert_refused('orgin.urdf:1: <joint> has no element <orgin> (did you mean "origin"?)', import,
      "orgin.urdf")
    local function hinged(more)
      return urdf(link("a"), link("b"), joint("j", "continuous", "a", "b", more))
    end
    for meant, slip in pairs { axis = '<Axis xyz="0 0 1"/>', rpy = '<origin ryp="0 0 1"/>',
      xyz = '<axis xzy="0 0 1"/>', upper = '<limit uper="1"/>', mimic = "<mimmic/>" } do
      assert_refused('did you mean "' .. meant, hinged, slip)
    end
    assert_refused('did you mean "collision"', urdf, link("a"):gsub("collision", "colision") .. "")
    assert_refused('did you mean "scale"', urdf, link("a", '<mesh filename="a.obj" scal="2"/>'))
    for message, slip in pairs {
      ["has a second <axis>"] = '<axis xyz="0 0 1"/><axis xyz="0 1 0"/>',
      ["<axis> takes its numbers as xyz"] = "<axis>0 0 1</axis>",
      ["<origin> takes its numbers as xyz"] = '<origin x="1" y="0" z="0"/>',
      ["<axis> within <origin> would be passed over"] = '<origin><axis xyz="0 0 1"/></origin>',
    } do
      assert_refused(message, hinged, slip)
    end
    assert_refused("<collision> within <visual>", urdf,
      link("a"):gsub("<collision>.*</collision>", "%0<visual>%0</visual>") .. "")
    assert.is_table(hinged('<dynamics/><safety_controller/><drake:axis/><limit effort="1" '
      .. 'lower="0" power="1" jerk="1"/><origin_offset/><calibration/>'))
  end)

  it("finds meshes by every form of URL", function()
    local folder <close> = shell.folder { ["pkg/t.obj"] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n" }
    local file = folder:file("pkg/t.obj")
    for _, url in ipairs { "package:///pkg/t.obj", "PACKAGE://pkg//t.obj", "file://" .. file,
      "file://localhost" .. file, "file:" .. file } do
      local text = robot(link("a", ('<mesh filename="%s"/>'):format(url)))
      assert.is_table(models.import("r.urdf", text, { packages = folder.path }), url)
    end
  end)

  it("prefers a package with a package.xml to any folder that only has its name", function()
    local function triangle(size)
      return ("v 0 0 0\nv %d 0 0\nv 0 1 0\nf 1 2 3\n"):format(size)
    end
    local folder <close> = shell.folder {
      ["src/a/robot/package.xml"] = "<package><name>robot</name></package>",
      ["src/a/robot/urdf/r.urdf"] = robot(link("a", '<mesh filename="package://parts/t.obj"/>')),
      ["src/a/robot/parts/t.obj"] = triangle(1), ["stale/parts/t.obj"] = triangle(2),
      ["src/b/real/package.xml"] = "<package><name>parts</name></package>",
      ["src/b/real/t.obj"] = triangle(3),
    }
    local function length(packages)
      local model = graze.world():import(folder:file("src/a/robot/urdf/r.urdf"),
        { packages = packages })
      return select(2, model.parts.a:bounds())[1]
    end
    assert.same({ 3, 3, 2 }, { length(), length { folder:file("stale") },
      length { parts = folder:file("stale/parts") } })
    os.remove(folder:file("src/b/real/package.xml"))
    assert.same({ 1, 2 }, { length(), length { folder:file("stale") } })
  end)
end)

describe("an SRDF's states", function()
  local function arm()
    return (models.import("r.urdf", robot(link("base"), link("a"), link("b"), link("c"),
      joint("shoulder_joint", "continuous", "base", "a"),
      joint("elbow_joint", "continuous", "a", "b"),
      joint("slide", "prismatic", "b", "c", '<limit upper="2"/>')),
      { srdf = models.fixture("states.srdf") }))
  end

  it("of one name are kept apart where their groups disagree", function()
    local states = arm().states
    assert.same({ shoulder_joint = 0, elbow_joint = 0 }, states["arm/home"])
    shapes.assert_near({ 90, 0.5 },
      { states["arm_and_slide/home"].shoulder_joint, states["arm_and_slide/home"].slide }, 0.001)
    assert_refused('states.srdf:5: the groups\' states called "home" differ in shoulder_joint',
      function() return states.home end)
  end)

  it("can't be set if they name a joint that the robot lacks", function()
    local model = arm()
    assert_refused('"elbw_joint" (did you mean "elbow_joint"?)', model.set_joints, model,
      model.states.typo)
  end)
end)

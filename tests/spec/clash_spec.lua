-- graze clash and graze view, as a user runs them.
local graze = require "graze"
local images = require "support.images"
local models = require "support.models"
local shell = require "support.shell"
local theme = require "graze.view.theme"

local CHARACTER = shell.quote(shell.source .. "/scenes/assets/character.glb")
local ODD = '=cmd|<b>"x",y'

-- An OBJ file with an object for each { name, mesh, position }.
local function obj(parts)
  local lines, base = {}, 0
  for _, part in ipairs(parts) do
    local vertices, corners, at = part[2]:vertices(), part[2]:triangles(), part[3]
    lines[#lines + 1] = "o " .. part[1]
    for i = 1, #vertices, 3 do
      lines[#lines + 1] = ("v %.17g %.17g %.17g"):format(vertices[i] + at[1],
        vertices[i + 1] + at[2], vertices[i + 2] + at[3])
    end
    for i = 1, #corners, 3 do
      lines[#lines + 1] = ("f %d %d %d"):format(corners[i] + base, corners[i + 1] + base,
        corners[i + 2] + base)
    end
    base = base + #vertices // 3
  end
  return table.concat(lines, "\n") .. "\n"
end

-- Cubes of 10 on a plate, sunk by these depths.
local function assembly(first, second, third)
  local cube = graze.mesh.box(10, 10, 10)
  return obj {
    { "plate", graze.mesh.box(100, 40, 20), { 0, 0, -10 } },
    { "left", cube, { -30, 0, 5 - first } }, { ODD, cube, { 0, 0, 5 - second } },
    { "right", cube, { 30, 0, 5 - third } },
  }
end

local function primitive(gltf, mesh)
  local corners = mesh:triangles()
  for i, corner in ipairs(corners) do
    corners[i] = corner - 1
  end
  return {
    attributes = { POSITION = (gltf:accessor("VEC3", mesh:vertices())) },
    indices = (gltf:accessor("SCALAR", corners, "H")),
  }
end

describe("graze clash", function()
  it("lists clashes deepest first, apart from touches and near misses", function()
    local folder <close> =
      shell.folder { ["a.obj"] = assembly(1, 3, 0), ["b.obj"] = assembly(0, -0.2, 0) }
    local result = folder:run("graze clash a.obj --scale 0.001 --csv a.csv --junit a.xml")
    assert.equal(1, result.status, result.err)
    assert.matches("1  =cmd.- enters plate, 3 mm\n +2  left enters plate, 1 mm\n", result.out)
    assert.matches("2 clashes, 1 touch", result.out)
    assert.matches([[clash,,,,"'=cmd|<b>""x"",y",,plate,]], folder:read("a.csv"), 1, true)
    assert.matches('failures="2"', folder:read("a.xml"))
    assert.matches("1 clash, 2 touches", folder:run("graze clash a.obj --tolerance 2").out)
    assert.matches("1 clash, 1 touch", folder:run("graze clash a.obj --ignore 'l*'").out)
    result = folder:run("graze clash b.obj --clearance 0.5")
    assert.equal(0, result.status, result.err)
    assert.matches("is near .*, 0.2\n.*no clashes, 2 touches, 1 near miss", result.out)
  end)

  it("finds a shell of one part that is buried or passes through, and spares a cavity", function()
    local function box(x, y, z, height)
      return { graze.mesh.box(x, y, z), { 0, 0, height or 0 } }
    end
    local function cavity(size)
      local mesh = graze.mesh.box(size, size, size)
      local corners = mesh:triangles()
      for i = 1, #corners, 3 do
        corners[i], corners[i + 1] = corners[i + 1], corners[i]
      end
      return { graze.mesh.new { vertices = mesh:vertices(), triangles = corners } }
    end
    local function clash(shells, flags)
      local part = { "p", graze.mesh.merge(shells), { 0, 0, 0 } }
      local folder <close> = shell.folder { ["a.obj"] = obj { part } }
      local result = folder:run("graze clash a.obj " .. (flags or ""))
      return { result.status, result.out:match("\n +1  ([^\n]*)") or result.err }
    end
    local block = box(10, 10, 10)
    assert.same({ 1, "p@shell2 is inside p@shell1, 2" }, clash { block, box(1, 1, 1, 3.5) })
    assert.same({ 0, "" }, clash { block, cavity(6) })
    assert.same({ 0, "" }, clash { block, cavity(6), box(2, 2, 2) })
    assert.same({ 1, "p@shell4 is inside p@shell3, 1" },
      clash { block, cavity(6), box(2, 2, 2), box(1, 1, 1) })
    local plate = box(10, 10, 0.5)
    assert.same({ 1, "p@shell2 passes through p@shell1, 0.25" },
      clash({ plate, box(0.5, 0.5, 4) }, "--tolerance 1"))
    assert.same({ 0, "" }, clash({ plate, box(0.5, 0.5, 4, 2.2) }, "--tolerance 1"))
  end)

  it("fails against a baseline only for what is new or worse", function()
    local folder <close> = shell.folder { ["a.obj"] = assembly(1, 3, 0) }
    local function against(model, flag)
      folder:write("a.obj", model)
      local result = folder:run("graze clash a.obj --baseline known " .. (flag or ""))
      return { result.status, result.out:match("clashes? (%b())") or result.err }
    end
    assert.matches("--update writes it", against(assembly(1, 3, 0))[2], 1, true)
    assert.same({ 0, "(2 new)" }, against(assembly(1, 3, 0), "--update"))
    local text = folder:read("known")
    assert.same({ 0, "(2 known)" }, against(assembly(1.02, 3, 0), "--update"))
    assert.equal(text, folder:read("known"))
    folder:write("known", "\xef\xbb\xbf" .. text:gsub("\n", "\r\n"))
    assert.same({ 1, "(1 worse, 1 known)" }, against(assembly(1.1, 3, 0)))
    assert.same({ 1, "(1 new, 1 known, 1 gone)" }, against(assembly(0, 2, 1)))
    folder:write("known", text .. "<<<<<<< HEAD\n")
    assert.matches("known:4: ", against(assembly(1, 3, 0))[2])
  end)

  it("ranks clips, and names the regions and the moment", function()
    local result = shell.run("graze clash " .. CHARACTER .. " --clips")
    assert.equal(1, result.status, result.err)
    assert.matches("1  salute: ", result.out)
    assert.matches("Clips that pass: wave", result.out)
    assert.matches("skin@%S+ enters skin@head, [%d.]+ mm, at [%d.]+ s of salute", result.out)
    assert.equal(0, shell.run("graze clash " .. CHARACTER .. " --clip 'w*'").status)
  end)

  it("misses no clash between frames, and puts a fist before a blade as deep", function()
    local gltf = models.gltf()
    gltf.fields.nodes = {}
    for i, part in ipairs {
      { "head", graze.mesh.box(1, 1, 1), 0 }, { "blade", graze.mesh.box(0.02, 0.2, 0.9), -3 },
      { "fist", graze.mesh.box(0.3, 0.3, 0.3), 3 },
    } do
      gltf.fields.meshes[i] = { primitives = { primitive(gltf, part[2]) } }
      gltf.fields.nodes[i] = { name = part[1], mesh = i - 1, translation = { part[3], 0, 0 } }
    end
    -- Each is over between the frames at 1/30 s and 2/30 s.
    local function dart(name, node, from, to)
      gltf:clip(name, { node, "translation", { 0, 0.04, 0.05, 0.06, 0.1 },
        { from, 0, 0, from, 0, 0, to, 0, 0, from, 0, 0, from, 0, 0 } })
    end
    dart("cut", 1, -3, 0)
    dart("punch", 2, 3, 0.15)
    dart("tap", 2, 3, 0.595)
    dart("feint", 2, 3, 0.605)
    local folder <close> = shell.folder { ["a.gltf"] = gltf:text() }
    local result = folder:run("graze clash a.gltf --clips --tolerance 50mm")
    assert.matches("1  punch: 500 mm.*2  cut: 500 mm.*3  tap: 55 mm.*pass: feint",
      result.out .. result.err)
    assert.matches("fist enters head, 500 mm, at 0.05 s of punch", result.out)
  end)

  it("finds a thin part that a clip takes through another, however shallow", function()
    local gltf = models.gltf()
    gltf.fields.nodes = {}
    for i, part in ipairs {
      { "panel", graze.mesh.box(0.002, 1, 1), 0 }, { "rod", graze.mesh.box(0.3, 0.01, 0.01), -0.5 },
    } do
      gltf.fields.meshes[i] = { primitives = { primitive(gltf, part[2]) } }
      gltf.fields.nodes[i] = { name = part[1], mesh = i - 1, translation = { part[3], 0, 0 } }
    end
    for name, to in pairs { pierce = 0.5, tap = -0.1505 } do
      gltf:clip(name, { 1, "translation", { 0, 0.01 }, { -0.5, 0, 0, to, 0, 0 } })
    end
    local folder <close> = shell.folder { ["#1.gltf"] = gltf:text() }
    assert.matches("pass: tap\n.*rod passes through panel, .-at 0.0035%d s of pierce",
      folder:run("graze clash '#1.gltf' --clips").out)
    assert.matches("at rest. --clips plays its 2 clips", folder:run("graze clash '#1.gltf'").out,
      1, true)
  end)

  it("takes a robot's packages and SRDF, prints CSV, and leaves no stale output", function()
    local link = '<link name="%s"><collision><geometry><mesh filename="package://p/a.obj"/>'
      .. "</geometry></collision></link>"
    local joint = '<joint name="%s" type="continuous"><parent link="a"/><child link="%s"/></joint>'
    local folder <close> = shell.folder {
      ["far/a.obj"] = obj { { "cube", graze.mesh.box(1, 1, 1), { 0, 0, 0 } } }, ["a.xml"] = "old",
      ["r.urdf"] = ("<robot name='r'>" .. link:rep(3) .. joint:rep(2) .. "</robot>")
        :format("a", "b", "c", "j", "b", "k", "c"),
      ["r.srdf"] = '<robot name="r"><disable_collisions link1="b" link2="c"/></robot>',
    }
    assert.equal(2, folder:run("graze clash r.urdf --junit a.xml").status)
    assert.is_nil(folder:read("a.xml"))
    assert.matches("^kind,.-\nclash,,,,b,,c,,[^\n]*\n$",
      folder:run("graze clash r.urdf --package p=far --csv -").out)
    assert.matches("every pair was ignored",
      folder:run("graze clash r.urdf --package p=far --srdf r.srdf").err)
    for _, line in ipairs { "clash r.urdf --csv", "view r.urdf --screenshot", "run s.lua --log" } do
      assert.matches("will not write over far/a.obj",
        folder:run(("graze %s far/a.obj"):format(line)).err)
    end
  end)

  it("lets skin crease at a joint and rest on skin, unless it is told not to", function()
    local gltf, cube, joints, weights = models.gltf(), graze.mesh.box(1, 1, 1), {}, {}
    local mesh = graze.mesh.merge {
      { mesh = cube }, { mesh = cube, position = { 1.5, 0, 0 } },
      { mesh = cube, position = { -1.5, 0, 0 } },
    }
    for vertex = 0, #mesh:vertices() // 3 - 1 do
      table.move({ vertex * 9 // #mesh:vertices(), 0, 0, 0 }, 1, 4, #joints + 1, joints)
      table.move({ 1, 0, 0, 0 }, 1, 4, #weights + 1, weights)
    end
    local skin = primitive(gltf, mesh)
    skin.attributes.JOINTS_0 = gltf:accessor("VEC4", joints, "H")
    skin.attributes.WEIGHTS_0 = gltf:accessor("VEC4", weights)
    gltf.fields.meshes[1].primitives[1], gltf.fields.skins = skin, { { joints = { 1, 2, 3 } } }
    gltf.fields.nodes = {
      { name = "skin", mesh = 0, skin = 0 }, { name = "thigh", children = { 2 } },
      { name = "shin" }, { name = "hand" },
    }
    for name, move in pairs { kneel = { 2, -0.9 }, rest = { 3, 0.7 }, sink = { 3, 0.8 } } do
      gltf:clip(name, { move[1], "translation", { 0, 0.1 }, { 0, 0, 0, move[2], 0, 0 } })
    end
    local folder <close> = shell.folder { ["a.gltf"] = gltf:text() }
    for flags, passing in pairs {
      [""] = "kneel, rest", ["--joints"] = "rest", ["--tolerance 0.1"] = "kneel",
    } do
      local result = folder:run("graze clash a.gltf --clips " .. flags)
      assert.equal(passing, result.out:match("pass: ([^\n]*)"), result.err)
    end
  end)

  it("lets what is deep in one bone's skin come a little nearer to the next one's", function()
    local gltf, joints, weights = models.gltf(), {}, {}
    local arm = graze.mesh.box(4, 1, 1, { segments = 4 })
    local vertices = arm:vertices()
    for i = 1, #vertices, 3 do
      local upper = 0.5 - vertices[i] / 4
      table.move({ 0, 1, 0, 0 }, 1, 4, #joints + 1, joints)
      table.move({ upper, 1 - upper, 0, 0 }, 1, 4, #weights + 1, weights)
    end
    local skin = primitive(gltf, arm)
    skin.attributes.JOINTS_0 = gltf:accessor("VEC4", joints, "H")
    skin.attributes.WEIGHTS_0 = gltf:accessor("VEC4", weights)
    gltf.fields.meshes[1].primitives[1], gltf.fields.skins = skin, { { joints = { 1, 2 } } }
    gltf.fields.meshes[2] = { primitives = { primitive(gltf, graze.mesh.box(0.01, 0.01, 0.8)) } }
    gltf.fields.nodes = {
      { name = "skin", mesh = 0, skin = 0 }, { name = "upper", children = { 2 } },
      { name = "lower" }, { name = "stud", mesh = 1, translation = { -0.5, 0, 0.6 } },
    }
    for name, to in pairs { near = 0.03, far = 1.5 } do
      gltf:clip(name, { 3, "translation", { 0, 0.1 }, { -0.5, 0, 0.6, to, 0, 0.6 } })
    end
    local folder <close> = shell.folder { ["a.gltf"] = gltf:text() }
    local result = folder:run("graze clash a.gltf --clips --tolerance 0.1")
    assert.matches("pass: near\n.*stud enters skin@lower, 300 mm", result.out .. result.err)
  end)

  it("refuses what it cannot do, and writes over no input", function()
    local folder <close> = shell.folder { ["a.obj"] = assembly(0, 0, 0), ["notes"] = "mine\n" }
    for flags, message in pairs {
      ["--clips"] = "has no clips", ["--tolerance 1mm"] = "give --scale",
      ["--csv a.obj"] = "over the model", ["--baseline notes --update"] = "not a baseline",
      ["--ignore lfet"] = 'did you mean "left"', ["--update"] = "needs --baseline",
    } do
      local result = folder:run("graze clash a.obj " .. flags)
      assert.equal(2, result.status, flags)
      assert.matches(message, result.err, 1, true)
    end
    assert.equal("mine\n", folder:read("notes"))
  end)

  it("finds none in AS1, and with one bolt moved by 1 mm, only that bolt's", function()
    local data = os.getenv("GRAZE_TEST_DATA")
    if not data then
      return pending("needs GRAZE_TEST_DATA")
    end
    local folder <close> = shell.folder()
    local file = data .. "/assemblies/as1-oc-214.stp"
    local result = folder:run("graze clash " .. shell.quote(file) .. " --baseline known --update")
    assert.matches("no clashes", result.out)
    -- The file's six bolts share one placement, so the one is moved once it is loaded.
    folder:write("moved.lua", [[
      local models = require "graze.view.model"
      local open = models.open
      function models.open(...)
        local opened = open(...)
        local bolt = opened.model.parts.bolt_2
        local position = bolt:pose()
        bolt:set_pose { position[1] + 0.001, position[2], position[3] }
        return opened
      end
      os.exit(require("graze.cli").main { "clash", arg[1], "--baseline", "known" })]])
    result = folder:run("graze lua moved.lua " .. shell.quote(file))
    assert.equal(1, result.status, result.err)
    local count = 0
    for line in result.out:gmatch("%d  new +([^\n]*)") do
      count = count + 1
      assert.matches("bolt_2%f[ ,]", line)
      assert.near(1, tonumber(line:match("([%d.]+) mm")), 0.05)
    end
    assert.equal(3, count) -- the plate, the bracket and its nut
  end)
end)

describe("a pair alone #unsanitized", function()
  local function is_blue(red, _, blue)
    return blue > 100 and blue > 1.8 * red
  end

  it("is in the report, where names stay text", function()
    local folder <close> = shell.folder { ["a.obj"] = assembly(0, 3, 0) }
    local result = folder:run("graze clash a.obj --report out")
    assert.same({ 1, "" }, { result.status, result.err })
    local page = folder:read("out/index.html")
    assert.matches("=cmd|&lt;b&gt;&quot;x&quot;,y", page, 1, true)
    assert.is_nil(page:find("<b>\"x", 1, true))
    local image = images.read_png(folder:file("out/finding-1.png"))
    local cube = image:find(images.orange, { 0, 0, 800, 400 })
    assert.near(400, cube.x, 60)
    assert.truthy(cube.count > 3000 and image:find(is_blue).count > 3000)
    assert.truthy(image:find(images.like(theme.crossing, 40)).count > 50)
  end)

  it("is in a screenshot, and a section cuts it", function()
    local folder <close> = shell.folder { ["a.obj"] = assembly(3, 0, 0) }
    local function orange(flags)
      local result = folder:run("graze view a.obj --screenshot a.png --size 320x200 "
        .. "--overlay no-panels " .. flags)
      assert.equal(0, result.status, result.err)
      return images.read_png(folder:file("a.png")):find(images.orange, { 0, 0, 320, 110 }).count
    end
    local whole = orange("--isolate left plate")
    assert.truthy(whole > 300 and orange("--isolate left plate --section z=1") < whole / 2)
    assert.matches('did you mean "a/left"', folder:run(
      "graze view a.obj --screenshot a.png --isolate a/lfet plate").err, 1, true)
  end)
end)

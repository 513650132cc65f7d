local files = require "graze.util.files"
local graze = require "graze"
local json = require "graze.util.json"
local models = require "support.models"
local shell = require "support.shell"

local FILES = "tests/fixtures/files/"

describe("world:import", function()
  it("keeps an OBJ's objects as named bodies", function()
    local world = graze.world()
    local model = world:import(FILES .. "two_parts.obj",
      { position = { 0, 0, 1 }, up = "y", scale = 2 })
    assert.same({ model.parts.near, model.parts.far }, world:bodies("two_parts/*"))
    models.assert_bounds({ 20, -2, 1 }, { 22, 0, 3 }, model.parts.far, 0)
    assert.equal("notch/notch", world:import(FILES .. "notch.obj").parts[1].name)
  end)

  it("says what to do with a format that it can't read", function()
    models.assert_refused("can't read FBX: export it as glTF", models.import, "a.fbx", "x")
    models.assert_refused("run git lfs pull", models.import, "a.glb", "version https://git-lfs.x\n")
    models.assert_refused('(did you mean "packages"?)', models.import, "a.urdf", "x",
      { package = "" })
  end)

  it("puts the hash of every file that it reads in the log's header", function()
    local gltf = models.gltf()
    local folder <close> = shell.folder {
      ["r/r.urdf"] = models.robot(models.link("a", '<mesh filename="a.obj"/>'),
        models.link("b", '<mesh filename="b.gltf"/>'), models.joint("j", "continuous", "a", "b")),
      ["r/a.obj"] = files.read(FILES .. "notch.obj"),
      ["r/b.gltf"] = gltf:text("b.bin"),
      ["r/b.bin"] = gltf.binary,
      ["r.srdf"] = "<robot/>",
      ["j.csv"] = "t,j\n0,0\n",
      ["p.csv"] = "t,x\n0,0\n",
      ["scene.lua"] = [[
        local graze = require "graze"
        local world = graze.world { duration = 0 }
        local robot = world:import("r/r.urdf", { srdf = "r.srdf" })
        robot.root:set_motion(graze.motion.csv("p.csv"))
        world:at(0, function() robot:replay("j.csv", { angles = "degrees" }) end)
        return world]],
    }
    local function assets()
      return json.decode(graze.load(folder:file("scene.lua")):run():lines()[1]).assets
    end
    local before = assets()
    assert.same({ "j.csv", "p.csv", "r.srdf", "r/a.obj", "r/b.bin", "r/b.gltf", "r/r.urdf" },
      require("graze.util.check").sorted_keys(before))
    folder:write("r/b.bin", ("\0"):rep(#gltf.binary))
    for name, hash in pairs(assets()) do
      assert.equal(name ~= "r/b.bin", hash == before[name], name)
    end

    local world = graze.world()
    world:import(folder:file("r/r.urdf"))
    assert.same({ "a.obj", "b.bin", "b.gltf", "r.urdf" },
      require("graze.util.check").sorted_keys(world.log.assets))
  end)

  it("is not loaded by a run that uses no model", function()
    local result = shell.run([[echo 'require("graze").mesh.load "]] .. FILES
      .. [[notch.obj" print(package.loaded["graze.rig"], package.loaded.lxp)' | graze lua -]])
    assert.equal("nil\tnil\n", result.out)
  end)
end)

describe("graze inspect", function()
  local function inspect(name, contents, flags)
    local folder <close> = shell.folder { [name] = contents }
    return folder:run(("graze inspect %s %s"):format(shell.quote(name), flags or ""))
  end

  local function assert_says(result, ...)
    assert.equal(0, result.status, result.err)
    for _, words in ipairs { ... } do
      assert.matches(words, result.out, 1, true)
    end
  end

  -- A tube 400 long that lacks both ends, and a triangle of no area.
  local TUBE = "v 0 0 0\nv 4 0 0\nv 0 2 0\nv 0 0 400\nv 4 0 400\nv 0 2 400\n"
    .. "f 1 2 5 4\nf 2 3 6 5\nf 3 1 4 6\nf 1 1 1\n"

  it("says which parts are solid, what made them so, and which are in doubt", function()
    assert_says(inspect("t.obj", TUBE), "solid, nearly closed", "t: made solid by capping 2 holes")
    assert_says(inspect("t.obj", (TUBE:gsub("400", "4"))), "in doubt, open",
      "the holes of 1 shell are up to 16% of the area")
    assert_says(inspect("t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 3 2 1\n"),
      "surface, closed", "t: it encloses nothing")
  end)

  it("says where the holes and the faulty triangles are, and doubts the units", function()
    assert_says(inspect("t.obj", TUBE), "t.obj: OBJ, 1 part, 7 triangles, 6 vertices",
      "bounds (0, 0, 0) to (4, 2, 400)", "t: 2 holes", "3 open edges around (2, 1, 400), 4 across",
      "1 degenerate triangle, of zero area: 7", "scale = 0.001 makes it 0.4 m")
    assert_says(shell.run("graze inspect " .. FILES .. "pinch.obj"),
      "1 pair of self-intersecting triangles near (0.5, 0.5, 0): 1 and 2")
  end)

  it("lists joints and clips", function()
    assert_says(shell.run("graze inspect scenes/assets/arm/urdf/arm.urdf"), "mimics grip",
      "0.005 to 0.04", "-171.887 to 171.887 degrees")
    assert_says(shell.run("graze inspect scenes/assets/character.glb"), "closed, deforms",
      "salute  2 s", "No holes")
    assert_says(inspect("r.urdf", models.robot(models.link("a", '<box size="300 1 1"/>'),
      models.link("b"), models.joint("j", "revolute", "a", "b", '<limit upper="90"/>'))),
      "A link is 300 m long", "The limits of j look like degrees")
  end)

  it("gives the same as JSON", function()
    local survey = json.decode(inspect("t.obj", TUBE, "--json --scale 0.5 --up y").out)
    assert.same({ 0, -200, 0 }, survey.min)
    assert.same({ count = 1, examples = { 7 } }, survey.parts[1].degenerate)
    assert.is_false(survey.parts[1].closed)
  end)

  it("exits with 2 and the line for a faulty file", function()
    assert.same({ status = 2, out = "",
      err = "graze: t.obj:2: expected a number, but the line ends\n" },
      inspect("t.obj", "v 0 0 0\nv 1 1\n"))
  end)
end)

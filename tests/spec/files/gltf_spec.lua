local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_near, assert_refused = shapes.assert_near, models.assert_refused
local FLOAT = 1e-6
local QUARTER_Z = { 0, 0, 0, 1, 0, 0, 1, 1 }

local function import(gltf, options)
  options = options or {}
  options.up = options.up or "z"
  return models.import("g.gltf", gltf:text(), options)
end

local function vertices_at(world, time, name)
  world:run { to = time }
  return world:body(name):world_vertices()
end

describe("a glTF file", function()
  local gltf, fields
  before_each(function()
    gltf = models.gltf()
    fields = gltf.fields
  end)

  it("is a tree of named bodies, which share a mesh where they can", function()
    fields.nodes = { { name = "a", children = { 1, 2, 3 }, translation = { 0, 1, 0 } },
      { name = "a", mesh = 0 }, { name = "x/y*", mesh = 0, translation = { 5, 0, 0 } },
        { mesh = 0 },
      { name = "elsewhere", mesh = 0 } }
    fields.scenes, fields.scene = { { nodes = { 4 } }, { nodes = { 0 } } }, 1
    local model, world = models.import("g.glb", gltf:glb(), { scale = 2 })
    local names = {}
    for i, body in ipairs(world:bodies("m/*")) do
      names[i] = body.name
    end
    assert.same({ "m/a", "m/a_2", "m/x_y_", "m/part4" }, names)
    assert.equal(model.parts.a, model.parts.a_2.parent)
    assert.equal(model.parts[2].mesh, model.parts[3].mesh)
    assert.same({ 10, 0, 2, 12, 0, 2, 10, 0, 4 }, model.parts[3]:world_vertices())
  end)

  it("hands scale, shear and mirroring down to children", function()
    fields.nodes = { { scale = { 2, -1, 1 }, children = { 1 } },
      { rotation = graze.euler(0, 0, 45), translation = { 1, 1, 0 }, children = { 2 } },
      { matrix = { 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1 }, mesh = 0 } }
    local root_2, part = math.sqrt(2), import(gltf).parts[3]
    assert_near({ 2, -1, 7, 2 + root_2, -1 - root_2 / 2, 7, 2, -1 - root_2, 7 },
      part:world_vertices())
    assert.same({ 1, 3, 2 }, part.mesh:triangles())
  end)

  it("reads strips, fans, strides, sparse and quantised data, and an outside buffer", function()
    local quad, accessor = gltf:accessor("VEC3",
      { 0, 0, 0, 9, 127, 0, 0, 9, 0, 127, 0, 9, 0, 0, 0, 9 }, "b")
    accessor.count, accessor.normalized, fields.bufferViews[quad + 1].byteStride = 4, true, 4
    accessor.sparse = { count = 1,
      values = { bufferView = (gltf:accessor("VEC3", { 127, 127, -128 }, "b")) },
      indices = { bufferView = gltf:accessor("SCALAR", { 3 }, "H"), componentType = 5123 } }
    fields.extensionsRequired = { "KHR_mesh_quantization", "KHR_texture_basisu" }
    local attributes = { POSITION = quad }
    fields.meshes[1].primitives = { { attributes = attributes, mode = 5 },
      { attributes = attributes, mode = 1 },
      { attributes = attributes, mode = 6,
        indices = (gltf:accessor("SCALAR", { 3, 2, 0, 1 }, "I4")) } }
    local folder <close> =
      shell.folder { ["a b.bin"] = gltf.binary, ["g.GLTF"] = gltf:text("a%20b.bin") }
    local mesh = graze.mesh.load(folder:file("g.GLTF"), { up = "z" })
    assert.same({ 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, -1 }, mesh:vertices())
    assert.same({ 1, 2, 3, 2, 4, 3, 3, 1, 4, 1, 2, 4 }, mesh:triangles())
  end)

  it("plays linear, held and spline keys", function()
    local times = { 1, 3 }
    gltf:clip("line", { 0, "translation", times, { 0, 0, 0, 4, 0, 0 } })
    gltf:clip("hold", { 0, "translation", times, { 0, 0, 0, 4, 0, 0 }, "STEP" })
    gltf:clip("spline", { 0, "translation", times,
      { 0, 0, 0, 0, 0, 0, 3, 0, 0, -1, 0, 0, 4, 0, 0, 0, 0, 0 }, "CUBICSPLINE" })
    -- At a quarter, Hermite's weights of the first slope, last value and last slope.
    local spline = 9 / 64 * 2 * 3 + 5 / 32 * 4 + -3 / 64 * 2 * -1
    for name, x in pairs { line = 1, hold = 0, spline = spline } do
      local model, world = import(gltf)
      assert.equal(3, model:play(name))
      assert.equal(0, vertices_at(world, 0.5, "m/part1")[1])
      assert.near(x, vertices_at(world, 1.5, "m/part1")[1], 1e-12)
      assert.equal(4, vertices_at(world, 3, "m/part1")[1])
      assert.equal(4, vertices_at(world, 9, "m/part1")[1])
    end
  end)

  it("plays at a speed, in a loop, from when it is asked, until it is stopped", function()
    gltf:clip("go", { 0, "translation", { 0, 2 }, { 1, 0, 0, 9, 0, 0 } })
    local model, world = import(gltf)
    assert.same({ { name = "go", duration = 2 } }, { table.unpack(model.clips) })
    world:run { to = 1 }
    model:play(model.clips.go, { speed = 2, loop = true })
    assert.equal(1, model.parts[1]:world_vertices()[1])
    assert.equal(5, vertices_at(world, 1.5, "m/part1")[1])
    assert.equal(1, vertices_at(world, 2, "m/part1")[1])
    assert.equal(3, vertices_at(world, 3.25, "m/part1")[1])
    model:stop()
    assert.equal(3, vertices_at(world, 5, "m/part1")[1])
    assert_refused('(did you mean "go"?)', model.play, model, "og")
    assert_refused("too short to loop", model.play, model, 1, { speed = 1e9, loop = true })
    assert_refused("no moving joints", model.replay, model, "a.csv", { angles = "degrees" })
  end)

  it("puts a key that was made for a frame on that frame's step", function()
    local times, places = {}, {}
    for frame = 0, 89 do
      times[frame + 1] = frame / 30
      table.move({ frame, 0, 0 }, 1, 3, #places + 1, places)
    end
    gltf:clip("baked", { 0, "translation", times, places, "STEP" })
    local folder <close> = shell.folder { ["g.gltf"] = gltf:text() }
    local world = graze.world { rate = 30 }
    local model = world:import(folder:file("g.gltf"))
    world:run { to = 0.7 }
    model:play("baked", { loop = true })
    for frame = 1, 300 do
      world:step()
      assert.equal(frame % 89, model.parts[1]:pose()[1])
    end
  end)

  it("is swept along its turns between steps", function()
    gltf:clip("swing", { 0, "rotation", { 0, 0.125, 0.25 },
      { 0, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 1 } })
    local model, world = import(gltf)
    world:spawn { name = "lid", mesh = graze.mesh.sheet(9, 9), position = { 0, 0, 0.5 } }
    model:play()
    assert.near(0.125 / 3, world:run({ to = 0.25 }):first("m/part1", "lid").impact_time, FLOAT)
  end)

  it("deforms a part whose scale is animated, and moves its children", function()
    fields.nodes = { { mesh = 0, children = { 1 } }, { mesh = 0, translation = { 1, 0, 0 } } }
    gltf:clip("grow", { 0, "scale", { 0, 1 }, { 1, 1, 1, 5, 1, 1 } },
      { 1, "rotation", { 0, 1 }, QUARTER_Z })
    gltf:clip("still", { 0, "scale", { 0, 1 }, { 1, 1, 1, 1.0000001, 1, 1 } })
    local model, world = import(gltf)
    model:play("still")
    assert.same({}, model.parts[1]:deformers())
    model:play("grow")
    assert_near({ 5, 0, 0, 5, 1, 0, 0, 0, 0 }, vertices_at(world, 1, "m/part2"))
    assert_near({ 0, 0, 0, 5, 0, 0, 0, 1, 0 }, model.parts[1]:world_vertices())
    model:play("still")
    assert_near(models.TRIANGLE, model.parts[1]:world_vertices())
  end)

  describe("with a skin and a morph target", function()
    before_each(function()
      local primitive = fields.meshes[1].primitives[1]
      primitive.attributes.JOINTS_0 =
        gltf:accessor("VEC4", { 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0 }, "B")
      primitive.attributes.WEIGHTS_0 = gltf:accessor("VEC4", { 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0 })
      primitive.attributes.JOINTS_1 =
        gltf:accessor("VEC4", { 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0 }, "H")
      primitive.attributes.WEIGHTS_1 = gltf:accessor("VEC4", { 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0 })
      primitive.targets = { { POSITION = (gltf:accessor("VEC3", { 0, 0, 0, 2, 0, 0, 0, 0, 0 })) } }
      -- A skinned node's own transform has no effect.
      fields.nodes = { { name = "skin", mesh = 0, skin = 0, translation = { 50, 0, 0 } },
        { name = "root", children = { 2 } }, { name = "bone", translation = { 0, 0, 4 } } }
      fields.skins = { { joints = { 1, 2 } } }
      gltf:clip("bend", { 2, "rotation", { 0, 1 }, QUARTER_Z },
        { 0, "weights", { 0, 1 }, { 0.5, 1 } })
    end)

    it("rests as its nodes place it, with or without inverse bind matrices", function()
      assert_near({ 0, 0, 0, 1, 0, 4, 0, 1, 2 }, import(gltf).parts.skin:world_vertices())
      fields.meshes[1].weights = { 0.25 }
      fields.skins[1].inverseBindMatrices = gltf:accessor("MAT4", {
        1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,
          -4, 1 })
      assert_near({ 0, 0, 0, 1.5, 0, 0, 0, 1, 0 }, import(gltf).parts.skin:world_vertices())
    end)

    it("morphs and then skins, at once, and is refitted", function()
      local model, world = import(gltf)
      local probe = world:spawn { mesh = graze.mesh.box(0.1, 0.1, 0.1), position = { 0, 3, 4 } }
      model:play("bend")
      assert_near({ 0, 0, 0, 2, 0, 4, 0, 1, 2 }, model.parts.skin:world_vertices())
      assert.is_false(probe:intersects(model.parts.skin))
      assert_near({ 0, 0, 0, 0, 3, 4, -0.5, 0.5, 2 }, vertices_at(world, 1, "m/skin"))
      assert.is_true(probe:intersects(model.parts.skin))
      assert.is_true(model.parts.skin:tree():validate())
    end)

    it("keeps the user's deformers on top of each clip", function()
      local model, world = import(gltf)
      model.parts.skin:add_deformer(function(_, x, y, z)
        return x, y, z + 10
      end)
      model:play("bend")
      model:play("bend")
      assert.equal(2, #model.parts.skin:deformers())
      assert_near({ 0, 0, 10, 0, 3, 14, -0.5, 0.5, 12 }, vertices_at(world, 1, "m/skin"))
    end)

    it("is refused when a vertex names a joint that is not there", function()
      fields.skins[1].joints = { 1 }
      assert_refused("gives joint 1 the weight 1, in a skin of 1 joints", import, gltf)
    end)
  end)

  it("is refused when it is malformed, or holds what graze can't evaluate", function()
    for message, spoil in pairs {
      ['needs the extension "EXT_primitive_voxels"'] = function(f)
        f.extensionsRequired = { "EXT_primitive_voxels" }
      end,
      ["attributes: its accessors must all have one count"] = function(f, g)
        local attributes = { SCALE = 0, TRANSLATION = g:accessor("VEC3", { 1, 2, 3 }) }
        f.nodes[1].extensions = { EXT_mesh_gpu_instancing = { attributes = attributes } }
      end,
      ['can\'t evaluate "SMOOTH" interpolation'] = function(_, g)
        g:clip("a", { 0, "scale", { 0 }, { 1, 1, 1 }, "SMOOTH" })
      end,
      ['can\'t evaluate an animation of "matrix"'] = function(_, g)
        g:clip("a", { 0, "matrix", { 0 }, { 1, 1, 1 } })
      end,
      ['in the clip "a", key 2 has the time 1'] = function(_, g)
        g:clip("a", { 0, "scale", { 2, 1 }, { 1, 1, 1, 1, 1, 1 } })
      end,
      ["doesn't have 3 numbers for each of its 2 times"] = function(_, g)
        g:clip("a", { 0, "scale", { 0, 1 }, { 1, 1, 1 } })
      end,
      ["this is not glTF 2"] = function(f) f.asset.version = "1.0" end,
      ["accessors[0]: its 4 items don't fit"] = function(f) f.accessors[1].count = 4 end,
      ["bufferViews[0]: it ends at byte 40"] = function(f) f.bufferViews[1].byteOffset = 4 end,
      ["its positions have no data"] = function(f) f.accessors[1].bufferView = nil end,
      ["mesh must be the index of one of the 1 meshes"] = function(f) f.nodes[1].mesh = 1 end,
      ["translation must be 3 finite numbers"] = function(f)
        f.nodes[1].translation = { 1, "2", 3 }
      end,
      ["or below itself"] = function(f)
        f.nodes[1].children, f.scenes = { 0 }, { { nodes = { 0 } } }
      end,
      ["it has no triangles"] = function(f) f.meshes[1].primitives[1].mode = 0 end,
    } do
      local spoiled = models.gltf()
      spoil(spoiled.fields, spoiled)
      assert_refused(message, import, spoiled)
    end
    assert_refused("is not a file beside", models.import, "g.gltf",
      gltf:text("https://a.invalid/b"))
    assert_refused("its data is cut off at byte 2 of 36", models.import, "g.gltf",
      gltf:text("b.bin"),
      nil, { ["b.bin"] = "ab" })
  end)

  it("is refused, with the place, wherever it is cut off", function()
    local folder <close> = shell.folder()
    for name, bytes in pairs { ["g.glb"] = gltf:glb(),
      ["g.gltf"] = gltf:text():gsub(",", ",\n") } do
      for length = 1, #bytes - 1, 7 do
        local _, problem = pcall(graze.mesh.load, folder:write(name, bytes:sub(1, length)))
        assert.is_truthy(problem:find("g%.gl%a+:%d+: ") or problem:find("g%.glb: at byte %d"),
          problem)
      end
    end
  end)
end)

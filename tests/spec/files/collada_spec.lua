local files = require "graze.util.files"
local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_near, assert_refused = shapes.assert_near, models.assert_refused

-- In units of half a metre: a 2 by 2 tile that is morphed and skinned, and a fan with one blade.
local RIGGED = files.read("tests/fuzz/seeds/collada/rigged.dae")

local function import(old, new, options)
  local start, stop = RIGGED:find(old or "", 1, true)
  return models.import("c.dae", RIGGED:sub(1, start - 1) .. (new or "") .. RIGGED:sub(stop + 1),
    options)
end

describe("a Collada file", function()
  it("is a tree of named bodies in metres, from every kind of face", function()
    local model = import()
    assert.equal(model.parts.fan, model.parts.blade.parent)
    assert.equal(1 + 2 + 2 + 2 + 2, model.parts.blade.mesh.triangle_count)
    models.assert_bounds({ 11, 0, 0 }, { 12, 1, 3 }, model.parts.blade, 0)
    assert.same({ 0, 0, 4 }, (model.parts.eye:world_pose()))
  end)

  it("is turned by its up axis, unless `up` says otherwise", function()
    models.assert_bounds({ 11, -3, 0 }, { 12, 0, 1 }, import("Z_UP", "Y_UP").parts.blade, 0)
    models.assert_bounds({ -1, -3, 11 }, { 0, 0, 12 }, import("Z_UP", "X_UP").parts.blade, 0)
    models.assert_bounds({ 11, 0, 0 }, { 12, 1, 3 },
      import("Z_UP", "Y_UP", { up = "z" }).parts.blade, 0)
  end)

  it("keeps doubles, and cuts concave polygons within their outlines", function()
    assert.equal(1000000.01, import(">20 0 0<", ">2000000.02 0 0<").parts.fan:world_pose()[1])
    local model = import("0 0 0 2 0 0 2 2 0 0 2 0", "0 0 0 1 0.5 0 2 0 0 1 2 0")
    assert.is_false(model.parts.skin:contains { 0.5, 0.125, 2 })
    assert.is_true(model.parts.skin:contains { 0.5, 0.5, 2 })
  end)

  it("skins by matrix keys, after the bind shape matrix", function()
    local model, world = import()
    assert_near({ 0, 0, 2, 1, 0, 2, 1, 1, 2, 0, 1, 2 }, model.parts.skin:world_vertices())
    model:play("swing")
    world:run { to = 1 }
    -- The bone at (1, 0) has no weight on the first vertex, and a quarter on the last.
    assert_near({ 0, 0, 2, 1, 0, 2, 0, 0, 2, 0, 0.5, 2 }, model.parts.skin:world_vertices())
  end)

  it("plays only a clip's own span", function()
    local model, world = import()
    assert.equal(0.25, model:play("middle"))
    assert_near(graze.euler(0, 0, 22.5), select(2, model.parts.elbow:world_pose()))
    world:run { to = 2 }
    assert_near(graze.euler(0, 0, 45), select(2, model.parts.elbow:world_pose()))
  end)

  it("morphs, and takes a full turn along a Bézier curve", function()
    local model, world = import()
    world:spawn { name = "post", mesh = graze.mesh.box(0.1, 0.1, 9), position = { 8.5, 0, 0 } }
    -- At its parameter's middle the curve is at time 19/32, and half way round.
    model:play("rise", { speed = 19 / 32 })
    world:run { to = 1 }
    assert_near({ 9, 0, 0 }, (model.parts.blade:world_pose()), 1e-9)
    assert.near(2 + 19 / 32, model.parts.skin:world_vertices()[3], 1e-12)
    assert.is_truthy(world:run({ to = 2 }):first("m/blade", "post"))
  end)

  it("has one clip of all its animations if it names none", function()
    local text = RIGGED:gsub("<library_animation_clips>.*</library_animation_clips>", "")
    assert.same({ name = "default", duration = 1 }, models.import("c.dae", text).clips.default)
  end)

  it("is refused with the line of a fault, or of what graze can't evaluate", function()
    for message, change in pairs {
      [':5: expected a number in <float_array>, but found "2x"'] =
        { "0 0 0 2 0 0", "0 0 0 2x 0 0" },
      [":5: 400000000 items of 3 numbers"] = { 'accessor count="4"', 'accessor count="400000000"' },
      [":4: a face uses vertex 4, but there are 4"] = { "0 2 0 3</p>", "0 2 0 4</p>" },
      [":4: the polygons' sizes don't add up"] = { "<vcount>4", "<vcount>3" },
      [":11: <triangles> counts 2, but holds 1"] = { 'triangles count="1"', 'triangles count="2"' },
      [":14: graze can't read polygons with holes"] = { "</polygons>", "<ph/></polygons>" },
      ['there is no <geometry> called "gone"'] = { 'url="#raised"', 'url="#gone"' },
      ["is in another file"] = { 'url="#blade"', 'url="b.dae#blade"' },
      ['the skin\'s joint "bone" is not in the scene'] = { 'sid="bone"', "" },
      ["can't evaluate <skew>"] = { "<scale>", "<skew/><scale>" },
      ['can\'t evaluate "HERMITE" interpolation'] = { "BEZIER", "HERMITE" },
      ['an animation of "elbow/transform(3)(0)"'] = { "elbow/transform", "elbow/transform(3)(0)" },
      ['an animation of "elbow/gone"'] = { "elbow/transform", "elbow/gone" },
      ["the up axis must be"] = { "Z_UP", "UP" },
      ["nested deeper than the limit"] =
        { "<translate>2 0 0</translate>", '<instance_node url="#blade"/>' },
    } do
      assert_refused(message, import, table.unpack(change))
    end
    assert.equal(0, #import("BEZIER", "HERMITE", { clips = false }).clips)
  end)

  it("is refused, with the line, wherever it is cut off", function()
    local folder <close> = shell.folder()
    for length = 1, #RIGGED - 2, 97 do
      local _, problem = pcall(graze.mesh.load, folder:write("c.dae", RIGGED:sub(1, length)))
      assert.matches("c%.dae:%d+: ", problem)
    end
  end)
end)

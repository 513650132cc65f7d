local files = require "graze.util.files"
local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_near, assert_refused = shapes.assert_near, models.assert_refused

local function slide(node, seconds, x)
  return { node, "translation", { 0, seconds }, { 0, 0, 0, x, 0, 0 } }
end

-- An arm, with a hand 1 along Y.
local function arm()
  local gltf = models.gltf()
  gltf.fields.nodes = { { name = "arm", children = { 1 } },
    { name = "hand", mesh = 0, translation = { 0, 1, 0 } } }
  return gltf
end

local function import(gltf)
  return models.import("a.gltf", gltf:text(), { up = "z" })
end

describe("model:play, with a list,", function()
  it("plays the clips that Blender writes for two objects as each plays alone", function()
    local function positions(clips)
      local world = graze.world { rate = 4 }
      local model = world:import(models.fixture("two_movers.glb"))
      model:play(clips or model.clips)
      world:run { to = 0.75 }
      return model.parts.A:world_pose(), (model.parts.B:world_pose())
    end
    local a_alone, b_at_rest = positions("AAction")
    local a_at_rest, b_alone = positions("BAction")
    assert.same({ a_alone, b_alone }, { positions { "AAction", 2 } })
    assert.same({ a_alone, b_alone }, { positions() })
    assert.not_same(a_at_rest, a_alone)
    assert.not_same(b_at_rest, b_alone)
  end)

  it("lasts and loops as the longest, and refuses two that move one thing", function()
    local gltf = arm()
    gltf:clip("reach", slide(0, 2, 8), { 1, "scale", { 0 }, { 1, 1, 1 } })
    gltf:clip("grow", { 1, "scale", { 0, 1 }, { 1, 1, 1, 3, 1, 1 } })
    gltf:clip("retreat", slide(0, 1, -1))
    local model, world = import(gltf)
    assert.equal(2, model:play({ "reach", "grow" }, { loop = true }))
    world:run { to = 3.5 }
    models.assert_bounds({ 6, 1, 0 }, { 9, 2, 0 }, model.parts.hand, 1e-12)
    assert_refused('the clips "reach" and "retreat" both move "arm"', model.play, model,
      { "reach", "retreat" })
    assert_refused('did you mean "grow"', model.play, model, { "reach", "gorw" })
  end)

  it("starts and ends each Collada clip at its own times", function()
    local text = files.read(models.fixture("via_scene.dae")):gsub("<library_visual_scenes>",
      '<library_animation_clips><animation_clip name="y"><instance_animation url="#an0"/>'
      .. '</animation_clip><animation_clip name="x" start="0.5" end="1">'
      .. '<instance_animation url="#an1"/></animation_clip></library_animation_clips>%0')
    local model, world = models.import("a.dae", text)
    model:play { "x", "y" }
    world:run { to = 0.25 }
    assert_near({ 3.75, 1.25, 0 }, (model.parts.part:world_pose()))
    model = models.import("a.dae", (text:gsub('end="1"', 'end="0.75"')))
    assert_refused('"x" ends between two keys', model.play, model, { "x", "y" })
  end)
end)

describe("model:add_clips", function()
  local function add(model, nodes, ...)
    local donor = models.gltf()
    donor.fields.nodes = nodes
    donor:clip("swing", ...)
    local folder <close> = shell.folder()
    return model:add_clips(folder:write("moves.gltf", donor:text()))
  end

  it("matches nodes by name, and keeps the model's own lengths", function()
    local gltf = arm()
    gltf:clip("swing", slide(0, 1, 1))
    gltf.fields.nodes[1].matrix = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1 }
    gltf.fields.animations[1].channels[1].target.node = 1
    local model, world = import(gltf)
    local added = add(model, { { name = "pole" }, { name = "hand", translation = { 0, 9, 0 } },
      { name = "arm", children = { 1 } } }, slide(0, 1, 5),
      { 2, "rotation", { 0, 2 }, { 0, 0, 0, 1, 0, 0, 1, 1 } },
      { 2, "scale", { 0, 2 }, { 1, 1, 1, 1, 2, 1 } })
    assert.same({ { name = "swing_2", duration = 2 } }, added)
    assert.equal(added[1], model.clips.swing_2)
    model:play(added)
    world:run { to = 2 }
    assert_near({ -2, 0, 7 }, (model.parts.hand:world_pose()))
    assert.matches('"moves.gltf":', world.log:lines()[1], 1, true)
  end)

  it("moves a skin as the same clip does in its own file", function()
    local character = shell.source .. "/scenes/assets/character.glb"
    local function waving(added)
      local world = graze.world { rate = 4 }
      local hero = world:import(character, { clips = not added })
      if added then
        hero:add_clips(character)
      end
      hero:play("wave")
      world:run { to = 0.75 }
      return hero.parts.skin:world_vertices { packed = true }
    end
    assert.is_true(waving(false) == waving(true))
  end)

  it("refuses a file whose motion would be lost, and adds nothing", function()
    local model = import(arm())
    assert_refused("moves.gltf: its clips move no part that the model has", add, model,
      { { name = "leg" } }, slide(0, 1, 1))
    assert_refused('moves "Hand", which the model lacks (did you mean "hand"?)', add, model,
      { { name = "arm" }, { name = "Hand" } }, slide(0, 1, 1), slide(1, 1, 1))
    assert_refused('moves "body", which the model lacks, though it has parts below it', add, model,
      { { name = "body", children = { 1 } }, { name = "arm" } }, slide(0, 1, 1), slide(1, 1, 1))
    assert_refused("it has no clips", model.add_clips, model, models.fixture("row.gltf"))
    assert.equal(0, #model.clips)
  end)
end)

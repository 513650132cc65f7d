local graze = require "graze"
local shapes = require "support.shapes"

local add_cube, near, raises = shapes.add_cube, shapes.assert_near, shapes.assert_raises

local function names(bodies)
  local list = {}
  for i, body in ipairs(bodies) do
    list[i] = body.name
  end
  return table.concat(list, " ")
end

describe("a body", function()
  local world
  before_each(function() world = graze.world() end)

  it("has what it was spawned with", function()
    local body = world:spawn {
      name = "a", mesh = shapes.cube, position = { 1, 2, 3 }, rotation = { 0, 0, 5, 0 },
      scale = { 2, 4, 6 }, tags = { "x", "y" }, color = "#ff000000", solid = false,
    }
    assert.same({ "a", { "x", "y" }, { 1, 0, 0, 0 }, { 2, 4, 6 }, false, false, 1 },
      { body.name, body.tags, body.color, body.scale, body.solid, body.removed, body.id })
    assert.is_true(body.mesh == shapes.cube and body.world == world and world:body("a") == body)
    assert.same({ { 1, 2, 3 }, { 0, 0, 1, 0 } }, { body:pose() })
    assert.same({ { 0, 0, 0 }, { 2, 4, 6 } }, { body:bounds() })
    local vertices, placed = body:vertices(), body:world_vertices()
    for i = 1, #vertices, 3 do
      assert.same({ table.unpack(placed, i, i + 2) },
        body:to_world { table.unpack(vertices, i, i + 2) })
    end
    assert.same({ 1, 0, 0 }, body:to_local { 0, 2, 3 })
    assert.equal(12, body:tree():stats().triangles)
  end)

  it("gets a name if it is given none, and is a bare frame without a mesh", function()
    local frame = world:spawn {}
    assert.same({ "body1" }, { frame.name, frame.mesh, frame.color })
    raises("bare frame", function() frame:bounds() end)
    raises("bare frame", function() frame:vertices() end)
  end)

  it("keeps the part of its pose that set_pose leaves out", function()
    local body, turn = add_cube(world, "a", 0), graze.euler(0, 0, 180)
    body:set_pose(nil, turn)
    body:set_pose { 1, 2, 3 }
    assert.same({ { 1, 2, 3 }, turn }, { body:pose() })
  end)

  it("follows its parent, and keeps its world pose when it changes parents", function()
    local arm = world:spawn { position = { 10, 0, 0 }, rotation = graze.euler(0, 0, 90) }
    local part = add_cube(world, "part", 1, { parent = arm })
    assert.same({ 10, 1, 0 }, (part:world_pose()))
    part:set_parent(nil)
    assert.same({ { 10, 1, 0 } }, { part:pose(), part.parent })
    part:set_parent(arm)
    arm:set_pose { 0, 0, 0 }
    assert.same({ 0, 1, 0 }, (part:world_pose()))
    assert.equal(arm, part.parent)
    assert.has_error(function() arm:set_parent(part) end)
  end)

  it("takes those below it along when it is removed", function()
    local root = world:spawn { name = "root" }
    local child = add_cube(world, "child", 0, { parent = root })
    local leaver = add_cube(world, "leaver", 5, { parent = root })
    add_cube(world, "grandchild", 9):set_parent(child)
    leaver:set_parent(nil)
    world:step()
    world:remove("root")
    assert.equal("leaver", names(world:bodies()))
    local records = world.log.bodies
    assert.same({ 1, 1, nil, 1 },
      { records[1].removed, records[2].removed, records[3].removed, records[4].removed })
    assert.same({ "child", true }, { child.name, child.removed })
    raises('the body "child" has been removed', function() child:pose() end)
    raises('the body "child" has been removed', function() leaver:intersects(child) end)
    raises('the body "root" has been removed', function() world:remove(root) end)
    raises('no body named "child" any more', function() world:body("child") end)
    assert.is_nil(world:find("child"))
  end)

  it("changes all of its properties, or none", function()
    local body = add_cube(world, "a", 0, { tags = "old" })
    raises("color", function() body:set { tags = { "new" }, color = { 255, 0, 0 } } end)
    assert.same({ "old" }, body.tags)
    body:set { tags = {}, color = { 0, 0.5, 1 }, solid = false, self_collision = true }
    assert.same({ {}, { 0, 0.5, 1, 1 }, false, true },
      { body.tags, body.color, body.solid, body.self_collision })
  end)

  it("answers queries in the order of the arguments, without a step", function()
    local a, b = add_cube(world, "a", 0), add_cube(world, "b", 3)
    local distance, on_b, on_a = b:distance(a)
    near({ 2, 2.5, 0.5 }, { distance, on_b[1], on_a[1] }, 1e-15)
    assert.same({ false, nil, 0 }, { a:intersects(b), a:contact(b), a:depth(b) })
    b:set_pose { 0.75, 0.25, 0.25 }
    local contact = b:contact(a)
    assert.is_true(a:intersects(b) and contact.a == b and contact.b == a)
    assert.is_true(contact.normal[1] < 0 and a:contact(b).normal[1] > 0)
    assert.near(0.25, a:depth(b), 1e-3)
    assert.same({ true, false }, { a:contains { 0.5, 0, 0 }, a:contains { 0.51, 0, 0 } })
    assert.equal(-1, world.step_index)
  end)

  it("is refused whole when an option is bad", function()
    local stranger = add_cube(graze.world(), "stranger", 0)
    add_cube(world, "taken", 0)
    for message, options in pairs {
      ['no option "postion" (did you mean "position"?)'] = { postion = { 0, 0, 0 } },
      ["position[2] must be a finite number, not NaN"] = { position = { 0, 0 / 0, 0 } },
      ['position[1] must be a finite number, not "1"'] = { position = { "1", 0, 0 } },
      ["(did you mean graze.euler(...)?)"] = { rotation = { 0, 0, 90 } },
      ['mesh must be a graze.Mesh, not "a.obj"'] = { mesh = "a.obj" },
      ["motion must be a function of time"] = { motion = { velocity = { 1, 0, 0 } } },
      ['(did you mean "orange"?)'] = { color = "ornage" },
      ["a tag must be a string, not 7"] = { tags = { 7 } },
      ["belongs to another world"] = { parent = stranger },
      taken = { name = "taken" },
      solid = { mesh = graze.mesh.sheet(1, 1), solid = true },
    } do
      raises(message, function() return world:spawn(options) end)
    end
    assert.same({ "taken", 1 }, { names(world:bodies()), #world.log.bodies })
    assert.equal(2, world:spawn {}.id)
  end)

  it("suggests the field, or the colon, that was meant", function()
    local body = add_cube(world, "a", 0)
    raises('(did you mean "set_pose"?)', function() body:setpose { 0, 0, 0 } end)
    raises('(did you mean to call it with ":"?)', function() body.set_pose { 0, 0, 0 } end)
    raises('(did you mean to call it with ":"?)', function() world.spawn {} end)
    raises('cannot set "name": a graze.Body is read only', function() body.name = "b" end)
    raises('cannot set "time"', function() world.time = 1 end)
    raises('(did you mean "world"?)', function() graze.wrold() end)
  end)
end)

describe("a selector", function()
  local world = graze.world()
  for _, name in ipairs { "arm", "arm/base", "arm/hand/finger", "a.b", "axb", "crate" } do
    add_cube(world, name, 0, { tags = { name:find("/") and "part" or "whole" } })
  end

  for selector, expected in pairs {
    arm = "arm", ["arm/*"] = "arm/base", ["arm/**"] = "arm/base arm/hand/finger",
    ["*"] = "arm a.b axb crate", ["**r"] = "arm/hand/finger", ["a.b"] = "a.b", ["a*b"] = "a.b axb",
    ["*/*/f*"] = "arm/hand/finger", ["#part"] = "arm/base arm/hand/finger",
    [{ "crate", world:body("arm"), "arm*" }] = "arm crate",
  } do
    it("selects " .. expected .. ", in the world and in its log", function()
      assert.equal(expected, names(world:bodies(selector)))
      assert.equal(expected, table.concat(world.log:select(selector), " "))
    end)
  end

  it("is an error in a look-up when any part of it matches nothing", function()
    raises('(did you mean "crate"?)', function() world:body("crat") end)
    raises('(did you mean "#part"?)', function() world:bodies { "arm", "#prat" } end)
    raises("(did you mean world:bodies?)", function() world:body("arm/*") end)
    raises("an empty list", function() world:bodies {} end)
    raises("with no nil in it", function() world:bodies { "arm", nil, "crate" } end)
    raises("the selector must be a body, a name", function() world:bodies(3) end)
  end)
end)

describe("world:raycast", function()
  it("gives the nearest hit within reach", function()
    local world = graze.world()
    add_cube(world, "far", 9)
    local body = add_cube(world, "near", 5)
    local hit = world:raycast({ 0, 0, 0 }, { 2, 0, 0 })
    assert.equal(body, hit.body)
    assert.same({ 4.5, { 4.5, 0, 0 } }, { hit.distance, hit.point })
    near({ -1, 0, 0 }, hit.normal)
    local corner = shapes.cube:triangles()[3 * hit.triangle]
    assert.equal(4.5, body:world_vertices()[3 * corner - 2])
    assert.is_nil(world:raycast({ 0, 0, 0 }, { 1, 0, 0 }, 4))
    assert.equal(body, world:raycast({ 0, 0, 0 }, { 1, 0, 0 }, math.huge).body)
    raises("direction", function() world:raycast({ 0, 0, 0 }, { 0, 0, 0 }) end)
  end)
end)

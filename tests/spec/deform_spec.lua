-- label: threads
local graze = require "graze"

local METHODS = { "auto", "snake", "bottom_up", "full", "rebuild" }

local function sheet_in(world, options)
  options = options or {}
  options.name, options.mesh = "sheet", graze.mesh.sheet(4, 4, { segments = 4 })
  return world:spawn(options)
end

-- The height of the vertex of that sheet that rests at (x, y).
local function height(body, x, y)
  return body:vertices()[3 * (5 * (y + 2) + x + 3)]
end

local function fails(text, call, ...)
  local ok, message = pcall(call, ...)
  assert.is_false(ok)
  assert.truthy(message:find(text, 1, true), message)
  assert.truthy(message:find("deform_spec.lua:%d+:"), message)
end

describe("body:set_vertices", function()
  it("takes each bulk form, and leaves other bodies of the mesh alone", function()
    local world <close> = graze.world()
    local body = sheet_in(world)
    local twin = world:spawn { mesh = body.mesh }
    body:set_vertices({ 0, 0, 1 }, { 13 })
    body:set_vertices({ { 1, 0, 2 } }, { 14 })
    body:set_vertices(string.pack("<ddd", 2, 0, 3), string.pack("<I4", 15))
    body:set_vertices({}, {})
    assert.same({ 1, 2, 3 }, { height(body, 0, 0), height(body, 1, 0), height(body, 2, 0) })
    assert.same({ 2, 2, 3 }, select(2, body:bounds()))
    assert.same(body.mesh:vertices(), twin:vertices())
  end)

  it("shows in distances, events and a tree that was taken earlier", function()
    local world <close> = graze.world()
    local bar = world:spawn { name = "bar", mesh = graze.mesh.box(1, 1, 1) }
    local peg = world:spawn { mesh = graze.mesh.box(1, 0.5, 0.5), position = { 5, 0, 0 } }
    local tree, stretched = bar:tree(), bar:vertices()
    for i = 1, #stretched, 3 do
      stretched[i] = stretched[i] > 0 and 5 or stretched[i]
    end
    assert.equal(4, (bar:distance(peg)))
    world:step()
    bar:set_vertices(stretched)
    assert.near(2.75, tree:root().half[1], 0.05)
    world:step()
    bar:set_vertices(bar.mesh:vertices())
    world:step()
    local events = world.log.events
    assert.same({ "enter", 1, "exit", 2 },
      { events[1].type, events[1].step, events[2].type, events[2].step })
    assert.equal(4, (bar:distance(peg)))
  end)

  it("refuses bad input, and keeps the shape", function()
    local world <close> = graze.world()
    local body = sheet_in(world)
    body:set_vertices({ 0, 0, 1 }, { 13 })
    local good = body:vertices()
    local function set(...)
      body:set_vertices(...)
    end
    fails("NaN", set, { 5, 5, 5, 0, 0 / 0, 0 }, { 1, 2 })
    fails("an index from 1 to 25, not 26", set, { 5, 5, 5, 0, 0, 0 }, { 1, 26 })
    fails("an index from 1 to 25, not 0", set, { 5, 5, 5 }, { 0 })
    fails("each of the 2 vertex_ids, not 1", set, { 5, 5, 5 }, { 1, 2 })
    fails("each of the 25 vertices, not 1", set, { 5, 5, 5 })
    fails("1e30", set, { 1e31, 0, 0 }, { 1 })
    fails("bare frame", function()
      world:spawn():set_vertices { 0, 0, 0 }
    end)
    assert.same(good, body:vertices())
  end)
end)

describe("deformers", function()
  it("stack from the rest shape, each on its own clock", function()
    local world <close> = graze.world { rate = 1 }
    local body = sheet_in(world, { deformer = function(t, x, y, z) return x, y, z + t end })
    world:run { to = 2 }
    local double = body:add_deformer(function(t, x, y, z) return x, y, 2 * z + 100 * t end)
    collectgarbage()
    world:step()
    assert.equal(106, height(body, 0, 0))
    local stretch = graze.deform.squash { factor = 2, origin = { 0, 0, -1 } }
    body:replace_deformer(body:deformers()[1], stretch)
    world:step()
    assert.equal(202, height(body, 0, 0))
    assert.equal(double, body:deformers()[2])
    body:set_deformer(nil)
    world:step()
    assert.same(body.mesh:vertices(), body:vertices())
  end)

  it("take a function of time for a number, a point or one coordinate", function()
    local world <close> = graze.world { rate = 1 }
    local body = sheet_in(world, {
      deformer = {
        graze.deform.dent {
          point = function(t) return { t - 2, 0, 0 } end,
          direction = { 0, 0, -3 },
          radius = 0.5,
          depth = function(t) return t + 1 end,
        },
        graze.deform.custom {
          apply = function(_, x, y) return x, y, 7 end,
          region = { min = { -math.huge, function(t) return 3 - t end, 0 }, max = { 0, 9, 0 } },
        },
      },
    })
    collectgarbage()
    world:run { to = 1 }
    assert.same({ 0, -2, 0 }, { height(body, -2, 0), height(body, -1, 0), height(body, 0, 0) })
    assert.same({ 0, 7, 0 }, { height(body, 0, 1), height(body, 0, 2), height(body, 1, 2) })
  end)

  it("fade across a region's falloff, and morph to a target at the body's scale", function()
    local world <close> = graze.world()
    local target = graze.mesh.sheet(4, 4, { segments = 4 }):vertices()
    for i = 3, #target, 3 do
      target[i] = 1
    end
    local region = { center = { 0, 0, 0 }, radius = 2, falloff = 2 }
    local morph = graze.deform.morph { target = target, region = region }
    local body = sheet_in(world, { scale = { 1, 1, 4 }, deformer = morph })
    body:apply_deformers()
    assert.same({ 4, 2, 0 }, { height(body, 0, 0), height(body, 1, 0), height(body, 2, 0) })
  end)

  it("are swept between steps, but not from a shape that the body never had", function()
    local world <close> = graze.world { rate = 1 }
    world:spawn { name = "bead", mesh = graze.mesh.box(0.5, 0.5, 0.5), position = { 0, 0, 2.75 } }
    world:step()
    local body = sheet_in(world, { deformer = function(_, x, y, z) return x, y, z + 10 end })
    world:step()
    assert.same({}, world.log.events)
    body:set_deformer(nil)
    world:step()
    assert.near(1.7, world.log:first("sheet", "bead").impact_time, 1e-5)
  end)

  it("that go wrong say where, and leave the last good shape", function()
    local faults = {
      ["the z that a deformer returns for vertex 13"] = function(x, y) return x, y, 0 / 0 end,
      ["the y that a deformer returns for vertex 13"] = function(x) return x end,
      ["past the coordinate limit"] = function(x, y) return x, y, 1e40 end,
      ["it snapped"] = function() error("it snapped") end,
    }
    for text, fault in pairs(faults) do
      local world <close> = graze.world { rate = 1 }
      local broken = true
      local body = sheet_in(world, {
        deformer = function(t, x, y)
          if broken and t == 2 and x == 0 and y == 0 then
            return fault(x, y)
          end
          return x, y, t
        end,
      })
      world:run { to = 1 }
      local good = body:vertices()
      fails(text, function() world:step() end)
      assert.same(good, body:vertices())
      broken = false
      world:step()
      assert.equal(2, height(body, 0, 0))
    end
  end)

  it("refuse bad options when they are made, or when a function gives them", function()
    local deform = graze.deform
    local function made(kind, options)
      return function()
        deform[kind](options)
      end
    end
    fails('did you mean "amplitude"', made("wave", { amplitud = 1 }))
    fails('"angle"', made("twist", {}))
    fails("axis must not be zero", made("twist", { angle = 1, axis = { 0, 0, 0 } }))
    fails("radius must be", made("dent", { point = { 0, 0, 0 }, radius = -1, depth = print }))
    fails('"max"', made("squash", { factor = 1, region = { min = { 0, 0, 0 } } }))
    fails("region must be", made("squash", { factor = 1, region = { 0, 0, 0 } }))
    local world <close> = graze.world()
    local body = sheet_in(world)
    fails("target has 8 vertices", function()
      body:add_deformer(deform.morph { target = graze.mesh.box(1, 1, 1) })
    end)
    assert.same({}, body:deformers())
    body:set_deformer(deform.bend { angle = function() return "ten" end })
    fails('angle must be a finite number, not "ten"', function() world:step() end)
    body:set_deformer(function() body:set_deformer(nil) end)
    fails("may not change or query its world", function() world:step() end)
  end)
end)

describe("tree:refit", function()
  local function dented(method, options)
    local mesh = graze.mesh.sphere(1, { segments = 64 })
    local tree, rest, positions, ids = graze.tree(mesh), mesh:vertices(), {}, {}
    for id = 1, mesh.vertex_count do
      if rest[3 * id] > 0.95 then
        ids[#ids + 1], positions[#ids + 1] = id, { rest[3 * id - 2], rest[3 * id - 1], 0.9 }
      end
    end
    options = options or {}
    options.method = method
    return tree, tree:refit(positions, ids, options)
  end

  it("keeps the tree sound by every method, and says what it did", function()
    for _, method in ipairs(METHODS) do
      local tree, result = dented(method)
      assert.is_true(tree:validate())
      assert.is_true(result.faces_moved > 0)
      assert.is_nil(result.snakes)
      local whole = method == "full" or method == "rebuild"
      assert.equal(whole, result.nodes_updated == tree:stats().nodes)
      local root = tree:root()
      assert.near(0.95, root.center[3] + root.half[3], 0.03)
    end
  end)

  it("traces each Snake at the settings asked for", function()
    local _, result = dented("snake", { trace = true, points = 18, resolution = 48 })
    assert.is_true(#result.snakes > 0)
    for _, snake in ipairs(result.snakes) do
      assert.same({ 48, 48, 3 }, { #snake.image, #snake.image[48], snake.axes[1] })
      for _, contour in ipairs(snake.iterations) do
        assert.equal(18, #contour)
        assert.equal(contour[5].internal + contour[5].image, contour[5].total)
      end
    end
  end)

  it("refuses an unknown method, and a body's tree", function()
    fails('did you mean "snake"', function() dented("snak") end)
    local world <close> = graze.world()
    local tree = sheet_in(world):tree()
    fails("set the body's vertices", function() tree:refit({ 0, 0, 0 }, { 1 }) end)
  end)
end)

describe("the refit option", function()
  it("comes from the world, unless the body has its own", function()
    local world <close> = graze.world { refit = "full" }
    local function method_of(body)
      body:tree()
      body:set_vertices({ 0, 0, 1 }, { 1 })
      body:tree()
      body:set_vertices({ 0, 0, 2 }, { 1 })
      return body:last_refit().method
    end
    local mesh = graze.mesh.box(1, 1, 1)
    assert.is_nil(world:spawn { mesh = mesh }:last_refit())
    assert.equal("full", method_of(world:spawn { mesh = mesh }))
    local body = world:spawn { mesh = mesh, refit = "snake" }
    body:set { refit = { trace = true } }
    assert.equal("snake", method_of(body))
    assert.equal(1, #body:last_refit().snakes)
  end)

  it("never changes a log, #unsanitized", function()
    local function log_of(method)
      local world <close> = graze.world { refit = method, rate = 10, seed = 3 }
      local ring = world:spawn {
        name = "ring",
        mesh = graze.mesh.torus(1, 0.3, { segments = 26 }),
        self_collision = true,
        deformer = graze.deform.wave {
          amplitude = 0.5, wavelength = 3, period = 1.3,
          region = { center = { 1, 0, 0 }, radius = 0.7, falloff = 0.6 },
        },
      }
      local bead = graze.mesh.sphere(0.1, { segments = 8 })
      for i = 1, 8 do
        local position = { graze.cos(45 * i), graze.sin(45 * i), 0.3 + 0.06 * i }
        world:spawn { name = "bead" .. i, mesh = bead, position = position }
      end
      world:allow("ring", "bead1", { depth = 0.02 })
      world:clearance("ring", "bead*", 0.2)
      world:on("step", function()
        local step = world.step_index
        if step % 10 == 4 then
          ring:set_vertices({ math.random(), math.random(), 30 }, { math.random(300) })
        elseif step % 10 == 6 then
          ring:set_vertices(ring.mesh:vertices())
        elseif step == 18 then
          ring:add_deformer(graze.deform.twist {
            axis = { 1, 0, 0 }, angle = function(t) return 400 * t end,
          })
        end
      end)
      return world:run { to = 3 }:lines()
    end
    local expected = log_of("full")
    assert.is_true(#expected > 30)
    for _, method in ipairs(METHODS) do
      assert.same(expected, log_of(method))
    end
  end)
end)

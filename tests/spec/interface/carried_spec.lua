local graze = require "graze"
require "graze.busted"

local cube = graze.mesh.box(1, 1, 1)

-- The gripper moves along X at 1 a second. It holds the part from 1 s to 4 s. The part starts on
-- the table, which it leaves at 2 s, and is put down against the fence, which it meets at 3.5 s.
local function cell(prepare)
  local world = graze.world { rate = 10, duration = 6 }
  local arm = world:spawn { name = "arm", motion = graze.motion.linear { velocity = { 1, 0, 0 } } }
  local gripper =
    world:spawn { name = "gripper", mesh = cube, parent = arm, position = { 0, 0, 5 } }
  local part = world:spawn { name = "part", mesh = cube }
  world:spawn { name = "table", mesh = cube, position = { 0, 0, -0.9 } }
  world:spawn { name = "fence", mesh = cube, position = { 3.5, 0, 0 } }
  world:at(1, function() part:set_parent(gripper) end)
  world:at(4, function() part:set_parent(nil) end)
  if prepare then
    prepare(world)
  end
  return world
end

local function names(bodies)
  local list = {}
  for i, body in ipairs(bodies) do
    list[i] = body.name
  end
  return table.concat(list, " ")
end

describe('"under:NAME"', function()
  it("selects a body and all that it carries now", function()
    local world = cell()
    assert.equal("arm gripper", names(world:bodies("under:arm")))
    world:run { to = 2 }
    assert.equal("arm gripper part", names(world:bodies("under:arm")))
    assert.equal("gripper part fence", names(world:bodies { "under:grip*", "fence" }))
    world:run()
    assert.equal("gripper", names(world:bodies("under:gripper")))
  end)

  it("brings a body under rules and handlers for as long as it is carried", function()
    local seen = {}
    local log = cell(function(world)
      world:ignore("under:arm", "fence")
      world:on("exit", "under:arm", "table", function(event) seen[#seen + 1] = event.a.name end)
    end):run()
    assert.same({ "part" }, seen)
    assert.equal(41, log:first("part", "fence").step)
    assert.is_not.collides(log, "part", "fence", { to = 1 })
    assert.error_matches(function() assert.is_not.collides(log, "part", "fence", { to = 3 }) end,
      "was ignored")
  end)

  it("covers bodies that are spawned below it, and follows a tag", function()
    local world = graze.world { duration = 0 }
    local tray = world:spawn { name = "tray" }
    world:ignore("under:#load", "under:#load")
    world:spawn { mesh = cube, parent = world:spawn { mesh = cube, parent = tray } }
    assert.equal(1, #world:contacts())
    tray:set { tags = { "load" } }
    assert.equal(0, #world:contacts())
  end)

  it("clips contacts in a log, live or saved, to the time for which a body was carried", function()
    local live = cell():run()
    for _, log in ipairs { live, graze.log.parse(table.concat(live:lines(), "\n")) } do
      assert.same({ "gripper", "part" }, log:select("under:arm"))
      assert.collides(log, "under:arm", "table", { at = 1, times = 1 })
      assert.is_not.collides(log, "under:arm", "table", { to = 0.9 })
      assert.collides(log, "part", "fence", { from = 5 })
      assert.is_not.collides(log, "under:arm", "fence", { from = 4.2 })
      assert.equal(4, log:spans("fence", "under:arm")[1].exit.time)
      assert.no_collisions(log, { except = { { "under:arm", "fence" }, { "part", "table" } } })
      assert.is_not.no_collisions(log, { except = { { "under:arm", { "fence", "table" } } } })
    end
  end)

  it("keeps clear of what its load was near only before it was picked up", function()
    local world = cell(function(cell_world)
      local bird = cell_world:spawn { name = "bird", mesh = cube, position = { 0, 1.1, 0 } }
      bird:set_motion(graze.motion.linear { velocity = { 0, 1, 0 } })
      cell_world:clearance({ "gripper", "part" }, "bird", 0.5)
    end)
    local log = world:run()
    assert.is_not.keeps_clear(log, "part", "bird", 0.5)
    assert.keeps_clear(log, "under:arm", "bird", 0.5)
  end)

  it("is what a model stands for", function()
    local world = graze.world { duration = 0 }
    local arm = world:import("../../../scenes/assets/arm/urdf/arm.urdf")
    world:spawn { name = "tool", mesh = cube, parent = arm.parts.palm }
    world:spawn { name = "wall", mesh = cube, position = { 9, 0, 0 } }
    world:clearance(arm, "wall", 1)
    assert.equal(#arm.parts + 2, #world:bodies(arm))
    assert.same({ "under:arm" }, world.log.rules[#world.log.rules].a)
    assert.keeps_clear(world:run(), { arm }, "wall", 1)
  end)

  it("is refused when it is misspelt, or used as a name", function()
    local world = cell()
    assert.error_matches(function() world:bodies("under:griper") end,
      'did you mean "under:gripper"', 1, true)
    assert.error_matches(function() world:spawn { name = "under:x" } end, "is for selectors")
  end)

  it("matches in a log what it matched in the world, through random changes of parent", function()
    local selectors = require "graze.log.select"
    for seed = 1, 20 do
      local world <close> = graze.world { seed = seed }
      local bodies, members = {}, {}
      for i = 1, 8 do
        bodies[i] = world:spawn { name = "b" .. i, mesh = cube, parent = bodies[math.random(i)] }
      end
      local stays = {} -- luacheck: ignore 331
      world:spawn { name = "all", mesh = graze.mesh.box(9, 9, 9) }
      world:on("stay", "under:b2", "all", function(event) stays[event.a.id] = true end)
      world:step()
      for step = 1, 20 do
        pcall(bodies[1].set_parent, bodies[math.random(8)], bodies[math.random(10)]) -- or a cycle
        stays, members[step] = {}, {}
        world:step()
        for i, body in ipairs(bodies) do
          while body and body ~= bodies[2] do
            body = body.parent
          end
          members[step][i] = body and true or nil
        end
        assert.same(members[step], stays, "seed " .. seed)
      end
      for step, expected in ipairs(members) do
        for i = 1, 8 do
          assert.equal(expected[i] or false,
            selectors.matches_at(world.log.bodies, "under:b2", i, step), "seed " .. seed)
        end
      end
    end
  end)
end)

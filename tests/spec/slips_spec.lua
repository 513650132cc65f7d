-- Slips in a script that would leave it testing something else, or nothing.
local graze = require "graze"
local suites = require "support.suites"
local verdicts = require "support.verdicts"
require "graze.busted"

local contains, expect = suites.contains, suites.expect
local refusal, yard = verdicts.refusal, verdicts.yard

describe("what would move nothing", function()
  local function dented(segments, point)
    local world = graze.world { rate = 10, duration = 1 }
    world:spawn { name = "pad", mesh = graze.mesh.box(2, 2, 2, { segments = segments }) }
      :add_deformer(graze.deform.dent { point = point, radius = 0.4, depth = 0.1 })
    return world
  end

  it("is refused, for a dent between the vertices", function()
    local world = dented(1, { 0, 0, 1 })
    contains(refusal(world.run, world, { to = 0.5 }), "slips_spec.lua:",
      'graze.deform.dent has moved no vertex of "pad"', "more segments")
    world = dented(1, { 0.7, 0.7, 1 }) -- a corner is in the box around the dent, but not in it
    refusal(world.run, world)
    dented(2, { 0, 0, 1 }):run()
  end)

  it("gives a region that moves until the end to reach a vertex", function()
    dented(1, function(t) return { t, t, 1 } end):run { to = 0.2 }
    dented(1, function(t) return { t, t, 1 } end):run()
    local world = dented(1, function(t) return { t, 0, 1 } end)
    contains(refusal(world.run, world), "has moved no vertex")
  end)

  it("is refused, for keyframes a whole turn apart", function()
    local function keys(...)
      local list = {}
      for i, yaw in ipairs { ... } do
        list[i] = { time = i, rotation = graze.euler(10, 0, yaw) }
      end
      return graze.motion.keyframes(list)
    end
    contains(refusal(keys, 0, 33, 393), "keyframes 2 and 3 are a whole turn apart", "motion.spin")
    refusal(keys, -180, 180)
    keys(0, 120, 240, 360, 360, 480)
  end)

  it("is refused, for a move to a whole turn from none", function()
    local world = graze.world()
    local motion = graze.motion.move_to { rotation = graze.euler(0, 0, 360), duration = 1 }
    contains(refusal(world.spawn, world, { motion = motion }), "a whole turn apart")
    local body = world:spawn {}
    contains(refusal(body.set_motion, body, motion), "a whole turn apart")
    world:spawn { rotation = graze.euler(0, 0, 270), motion = motion }
  end)

  it("is refused, for a bone that would leave its skin behind", function()
    local world = graze.world()
    local hero = world:import("scenes/assets/character.glb", { name = "hero" })
    local bone = hero.parts[2].mesh and hero.parts[3] or hero.parts[2]
    for _ = 1, 2 do
      contains(refusal(bone.set_pose, bone, { 1, 0, 0 }), "its skin would stay behind")
      refusal(bone.set_motion, bone, graze.motion.spin { speed = 1 })
      refusal(bone.set_parent, bone, nil)
      hero:play("wave")
    end
    hero.root:set_pose { 1, 0, 0 }
    world:spawn({ parent = bone }):set_pose { 1, 0, 0 }
  end)
end)

describe("an error in a coroutine", function()
  it("leaves the world usable, and math.random the caller's", function()
    local world = yard { duration = 1, seed = 1 }
    local handle = world:on("step", function() error("mine", 0) end)
    graze.world { seed = 2 }
    local expected = math.random(1 << 40)
    graze.world { seed = 2 }
    for _, drive in ipairs { world.run, world.step } do
      assert.same({ false, "mine" }, { coroutine.resume(coroutine.create(drive), world) })
    end
    assert.equal(expected, math.random(1 << 40))
    handle:cancel()
    assert.equal(61, world:run().steps)
    world:close()
  end)
end)

describe("math.random", function()
  it("makes a different scene for each world of a loop, unless that has a seed", function()
    for seed, expected in pairs { [false] = 40, [7] = 2 } do
      local seen, count = {}, 0
      local function draw()
        local number = math.random()
        count, seen[number] = count + (seen[number] and 0 or 1), true
      end
      for _ = 1, 20 do
        local world <close> = graze.world { seed = seed or nil }
        draw()
        world:on("step", draw)
        world:step()
      end
      assert.equal(expected, count)
    end
  end)

  it("starts each spec, and graze lua, from a seed of its own that never changes", function()
    local folder <close> = suites.folder {
      ["draw.lua"] = "print(math.random())",
      ["a_spec.lua"] = [[for _, name in ipairs { "a", "b", "b" } do
        it(name, function() print("<" .. math.random() .. ">") end) end]],
    }
    assert.equal(expect(0, folder, "graze lua draw.lua"), expect(0, folder, "graze lua draw.lua"))
    for _, command in ipairs { "graze test", suites.PLAIN_BUSTED .. " a_spec.lua" } do
      local a, b, c = expect(0, folder, command):match("(%b<>).-(%b<>).-(%b<>)")
      assert.is_true(a ~= b and b ~= c)
      contains(expect(0, folder, command .. " --filter b"), b, c)
    end
  end)
end)

describe("a surplus argument", function()
  it("is an error, unless it is nil", function()
    local world = yard()
    local cart = world:body("cart")
    contains(refusal(function() cart:intersects(cart, 0.1) end),
      "slips_spec.lua:", "intersects takes at most 1 argument, and was also given 0.1")
    contains(refusal(graze.sin, 1, nil, "x"), '1 argument, and was also given "x"')
    assert.equal(1, graze.sin(90, nil))
  end)

  it("is refused by every public function and method", function()
    local world = yard()
    local function members(class)
      return debug.getregistry()["graze." .. class].__members
    end
    local arguments, checked = table.pack(), 0
    arguments[20], arguments.n = "surplus", 20
    local function check_all(functions)
      for name, call in pairs(functions) do
        if type(call) == "function" and name ~= "on" then -- which counts its own
          assert.matches(name .. " takes at most",
            refusal(call, table.unpack(arguments, 1, arguments.n)), 1, true)
          checked = checked + 1
        end
      end
    end
    check_all(graze)
    for module in ("mesh motion deform log view"):gmatch("%a+") do
      check_all(graze[module])
    end
    for class in ("Body Contact Event Grid Mesh Motion Tree World"):gmatch("%a+") do
      check_all(members(class))
    end
    local model = world:import("scenes/assets/knot.obj")
    check_all { save = world.log.save, first = world.log.first, stop = model.stop }
    assert.is_true(checked > 100)
  end)
end)

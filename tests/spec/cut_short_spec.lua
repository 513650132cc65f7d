-- A run must not end in the middle of a recording or a clip without saying so.
local graze = require "graze"
local suites = require "support.suites"

local contains, expect = suites.contains, suites.expect

describe("a run that ends before", function()
  local folder

  setup(function()
    folder = suites.folder {
      ["joints.csv"] = "time,waist\n0,0\n2,10\n",
      ["poses.csv"] = "time,x,y,z\n0,0,0,0\n2,1,0,0\n",
      ["early.csv"] = "time,x,y,z\n1700000000,0,0,0\n1700000001,1,0,0\n",
      ["late.csv"] = "time,x,y,z\n1700000001,0,0,0\n1700000002,1,0,0\n",
    }
  end)

  teardown(function()
    local _ <close> = folder
  end)

  local function csv(name, options)
    return graze.motion.csv(folder.path .. "/" .. name, options)
  end

  -- Each plays something of 2 s, and returns a function that ends it.
  local PLAYERS = {
    ["the replay of joints.csv"] = function(world, options)
      local arm = world:import("scenes/assets/arm/urdf/arm.urdf")
      arm:replay(folder.path .. "/joints.csv", { angles = "degrees", loop = options.loop,
        optional = options.optional })
      return function() arm:set_joints { waist = 0 } end
    end,
    ['the clip "wave"'] = function(world, options)
      local hero = world:import("scenes/assets/character.glb")
      hero:play("wave", options)
      return function() hero:stop() end
    end,
    ["the recording poses.csv"] = function(world, options)
      local body = world:spawn { motion = csv("poses.csv", options) }
      return function() body:set_motion(nil) end
    end,
  }
  for what, play in pairs(PLAYERS) do
    it(what .. " is an error, unless that was meant", function()
      local function world_of(duration, options)
        local world = graze.world { rate = 10, duration = duration }
        return world, play(world, options or {})
      end
      local ran, problem = pcall(function() world_of(1.9):run() end)
      assert.is_false(ran)
      contains(problem, "the run ended at 1.9 s", "cut_short_spec.lua:", "{ optional = true }",
        what .. " was cut short, and would end at 2 s")
      world_of(2):run()
      world_of(1, { optional = true }):run()
      world_of(1, { loop = true }):run()
      world_of(1):run { to = 1 }
      local world, stop = world_of(1)
      world:at(0.5, stop)
      world:run()
    end)
  end

  it("a recording's end counts its place in a sequence, and on the world's clock", function()
    local function problem_of(duration, ...)
      local world = graze.world { rate = 10, duration = duration }
      for _, motion in ipairs { ... } do
        world:spawn():set_motion(motion)
      end
      return select(2, pcall(world.run, world))
    end
    local delayed =
      graze.motion.sequence { { duration = 1 }, { csv "poses.csv" }, { duration = 5 } }
    contains(problem_of(2.5, delayed), "would end at 3 s")
    assert.equal(31, problem_of(3, delayed).steps)
    contains(problem_of(1.5, csv "late.csv", csv "early.csv"),
      "late.csv was cut short, and would end at 2 s")
  end)

  it("the end of a clip that a script plays again and again is no error", function()
    local world = graze.world { rate = 10, duration = 3 }
    local hero = world:import("scenes/assets/character.glb")
    world:script(function()
      while true do
        graze.wait(hero:play("wave"))
      end
    end)
    assert.equal(31, world:run().steps)
  end)

  it("its recording does is an error in a sweep too, unless it has collided", function()
    folder:write("s.lua", [[
      local graze = require "graze"
      local world, cube = graze.world { rate = 10, duration = 1 }, graze.mesh.box(1, 1, 1)
      world:spawn { mesh = cube, motion = graze.motion.csv("poses.csv") }
      world:spawn { mesh = cube, position = { graze.param("x", 1.0), 0, 0 } }
      return world]])
    contains(expect(2, folder, "graze sweep s.lua --set x=1.2,1.8"), "1 run failed",
      "with x=1.8: ", "s.lua:3: the recording poses.csv was cut short")
  end)
end)

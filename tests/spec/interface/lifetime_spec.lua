-- Under the sanitizers, these also show that nothing is read after it is freed, or leaked.
-- label: threads
local graze = require "graze"
local shapes = require "support.shapes"
local shell = require "support.shell"

local raises = shapes.assert_raises

local function collect()
  collectgarbage()
  collectgarbage()
end

-- One of each kind of object, and a use for each.
local function make_objects()
  local world = graze.world { threads = 2 }
  local mesh = graze.mesh.box(1, 1, 1)
  local motion = graze.motion.sequence { { function(t) return { t, 0, 0 } end, 9 } }
  local body, event = world:spawn { mesh = mesh, motion = motion }, nil
  world:spawn { mesh = mesh, position = { 0.5, 0.5, 0.5 } }
  world:clearance("*", "*", 1)
  world:on("enter", function(given) event = given end)
  world:step()
  return { world, mesh, motion, body, event, world:contacts()[1], body:tree(), world.log }
end
local USES = { "step", "bounds", "evaluate", "world_vertices", "segments", "triangles", "root",
  "lines" }

local function use(object, kind)
  return object[USES[kind]](object, USES[kind] == "evaluate" and 1 or nil)
end

describe("objects", function()
  it("work alone, after any others have been collected", function()
    math.randomseed(3)
    for _ = 1, 12 do
      local objects, order = make_objects(), {}
      for i = 1, #USES do
        table.insert(order, math.random(i), i)
      end
      for _, dropped in ipairs(order) do
        objects[dropped] = nil
        collect()
        for kind, object in pairs(objects) do
          assert.no_error(function() use(object, kind) end)
        end
      end
    end
  end)

  it("raise errors, and don't crash, in the hands of a finalizer that runs after theirs", function()
    local outcomes = {}
    do
      local holder = setmetatable({}, {
        __gc = function(self)
          for kind, object in ipairs(self.objects) do
            outcomes[kind] = pcall(use, object, kind)
          end
        end,
      })
      holder.objects = make_objects()
    end
    collect()
    assert.same({ false, false, false, false, false, false, false },
      { table.unpack(outcomes, 1, 7) })
  end)

  it("are collected though their functions refer to their world", function()
    local alive = setmetatable({}, { __mode = "k" })
    local function make()
      local world, wall = shapes.crossing()
      wall:set_motion(function() return { world.time, 0, 0 } end)
      world:on("enter", function() return world end)
      world:clearance(wall, "mover", 1)
      world:script(function() graze.wait(function() return world.time > 99 end) end,
        { optional = true })
      alive[world], alive[world:run()] = true, true
    end
    make()
    collect()
    assert.is_nil(next(alive))
  end)
end)

describe("a closed world", function()
  it("refuses calls, but keeps its log and its bodies' names", function()
    local world, wall = shapes.crossing()
    do
      local _ <close> = world
      world:run()
    end
    world:close()
    raises("the world has been closed", function() world:step() end)
    raises("the world has been closed", function() wall:pose() end)
    assert.same({ "wall", true, 2 }, { wall.name, wall.removed, #world.log.events })
  end)
end)

describe("handlers", function()
  it("may spawn, remove, collect and fail at random, and every enter gets its exit", function()
    math.randomseed(5)
    local world = graze.world { seed = 5, rate = 10 }
    local function spawn(parent)
      world:spawn {
        mesh = graze.mesh.box(1, 1, 1), position = { math.random() * 3, math.random() * 3, 0 },
        parent = parent, motion = math.random(2) == 1 and function(t) return { t, 1, 0 } end or nil,
      }
    end
    local function meddle(event)
      local choice, body = math.random(24), math.random(2) == 1 and event.a or event.b
      if choice <= 3 and not body.removed then
        world:remove(body)
      elseif choice == 4 then
        spawn(not body.removed and body or nil)
      elseif choice == 5 then
        collectgarbage("step")
        assert.equal(event.count, #event:segments())
      elseif choice == 6 then
        error("boom", 0)
      end
    end
    local handles = { world:on("enter", meddle), world:on("stay", meddle),
      world:on("exit", meddle) }
    for _ = 1, 300 do
      spawn()
      local stepped, problem = pcall(world.step, world)
      assert(stepped or problem == "boom", problem)
    end
    for _, handle in ipairs(handles) do
      handle:cancel()
    end
    for _, body in ipairs(world:bodies()) do
      assert(body.removed or pcall(world.remove, world, body))
    end
    world:step()
    local spans = world.log:spans("*", "*")
    assert.is_true(#spans > 300)
    assert.equal(2 * #spans, #world.log.events)
    for _, span in ipairs(spans) do
      assert(span.exit)
    end
  end)
end)

describe("memory #unsanitized", function()
  -- The growth of the process, in kB, between the first tenth of the work and its end.
  local function growth(source)
    local folder <close> = shell.folder {
      ["s.lua"] = [[
        local graze = require "graze"
        local function resident()
          local file <close> = io.open("/proc/self/status")
          return tonumber(file:read("a"):match("VmHWM:%s*(%d+)"))
        end
        local work = (function() ]] .. source .. [[ end)()
        work()
        local before = resident()
        for _ = 1, 9 do work() end
        print(resident() - before)]],
    }
    local result = folder:run("graze lua s.lua")
    return assert(tonumber(result.out), result.err)
  end

  it("holds steady over a million steps", function()
    assert.is_true(2048 > growth [[
      local world, cube = graze.world { rate = 1000, continuous = false }, graze.mesh.box(1, 1, 1)
      world:spawn { mesh = cube }
      world:spawn { mesh = cube, position = { 0.5, 0.5, 0.5 } }
      world:script(function()
        while true do
          local body = world:spawn { mesh = cube, motion = function(t) return { t, 9, 0 } end }
          local handle = world:on("stay", function(event) return event.count end)
          graze.wait(1)
          world:remove(body)
          handle:cancel()
          for _ = 1, 100 do graze.wait(0.1) end
        end
      end)
      return function() world:run { to = world.time + 100 } end]])
  end)

  it("holds steady over meshes and worlds that are dropped without being closed", function()
    assert.is_true(32768 > growth [[
      collectgarbage("generational")
      return function()
        for _ = 1, 40 do
          graze.world():spawn { mesh = graze.mesh.sheet(1, 1, { segments = 100 }), solid = false }
        end
      end]])
  end)
end)

describe("stock Lua", function()
  it("loads graze twice, sets no global, and exits cleanly with worlds alive", function()
    local folder <close> = shell.folder {
      ["s.lua"] = [[
        setmetatable(_G, { __newindex = function(_, name) error("set " .. name) end })
        local worlds = {}
        for i = 1, 2 do
          worlds[i] = require("graze").load(...)
          for name in pairs(package.loaded) do
            if name:find("^graze") then package.loaded[name] = nil end
          end
        end
        print(worlds[1]:run():first("crate", "floor").step, worlds[2]:run().steps)]],
    }
    local line = "S=%s B=%s; LUA_PATH=$S/scripts/?.lua\\;$S/scripts/?/init.lua "
      .. 'LUA_CPATH=$B/graze-lib/?.so LD_PRELOAD=$GRAZE_SANITIZER lua5.4 s.lua "$S/scenes/drop.lua"'
    local result = folder:run(line:format(shell.quote(shell.source), shell.quote(shell.build)))
    assert.same({ status = 0, out = "120\t241\n", err = "" }, result)
  end)
end)

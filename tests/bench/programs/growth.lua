-- Jobs whose cost should grow no faster than their size. With no arguments, it returns them; given
-- a job's place and a size, it prints the median CPU time of a few runs.
local graze = require "graze"
local assert = require "luassert"
require "graze.busted"

local BOX, SLAB = graze.mesh.box(1, 1, 1), graze.mesh.box(1000, 1000, 1)

local function row(world, n)
  for i = 1, n do
    world:spawn { name = "b" .. i .. "/box", tags = { "all", "t" .. i }, mesh = BOX,
      position = { i % 100 * 3, i // 100 * 3, 0 } }
  end
end

local function name(i)
  return "b" .. i .. "/box"
end

-- The ways to select one body, in turn.
local function selector(i)
  return ({ name(i), "b" .. i .. "/*", "#t" .. i, "under:" .. name(i) })[i % 4 + 1]
end

local function times(n, act)
  return function()
    for i = 1, n do
      act(i)
    end
  end
end

local function nothing() end

local function on_floor(world, n)
  row(world, n)
  world:spawn { name = "floor", mesh = SLAB, position = { 0, 0, -0.9 } }
end

local function robot(world, n)
  local lines, file = { "<robot name='long'>" }, os.tmpname()
  for i = 1, n do
    lines[#lines + 1] = ("<link name='l%d'><collision><geometry><box size='1 1 1'/></geometry>"
      .. "</collision></link>"):format(i)
    local parent = i % 500 == 0 and 1 or i - 1 -- a chain may be only so deep
    lines[#lines + 1] = i > 1 and ("<joint name='j%d' type='continuous'><parent link='l%d'/>"
      .. "<child link='l%d'/><origin xyz='%g %d 0'/></joint>")
      :format(i, parent, i, 0.9, parent == i - 1 and 0 or i // 100) or nil
  end
  local urdf <close> = io.open(file .. ".urdf", "w")
  urdf:write(table.concat(lines), "</robot>"):flush()
  local model = world:import(file .. ".urdf")
  os.remove(file)
  os.remove(file .. ".urdf")
  return model
end

local function rays(world, n)
  row(world, n)
  world:step()
  return function(i)
    world:raycast({ i % 100 * 3 - 2.7, i * 7 % (n // 100) * 3 - 1.8, 9 }, { 0.3, 0.2, -1 })
  end
end

-- Each has what it does, and a function that prepares a world and returns the work. One that is
-- `flat` does the same number of things at any size.
local JOBS = {
  { "spawn n bodies, under n rules", function(world, n)
    times(n, function(i) world:ignore(selector(i), selector(i + 1)) end)()
    return function() row(world, n + 1) end
  end },
  { "add n rules, to n bodies", function(world, n)
    row(world, n + 1)
    return times(n, function(i) world:ignore(selector(i), selector(i + 1)) end)
  end },
  { "retag n bodies, under n rules", function(world, n)
    row(world, n)
    times(n, function(i) world:ignore("#new" .. i, "#all") end)()
    return times(n, function(i) world:body(name(i)):set { tags = { "new" .. i } } end)
  end },
  { "step n contacts, each with a rule", function(world, n)
    on_floor(world, n)
    world:body("floor"):set { tags = { "all" } }
    times(n, function(i) world:allow(selector(i), "#all", { depth = math.huge }) end)()
    return function() world:step() end
  end },
  { "step n contacts, each with a handler", function(world, n)
    on_floor(world, n)
    times(n, function(i) world:on(i % 2 == 0 and "enter" or "stay", selector(i), nothing) end)()
    return function() world:run { to = 2 / 60 } end
  end },
  { "step n times, with a window in each", function(world, n)
    row(world, n + 1)
    times(n, function(i)
      world:allow(name(i), name(i + 1), { from = i / 60, to = (i + 1) / 60 })
    end)()
    return function() world:run { to = n / 60 } end
  end },
  { "move n bodies, one at each step", function(world, n)
    row(world, n)
    return times(n, function(i)
      world:body(name(i)):set_pose { i % 100 * 3, i // 100 * 3, 1 }
      world:step()
    end)
  end },
  { "n parts in turn, each with a motion, a rule, a handler and an assertion", function(world, n)
    row(world, n)
    world:spawn { name = "floor", mesh = BOX, position = { -9, 0, -0.9 } }
    local parts = {}
    local function pass(i)
      local motion = graze.motion.linear { velocity = { 0, 0, 1 } }
      local part = world:spawn { mesh = BOX, position = { -9, 0, 1 }, motion = motion }
      world:clearance(part, "floor", 0.1)
      local handle = world:on("enter", part, "floor", nothing)
      world:step()
      handle:cancel()
      parts[i] = part.name
      world:remove(part)
    end
    return function()
      times(n, pass)()
      times(n, function(i) assert.keeps_clear(world.log, parts[i], "floor", 0.1) end)()
    end
  end },
  { "cancel n handlers", function(world, n)
    local handles = {}
    times(n, function(i) handles[i] = world:on(i % 2 == 0 and "step" or "enter", nothing) end)()
    return times(n, function(i) handles[i]:cancel() end)
  end },
  { "run n scripts that wait at random", function(world, n)
    times(n, function()
      world:script(times(5, function() graze.wait(math.random() * 0.1) end))
    end)()
    return function() world:run { to = 1 } end
  end },
  { "check n handlers at the end of a run", function(world, n)
    row(world, n + 1)
    times(n, function(i) world:on("enter", selector(i), selector(i + 1), nothing) end)()
    return function() world:run() end
  end },
  { "assert of a group with n rules", function(world, n)
    row(world, n + 1)
    times(n, function(i) world:ignore(selector(i), selector(i + 1)) end)()
    times(n, function(i) world:clearance(selector(i), "#all", 0.5) end)()
    local log = world:run()
    return function() assert.is_not.collides(log, "#all", "#all") end
  end },
  { "assert of n parts that came and went", function(world, n)
    times(n, function(i)
      world:spawn { name = name(i), mesh = BOX, position = { i * 3, 0, 0 } }
      world:step()
      return i > 4 and world:remove(name(i - 4))
    end)()
    return function() assert.is_not.collides(world.log, "**", "**") end
  end },
  { "import a robot of n links, and assert of it", function(world, n)
    return function()
      local model = robot(world, n)
      world:clearance(model, model, 0.1)
      assert.keeps_clear(world:run(), model, model, 0.1)
    end
  end },
  { "n assertions, on n rules and n events", function(world, n)
    on_floor(world, n + 1)
    times(n, function(i) world:clearance(selector(i), selector(i + 1), 0.5) end)()
    local log = world:run()
    return times(n, function(i)
      assert.keeps_clear(log, selector(i), selector(i + 1), 0.5)
      assert.collides(log, selector(i), "floor")
    end)
  end },
  { "assert no collisions, with n exceptions", function(world, n)
    on_floor(world, n)
    local log, except = world:run(), {}
    times(n, function(i) except[i] = { selector(i), "floor" } end)()
    return function() assert.no_collisions(log, { except = except }) end
  end },
  { "step n times, and assert of n bodies after each", function(world, n)
    row(world, n)
    world:spawn { name = "floor", mesh = SLAB, position = { 0, 0, -2 } }
    world:clearance("#all", "floor", 0.5)
    return times(n, function()
      world:step()
      assert.no_collisions(world.log)
      assert.is_not.collides(world.log, "#all", "#all")
    end)
  end },
  { "n contacts in turn, with assertions of times, counts and a zone", function(world, n)
    local hand = world:spawn { name = "hand", mesh = BOX }
    world:spawn { name = "guard", mesh = BOX, position = { 1.3, 0, 0.9 } }
    world:clearance("under:hand", "guard", 0.5)
    world:zone { name = "bay", mesh = SLAB, position = { 0, 0, 1.5 } }
    return times(n, function(i)
      local part = world:spawn { mesh = BOX, tags = { "part" }, position = { 0, 0, 0.9 } }
      world:step()
      local log, now = world.log, { from = world.time }
      assert.collides(log, "#part", "under:hand", { times = i, at = world.time })
      assert.is_not.collides(log, "#part", "guard", now)
      assert.keeps_clear(log, "under:hand", "guard", 0.2, now)
      assert.touches(log, "#part", hand, now)
      assert.never_together(log, "#part", hand, "bay")
      world:remove(part)
    end)
  end },
  { "n parts in turn, with assertions of them all after each", function(world, n)
    world:spawn { name = "floor", mesh = BOX }
    world:spawn { name = "guard", mesh = BOX, position = { 1.3, 0, 0.9 } }
    world:clearance("#part", "guard", 0.5)
    return times(n, function()
      local part = world:spawn { mesh = BOX, tags = { "part" }, position = { 0, 0, 0.9 } }
      world:step()
      assert.no_collisions(world.log, { except = { { "#part", "floor" } } })
      assert.keeps_clear(world.log, "#part", "guard", 0.2)
      world:remove(part)
    end)
  end },
  { "save a log of n bodies and n events", function(world, n)
    on_floor(world, n)
    local log = world:run()
    return function() log:lines() end
  end },
  { "cast 2,000 rays among n bodies", flat = true, function(world, n)
    return times(2000, rays(world, n))
  end },
  { "move a body and cast a ray, 2,000 times", flat = true, function(world, n)
    local cast = rays(world, n)
    return times(2000, function(i)
      world:body(name(i * 37 % n + 1)):set_pose { i % 100 * 3, i * 11 % (n // 100) * 3, i % 7 * 3 }
      cast(i)
    end)
  end },
  { "ask log:closest 1,000 times, of n bodies", flat = true, function(world, n)
    row(world, n)
    world:clearance("#all", "#all", 2.5)
    local log = world:run()
    return times(1000, function(i) log:closest(name(i % 99 + 1), name(i % 99 + 2)) end)
  end },
}

local place, size = tonumber((...)), tonumber((select(2, ...)))
if not place then
  return JOBS
end
-- A long run is steady by itself, so the runs stop once the process has used a second.
local runs = {}
repeat
  local world <close> = graze.world { threads = 1, duration = 0, seed = 1 }
  local work = JOBS[place][2](world, size)
  collectgarbage()
  local start = os.clock()
  work()
  runs[#runs + 1] = os.clock() - start
until #runs == 5 or os.clock() > 1
table.sort(runs)
local median = (runs[(#runs + 1) // 2] + runs[#runs // 2 + 1]) / 2
print(('{"job":"%s","jobs":%d,"ms":%f}'):format(JOBS[place][1], #JOBS, median * 1000))

-- Work is counted, in Lua's instructions and libgraze's box tests, and never timed.
local graze = require "graze"
local glob_matches = require("graze.system").glob_matches
require "graze.busted"
local jobs = assert(loadfile("tests/bench/programs/growth.lua"))()

local BOX = graze.mesh.box(1, 1, 1)

local function work_of(job, size)
  local world <close> = graze.world { threads = 1, duration = 0, seed = 1 }
  local work, instructions = job[2](world, size), 0
  local before = world:stats()
  debug.sethook(function() instructions = instructions + 100 end, "", 100)
  work()
  debug.sethook()
  local stats = world:stats()
  return instructions + 100,
    stats.box_tests - before.box_tests + stats.grid_pairs - before.grid_pairs + 1
end

describe("five times the size #unsanitized", function()
  for _, job in ipairs(jobs) do
    it(("is %s the work: %s"):format(job.flat and "hardly more" or "five times", job[1]), function()
      local size = job.flat and 400 or 80
      local small, large = { work_of(job, size) }, { work_of(job, 5 * size) }
      for i = 1, 2 do
        assert(large[i] <= (job.flat and 1.7 or 7) * small[i], small[i] .. ", then " .. large[i])
      end
    end)
  end
end)

describe("a new rule, or a window's edge", function()
  it("has only its own bodies' pairs tested again", function()
    local world <close> = graze.world { rate = 10 }
    for i = 1, 100 do
      world:spawn { name = "b" .. i, mesh = BOX, position = { 0.9 * i, 0, 0 } }
    end
    world:spawn { name = "far", mesh = BOX, position = { 0, 5, 0 } }
    world:step()
    local before, events = world:stats().grid_pairs, #world.log.events
    world:ignore("b*", "b50", { from = 0.2, to = 0.45 })
    world:clearance("b*", "far", 4.001)
    world:run { to = 1 }
    local types = {}
    for i = events + 1, #world.log.events do
      types[#types + 1] = world.log.events[i].type
    end
    assert.equal("near exit exit enter enter", table.concat(types, " "))
    assert(world:stats().grid_pairs - before < 30, world:stats().grid_pairs - before)
  end)
end)

local WORDS = { "a", "b", "ab", "arm/a", "arm/b/c", "x" }

local function pick(list)
  return list[math.random(#list)]
end

local function random_pattern(world)
  local word = pick(WORDS)
  local plain = pick { word .. "*", "*" .. math.random(0, 9), word .. "**", "#" .. word, "**",
    word:sub(1, 1) .. "*" .. math.random(0, 9), pick(world.log.bodies).name }
  return math.random(3) == 1 and "under:" .. plain or plain
end

local function matches(pattern, body)
  local carrier = pattern:match("^under:(.*)")
  if carrier then
    return matches(carrier, body) or body.parent ~= nil and matches(pattern, body.parent)
  elseif pattern:find("^#") then
    return (" " .. table.concat(body.tags, " ") .. " "):find(" " .. pattern:sub(2) .. " ") ~= nil
  end
  return glob_matches(pattern, body.name)
end

local function disturb(world, spot)
  local bodies, choice = world:bodies(), math.random(5)
  local body, other = pick(bodies), pick(bodies)
  if choice <= 2 then
    local id = #world.log.bodies + 1
    local spawned = world:spawn { name = pick(WORDS) .. id, mesh = BOX, position = spot(id),
      tags = { pick(WORDS) } }
    spawned:set_parent(choice == 1 and other or nil)
  elseif choice == 3 then
    body:set { tags = { pick(WORDS), "any" } }
  elseif choice == 4 and other.id < body.id then
    body:set_parent(math.random(4) > 1 and other or nil)
  elseif body.id > 5 then
    world:remove(body)
  end
end

local function new_world(spot)
  local world = graze.world { threads = 1, rate = 1 }
  for i = 1, 5 do
    world:spawn { name = WORDS[i] .. i, mesh = BOX, position = spot(i) }
  end
  return world
end

describe("the indexes", function()
  it("give each handler, in order, the bodies that its selectors match (seed 8)", function()
    math.randomseed(8)
    local world <close> = graze.world { threads = 1 }
    local floor = world:spawn { name = "floor", mesh = graze.mesh.sheet(999, 9) }
    local function spot(id)
      return { 2 * id, 0, 0 }
    end
    for i = 1, 5 do
      world:spawn { name = WORDS[i] .. i, mesh = BOX, position = spot(i + 1) }
    end
    local handlers, called = {}, {}
    for _ = 1, 60 do
      disturb(world, spot)
      disturb(world, spot)
      local handler = { patterns = { random_pattern(world) } }
      handler.patterns[2] = math.random(2) == 1 and random_pattern(world) or nil
      handler.handle = world:on("stay", floor, handler.patterns, function(event)
        table.insert(called, { event.b.name, handler.patterns })
      end, { optional = true })
      table.insert(handlers, handler)
      if math.random(4) == 1 then
        table.remove(handlers, math.random(#handlers)).handle:cancel()
      end
      world:step()
      called = {}
      world:step()
      local expected = {}
      for _, body in ipairs(world:bodies()) do
        for _, each in ipairs(body ~= floor and handlers or {}) do
          local first, second = table.unpack(each.patterns)
          local wanted = matches(first, body) or second and matches(second, body)
          expected[#expected + 1] = wanted and { body.name, each.patterns } or nil
        end
      end
      assert.same(expected, called)
    end
    assert.is_true(#called > 50)
  end)

  it("say of a group what its pairs say one by one (seeds 1 to 12)", function()
    local coverage = require "graze.log.coverage"
    local selectors = require "graze.log.select"
    local function spot(id)
      return { 9 * id, 0, 0 }
    end
    for seed = 1, 12 do
      math.randomseed(seed)
      local world <close> = new_world(spot)
      for _ = 1, 12 do
        for _ = 1, 5 do
          disturb(world, spot)
        end
        for _ = 1, 2 do
          local sides = { pick(world:bodies()), pick(world:bodies()), "**", "a**", "under:*1" }
          if math.random(5) == 1 then
            world:ignore(sides[1], sides[math.random(2, 4)])
          else
            world:clearance(pick(sides), pick(sides), math.random(20) / 10)
          end
        end
        world:step()
      end
      local log, window = world.log, seed % 2 == 0 and { from = 4, to = 8.5 } or {}
      local function said(a, b, set)
        return coverage.of(log, a, b, window, function(rule)
          table.sort(rule.clearances)
          set[table.concat(rule.clearances, " ")] = true
        end)
      end
      local all, together, singly, ignored = selectors.all(log.bodies), {}, {}, false
      for i, first in ipairs(log.bodies) do
        for j = 1, i - 1 do
          ignored = said(selectors.choose(log.bodies, first.name, "a"),
            selectors.choose(log.bodies, log.bodies[j].name, "b"), singly).ignored or ignored
        end
      end
      assert.equal(not ignored, not said(all, all, together).ignored)
      assert.same(singly, together)
    end
  end)

  it("judge a live log after each step as they judge a copy of it (seeds 1 to 8)", function()
    local function spot(id)
      return { id % 4 == 0 and 0 or 1.2 * id, 0, 0 }
    end
    local function outcomes(log, a, b)
      local found = {}
      for i, question in ipairs {
        function() assert.is_not.collides(log, a, b) end,
        function() assert.collides(log, a, b) end,
        function() assert.no_collisions(log, { except = { { a, "**" } } }) end,
        -- A copy has approaches by name alone, so it cannot tell whose they were.
        function() assert.keeps_clear(log, a == "#x" and "again" or a, b, 0.25) end,
        function() assert.collides(log, a, b, { times = 1 }) end,
        function() assert.collides(log, a, b, { from = math.max(log.time - 1.5, 0) }) end,
        function() assert.is_not.collides(log, b, a, { from = 2 }) end,
        function() assert.touches(log, a, b, { from = 6 * (log.time // 6) }) end,
        function() assert.stays_out(log, a, "bay", { from = 6 * (log.time // 6) }) end,
        function() assert.never_together(log, a, b, "bay") end,
        function()
          local watched = log:coverage(a, b)
          return ("%s %s %s %s %d"):format(watched.pairs, watched.ignored ~= nil,
            watched.all_ignored, watched.clearance, #log:find { a = a, b = b })
        end,
      } do
        local held, result = pcall(question)
        found[i] = held and (result or "holds")
          or tostring(result):match("cannot decide") or "fails"
      end
      return found
    end
    local seen = {}
    for seed = 1, 8 do
      math.randomseed(seed)
      local world <close> = new_world(spot)
      world:clearance("**", "**", 0.3, { to = math.random(8, 30) })
      world:ignore("a1", "b2", { from = math.random(4, 20) + 0.5 })
      world:allow("a1", "**", { depth = 2, from = 9 })
      world:zone { name = "bay", mesh = graze.mesh.box(3, 3, 3), position = { 9, 0, 0 } }
      local pairs = { { "a*", "b*" }, { "#x", "**" }, { "under:a1", "b2" }, { "b2", "arm/**" } }
      for _ = 1, 24 do
        if math.random(4) == 1 then
          disturb(world, spot)
        elseif math.random(3) == 1 then
          pick(world:bodies("b*")):set_pose(spot(math.random(9)))
        elseif math.random(4) == 1 then -- a name that passes on, perhaps into a selector
          world:remove(world:find("again") or world:spawn { name = "again", mesh = BOX })
          world:spawn { name = "again", mesh = BOX, position = spot(math.random(9)),
            tags = { pick { "x", "y" } } }
        end
        world:step()
        local copy = graze.log.parse(table.concat(world.log:lines(), "\n") .. "\n")
        for _, pair in ipairs(pairs) do
          local live = outcomes(world.log, table.unpack(pair))
          assert.same(outcomes(copy, table.unpack(pair)), live)
          seen[live[1]], seen[live[3]], seen[live[4]] = true, true, true
        end
      end
    end
    assert.same({ holds = true, fails = true, ["cannot decide"] = true }, seen)
  end)

  it("still refuse a rule whose selector matched only before it was made", function()
    local world <close> = graze.world()
    world:spawn { name = "floor", mesh = BOX }
    world:spawn { name = "part", mesh = BOX, position = { 5, 0, 0 } }
    world:ignore("part*", "floor")
    world:remove("part")
    world:clearance("part*", "floor", 1)
    assert.error_matches(function() world:run { to = 0 } end, "world:clearance: selector 'part%*'")
  end)
end)

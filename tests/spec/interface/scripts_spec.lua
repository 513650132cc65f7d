local graze = require "graze"
local shapes = require "support.shapes"

local raises = shapes.assert_raises

local world, notes

local function note(word)
  return function() notes[#notes + 1] = word .. " " .. world.step_index end
end

before_each(function()
  world, notes = shapes.crossing(), {}
end)

describe("world:at", function()
  it("acts at the first step at or after its time, in the order of the times", function()
    world:at(0.29, note "later")
    world:at(0.21, note "sooner")
    world:at(0.1 + 0.2, note "rounded")
    world:at(0.3 + 2e-7, note "past")
    world:at(0, note "first")
    world:at(0.5, note "cancelled"):cancel()
    world:run()
    assert.same({ "first 0", "sooner 3", "later 3", "rounded 3", "past 4" }, notes)
  end)

  it("comes after a step's events, and before its step handlers", function()
    world:run { to = 0.9 }
    world:on("step", note "step")
    world:at(1, note "at")
    world:on("enter", note "enter")
    world:step()
    assert.same({ "enter 10", "at 10", "step 10" }, notes)
  end)

  it("puts an action for the present in the next step, so that it can't loop", function()
    local function again()
      note "again" ()
      world:at(world.time, again)
    end
    world:at(0, again)
    world:run { to = 0.2 }
    assert.same({ "again 0", "again 1", "again 2" }, notes)
  end)

  it("keeps the actions that an error cut off for the next step", function()
    world:at(1, error)
    world:at(1, note "kept")
    world:at(1.1, note "next")
    assert.is_false(pcall(world.run, world))
    world:run()
    assert.same({ "kept 11", "next 11" }, notes)
  end)

  it("refuses a time that has passed", function()
    world:run { to = 1 }
    raises("the time 0.9 has passed", function() world:at(0.9, print) end)
    raises("the time must be a finite number", function() world:at(print) end)
  end)
end)

describe("world:script", function()
  it("waits for seconds without drift, and for a predicate, whose value it gets", function()
    world:script(function()
      note "start" ()
      for _ = 1, 3 do
        graze.wait(0.1)
      end
      note "waited" ()
      note(graze.wait(function() return world:contacts()[1] end).b.name)()
      graze.wait(function() return true end)
      note "at once" ()
      graze.wait(0)
      note "next" ()
      graze.wait(99, { optional = true })
      note "never" ()
    end)
    world:run()
    assert.same({ "start 0", "waited 3", "mover 10", "at once 10", "next 11" }, notes)
  end)

  it("starts in the step of the handler, action or script that makes it", function()
    world:on("enter", function() world:script(note "handler") end)
    world:at(2, function()
      world:script(function() world:script(note "nested") end)
    end)
    world:on("step", function(event) return event.step == 25 and world:script(note "step") end)
    world:run()
    assert.same({ "handler 10", "nested 20", "step 25" }, notes)
  end)

  it("can be cancelled", function()
    local handle = world:script(function()
      while true do
        note "tick" ()
        graze.wait(1)
      end
    end)
    world:at(1.5, function() handle:cancel() end)
    world:run()
    assert.same({ "tick 0", "tick 10" }, notes)
  end)

  it("passes its error on, closes its variables, and leaves the others running", function()
    world:script(function()
      local _ <close> = setmetatable({}, { __close = note "closed" })
      graze.wait(1)
      error("boom", 0)
    end)
    world:script(function()
      graze.wait(2)
      note "other" ()
    end)
    assert.same({ false, "boom" }, { pcall(world.run, world) })
    world:run()
    assert.same({ "closed 10", "other 20" }, notes)
  end)

  it("is the only place to wait, and for nothing else", function()
    raises("works only in the function given to world:script", function() graze.wait(1) end)
    world:on("enter", function()
      raises("works only", function() graze.wait(1) end)
      note "handler" ()
    end)
    world:script(function()
      raises("must be 0 or more", function() graze.wait(-1) end)
      raises("a number of seconds or a function", function() graze.wait("1") end)
      note "script" ()
    end)
    coroutine.wrap(world.run)(world)
    assert.same({ "script 0", "handler 10" }, notes)
  end)
end)

describe("math.random", function()
  local function drawing_world(seed)
    local drawing, draws = graze.world { seed = seed, duration = 0.05 }, {}
    draws[1] = math.random(1e9)
    drawing:on("step", function() draws[#draws + 1] = math.random(1e9) end)
    return drawing, draws
  end

  it("is Lua's own generator, seeded from the world's seed", function()
    local drawing, draws = drawing_world(7)
    drawing:run()
    math.randomseed(7)
    for i = 1, 5 do
      assert.equal(math.random(1e9), draws[i])
    end
  end)

  it("is not disturbed by another world", function()
    local first, first_draws = drawing_world(7)
    local second, second_draws = drawing_world(7)
    for _ = 1, 3 do
      first:step()
      second:step()
    end
    assert.same(first_draws, second_draws)
    assert.is_not.equal(first_draws[1], select(2, drawing_world(8))[1])
  end)
end)

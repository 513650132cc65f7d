local graze = require "graze"
require "graze.busted"

-- Ten steps a second for 4 s. The cart touches "left" from 0.55 to 1.55 s and again from 2.45 to
-- 3.45 s, and "right" from 1.75 to 2.25 s. It passes 0.25 from "shelf", and far from "far".
local function yard(prepare, options)
  local world = graze.world { rate = 10, duration = 4, continuous = (options or {}).continuous }
  local function post(name, x, y, tags)
    world:spawn { name = name, mesh = graze.mesh.box(1, 1, 1), position = { x, y, 0 }, tags = tags }
  end
  post("left", 2.1, 0.75, { "post" })
  post("right", 4.5, 0.75, { "post" })
  post("shelf", 2, -1.25)
  post("far", 0, 50)
  world:spawn {
    name = "cart", mesh = graze.mesh.box(1, 1, 1),
    motion = graze.motion.keyframes {
      { time = 0, position = { 0, 0, 0 } }, { time = 2, position = { 4, 0, 0 } },
      { time = 4, position = { 0, 0, 0 } },
    },
  }
  if prepare then
    prepare(world)
  end
  return world:run(), world
end

local function watch(world)
  world:clearance("cart", { "shelf", "far", "left" }, 0.5)
end

local PLAIN, NEGATED = "", "is_not_"

local function call(form, name, arguments)
  local ran, problem = pcall(function()
    assert[form .. name](table.unpack(arguments))
  end)
  -- busted raises a table for a failure, and leaves an error as it is
  return ran and "passed" or type(problem) == "table" and "failed" or "error", tostring(problem)
end

-- Checks both forms: that one passes, and that the other fails with this message.
local function decides(held, message, name, ...)
  local passing, failing = PLAIN, NEGATED
  if not held then
    passing, failing = failing, passing
  end
  assert.same({ "passed", "nil" }, { call(passing, name, { ... }) })
  local outcome, said = call(failing, name, { ... })
  assert.equal("failed", outcome, said)
  assert.matches("^[^\n]*assertions_spec.lua:%d+: expected ", said)
  assert.matches(message, said, 1, true)
end

local function holds(...)
  decides(true, ...)
end

local function fails(...)
  decides(false, ...)
end

local function raises(message, name, ...)
  for _, form in ipairs { PLAIN, NEGATED } do
    local outcome, said = call(form, name, { ... })
    assert.equal("error", outcome, said)
    assert.matches("^[^\n:]*assertions_spec.lua:%d+: [^/]*$", said)
    assert.matches(message, said, 1, true)
  end
end

local function ignoring(a, b)
  return (yard(function(world)
    watch(world)
    world:ignore(a, b)
  end))
end

describe("the assertions", function()
  local log, world

  lazy_setup(function()
    log, world = yard(watch)
  end)

  describe("collides", function()
    it("holds for a pair that met, in either order, by any selector", function()
      holds('expected "cart" and "right" not to collide,\n'
        .. "but they collided at 1.75 s, until 2.25 s", "collides", log, "cart",
          "right")
      holds("not to collide", "collides", log, "right", world:body("cart"))
      holds('3 times: "left" and "cart" at 0.55 s', "collides", log, "#post", { "c*" })
    end)

    it("fails for a pair that didn't, and says how close they came", function()
      fails('expected "cart" and "far" to collide,\nbut they never collided in the 4 s of the run',
        "collides", log, "cart", "far")
      fails("they came within 0.25 at ", "collides", log, "cart", "shelf")
    end)

    it("takes `at` to within a step", function()
      for _, at in ipairs { 1.7, 1.8, 1.9 } do
        holds("not to collide at " .. at .. " s (within a step)", "collides", log, "cart", "right",
          { at = at })
      end
      for _, at in ipairs { 1.6, 2 } do
        fails("(within a step),\nbut they collided at 1.75 s", "collides", log, "cart", "right",
          { at = at })
      end
      holds("at 2.5 s", "collides", log, "cart", "left", { at = 2.5 })
    end)

    it("takes `within` from the step or from the impact", function()
      holds("(within 0 s)", "collides", log, "cart", "right", { at = 0.1 * 18, within = 0 })
      holds("(within 0.0001 s)", "collides", log, "cart", "right", { at = 1.75, within = 1e-4 })
      fails("(within 0.01 s)", "collides", log, "cart", "right", { at = 1.775, within = 0.01 })
      holds("(within 1 s)", "collides", log, "cart", "right", { at = 2.7, within = 1 })
    end)

    it("counts enters with `times`", function()
      holds("not to collide exactly 2 times", "collides", log, "cart", "left", { times = 2 })
      fails("exactly 1 time,\nbut they collided 2 times: at 0.55 s", "collides", log, "cart",
        "left", { times = 1 })
      fails("exactly 3 times", "collides", log, "cart", "left", { times = 3 })
      holds("exactly 0 times", "collides", log, "cart", "far", { times = 0 })
      holds("exactly 1 time, between 1 s and 4 s", "collides", log, "cart", "left",
        { times = 1, from = 1 })
      holds("exactly 2 times, at 2.5 s", "collides", log, "cart", "left", { times = 2, at = 2.5 })
      fails("exactly 2 times, at 1.5 s", "collides", log, "cart", "left", { times = 2, at = 1.5 })
    end)

    it("finds any contact in a window, even one that began before it", function()
      holds("between 1 s and 1.2 s", "collides", log, "cart", "left", { from = 1, to = 1.2 })
      holds("between 1.5 s and 2 s", "collides", log, "cart", "left", { from = 1.5, to = 2 })
      fails("between 1.6 s and 2.4 s", "collides", log, "cart", "left", { from = 1.6, to = 2.4 })
      fails("between 0 s and 0.54 s", "collides", log, "cart", "left", { to = 0.54 })
      holds("between 0 s and 0.56 s", "collides", log, "cart", "left", { to = 0.56 })
    end)

    it("can't decide a window or a time outside the run", function()
      local outside = "is outside the run, which went from 0 to 4 s"
      raises("to = 4.1 " .. outside, "collides", log, "cart", "left", { to = 4.1 })
      raises("from = -1 " .. outside, "collides", log, "cart", "left", { from = -1 })
      raises("at = 5 " .. outside, "collides", log, "cart", "left", { at = 5 })
      raises("at + within is outside the run", "collides", log, "cart", "far",
        { at = 3, within = 2 })
    end)

    it("can't decide what happened between steps that it didn't see", function()
      holds("between 1.53 s and 2 s", "collides", log, "cart", "left", { from = 1.53, to = 2 })
      fails("between 1.56 s and 2 s", "collides", log, "cart", "left", { from = 1.56, to = 2 })
      local jumped = yard(function(w)
        w:at(1, function() w:remove("left") end)
      end)
      raises("a contact ended between the steps at 1 s and 1.1 s",
        "collides", jumped, "cart", "#post", { from = 1.03, to = 1.5 })
      raises("no step falls between from and to",
        "collides", (yard(nil, { continuous = false })), "cart", "left", { from = 1.01, to = 1.02 })
    end)

    it("can't rule out a contact in a group if one of its pairs was ignored", function()
      local partial = ignoring("cart", "left")
      holds("not to collide", "collides", partial, "cart", "#post")
      raises('the pair "cart" and "left" was ignored', "collides", partial, "cart", "#post",
        { to = 1 })
      raises("was ignored", "collides", partial, "cart", "#post", { times = 1 })
      fails("to collide between", "collides", partial, "**", "**", { to = 1 })
    end)

    it("can't decide a pair that was ignored from midway", function()
      local late = yard(function(w)
        w:at(1, function() w:ignore("cart", "right") end)
      end)
      raises("was ignored", "collides", late, "cart", "right")
    end)

    it("refuses options that make no sense", function()
      for message, options in pairs {
        ['has no option "tims" (did you mean "times"?)'] = { tims = 1 },
        ['"within" needs "at"'] = { within = 1 },
        ["from (2) is after to (1)"] = { from = 2, to = 1 },
        ["at must be a finite number"] = { at = 0 / 0 },
        ["times must be a whole number"] = { times = 1.5 },
        ["at (3) is not between from and to"] = { at = 3, to = 1 },
        ["takes a table of options, not 2"] = 2,
      } do
        raises(message, "collides", log, "cart", "left", options)
      end
      raises("takes at most 4 arguments", "collides", log, "cart", "left", {}, "why")
    end)
  end)

  describe("no_collisions", function()
    it("holds when every enter is excepted", function()
      holds('expected some collision other than of "#post" and "cart",\nbut there was none',
        "no_collisions", log, { except = { { "#post", "cart" } } })
      holds("expected some collision,", "no_collisions", ignoring("cart", "#post"))
    end)

    it("fails with the others, and when they came", function()
      fails('expected no collisions,\nbut there were 3: "left" and "cart" at 0.55 s',
        "no_collisions", log)
      fails('but there was 1: "right" and "cart" at 1.75 s',
        "no_collisions", log, { except = { { "cart", "left" } } })
    end)

    it("refuses an exception that names nothing, or is no list of pairs", function()
      raises('no body in the log matches "lefy" (did you mean "left"?)',
        "no_collisions", log, { except = { { "cart", "lefy" } } })
      raises("except[1] must be a pair", "no_collisions", log, { except = { "cart", "left" } })
      raises("has no option 1", "no_collisions", log, { { "cart", "left" } })
    end)
  end)

  describe("keeps_clear", function()
    it("holds up to the closest approach itself", function()
      holds('expected "cart" and "shelf" not to stay at least 0.25 apart,\n'
        .. "but the closest approach was 0.25",
        "keeps_clear", log, "cart", "shelf", 0.25)
      holds("but they never came within 0.5", "keeps_clear", log, "far", "cart", 0.5)
    end)

    it("fails with the distance and the time", function()
      fails('to stay at least 0.3 apart,\n'
        .. 'but the closest approach was 0.25, of "cart" and "shelf" at ',
        "keeps_clear", log, "cart", { "shelf", "far" }, 0.3)
      fails("the closest approach was 0,", "keeps_clear", log, "cart", "left", 0.01)
    end)

    it("can't decide unless a rule reaches the distance, for every pair, all along", function()
      raises('no clearance rule watches "cart" and "right" to 0.1', "keeps_clear", log, "cart",
        "#post", 0.1)
      raises("to 0.6 throughout the run (only to 0.5)", "keeps_clear", log, "cart", "far", 0.6)
      local late = yard(function(w)
        w:at(3.9, function() watch(w) end)
      end)
      raises("no clearance rule watches", "keeps_clear", late, "cart", "shelf", 0.3)
    end)

    it("refuses a distance that nothing could break", function()
      raises("the distance must be greater than 0", "keeps_clear", log, "cart", "far", 0)
      raises("the distance must be a finite number", "keeps_clear", log, "cart", "far")
    end)
  end)

  describe("collides_in_order", function()
    it("goes by first contacts", function()
      holds('not to be in this order,\nbut they were\n  1. "cart" and "left": 0.55 s',
        "collides_in_order", log, { { "cart", "left" }, { "right", "cart" } })
      fails('in this order,\nbut "cart" and "left" met too early\n  1. "cart" and "right": 1.75 s',
        "collides_in_order", log, { { "cart", "right" }, { "cart", "left" } })
      fails('but "cart" and "far" never met', "collides_in_order", log,
        { { "cart", "left" }, { "cart", "far" } })
    end)

    local function with_twin(x, options)
      return (yard(function(w)
        w:spawn { name = "twin", mesh = graze.mesh.box(1, 1, 1), position = { x, 0, 0.9 } }
      end, options))
    end
    local order = { { "cart", "twin" }, { "cart", "right" } }

    it("orders contacts in one step by their impacts", function()
      holds('"twin": 1.725 s', "collides_in_order", with_twin(4.45), order)
      fails("met too early", "collides_in_order", with_twin(4.55), order)
    end)

    it("can't order contacts that came together", function()
      raises("at the same moment", "collides_in_order", with_twin(4.5), order)
      raises("at the same moment", "collides_in_order", with_twin(4.45, { continuous = false }),
        order)
    end)

    it("refuses an empty order", function()
      raises("at least one pair", "collides_in_order", log, {})
    end)
  end)

  for name, arguments in pairs {
    collides = function(a, b) return a, b end,
    keeps_clear = function(a, b) return a, b, 0.1 end,
    collides_in_order = function(a, b) return { { a, b } } end,
  } do
    describe(name .. " can't decide", function()
      it("an unknown name or tag", function()
        raises('matches "shelv" (did you mean "shelf"?)', name, log, arguments("cart", "shelv"))
        raises('matches "#pots"', name, log, arguments({ "cart", "#pots" }, "far"))
      end)

      it("an ignored pair", function()
        raises('the pair "cart" and "left" was ignored', name, ignoring("cart", "left"),
          arguments("cart", "left"))
      end)

      it("a body against itself, a bare frame, or two that never shared a step", function()
        local other = yard(function(w)
          w:spawn { name = "pivot" }
          w:at(1, function()
            w:remove(w:body("far"))
            w:spawn { name = "late", mesh = graze.mesh.box(1, 1, 1), position = { 0, 50, 0 } }
          end)
        end)
        raises("one body, which has no self_collision", name, other, arguments("cart", "cart"))
        raises("never in the world together", name, other, arguments("far", "late"))
        local outcome, said = call(NEGATED, name, { other, arguments("pivot", "cart") })
        assert.equal("error", outcome)
        assert.matches("bare frames", said)
      end)
    end)
  end

  for _, name in ipairs {
    "collides", "no_collisions", "keeps_clear", "collides_in_order", "matches_golden",
  } do
    it(name .. " can't decide a log of no steps, or what is no log", function()
      raises("the world took no steps", name, graze.world {}.log)
      raises("must be a log (did you mean world:run()?)", name, world)
      raises("must be a log, not a table", name, { events = {} })
    end)
  end

  it("decide a saved log as they do a live one", function()
    local saved = require("graze.log").parse(table.concat(ignoring("cart", "right"):lines(), "\n"))
    holds("exactly 2 times", "collides", saved, "cart", "left", { times = 2 })
    fails("was 0.25", "keeps_clear", saved, "cart", "shelf", 0.3)
    raises("was ignored", "collides", saved, "cart", "right")
  end)

  it("keep a message of the user's own", function()
    local _, said = pcall(function()
      assert.message("mind the posts").no_collisions(log)
    end)
    assert.matches("mind the posts\nexpected no collisions", tostring(said), 1, true)
  end)
end)

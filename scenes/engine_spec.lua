local graze = require "graze"
require "graze.busted"

describe("the engine", function()
  for _, rate in ipairs { 10, 1000 } do
    it(("keeps its valve 0.15 mm from the piston, at %d Hz"):format(rate), function()
      local log = graze.load("engine.lua", { rate = rate }):run()
      assert.no_collisions(log)
      assert.keeps_clear(log, "piston", "valve", 0.15)
      assert.near(0.174, log:closest("piston", "valve"), 0.002)
    end)

    it(("hits a valve that opens early, once in two turns, at %d Hz"):format(rate), function()
      local log = graze.load("engine.lua", { rate = rate, advance = 40 }):run()
      assert.collides(log, "piston", "valve", { times = 5 })
      assert.collides(log, "piston", "valve", { at = 0.0092569, within = 1e-6 })
      assert.no_collisions(log, { except = { { "piston", "valve" } } })
    end)
  end

  it("runs as it always has", function()
    assert.matches_golden(graze.load("engine.lua"):run())
  end)
end)

local graze = require "graze"
require "graze.busted"

describe("the crate", function()
  it("lands after two seconds", function()
    local log = graze.load("drop.lua"):run()
    assert.collides(log, "crate", "floor", { at = 2, times = 1 })
    assert.matches_golden(log)
  end)

  it("never lands if it is too slow", function()
    assert.no_collisions(graze.load("drop.lua", { speed = 0.4 }):run())
  end)
end)

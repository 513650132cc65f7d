local graze = require "graze"
require "graze.busted"

describe("the crate", function()
  it("lands after two seconds", function()
    local log = graze.load("drop.lua"):run()
    assert.collides(log, "crate", "floor", { at = 2, times = 1 })
    assert.matches_golden(log)
  end)

  it("never lands if it is too slow", function()
    local world = graze.load("drop.lua", { speed = 0.4 })
    assert.no_collisions(world:run())
    assert.near(0.4, world:body("crate"):distance(world:body("floor")), 1e-9)
  end)
end)

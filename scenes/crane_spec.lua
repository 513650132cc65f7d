local graze = require "graze"
require "graze.busted"

describe("the load", function()
  it("passes the wall closer than its clearance", function()
    local log = graze.load("crane.lua"):run()
    assert.no_collisions(log)
    assert.is_not.keeps_clear(log, "load", "wall", 0.75)
    assert.keeps_clear(log, "load", "wall", 0.5)
    assert.matches_golden(log)
  end)

  it("keeps its clearance at half the speed", function()
    assert.keeps_clear(graze.load("crane.lua", { speed = 6 }):run(), "load", "wall", 0.75)
  end)

  it("hits the wall at twice the speed", function()
    local log = graze.load("crane.lua", { speed = 24 }):run()
    assert.collides_in_order(log, { { "load", "wall" }, { "crane/cable", "wall" } })
    assert.matches_golden(log)
  end)
end)

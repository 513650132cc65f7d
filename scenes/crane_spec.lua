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
    local world = graze.load("crane.lua", { speed = 6 })
    assert.keeps_clear(world:run(), "load", "wall", 0.75)
    assert.is_true(world:body("load"):world_pose()[2] > 4.5) -- it has passed the wall's far end
  end)

  it("hits the wall at twice the speed", function()
    local log = graze.load("crane.lua", { speed = 24 }):run()
    assert.collides_in_order(log, { { "load", "wall" }, { "crane/cable", "wall" } })
    assert.matches_golden(log)
  end)
end)

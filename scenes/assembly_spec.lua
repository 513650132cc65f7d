local graze = require "graze"
require "graze.busted"

describe("the shaft", function()
  it("slides until its collar fouls the shoulder", function()
    local log = graze.load("assembly.lua"):run()
    -- 30 mm at 20 mm/s, and then it has to sink deeper than the fit
    assert.is_not.collides(log, "shaft", "housing", { to = 1.5 })
    assert.collides(log, "shaft", "housing", { at = 1.5, times = 1 })
    assert.matches_golden(log)
  end)

  it("comes out with a collar narrower than the mouth", function()
    local world = graze.load("assembly.lua", { collar = 27 })
    assert.no_collisions(world:run())
    assert.near(90, world:body("shaft"):pose()[1], 1e-9)
  end)
end)

local graze = require "graze"
require "graze.busted"

describe("the handover", function()
  it("takes the bar to the second table, and keeps the arms 5 cm apart", function()
    local world = graze.load("handover.lua")
    local log = world:run()
    assert.no_collisions(log)
    assert.keeps_clear(log, "giver/*", "taker/*", 0.05)
    assert.never_together(log, "giver/*", "taker/*", "shared", { to = 4.5 })
    assert.stays_within(log, "bar", "shared", { from = 5, to = 6.7 })
    assert.stays_out(log, { "giver/base", "taker/base" }, "shared")
    assert.touches(log, "bar", { "table/*", "*/*_finger" })
    assert.near(0, world:body("bar"):distance(world:body("table/taker")), 1e-6)
    assert.matches_golden(log)
  end)

  it("crushes the bar if the taker's waist is off by a tenth of a degree", function()
    local log = graze.load("handover.lua", { error = 0.1 }):run()
    assert.collides(log, "taker/right_finger", "bar", { from = 6, to = 6.3 })
    assert.matches_golden(log)
  end)
end)

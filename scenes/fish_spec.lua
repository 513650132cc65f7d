local graze = require "graze"
require "graze.busted"

describe("the fish", function()
  it("is struck by the rod and then brushes a weed", function()
    local log = graze.load("fish.lua"):run()
    assert.collides(log, "fish", "rod", { times = 1 })
    assert.collides_in_order(log, { { "fish", "rod" }, { "fish", "weed/*" } })
    assert.is_not.collides(log, "fish", "sand")
    assert.matches_golden(log, "fish")
    -- how its boxes are refitted must change nothing
    assert.matches_golden(graze.load("fish.lua", { refit = "full" }):run(), "fish")
  end)
end)

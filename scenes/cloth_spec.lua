local graze = require "graze"
require "graze.busted"

describe("the cloth", function()
  it("meets itself once it is folded over", function()
    local log = graze.load("cloth.lua", { segments = 30 }):run()
    assert.is_not.collides(log, "cloth", "cloth", { to = 2 })
    assert.collides(log, "cloth", "cloth", { from = 3 })
    assert.is_not.collides(log, "cloth", "table")
    assert.matches_golden(log)
  end)

  it("meets nothing at a right angle", function()
    assert.no_collisions(graze.load("cloth.lua", { segments = 15, fold = 90 }):run())
  end)
end)

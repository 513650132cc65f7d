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
    local world = graze.load("cloth.lua", { segments = 15, fold = 90 })
    local log = world:run()
    assert.is_not.collides(log, "cloth", { "cloth", "table" })
    assert.is_true(select(2, world:body("cloth"):bounds())[3] > 1.5) -- its flap stands upright
  end)
end)

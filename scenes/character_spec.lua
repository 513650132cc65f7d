local graze = require "graze"
require "graze.busted"

describe("the character", function()
  it("waves without clipping", function()
    assert.no_collisions(graze.load("character.lua"):run())
  end)

  it("puts its hand through its head when it salutes", function()
    local log = graze.load("character.lua", { clip = "salute" }):run()
    assert.collides(log, "hero/skin", "hero/skin", { from = 0.9, to = 1.1 })
    assert.is_not.collides(log, "hero/skin", "door/*")
    assert.matches_golden(log)
  end)

  it("clips a narrower door until it moves its arms", function()
    local log = graze.load("character.lua", { door = 1.6 }):run { to = 1 }
    assert.collides(log, "hero/skin", "door/left", { at = 0 })
    assert.is_not.collides(log, "hero/skin", "door/*", { from = 0.6, to = 0.8 })
  end)
end)

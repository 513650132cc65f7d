local graze = require "graze"
require "graze.busted"

describe("the character", function()
  it("waves without clipping", function()
    local world = graze.load("character.lua")
    local at_rest = world:body("hero/skin"):vertices()
    world:run { to = 1 }
    assert.is_not.same(at_rest, world:body("hero/skin"):vertices())
    assert.no_collisions(world:run())
    assert.matches_golden(world.log) -- which also holds how long it ran, and what it watched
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

local graze = require "graze"
require "graze.busted"

describe("the crowd", function()
  it("ends with the contacts that its log left open", function()
    local world = graze.load("crowd.lua")
    local log = world:run()
    local exits = #log:find { type = "exit" }
    assert.is_true(exits > 0)
    assert.equal(#world:contacts(), #log:find { type = "enter" } - exits)
    assert.collides(log, "#ring", "#ball")
  end)

  it("mingles as it always has", function()
    assert.matches_golden(graze.load("crowd.lua", { count = 60, room = 6 }):run())
  end)
end)

local graze = require "graze"
require "graze.busted"

describe("the crowd", function()
  it("ends with the contacts that its log left open", function()
    local world = graze.load("crowd.lua")
    local log = world:run()
    local open = #log:find { type = "enter" } - #log:find { type = "exit" }
    assert.equal(#world:contacts(), open)
    assert.collides(log, "#ring", "#ball")
  end)

  it("mingles as it always has", function()
    assert.matches_golden(graze.load("crowd.lua", { count = 60, room = 6 }):run())
  end)
end)

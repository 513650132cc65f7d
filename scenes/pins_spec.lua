local graze = require "graze"
require "graze.busted"

describe("the pins", function()
  it("each stop once on the model or the table", function()
    local log = graze.load("pins.lua"):run()
    for _, pin in ipairs(log:select("pin/*")) do
      assert.collides(log, pin, { "model", "table" }, { times = 1 })
    end
    assert.collides_in_order(log, { { "pin/*", "model" }, { "pin/*", "table" } })
    assert.matches_golden(log)
  end)
end)

local graze = require "graze"
require "graze.busted"

local NOSE, SPEED = 0.07, 300

describe("the bullet", function()
  it("hits every plate between steps", function()
    local log = graze.load("bullet.lua"):run()
    for i, face in ipairs { 1.999, 3.999, 6.499 } do
      assert.collides(log, "bullet", "plate/" .. i, { at = (face - NOSE) / SPEED, within = 1e-7 })
    end
    assert.collides_in_order(log, {
      { "bullet", "plate/1" }, { "bullet", "plate/2" }, { "bullet", "plate/3" },
      { "bullet", "backstop" },
    })
    assert.matches_golden(log)
  end)

  it("hits only the backstop when it is aimed high", function()
    local log = graze.load("bullet.lua", { height = 1.6 }):run()
    assert.collides(log, "bullet", "backstop", { at = (8.3 - NOSE) / SPEED, within = 1e-6 })
    assert.no_collisions(log, { except = { { "bullet", "backstop" } } })
  end)

  it("tunnels through everything without the sweep", function()
    local world = graze.load("bullet.lua", { continuous = false })
    assert.no_collisions(world:run())
    assert.near(0.1 * SPEED, world:body("bullet"):pose()[1], 1e-9)
  end)
end)

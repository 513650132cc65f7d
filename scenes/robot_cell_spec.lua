local graze = require "graze"
require "graze.busted"

describe("the robot cell", function()
  it("moves the part, and keeps 5 mm from the fence", function()
    local world = graze.load("robot_cell.lua")
    local log = world:run()
    assert.no_collisions(log)
    assert.keeps_clear(log, { "arm/*", "part" }, "fence", 0.005)
    assert.is_true(world:body("part"):intersects(world:body("table/out")))
    assert.matches_golden(log)
  end)

  it("comes too near a fence that stands 3 mm closer", function()
    local log = graze.load("robot_cell.lua", { fence = 0.545 }):run()
    assert.no_collisions(log)
    assert.is_not.keeps_clear(log, "arm/*", "fence", 0.005)
  end)

  it("hits one that stands 10 mm closer", function()
    local log = graze.load("robot_cell.lua", { fence = 0.538 }):run()
    assert.collides(log, "arm/forearm", "fence", { from = 4, to = 4.5 })
    assert.matches_golden(log)
  end)
end)

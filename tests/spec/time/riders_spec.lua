-- Many bodies on one carrier, whose pairs the broad phase leaves out.
local graze = require "graze"
local shapes = require "support.shapes"

local BOX = graze.mesh.box(0.1, 0.1, 0.1)

describe("bodies that ride together", function()
  it("may be 10,000 on a fast turntable", function()
    local world <close> = graze.world { rate = 10 }
    local turntable = world:spawn { motion = graze.motion.spin { speed = 3600 } }
    for i = 0, 9999 do
      world:spawn { mesh = BOX, parent = turntable,
        position = { i % 100 * 0.2, i // 100 * 0.2, 0 } }
    end
    assert.same({}, world:run({ to = 0.3 }).events)
  end)

  -- With `shared` false, each has a carrier of its own, which moves in the same way.
  local function events_of(shared)
    local world <close> = graze.world { rate = 10, seed = 5 }
    local riders = {}
    for side = -1, 1, 2 do
      local carrier
      for i = 1, 150 do
        carrier = shared and carrier or world:spawn { position = { side * 1.2, 0, side * 0.04 },
          motion = graze.motion.spin { speed = 50 * side } }
        riders[#riders + 1] = world:spawn { name = side .. "/" .. i, mesh = BOX, parent = carrier,
          position = { 2 * math.random() - 1, 2 * math.random() - 1, 0.3 * math.random() } }
      end
    end
    world:spawn { name = "post", mesh = BOX, position = { 2, 0, 0.1 } }
    world:spawn { name = "dart", mesh = BOX, position = { -3, 0.3, 0.1 },
      motion = shapes.along_x(7) }
    world:clearance("1/12*", "1/*", 0.05)
    world:ignore("-1/2*", "-1/*", { from = 0.13, to = 0.27 })
    world:on("step", function()
      riders[math.random(#riders)]:set_pose({ math.random(), math.random(), 0.1 }, { jump = true })
    end)
    return shapes.outline(world:run({ to = 0.4 }).events)
  end

  it("give the events that they would on a carrier each", function()
    local expected = events_of(false)
    assert.is_true(#expected > 100)
    assert.same(expected, events_of(true))
  end)
end)

-- Thin parts that go flat through each other, and so are never deep.
local graze = require "graze"

local mesh, motion = graze.mesh, graze.motion
local SEED = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1

-- The times at which a guest is reported against a host at z = 0, in a frame turned at random.
local function impacts(host, guest, rate, allowed)
  local world <close> = graze.world { rate = rate, duration = 1 }
  local frame = world:spawn {
    rotation = graze.euler(360 * math.random(), 180 * math.random(), 360 * math.random()),
  }
  guest.parent = frame
  world:allow(world:spawn { mesh = host, parent = frame }, world:spawn(guest), { depth = allowed })
  local times = {}
  for i, event in ipairs(world:run():find { type = "enter" }) do
    times[i] = event.impact_time
  end
  return times
end

local function heights(...)
  local keys = {}
  for i, z in ipairs { ... } do
    keys[i] = { time = (i - 1) / (select("#", ...) - 1), position = { 0.1 * i, 0, z } }
  end
  return motion.keyframes(keys)
end

describe("under an allowance (seed " .. SEED .. ")", function()
  local sheet, plate = mesh.sheet(3, 3, { segments = 3 }), mesh.box(3, 3, 0.002)
  before_each(function() math.randomseed(SEED) end)

  it("a plate that goes flat through a plate or a sheet is reported", function()
    for _, rate in ipairs { 1, 7, 60 } do
      for _, case in ipairs {
        { plate, mesh.box(1, 1, 0.002) }, { sheet, mesh.box(1, 1, 0.002) },
        { plate, mesh.cylinder(0.5, 0.004) }, { plate, mesh.sheet(1, 1) },
        { mesh.cylinder(1.5, 0.002), mesh.sheet(0.2, 0.2) },
        { sheet, mesh.box(1, 1, 10 ^ (-3 - math.random())) },
        { sheet, mesh.cylinder(0.5, 2e-4) }, { mesh.box(3, 3, 5e-5), mesh.box(1, 1, 5e-5) },
      } do
        local times = impacts(case[1], { mesh = case[2], motion = heights(0.45, -0.55) }, rate,
          rate == 7 and 5 or 0.01)
        assert.equal(1, #times)
        assert.near(0.45, times[1], 0.003)
      end
    end
  end)

  it("a thin part that sinks out of sight in a slab, and rises again, is reported", function()
    for _, rate in ipairs { 1, 2, 7, 60 } do
      for _, guest in ipairs { mesh.sheet(0.2, 0.2), mesh.box(0.2, 0.2, 0.0002) } do
        -- The slab's top is at 0.1. It rests within its allowance, and then dives.
        local times = impacts(mesh.box(3, 3, 0.2),
          { mesh = guest, motion = heights(0.12, 0.099, 0.099, 0.05, 0.099) }, rate, 0.002)
        assert.equal(1, #times)
        assert.near(0.505, times[1], 0.001)
      end
    end
  end)

  it("a sheet that leaves a sheet by its other side is reported", function()
    for _, rate in ipairs { 1, 7, 60 } do
      for expected, guest in pairs {
        [0.45] = { motion = heights(0.45, -0.55) },
        [0.5] = { motion = heights(-0.5, 0.5), rotation = graze.euler(0.1, 0, 0) },
        [2 / 3] = { motion = heights(0.3, 0, 0, -0.3) },
        [0.3] = { deformer = function(t, x, y) return x, y, 0.3 - t end },
      } do
        guest.mesh = mesh.sheet(1, 1, { segments = 2 })
        local times = impacts(sheet, guest, rate, 0.01)
        assert.equal(1, #times)
        assert.near(expected, times[1], 0.002)
      end
    end
  end)

  it("one that lands and lifts, or slides off the rim and drops, is not", function()
    local off = motion.keyframes {
      { time = 0, position = { 0, 0, 0.2 } }, { time = 0.3, position = { 0, 0, 0 } },
      { time = 0.7, position = { 2.2, 0, 0 } }, { time = 1, position = { 2.2, 0, -1 } },
    }
    for _, rate in ipairs { 1, 7, 60 } do
      for _, path in ipairs {
        heights(0.3, 0, 0.3), heights(0.3, 0, 0, 0.3), heights(0.3, -1e-6, -1e-6, 0.3), off,
      } do
        assert.same({}, impacts(sheet, { mesh = mesh.sheet(1, 1), motion = path }, rate, 0.01))
      end
      assert.same({}, impacts(plate,
        { mesh = mesh.box(1, 1, 0.002), motion = heights(0.3, 0.0015, 0.0015, 0.3) }, rate, 0.01))
    end
  end)
end)

-- Involute gears of 20 and 40 teeth (1,440 and 2,880 triangles) with backlash, at 3,000 rpm.
local graze = require "graze"
local prisms = require "scenes.prisms"

local PRESSURE_ANGLE, BACKLASH, FLANK_SEGMENTS, WIDTH = math.rad(20), 0.05, 8, 5

-- Of module 1.
local function gear(teeth)
  local pitch = teeth / 2
  local base, root, tip = pitch * math.cos(PRESSURE_ANGLE), pitch - 1.25, pitch + 1
  local function involute(radius)
    local angle = math.acos(math.min(1, base / radius))
    return math.tan(angle) - angle
  end
  local outline = {}
  for tooth = 0, teeth - 1 do
    for side = -1, 1, 2 do
      for i = 0, FLANK_SEGMENTS do
        local radius = root + (tip - root) * (side < 0 and i or FLANK_SEGMENTS - i) / FLANK_SEGMENTS
        local half = (math.pi / 2 - BACKLASH) / teeth + involute(pitch) - involute(radius)
        local angle = 2 * math.pi * tooth / teeth + side * half
        table.insert(outline, { radius * math.cos(angle), radius * math.sin(angle) })
      end
    end
  end
  return prisms.solid(outline, WIDTH, 1, 0)
end

local function build(world)
  world:spawn { mesh = gear(20), motion = graze.motion.spin { speed = 18000 } }
  world:spawn { mesh = gear(40), position = { 30, 0, 0 }, rotation = graze.euler(0, 0, 4.5),
    motion = graze.motion.spin { speed = -9000 } }
end

return { steps = 5, build = build }

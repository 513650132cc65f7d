-- Each scene here has an answer in closed form, and must give it at any rate.
local graze = require "graze"
local at_any_rate = require "support.any_rate"
local shapes = require "support.shapes"

local box, motion, deform = graze.mesh.box, graze.motion, graze.deform
local PLATE, CHIP = box(0.01, 1, 1), box(0.02, 0.02, 0.02)

-- A chip that reaches the plate at 0.5025 s, and is through it at 0.5175 s.
local function crossing(world)
  world:spawn { name = "plate", mesh = PLATE }
  return world:spawn { name = "chip", mesh = CHIP, position = { -1.02, 0, 0 },
    motion = shapes.along_x(2) }
end

describe("a contact", function()
  at_any_rate("has a moment for its start, its end, and each crossing of a clearance",
    { "near", 0.4525, "enter", 0.5025, "exit", 0.5175, "clear", 0.5675 }, function(world)
      crossing(world)
      world:clearance("chip", "plate", 0.1)
    end)

  at_any_rate("is counted for each strike within a step", 61, function(world)
    world:spawn { mesh = PLATE }
    world:spawn { mesh = CHIP,
      motion = motion.oscillate { amplitude = { 1, 0, 0 }, period = 1 / 30 } }
  end)

  at_any_rate("lasts while a part is wholly inside a solid", { "enter", 0.245, "exit", 0.755 },
    function(world)
      world:spawn { mesh = shapes.cube }
      world:spawn { mesh = CHIP, position = { -1, 0, 0 }, motion = shapes.along_x(2) }
    end)

  at_any_rate("has a gap between two teeth of one solid, on a straight path",
    { "enter", 0.01, "exit", 0.032, "enter", 0.07, "exit", 0.092 }, function(world)
      world:spawn { mesh = graze.mesh.extrude({ { 0, 0 }, { 0.8, 0 }, { 0.8, 1 }, { 0.6, 1 },
        { 0.6, 0.2 }, { 0.2, 0.2 }, { 0.2, 1 }, { 0, 1 } }, 1) }
      world:spawn { mesh = CHIP, position = { -0.11, 0.6, 0.1 }, motion = shapes.along_x(10) }
    end)

  at_any_rate("of a mesh with itself is found between steps", { "enter", 0.505, "exit", 0.52 },
    function(world)
      local function with_chip_at(x)
        return shapes.boxes({ -0.005, -1, -1 }, { 0.005, 1, 1 },
          { x - 0.01, 0.2, 0 }, { x + 0.01, 0.22, 0.02 })
      end
      world:spawn { mesh = with_chip_at(-1.025), self_collision = true,
        deformer = deform.morph { target = with_chip_at(0.975),
          weight = function(t) return t end } }
    end)
end)

describe("an allowance", function()
  at_any_rate("gives the moment at which the depth passes it", { "enter", 0.55 }, function(world)
    shapes.add_cube(world, "a", 0)
    world:spawn { name = "b", mesh = shapes.cube, position = { 1.105, 0.1, 0.1 },
      motion = shapes.along_x(-0.2) }
    world:allow("a", "b", { depth = 0.005 })
  end)

  local function punch(depth)
    return function(world)
      world:spawn { name = "die", mesh = shapes.cube, position = { 0, 0, -0.5 } }
      world:spawn { name = "punch", mesh = box(0.1, 0.1, 0.1), motion = motion.keyframes {
        { time = 0, position = { 0, 0, 0.55 } }, { time = 0.503, position = { 0, 0, 0.05 } },
        { time = 0.505, position = { 0, 0, 0.05 - depth } },
          { time = 0.507, position = { 0, 0, 0.05 } },
      } }
      world:allow("punch", "die", { depth = 0.001 })
    end
  end
  at_any_rate("holds between steps", { "enter", 0.5031, "exit", 0.5069 }, punch(0.02))
  at_any_rate("is passed by a ten thousandth of the size", 1, punch(0.001 + 1.8e-5))
  at_any_rate("is not passed by what only reaches it", 0, punch(0.001))

  -- A corner of the shaft passes 0.341 behind each facet of the bore.
  for depth, enters in pairs { [0.4] = 0, [0.2] = 2 } do
    at_any_rate(("of %s gives %d enters over two facets of a shaft, #unsanitized"):format(depth,
      enters),
      enters, function(world)
        local facets = { segments = 12 }
        world:spawn { name = "bore",
          mesh = graze.mesh.lathe({ { 10, -2 }, { 15, -2 }, { 15, 2 }, { 10, 2 } }, facets) }
        world:spawn { name = "shaft", mesh = graze.mesh.cylinder(10, 6, facets),
          motion = motion.sequence { { motion.spin { speed = 3000 }, 0.02 } } }
        world:allow("bore", "shaft", { depth = depth })
      end, { to = 0.02 })
  end

  -- A rod 2 mm thick slides along x, with its end sunk into a base that has its top at y = 0.
  local function slide_rod(world, outline, keys)
    world:spawn { name = "base", mesh = graze.mesh.extrude(outline, 1) }
    for i, key in ipairs(keys) do
      keys[i] = { time = key[1], position = { key[1], 0.25 - key[2], 0 } }
    end
    world:spawn { name = "rod", mesh = box(0.002, 0.5, 0.002), position = keys[1].position,
      motion = motion.keyframes(keys) }
    world:allow("rod", "base", { depth = 0.01 })
  end

  for jab, enters in pairs { [0.0008] = 0, [0.001] = 1 } do
    at_any_rate(("gives %d enters for a jab of %s into a wall of 0.002, in a long slide"):format(
      enters, jab), enters, function(world)
        slide_rod(world, { { -2, -0.002 }, { 2, -0.002 }, { 2, 0 }, { -2, 0 } },
          { { 0, 7e-4 }, { 0.0276, 7e-4 }, { 0.0277, jab }, { 0.0278, 7e-4 }, { 1, 7e-4 } })
      end, { to = 0.03 })
  end

  for base, sunk in pairs { [0.002] = 7e-4, [1] = 0.001 } do
    at_any_rate(("doesn't let a rod that is sunk in a base of %s cross a thin fin"):format(base), 1,
      function(world)
        slide_rod(world, { { -2, -base }, { 2, -base }, { 2, 0 }, { 0.0283, 0 }, { 0.0283, 0.1 },
          { 0.0263, 0.1 }, { 0.0263, 0 }, { -2, 0 } }, { { 0, sunk }, { 0.035, sunk } })
      end, { to = 0.035 })
  end

  at_any_rate("doesn't let a sunk rod cross a fin that is merged into its base", 1, function(world)
    world:spawn { name = "base", mesh = graze.mesh.merge { { box(2, 2, 0.5), { 0, 0, -0.25 } },
      { box(0.003, 2, 0.2), { 0.027, 0, 0.05 } } } }
    world:spawn { name = "rod", mesh = box(0.004, 0.004, 0.3), position = { 0, 0, 0.1485 },
      motion = motion.linear { velocity = { 1, 0, 0 } } }
    world:allow("rod", "base", { depth = 0.003 })
  end, { to = 0.04 })

  at_any_rate("doesn't let a resting part slide through a wall", 1, function(world)
    world:spawn { name = "tray",
      mesh = shapes.boxes({ -5, -1, -0.1 }, { 5, 1, 0 }, { 0.02, -1, 0 }, { 0.025, 1, 0.2 }) }
    world:spawn { name = "chip", mesh = CHIP, position = { -1, 0, 0.01 },
      motion = shapes.along_x(3) }
    world:allow("chip", "tray")
  end)
end)

describe("a window", function()
  it("that opens at a step ends many moving contacts at once", function()
    local world <close> = graze.world { rate = 10 }
    local cube = graze.mesh.box(1, 1, 1)
    world:spawn { name = "floor", mesh = graze.mesh.box(300, 4, 1) }
    for i = 1, 100 do
      world:spawn { mesh = cube, position = { 2 * i - 100, 0, 0.9 },
        motion = graze.motion.linear { velocity = { 0.1, 0, 0 } } }
    end
    world:ignore("floor", "*", { from = 0.5 })
    world:run { to = 0.6 }
    assert.equal(100, #world.log:find { type = "exit" })
    assert.near(0.5, world.log:find({ type = "exit" })[100].parting_time, 1e-9)
  end)

  at_any_rate("of an allowance opens and closes between steps",
    { "enter", 0.5025, "exit", 0.508, "enter", 0.511, "exit", 0.5175 }, function(world)
      crossing(world)
      world:allow("chip", "plate", { depth = math.huge, from = 0.508, to = 0.511 })
    end)

  at_any_rate("of an ignore does too", { "enter", 0.51, "exit", 0.5175 }, function(world)
    crossing(world)
    world:ignore("chip", "plate", { to = 0.51 })
  end)

  at_any_rate("and one of a clearance",
    { "near", 0.47, "clear", 0.49, "enter", 0.5025, "exit", 0.5175 },
    function(world)
      crossing(world)
      world:clearance("chip", "plate", 0.1, { from = 0.47, to = 0.49 })
    end)
end)

describe("a block", function()
  at_any_rate("stops a mover at the obstacle, so that it meets nothing beyond", { "enter", 0.5025 },
    function(world)
      crossing(world)
      world:spawn { mesh = PLATE, position = { 0.1, 0, 0 } }
      world:block("chip", "plate")
    end)

  at_any_rate("stops it for what it carries", { "enter", 0.4025 }, function(world)
    local chip = crossing(world)
    world:spawn { mesh = CHIP, parent = chip, position = { 0.2, 0, 0 } }
    world:block("chip", "plate")
  end)

  at_any_rate("lets it leave, but not push on", { "enter", 0.5025, "exit", 0.8 }, function(world)
    local chip = crossing(world)
    world:block("chip", "plate")
    world:at(0.6, function() chip:set_motion(shapes.along_x(5)) end)
    world:at(0.8, function() chip:set_motion(shapes.along_x(-5)) end)
  end, { within = 1e-4 })

  for _, rule in ipairs { "ignore", "allow" } do
    at_any_rate(("stops it as the window of an %s closes, also on a step"):format(rule),
      { "enter", 0.6 }, function(world)
        world:spawn { name = "wall", mesh = box(0.5, 1, 1) }
        world:spawn { name = "chip", mesh = CHIP, position = { -0.8, 0, 0 },
          motion = shapes.along_x(1) }
        world[rule](world, "chip", "wall", { to = 0.6, depth = rule == "allow" and 0.2 or nil })
        world:block("chip", "wall")
      end, { to = 2 })
  end

  for speed, expected in pairs { [-1] = { "enter", 0, "exit", 0 }, [1] = { "enter", 0 } } do
    at_any_rate(("lets one that starts against it leave, but not push: speed %d"):format(speed),
      expected, function(world)
        world:spawn { name = "wall", mesh = box(0.5, 1, 1) }
        world:spawn { name = "cube", mesh = box(0.25, 0.25, 0.25), position = { -0.375, 0, 0 },
          motion = shapes.along_x(speed) }
        world:block("cube", "wall")
      end)
  end

  it("leaves the mover at the pose of its impact", function()
    local world <close> = graze.world { rate = 5 }
    local chip = crossing(world)
    world:block("chip", "plate")
    world:run { to = 1 }
    shapes.assert_near({ -0.015, 0, 0 }, chip:pose(), 1e-8)
  end)
end)

describe("nothing flickers", function()
  local function on_floor(options)
    return function(world)
      world:spawn { name = "floor", mesh = graze.mesh.sheet(9, 9, { segments = 12 }),
        position = { 0, 0, 0.1 } }
      world:spawn(options)
    end
  end
  local function chip_with(movement)
    return on_floor { mesh = box(0.2, 0.2, 0.2), position = { -1, 0.1, 0.2 }, motion = movement }
  end

  at_any_rate("in sliding", { "enter", 0 }, chip_with(motion.linear { velocity = { 3, 0.7, 0 } }))
  at_any_rate("in spinning on the spot", { "enter", 0 }, chip_with(motion.spin { speed = 400 }))
  at_any_rate("in lifting off", { "enter", 0, "exit", 0.51 },
    chip_with(motion.sequence { { duration = 0.51 },
      { motion.linear { acceleration = { 1, 0, 2 } } } }),
    { within = 1e-5 })
  at_any_rate("in landing softly", { "enter", 0.51 },
    on_floor { mesh = box(0.2, 0.2, 0.2), position = { 0, 0, 1 },
      motion = motion.move_to { position = { 0.3, 0, 0.2 }, duration = 0.51, ease = "out" } },
    { within = 1e-5 })

  -- It rolls over one edge after another, so its lowest point is always on the floor.
  at_any_rate("in rolling", { "enter", 0 },
    on_floor { mesh = box(0.2, 0.2, 0.2), motion = function(t)
    local turns, angle = 300 * t // 90, 300 * t % 90 + 45
    local reach = math.sqrt(0.02)
    return { 0.2 * turns - reach * graze.cos(angle), 0, 0.1 + reach * graze.sin(angle) },
      graze.euler(0, 300 * t, 0)
  end })

  it("for two parts that ride a turntable at a clearance rule's distance", function()
    for _, rate in ipairs { 5, 60, 1500 } do
      local world <close> = graze.world { rate = rate }
      local turntable = world:spawn { motion = motion.spin { speed = 30 } }
      shapes.add_cube(world, "a", 0, { parent = turntable })
      shapes.add_cube(world, "b", 1.25, { parent = turntable })
      world:clearance("a", "b", 0.25)
      assert.same({}, world:run({ to = 1 }):find { type = "clear" })
    end
  end)
end)

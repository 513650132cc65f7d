-- Each scene here has an answer in closed form, and must give it at any rate.
local graze = require "graze"
local shapes = require "support.shapes"

local box, motion, deform = graze.mesh.box, graze.motion, graze.deform
local PLATE, CHIP = box(0.01, 1, 1), box(0.02, 0.02, 0.02)

local function moment(event)
  return event.impact_time or event.parting_time or event.crossing_time
end

-- `expected` lists a type and a time for each event, or is the number of enters.
local function at_any_rate(title, expected, build, options)
  options = options or {}
  it(title, function()
    for _, rate in ipairs { 5, 60, 1500 } do
      local world <close> = graze.world { rate = rate }
      build(world)
      local log, where = world:run { to = options.to or 1 }, ("at %d Hz"):format(rate)
      if type(expected) == "number" then
        assert.equal(expected, #log:find { type = "enter" }, where)
      else
        assert.equal(#expected / 2, #log.events, where)
        for i, event in ipairs(log.events) do
          assert.equal(expected[2 * i - 1], event.type, where)
          assert.near(expected[2 * i], moment(event) or event.time, options.within or 1e-7, where)
        end
      end
    end
  end)
end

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

describe("a Lua motion", function()
  local function fan(t)
    return nil, graze.euler(0, 0, 21600 * t)
  end

  at_any_rate("that turns once in a step doesn't stand still", 24, function(world)
    world:spawn { mesh = CHIP, position = { 0, 0.4, 0 } }
    world:spawn { mesh = box(1, 0.05, 0.05), motion = fan }
  end, { to = 0.2 })

  at_any_rate("is followed within a sequence", 12, function(world)
    world:spawn { mesh = CHIP, position = { 0, 0.4, 0 } }
    world:spawn { mesh = box(1, 0.05, 0.05),
      motion = motion.sequence { { duration = 0.03 }, { fan, 0.1 } } }
  end, { to = 0.2 })

  at_any_rate("keeps an eye on its pin, with 0.02 mm of play", {}, function(world)
    local crank = world:spawn { motion = motion.spin { speed = 360 } }
    world:spawn { parent = crank,
      position = { 40, 0, 0 }, mesh = graze.mesh.cylinder(3.98, 12) }
    world:spawn { mesh = graze.mesh.lathe({ { 4, -2 }, { 8, -2 }, { 8, 2 }, { 4, 2 } },
      { segments = 64 }),
      motion = function(t) return { 40 * graze.cos(360 * t), 40 * graze.sin(360 * t), 0 } end }
  end, { to = 0.4 })

  at_any_rate("that jumps meets nothing on the way", {}, function(world)
    world:spawn { mesh = PLATE }
    world:spawn { mesh = CHIP, motion = function(t) return { t < 0.511 and -1 or 1, 0, 0 } end }
  end)

  it("is an error, which names the body, if it can't be followed", function()
    local world <close> = graze.world {}
    world:spawn { name = "jitter", mesh = CHIP,
      motion = function() return { math.random(), 0, 0 } end }
    assert.error_matches(function() world:run { to = 1 } end, "the motion of 'jitter'")
  end)
end)

describe("a deformer", function()
  local function probed(deformer)
    return function(world)
      world:spawn { mesh = CHIP, position = { 0, 0, 0.06 } }
      world:spawn { mesh = graze.mesh.sheet(1, 1, { segments = 4 }), deformer = deformer }
    end
  end

  at_any_rate("that is built in doesn't fall in step with the rate", 12,
    probed(deform.wave { amplitude = 0.1, period = 1 / 30, wavelength = 2 }), { to = 0.2 })

  -- Beside a slow wave of the whole sheet, each lifts only the vertex at (1, 2), between two steps.
  local SHEET, SPOT = graze.mesh.sheet(10, 10, { segments = 40, rings = 40 }), { 1, 2, 0 }
  local function beside_a_slow_wave(make)
    return function(world)
      world:spawn { mesh = graze.mesh.box(0.2, 0.2, 0.4), position = { 1, 2, 0.5 } }
      world:spawn { mesh = SHEET,
        deformer = { deform.wave { amplitude = 0.01, wavelength = 5, period = 1 }, make() } }
    end
  end

  at_any_rate("in a small region is not lost in a large one", 6, beside_a_slow_wave(function()
    return deform.wave { amplitude = 0.5, wavelength = math.huge, period = 1 / 30,
      region = { center = SPOT, radius = 0.05 } }
  end), { to = 0.2 })

  at_any_rate("that morphs a few vertices is not either", 12, beside_a_slow_wave(function()
    local vertices = SHEET:vertices()
    for i = 1, #vertices, 3 do
      local off = math.abs(vertices[i] - SPOT[1]) + math.abs(vertices[i + 1] - SPOT[2])
      vertices[i + 2] = off < 0.01 and 0.5 or 0
    end
    return deform.morph { target = vertices, weight = function(t) return graze.sin(21600 * t) end }
  end), { to = 0.2 })

  -- 0.06 sin(x) is above 0.05 from asin(5/6) on.
  local rise = math.asin(5 / 6) / (2 * math.pi * 5)
  at_any_rate("in Lua is followed", { "enter", rise, "exit", 0.1 - rise },
    probed(deform.custom { apply = function(t, x, y) return x, y, 0.06 * graze.sin(1800 * t) end }),
    { to = 0.2, within = 1e-6 })

  at_any_rate("that jumps meets nothing on the way", {},
    probed(deform.custom { apply = function(t, x, y) return x, y, t < 0.111 and 0 or 1 end }),
    { to = 0.2 })

  it("is an error, which names the body, if it can't be followed", function()
    local world <close> = graze.world {}
    world:spawn { name = "noise", mesh = CHIP,
      deformer = deform.custom { apply = function(_, x, y) return x, y, math.random() end } }
    assert.error_matches(function() world:run { to = 1 } end, "the shape of 'noise'")
  end)
end)

describe("setting a body at every step", function()
  -- What a handler sets is reached at the next step.
  local function animated(set)
    return function(world)
      world:spawn { mesh = PLATE }
      local chip = world:spawn { mesh = CHIP, position = { -1.025, 0, 0 } }
      world:on("step", function(event)
        set(chip, 2 * (event.time + 1 / world.rate), world)
      end)
    end
  end
  local THROUGH = { "enter", 0.505, "exit", 0.52 }

  local function shifted(by)
    local vertices = CHIP:vertices()
    for i = 1, #vertices, 3 do
      vertices[i] = vertices[i] + by
    end
    return vertices
  end

  at_any_rate("is swept for set_pose", THROUGH, animated(function(chip, by)
    chip:set_pose { by - 1.025, 0, 0 }
  end))

  at_any_rate("for set_poses", THROUGH, animated(function(chip, by, world)
    world:set_poses({ chip }, { by - 1.025, 0, 0, 0, 0, 0, 1 })
  end))

  at_any_rate("and for set_vertices", THROUGH, animated(function(chip, by)
    chip:set_vertices(shifted(by))
  end))

  at_any_rate("is not, with jump", {}, animated(function(chip, by)
    chip:set_pose({ by < 1 and -1 or 1, 0, 0 }, { jump = true })
    chip:set_vertices(shifted(by < 1.5 and 0 or -2), { jump = true })
  end))

  at_any_rate("is not what a lone call does", {}, function(world)
    world:spawn { mesh = PLATE }
    local chip = world:spawn { mesh = CHIP, position = { -1, 0, 0 } }
    world:at(0.4, function() chip:set_pose { 1, 0, 0 } end)
  end)

  it("takes joints the long way round, in joint space", function()
    local world <close> = graze.world { rate = 1 }
    local arm = world:import("scenes/assets/arm/urdf/arm.urdf", { name = "arm" })
    arm:set_joints { shoulder = 90, waist = 0 }
    local position = world:body("arm/forearm"):world_pose()
    world:spawn { name = "post", mesh = CHIP, position = position }
    arm:set_joints { waist = -150 }
    world:step()
    arm:set_joints { waist = 150 }
    world:step()
    assert.is_truthy(world.log:first("post", "arm/*"))
  end)

  it("refuses a ragged list, and moves nothing", function()
    local world <close> = graze.world {}
    local a, b = shapes.add_cube(world, "a", 0), shapes.add_cube(world, "b", 5)
    assert.has_error(function() world:set_poses({ a, b }, { 1, 0, 0, 0, 0, 0, 1 }) end)
    assert.has_error(function() world:set_poses({ a, b },
      { 1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0 }) end)
    assert.same({ 0, 0, 0 }, (a:pose()))
  end)

  it("sees each change to a list that set_poses is given again", function()
    local world <close> = graze.world {}
    local a, b = shapes.add_cube(world, "a", 0), shapes.add_cube(world, "b", 5)
    local list = { a }
    world:set_poses(list, { 1, 0, 0, 0, 0, 0, 1 })
    list[1] = b
    world:set_poses(list, { 7, 0, 0, 0, 0, 0, 1 })
    assert.same({ 1, 7 }, { a:pose()[1], b:pose()[1] })
    world:remove(b)
    assert.error_matches(function() world:set_poses(list, { 2, 0, 0, 0, 0, 0, 1 }) end, "removed")
  end)
end)

describe("a deformer's number that jumps and comes back within a step", function()
  at_any_rate("meets nothing on the way", { "enter", 0.066, "exit", 0.086 }, function(world)
    world:spawn { mesh = graze.mesh.sheet(1, 1, { segments = 8 }), deformer = deform.dent {
      point = { 0, 0, 0 }, radius = 0.4,
      depth = function(t) return t > 0.066 and t < 0.086 and 0.5 or 0 end,
    } }
    world:spawn { mesh = CHIP, position = { 0, 0, -0.25 } }
    world:spawn { mesh = CHIP, position = { 0, 0, -0.5 } }
  end, { to = 0.2, within = 1e-6 })
end)

describe("a motion that reads another body's pose", function()
  -- Each takes a leader along x, at 2 a second.
  local drives = {
    ["a built-in motion"] = function(_, leader) leader:set_motion(shapes.along_x(2)) end,
    ["a function"] = function(_, leader)
      leader:set_motion(function(t) return { 2 * t, 0, 0 } end)
    end,
    ["its parent"] = function(world, leader)
      leader:set_parent(world:spawn { motion = shapes.along_x(2) })
    end,
    ["set_pose"] = function(world, leader)
      world:on("step", function(e) leader:set_pose { 2 * (e.time + 1 / world.rate), 0, 0 } end)
    end,
  }
  for name, drive in pairs(drives) do
    at_any_rate("keeps up with one that is moved by " .. name, { "enter", 0.5025, "exit", 0.5175 },
      function(world)
        world:spawn { mesh = PLATE }
        local chip, leader = world:spawn { mesh = CHIP, position = { -1, 0, 0 } }, world:spawn {}
        drive(world, leader)
        world:at(0.2, function()
          chip:set_motion(function() return leader:to_world { -1.02, 0, 0 } end)
        end)
      end)
  end

  at_any_rate("keeps a rod's eye clear of its crank pin", {}, function(world)
    local crank = world:spawn { motion = motion.spin { speed = 1000 } }
    local pin = world:spawn { mesh = graze.mesh.cylinder(0.1, 1), parent = crank,
      position = { 1, 0, 0 } }
    world:spawn { mesh = graze.mesh.torus(0.2, 0.09),
      motion = function() return (pin:world_pose()) end }
  end, { to = 0.4 })

  it("gets the last step's from itself, and from one that reads it in turn", function()
    local world <close> = graze.world { rate = 10 }
    local a, b = world:spawn {}, world:spawn {}
    a:set_motion(function() return { b:pose()[1] + a:pose()[1], 0, 0 } end)
    b:set_motion(function() return { a:pose()[1] + 1, 0 * b:pose()[1], 0 } end)
    world:run { to = 0.4 }
    assert.same({ 7, 5 }, { a:pose()[1], b:pose()[1] })
  end)

  it("calls each function of a chain once, and passes on its error", function()
    local world <close> = graze.world {}
    local early, first = world:spawn {}, world:spawn { motion = function(t) return { t, 0, 0 } end }
    local last = first
    for _ = 1, 60 do
      local ahead = last
      last = world:spawn {
        motion = function() return { ahead:pose()[1], ahead:pose()[2] + 1, 0 } end,
      }
    end
    early:set_motion(function() return last:pose() end)
    world:run { to = 0.05 }
    assert.same({ 0.05, 60, 0 }, (last:pose()))
    first:set_motion(function() error("broken") end)
    assert.error_matches(function() world:step() end, "broken")
    assert.same({ 0.05, 60, 0 }, (last:pose()))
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

describe("a motion that has ended", function()
  it("stays ended through set_parent and set_pose", function()
    local world <close> = graze.world {}
    local gripper = world:spawn { position = { 5, 0, 3 } }
    local part = world:spawn { mesh = CHIP,
      motion = motion.move_to { position = { 1, 0, 0 }, duration = 1 } }
    world:run { to = 2 }
    part:set_parent(gripper)
    world:run { to = 4 }
    shapes.assert_near({ 1, 0, 0 }, (part:world_pose()))
    part:set_pose { 0, 0, 1 }
    world:run { to = 6 }
    shapes.assert_near({ 5, 0, 4 }, (part:world_pose()))
  end)
end)

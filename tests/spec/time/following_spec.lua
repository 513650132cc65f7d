-- Whatever moves a body is followed between steps: each scene's answer is a closed form.
local graze = require "graze"
local at_any_rate = require "support.any_rate"
local shapes = require "support.shapes"

local box, motion, deform = graze.mesh.box, graze.motion, graze.deform
local PLATE, CHIP = box(0.01, 1, 1), box(0.02, 0.02, 0.02)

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

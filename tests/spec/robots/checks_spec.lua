local graze = require "graze"
local models = require "support.models"
local shell = require "support.shell"

local assert_refused = models.assert_refused
local ARM = shell.source .. "/scenes/assets/arm/urdf/arm.urdf"
local NAMES = { "waist", "shoulder", "elbow", "wrist", "grip" }
local SEED = 7

-- An arm of boxes and true cylinders holds a ball, which may press a little into a table.
local function cell(threads)
  local world = graze.world { rate = 1, threads = threads or 1 }
  local arm = world:import(ARM, { position = { 2, 1, 0 }, rotation = graze.euler(0, 0, 30) })
  world:spawn { name = "ball", parent = arm.parts.palm, position = { 0, 0, 0.17 },
    mesh = graze.mesh.sphere(0.04) }
  world:ignore("ball", "arm/*_finger")
  world:spawn { name = "table", mesh = graze.mesh.box(0.6, 2, 0.3), position = { 2.7, 1, 0.15 } }
  world:allow("ball", "table", { depth = 0.01 })
  world:spawn { name = "post", mesh = graze.mesh.cylinder(0.05, 1), position = { 1.6, 1.3, 0.5 } }
  world:spawn { name = "hoop", mesh = graze.mesh.torus(0.3, 0.02), position = { 2, 0.5, 0.7 } }
  world:spawn { name = "pane", mesh = graze.mesh.sheet(0.5, 0.5), position = { 1.6, 0.7, 0.9 } }
  world:spawn { name = "curtain", mesh = graze.mesh.box(0.6, 0.1, 2), position = { 2, 1.5, 1 } }
  world:ignore(arm, "curtain")
  arm:set_offsets { shoulder = 1.5, grip = 0.001 }
  return world, arm
end

-- Each second row is at most `share` of the way from the one before to another.
local function random_rows(arm, count, share)
  math.randomseed(SEED)
  local rows = {}
  for i = 1, count do
    rows[i] = {}
    for k, name in ipairs(NAMES) do
      local joint = arm.joints[name]
      local value = joint.lower + (joint.upper - joint.lower) * math.random()
      rows[i][k] = i % 2 == 0 and rows[i - 1][k] + (value - rows[i - 1][k]) * share or value
    end
  end
  return rows
end

local function named(row)
  local values = {}
  for k, name in ipairs(NAMES) do
    values[name] = row[k]
  end
  return values
end

local function pair_of(hit)
  return hit and hit.a.name .. " " .. hit.b.name
end

local function pairs_of(hits)
  local list = {}
  for i, hit in ipairs(hits) do
    list[i] = hit and pair_of(hit) .. (hit.fraction and (" %a"):format(hit.fraction) or "")
  end
  return list
end

describe("model:check_poses, with the seed " .. SEED .. ",", function()
  it("agrees with the world's contacts, and changes nothing", function()
    local world, arm = cell(2)
    local rows, seen = random_rows(arm, 600, 1), {}
    local before = { arm.parts.palm:world_pose() }
    local hits = arm:check_poses(NAMES, rows)
    assert.same(before, { arm.parts.palm:world_pose() })
    assert.equal(#rows, #hits)
    for i, row in ipairs(rows) do
      arm:set_joints(named(row))
      local contacts = {}
      for _, contact in ipairs(world:contacts()) do
        contacts[pair_of(contact)] = true
      end
      assert.equal(next(contacts) ~= nil, hits[i] ~= false, "row " .. i)
      assert.is_true(not hits[i] or contacts[pair_of(hits[i])], "row " .. i)
      seen[hits[i] and hits[i].a.name or "free"], seen[hits[i] and hits[i].b.name or "free"] = 1, 1
    end
    for _, name in ipairs { "free", "ball", "table", "post", "hoop", "pane" } do
      assert.truthy(seen[name], name)
    end
  end)

  it("gives a pair by its fields, or as a list", function()
    local world, arm = cell()
    local hit = arm:check_poses({ "waist", "shoulder", "elbow" }, { -30, 80, 50 })[1]
    assert.equal(world:body "table", hit.b)
    assert.same({ hit.a, hit.b }, { table.unpack(hit) })
    assert.is_nil(hit.fraction)
  end)

  it("takes a flat list, rows or a packed string, in any order of the names", function()
    local _, arm = cell()
    local rows, flat, backward, names = random_rows(arm, 40, 1), {}, {}, {}
    for i, row in ipairs(rows) do
      table.move(row, 1, #row, #flat + 1, flat)
      backward[i] = {}
      for k, name in ipairs(NAMES) do
        backward[i][#NAMES + 1 - k], names[#NAMES + 1 - k] = row[k], name
      end
    end
    local expected = pairs_of(arm:check_poses(NAMES, rows))
    assert.same(expected, pairs_of(arm:check_poses(NAMES, flat)))
    assert.same(expected, pairs_of(arm:check_poses(names, backward)))
    local packed = ("<d"):rep(#flat):pack(table.unpack(flat))
    assert.same(expected, pairs_of(arm:check_poses(NAMES, packed)))
    assert.same({}, arm:check_poses(NAMES, {}))
  end)

  it("holds the other joints where they are, also in a replay", function()
    local world, arm = cell()
    arm:follow { { time = 1, joints = { shoulder = 80, elbow = 50 } } }
    assert.is_false(arm:check_poses({ "waist" }, { -30 })[1])
    world:run { to = 1 }
    assert.truthy(arm:check_poses({ "waist" }, { -30 })[1])
  end)

  it("finds the true surface of a round shape, outside its facets", function()
    local world, arm = cell()
    world:remove "pane"
    -- The turret is a cylinder of radius 0.07. A facet's middle is 0.3 mm within that.
    local plate = world:spawn { parent = arm.root, mesh = graze.mesh.box(0.1, 0.1, 0.02) }
    for gap, expected in pairs { [-1e-5] = true, [1e-5] = false } do
      plate:set_pose { 0.12 + gap, 0, 0.15 }
      for _, hit in ipairs(arm:check_poses({ "waist" }, { 0, 180 / 32, 3, 100 })) do
        assert.equal(expected, hit ~= false)
      end
    end
  end)

  it("reports in every row what the joints can't part, but no pair outside the model", function()
    local world, arm = cell()
    world:spawn { mesh = graze.mesh.box(0.1, 0.1, 0.1), position = { 2.7, 1.9, 0.3 } }
    assert.same({ false, false }, arm:check_poses({ "waist" }, { 0, 90 }))
    world:spawn { name = "floor", mesh = graze.mesh.box(0.3, 0.3, 1), position = { 2, 1, -0.49 } }
    assert.same({ "arm/base floor", "arm/base floor" },
      pairs_of(arm:check_poses({ "waist" }, { 0, 90 })))
    assert.equal(0, arm:check_paths({ "waist" }, { 0, 90 }, { first = true })[1].fraction)
    world:allow("arm/base", "floor", { depth = 0.02 })
    assert.same({ false, false }, arm:check_poses({ "waist" }, { 0, 90 }))
  end)

  it("takes a deforming body as it stands", function()
    local world, arm = cell()
    local sheet = world:spawn { mesh = graze.mesh.sheet(0.2, 0.2), position = { 2, 1, 1.5 } }
    assert.is_false(arm:check_poses({ "waist" }, { 0 })[1])
    local vertices = sheet:vertices()
    for i = 3, #vertices, 3 do
      vertices[i] = -0.6
    end
    sheet:set_vertices(vertices)
    assert.equal(sheet, arm:check_poses({ "waist" }, { 0 })[1].b)
  end)
end)

describe("model:check_paths, with the seed " .. SEED .. ",", function()
  -- The first contact of a step from one row to the next, and its fraction.
  local function step_along(world, arm, from, to)
    arm:set_joints(named(from), { jump = true })
    world:step()
    if world:contacts()[1] then
      return 0
    end
    local start, first = world.time, nil
    local handler = world:on("enter", function(event)
      first = math.min(first or 1, event.impact_time - start)
    end)
    arm:set_joints(named(to))
    world:step()
    handler:cancel()
    return first
  end

  it("agrees with a step of the world", function()
    local world, arm = cell(2)
    local rows, counts = random_rows(arm, 120, 0.4), { free = 0, touch = 0 }
    local any = arm:check_paths(NAMES, rows)
    local firsts = arm:check_paths(NAMES, rows, { first = true })
    assert.equal(#rows // 2, #any)
    for i, hit in ipairs(firsts) do
      local fraction = step_along(world, arm, rows[2 * i - 1], rows[2 * i])
      assert.same({ fraction ~= nil, fraction ~= nil }, { hit ~= false, any[i] ~= false }, i)
      assert.near(fraction or 0, hit and hit.fraction or 0, 1e-4)
      local kind = not hit and "free" or hit.fraction > 0 and "touch" or "start"
      counts[kind] = (counts[kind] or 0) + 1
    end
    assert.is_true(counts.free >= 10 and counts.touch >= 5)
  end)

  it("misses no wire, however far the joint turns", function()
    local world = graze.world()
    local arm = world:import(ARM, { limits = false })
    arm:set_joints { shoulder = 90 }
    world:spawn { mesh = graze.mesh.box(1e-6, 1e-6, 1), position = { 0, 0.85, 0.3 } }
    local hits = arm:check_paths({ "waist" }, { 0, 36000, 0, 80, 100, 440, 100, 460 })
    assert.same({ true, false, false, true },
      { hits[1] ~= false, hits[2] ~= false, hits[3] ~= false, hits[4] ~= false })
  end)

  it("lets a part slide within its allowance, and finds where it passes that", function()
    local world = graze.world()
    local arm = world:import(ARM)
    world:spawn { name = "ball", parent = arm.parts.left_finger, position = { 0, 0.1, 0.1 },
      mesh = graze.mesh.box(0.04, 0.04, 0.04) }
    -- The finger slides along Y, and the part's face meets the wall when the grip is at 0.01.
    world:spawn { name = "wall", mesh = graze.mesh.box(1, 0.2, 0.2), position = { 0, 0.23, 1.3 } }
    world:allow("ball", "wall", { depth = 0.01 })
    local hits = arm:check_paths({ "grip" }, { 0.005, 0.019, 0.005, 0.035 }, { first = true })
    assert.is_false(hits[1])
    assert.near(0.5, hits[2].fraction, 1e-3)
  end)
end)

describe("a check of poses or paths", function()
  it("gives the same bits on any threads and CPU path", function()
    local folder = shell.folder { ["check.lua"] = ([[
      local graze = require "graze"
      local world = graze.world { threads = tonumber(...), seed = 1 }
      local arm, values = world:import(%q), {}
      local meshes = { graze.mesh.torus(0.1, 0.02), graze.mesh.box(0.2, 0.1, 0.01) }
      for i = 1, 30 do
        world:spawn { mesh = meshes[i %% 2 + 1],
          position = { graze.cos(12 * i) * 0.6, graze.sin(12 * i) * 0.6, math.random() } }
      end
      for i = 1, 600 do
        values[i] = 180 * math.random() - 90
      end
      local names = { "waist", "shoulder", "elbow" }
      for _, hits in ipairs { arm:check_poses(names, values), arm:check_paths(names, values),
        arm:check_paths(names, values, { first = true }) } do
        for _, hit in ipairs(hits) do
          print(hit and ("%%s %%s %%a"):format(hit.a.name, hit.b.name, hit.fraction or 0))
        end
      end
    ]]):format(ARM) }
    finally(function() folder:remove() end)
    local expected = folder:run "graze lua check.lua 1"
    assert.equal(0, expected.status, expected.err)
    assert.matches("false.*arm/", expected.out)
    assert.equal(expected.out, folder:run("GRAZE_SIMD=baseline graze lua check.lua 2").out)
  end)

  it("refuses a wrong name or value, and gives the row", function()
    local _, arm = cell()
    local two = { "waist", "elbow" }
    for message, call in pairs {
      ['no moving joint "elbo" (did you mean "elbow"?)'] = { { "waist", "elbo" }, { 0, 0 } },
      ['"grip_right" mimics "grip"'] = { { "grip_right" }, { 0.01, 0.01 } },
      ['"waist" is given twice'] = { { "waist", "waist" }, { 0, 0, 0, 0 } },
      ["the names must be a list"] = { "waist", { 0 } },
      ['row 2: the joint "elbow" can\'t be at 140'] = { two, { 0, 0, 0, 140 } },
      ['row 2: the joint "waist" must have a finite value'] = { two, { { 0, 0 }, { 0 / 0, 0 } } },
      ["row 2 has 3 values, for 2 joints"] = { two, { { 0, 0 }, { 0, 0, 0 } } },
      ["row 3 has 1 value, for 2 joints"] = { two, { 0, 0, 0, 0, 0 } },
      ["row 2 has 1 value"] = { two, ("<ddd"):pack(0, 0, 0) },
      ["row 1 is cut short"] = { two, "1234" },
      ['row 2: the value of the joint "elbow" must be a number'] = { two, { 0, 0, 0, "1" } },
      ["row 2 must be a list"] = { two, { { 0, 0 }, 0 } },
      ['a list without gaps, but have the key "waist"'] = { two, { waist = 0 } },
      ["a list without gaps, but have the key 4"] = { two, { { 0, 0 }, { 0, 0 }, [4] = { 0, 0 } } },
      ["the values must be a flat list"] = { two },
    } do
      assert_refused(message, arm.check_poses, arm, call[1], call[2])
      assert_refused(message, arm.check_paths, arm, call[1], call[2])
    end
    assert_refused("row 3 starts a path that has no end", arm.check_paths, arm, { "waist" },
      { 0, 1, 2 })
    assert_refused('"first"', arm.check_paths, arm, { "waist" }, { 0, 1 }, { frist = true })
  end)

  it("is refused once the model or its world is gone", function()
    local world, arm = cell()
    world:remove(arm.root)
    assert_refused("has been removed", arm.check_poses, arm, { "waist" }, { 0 })
    assert_refused("has been removed", arm.set_joints, arm, { waist = 0 })
    world, arm = cell()
    world:step()
    world:close()
    assert.has_error(function() arm:check_paths({ "waist" }, { 0, 1 }) end)
    assert.has_error(function() arm:set_joints { waist = 0 } end)
  end)
end)

describe("model:set_joints", function()
  -- The arm lies level, and a thin post stands in its way at a waist of 90 degrees.
  local function level_arm()
    local world = graze.world { rate = 1 }
    local arm = world:import(ARM, { limits = false })
    arm:set_joints { shoulder = 90 }
    world:spawn { name = "post", mesh = graze.mesh.box(0.001, 0.001, 1), position = { 0, 0.6, 0 } }
    return world, arm
  end

  local function enters(world)
    world:step()
    return #world.log:find { type = "enter" }
  end

  it("is swept in joint space when the step before set joints, however far they turn", function()
    local world, arm = level_arm()
    assert.equal(0, enters(world))
    arm:set_joints { waist = -200 }
    assert.equal(0, enters(world)) -- the shortest turn would have met the post
    arm:set_joints { waist = 0 }
    arm:set_joints { waist = 520 }
    assert.equal(2, enters(world))
  end)

  it("sweeps a joint that the step before left alone, if it set another", function()
    local world, arm = level_arm()
    world:step()
    arm:set_joints { grip = 0.02 }
    world:step()
    arm:set_joints { waist = 180 }
    assert.equal(1, enters(world))
  end)

  it("is a jump alone, or by request", function()
    local world, arm = level_arm()
    world:step()
    world:step()
    arm:set_joints { waist = 180 }
    assert.equal(0, enters(world))
    arm:set_joints({ waist = 0 }, { jump = true })
    assert.equal(0, enters(world))
    arm:set_joints { waist = 180 }
    assert.equal(1, enters(world))
  end)

  it("sweeps on from where a replay had the joint", function()
    local world, arm = level_arm()
    arm:follow { { time = 1, joints = { waist = -200 } } }
    world:step()
    arm:set_joints { grip = 0.02 }
    world:step()
    assert_refused("no moving joint", arm.set_joints, arm, { waist = 0, wist = 0 })
    assert.equal(-200, arm.joints.waist.value)
    arm:set_joints { waist = 60 }
    assert.equal(0, enters(world)) -- the shortest turn would have met the post
    arm:set_joints { waist = 120 }
    assert.equal(1, enters(world))
  end)

  it("keeps an offset, which a mimic joint follows and a replay adds too", function()
    local world, arm = level_arm()
    arm:set_offsets { grip = 0.002, waist = 90 }
    arm:set_joints { grip = 0.01 }
    assert.near(-0.012, arm.parts.right_finger:pose()[2], 1e-15)
    assert.equal(0.01, arm.joints.grip.value)
    arm:follow { { time = 2, joints = { grip = 0.03 } } }
    world:run { to = 1 }
    assert.near(-0.022, arm.parts.right_finger:pose()[2], 1e-15)
    arm:set_offsets { grip = 0 }
    assert.near(-0.02, arm.parts.right_finger:pose()[2], 1e-15)
    assert.equal("post", world:contacts()[1].b.name)
  end)
end)

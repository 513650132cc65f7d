-- graze clearance, and the plots of distance against time.
local graze = require "graze"
local shell = require "support.shell"
local study = require "graze.clearance.study"
local suites = require "support.suites"
local xml = require "support.xml"

local contains, expect = suites.contains, suites.expect

-- A spinning bar's corner passes a wall 2 - sqrt(1.01) away, when it has turned by atan(0.1).
local SPINNER = [[
local graze = require "graze"
local box = graze.mesh.box
local world = graze.world { rate = graze.param("rate", 60), duration = 1 }
local reach = graze.param("reach", 2)
world:spawn { name = "wall", mesh = box(1, 9, 9), position = { reach + 0.5, 0, 0 } }
world:spawn { name = "bar", mesh = box(2, 0.2, 0.2), rotation = graze.euler(0, 0, -50),
  motion = graze.motion.spin { axis = { 0, 0, 1 }, speed = 47 } }
world:spawn { name = "=far, away", mesh = box(1, 1, 1), position = { -100, 0, 0 } }
]]
local NEAREST, WHEN = 2 - math.sqrt(1.01), (50 - math.deg(math.atan(0.1))) / 47

local function folder_with(more, others)
  local folder = suites.folder(others)
  folder:write("s.lua", SPINNER .. (more or "") .. "\nreturn world")
  return folder
end

local function run_study(scene, params, between)
  return study.run { scene = scene, load = { params = params }, between = between,
    run = function(world) world:run() end }
end

local function study_of(more, params, between)
  local folder <close> = folder_with(more)
  return run_study(folder:file("s.lua"), params, between or { "bar", "wall" })[1]
end

describe("a clearance study", function()
  it("leaves out a body while it is hidden", function()
    local hides = [[
world:spawn { name = "shy", mesh = box(0.2, 0.2, 0.2), position = { 0, 3, 0 },
  motion = graze.motion.linear { velocity = { 5, 0, 0 } },
  deformer = graze.deform.custom { apply = function(t, x, y, z)
    local size = (t < 0.21 or t > 0.83) and 1 or 0
    return size * x, size * y, size * z
  end } }]]
    for _, rate in ipairs { 4, 60 } do
      assert.near(2 - 5 * 0.21 - 0.1, study_of(hides, { rate = rate }, { "shy", "wall" }).distance,
        1e-3)
    end
  end)

  it("finds a minimum that lies between steps, at any rate", function()
    for _, rate in ipairs { 1, 7, 240 } do
      local pair = study_of(nil, { rate = rate })
      assert.same({ "bar", "wall" }, { pair.a, pair.b })
      assert.near(NEAREST, pair.distance, 1e-5)
      assert.near(WHEN, pair.time, 0.01)
      assert.near(2, pair.point_b[1], 1e-9)
      assert.near(pair.distance, pair.point_b[1] - pair.point_a[1], 1e-5)
    end
  end)

  it("finds a touch that no step shows, and a body within another", function()
    local pair = study_of(nil, { rate = 1, reach = 1.0045 })
    local half = math.acos(1.0045 / math.sqrt(1.01))
    assert.equal(0, pair.distance)
    assert.near(WHEN - math.deg(half) / 47, pair.time, 1e-3)
    pair = study_of([[
      world:spawn { name = "in", mesh = box(0.1, 0.1, 0.1), position = { 2.5, 0, 0 } }]],
      nil, { "in", "wall" })
    assert.same({ 0, 0 }, { pair.distance, pair.time })
  end)

  it("gives the first time of a minimum that lasts", function()
    local pair = study_of('world:at(11 / 60, function() world:body("bar"):set_motion(nil) end)')
    assert.near(11 / 60, pair.time, 1e-9)
  end)

  it("leaves out the time in which a pair is ignored", function()
    local pair = study_of('world:ignore("bar", "wall", { from = 0.51, to = 2 })', { rate = 4 })
    local angle = math.rad(50 - 47 * 0.51)
    assert.near(2 - math.cos(angle) - 0.1 * math.sin(angle), pair.distance, 1e-5)
    assert.near(0.51, pair.time, 1e-5)
  end)

  it("follows a body that jumps, and one that comes and goes", function()
    local visit = [[
      world:at(0.3, function() world:spawn { name = "guest", mesh = box(1, 1, 1),
        position = { 50, 0, 0 } } end)
      world:at(0.35, function()
        world:body("guest"):set_pose({ 3.75, 0, 0 }, nil, { jump = true })
      end)
      world:at(22 / 60, function() world:remove(world:body("guest")) end)]]
    local pair = study_of(visit, nil, { "guest", "wall" })
    assert.near(0.25, pair.distance, 1e-9)
    assert.near(22 / 60, pair.time, 1e-9)
  end)

  it("follows a deformer between steps", function()
    local pair = study_of([[
      world:spawn { name = "lung", mesh = box(1, 1, 1), position = { 4.5, 0, 0 },
        deformer = function(t, x, y, z) return x * (1 + math.sin(math.pi * t)), y, z end }]],
      { rate = 3 }, { "lung", "wall" })
    assert.near(0.5, pair.distance, 1e-4)
    assert.near(0.5, pair.time, 0.01)
  end)

  it("agrees with measuring each pair at each step, for less work #unsanitized", function()
    local scene = "tests/bench/scenes/cell.lua"
    local found = run_study(scene, { rate = 5, duration = 3 })
    local world, least = graze.load(scene, { rate = 50, duration = 3 }), {}
    for _ = 0, 150 do
      world:step()
      for i, pair in ipairs(found) do
        local distance = world:body(pair.a):distance(world:body(pair.b))
        least[i] = math.min(least[i] or math.huge, distance)
      end
    end
    assert.equal(198, #found)
    for i, pair in ipairs(found) do
      assert(pair.distance <= least[i] + 1e-5 and pair.distance > least[i] - 1e-3,
        ("%s, %s: %g, not %g"):format(pair.a, pair.b, pair.distance, least[i]))
    end
    local _, studied = run_study(scene, { rate = 50, duration = 3 })
    assert(studied:stats().box_tests < world:stats().box_tests / 2,
      studied:stats().box_tests .. " against " .. world:stats().box_tests)
  end)
end)

describe("graze clearance", function()
  it("lists the pairs, nearest first, and writes CSV and a plot", function()
    local folder <close> = folder_with()
    local output = expect(0, folder, "graze clearance s.lua --csv c.csv --svg c.svg")
    assert.matches("^distance +at +a +b\n0.99501%d +0.94%d* s +wall +bar\n", output)
    assert.matches("\n101.5 +always +wall +=far, away\n", output)
    contains(output, "3 pairs over 1 s", "graze run s.lua --view --at 0.95")
    local csv = folder:read("c.csv")
    assert.matches("^a,b,distance,time,allowed,a_x,a_y,a_z,b_x,b_y,b_z\r?\nwall,bar,0.99501", csv)
    contains(csv, [[wall,"'=far, away",101.5,0,false]])
    assert.equal(csv, expect(0, folder, "graze clearance s.lua --csv -"))
    contains(xml.text(xml.parse(folder:read("c.svg"))), "wall, bar: 0.99501", "time (s)")
  end)

  it("takes selectors, parameters and a duration, and marks what is allowed", function()
    local folder <close> = folder_with('world:allow("bar", "wall", { depth = math.huge })')
    local output = expect(0, folder, "graze clearance s.lua --between bar wall --set reach=0.9")
    assert.matches("\n0 .* bar +wall +allowed\n\n1 pair", output)
    contains(expect(0, folder, "graze clearance s.lua --duration 0.5"), "over 0.5 s")
    folder:write("e.lua", SPINNER:gsub(", duration = 1", "")
      .. 'world:at(2, function() world:body("bar"):set_motion(nil) end) return world')
    contains(expect(0, folder, "graze clearance e.lua --svg e.svg"), "over 2 s")
  end)

  it("plots a body only while it is there", function()
    local folder <close> = folder_with [[
      world:at(0.3, function()
        world:spawn { name = "guest", mesh = box(1, 1, 1), position = { 4, 0, 0 },
          motion = graze.motion.linear { velocity = { -1, 0, 0 } } }
      end)
      world:at(0.6, function() world:remove(world:body("guest")) end)]]
    expect(0, folder, "graze clearance s.lua --between guest wall --svg c.svg")
    contains(xml.text(xml.parse(folder:read("c.svg"))), "guest, wall: 0.2 at 0.6 s")
  end)

  it("refuses what it cannot measure, and leaves no stale file", function()
    local folder <close> = folder_with('world:ignore("bar", "wall")', { ["c.csv"] = "a,b\n" })
    contains(expect(2, folder, "graze clearance s.lua --between bar wal --csv c.csv"), '"wall"')
    assert.is_nil(folder:read("c.csv"))
    contains(expect(2, folder, "graze clearance s.lua --between bar wall"), "was ignored")
    contains(expect(2, folder, "graze clearance s.lua --between bar bar"), "bar")
    contains(expect(2, folder, "graze clearance z.lua"), "no such scenario")
    folder:write("open.lua", SPINNER .. [[
      local closed = box(4, 4, 4)
      world:spawn { name = "tray", mesh = graze.mesh.new { vertices = closed:vertices(),
        triangles = { table.unpack(closed:triangles(), 1, 30) } } }
      return world]])
    contains(expect(2, folder, "graze clearance open.lua --between bar tray"), "too open to tell")
    folder:write("odd.lua", SPINNER .. [[
      RUNS = io.open("ran") or world:spawn { mesh = box(1, 1, 1) }
      io.open("ran", "w"):close()
      return world]])
    contains(expect(2, folder, "graze clearance odd.lua"), "did not run the same way twice")
  end)
end)

describe("distance against time #unsanitized", function()
  local RULE = 'world:clearance("bar", "wall", 1.1)'

  it("is in the report of a failed keeps_clear, and from the log if the spec stepped in", function()
    local folder <close> = folder_with(RULE, { ["a_spec.lua"] = [[
      it("a", function() assert.keeps_clear(graze.load("s.lua"):run(), "bar", "wall", 1.1) end)
      it("b", function()
        local world = graze.load("s.lua")
        world:body("wall"):set_pose { 2.45, 0, 0 }
        assert.keeps_clear(world:run(), "bar", "wall", 1.1)
      end)]] })
    expect(1, folder, "graze test --report r")
    local sections = xml.all(xml.parse(folder:read("r/index.html")), "section")
    contains(xml.text(sections[1]), "the least distance between", "keep clear 1.1", ": 0.99501")
    contains(xml.text(sections[2]), "what the log holds", "keep clear 1.1", ": 0.94501")
  end)

  it("is in the viewer, for the rules or for two bodies", function()
    local curves = require "graze.clearance.curves"
    local folder <close> = folder_with(RULE)
    local world = graze.load(folder:file("s.lua"))
    local list = curves.for_viewer(world.log, {})
    list[2] = curves.for_viewer(world.log, { "wall", "=far, away" })[1]
    curves.follow(list, world)
    world:run()
    local angle = math.rad(50 - 47 / 2)
    assert.near(2 - math.cos(angle) - 0.1 * math.sin(angle), list[1].distances[30], 1e-9)
    assert.same({ 1.1, 101.5 }, { list[1].limit, list[2].distances[60] })
    local command = "graze run s.lua --size 640x360 --screenshot "
    expect(0, folder, command .. "a.png && " .. command .. "b.png --overlay distance")
    assert.equal(1, shell.run("cmp -s a.png b.png", folder.path).status)
  end)
end)

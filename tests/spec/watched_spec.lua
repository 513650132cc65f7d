-- A golden holds what its run watched.
local graze = require "graze"
local suites = require "support.suites"
local watched = require "graze.log.watched"

local contains, expect = suites.contains, suites.expect
local cube = graze.mesh.box(1, 1, 1)

local function run(change, options)
  local world = graze.world(options or { rate = 10, duration = 2 })
  for i, name in ipairs { "a", "b", "c" } do
    world:spawn { name = name, mesh = cube, position = { 9 * i, 0, 0 }, self_collision = i == 1 }
  end
  world:allow("a", "b", { depth = 0.1, to = 1 })
  change(world)
  return world:run()
end

local function nothing() end

describe("a run watches less", function()
  for message, change in pairs {
    ['"a" and "c" are ignored from 0 s'] = function(world) world:ignore("c", "a") end,
    ['"b" and "c" are ignored from 1 s'] = function(world)
      world:at(1, function() world:ignore("b", "c") end)
    end,
    ['"a" and "b" are allowed a depth of 0.2 from 0 s'] = function(world)
      world:allow("a", "b", { depth = 0.2 })
    end,
    ['"a" and "b" are allowed a depth of 0.1 from 1 s'] = function(world)
      world:allow("a", "b", { depth = 0.1, to = 1.05 })
    end,
    ['"c" is gone, or has no mesh, from 0 s'] = function(world)
      world:remove("c")
      world:spawn { name = "c" }
    end,
    ['"b" is gone, or has no mesh, from 1.9 s'] = function(world)
      world:at(1.9, function() world:remove("b") end)
    end,
    ['"a" no longer has self_collision at 2 s'] = function(world)
      world:body("a"):set { self_collision = false }
    end,
    ['"b" no longer has solid at 2 s'] = function(world) world:body("b"):set { solid = false } end,
    ["it lasted 1.9 s, not 2 s"] = function(world) world:at(1.9, world.stop) end,
  } do
    it("if " .. message, function()
      assert.equal(message, watched(run(nothing), run(change)))
      assert.is_nil(watched(run(change), run(nothing)))
    end)
  end

  it("with a smaller clearance, or without sweeps", function()
    local function within(distance)
      return run(function(world) world:clearance("a", "*", distance) end)
    end
    contains(watched(within(2), within(1)), "no longer watched to a clearance of 2")
    assert.is_nil(watched(within(1), within(2)))
    assert.equal("it is not continuous",
      watched(run(nothing), run(nothing, { rate = 10, duration = 2, continuous = false })))
  end)

  it("with a zone that watches fewer bodies, or goes early", function()
    local function zoned(watch, until_time)
      return run(function(world)
        local zone = world:zone { name = "z", mesh = cube, watch = watch }
        world:at(until_time or 2, function() world:remove(zone) end)
      end)
    end
    assert.equal('"z" no longer watches "c"', watched(zoned(), zoned { "a", "b" }))
    assert.equal('"z" is there for less time', watched(zoned(), zoned(nil, 1)))
    assert.is_nil(watched(zoned({ "a", "b" }, 1), zoned()))
  end)

  it("but not for rules in other words, or another rate", function()
    local globbed = run(function(world) world:ignore("*", "c") end)
    local listed = run(function(world)
      world:ignore(world:body("c"), "b")
      world:ignore("a", "c")
    end, { rate = 7, duration = 2 })
    assert.is_nil(watched(globbed, listed))
    assert.is_nil(watched(listed, globbed))
  end)
end)

describe("a clean golden", function()
  local SPEC = [[it("is clean", function()
    local world = graze.load("drop.lua", { speed = 0.1 })
    if os.getenv("BLIND") then world:ignore("crate", "bystander") end
    assert.matches_golden(world:run { to = tonumber(os.getenv("TO") or "4") }, "clean")
  end)]]

  it("does not match a run that watches less, and graze diff agrees", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = SPEC }
    expect(0, folder, "graze test --update")
    contains(expect(1, folder, "TO=0 graze test"), "the run watched less: it lasted 0 s, not 4 s")
    contains(expect(1, folder, "BLIND=1 graze test"), '"crate" and "bystander" are ignored')
    contains(expect(1, folder, "graze diff goldens/clean.jsonl graze-actual/clean.jsonl"),
      "the second run watched less")
    contains(expect(0, folder, "TO=5 graze test && TO=5 graze test --update"), "Wrote 1 golden")
  end)

  it("of version 1 matches by its events alone, until it is updated", function()
    local folder <close> = suites.folder {
      ["a_spec.lua"] = SPEC,
      ["goldens/clean.jsonl"] = assert(require("graze.util.files").read(
        "tests/fixtures/golden_version_1.jsonl")),
    }
    expect(0, folder, "graze test && BLIND=1 graze test")
    contains(expect(0, folder, "graze test --update"), "Wrote 1 golden")
    expect(1, folder, "BLIND=1 graze test")
  end)
end)

describe("graze test", function()
  it("writes JUnit whose message names the pair, and whose class survives Jenkins", function()
    local folder <close> = suites.folder {
      ["cell.2/a_spec.lua"] = 'it("hits", function() assert.no_collisions(drop(1)) end)',
    }
    expect(1, folder, "graze test --junit j.xml")
    local xml = require "support.xml"
    local root = xml.parse(folder:read("j.xml"))
    assert.equal("cell_2.a_spec", xml.all(root, "testcase")[1].attr.classname)
    contains(xml.all(root, "failure")[1].attr.message, 'there was 1: "floor" and "crate" at 2 s')
  end)

  it("is not green when every spec is pending", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = 'pending("later")' }
    contains(expect(2, folder, "graze test"), "every spec is pending")
  end)

  it("prints busted's help, and heeds the --name of later versions", function()
    local folder <close> = suites.folder {
      ["later/busted/modules/cli.lua"] = [[return function() return {
        set_name = function() end,
        parse = function() return { help = true, helpText = "Usage: later" } end } end]],
    }
    contains(expect(0, folder, "graze test -- --help"), "Usage: busted", "--exclude-tags")
    contains(expect(0, folder, "LUA_PATH='later/?.lua;;' graze test -- --help"), "Usage: later")
    assert.is_true(require("graze.runner.host").is_filtered { name = { "the crate lands" } })
  end)
end)

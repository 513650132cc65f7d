local grid = require "graze.sweep.grid"
local suites = require "support.suites"
local xml = require "support.xml"

local expect, contains = suites.expect, suites.contains

-- The cart's front starts 1 short of a 1 by 1 gate at y = 0, and it never stops.
local GATE = [[
local graze = require "graze"
local world, cube = graze.world { rate = 4, duration = 1 }, graze.mesh.box(1, 1, 1)
local y = graze.param("y", 0)
assert(y ~= 7, "no sevens")
if y == 8 then os.exit(0) end
while y == 9 do end
world:spawn { name = graze.param("gate", "gate"), mesh = cube, position = { 2, 0, 0 } }
world:spawn { name = "floor", mesh = graze.mesh.box(99, 99, 1), position = { 0, 0, -0.9 } }
world:spawn { name = "cart", mesh = cube, position = { 0, y, 0.25 },
  motion = graze.motion.linear { velocity = { graze.param("speed", 3), 0, 0 } } }
world:ignore("cart", "floor")
return world
]]

local function boundaries(output)
  local found = {}
  local pattern = "boundary: (%a+) at %a+=(%S+), %a+ at %a+=(%S+) ?([^\n]*)"
  for first, a, b, rest in output:gmatch(pattern) do
    found[#found + 1] = { first = first, tonumber(a), tonumber(b), rest = rest }
  end
  return found
end

local function assert_brackets(value, width, boundary)
  local low, high = math.min(boundary[1], boundary[2]), math.max(boundary[1], boundary[2])
  assert(low <= value and value <= high and high - low <= width * 1.001, low .. " to " .. high)
end

describe("a sweep's values", function()
  for text, values in pairs {
    ["0:0.3:0.1"] = { "0", "0.1", "0.2", "0.3" },
    ["1:6:2"] = { "1", "3", "5" },
    ["0.2:-0.2:-0.2"] = { "0.2", "0", "-0.2" },
    ["1e-9:3e-9:1e-9"] = { "1e-09", "2e-09", "3e-09" },
    ["2:2:1"] = { "2" },
    ["a,{1,2},c:/d"] = { "a", "{1,2}", "c:/d" },
  } do
    it("for " .. text .. " are as typed", function()
      assert.same(values, grid.axes { { name = "x", value = text } }[1].values)
    end)
  end
end)

describe("graze sweep", function()
  local folder

  lazy_setup(function()
    folder = suites.folder { ["gate.lua"] = GATE }
  end)

  lazy_teardown(function()
    folder:remove()
  end)

  it("prints a table of the grid", function()
    assert.equal([[
speed  height  collides  first at  pair          enters
0.25   1       yes       4 s       floor, crate  1
0.25   2       no
0.5    1       yes       2 s       floor, crate  1
0.5    2       yes       4 s       floor, crate  1

3 of 4 runs collide
]], expect(0, folder, "graze sweep drop.lua --set speed=0.25:0.5:0.25 --set height=1,2"))
  end)

  it("counts only the pair that --between names, in its order", function()
    contains(expect(0, folder, "graze sweep gate.lua --set speed=0,4"), "2 of 2 runs collide")
    contains(expect(0, folder, "graze sweep gate.lua --set speed=0,4 --between cart gate"),
      "0.25 s    cart, gate", "1 of 2 runs collide")
  end)

  it("bisects to the closed form, up or down a range", function()
    for _, range in ipairs { "0.1:1:0.3", "1:0.1:-0.3" } do
      local found = boundaries(expect(0, folder,
        "graze sweep drop.lua --bisect --set height=1.7 --set speed=" .. range))
      assert.equal(1, #found)
      assert_brackets(1.7 / 4, 0.3e-4, found[1])
    end
  end)

  it("narrows every boundary, along every range", function()
    local found = boundaries(expect(0, folder, "graze sweep gate.lua --between cart gate --bisect "
      .. "--tolerance 0.01 --set y=-2.1:2.1:2.1 --set speed=0.3:2.3:2"))
    assert.equal(3, #found)
    assert.same({ "clear", "clear", "collides" },
      { found[1].first, found[2].first, found[3].first })
    assert.same({ "(speed=2.3)", "(y=0)" }, { found[1].rest, found[2].rest })
    for i, value in ipairs { -1, 1, 1 } do
      assert_brackets(value, 0.01, found[i])
    end
  end)

  it("keeps whole numbers whole with --tolerance 1", function()
    contains(expect(0, folder,
      "graze sweep drop.lua --set height=1:100:99 --set speed=9.3 --bisect --tolerance 1"),
      "boundary: collides at height=37, clear at height=38")
  end)

  it("gives the same table, CSV and plot from any jobs, and from merged shards", function()
    local sweep = "graze sweep drop.lua --set speed=0.2:0.8:0.3 --set height=1:3:1 "
      .. "--bisect --tolerance 0.1"
    local whole = expect(0, folder, sweep .. " --jobs 1 --csv a.csv --svg a.svg")
    expect(0, folder, "for i in 1 2 3 4; do " .. sweep
      .. " --jobs 3 --shard $i/4 --results r/$i || exit; done")
    assert.equal(whole, expect(0, folder, "graze merge r/* --csv b.csv --svg b.svg"))
    expect(0, folder, "cmp a.csv b.csv && cmp a.svg b.svg")
    contains(xml.text(xml.parse(folder:read("a.svg"))), "speed=0.5, height=2: 1 of 1 collide",
      "boundary")
    contains(expect(2, folder, "graze merge r/1 r/2 r/4"), "missing shard 3/4")
  end)

  it("keeps text as text in CSV and SVG", function()
    local line = [[graze sweep gate.lua --set speed=4 --set 'gate==a"<b>,g' ]]
      .. "--between cart '*' --svg c.svg --csv -"
    assert.equal("speed,gate,collides,first_time,first_a,first_b,enter_count,"
      .. "closest_distance,row_kind,run_error\n"
      .. [[4,"'=a""<b>",true,0.25,cart,"'=a""<b>",1,,grid,]] .. "\n4,g,true,0.25,cart,g,1,,grid,\n",
      (expect(0, folder, line):gsub("0%.2[45][09]+%d*", "0.25")))
    contains(xml.text(xml.parse(folder:read("c.svg"))), '=a"<b>')
  end)

  it("never counts a run that failed as clear #unsanitized", function()
    local output = expect(2, folder,
      "graze sweep gate.lua --set y=6:10:1 --between cart gate --timeout 1")
    contains(output, "6   no\n7   error\n8   error\n9   error\n10  no\n", "3 runs failed",
      "with y=7: gate.lua:4: no sevens", "with y=8: called os.exit(0)", "with y=9: timed out")
  end)

  it("refuses what it cannot answer", function()
    for words, message in pairs {
      [""] = "nothing to sweep",
      ["--set y=1:2"] = "a range is FROM:TO:STEP",
      ["--set y=1:2:0"] = "never gets from 1 to 2",
      ["--set y=2:1:1"] = "never gets from 2 to 1",
      ["--set y=0:1e9:1"] = "more than a million",
      ["--set y=0:9999:1 --set speed=0:9999:1"] = "more than a million",
      ["--set y=1 --set y=2"] = "given twice",
      ["--set y=1,2 --bisect"] = "--bisect needs a range",
      ["--set sped=1:2:1"] = 'no parameter "sped" (did you mean "speed"?)',
      ["--set y=1 --between cart gaet"] = 'no body in the log matches "gaet"',
      ["--set y=1 --between cart floor"] = "was ignored",
    } do
      contains(expect(2, folder, "graze sweep gate.lua " .. words), message)
    end
    contains(expect(2, folder, "graze sweep gait.lua --set y=1"), "no such scenario")
  end)
end)

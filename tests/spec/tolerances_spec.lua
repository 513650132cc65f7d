-- graze sweep with random draws, and its search for the worst case.
local shell = require "support.shell"
local suites = require "support.suites"
local xml = require "support.xml"

local contains, expect = suites.contains, suites.expect

-- A bar spins about (x, y, 0), and its corners pass the near edge of a small block at (wall, 0, z).
-- The clearance is wall - x - |(length, width)| / 2 while the block is in front of the pivot, so
-- four parameters have their worst at an end of their ranges, and y and z have theirs within.
local CELL = [[
local graze = require "graze"
local box, param = graze.mesh.box, graze.param
local world = graze.world { rate = 4, duration = 1 }
world:spawn { name = "block", mesh = box(0.2, 0.002, 0.002),
  position = { param("wall", 1.2) + 0.1, 0, param("z", 0) } }
world:spawn { name = "bar", mesh = box(param("length", 2), param("width", 0.2), 0.002),
  position = { param("x", 0), param("y", 0), 0 }, rotation = graze.euler(0, 0, -45),
  motion = graze.motion.spin { axis = { 0, 0, 1 }, speed = 90 } }
return world
]]
local SIX = "--set wall=1.1~1.2 --set x=-0.02~0.03 --set length=1.95~2.05 --set width=0.1~0.3 "
  .. "--set y=-0.2~0.3 --set z=-0.1~0.05"
local WORST = 1.1 - 0.03 - math.sqrt(2.05 ^ 2 + 0.3 ^ 2) / 2
local DRAWS = "graze sweep drop.lua --set speed=0.3~0.7 --set height=2,2.1 --random 12 "

local function column(csv, place)
  local values = {}
  for line in csv:gmatch("\n([^\r\n]+)") do
    values[#values + 1] = line:match(("[^,]*,"):rep(place - 1) .. "([^,]*)")
  end
  return values
end

describe("graze sweep --random #unsanitized", function()
  it("draws within the ranges, and says that it is no proof", function()
    local folder <close> = suites.folder()
    expect(0, folder, DRAWS .. "--csv a.csv --svg a.svg")
    local csv, collisions = folder:read("a.csv"), 0
    for i, speed in ipairs(column(csv, 1)) do
      local collides = 4 * speed >= tonumber(column(csv, 2)[i])
      assert(tonumber(speed) >= 0.3 and tonumber(speed) <= 0.7)
      assert.equal(tostring(collides), column(csv, 3)[i])
      collisions = collisions + (collides and 1 or 0)
    end
    assert(#column(csv, 1) == 12 and collisions > 0 and collisions < 12)
    assert.equal(12, #xml.all(xml.parse(folder:read("a.svg")), "title") - 1)
    contains(expect(0, folder, "graze sweep drop.lua --set speed=0.1~0.2 --random 3"), "no proof")
  end)

  it("depends on the seed, and not on the jobs, the shards or the order of the flags", function()
    local folder <close> = suites.folder()
    local whole = expect(0, folder, DRAWS .. "--seed 5 --jobs 1 --csv -")
    assert.equal(whole, expect(0, folder, DRAWS .. "--seed 5 --jobs 3 --csv -"))
    assert.not_equal(whole, expect(0, folder, DRAWS .. "--seed 6 --csv -"))
    expect(0, folder,
      "for i in 1 2; do " .. DRAWS .. "--seed 5 --shard $i/2 --results $i.json; done")
    assert.equal(whole, expect(0, folder, "graze merge 2.json 1.json --csv -"))
    assert.same(column(whole, 1), column(expect(0, folder, "graze sweep drop.lua "
      .. "--set height=2,2.1 --set speed=0.3~0.7 --random 12 --seed 5 --csv -"), 2))
    expect(0, folder, DRAWS .. "--seed 6 --shard 1/2 --results 1.json")
    expect(2, folder, "graze merge 1.json 2.json")
  end)

  it("spreads its draws evenly, and each parameter's on their own", function()
    local axes = { { name = "a", low = 0, high = 4 }, { name = "b", low = 0, high = 4 } }
    local cells = {}
    for run = 1, 1600 do
      local values = require("graze.sweep.draws").values(axes, 0, run)
      local cell = math.floor(tonumber(values[1])) * 4 + math.floor(tonumber(values[2])) + 1
      cells[cell] = (cells[cell] or 0) + 1
    end
    for cell = 1, 16 do
      assert.near(100, cells[cell], 35)
    end
  end)

  it("refuses flags that do not go together", function()
    local folder <close> = suites.folder()
    for words, message in pairs {
      ["--set speed=1~2"] = "--random", ["--set speed=1 --random 3"] = "needs a tolerance",
      ["--set speed=1,2 --worst"] = "--worst needs --random",
      ["--set speed=1~x --random 3"] = "1~x",
      ["--set speed=1,2 --seed 1"] = "--seed needs", ["--set speed=1~2 --random 0"] = "from 1 to",
      ["--set speed=1~2 --random 3 --bisect"] = "--bisect is for a grid",
      ["--set speed=1~2 --random 3 --keep-clear 0"] = "--keep-clear takes",
      ["--set sped=1~2 --random 3"] = '"speed"',
    } do
      contains(expect(2, folder, "graze sweep drop.lua " .. words), message)
    end
  end)
end)

describe("graze sweep --worst", function()
  it("finds a closed form over six parameters to 1%, in under 300 runs #unsanitized", function()
    local folder <close> = suites.folder { ["s.lua"] = CELL }
    for seed = 1, 2 do
      local output = expect(0, folder,
        ("graze sweep s.lua %s --random 30 --worst --seed %d"):format(SIX, seed))
      assert.near(WORST, tonumber(output:match("least clearance: (%S+),")), WORST / 100)
      assert(tonumber(output:match("(%d+) in all")) < 300, output)
      contains(output, "between block and bar", "This is a search, and no proof")
    end
  end)

  it("runs alike with any jobs, and gives a command that repeats its worst run", function()
    local folder <close> = suites.folder { ["s.lua"] = CELL }
    local command = "graze sweep s.lua --set wall=1.1~1.2 --set y=-0.2~0.3 --random 4 --worst "
    local output = expect(0, folder, command .. "--jobs 1 --csv a.csv")
    assert.equal(folder:read("a.csv"), expect(0, folder, command .. "--jobs 3 --csv -"))
    local flags = output:match("see it with: graze run (.-) %-%-view")
    contains(expect(0, folder, "graze clearance " .. flags), output:match("clearance: (%S+),"))
  end)

  it("fails --keep-clear where the draws alone pass, also in shards", function()
    local folder <close> = suites.folder { ["s.lua"] = CELL }
    local command = "graze sweep s.lua --set wall=1.1~1.2 --random 4 --keep-clear 0.0951 "
    contains(expect(0, folder, command), "no run came nearer than 0.0951", "a sample, and no proof")
    contains(expect(1, folder, command .. "--worst"), "came nearer than 0.0951", "0.09501")
    expect(1, folder,
      "for i in 1 2; do " .. command .. "--worst --shard $i/2 --results $i.json; done")
    contains(expect(1, folder, "graze merge 1.json 2.json"), "least clearance: 0.09501")
    contains(expect(1, folder, "graze sweep s.lua --set wall=1,1.2 --keep-clear 0.01"),
      "1 run came")
  end)
end)

describe("the shard results of version 1", function()
  it("still merge", function()
    local folder <close> = suites.folder()
    local merged = expect(0, folder,
      "graze merge --csv - " .. shell.quote(shell.source) .. "/tests/fixtures/shards/sweep_*.json")
    assert.same({ "0.2", "0.4", "0.6", "0.8", "0.49998", "0.5" }, column(merged, 1))
    assert.same({ "false", "false", "true", "true", "false", "true" }, column(merged, 2))
  end)
end)

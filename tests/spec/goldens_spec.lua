local files = require "graze.util.files"
local shell = require "support.shell"
local suites = require "support.suites"

local expect, contains = suites.expect, suites.contains

local LANDS = [[
  it("lands", function() assert.matches_golden(drop(tonumber(os.getenv("SPEED")))) end)
]]
local GOLDEN = "goldens/a.lands.jsonl"

local function recorded(contents)
  local folder = suites.folder(contents or { ["a_spec.lua"] = LANDS })
  expect(0, folder, "graze test --update")
  return folder
end

local function stored(folder)
  return files.list(folder:file("goldens")) or {}
end

describe("a golden #unsanitized", function()
  it("fails while it is missing, and only --update writes it", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = LANDS }
    contains(expect(1, folder, "graze test"),
      "to match the golden " .. GOLDEN .. ",\n   but it is missing",
      "graze test a_spec.lua --update")
    assert.is_nil(files.kind(folder:file("goldens")))
    contains(expect(0, folder, "graze test --update"), "Wrote 1 golden:\n  " .. GOLDEN)
    contains(folder:read(GOLDEN), '\n{"type":"enter","step":20,"time":2,"a":"floor","b":"crate"}\n')
    expect(0, folder, "graze test")
  end)

  it("shows the first divergence, the changed parameter, the actual log and the scene", function()
    local folder <close> = recorded()
    local before = folder:read(GOLDEN)
    contains(expect(1, folder, "SPEED=4 graze test"),
      "but they differ, first at 0.5 s (1 event missing, 1 extra)",
      "+ 0.5 s       step 5     enter  floor, crate\n"
        .. "     - 2 s         step 20    enter  floor, crate",
      "the parameter speed changed from 1 to 4", "the actual log is in graze-actual/a.lands.jsonl",
      "see it with: graze run drop.lua --set speed=4 --view --at 0.5\n")
    assert.equal(before, folder:read(GOLDEN))
    expect(0, folder, "graze run drop.lua --set speed=4 --log run.jsonl")
    assert.equal(folder:read("run.jsonl"), folder:read("graze-actual/a.lands.jsonl"))
    expect(0, folder, "graze test")
    assert.is_nil(folder:read("graze-actual/a.lands.jsonl"))
  end)

  it("says that an asset changed, or that nothing but the script can have", function()
    local plate = "v -9 -9 %d\nv 9 -9 %d\nv 0 9 %d\nf 1 2 3\n"
    local scene = suites.DROP:gsub("graze.mesh.box%(10, 10, 1%)", 'graze.mesh.load("floor.obj")')
    local folder <close> = recorded {
      ["a_spec.lua"] = LANDS, ["drop.lua"] = scene, ["floor.obj"] = plate:format(0, 0, 0),
    }
    folder:write("drop.lua", (scene:gsub("%-0%.5", "0")))
    contains(expect(1, folder, "graze test"), "no parameter or asset changed")
    folder:write("floor.obj", plate:format(1, 1, 1))
    contains(expect(1, folder, "graze test"), "the asset floor.obj changed")
  end)

  it("is rewritten only if it differs, and CRLF or a BOM is no difference", function()
    local other = 'it("other", function() assert.matches_golden(drop(2), "other") end)'
    local folder <close> = recorded { ["a_spec.lua"] = LANDS .. other }
    local windows = "\xef\xbb\xbf" .. folder:read("goldens/other.jsonl"):gsub("\n", "\r\n")
    folder:write("goldens/other.jsonl", windows)
    expect(0, folder, "graze test")
    contains(expect(0, folder, "SPEED=4 graze test --update"), "Wrote 1 golden:\n  " .. GOLDEN)
    assert.equal(windows, folder:read("goldens/other.jsonl"))
    expect(0, folder, "SPEED=4 graze test")
  end)

  it("that is damaged fails, with its line, and --update mends it", function()
    local folder <close> = recorded()
    local whole = folder:read(GOLDEN)
    for _, damaged in ipairs { "", whole:match("^.-\n.-\n"), "<<<<<<< HEAD\n" .. whole } do
      folder:write(GOLDEN, damaged)
      contains(expect(1, folder, "graze test"), "but it is unreadable: " .. GOLDEN)
    end
    expect(0, folder, "graze test --update")
    assert.equal(whole, folder:read(GOLDEN))
  end)

  it("is named after its spec, so that no two names become one", function()
    local folder <close> = recorded { ["a_spec.lua"] = [[
      local names = { "x > 1", "x < 1", "X > 1", "../../up", "落下", ("long "):rep(99) }
      for speed, name in ipairs(names) do
        it(name, function() assert.matches_golden(drop(speed)) end)
      end
      describe("the crate", function()
        it("twice", function() assert.matches_golden(drop(1)) assert.matches_golden(drop(2)) end)
      end)]] }
    assert.equal(8, #stored(folder))
    assert.truthy(folder:read("goldens/a.the-crate-twice.2.jsonl"))
    expect(0, folder, "graze test")
  end)

  it("refuses a name that leaves its folder", function()
    local folder <close> = suites.folder {
      ["a_spec.lua"] = 'it("a", function() assert.matches_golden(drop(), "../drop") end)',
    }
    contains(expect(1, folder, "graze test --update"),
      "a_spec.lua:1: a golden's name must be a file name")
  end)

  it("that two specs claim fails both, in any worker, and is not written", function()
    local folder <close> = suites.folder {
      ["a_spec.lua"] = 'it("a", function() assert.matches_golden(drop(), "shared") end)',
      ["b_spec.lua"] = 'it("b", function() assert.matches_golden(drop(), "Shared") end)',
      ["c_spec.lua"] = LANDS .. LANDS,
    }
    contains(expect(1, folder, "graze test --update --jobs 2"), "0 passed, 4 failed",
      ': "a" (a_spec.lua:1) and "b" (b_spec.lua:1)',
        "two specs claim the golden goldens/c.lands.jsonl")
    assert.same({}, stored(folder))
  end)

  it("is not updated to a log that changes within the run", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = [[
      it("a", function() for speed = 1, 2 do assert.matches_golden(drop(speed), "a") end end)
      it("b", function()
        local again = os.remove("mark") or not io.open("mark", "w")
        assert.matches_golden(drop(again and 1 or 2))
      end)]] }
    contains(expect(1, folder, "graze test --update --jobs 1 -- --repeat=2"), "0 passed, 4 failed",
      "the log for goldens/a.b.jsonl was not the same each time")
  end)

  it("can be required to differ, which never writes and needs it to be there", function()
    local folder <close> = recorded()
    folder:write("b_spec.lua", suites.HEADER .. [[
      it("differs", function() assert.is_not.matches_golden(drop(2), "a.lands") end)
      it("same", function() assert.is_not.matches_golden(drop(1), "a.lands") end)
      it("missing", function() assert.is_not.matches_golden(drop(1), "nothing") end)]])
    expect(1, folder, "graze test --update --junit j.xml")
    local statuses, messages = suites.cases(folder:read("j.xml"))
    assert.same({ lands = "passed", differs = "passed", same = "failure", missing = "error" },
      statuses)
    contains(messages.same,
      "expected the log not to match the golden " .. GOLDEN .. ",\nbut it does")
    contains(messages.missing, "cannot decide this: there is no golden goldens/nothing.jsonl")
    assert.same({ "a.lands.jsonl" }, stored(folder))
  end)

  it("is listed as an orphan, but not after part of a suite has run", function()
    local folder <close> = recorded { ["a_spec.lua"] = LANDS, ["b_spec.lua"] = LANDS }
    folder:write("goldens/old.jsonl", "")
    folder:write("gone/goldens/older.jsonl", "")
    contains(expect(0, folder, "graze test --update"),
      "Orphan goldens, which no spec uses:\n  goldens/old.jsonl\n  gone/goldens/older.jsonl\n\n")
    for _, part in ipairs { "--filter lands", "--shard 1/2", "a_spec.lua", "-- --filter-out=x" } do
      assert.not_matches("old", (expect(0, folder, "graze test " .. part):gsub("[Gg]old", "")))
    end
    assert.equal("", folder:read("goldens/old.jsonl"))
    folder:write("a_spec.lua", 'pending("lands")')
    contains(expect(0, folder, "graze test"), "stopped short of them:\n  goldens/old.jsonl\n\n")
  end)

  it("of version 1 still matches", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = LANDS }
    local fixture = assert(files.read(shell.source .. "/tests/fixtures/version_1.golden.jsonl"))
    folder:write(GOLDEN, fixture)
    expect(0, folder, "graze test")
    expect(1, folder, "SPEED=2 graze test")
  end)

  describe("stays whole when --update meets", function()
    local function survives(status, spec, line)
      local folder <close> = recorded()
      local before = folder:read(GOLDEN)
      folder:write("a_spec.lua", suites.HEADER .. LANDS .. spec)
      local output = expect(status, folder, "export SPEED=4; " .. line)
      assert.equal(before, folder:read(GOLDEN))
      assert.same({ "a.lands.jsonl" }, stored(folder))
      return output
    end

    it("a full disk", function()
      local line = "(ulimit -f 0; graze test --update 2>&1; echo status $?) | cat"
      contains(survives(0, "", line), "cannot write the golden " .. GOLDEN, "0 passed", "status 1")
    end)

    it("a closed pipe", function()
      local spec = 'it("waits", function() while not io.open("closed") do end end)'
      survives(0, spec, "graze test --update | { exec <&-; touch closed; }")
    end)

    for signal, status in pairs { INT = 130, KILL = 137 } do
      it("SIG" .. signal, function()
        local spec = ('it("x", function() os.execute("kill -%s $RUNNER") repeat until false end)')
          :format(signal)
        survives(status, spec, "env --default-signal sh -c 'RUNNER=$$ exec graze test --update'")
      end)
    end
  end)
end)

describe("plain busted", function()
  it("has the assertions and the goldens of graze test, in every file", function()
    local collides = 'it("hits", function() assert.collides(drop(), "crate", "floor") end)'
    local folder <close> = recorded { ["a_spec.lua"] = LANDS .. collides, ["b_spec.lua"] = LANDS }
    local busted = suites.PLAIN_BUSTED
    contains(expect(0, folder, busted .. " --repeat=2 ."), "3 successes / 0 failures / 0 errors")
    contains(expect(1, folder, "SPEED=4 " .. busted .. " ."), "1 success / 2 failures / 0 errors",
      "goldens/b.lands.jsonl", "graze run drop.lua --set speed=4 --view --at 0.5")
    folder:write("b_spec.lua",
      suites.HEADER .. 'it("b", function() assert.matches_golden(drop(), "a.lands") end)')
    contains(expect(1, folder, busted .. " ."),
      'two specs claim the golden ' .. GOLDEN .. ': "lands" and "b"')
  end)
end)

describe("graze diff", function()
  local folder

  lazy_setup(function()
    folder = suites.folder()
    folder:write("swapped.lua",
      (suites.DROP:gsub('(world:spawn { name = "floor".-\n)(.*)(world:on)', "%2%1%3")))
    expect(0, folder, "graze run drop.lua --log a && graze run drop.lua --set speed=4 --log b && "
      .. "graze run drop.lua --set speed=1.01 --log c && graze run swapped.lua --log d")
  end)

  lazy_teardown(function()
    folder:remove()
  end)

  it("shows the first divergence and what changed, with status 1", function()
    assert.equal("The logs differ, first at 0.5 s (1 event missing, 1 extra).\n--- a\n+++ b\n"
      .. "+ 0.5 s       step 5     enter  floor, crate\n"
      .. "- 2 s         step 20    enter  floor, crate\n"
      .. "The parameter speed changed from 1 to 4.\n", expect(1, folder, "graze diff a b"))
  end)

  it("goes by types, pairs and times, unless it is to be exact", function()
    contains(expect(0, folder, "graze diff a c"), "The logs match, in 1 event.", "from 1 to 1.01")
    expect(0, folder, "graze diff a d")
    contains(expect(1, folder, "graze diff a c --exact"), "first in line 1")
    expect(0, folder, "graze diff a a --exact")
  end)

  it("gives context in a long log", function()
    folder:write("bounce.lua", [[
      local graze = require "graze"
      local world = graze.world { rate = 1, duration = 99, continuous = false }
      local cube = graze.mesh.box(1, 1, 1)
      local skipped = graze.param("skipped", -1)
      world:spawn { name = "a", mesh = cube }
      world:spawn { name = "b", mesh = cube,
        motion = function(t) return { (t % 2 == 1 or t == skipped) and 5 or 0.5, 0, 0 } end }
      return world]])
    expect(0, folder, "graze run bounce.lua --log e")
    expect(0, folder, "graze run bounce.lua --set skipped=50 --log f")
    local output = expect(1, folder, "graze diff e f")
    contains(output, "(2 events missing, 0 extra)", "(47 equal events before)\n  47 s", "\n- 50 s",
      "(30 more)")
    contains(expect(1, folder, "graze diff e f --all"), "\n  99 s")
  end)

  it("refuses what is not a whole log, with status 2", function()
    contains(expect(2, folder, "graze diff a missing"), "cannot open missing")
    contains(expect(2, folder, "graze diff drop.lua a"), "drop.lua:1: not a graze log")
    contains(expect(2, folder, "head -n 2 a >cut; graze diff a cut"), "cut off")
  end)
end)

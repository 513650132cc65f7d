local examples = require "support.examples"
local files = require "graze.util.files"
local shell = require "support.shell"
local suites = require "support.suites"

local expect, contains = suites.expect, suites.contains

-- Each spec notes that it ran. `pairs` registers them in another order in every process.
local MARKING = [[
  local names = {}
  for i = %d, %d do names["spec " .. i] = i end
  for group in pairs { odd = true, even = true } do
    describe(group, function()
      for name, i in pairs(names) do
        if (i %% 2 == 1) == (group == "odd") then
          it(name, function() assert(io.open("ran", "a")):write(i, "\n"):close() end)
        end
      end
    end)
  end]]

-- 400 specs, in files of very different sizes.
local function generated()
  local contents, first = {}, 1
  for file, size in ipairs { 1, 230, 9, 60, 25, 26, 49 } do
    contents[("part%d_spec.lua"):format(file)] = MARKING:format(first, first + size - 1)
    first = first + size
  end
  return suites.folder(contents)
end

local function assert_each_ran_once(folder)
  expect(0, folder, "seq 400 >all; sort -n ran | cmp - all && rm ran")
end

describe("the shards of a suite #unsanitized", function()
  it("run each of 400 specs exactly once, in equal parts, and merge", function()
    local folder <close> = generated()
    for index = 1, 4 do
      local line = ("graze test --shard %d/4 --jobs %d --results r/%d.json"):format(index, index,
        index)
      contains(expect(0, folder, line), "100 passed, 0 failed")
    end
    assert_each_ran_once(folder)
    contains(expect(0, folder, "graze merge r/*.json --junit j.xml"), "400 passed, 0 failed")
    local count = 0
    for _, status in pairs((suites.cases(folder:read("j.xml")))) do
      count = count + (status == "passed" and 1 or 0)
    end
    assert.equal(400, count)
    contains(expect(0, folder, "graze test --jobs 2"), "400 passed, 0 failed")
    assert_each_ran_once(folder)
  end)

  it("run under the manual's recipe for GNU parallel", function()
    local folder <close> = generated()
    local page, recipe = assert(files.read(shell.source .. "/docs/testing.md")), nil
    for _, block in ipairs(examples.blocks(page)) do
      recipe = recipe or block.text:match("^%$ (parallel .-\n)%$ graze merge")
    end
    expect(0, folder, "export PARALLEL_HOME=$PWD; ln -s . suite; " .. recipe)
    assert_each_ran_once(folder)
    contains(expect(0, folder, "graze merge results/*.json"), "400 passed, 0 failed")
  end)

  it("keep a #serial block together, and may be empty", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = [[
      describe("story #serial", function()
        local count = 0
        for i = 1, 30 do
          it("step " .. i, function() count = count + 1 assert.equal(i, count) end)
        end
      end)]] }
    contains(expect(0, folder, "graze test --shard 1/2 --jobs 2"), "30 passed")
    contains(expect(0, folder, "graze test --shard 2/2"), "0 passed, 0 failed")
  end)

  it("run a spec that exists only after a setup, and report a broken file, once each", function()
    local folder <close> = suites.folder { ["b_spec.lua"] = "it(", ["a_spec.lua"] = [[
      local cases = {}
      setup(function() cases = { "late" } end)
      it("x", function() end) it("y", function() end) it("z", function() end)
      describe("made", function()
        for _, case in ipairs(cases) do it(case, function() end) end
      end)]] }
    folder:run("for i in 1 2 3 4; do graze test --shard $i/4 --results $i.json; done")
    contains(expect(1, folder, "graze merge ?.json"), "4 passed, 1 failed in")
  end)

  it("fail a spec whose name is not the same every time", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = [[
      local again = io.open("loaded") or not io.open("loaded", "w")
      it("a", function() end) it(again and "c" or "b", function() end)]] }
    contains(expect(1, folder, "graze test --shard 2/2"),
      "a spec's name must be the same every time")
  end)

  it("show, once merged, a golden that two of them claim, and the orphans", function()
    local spec = 'it("a", function() assert.matches_golden(drop(), "one") end)'
    local folder <close> = suites.folder { ["a_spec.lua"] = spec, ["b_spec.lua"] = spec }
    folder:write("goldens/old.jsonl", "")
    expect(0, folder, "graze test --update --shard 1/2 --results 1.json")
    expect(0, folder, "graze test --update --shard 2/2 --results 2.json")
    contains(expect(1, folder, "graze merge 1.json 2.json --report r"),
      "two specs claim the golden goldens/one.jsonl", "goldens/old.jsonl")
    contains(folder:read("r/index.html"), "0 passed, 2 failed")
  end)
end)

describe("graze merge", function()
  it("refuses shards that are missing, doubled, damaged or foreign", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = 'it("a", function() end)' }
    expect(0, folder, [[
      for i in 1 2 3; do graze test --shard $i/3 --results $i; done
      graze test --shard 2/2 --results half
      graze sweep drop.lua --set speed=1 --shard 3/3 --results sweep
      head -c 150 3 >cut; sed 's/$/\r/' 3 >crlf
      echo 'it("b", function() end)' >b_spec.lua; graze test --shard 3/3 --results changed]])
    for names, message in pairs {
      ["1 3"] = "missing shard 2/3", ["2"] = "missing shards 1/3, 3/3",
      ["1 2 2 3"] = "2 and 2 are both shard 2/3",
      ["1 half"] = "1 is one of 3 shards, but half one of 2",
      ["1 2 cut"] = "cut is cut off or damaged", ["1 2 changed"] = "from different suites",
      ["1 2 sweep"] = "from different suites", ["1 2 drop.lua"] = "not a file that --results wrote",
      ["1 2 none"] = "cannot read none", ["1 2 3 --csv x"] = "--csv is not for",
    } do
      folder:write("j.xml", "stale")
      contains(expect(2, folder, "graze merge --junit j.xml " .. names), message)
      assert.is_nil(folder:read("j.xml"))
    end
    contains(expect(0, folder, "graze merge crlf 2 1"), "1 passed")
  end)
end)

local files = require "graze.util.files"
local json = require "graze.util.json"
local shell = require "support.shell"
local suites = require "support.suites"
local xml = require "support.xml"

local expect, contains = suites.expect, suites.contains

local PASSES = 'it("passes", function() end)\n'

-- Runs one spec file, and returns each case's status and message.
local function outcome(status, source, flags)
  local folder <close> = suites.folder { ["a_spec.lua"] = source }
  expect(status, folder, "graze test --junit j.xml " .. (flags or ""))
  return suites.cases(folder:read("j.xml"))
end

describe("graze test", function()
  it("finds specs below the folder, once each, and none that are hidden", function()
    local folder <close> = suites.folder {
      ["a_spec.lua"] = PASSES, ["-odd, name/b_spec.lua"] = PASSES, [".git/c_spec.lua"] = "error()",
    }
    contains(expect(0, folder, "ln -s . loop; graze test . a_spec.lua"), "2 passed, 0 failed")
    assert.equal("-odd, name/b_spec.lua:1: passes\na_spec.lua:1: passes\n",
      expect(0, folder, "graze test --list"))
  end)

  it("draws a progress bar on a terminal, and takes it away", function()
    local folder <close> = suites.folder {
      ["a_spec.lua"] = 'it("waits", function() os.execute("sleep 0.5") end)',
    }
    local out = expect(0, folder, "TERM=xterm script -qec 'graze test' /dev/null")
    assert.matches("\r%[%-+%] +0%%  0/1 files  1 specs, 0 failed.*\r\27%[K.*1 passed", out)
  end)

  it("reports failures, errors, pending specs and what they printed", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = [[
      it("talks", function() print("hello") end)
      it("is late", function() print("why") assert.collides(drop(0.8), "crate", "floor", {
        at = 2 }) end)
      it("breaks", function() error({ code = 7 }) end)
      pending("waits")]] }
    contains(expect(1, folder, "graze test --junit out/j.xml"),
      "ok      talks\n          | hello\n",
      "1) is late (a_spec.lua:2)\n   a_spec.lua:2: expected", "but they collided at 2.5 s",
      "see it with: graze run drop.lua --set speed=0.8 --view --at 2.5\n   It printed:\n   | why\n",
      "code = 7", "1 passed, 2 failed, 1 pending in ")
    assert.same({ talks = "passed", ["is late"] = "failure", breaks = "error", waits = "skipped" },
      (suites.cases(folder:read("out/j.xml"))))
    local totals = xml.parse(folder:read("out/j.xml")).attr
    assert.same({ "4", "1", "1", "1" },
      { totals.tests, totals.failures, totals.errors, totals.skipped })
  end)

  it("gives a command that repeats a failure's run, whatever its parameters hold", function()
    local scene = suites.DROP:gsub("return world",
      'graze.param("note", "") graze.param("at", { 0, 0 }) %0')
    local spec = [[
      it("a", function()
        local params = { speed = 1 / 3, note = "$(touch x) 'a' b", at = { 1, 0.1 } }
        local log = graze.load("drop.lua", params):run { to = 7 }
        log:save("spec.jsonl")
        assert.no_collisions(log)
      end)]]
    local folder <close> = suites.folder { ["it's/drop.lua"] = scene, ["it's/a_spec.lua"] = spec }
    local command = expect(1, folder, "graze test"):match("see it with: ([^\n]*) %-%-view %-%-at 6")
    expect(0, folder, command .. " --log run.jsonl")
    assert.equal(assert(folder:read("spec.jsonl")), folder:read("run.jsonl"))
  end)

  it("treats finding nothing as an error", function()
    local folder <close> = suites.folder { ["some/a_spec.lua"] = PASSES, ["none/b_spec.lua"] = "" }
    folder:write("empty/notes.txt", "")
    for _, words in ipairs {
      "empty", "none", "drop.lua", "some --filter p.sses", "some -- --tags=x", "none --shard 1/2",
    } do
      contains(expect(2, folder, "graze test " .. words), "no specs found")
    end
    contains(expect(2, folder, "graze test some soem"),
      'no such file or folder: soem (did you mean "some"?)')
  end)

  it("refuses bad flags, its own and busted's", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = PASSES }
    for words, message in pairs {
      ["--shard 3/2"] = "--shard takes I/N", ["--shard 0/2"] = "--shard takes I/N",
      ["--jobs 0"] = "--jobs takes", ["-- --nonsense"] = "busted: error",
      ["-- -o TAP"] = "has its own output", ["--junit ."] = "it is a folder",
      ["--junit a_spec.lua"] = "will not write over a_spec.lua",
      ["--junit drop.lua/j.xml"] = "cannot write", ["--report drop.lua"] = "cannot write",
    } do
      contains(expect(2, folder, "graze test " .. words), message)
    end
  end)

  it("passes flags to busted, and reads its .busted file", function()
    local folder <close> = suites.folder {
      [".busted"] = 'return { default = { ROOT = { "in" }, helper = "helper.lua" } }',
      ["helper.lua"] = "HELPED = true", ["out_spec.lua"] = "error()",
      ["in/a_spec.lua"] = 'it("a (1) #slow", function() assert(HELPED) end) it("b", error) '
        .. PASSES,
    }
    contains(expect(0, folder, "graze test -- --tags=slow --repeat=3"), "3 passed")
    contains(expect(0, folder, "graze test --filter '(1)'"), "1 passed")
    contains(expect(1, folder, "graze test -- --no-keep-going"), "1 passed, 1 failed, 1 not run")
    contains(expect(1, folder, "graze test -- --shuffle --seed=5"), "2 passed, 1 failed",
      "--seed=5")
    contains(expect(1, folder, "echo 'error(\"no help\")' >helper.lua; graze test"), "no help",
      "0 passed")
  end)

  it("runs a short file as busted does: in order, with each hook once", function()
    outcome(0, [[
      local trail, cases = ""
      local function mark(letter) return function() trail = trail .. letter end end
      describe("outer", function()
        setup(function() mark("S")() cases = { "x", "y" } end)
        lazy_setup(mark("L")) before_each(mark("<")) after_each(mark(">")) teardown(mark("T"))
        it("z", mark("z"))
        describe("inner", function()
          for _, case in ipairs(cases) do it(case, mark(case)) end
        end)
      end)
      it("saw it all", function() assert.equal("SL<z><x><y>T", trail) end)]], "--jobs 2")
  end)

  it("keeps one file's globals from another", function()
    local spec = 'it("a", function() assert.is_nil(string.seen) string.seen = true end)'
    local folder <close> = suites.folder { ["a_spec.lua"] = spec, ["b_spec.lua"] = spec }
    expect(0, folder, "graze test --jobs 1")
  end)

  it("runs files at once, and the specs of a #parallel block", function()
    local meets = [[it("%s", function()
      io.open("%s", "w"):close()
      while not io.open("%s") do end
    end)]]
    local a, b = meets:format("a", "a", "b"), meets:format("b", "b", "a")
    local folder <close> = suites.folder { ["a_spec.lua"] = a, ["b_spec.lua"] = b }
    expect(0, folder, "graze test --jobs 2")
    outcome(0, 'describe("#parallel", function() ' .. a .. b .. " end)", "--jobs 2")
  end)

  describe("fails only the spec that", function()
    for what, case in pairs {
      ["calls os.exit"] = { "pcall(os.exit, 0)", "called os.exit(0)\n\ta_spec.lua:2" },
      ["is killed"] = { 'os.execute("kill -KILL $PPID")', "crashed: signal 9" },
      ["aborts"] = { 'os.execute("ulimit -c 0; kill -ABRT $PPID")', "crashed: signal 6" },
      ["is terminated"] = { 'os.execute("kill -TERM $PPID") while true do end', "by a signal" },
      ["overflows its stack"] = { "local function f() return f() + 1 end f()", "stack overflow" },
      ["hangs"] = { "while true do end", "timed out after 1 s (see --timeout)\n\ta_spec.lua:2" },
      ["hangs and floods its output"] = { 'while true do print(("x"):rep(999)) end', "timed out" },
      ["waits for a program that hangs"] = { 'os.execute("sleep 600")', "timed out" },
    } do
      local hangs = case[2]:find("timed out")
      it(what .. (hangs and " #unsanitized" or ""), function()
        local source = PASSES .. 'it("bad", function() ' .. case[1]
          .. ' end)\nit("next", function() end)'
        local statuses, messages = outcome(1, source, hangs and "--timeout 1")
        assert.same({ passes = "passed", bad = "error", next = "passed" }, statuses)
        contains(messages.bad, case[2])
      end)
    end
  end)

  it("blames a broken hook on its spec or block, and goes on", function()
    local source = {}
    for _, hook in ipairs { "setup", "lazy_setup", "before_each", "after_each", "teardown" } do
      for _, fault in ipairs { "error", "os.exit" } do
        local block = 'describe("%s %s", function() %s(function() %s() end) %s end)'
        source[#source + 1] = block:format(hook, fault, hook, fault, PASSES)
      end
    end
    local statuses = outcome(1,
      table.concat(source) .. 'describe("body", function() os.exit() end)' .. PASSES)
    for _, fault in ipairs { " error", " os.exit" } do
      for hook, expected in pairs {
        setup = { "error", "skipped" }, lazy_setup = { "error", "skipped" },
        teardown = { "error", "passed" },
        before_each = { nil, "error" }, after_each = { nil, "error" },
      } do
        assert.same(expected, { statuses[hook .. fault], statuses[hook .. fault .. " passes"] },
          hook .. fault)
      end
    end
    assert.same({ "error", "passed" }, { statuses.body, statuses.passes })
  end)

  it("gives up on a spec that crashes under a new name each time", function()
    local spec = 'it(io.open("/proc/self/stat"):read("n") .. "", function() os.exit() end)'
    local statuses = outcome(1, spec .. PASSES)
    assert.equal("skipped", statuses.passes)
  end)

  it("fails a file that doesn't load, and runs the others", function()
    local folder <close> = suites.folder {
      ["a_spec.lua"] = "it(", ["b_spec.lua"] = PASSES .. "os.exit(0)", ["c_spec.lua"] = PASSES,
    }
    contains(expect(1, folder, "graze test"), "a_spec.lua:1: unexpected symbol",
      "1 passed, 2 failed")
  end)

  it("is not fooled or held up by what a spec does to its input and output", function()
    local statuses = outcome(0, [[
      it("reads", function() assert.is_nil(io.read()) end)
      it("prints", function() io.write("\0graze\nok 1\n", ("\0"):rep(200000)) end)
      it("leaves a program running", function() os.execute("sleep 600 &") end)]])
    assert.equal("passed", statuses.prints)
  end)

  it("leaves no worker behind when it is killed", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = [[
      it("a", function()
        os.execute("echo $PPID >worker; kill -KILL $RUNNER")
        while true do end
      end)]] }
    folder:write("j.xml", "stale")
    expect(137, folder, "sh -c 'RUNNER=$$ exec graze test --timeout 0 --junit j.xml'")
    expect(0, folder, [[timeout 20 sh -c '
      while grep -qs "^State:.[RSD]" /proc/$(cat worker)/status; do sleep 0.01; done']])
    assert.is_nil(folder:read("j.xml"))
  end)

  it("writes valid JUnit and HTML whatever the names and messages hold", function()
    local folder <close> = suites.folder { ['<a href="&">_spec.lua'] = [[
      local nasty = "<script>&\"']] .. "]]" .. [[>\0\1\27\xff\xef\xbf\xbe é\n"
      it(nasty, function() print(nasty) error(nasty) end)]] }
    local output = expect(1, folder, "graze test --junit j.xml --report r")
    assert.not_matches("\27", output)
    local name = "<script>&\"']]>\\x00\\x01\\x1b\\xff\\xef\\xbf\\xbe é\n"
    assert.same({ [name] = "error" }, (suites.cases(folder:read("j.xml"))))
    local page = xml.parse(folder:read("r/index.html"))
    assert.same({}, xml.all(page, "script"))
    assert.equal(name, xml.text(xml.all(page, "h3")[1]))
  end)

  it("reports each failure's message, timeline, golden diff and picture #unsanitized", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = PASSES .. [[
      local speed = tonumber(os.getenv("SPEED"))
      it("golden", function() assert.matches_golden(drop(speed)) end)
      it("count", function() assert.equal(2, drop(speed):first("crate", "floor").time) end)]] }
    expect(0, folder, "graze test --update")
    contains(expect(1, folder, "SPEED=4 graze test --report r"), "Report: r/index.html")
    local sections = xml.all(xml.parse(folder:read("r/index.html")), "section")
    assert.equal(2, #sections)
    contains(xml.text(sections[1]), "the parameter speed changed from 1 to 4",
      "contact golden: 2 s to 4 s")
    contains(xml.text(xml.all(sections[1], "del")[1]), "- 2 s")
    contains(xml.text(xml.all(sections[1], "ins")[1]), "+ 0.5 s")
    for _, section in ipairs(sections) do
      contains(xml.text(xml.all(section, "svg")[1]), "floor, crate", "contact: 0.5 s to 4 s")
      assert.matches("^\x89PNG", folder:read("r/" .. xml.all(section, "img")[1].attr.src))
    end
    expect(0, folder, "graze test --report r")
    assert.same({ "index.html" }, files.list(folder:file("r")))
  end)

  it("tells a zone and an allowed contact from a near approach in a timeline", function()
    local folder <close> = suites.folder { ["a_spec.lua"] = [[
      local graze = require "graze"; require "graze.busted"
      it("holds", function()
        local world, cube = graze.world { duration = 2 }, graze.mesh.box(1, 1, 1)
        world:spawn { name = "a", mesh = cube, position = { 0, 0, 1 } }
        world:spawn { name = "b", mesh = cube,
          motion = graze.motion.linear { velocity = { 1, 0, 0 } } }
        world:zone { name = "bay", mesh = cube, position = { 2.5, 0, 0 }, watch = "b" }
        world:allow("a", "b")
        assert.touches(world:run(), "a", "b")
      end)]] }
    expect(1, folder, "graze test --report r")
    contains(folder:read("r/index.html"), "allowed: 0 s to 1", "allowed contact", "zone: 1.5",
      "in the zone")
  end)
end)

describe("graze init", function()
  it("writes a suite that passes, with completion, and overwrites nothing", function()
    local folder <close> = shell.folder()
    expect(0, folder, "graze init 'my suite'")
    contains(expect(0, folder, "cd 'my suite' && graze test"), "3 passed, 0 failed")
    local library = json.decode(folder:read("my suite/.luarc.json"))["workspace.library"]
    assert.equal("file", files.kind(library[1] .. "/graze/testing/assertions.d.lua"))
    folder:write("my suite/drop.lua", "mine")
    contains(expect(2, folder, "graze init 'my suite'"), "is already there")
    assert.equal("mine", folder:read("my suite/drop.lua"))
  end)
end)

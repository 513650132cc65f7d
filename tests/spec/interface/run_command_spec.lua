local graze = require "graze"
local shell = require "support.shell"

local DROP = shell.quote(shell.source .. "/scenes/drop.lua")

local function scene(body)
  return 'local graze = require "graze"\nlocal world = graze.world { duration = 1 }\n'
    .. body .. "\nreturn world"
end

local function run_scene(body, flags)
  local folder <close> = shell.folder { ["s.lua"] = scene(body) }
  return folder:run("graze run s.lua " .. (flags or ""))
end

describe("graze run", function()
  it("prints the events and a summary", function()
    local result = shell.run("graze run " .. DROP .. " --set speed=4")
    assert.same({ 0, "" }, { result.status, result.err })
    assert.matches("^   0.500000 s  enter  floor %+ crate  %d+ triangle pairs at %(.*, 0%)"
      .. "\n\ndrop.lua: 2 bodies, 241 steps, 4 s\n"
      .. "1 contact between 1 pair, 1 still touching\n$", result.out)
  end)

  it("takes --duration, --quiet and --stats", function()
    local out = shell.run("graze run " .. DROP .. " --duration 3 --quiet --stats").out
    assert.matches("^drop.lua: 2 bodies, 181 steps, 3 s\n", out)
    assert.matches("\nbuild +[%d.]+ +[%d.]+  trees_built 2\n", out)
  end)

  it("shortens a run with --duration, without changing the scenario", function()
    assert.matches("^1\ns.lua: 0 bodies, 31 steps",
      run_scene("print(world.duration)", "--duration 0.5").out)
  end)

  it("exits 1 for --fail-on-contact only if there was one", function()
    local result = shell.run("graze run " .. DROP .. " --fail-on-contact")
    assert.same({ 1, "graze: contact: floor + crate at 2 s\n" }, { result.status, result.err })
    assert.equal(0, shell.run("graze run " .. DROP .. " --fail-on-contact --duration 1").status)
  end)

  it("saves the log that graze.load gives, to a file or alone on standard output", function()
    local folder <close> = shell.folder()
    local expected = table.concat(graze.load("scenes/drop.lua", { speed = 3 }):run():lines(), "\n")
      .. "\n"
    folder:run("graze run " .. DROP .. " --set speed=3.0 --log log")
    assert.equal(expected, folder:read("log"))
    assert.equal(expected, folder:run("graze run " .. DROP .. " --set=speed=3 --log -").out)
  end)

  it("takes any mesh through --set, from the current folder", function()
    local folder <close> = shell.folder { ["my part.obj"] = "v 0 0 0\nv 9 0 1\nv 0 9 1\nf 1 2 3\n" }
    local pins = shell.quote(shell.source .. "/scenes/pins.lua")
    assert.equal(0,
      folder:run("graze run " .. pins .. " --set 'mesh=my part.obj' --log log").status)
    local log = graze.log.load(folder:file("log"))
    assert.equal("my part.obj", (next(log.assets)))
    assert.equal(45, #log:find { type = "enter", a = "model" })
  end)

  it("keeps a name's control bytes off the terminal", function()
    local out = run_scene [[for _, name in ipairs { "a\27[2J", "b\n" } do
      world:spawn { name = name, mesh = graze.mesh.box(1, 1, 1) } end]].out
    assert.matches("a\\x1b[2J + b\\x0a", out, 1, true)
  end)

  for flags, message in pairs {
    ["--set sped=1"] = 'has no parameter "sped" (did you mean "speed"?)',
    ["--set speed=fast"] = 'the parameter "speed" must be a finite number, not "fast"',
    ["--set speed"] = "--set takes NAME=VALUE",
    ["--set speed=1 --set speed=2"] = 'gives "speed" twice',
    ["--threads 9999"] = "--threads takes",
    ["--duration -1"] = "--duration takes",
    ["--log no/such/log"] = "there is no folder no/such",
    ["--log ."] = "is a folder",
  } do
    it("refuses " .. flags .. " before it runs", function()
      local result = shell.run("graze run " .. DROP .. " " .. flags)
      assert.same({ 2, "" }, { result.status, result.out })
      assert.matches(message, result.err, 1, true)
    end)
  end

  it("refuses a missing scene, one without an end, and a log over the scene", function()
    local folder <close> = shell.folder { ["endless.lua"] = [[local graze = require "graze"
      return graze.world():spawn({ motion = graze.motion.spin { speed = 1 } }).world]] }
    for line, message in pairs {
      ["endles.lua"] = '(did you mean "endless.lua"?)', ["endless.lua"] = "or pass --duration",
      ["endless.lua --duration 1 --log ./endless.lua"] = "over the scenario",
    } do
      local result = folder:run("graze run " .. line)
      assert.equal(2, result.status)
      assert.matches(message, result.err, 1, true)
    end
  end)

  for place, use in pairs {
    ["the scenario"] = "outer()",
    ["a handler"] = "world:on('step', outer)",
    ["an action"] = "world:at(0.5, outer)",
    ["a script"] = "world:script(outer)",
    ["a motion"] = "world:spawn { motion = outer }",
  } do
    local function with(statement)
      return ("local function inner() %s end\nlocal function outer() inner() end\n%s")
        :format(statement, use)
    end

    it("shows an error in " .. place .. " with its file, line and traceback", function()
      local result = run_scene(with "error('boom')")
      assert.equal(2, result.status)
      assert.matches("^graze: s.lua:3: boom\nstack traceback:\n"
        .. "\ts.lua:3: in [^\n]*'inner'\n\ts.lua:4: ", result.err)
    end)

    it("times out in an endless loop in " .. place .. ", and says where #endless", function()
      local result = run_scene(with "while true do pcall(error) end", "--timeout 0.3")
      assert.equal(2, result.status)
      assert.matches("^graze: timed out after 0.3 s\nstack traceback:\n\ts.lua:3: ", result.err)
    end)
  end

  it("fails for a selector that matched nothing, at its line", function()
    local result = run_scene("world:ignore('a', 'b')")
    assert.equal(2, result.status)
    assert.matches("^graze: s.lua:3: world:ignore: ", result.err)
  end)

  it("draws a progress bar on a terminal, and takes it away", function()
    local folder <close> = shell.folder {
      ["s.lua"] = scene "world:at(0.5, function() os.execute('sleep 0.5') end)",
    }
    local out = folder:run("TERM=xterm script -qec 'graze run s.lua' /dev/null").out
    assert.matches("\r%[#+%-+%] +5%d%%  32/61 steps.*\r\27%[K.*61 steps", out)
  end)
end)

describe("an earlier log stays whole after", function()
  local function check(body, line, status)
    local folder <close> = shell.folder { ["s.lua"] = scene(body), log = "earlier" }
    local result = folder:run(line)
    assert.equal(status, result.status)
    assert.same({ "earlier", "log\ns.lua\n" }, { folder:read("log"), folder:run("ls -A").out })
    return result
  end
  local CROWD = "for _ = 1, 40 do world:spawn { mesh = graze.mesh.box(1, 1, 1) } end"

  it("an error", function()
    check("world:at(1, error)", "graze run s.lua --log log", 2)
  end)

  for signal, status in pairs { INT = 130, KILL = 137 } do
    it("SIG" .. signal .. " #endless", function()
      local body = "world:at(1, function() io.popen('kill -%s $PPID') while true do end end)"
      check(body:format(signal), "env --default-signal graze run s.lua --log log", status)
    end)
  end

  it("a disk that fills up", function()
    local result = check(CROWD, "ulimit -f 8; graze run s.lua --quiet --log log", 2)
    assert.matches("cannot save the log: log: ", result.err)
  end)

  it("a closed pipe, and one sent down that pipe reads as cut off", function()
    local result = check(CROWD, "graze run s.lua --quiet --log - | head -n 50", 0)
    assert.matches("cut off", select(2, pcall(graze.log.parse, result.out)))
  end)
end)

-- label: threads
local shell = require "support.shell"

local function script(source, line)
  local folder <close> = shell.folder { ["s.lua"] = source }
  return folder:run(line or "graze lua s.lua")
end

describe("the program", function()
  it("prints its version and its help", function()
    assert.matches("^graze %d+%.%d+%.%d+\n$", shell.run("graze --version").out)
    local result = shell.run("graze --help")
    assert.equal(0, result.status)
    assert.matches("\n   lua +run a plain Lua script", result.out)
    assert.matches("--timeout S", shell.run("graze lua --help").out, 1, true)
  end)

  for line, message in pairs {
    ["graze"] = "Usage: graze COMMAND",
    ["graze lau"] = 'unknown command "lau" (did you mean "lua"?)',
    ["graze lua"] = "missing argument 'FILE'",
    ["graze lua --timout 1 x"] = "unknown option '--timout'\nDid you mean '--timeout'?",
    ["graze lua --timeout"] = "option '--timeout' requires an argument",
    ["graze run --log a --log b x"] = "option '--log' must be used at most 1 time",
    ["graze run --log= x"] = '--log takes FILE, not ""',
    ["graze lua --timeout=soon x"] = '--timeout takes a number greater than 0, not "soon"',
    ["graze lua missing.lua"] = "cannot open missing.lua",
  } do
    it("refuses `" .. line .. "` with status 2", function()
      local result = shell.run(line)
      assert.same({ 2, "" }, { result.status, result.out })
      assert.matches(message, result.err, 1, true)
    end)
  end

  it("warns as Lua does", function()
    local source = 'warn "no" warn "@on" warn("a", "@off") warn "@x" warn "b" warn "@off" warn "no"'
    assert.equal("Lua warning: a@off\nLua warning: b\n", script(source).err)
  end)

  it("takes a compiled chunk for a moved file, and not for a changed one", function()
    local folder = require("graze.util.check").package_source:sub(2)
    local text = require("graze.util.files").read(folder .. "util/path.lua")
    local changed = text:gsub("return path\n$", "return 1234\n")
    assert.equal(#text, #changed)
    local copies <close> = shell.folder { ["same.lua"] = text, ["other.lua"] = changed,
      ["s.lua"] = [[
        local load_file = require("graze.program").loadfile or loadfile
        print(string.dump(load_file "same.lua") == string.dump(loadfile "same.lua"))
        package.path = "?.lua;" .. package.path
        print(load_file "other.lua"(), (require "other"), load_file "missing.lua")]] }
    local result = copies:run("graze lua s.lua")
    assert.matches("^true\n1234\t1234\tnil\tcannot open missing.lua", result.out)
  end)

  it("passes a script its arguments, flags too, and its exit status back", function()
    local result = script("print(arg[0], ...) os.exit(7)", "graze lua s.lua --help 'a b' --")
    assert.same({ 7, "s.lua\t--help\ta b\t--\n" }, { result.status, result.out })
  end)

  it("finds its package through a symbolic link, from any folder", function()
    local line = "ln -s " .. shell.quote(shell.program) .. " g && ./g lua s.lua"
    assert.equal("1.0\n", script("print(require('graze').sin(90))", line).out)
  end)

  it("shows a script's error with file, line and traceback", function()
    local result = script("local function inner()\n  error('boom')\nend\ninner()\n")
    assert.equal(2, result.status)
    assert.equal("graze: s.lua:2: boom\nstack traceback:\n\ts.lua:2: in function 'inner'\n"
      .. "\ts.lua:4: in main chunk\n", result.err)
  end)

  it("leaves coroutines as they are in Lua", function()
    local result = script [[
      local next_value = coroutine.wrap(function(a) error(coroutine.yield(a + 1, nil), 0) end)
      print(next_value(1))
      print(pcall(next_value, "late"))
      local thread = coroutine.create(coroutine.yield)
      print(coroutine.resume(thread, 1, 2))
      print(coroutine.close(thread), coroutine.status(thread))]]
    assert.equal("2\tnil\nfalse\tlate\ntrue\t1\t2\ntrue\tdead\n", result.out)
  end)

  for name, source in pairs {
    ["a loop"] = "while true do end",
    ["a loop of pcalls"] = "while true do pcall(function() while true do end end) end",
    ["a coroutine"] = "coroutine.resume(coroutine.create(function() while true do end end))",
    ["a wrapped coroutine"] = "coroutine.wrap(function() while true do end end)()",
    ["a message handler"] = "xpcall(error, function() while true do end end)",
  } do
    it("times out in " .. name .. " #endless", function()
      local result = script(source, "graze lua --timeout 0.05 s.lua")
      assert.equal(2, result.status)
      assert.matches("^graze: timed out after 0.05 s\n", result.err)
    end)
  end

  it("times out where Lua runs no hooks #endless", function()
    local source = "setmetatable({}, { __gc = function() while true do end end }) collectgarbage()"
    local result = script(source, "graze lua --timeout 0.05 s.lua")
    assert.equal(2, result.status)
    assert.matches("timed out", result.err)
  end)

  for signal, status in pairs { INT = 130, TERM = 143 } do
    it("cleans up, and dies of SIG" .. signal .. " #endless", function()
      local result = script(([[
        require("graze.util.interrupt").on(print)
        io.popen("kill -%s $PPID")
        while true do pcall(error) end]]):format(signal), "env --default-signal graze lua s.lua")
      assert.same({ status, "signal\n" }, { result.status, result.out })
      assert.matches("^graze: interrupted\nstack traceback:\n\ts.lua:%d", result.err)
    end)
  end

  it("stops quietly when its reader goes away", function()
    local result = script("while true do print('y') end", "graze lua s.lua | head -1")
    assert.same({ "y\n", "" }, { result.out, result.err })
  end)

  it("fails when its output is lost", function()
    for _, source in ipairs { "print('x')", "io.write('x') os.exit(0)" } do
      local result = script(source, "graze lua s.lua >/dev/full")
      assert.equal(2, result.status)
      assert.matches("cannot write to standard output", result.err)
    end
  end)
end)

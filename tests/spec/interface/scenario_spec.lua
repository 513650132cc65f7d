local graze = require "graze"
local scenario = require "graze.scenario"
local shapes = require "support.shapes"
local shell = require "support.shell"

local raises = shapes.assert_raises

local TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

local function source(body)
  return 'local graze = require "graze"\nlocal world = graze.world { duration = 0 }\n'
    .. body .. "\nreturn world"
end

describe("a parameter", function()
  local folder, file
  setup(function()
    folder = shell.folder()
    file = folder:write("s.lua", source [[
      graze.param("label", "a")
      graze.param("on", true)
      graze.param("at", { 0, 0.5 })
      world:spawn { name = graze.param("count", 1) .. " " .. graze.param("speed", 1.0) }]])
  end)
  teardown(function() folder:remove() end)

  it("is its default unless set, and outside a scenario", function()
    assert.same({ label = "a", on = true, at = { 0, 0.5 }, count = 1, speed = 1 },
      graze.load(file).log.params)
    assert.equal(3, graze.param("count", 3))
  end)

  it("takes its default's type, from a value or from text", function()
    local expected = { label = "007", on = false, at = { 1, -2.5 }, count = 2, speed = 3 }
    local texts = { label = "007", on = "false", at = "1, -2.5", count = "2.0", speed = "3" }
    for _, world in ipairs { graze.load(file, expected), scenario.load(file, { texts = texts }) } do
      assert.same(expected, world.log.params)
      assert.equal("2 3.0", world:bodies()[1].name)
    end
    assert.equal(2.5, graze.load(file, { count = 2.5 }).log.params.count)
  end)

  it("is refused with another type, at the line that reads it", function()
    for message, options in pairs {
      ['s.lua:6: the parameter "count" must be a finite number, not "2"'] =
        { params = { count = "2" } },
      ['"speed" must be a finite number, not NaN'] = { params = { speed = 0 / 0 } },
      ['"label" must be a string, not 1'] = { params = { label = 1 } },
      ['"speed" must be a finite number, not "1,5"'] = { texts = { speed = "1,5" } },
      ['"on" must be true or false, not "maybe"'] = { texts = { on = "maybe" } },
      ['"at" must be a list, not "1,,2"'] = { texts = { at = "1,,2" } },
    } do
      assert.matches(message, select(2, pcall(scenario.load, file, options)), 1, true)
    end
    raises("the default of", function() graze.param("speed") end)
  end)

  it("that the scenario never reads is an error", function()
    raises('no parameter "sped" (did you mean "speed"?)',
      function() graze.load(file, { sped = 2 }) end)
    raises("it reads at, count, label, on, speed",
      function() graze.load(file, { zebra = false }) end)
    raises("a parameter's name must be a string", function() graze.load(file, { 2 }) end)
  end)
end)

describe("graze.load", function()
  it("starts from the calling file's folder, or else the current one", function()
    for _, path in ipairs { "../../../scenes/drop.lua", "scenes/drop.lua" } do
      assert.equal(1, graze.load(path, { speed = 2 }):run():first("crate", "floor").time)
    end
  end)

  it("gives a fresh world: globals, modules beside it and math.random all start again", function()
    local folder <close> = shell.folder {
      ["s.lua"] = "local early = math.random(1e9)\n" .. source [[
        loads = (loads or 0) + 1
        local parts = require "lib.parts"
        parts.uses = parts.uses + require("lib.parts").step
        world:spawn { name = loads .. " " .. parts.uses .. " " .. early }
        world:at(0, function() world:spawn { name = tostring(math.random(1e9)) } end)]],
      ["lib/parts.lua"] = 'return { uses = 0, step = require("graze").param("step", 1) }',
    }
    local first, second = graze.load(folder:file("s.lua")), graze.load(folder:file("s.lua"))
    math.random()
    assert.same(first:run():lines(), second:run():lines())
    assert.matches("^1 1 ", second:bodies()[1].name)
    assert.is_nil(rawget(_G, "loads"))
  end)

  it("leaves the caller's math.random alone, even when it fails", function()
    local folder <close> = shell.folder { ["s.lua"] = source "math.random() error('boom')" }
    math.randomseed(4)
    local expected = math.random(1e9)
    math.randomseed(4)
    graze.load("scenes/drop.lua"):run()
    assert.is_false(pcall(graze.load, folder:file("s.lua")))
    assert.equal(expected, math.random(1e9))
  end)

  it("starts a scenario's paths from its folder, in its handlers too", function()
    local folder <close> = shell.folder {
      ["scene/s.lua"] = source [[
        graze.mesh.load("parts/a.obj")
        world:spawn { name = dofile("name.lua") .. io.lines("name.txt")() }
        world:at(0, function()
          graze.mesh.load("../b.obj")
          world.log:save("saved.jsonl")
        end)]],
      ["scene/parts/a.obj"] = TRIANGLE, ["b.obj"] = TRIANGLE:gsub("\n", "\r\n"),
      ["scene/name.lua"] = "return 'x'", ["scene/name.txt"] = "y",
    }
    local log = graze.load(folder:file("scene/s.lua")):run()
    local hash = shapes.triangle({ 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }).hash
    assert.same({ ["parts/a.obj"] = hash, ["b.obj"] = hash }, log.assets)
    assert.equal("xy", graze.log.load(folder:file("scene/saved.jsonl")).bodies[1].name)
  end)

  it("doesn't let a scenario's path fall back on the current folder", function()
    local folder <close> =
      shell.folder { ["s.lua"] = source 'graze.mesh.load("scenes/assets/knot.obj")' }
    assert.matches("s.lua:3: cannot open", select(2, pcall(graze.load, folder:file("s.lua"))))
  end)

  it("keeps absolute paths out of the log", function()
    local folder <close> = shell.folder {
      ["scene/s.lua"] = source 'graze.mesh.load(graze.param("mesh", ""))', ["part.obj"] = TRIANGLE,
    }
    local log = graze.load(folder:file("scene/s.lua"), { mesh = folder:file("part.obj") }):run()
    assert.is_nil(table.concat(log:lines()):find(folder.path, 1, true))
    assert.same({ "part.obj", folder:file("part.obj") },
      { log.params.mesh, log.origin.params.mesh })
  end)

  it("records the mesh files of a world that no scenario made", function()
    local world, mesh = graze.world(), graze.mesh.load("scenes/assets/knot.obj")
    world:spawn { mesh = mesh }
    assert.same({ ["knot.obj"] = mesh.hash }, world.log.assets)
  end)

  it("lets one scenario build on another", function()
    local folder <close> = shell.folder {
      ["base/b.lua"] = source 'graze.param("size", 1) graze.mesh.load("a.obj")',
      ["base/a.obj"] = TRIANGLE,
      ["s.lua"] = [[local graze = require "graze"
        return graze.load("base/b.lua", { size = 2 * graze.param("half", 1) })]],
    }
    local log = graze.load(folder:file("s.lua"), { half = 3 }):run()
    assert.same({ "s.lua", { half = 3, size = 6 }, "a.obj" },
      { log.scenario, log.params, (next(log.assets)) })
  end)

  it("reads a file with a byte order mark, a #! line and CRLF", function()
    local folder <close> = shell.folder {
      ["s.lua"] = "\xef\xbb\xbf#!/usr/bin/env graze\r\n" .. source(""):gsub("\n", "\r\n"),
    }
    assert.equal(1, graze.load(folder:file("s.lua")):run().steps)
  end)

  it("refuses what is not a scenario", function()
    local folder <close> = shell.folder {
      ["none.lua"] = "", ["bad.lua"] = "return return", ["compiled.lua"] = string.dump(source),
    }
    raises('"return world"', function() graze.load(folder:file("none.lua")) end)
    raises('(did you mean "none.lua"?)', function() graze.load(folder:file("nome.lua")) end)
    raises("bad.lua:1: ", function() graze.load(folder:file("bad.lua")) end)
    raises("binary chunk", function() graze.load(folder:file("compiled.lua")) end)
    raises("is a folder", function() graze.load(folder.path) end)
    raises("the path must be", function() graze.load() end)
  end)
end)

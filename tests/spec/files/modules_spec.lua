-- A graze that was built without the libraries of STEP, 3MF, Draco and meshopt.
local archive = require "support.archive"
local files = require "graze.util.files"
local models = require "support.models"
local shell = require "support.shell"
local step = require "support.step"

describe("without its optional modules, graze", function()
  local folder
  local built = shell.quote(shell.build .. "/graze-lib")

  lazy_setup(function()
    local block, packed = step.file(), models.gltf()
    block:product("block", block:box({ 0, 0, 0 }, { 1, 1, 1 }))
    packed.fields.extensionsRequired = { "EXT_meshopt_compression" }
    packed.fields.bufferViews[1].extensions =
      { EXT_meshopt_compression = { mode = "ATTRIBUTES", count = 3, byteStride = 12 } }
    folder = shell.folder {
      ["a.stp"] = block:text(), ["a.3mf"] = archive.threemf("<model/>"),
      ["draco.gltf"] = models.draco(files.read(models.fixture("sequential.drc"))):text(),
      ["meshopt.gltf"] = packed:text(), ["plain.gltf"] = models.gltf():text(),
      ["add it"] = ('#!/bin/sh\necho "$1" >>asked\ncp %s/graze/draco.so bin/graze-lib/graze\n')
        :format(built),
    }
    assert.equal(0, folder:run(([[chmod +x "add it" && mkdir -p bin/graze-lib/graze &&
      cp %s bin && cp -P %s/scripts bin/graze-lib &&
      cp %s/graze/core.so %s/graze/system.so %s/graze/rig.so bin/graze-lib/graze]]):format(
      shell.quote(shell.program), built, built, built, built)).status)
  end)

  lazy_teardown(function()
    folder:remove()
  end)

  it("names the package that a file needs", function()
    for file, package in pairs { ["a.stp"] = "libocct-data-exchange-dev", ["a.3mf"] = "libzip-dev",
      ["meshopt.gltf"] = "libmeshoptimizer-dev" } do
      local result = folder:run("bin/graze inspect " .. file)
      assert.equal(2, result.status)
      assert.matches(file .. ": this graze was built without", result.err, 1, true)
      assert.matches(package, result.err, 1, true)
    end
  end)

  it("asks scripts/run's helper for a module once, and only when a file needs it", function()
    local inspect = "GRAZE_ADD_MODULE='./add it' bin/graze inspect "
    assert.equal(0, folder:run(inspect .. "plain.gltf").status)
    assert.is_nil(folder:read("asked"))
    assert.equal(0, folder:run(inspect .. "draco.gltf && " .. inspect .. "draco.gltf").status)
    assert.equal("draco\n", folder:read("asked"))
  end)
end)

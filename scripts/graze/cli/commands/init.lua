local check = require "graze.util.check"
local files = require "graze.util.files"
local json = require "graze.util.json"
local path = require "graze.util.path"
local shards = require "graze.runner.shards"

local SCENE = [[
-- A crate sinks past a shelf, and stops on the floor. Watch it: graze run drop.lua --view
local graze = require "graze"

local speed = graze.param("speed", 1)

local world = graze.world { rate = 60, duration = 4 }
world:spawn { name = "floor", mesh = graze.mesh.box(10, 10, 1), position = { 0, 0, -0.5 } }
world:spawn { name = "shelf", mesh = graze.mesh.box(1, 2, 0.1), position = { 1.25, 0, 1.25 } }
world:spawn {
  name = "crate", mesh = graze.mesh.box(1, 1, 1), position = { 0, 0, 2.5 },
  motion = graze.motion.linear { velocity = { 0, 0, -speed } },
}

world:clearance("crate", "shelf", 0.5)
world:block("crate", "floor")

return world
]]

local SPEC = [[
-- Run these with: graze test
local graze = require "graze"
require "graze.busted"

describe("the crate", function()
  it("lands after two seconds", function()
    local log = graze.load("drop.lua"):run()
    assert.collides(log, "crate", "floor", { at = 2 })
    assert.matches_golden(log)
  end)

  it("lands sooner when it is faster", function()
    local log = graze.load("drop.lua", { speed = 4 }):run()
    assert.collides(log, "crate", "floor", { at = 0.5, times = 1 })
  end)

  it("keeps clear of the shelf", function()
    local log = graze.load("drop.lua"):run()
    assert.keeps_clear(log, "crate", "shelf", 0.2)
    assert.no_collisions(log, { except = { { "crate", "floor" } } })
  end)
end)
]]

local EDITOR_SETTINGS = [[
{
  "runtime.version": "Lua 5.4",
  "workspace.library": [
    %s,
    "${3rd}/busted/library",
    "${3rd}/luassert/library"
  ],
  "workspace.checkThirdParty": false
}
]]

local function create(folder, name, contents)
  shards.write(path.join(folder, name), contents)
  io.stdout:write("Wrote ", path.join(folder, name), "\n")
end

local function run(_, operands)
  local folder = operands[1] or "."
  for _, name in ipairs { "drop.lua", "drop_spec.lua" } do
    if files.kind(path.join(folder, name)) then
      check.refuse("%s is already there, and init overwrites nothing", path.join(folder, name))
    end
  end
  local library = json.encode(path.folder(path.absolute(check.package_source:sub(2))))
  create(folder, "drop.lua", SCENE)
  create(folder, "drop_spec.lua", SPEC)
  if files.kind(path.join(folder, ".luarc.json")) then
    io.stdout:write("Kept .luarc.json: for completion, add ", library,
      " to its workspace.library\n")
  else
    create(folder, ".luarc.json", EDITOR_SETTINGS:format(library))
  end
  local options = { update = true, quiet = true, passed = { "--directory=" .. folder } }
  local status = require("graze.cli.commands.test").run(options, { "drop_spec.lua" })
  local words = folder == "." and "" or " " .. path.shell_quote(folder)
  io.stdout:write("Run it again with: graze test", words, "\n")
  return status
end

---@type graze.Command
return {
  summary = "start a suite",
  description = [[
Writes a scenario, a spec for it and its golden into DIR (by default, the current folder), with a
.luarc.json that gives editors completion. It overwrites nothing.]],
  operands = { { name = "DIR", optional = true } },
  examples = { "graze init collisions" },
  run = run,
}

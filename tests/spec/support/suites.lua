-- Scenarios and specs for the tests of graze test, graze sweep and goldens.
local luassert = require "luassert"
local shell = require "support.shell"
local xml = require "support.xml"

local suites = {}

-- The crate lands at 2 / speed seconds.
suites.DROP = [[
local graze = require "graze"
local world = graze.world { rate = 10, duration = 4 }
local cube = graze.mesh.box(1, 1, 1)
world:spawn { name = "floor", mesh = graze.mesh.box(10, 10, 1), position = { 0, 0, -0.5 } }
world:spawn {
  name = "crate", mesh = cube, position = { 0, 0, 0.5 + graze.param("height", 2) },
  motion = graze.motion.linear { velocity = { 0, 0, -graze.param("speed", 1) } },
}
world:spawn { name = "bystander", mesh = cube, position = { 3, 0, 3 } }
world:on("enter", "crate", "floor", function(event) event.a:set_motion(nil) end)
return world
]]

-- Starts a spec file, on its first line: `drop(speed)` gives a log.
suites.HEADER = 'local graze = require "graze"; require "graze.busted"; '
  .. 'local function drop(speed) return graze.load("drop.lua", { speed = speed }):run() end; '

-- A folder with drop.lua and these files, each spec starting with the header.
function suites.folder(contents)
  local folder = shell.folder { ["drop.lua"] = suites.DROP }
  for name, text in pairs(contents or {}) do
    folder:write(name, name:find("_spec%.lua$") and suites.HEADER .. text or text)
  end
  return folder
end

-- Runs a line, which must end with this status, and returns all that it printed.
function suites.expect(status, folder, line)
  local result = folder:run(line)
  luassert.equal(status, result.status, line .. "\n" .. result.out .. result.err)
  return result.out .. result.err
end

function suites.contains(text, ...)
  for _, part in ipairs { ... } do
    luassert.matches(part, text, 1, true)
  end
end

-- By name, "passed" or the tag of what the case holds; and the messages.
function suites.cases(junit)
  local statuses, messages = {}, {}
  for _, case in ipairs(xml.all(xml.parse(junit), "testcase")) do
    local name = case.attr.name
    luassert.is_nil(statuses[name], name .. " is reported twice")
    statuses[name] = "passed"
    for _, tag in ipairs { "failure", "error", "skipped" } do
      for _, child in ipairs(xml.all(case, tag)) do
        statuses[name], messages[name] = tag, xml.text(child)
      end
    end
  end
  return statuses, messages
end

-- The command for stock Lua's busted, with the build under test on its path.
suites.PLAIN_BUSTED = ("LUA_PATH=%s LUA_CPATH=%s LD_PRELOAD=$GRAZE_SANITIZER "
  .. 'ASAN_OPTIONS=detect_leaks=0 lua5.4 "$(command -v busted)"'):format(
  shell.quote(("%s/scripts/?.lua;%s/scripts/?/init.lua;;"):format(shell.source, shell.source)),
  shell.quote(shell.build .. "/graze-lib/?.so;;"))

return suites

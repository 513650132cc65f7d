---`require "graze.busted"` adds graze's assertions to luassert, under `graze test` or plain busted.
local assertions = require "graze.testing.assertions"
local path = require "graze.util.path"
local random = require "graze.util.random"
local session = require "graze.testing.session"

local function follow(busted)
  local times_met = {}
  local function on(channel, handler)
    busted.subscribe(channel, function(element)
      handler(element)
      return nil, true
    end, { priority = 1 })
  end
  local function locate(element)
    local names = {}
    while element.descriptor ~= "file" do
      table.insert(names, 1, tostring(element.name or element.descriptor))
      element = busted.parent(element)
    end
    session.file = session.on_golden and session.file or path.absolute(element.name)
    return table.concat(names, " ")
  end
  on({ "file", "start" }, locate)
  on({ "describe", "start" }, locate)
  on({ "test", "start" }, function(element)
    local name = locate(element)
    session.spec, times_met[name] = { name = name, unnamed = 0 }, (times_met[name] or 0) + 1
    if not session.on_golden then -- graze test does this itself, and before the hooks
      random.restart(name .. times_met[name])
    end
  end)
  on({ "test", "end" }, function()
    session.spec = nil
  end)
  on({ "suite", "reset" }, function()
    session.owners = {}
  end)
end

assertions.register(require "luassert")

local busted = package.loaded.busted
if not session.subscribed and type(busted) == "table" and busted.subscribe then
  session.subscribed = true
  follow(busted)
end

return true

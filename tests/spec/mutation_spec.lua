-- Spoils every scene in five ways, and requires each of its specs to notice.
local shell = require "support.shell"
local suites = require "support.suites"

-- The specs that still pass, each with the reason why its claim is still true and still checked.
local SURVIVORS = {
  ignore = {},
  mesh = {},
  freeze = {},
  duration = {
    ["the character clips a narrower door until it moves its arms"] =
      "it runs to a time of its own, so the duration plays no part",
  },
  shift = {
    ["the crowd ends with the contacts that its log left open"] =
      "it states what holds of any crowd, and one more collision is no exception",
  },
}

local function run(sabotage, status)
  local folder <close> = shell.folder()
  local line = "cp -r %s/scenes . && SABOTAGE=%s graze test scenes --timeout 0 --junit j.xml"
    .. " -- --helper=%s/tests/spec/support/sabotage.lua"
  local source = shell.quote(shell.source)
  local output = suites.expect(status, folder, line:format(source, sabotage, source))
  assert.is_nil(output:match("the sabotage itself failed[^\n]*"))
  return (suites.cases(folder:read("j.xml")))
end

describe("the scenes' specs #unsanitized", function()
  it("pass when they are loaded in the same way, but not spoiled", function()
    run("none", 0)
  end)

  for sabotage, expected in pairs(SURVIVORS) do
    it("fail under the sabotage " .. sabotage, function()
      local survivors = {}
      for name, status in pairs(run(sabotage, 1)) do
        assert.not_equal("skipped", status, name)
        survivors[name] = status == "passed" and (expected[name] or "it must not pass") or nil
      end
      assert.same(expected, survivors)
    end)
  end
end)

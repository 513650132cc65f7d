local files = require "graze.util.files"
local shell = require "support.shell"

local FOLDER = shell.source .. "/scenes/"

describe("the scenes", function()
  local names, goldens = assert(files.list(FOLDER)), {}
  for _, name in ipairs(assert(files.list(FOLDER .. "goldens"))) do
    goldens[require("graze.log").load(FOLDER .. "goldens/" .. name).scenario] = true
  end

  for _, name in ipairs(names) do
    local scene = not name:find("_spec%.lua$") and name:match("^(.*)%.lua$")
    if scene then
      it("have a spec and a golden for " .. name, function()
        assert.equal("file", files.kind(FOLDER .. scene .. "_spec.lua"))
        assert.is_true(goldens[name])
      end)
    end
  end

  it("pass their specs, and leave no golden unused", function()
    local result = shell.run("graze test --timeout 0", FOLDER)
    assert.equal(0, result.status, result.out .. result.err)
    assert.not_matches("[Oo]rphan", result.out)
  end)
end)

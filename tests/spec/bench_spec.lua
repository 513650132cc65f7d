-- The benchmark is too slow for a test, but its Lua programs use the package's inner modules. So
-- each runs once at its smallest, to notice when one of those changes.
local json = require "graze.util.json"
local shell = require "support.shell"

describe("the benchmark's program #unsanitized", function()
  local function run(line)
    local result = shell.run("graze lua tests/bench/programs/" .. line)
    assert.equal(0, result.status, result.err)
    return json.decode(result.out:match "[^\n]+")
  end

  it("for an arm writes its cell, and times Lua's calls", function()
    local folder <close> = shell.folder()
    assert.is_number(run("arm.lua sample boxes 10 2 " .. shell.quote(folder:file "cell")).paths)
    assert.matches("^4 %d+ ", folder:read "cell")
  end)

  it("for a scene gives its answer", function()
    assert.equal("contacts", run("scene.lua scenario scenes/drop.lua").answer)
  end)
end)

local examples = require "support.examples"
local files = require "graze.util.files"
local shell = require "support.shell"

local function pages()
  local names = { files.kind(shell.source .. "/README.md") and "README.md" }
  for _, name in ipairs(assert(files.list(shell.source .. "/docs"))) do
    names[#names + 1] = name:find("%.md$") and "docs/" .. name or nil
  end
  return names
end

describe("the examples #unsanitized", function()
  for _, name in ipairs(pages()) do
    it("in " .. name .. " work", function()
      local problems = examples.run(name, assert(files.read(shell.source .. "/" .. name)))
      assert(#problems == 0, "\n" .. table.concat(problems, "\n"))
    end)
  end
end)

describe("the test of the examples", function()
  for fault, block in pairs {
    ["a script that fails"] = "lua\nerror('no')",
    ["a scenario that fails as it runs"] = "lua\nlocal world = graze.world { duration = 1 }\n"
      .. "world:at(1, error)\nreturn world",
    ["a spec that fails"] = "lua\nit('fails', function() assert(false) end)",
    ["a fragment that is not Lua"] = "lua fragment\nworld:(",
    ["a command that fails"] = "console\n$ graze diff",
    ["a command that should have failed"] = "console status=1\n$ true",
    ["other output"] = "console\n$ echo one two\none ... three",
    ["a flag that doesn't exist"] = "sh\ngraze test --updat  # a comment",
  } do
    it("notices " .. fault, function()
      local problems = examples.run("page", "text\n```" .. block .. "\n```\n")
      assert.equal(1, #problems)
      assert.matches("^page:2: ", problems[1])
    end)
  end

  it("carries files and continued blocks forward", function()
    local page = "```text file=a.txt\n7\n```\n```lua\nlocal n = io.open('a.txt'):read('n')\n```\n"
      .. "```lua continue\nassert(n == 7)\n```\n```console\n$ seq 5\n1\n...\n5\n```\n"
    assert.same({}, examples.run("page", page))
  end)
end)

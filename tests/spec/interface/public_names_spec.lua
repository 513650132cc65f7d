local files = require "graze.util.files"
local names = require "support.public_names"
local shell = require "support.shell"

local function text_of(pattern)
  return shell.run("cat " .. pattern).out
end

local function has_word(text, word)
  return text:find("[^%w_-]" .. word:gsub("%p", "%%%0") .. "[^%w_-]") ~= nil
end

local function missing_from(holds)
  local missing = {}
  for _, name in ipairs(names) do
    local kind, rest = name:match("^(%S+) (.*)$")
    missing[#missing + 1] = not holds(kind, rest) and name or nil
  end
  return table.concat(missing, "\n")
end

describe("the public Lua names, flags and C symbols", function()
  it("are those that are pinned (support/public_names.lua says how to add one)", function()
    local pinned, present, lost = {}, {}, {}
    for _, name in ipairs(names) do
      present[name] = true
    end
    for name in assert(files.read("tests/fixtures/public_names.txt")):gmatch("[^\r\n]+") do
      pinned[name] = true
      lost[#lost + 1] = not present[name] and name or nil
    end
    assert.same({}, lost)
    assert.equal("", missing_from(function(kind, rest) return pinned[kind .. " " .. rest] end))
  end)

  it("are all in the reference", function()
    local docs = text_of("docs/*.md")
    assert.equal("", missing_from(function(kind, rest)
      if kind == "command" then
        return has_word(docs, "graze " .. rest)
      elseif kind ~= "lua" then
        return has_word(docs, rest:match("%S+$"))
      end
      -- an event's contact is described once, and queries are written as a:distance(b)
      local alias = rest:gsub("^event", "contact"):gsub("^body:", "a:")
      return has_word(docs, rest) or has_word(docs, alias)
    end))
  end)

  it("are all declared for editors, or in a public header", function()
    local lua = text_of("$(find scripts/graze -name '*.d.lua') "
      .. "scripts/graze/log/init.lua scripts/graze/model/*.lua")
    local headers = text_of("include/graze/*.h")
    assert.equal("", missing_from(function(kind, rest)
      local word = rest:match("[%w_]+$")
      if kind == "c" then
        return headers:find("GRAZE_API [^;(]*[%s*]" .. word .. "%(")
      elseif kind == "lua" then
        return lua:find("\nfunction [%w_]+[.:]" .. word .. "%(")
          or lua:find("@field " .. word .. "[ ?]")
      end
      return kind == "flag" or kind == "command" or lua:find("[%s{]" .. word .. "%??[: ]")
    end))
  end)
end)

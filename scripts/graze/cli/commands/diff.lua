local check = require "graze.util.check"
local text = require "graze.util.text"

local LINES_SHOWN = 20
local COLORS = { ["-"] = "red", ["+"] = "green" }

local function print_lines(lines)
  local paint = text.painter(io.stdout)
  for _, line in ipairs(lines) do
    local color = COLORS[line:sub(1, 1)]
    io.stdout:write(color and paint(color, line) or line, "\n")
  end
end

local function load(name)
  local loaded, log = pcall(require("graze.log").load, name)
  if not loaded then
    check.refuse("%s", log)
  end
  return log
end

local function compare_exactly(old, new, names)
  local olds, news = old:lines(), new:lines()
  for number = 1, math.max(#olds, #news) do
    if olds[number] ~= news[number] then
      local heading = ("The logs differ, first in line %d."):format(number)
      print_lines { heading, names[1], names[2], "- " .. olds[number], "+ " .. news[number] }
      return 1
    end
  end
  print_lines { "The logs are the same in every field." }
  return 0
end

local function run(options, operands)
  local diff = require "graze.log.diff"
  local old, new = load(operands[1]), load(operands[2])
  local names = { "--- " .. text.printable(operands[1]), "+++ " .. text.printable(operands[2]) }
  if options.exact then
    return compare_exactly(old, new, names)
  end
  local difference = diff.events(old, new)
  local loss = old.golden and require("graze.log.watched")(old, new)
  if difference then
    print_lines { ("The logs differ, %s."):format(diff.headline(difference)), names[1], names[2] }
    print_lines(diff.excerpt(difference, options.all and math.maxinteger or LINES_SHOWN))
  elseif loss then
    print_lines { ("The events match, but the second run watched less: %s."):format(loss) }
  else
    print_lines { ("The logs match, in %s."):format(text.count(#new.events, "event")) }
  end
  for _, change in ipairs(diff.inputs(old, new)) do
    io.stdout:write(change:gsub("^.", string.upper) .. ".\n")
  end
  return (difference or loss) and 1 or 0
end

---@type graze.Command
return {
  summary = "compare two logs",
  description = [[
Compares the types, pairs and times of two logs' events, shows the first divergence, and says
whether a parameter or an asset changed. A golden is a log too. The status is 1 if they differ.]],
  operands = { { name = "LOG" }, { name = "LOG" } },
  flags = {
    { name = "all", help = "show every event from the first divergence on" },
    { name = "exact", help = "compare every field: points, normals, impact times and the header" },
  },
  examples = { "graze diff before.jsonl after.jsonl" },
  run = run,
}

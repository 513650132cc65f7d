-- Runs the parts in suites/ and reports their tables. scripts/bench starts it in the project's top
-- folder. A file in suites/ returns a part, `{ name =, run = function(bench) }`, or a list of them.
local bench = require "driver.bench"
local report = require "driver.report"
local system = require "driver.system"

local OUTPUT = "build/bench"

-- The comparison with the peers is the headline, and so comes first.
local function load_parts()
  local parts = require "suites.peers"
  for file in system.capture({ "ls", "tests/bench/suites" }):gmatch "(%S+)%.lua\n" do
    if file ~= "peers" then
      local suite = require("suites." .. file)
      for _, part in ipairs(suite.run and { suite } or suite) do
        parts[#parts + 1] = part
      end
    end
  end
  return parts
end

local function refuse(message)
  io.stderr:write("graze: ", message, "\n")
  os.exit(2)
end

local function choose(parts, names)
  local by_name, chosen = {}, {}
  for _, part in ipairs(parts) do
    by_name[part.name] = part
  end
  for i, name in ipairs(names) do
    chosen[i] = by_name[name]
      or refuse("no part is called " .. name .. "; see scripts/bench --list")
  end
  return #chosen > 0 and chosen or parts
end

local flags, names = {}, {}
for _, argument in ipairs(arg) do
  local flag = argument:match "^%-%-(.+)"
  if flag then
    flags[flag] = true
  else
    names[#names + 1] = argument
  end
end
if flags.docs and (flags.quick or flags.alone) then
  refuse "--docs takes whole figures, so it can't go with --quick or --alone"
end

local parts = choose(load_parts(), names)
if flags.list then
  for _, part in ipairs(parts) do
    print(part.name)
  end
  return
end

bench.quick, bench.alone = flags.quick or false, flags.alone or false
local results = { machine = system.describe(), quick = bench.quick, failures = {} }
for i, part in ipairs(parts) do
  io.stderr:write(("[%d/%d] %s\n"):format(i, #parts, part.name))
  bench.part = part.name
  local ran, message = pcall(part.run, bench)
  if not ran then
    table.insert(results.failures, part.name .. ": " .. tostring(message))
  end
end
results.tables, results.plots = bench.tables, bench.plots

io.write(flags.json and report.json(results) or report.markdown(results))
report.save(results, OUTPUT)
for _, failure in ipairs(results.failures) do
  io.stderr:write("graze: ", failure, "\n")
end
if #results.failures > 0 then
  os.exit(1)
end
if flags.docs then
  report.publish(results, "docs/performance.md", "docs/images")
end

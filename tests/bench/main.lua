-- Runs the parts in suites/ and reports their tables. scripts/bench starts it in the project's top
-- folder. A file in suites/ returns a part, `{ name, run(bench), group }`, or a list of them.
local bench = require "driver.bench"
local report = require "driver.report"
local system = require "driver.system"

local OUTPUT = "build/bench"

-- Whole jobs and the comparison with the peers are the headline, and so come first.
local function load_parts()
  local parts, loaded = {}, {}
  local files = "arm.lua\nrelease.lua\npeers.lua\n" .. system.capture { "ls", "tests/bench/suites" }
  for file in files:gmatch "(%S+)%.lua\n" do
    if not loaded[file] then
      loaded[file] = true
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

-- A name is a part's, or a group's. A group's parts fill one table, so the docs need them all.
local function choose(parts, names, whole_groups)
  local wanted, chosen = {}, {}
  for _, name in ipairs(names) do
    local known = false
    for _, part in ipairs(parts) do
      if name == part.name or name == part.group then
        known, wanted[whole_groups and part.group or part.name] = true, true
      end
    end
    if not known then
      refuse("no part is called " .. name .. "; see scripts/bench --list")
    end
  end
  for _, part in ipairs(parts) do
    if #names == 0 or wanted[part.name] or wanted[part.group] then
      table.insert(chosen, part)
    end
  end
  return chosen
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

local parts = choose(load_parts(), names, flags.docs)
if flags.list then
  for _, part in ipairs(parts) do
    print(part.name)
  end
  return
end

bench.quick, bench.alone = flags.quick or false, flags.alone or false
local results = { machine = system.describe(), quick = bench.quick, failures = {} }
for i, part in ipairs(parts) do
  io.stderr:write(("[%d/%d] %s"):format(i, #parts, part.name))
  bench.part = part.name
  local start = os.time()
  local ran, message = pcall(part.run, bench)
  io.stderr:write((", %d s\n"):format(os.time() - start))
  if not ran then
    table.insert(results.failures, part.name .. ": " .. tostring(message))
    bench.mark_unfinished()
  end
end
results.tables, results.plots = bench.tables, bench.plots

io.write(flags.json and report.json(results) or report.markdown(results))
report.save(results, OUTPUT)
for _, failure in ipairs(results.failures) do
  io.stderr:write("graze: ", failure, "\n")
end
if flags.docs then
  report.publish(results, { "docs/performance.md", "docs/experiments.md" }, "docs/images")
end
os.exit(#results.failures == 0)

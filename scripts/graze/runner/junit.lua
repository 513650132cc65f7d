---JUnit XML, as CI systems read it: a suite for each file, and a case for each spec.
local markup = require "graze.util.markup"
local results = require "graze.runner.results"

local junit = {}

local ELEMENTS = {
  failed = "failure", error = "error", pending = "skipped", ["not run"] = "skipped",
}

local function totals(name, list)
  local counts = results.count(list)
  return {
    name = name, tests = #list, failures = counts.failed, errors = counts.error,
    skipped = counts.pending + counts["not run"], time = ("%.3f"):format(counts.seconds),
  }
end

---The message's first line; of one of graze's assertions, also the line that says what happened.
local function headline(message)
  local opening = message:match("^(.-expected [^\n]*,\nbut [^\n]*)") or message:match("^[^\n]*")
  return (opening:gsub("\n", " "))
end

---Jenkins takes all before the last dot for a package, so folders are joined by dots, and no other
---dot is left: "cell/arm_spec.lua" is "cell.arm_spec".
local function class_name(file)
  local parts = {}
  for part in file:gsub("%.lua$", ""):gmatch("[^/]+") do
    parts[#parts + 1] = part ~= "." and part:gsub("%.", "_") or nil
  end
  return table.concat(parts, ".")
end

local function case(result)
  local children, message = {}, result.message or result.status
  if ELEMENTS[result.status] then
    local attributes = { message = headline(message) }
    children[1] = markup.text(ELEMENTS[result.status], attributes, message)
  end
  children[#children + 1] = result.printed and markup.text("system-out", nil, result.printed)
  return markup.tag("testcase", {
    name = result.name .. (result.round and (" (round %d)"):format(result.round) or ""),
    classname = class_name(result.file), file = result.file, line = result.line,
    time = ("%.3f"):format(result.seconds),
  }, #children > 0 and children or nil)
end

---@param outcome graze.TestResults
---@return string
function junit.xml(outcome)
  local suites = {}
  for i, list in ipairs(results.by_file(outcome.results)) do
    local cases = {}
    for j, result in ipairs(list) do
      cases[j] = case(result)
    end
    suites[i] = markup.tag("testsuite", totals(list[1].file, list), cases)
  end
  local root = markup.tag("testsuites", totals("graze", outcome.results), suites)
  return '<?xml version="1.0" encoding="UTF-8"?>\n' .. root .. "\n"
end

return junit

---What `graze test` prints.
local claims = require "graze.runner.claims"
local results = require "graze.runner.results"
local text = require "graze.util.text"

local terminal = {}

local paint = text.painter(io.stdout)

local MARKS = {
  passed = paint("green", "ok     "), failed = paint("red", "FAILED "),
  error = paint("red", "FAILED "), pending = paint("yellow", "pending"),
  ["not run"] = paint("yellow", "not run"),
}
local SLOW_SECONDS = 0.5

local function write_indented(indent, words)
  for line in (words:gsub("\r?\n$", "") .. "\n"):gmatch("(.-)\r?\n") do
    local shown = text.printable((line:gsub("\t", "  ")))
    io.stdout:write(shown == "" and "" or indent, shown, "\n")
  end
end

---Prints a file's specs, a line each, with what those that didn't fail printed.
---@param file string
---@param list graze.test.Result[]
---@param printed string what the file printed outside its specs
function terminal.file(file, list, printed)
  if #list == 0 and printed == "" then
    return
  end
  io.stdout:write(paint("bold", text.printable(file)), "\n")
  if printed ~= "" then
    write_indented("  | ", printed)
  end
  for _, result in ipairs(list) do
    local remark = result.status == "pending" and result.message
      or result.seconds >= SLOW_SECONDS and ("%.1f s"):format(result.seconds)
    io.stdout:write("  ", MARKS[result.status], " ", text.printable(result.name),
      remark and paint("dim", " (" .. text.printable(remark) .. ")") or "", "\n")
    if result.printed and not results.is_failure(result) then
      write_indented("          | ", result.printed)
    end
  end
  io.stdout:flush()
end

local function write_failure(number, result)
  local heading = ("%d) %s"):format(number, text.printable(result.name))
  local place = text.printable(results.place(result))
  io.stdout:write("\n", paint("red", heading), paint("dim", " (" .. place .. ")"), "\n")
  write_indented("   ", result.message)
  if result.printed then
    io.stdout:write("   It printed:\n")
    write_indented("   | ", result.printed)
  end
end

local function write_list(heading, names)
  if #names > 0 then
    io.stdout:write("\n", heading, "\n")
  end
  for _, name in ipairs(names) do
    io.stdout:write("  ", text.printable(name), "\n")
  end
end

---Prints the failures, what happened to goldens, and the totals.
---@param outcome graze.TestResults
---@param note string? follows the totals
function terminal.summary(outcome, note)
  local failures = 0
  for _, result in ipairs(outcome.results) do
    if results.is_failure(result) then
      failures = failures + 1
      write_failure(failures, result)
    end
  end
  write_list(("Wrote %s:"):format(text.count(#outcome.written, "golden")), outcome.written)
  if outcome.shard.count == 1 then
    local orphans, doubtful = claims.orphans(outcome)
    write_list(paint("yellow", "Orphan goldens, which no spec uses:"), orphans)
    write_list("Unused goldens: orphans, unless a spec stopped short of them:", doubtful)
  end
  local color = results.all_well(outcome.results) and "green" or "red"
  local time = (" in %.2f s"):format(outcome.seconds)
  io.stdout:write("\n", paint(color, results.summary(outcome.results)), time, note or "", "\n")
end

return terminal

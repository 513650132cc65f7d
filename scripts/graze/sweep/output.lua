---The end of `graze sweep` and of `graze merge`: the table, and the files that were asked for.
local check = require "graze.util.check"
local shards = require "graze.runner.shards"
local text = require "graze.util.text"
local tolerances = require "graze.sweep.tolerances"

local output = {}

local MOST_PROBLEMS, EXIT_TOO_NEAR = 5, 1
local HEADINGS = { "collides", "first at", "pair", "enters", "closest", "clearance", "between" }

local function cells_of(sample)
  local cells = {}
  for i, value in ipairs(sample.values) do
    cells[i] = text.printable(value)
  end
  return table.move({
    sample.problem and "error" or sample.collides and "yes"
      or sample.unfinished and "no (unfinished)" or "no",
    sample.time and text.number(sample.time) .. " s" or "",
    sample.a and text.printable(sample.a .. ", " .. sample.b) or "",
    sample.collides and tostring(sample.enters) or "",
    sample.closest and text.number(sample.closest) or "",
    sample.clearance and text.number(sample.clearance) or "",
    sample.clearance and text.printable(sample.clearance_a .. ", " .. sample.clearance_b) or "",
  }, 1, #HEADINGS, #cells + 1, cells)
end

---A column with nothing in it is left out.
local function print_table(results, samples)
  local heading, rows, used = {}, {}, {}
  for i, axis in ipairs(results.axes) do
    heading[i] = text.printable(axis.name)
  end
  rows[1] = table.move(HEADINGS, 1, #HEADINGS, #heading + 1, heading)
  for i, sample in ipairs(samples) do
    rows[i + 1] = cells_of(sample)
    for column, cell in ipairs(rows[i + 1]) do
      used[column] = used[column] or cell ~= ""
    end
  end
  for column, name in ipairs(heading) do
    heading[column] = used[column] and name or ""
  end
  for _, line in ipairs(samples[1] and text.columns(rows) or {}) do
    io.stdout:write(line, "\n")
  end
end

---Such as "speed=1 height=2", but for one axis.
local function settings_of(results, sample, except)
  local words = {}
  for i, axis in ipairs(results.axes) do
    words[#words + 1] = i ~= except and axis.name .. "=" .. sample.values[i] or nil
  end
  return text.printable(table.concat(words, " "))
end

local function print_boundaries(results)
  for _, boundary in ipairs(results.boundaries) do
    local phrases, others = {}, settings_of(results, boundary.ends[1], boundary.axis)
    local name = text.printable(results.axes[boundary.axis].name)
    for i, sample in ipairs(boundary.ends) do
      local verb = sample.collides and "collides" or "clear"
      phrases[i] = ("%s at %s=%s"):format(verb, name, sample.values[boundary.axis])
    end
    io.stdout:write("boundary: ", table.concat(phrases, ", "),
      others ~= "" and " (" .. others .. ")" or "", "\n")
  end
  if results.bisect and #results.boundaries == 0 then
    io.stdout:write("no boundary to narrow\n")
  end
end

---Some runs may miss a goal. If all do, and meet nothing on the way, then nothing was shown.
local function fail_if_none_finished(results)
  for _, sample in ipairs(results.samples) do
    if results.shard.count > 1 or sample.collides or not (sample.unfinished or sample.problem) then
      return
    end
  end
  for _, sample in ipairs(results.samples) do
    sample.problem, sample.collides = sample.problem or sample.unfinished, nil
  end
end

local function failed_samples(results)
  local failed = {}
  for _, sample in ipairs(tolerances.all(results)) do
    failed[#failed + 1] = sample.problem and sample
  end
  for _, boundary in ipairs(results.boundaries) do
    failed[#failed + 1] = boundary.failed
  end
  return failed
end

---Each different problem once, with the first run that met it.
local function refuse_problems(results, failed)
  local lines, seen = { text.count(#failed, "run") .. " failed" }, {}
  for _, sample in ipairs(failed) do
    if not seen[sample.problem] and #lines <= MOST_PROBLEMS then
      lines[#lines + 1] = ("with %s: %s"):format(settings_of(results, sample), sample.problem)
    end
    seen[sample.problem] = true
  end
  check.refuse("%s", table.concat(lines, "\n"))
end

local function print_results(results)
  local hits, shard = 0, results.shard
  for _, sample in ipairs(results.samples) do
    hits = hits + (sample.collides and 1 or 0)
  end
  local shown = results.random and tolerances.nearest(tolerances.all(results)) or results.samples
  print_table(results, shown)
  io.stdout:write(("\n%d of %s collide%s%s\n"):format(hits, text.count(#results.samples, "run"),
    results.random and (", drawn with seed %d"):format(results.seed) or "",
    shard.count > 1 and (", in shard %d/%d"):format(shard.index, shard.count) or ""))
  print_boundaries(results)
  local has_more = results.random or results.keep_clear
  for _, line in ipairs(has_more and tolerances.lines(results) or {}) do
    io.stdout:write(line, "\n")
  end
end

---Removes what an earlier run left in the files that this one is to write.
---@param options { csv: string?, svg: string?, results: string? }
function output.prepare(options)
  shards.discard(options.csv ~= "-" and options.csv or nil)
  shards.discard(options.svg)
  shards.discard(options.results, true)
end

---A run with no answer ends the command with status 2, once the rest is written.
---@param results graze.SweepResults
---@param options { csv: string?, svg: string?, results: string? }
---@return integer status
function output.finish(results, options)
  if options.results then
    shards.save(options.results, results)
  end
  fail_if_none_finished(results)
  local failed = failed_samples(results)
  if options.svg then
    shards.write(options.svg, require("graze.sweep.svg")(results))
  end
  local csv = options.csv and require("graze.sweep.csv")(results) or {}
  if options.csv == "-" then
    io.stdout:write(table.concat(csv))
  elseif options.csv then
    shards.write(options.csv, csv)
  end
  if options.csv ~= "-" and (#failed == 0 or #failed < #results.samples) then
    print_results(results)
  end
  if #failed > 0 then
    refuse_problems(results, failed)
  end
  return tolerances.too_near(results) > 0 and EXIT_TOO_NEAR or 0
end

return output

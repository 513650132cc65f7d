-- What a part of the benchmark is given: ways to measure, and places for its results.
local json = require "dkjson"
local system = require "driver.system"

local bench = {
  quick = false, -- a part should then take about two seconds
  alone = false, -- leave out rivals and checks
  part = "", -- the name of the part that is running
  tables = {},
  plots = {},
}

-- The rows of the table `name`, which is made on first use. Each column is `{ key, heading }`,
-- perhaps with a `unit` to follow its numbers. A row holds a number, text or nothing at each key.
function bench.table(name, title, columns)
  for _, existing in ipairs(bench.tables) do
    if existing.name == name then
      existing.part = bench.part
      return existing.rows
    end
  end
  local new = { name = name, title = title, columns = columns, rows = {}, part = bench.part }
  table.insert(bench.tables, new)
  return new.rows
end

-- Keeps out of the docs the tables of the running part, which has failed.
function bench.mark_unfinished()
  for _, result in ipairs(bench.tables) do
    result.unfinished = result.unfinished or result.part == bench.part
  end
end

-- Says that the running part leaves something out, which is no failure.
function bench.skip(reason)
  io.stderr:write(", skipped: ", reason)
end

-- Adds `{ name, value, unit, note }` to the table that has the part's name.
function bench.figure(figure)
  local rows = bench.table(bench.part, bench.part, {
    { "name", "figure" },
    { "value", "measured", unit = true },
    { "note", "note" },
  })
  table.insert(rows, figure)
end

-- Keeps an SVG picture, which is saved as NAME.svg.
function bench.plot(name, svg)
  table.insert(bench.plots, { name = name, svg = svg })
end

-- A plot's series, one for each of the columns, against the rows' values at `x_key`.
function bench.series(rows, x_key, columns)
  local series = {}
  for i, column in ipairs(columns) do
    series[i] = { name = column[2], points = {} }
    for j, row in ipairs(rows) do
      series[i].points[j] = { row[x_key], row[column[1]] }
    end
  end
  return series
end

function bench.median(values)
  local sorted = table.move(values, 1, #values, 1, {})
  table.sort(sorted)
  return (sorted[(#sorted + 1) // 2] + sorted[#sorted // 2 + 1]) / 2
end

-- The median of what `measure` returns, over `count` calls.
function bench.median_of(count, measure)
  local values = {}
  for i = 1, count do
    values[i] = measure(i)
  end
  return bench.median(values)
end

-- The median CPU time of `count` calls, in seconds.
function bench.cpu_seconds(count, work)
  return bench.median_of(count, function(i)
    local start = os.clock()
    work(i)
    return os.clock() - start
  end)
end

-- Runs a command that prints a JSON object a line, and gives the list of them.
function bench.records(words)
  local records = {}
  for line in system.capture(words):gmatch "[^\n]+" do
    records[#records + 1] = json.decode(line) or error("not JSON: " .. line, 0)
  end
  return records
end

-- Rounding may cost a peer this share of its answers, and one more.
local ROUNDING_SHARE = 0.02

-- Fails if a result is not CGAL's, or if its timed steps gave other answers than the first one's.
function bench.check_answers(results)
  local reference = results[1]
  for _, result in ipairs(results) do
    local function allowed(count, share)
      return result.exact and 0 or share * count + 1
    end
    if result.differences > allowed(result.checked, ROUNDING_SHARE) then
      local message = "%s differs from CGAL's exact answer in %d of %d"
      error(message:format(result.engine, result.differences, result.checked), 0)
    end
    local excess = math.abs(result.mean_answer - reference.mean_answer) * result.steps
    local total = reference.mean_answer * result.steps
    if result.steps == reference.steps and excess > allowed(total, ROUNDING_SHARE) then
      local message = "the timed steps gave %s %g on average, and %s %g"
      error(message:format(reference.engine, reference.mean_answer, result.engine,
        result.mean_answer), 0)
    end
  end
end

-- Runs a program that takes a name and NAME=VALUE options, and prints a JSON object for each
-- entrant. Gives those in order, and also under the value of their field `key`.
local function run_entrants(program, name, options, key)
  local words = { "env", "GRAZE_SIMD=" .. (options.simd or os.getenv "GRAZE_SIMD" or "") }
  table.insert(words, program)
  table.insert(words, name)
  for option, value in pairs(options) do
    if option ~= "simd" then
      value = type(value) == "table" and table.concat(value, ",") or value
      table.insert(words, option .. "=" .. value)
    end
  end
  local results = bench.records(words)
  for _, result in ipairs(results) do
    results[result[key]] = result
  end
  return results
end

-- Runs build/graze_bench with these options, the first engine being exact, and checks the answers.
-- Gives a result for each engine that could take part, in order and also under its name.
function bench.contest(workload, options)
  options.passes = options.passes or bench.quick and 1 or 5
  local results = run_entrants("build/graze_bench", workload, options, "engine")
  bench.check_answers(results)
  return results
end

-- Runs build/graze_scenarios with these options. Gives the results `defaults` and `sampled`.
function bench.scenario(name, options)
  options.passes = options.passes or bench.quick and 1 or 5
  return run_entrants("build/graze_scenarios", name, options, "mode")
end

return bench

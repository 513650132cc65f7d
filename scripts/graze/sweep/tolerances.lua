---What a sweep prints of random draws and of clearances, and whether it kept clear.
local evidence = require "graze.testing.evidence"
local text = require "graze.util.text"

local tolerances = {}

local MOST_ROWS = 10

---The draws or the grid, and then the runs of the search.
---@param results graze.SweepResults
---@return graze.sweep.Sample[]
function tolerances.all(results)
  local all = table.move(results.samples, 1, #results.samples, 1, {})
  return table.move(results.searched or {}, 1, #(results.searched or {}), #all + 1, all)
end

local function nearness(sample)
  return sample.collides and -1 or sample.clearance or sample.closest or math.huge
end

---The few that collide or come nearest. Ties go to the earlier run.
---@param samples graze.sweep.Sample[]
---@return graze.sweep.Sample[]
function tolerances.nearest(samples)
  local rows = {}
  for _, sample in ipairs(samples) do
    local place = #rows + 1
    while place > 1 and nearness(rows[place - 1]) > nearness(sample) do
      place = place - 1
    end
    table.insert(rows, place, sample)
    rows[MOST_ROWS + 1] = nil
  end
  return rows
end

local function command_for(results, sample)
  local texts = {}
  for i, axis in ipairs(results.axes) do
    texts[axis.name] = sample.values[i]
  end
  local origin = { path = results.scene, params = texts }
  origin.duration = not results.duration and sample.duration or nil
  local run = { origin = origin, rate = sample.rate, steps = sample.steps, time = sample.duration }
  return evidence.command(run --[[@as graze.Log]], sample.clearance_time or sample.time)
end

local function worst_lines(results, sample)
  if not (sample and sample.steps and (sample.clearance or sample.collides)) then
    return {}
  end
  local command = "see it with: " .. command_for(results, sample)
  return sample.clearance and {
    ("least clearance: %s, between %s at %s s"):format(text.number(sample.clearance),
      text.printable(sample.clearance_a .. " and " .. sample.clearance_b),
      text.number(sample.clearance_time)),
    command,
  } or { command }
end

---How many runs came nearer than --keep-clear allows.
---@param results graze.SweepResults
---@return integer
function tolerances.too_near(results)
  local count = 0
  for _, sample in ipairs(results.keep_clear and tolerances.all(results) or {}) do
    count = count + ((sample.clearance or math.huge) < results.keep_clear and 1 or 0)
  end
  return count
end

---What follows the table and the count of collisions.
---@param results graze.SweepResults
---@return string[]
function tolerances.lines(results)
  local all = tolerances.all(results)
  local sample = tolerances.nearest(all)[1]
  local lines = worst_lines(results, sample)
  if results.searched and not results.samples[1] then
    return lines -- a shard with no draws
  elseif results.searched then
    table.insert(lines, 1, ("the search for the worst case took %s more, %d in all"):format(
      text.count(#results.searched, "run"), #all))
  end
  if results.keep_clear then
    local count, limit = tolerances.too_near(results), text.number(results.keep_clear, 15)
    lines[#lines + 1] = (count > 0 and text.count(count, "run") or "no run") .. " came nearer than "
      .. limit
  end
  if sample and not sample.collides then
    lines[#lines + 1] = ("This is %s, and no proof: values that were not run may %s."):format(
      results.searched and "a search" or "a sample",
      sample.clearance and "come nearer" or "collide")
  end
  return lines
end

return tolerances

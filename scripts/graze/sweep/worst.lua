---The search for the least clearance within the ranges of a sweep.
---
---Each round probes both ways along every range, fits a parabola to each, and tries the point that
---they suggest together. The first round probes the ends of the ranges, where a stack-up has its
---worst case. A round's runs are independent, so they go in parallel, which a library's serial
---method would not allow, and their number has no say in the result.
local draws = require "graze.sweep.draws"

local worst = {}

local RUNS_PER_RANGE, FEWEST_RUNS, MOST_STARTS = 25, 40, 3
---Probes go this share of a range at first, and then ever less far.
local FIRST_REACH, SECOND_REACH, LEAST_REACH = 1, 0.2, 0.002

---@class graze.sweep.Search
---@field axes graze.sweep.Axis[]
---@field ranges integer[] the places of the axes that it may move along
---@field run fun(batch: string[][]): graze.sweep.Sample[]
---@field known table<string, graze.sweep.Sample>
---@field samples graze.sweep.Sample[] those that it ran
---@field most_runs integer
local Search = {}
Search.__index = Search

local function score(sample)
  return sample and sample.clearance or math.huge
end

local function key_of(values)
  return table.concat(values, "\0")
end

function Search:share(sample, place)
  local axis = self.axes[place]
  return (tonumber(sample.values[place]) - axis.low) / (axis.high - axis.low)
end

---A sample's values, with other shares of some ranges.
function Search:moved(sample, shares)
  local values = table.move(sample.values, 1, #sample.values, 1, {})
  for place, share in pairs(shares) do
    values[place] = draws.at(self.axes[place], math.min(math.max(share, 0), 1))
  end
  return values
end

---Runs those that are new, as far as there are runs left. Returns the least of them and `best`.
function Search:try(batch, best)
  local new, listed = {}, {}
  for _, values in ipairs(batch) do
    local key = key_of(values)
    if not self.known[key] and not listed[key] and #self.samples + #new < self.most_runs then
      new[#new + 1], listed[key] = values, true
    end
  end
  for _, sample in ipairs(self.run(new)) do
    self.samples[#self.samples + 1], self.known[key_of(sample.values)] = sample, sample
  end
  for _, values in ipairs(batch) do
    best = score(self.known[key_of(values)]) < score(best) and self.known[key_of(values)] or best
  end
  return best
end

---Where the parabola through three samples along a range is least, within twice the reach; or if
---they make none that opens upward, where the least of them is.
function Search:least_along(place, samples, reach)
  local x, y, least = {}, {}, 2
  for i = 1, 3 do
    y[i] = score(samples[i])
    x[i] = y[i] < math.huge and self:share(samples[i], place) or nil
  end
  for i = 1, 3, 2 do
    least = y[i] < y[least] and i or least
  end
  if not (x[1] and x[3] and x[1] < x[2] and x[2] < x[3]) then
    return x[least]
  end
  local before, after = (y[2] - y[1]) / (x[2] - x[1]), (y[3] - y[2]) / (x[3] - x[2])
  if after <= before then
    return x[least]
  end
  local vertex = (x[1] + x[2]) / 2 - before * (x[3] - x[1]) / (2 * (after - before))
  return math.min(math.max(vertex, x[2] - 2 * reach), x[2] + 2 * reach)
end

---One round about a sample. `earlier` is where the round before began: going on the way that the
---search has come follows a valley that lies across the axes.
function Search:improve(center, earlier, reach)
  local probes = {}
  for i, place in ipairs(self.ranges) do
    probes[2 * i - 1] = self:moved(center, { [place] = self:share(center, place) - reach })
    probes[2 * i] = self:moved(center, { [place] = self:share(center, place) + reach })
  end
  local best, full, half, onward = self:try(probes, center), {}, {}, {}
  for i, place in ipairs(self.ranges) do
    local below, above = self.known[key_of(probes[2 * i - 1])], self.known[key_of(probes[2 * i])]
    full[place] = self:least_along(place, { below, center, above }, reach)
    half[place] = (full[place] + self:share(center, place)) / 2
    onward[place] = 2 * full[place] - self:share(earlier, place)
  end
  return score(best) == 0 and best or self:try(
    { self:moved(center, full), self:moved(center, half), self:moved(center, onward) }, best)
end

function Search:descend(best)
  local reach, earlier = FIRST_REACH, best
  while reach >= LEAST_REACH and score(best) > 0 and #self.samples < self.most_runs do
    local center, moved = best, 0
    best = self:improve(center, earlier, reach)
    for _, place in ipairs(self.ranges) do
      moved = math.max(moved, math.abs(self:share(best, place) - self:share(center, place)))
    end
    -- The ends are probed again after a move, since one range's best may depend on another.
    reach = reach == FIRST_REACH and (moved > 0.5 and reach or SECOND_REACH)
      or math.min(reach, math.max(moved, reach / 8))
    earlier = center
  end
  return best
end

---The worst draw, and then the worst of those whose nearest pair is another.
local function starts_among(samples)
  local by_pair, starts = {}, {}
  for _, sample in ipairs(samples) do
    local pair = sample.clearance and sample.clearance_a .. "\0" .. sample.clearance_b
    if pair and score(sample) < score(starts[by_pair[pair]]) then
      by_pair[pair] = by_pair[pair] or #starts + 1
      starts[by_pair[pair]] = sample
    end
  end
  table.sort(starts, function(a, b)
    return score(a) < score(b) or score(a) == score(b) and key_of(a.values) < key_of(b.values)
  end)
  return { table.unpack(starts, 1, MOST_STARTS) }
end

local function ranges_of(axes)
  local ranges = {}
  for place, axis in ipairs(axes) do
    ranges[#ranges + 1] = axis.low and axis.low < axis.high and place or nil
  end
  return ranges
end

---The most runs that a search takes.
---@param axes graze.sweep.Axis[]
---@return integer
function worst.most_runs(axes)
  return math.max(RUNS_PER_RANGE * #ranges_of(axes), FEWEST_RUNS)
end

---@param axes graze.sweep.Axis[]
---@param drawn graze.sweep.Sample[]
---@param run fun(batch: string[][]): graze.sweep.Sample[]
---@return graze.sweep.Sample[] samples the further runs, in order
function worst.search(axes, drawn, run)
  local search = setmetatable({
    axes = axes, ranges = ranges_of(axes), run = run, known = {}, samples = {},
    most_runs = worst.most_runs(axes),
  }, Search)
  for _, sample in ipairs(drawn) do
    search.known[key_of(sample.values)] = sample
  end
  local starts, best = starts_among(drawn), nil
  for _, start in ipairs(starts) do
    local found = score(best) > 0 and search:descend(start) or nil
    best = score(found) < score(best) and found or best
  end
  if best and score(best) > 0 then -- a part between two others has a second worst case, opposite
    local opposite = {}
    for _, place in ipairs(search.ranges) do
      opposite[place] = 1 - search:share(best, place)
    end
    local mirrored = search:try({ search:moved(best, opposite) }, best)
    if mirrored ~= best then
      search:descend(mirrored)
    end
  end
  return search.samples
end

return worst

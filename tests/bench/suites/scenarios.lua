-- graze's defaults (solid bodies, swept between steps) against surfaces alone, sampled.

local COLUMNS = {
  { "name", "scene" },
  { "defaults_ms", "defaults" },
  { "worst_ms", "slowest step" },
  { "sampled_ms", "surfaces, sampled" },
  { "ratio", "ratio", unit = "×" },
}

-- Solids and sweeps may add `enter` events, but change no triangle pair. `enters(steps)` is their
-- number where the scene was made to have a known one.
local function check_answers(case, defaults, sampled)
  local function expect(holds, what)
    if not holds then
      error(("%s: %s"):format(case.name, what), 0)
    end
  end
  expect(defaults.triangle_pairs == sampled.triangle_pairs, "the two modes' triangle pairs differ")
  expect(defaults.enters >= sampled.enters, "the defaults miss an enter that sampling finds")
  for _, result in ipairs(case.enters and { defaults, sampled } or {}) do
    local expected = case.enters(result.steps)
    expect(result.enters == expected, ("%d enters, not %d"):format(result.enters, expected))
  end
end

local function measure(bench, case)
  local steps = bench.quick and case.quick or nil
  local results = bench.scenario(case[1], { moving = case.moving, steps = steps })
  local defaults, sampled = results.defaults, results.sampled
  if not bench.alone then
    check_answers(case, defaults, sampled)
  end
  return {
    name = case.name, defaults_ms = defaults.ms, worst_ms = defaults.worst_ms,
    sampled_ms = sampled.ms, ratio = defaults.ms / sampled.ms,
  }
end

-- A quick run takes only the cases that give its number of steps, `quick`.
local function part(name, title, cases)
  local function run(bench)
    local rows = bench.table(name, title .. ", in ms a step", COLUMNS)
    for _, case in ipairs(cases) do
      if case.quick or not bench.quick then
        table.insert(rows, measure(bench, case))
      end
    end
  end
  return { name = name, run = run }
end

local function none() return 0 end
local function one() return 1 end
local function every_fourth(steps) return (steps + 3) // 4 end

return {
  part("defaults", "Crowds moved by built-in motions", {
    { "crowd", name = "crowd", quick = 3 },
    { "swarm", name = "swarm" },
  }),
  part("few_moving", "Scenes where few bodies move", {
    { "crowd", name = "crowd, none moving", moving = 0 },
    { "crowd", name = "crowd, 1% moving", moving = 1, quick = 10 },
    { "crowd", name = "crowd, 10% moving", moving = 10 },
    { "swarm", name = "swarm, none moving", moving = 0 },
    { "swarm", name = "swarm, 1% moving", moving = 1 },
    { "swarm", name = "swarm, 10% moving", moving = 10 },
  }),
  part("resting", "A thousand crates resting on a floor, allowed", {
    { "crates", name = "flush, none moving", moving = 0, enters = none, quick = 10 },
    { "crates", name = "flush, 1% sliding", moving = 1, enters = none },
    { "crates", name = "flush, all sliding", enters = none, quick = 2 },
    { "rounded_crates", name = "on a slope, sunk by rounding, all sliding", enters = none },
  }),
  part("sweeps", "Hard sweeps", {
    { "resting", name = "resting, and sliding flush", enters = one, quick = 30 },
    { "lifting", name = "lifting off and landing", enters = every_fourth, quick = 30 },
    { "hair", name = "sliding past with a hair's gap", enters = none, quick = 30 },
    { "bore", name = "spinning in a bore", enters = none, quick = 30 },
    { "together", name = "travelling together", enters = none, quick = 30 },
  }),
}

-- What the second thread gives, by the wall clock.

local CASES = {
  { workload = "crowd", name = "crowd", quick = 3 },
  { workload = "large_pair", name = "one pair, 1 million triangles", quick = 20 },
  { workload = "pair", name = "pair" },
  { workload = "swarm", name = "swarm" },
}

local COLUMNS = {
  { "workload", "workload" },
  { "one_ms", "one thread" },
  { "two_ms", "two threads" },
  { "ratio", "ratio", unit = "×" },
}

local function run(bench)
  local rows = bench.table("threads", "Two threads, in ms a step", COLUMNS)
  for _, case in ipairs(CASES) do
    if case.quick or not bench.quick then
      local one, two = table.unpack(bench.contest(case.workload, {
        engines = { "graze", "graze_two_threads" },
        clock = "wall",
        passes = bench.quick and 1 or 9,
        steps = bench.quick and case.quick or nil,
      }))
      table.insert(rows,
        { workload = case.name, one_ms = one.ms, two_ms = two.ms, ratio = one.ms / two.ms })
    end
  end
end

return { name = "threads", run = run }

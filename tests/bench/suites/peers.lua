-- graze against the fastest of its peers, on one thread.

local RIGID = { "fcl", "embree", "embree_rebuilt", "cgal" }
local CHANGING = { "embree", "embree_rebuilt", "cgal", "fcl" }
local PEER_NAMES = { fcl = "FCL", embree = "Embree", embree_rebuilt = "Embree", cgal = "CGAL" }

-- `all` and `any` are the target ratios; `quick` is the number of steps in a quick run.
local WORKLOADS = {
  { name = "pair", peers = RIGID, all = 10, any = 5, quick = 100 },
  { name = "pair_cad", peers = RIGID, all = 10, any = 3, quick = 200 },
  { name = "pipes", peers = RIGID, all = 10, quick = 50 },
  { name = "flush", peers = CHANGING, all = 2, quick = 8 },
  { name = "crowd", peers = RIGID, all = 10, any = 6, quick = 2 },
  { name = "swarm", peers = RIGID, all = 8, any = 6, quick = 2 },
}

local COLUMNS = {
  { "workload", "workload" },
  { "question", "question" },
  { "graze_ms", "graze, ms" },
  { "peer", "fastest peer" },
  { "peer_ms", "its ms" },
  { "ratio", "ratio", unit = "×" },
  { "target", "target", unit = "×" },
  { "met", "met" },
  { "checked", "answers checked" },
  { "peer_differences", "peer's errors" },
}

local function compare(bench, workload, question, target)
  local results = bench.contest(workload.name, {
    question = question,
    engines = { "graze", table.unpack(bench.alone and {} or workload.peers) },
    check = bench.alone and 0 or bench.quick and 10 or 100,
    passes = bench.quick and 1 or 5,
    steps = bench.quick and workload.quick or nil,
  })
  local row = { workload = workload.name, question = question, graze_ms = results.graze.ms }
  row.engines = table.move(results, 1, #results, 1, {})
  for i = 2, #results do
    local peer = results[i]
    if peer.ms < (row.peer_ms or math.huge) then
      row.peer, row.peer_ms, row.ratio = PEER_NAMES[peer.engine], peer.ms, peer.ms / row.graze_ms
      row.checked, row.peer_differences = peer.checked, peer.differences
      row.target, row.met = target, row.ratio >= target
    end
  end
  table.insert(bench.table("peers", "Against the fastest peer, for one step", COLUMNS), row)
end

local parts = {}
for i, workload in ipairs(WORKLOADS) do
  parts[i] = {
    name = workload.name,
    run = function(bench)
      for _, question in ipairs { "all", "any" } do
        if workload[question] then
          compare(bench, workload, question, workload[question])
        end
      end
    end,
  }
end

return parts

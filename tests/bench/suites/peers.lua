-- graze against the fastest of its peers, on one thread.

local RIGID = { "fcl", "embree", "embree_rebuilt", "cgal" }
local CHANGING = { "embree", "embree_rebuilt", "cgal", "fcl" }

-- `all`, `any` and `distance` are target ratios; `quick` is the number of steps in a quick run.
local WORKLOADS = {
  { name = "pair", peers = RIGID, all = 10, any = 5, distance = 4, quick = 100 },
  { name = "pair_cad", peers = RIGID, all = 10, any = 3, distance = 4, quick = 200 },
  { name = "pipes", peers = RIGID, all = 10, quick = 30 },
  { name = "flush", peers = CHANGING, all = 2, quick = 8 },
  { name = "crowd", peers = RIGID, all = 10, any = 6, quick = 2 },
  { name = "swarm", peers = RIGID, all = 8, any = 6, quick = 2 },
  { name = "dent", peers = CHANGING, all = 30, any = 50, quick = 20 },
  { name = "swim", peers = CHANGING, all = 6, any = 15, quick = 10 },
}

local COLUMNS = {
  { "workload", "workload" },
  { "question", "question" },
  { "graze_ms", "graze" },
  { "fcl_ms", "FCL" },
  { "embree_ms", "Embree" },
  { "cgal_ms", "CGAL" },
  { "ratio", "ratio", unit = "×" },
  { "target", "target", unit = "×" },
  { "met", "met" },
  { "checked", "answers checked" },
  { "peer_differences", "fastest peer's errors" },
}

local function compare(bench, workload, question)
  local peers = bench.quick and { table.unpack(workload.peers, 1, 3) } or workload.peers
  if bench.quick and peers[1] == "fcl" then
    peers = { "fcl" } -- the others are many times slower on rigid meshes
  end
  local results = bench.contest(workload.name, {
    question = question,
    engines = { "graze", table.unpack(bench.alone and {} or peers) },
    check = bench.alone and 0 or bench.quick and 5 or 100,
    steps = bench.quick and workload.quick or nil,
  })
  local row = { workload = workload.name, question = question, graze_ms = results.graze.ms }
  row.engines = table.move(results, 1, #results, 1, {})
  for i = 2, #results do
    local peer = results[i]
    local key = peer.engine:match "^%l+" .. "_ms"
    row[key] = math.min(row[key] or math.huge, peer.ms)
    local ratio = peer.ms / row.graze_ms
    if ratio < (row.ratio or math.huge) then
      row.ratio, row.target, row.met = ratio, workload[question], ratio >= workload[question]
      row.checked, row.peer_differences = peer.checked, peer.differences
    end
  end
  table.insert(bench.table("peers", "Against the peers, in ms a step", COLUMNS), row)
end

local function part(name, workloads, questions)
  local function run(bench)
    for _, workload in ipairs(workloads) do
      for _, question in ipairs(questions) do
        if workload[question] then
          compare(bench, workload, question)
        end
      end
    end
  end
  return { name = name, group = "peers", run = run }
end

local parts = {}
for i, workload in ipairs(WORKLOADS) do
  parts[i] = part(workload.name, { workload }, { "all", "any" })
end
table.insert(parts, part("distance", WORKLOADS, { "distance" }))

return parts

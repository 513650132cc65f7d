-- graze against the fastest of its peers, on one thread.

local RIGID = { "fcl", "embree", "embree_rebuilt", "cgal" }
local CHANGING = { "embree", "embree_rebuilt", "cgal", "fcl" }

-- `all`, `any` and `distance` are the questions asked; `quick` is the number of steps in a quick
-- run. With `lua`, the question `all` is also asked from Lua.
local WORKLOADS = {
  { name = "pair", peers = RIGID, all = true, any = true, distance = true, quick = 100 },
  { name = "pair_cad", peers = RIGID, all = true, any = true, distance = true, quick = 200 },
  { name = "pipes", peers = RIGID, all = true, quick = 30 },
  { name = "flush", peers = CHANGING, all = true, quick = 8 },
  { name = "crowd", peers = RIGID, all = true, any = true, quick = 2 },
  { name = "swarm", peers = RIGID, all = true, any = true, lua = true, quick = 2 },
  { name = "dent", peers = CHANGING, all = true, any = true, quick = 20 },
  { name = "swim", peers = CHANGING, all = true, any = true, quick = 10 },
}

local COLUMNS = {
  { "workload", "workload" },
  { "question", "question" },
  { "graze_ms", "graze" },
  { "fcl_ms", "FCL" },
  { "embree_ms", "Embree" },
  { "cgal_ms", "CGAL" },
  { "ratio", "ratio", unit = "×" },
  { "checked", "answers checked" },
  { "peer_differences", "fastest peer's errors" },
}

local ROW_SUFFIXES = { "", ", from Lua", ", with handlers" }

local function compare(bench, workload, question)
  local peers = bench.quick and { table.unpack(workload.peers, 1, 3) } or workload.peers
  if bench.quick and peers[1] == "fcl" then
    peers = { "fcl" } -- the others are many times slower on rigid meshes
  end
  local engines = workload.lua and question == "all"
    and { "graze", "graze_lua", "graze_lua_handlers" } or { "graze" }
  local own = #engines
  table.move(peers, 1, bench.alone and 0 or #peers, own + 1, engines)
  local results = bench.contest(workload.name, {
    question = question,
    engines = engines,
    check = bench.alone and 0 or bench.quick and 5 or 100,
    steps = bench.quick and workload.quick or nil,
  })
  for i = 1, own do
    local row = { workload = workload.name .. ROW_SUFFIXES[i], question = question,
      graze_ms = results[i].ms, engines = { results[i], table.unpack(results, own + 1) } }
    for k = own + 1, #results do
      local peer = results[k]
      local key = peer.engine:match "^%l+" .. "_ms"
      row[key] = math.min(row[key] or math.huge, peer.ms)
      local ratio = peer.ms / row.graze_ms
      if ratio < (row.ratio or math.huge) then
        row.ratio, row.checked, row.peer_differences = ratio, peer.checked, peer.differences
      end
    end
    table.insert(bench.table("peers", "Against the peers, in ms a step", COLUMNS), row)
  end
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

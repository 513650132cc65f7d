-- A robot arm among obstacles, beside FCL: poses, and straight paths in joint space.
local system = require "driver.system"

local CASES = {
  { "panda", "boxes", name = "Panda", needs_data = true, quick = true },
  { "sample", "boxes", name = "sample arm", quick = true },
  { "panda", "meshes", name = "Panda, among meshes", needs_data = true, paths = 1000 },
}

local PEER_COLUMNS = {
  { "arm", "arm" },
  { "job", "job" },
  { "colliding", "colliding", unit = "%" },
  { "graze", "graze" },
  { "fcl", "FCL" },
  { "ratio", "ratio", unit = "×" },
  { "misses", "FCL's misses" },
  { "fine_misses", "at 0.001 rad" },
}

local CALL_COLUMNS = {
  { "arm", "arm" },
  { "call", "one of" },
  { "batch", "in a batch" },
  { "lua", "from Lua" },
  { "threaded", "on two threads" },
  { "lone", "in a call of its own" },
}

local function measure(bench, case)
  local folder <close> = system.scratch()
  local file = folder.path .. "/cell.txt"
  local lua = bench.records { "build/graze", "lua", "tests/bench/programs/arm.lua", case[1],
    case[2], bench.quick and 2000 or 20000, bench.quick and 100 or case.paths or 2000, file }[1]
  local c = bench.records { "build/graze_arm", file, "passes=" .. (bench.quick and 1 or 5),
    "alone=" .. (bench.alone and 1 or 0) }[1]
  local peers = bench.table("arm", "An arm among obstacles, in µs", PEER_COLUMNS)
  local calls = bench.table("arm_calls", "The ways to call it, in µs", CALL_COLUMNS)
  for _, job in ipairs { "pose", "path" } do
    local key, fcl = job .. "s", c["fcl_" .. job .. "s"]
    table.insert(peers, {
      arm = case.name, job = "a " .. job, colliding = math.floor(100 * c[job .. "_share"] + 0.5),
      graze = c[key], fcl = fcl, ratio = fcl and fcl / c[key],
      misses = job == "pose" and c.pose_errors or c.sampled_misses,
      fine_misses = job == "path" and c.path_errors or nil,
    })
    table.insert(calls, { arm = case.name, call = "a " .. job, batch = c[key], lua = lua[key],
      threaded = c["threaded_" .. key], lone = c["lone_" .. key] })
  end
  table.insert(calls, { arm = case.name, call = "a path, with `first`", batch = c.first })
  if case[2] == "boxes" then
    table.insert(calls, { arm = case.name, call = "`set_joints`", lua = lua.set_joints })
  end
end

local function run(bench)
  for _, case in ipairs(CASES) do
    if case.needs_data and (os.getenv "GRAZE_TEST_DATA" or "") == "" then
      bench.skip(case.name .. ", which needs GRAZE_TEST_DATA")
    elseif case.quick or not bench.quick then
      measure(bench, case)
    end
  end
end

return { name = "arm", run = run }

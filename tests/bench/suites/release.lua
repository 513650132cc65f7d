-- Whole jobs under the defaults, in the working tree and in the release before it. Both programs
-- run the same scenes, from tests/bench/scenes, and must give the same answer.
local system = require "driver.system"

local RELEASE = "992229e"
local ENGINE = "/usr/share/assimp/models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb"
local PANDA = (os.getenv "GRAZE_TEST_DATA" or "$GRAZE_TEST_DATA") .. "/panda/panda.srdf"

-- Each is a file in scenes/ and its arguments. A quick run takes those that are marked.
local JOBS = {
  { "gears", name = "gears at 3,000 rpm" },
  { "screw", name = "a screw in its nut" },
  { "rollers", name = "parcels on rollers" },
  { "shell", name = "a ball spinning in a shell, under a clearance" },
  { "pallet", name = "1,000 boxes on a moving pallet", quick = true },
  { "drifting", "swarm", name = "the swarm, swept and solid" },
  { "drifting", "crowd", name = "the crowd" },
  { "crates", name = "1,000 crates sliding on a floor", quick = true },
  { "replay", name = "the Panda replays a log", needs = PANDA },
  { "replay", 0.2, name = "the same, under a clearance", needs = PANDA },
  { "depths", ENGINE, name = "the depths in an engine's model, in all", needs = ENGINE },
}

-- The release's own copies, since today's may use what it lacks.
local SCENARIOS = {
  "assembly", "bullet", "character", "cloth", "crane", "crowd", "drop", "fish", "pins",
  "robot_cell",
}

-- A slow job gets fewer passes: none starts after this many seconds of it.
local MOST_PASSES, ENOUGH_SECONDS = 5, 1

local BUILD = [[
set -e
rm -rf "$1" && mkdir -p "$1"
git archive "$2" | tar -x -C "$1"
cd "$1"
cmake --preset release >/dev/null && ninja -C build runtime/all >/dev/null
touch built]]

-- The folder of a built checkout of the release, or nil.
local function find_release()
  local given = os.getenv "GRAZE_RELEASE"
  if given and given ~= "" then
    return given
  end
  local folder = ".cache/release-" .. RELEASE
  if not system.exists(folder .. "/built") then
    if not pcall(system.capture, { "sh", "-c", 'git cat-file -e "$0" 2>/dev/null', RELEASE }) then
      return nil
    end
    io.stderr:write(", building ", RELEASE)
    system.capture { "sh", "-c", BUILD, "-", folder, RELEASE }
  end
  return folder
end

local function compare(bench, release, job)
  local sides = { { program = "build/graze", times = {}, seconds = 0 } }
  sides[2] = not bench.alone and { program = release .. "/build/graze", times = {}, seconds = 0 }
    or nil
  for _ = 1, bench.quick and 1 or MOST_PASSES do
    for _, side in ipairs(sides) do
      if side.seconds < ENOUGH_SECONDS then
        local result = bench.records {
          side.program, "lua", "tests/bench/programs/scene.lua", job[1], job[2],
        }[1]
        table.insert(side.times, result.ms)
        side.seconds, side.answer = side.seconds + result.seconds, result.answer
      end
    end
  end
  local now, before = table.unpack(sides)
  local row = { name = job.name, ms = bench.median(now.times) }
  if before then
    if now.answer ~= before.answer then
      error(("%s: the answer is %s, and was %s"):format(job.name, now.answer, before.answer), 0)
    end
    row.release_ms = bench.median(before.times)
    row.ratio = row.release_ms / row.ms
  end
  return row
end

local function part(name, title, list_jobs)
  local function run(bench)
    local release = find_release()
    if not release then
      return bench.skip("the git history lacks commit " .. RELEASE)
    end
    local rows = bench.table(name, title, {
      { "name", "scene" },
      { "ms", "graze" },
      { "release_ms", "commit " .. RELEASE },
      { "ratio", "ratio", unit = "×" },
    })
    for _, job in ipairs(list_jobs(release)) do
      if job.needs and not system.exists(job.needs) then
        bench.skip("there is no " .. job.needs)
      elseif job.quick or not bench.quick then
        table.insert(rows, compare(bench, release, job))
      end
    end
  end
  return { name = name, run = run }
end

local function list_scenarios(release)
  local jobs = {}
  for i, name in ipairs(SCENARIOS) do
    local file = ("%s/scenes/%s.lua"):format(release, name)
    jobs[i] = { "scenario", file, name = "`" .. name .. ".lua`", quick = name == "crane" }
  end
  return jobs
end

return {
  part("jobs", "Mechanisms and crowds, in ms a step", function() return JOBS end),
  part("scenes", "The sample scenes, in ms a run", list_scenarios),
}

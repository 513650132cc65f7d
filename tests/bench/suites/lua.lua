-- What Lua adds to the C interface. The meshes are cubes, so that the engine's own time, and the
-- noise in it, don't hide a microsecond.
local system = require "driver.system"

local CASES = {
  set_pose = "body:set_pose",
  world_pose = "body:world_pose",
  intersects = "body:intersects",
  raycast = "world:raycast",
  query = "graze.query, any",
  step = "world:step",
  motion = "a function as a motion",
  contacts = "a contact of world:contacts",
  handler = "a contact given to a handler",
  log = "an enter or exit in the log",
}

local COLUMNS = {
  { "name", "one of" },
  { "c", "C" },
  { "lua", "Lua" },
  { "over", "over C" },
  { "bytes", "Lua's bytes" },
}

local function calls(bench)
  local rows = bench.table("lua", "The same calls from C and from Lua, in µs", COLUMNS)
  local units = bench.quick and 2000 or 20000
  local from_lua = bench.records { "build/graze", "lua", "tests/bench/programs/calls.lua", units }
  for i, from_c in ipairs(bench.records { "build/bench_calls", units }) do
    assert(from_c.name == from_lua[i].name, "calls.c and calls.lua have different cases")
    local over = from_lua[i].microseconds - from_c.microseconds
    rows[i] = {
      name = CASES[from_c.name], c = from_c.microseconds, lua = from_lua[i].microseconds,
      over = over, bytes = from_lua[i].bytes,
    }
  end
end

local function startup(bench)
  local folder <close> = system.scratch()
  system.write(folder.path .. "/empty.lua", 'return require("graze").world { duration = 1 }')
  local seconds = bench.median_of(bench.quick and 5 or 31, function()
    return system.time { "build/graze", "run", folder.path .. "/empty.lua" }
  end)
  bench.figure { name = "graze run on an empty scene", value = seconds * 1e3, unit = "ms" }
end

return { { name = "lua", run = calls }, { name = "startup", run = startup } }

-- Nearly closed meshes against their closed twins, in one scene under the defaults.

local KINDS = { "closed", "cracked", "holed" }

local function run(bench)
  local rows = bench.table("open_meshes", "A crowd of nearly closed solids, in ms a step", {
    { "name", "meshes" }, { "ms", "graze" }, { "ratio", "of the closed", unit = "×" },
  })
  local times = { {}, {}, {} }
  for _ = 1, bench.quick and 1 or 5 do
    for i, kind in ipairs(KINDS) do
      local command = { "build/graze", "lua", "tests/bench/programs/scene.lua", "damaged", kind }
      table.insert(times[i], bench.records(command)[1].ms)
    end
  end
  for i, kind in ipairs(KINDS) do
    local ms = bench.median(times[i])
    rows[i] = { name = kind, ms = ms, ratio = ms / bench.median(times[1]) }
  end
end

return { name = "open_meshes", run = run }

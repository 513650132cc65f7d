-- True round shapes against their 32-sided meshes, in the same scenes and under the defaults.

local SCENES = {
  { "round_crowd", name = "a crowd of 2,000 spheres and cylinders" },
  { "round_wheels", name = "200 balls and wheels rolling on a floor" },
  { "round_shaft", name = "a 19.98 mm shaft at 3,000 rpm in a 20 mm bore" },
}

local COLUMNS = {
  { "name", "scene" },
  { "ms", "true shapes" },
  { "faceted_ms", "32 segments" },
  { "ratio", "ratio", unit = "×" },
}

local function run(bench)
  local rows = bench.table("round", "Round shapes, in ms a step", COLUMNS)
  for _, scene in ipairs(SCENES) do
    local times = { ["true"] = {}, ["32"] = {} }
    for _ = 1, bench.quick and 1 or 3 do
      for segments, list in pairs(times) do
        table.insert(list, bench.records {
          "build/graze", "lua", "tests/bench/programs/scene.lua", scene[1], segments,
        }[1].ms)
      end
    end
    local ms, faceted_ms = bench.median(times["true"]), bench.median(times["32"])
    table.insert(rows,
      { name = scene.name, ms = ms, faceted_ms = faceted_ms, ratio = faceted_ms / ms })
  end
end

return { name = "round", run = run }

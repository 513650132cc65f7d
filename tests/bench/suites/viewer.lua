-- The viewer's frame times at 1280×720 on Mesa's software renderer, in a real window on an Xvfb.

local CASES = {
  { scene = "crane", quick = true },
  { scene = "fish", quick = true },
  { scene = "fish", overlay = "snake" },
  { scene = "crowd" },
}

local COLUMNS = {
  { "scene", "scene" },
  { "median_ms", "median" },
  { "slow_ms", "95th percentile" },
  { "still_ms", "still picture" },
  { "fps", "frames a second" },
}

local WITH_XVFB = [[
exec 3< <(exec Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp 2>/dev/null)
trap "kill $!" EXIT
read -r number <&3 || exit
DISPLAY=:$number SDL_VIDEODRIVER=x11 LIBGL_ALWAYS_SOFTWARE=1 "$@"]]

local function run(bench)
  local rows = bench.table("viewer", "The viewer at 1280×720 on llvmpipe, in ms a frame", COLUMNS)
  for _, case in ipairs(CASES) do
    if case.quick or not bench.quick then
      local row = bench.records {
        "bash", "-c", WITH_XVFB, "-", "build/graze", "lua", "tests/bench/programs/viewer.lua",
        "scenes/" .. case.scene .. ".lua", bench.quick and 12 or 100, case.overlay,
      }[1]
      row.scene = case.scene .. (case.overlay and ", " .. case.overlay .. " overlay" or "")
      table.insert(rows, row)
    end
  end
end

return { name = "viewer", run = run }

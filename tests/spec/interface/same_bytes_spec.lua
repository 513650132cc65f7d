-- label: threads
local graze = require "graze"
local shell = require "support.shell"

describe("whatever the threads, CPU path, cell size or folder, the log is the same for", function()
  for name, case in pairs {
    crowd = { "--set count=90 --set room=3 --duration 0.3", cells = { 0.3, 50 } },
    pins = { "--set pins=5 --duration 1", cells = { 0.1, 50 } },
    bullet = { "", cells = { 0.05, 50 } },
    crane = { "--set speed=30", cells = { 0.5, 200 } },
    assembly = { "--set speed=200", cells = { 3, 1000 } },
  } do
    it(name .. ".lua", function()
      local function log_of(environment, flags, folder)
        local scene = (folder and "" or shell.source .. "/scenes/") .. name .. ".lua"
        local line = "%s graze run %s --quiet --log - %s %s"
        local result = shell.run(line:format(environment, shell.quote(scene), case[1], flags),
          folder)
        assert.equal(0, result.status, result.err)
        return result.out
      end
      local expected = log_of("", "--threads 1")
      assert.is_true(#graze.log.parse(expected).events > 0)
      assert.equal(expected, log_of("", "--threads 2", shell.source .. "/scenes"))
      if (os.getenv "GRAZE_SANITIZER" or ""):find "tsan" then
        return -- that build has one CPU path, and looks only for races
      end
      assert.equal(expected, log_of("GRAZE_SIMD=baseline", "--threads 1"))
      assert.equal(expected, log_of("", "--threads 1 --cell-size " .. case.cells[1]))
      assert.equal(expected,
        log_of("GRAZE_SIMD=baseline", "--threads 2 --cell-size " .. case.cells[2]))
    end)
  end
end)

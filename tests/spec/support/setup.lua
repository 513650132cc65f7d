-- Puts the build under test on Lua's path, before any spec runs.
local program = package.loaded["graze.program"]
local build = program and program.path:match("^(.*)/") or os.getenv("GRAZE_BUILD") or "build"
package.cpath = build .. "/graze-lib/?.so;" .. package.cpath
-- The package tells its own frames from a user's by one path, which the program has already chosen.
if program then
  local source = require("graze.util.check").package_source
  package.path = source:gsub("^@(.*)graze/$", "%1?.lua;%1?/init.lua;") .. package.path
end

local system = require "graze.system"
package.loaded["support.folders"] = {
  build = assert(system.real_path(build)),
  source = assert(system.real_path(".")),
}

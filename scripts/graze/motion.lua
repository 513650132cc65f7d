---graze.motion: the motions that run in C.
local check = require "graze.check"
local core = require "graze.core"

local motion = {}
for name, make in pairs(core.motion) do
  motion[name] = make
end

---Keyframes from the rows of a CSV file.
---@param path string
---@param options graze.CsvOptions?
---@return graze.Motion
function motion.csv(path, options)
  return require("graze.csv.poses").motion(path, options)
end

return check.module("graze.motion", motion)

---graze.motion: the motions that run in C.
local check = require "graze.check"
local core = require "graze.core"

local motion = {}
for name, make in pairs(core.motion) do
  motion[name] = make
end

return check.module("graze.motion", motion)

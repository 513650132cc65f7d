---graze: an exact, Lua-scriptable collision sandbox.
local check = require "graze.check"
local core = require "graze.core"

local graze = {
  version = core.version,
  euler = core.euler,
  axis_angle = core.axis_angle,
  compose = core.compose,
  rotate = core.rotate,
  sin = core.sin,
  cos = core.cos,
  atan2 = core.atan2,
}

return check.public(graze)

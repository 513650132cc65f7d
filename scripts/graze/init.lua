---graze: an exact, Lua-scriptable collision sandbox. docs/lua.md is its reference.
local check = require "graze.util.check"
local core = require "graze.arity"
local log = require "graze.log"
local scenario = require "graze.scenario"

local graze = {
  version = core.version,
  euler = core.euler,
  axis_angle = core.axis_angle,
  compose = core.compose,
  rotate = core.rotate,
  sin = core.sin,
  cos = core.cos,
  atan2 = core.atan2,
  param = scenario.param,
  world = require("graze.world").new,
  wait = require("graze.world.schedule").wait,
  motion = require "graze.motion",
  deform = check.module("graze.deform", require("graze.world.deformers").makers),
  grid = core.grid,
  mesh = require "graze.mesh",
  log = check.module("graze.log", { load = log.load, parse = log.parse }),
  tree = core.tree,
  query = core.query,
}

function graze.load(path, params)
  for name in pairs(params ~= nil and check.table(params, "the parameters") or {}) do
    check.string(name, "a parameter's name")
  end
  return scenario.load(path, { params = params })
end

return check.module("graze", graze, {
  view = function()
    return (require "graze.view")
  end,
}) --[[@as graze]]

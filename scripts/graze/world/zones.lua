---Zones: volumes that meet nothing, and log where the bodies that they watch are.
local check = require "graze.util.check"
local native = require("graze.core").world
local rules = require "graze.world.rules"

local zones = { methods = {} }

local OPTIONS = {
  name = check.any, mesh = check.any, position = check.any, rotation = check.any,
  parent = check.any, motion = check.any, color = check.any, watch = check.any,
}

function zones.methods.zone(world, options)
  local state, def = native.state(world), check.options(options, "world:zone", OPTIONS)
  local mesh = def.mesh
  check.that((getmetatable(mesh) or {}).__name == "graze.Mesh", mesh, "world:zone's mesh", "a mesh")
  local watch = rules.select(world, def.watch or "**", "world:zone")
  def.mesh, def.watch = nil, nil
  local zone = world:spawn(def)
  local made, reason = pcall(native.make_zone, world, zone, mesh, watch.id)
  if not made then
    world:remove(zone)
    check.fail("%s", (reason:gsub("^.-:%d+: ", "")))
  end
  rules.watch(state, watch)
  state.log.bodies[zone.id].watch = watch.terms
  return zone
end

return zones

---An <asset> gives the unit and the up axis of all that is within its element.
local blueprint = require "graze.model.blueprint"
local source = require "graze.scenario.source"

---In one that is not the file's own, a missing field is that of wherever the element is used.
---@alias graze.Scope { metres: number?, up: "x"|"y"|"z"? }

local scopes = {}

local UP_AXES = { X_UP = "x", Y_UP = "y", Z_UP = "z" }

---@param element graze.Element
---@param outer graze.Scope?
---@return graze.Scope? scope `outer` if the element has no <asset>
function scopes.of(element, outer)
  local asset = element:find("asset")
  if not asset then
    return outer
  end
  local unit, axis = asset:find("unit"), asset:find("up_axis")
  local metres = unit and unit:number("meter", 1)
  if metres and metres <= 0 then
    source.fail(unit --[[@as graze.Element]], "the unit must be more than 0 metres")
  end
  return {
    metres = metres or outer and outer.metres,
    up = axis and source.ok(axis, UP_AXES[source.trim(axis.text):upper()],
      "the up axis must be X_UP, Y_UP or Z_UP") or outer and outer.up,
  }
end

---The scope that holds within `own`, where that is used in `current`; `current` if it is the same.
---The `up` option stands for every up axis in the file.
---@param plan graze.Blueprint
---@param current graze.Scope
---@param own graze.Scope?
---@return graze.Scope
function scopes.within(plan, current, own)
  local metres = own and own.metres or current.metres
  local up = not plan.options.up and own and own.up or current.up
  return metres == current.metres and up == current.up and current or { metres = metres, up = up }
end

---Adds to the newest node the operations that lead from one scope into another.
---@param plan graze.Blueprint
---@param from graze.Scope
---@param to graze.Scope
function scopes.convert(plan, from, to)
  if from ~= to then
    local ratio, back = to.metres / from.metres, blueprint.UP_TURNS[from.up] or { 0, 0, 0, 1 }
    plan:add_operation("scale", { ratio, ratio, ratio })
    plan:add_operation("turn", { -back[1], -back[2], -back[3], back[4] })
    plan:add_operation("turn", blueprint.UP_TURNS[to.up] or { 0, 0, 0, 1 })
  end
end

return scopes

---The section plane. It is square to an axis, and cuts away the side that the camera is on.
local isolation = require "graze.view.isolation"

local section = {}

---A key moves it by this share of what is in view.
local STRIDE = 0.02

---@class graze.view.Section
---@field axis integer
---@field place number? on that axis; by default an isolated pair's deepest point, or the middle

local function default_place(player, axis)
  local found, low, high = isolation.of(player), math.huge, -math.huge
  if found and found.point then
    return found.point[axis]
  end
  for _, box in ipairs(player:moment().frame:boxes()) do
    low, high = math.min(low, box.min[axis]), math.max(high, box.max[axis])
  end
  return low <= high and (low + high) / 2 or 0
end

---@param player graze.view.Player with a history and a section
---@return number
function section.place(player)
  return player.section.place or default_place(player, player.section.axis)
end

---Gives the camera the plane, or takes it away.
---@param player graze.view.Player
function section.apply(player)
  local camera, cut = player.camera, player.section
  camera.section_normal, camera.section_offset = nil, nil
  if cut then
    local sign = camera.forward[cut.axis] > 0 and -1 or 1
    camera.section_normal, camera.section_offset = { 0, 0, 0 }, sign * section.place(player)
    camera.section_normal[cut.axis] = sign
  end
end

---None, then X, Y and Z.
---@param player graze.view.Player
function section.cycle(player)
  local axis = player.section and player.section.axis or 0
  player.section = axis < 3 and { axis = axis + 1 } or nil
end

---@param player graze.view.Player
---@param direction 1|-1
function section.move(player, direction)
  if player.section and player.history then
    local camera = player.camera
    player.section.place =
      section.place(player) + direction * STRIDE * 2 * camera.slope * camera.distance
  end
end

return section

---The path of a tool: straight lines and shortest turns between poses, and parabolas at the
---corners.
local rig = require "graze.rig"

local tool_path = {}

---@alias graze.ToolPose { position: number[], rotation: number[] }

---A Bézier curve of poses: a line if it has two, and a rounded corner if it has three.
---@class graze.ToolPiece
---@field [integer] graze.ToolPose
---@field target integer the number of the pose that it leads to, or rounds

---@param a number[]
---@param b number[]
---@return number
function tool_path.distance(a, b)
  local x, y, z = a[1] - b[1], a[2] - b[2], a[3] - b[3]
  return math.sqrt(x * x + y * y + z * z)
end

---@param a number[]
---@param b number[]
---@return number degrees
function tool_path.angle(a, b)
  return select(2, rig.slerp(a, b))
end

---@param from number[]
---@param to number[]
---@param fraction number
---@return number[]
function tool_path.mix(from, to, fraction)
  local mixed = {}
  for i, value in ipairs(from) do
    mixed[i] = value + (to[i] - value) * fraction
  end
  return mixed
end

local function between(from, to, fraction)
  return fraction == 1 and to or { position = tool_path.mix(from.position, to.position, fraction),
    rotation = (rig.slerp(from.rotation, to.rotation, fraction)) }
end

---@param piece graze.ToolPiece
---@param fraction number
---@return graze.ToolPose
function tool_path.pose_at(piece, fraction)
  local first = between(piece[1], piece[2], fraction)
  return piece[3] and between(first, between(piece[2], piece[3], fraction), fraction) or first
end

---@param poses graze.ToolPose[] from where the tool is
---@param blend number how far before and after a corner it is rounded, up to half of each line
---@return graze.ToolPiece[]
function tool_path.pieces(poses, blend)
  local pieces, from = {}, poses[1]
  for i = 2, #poses do
    local corner, after = poses[i], poses[i + 1]
    local coming = tool_path.distance(poses[i - 1].position, corner.position)
    local going = after and tool_path.distance(corner.position, after.position) or 0
    local radius = math.min(blend, coming / 2, going / 2)
    local to = radius > 0 and between(corner, poses[i - 1], radius / coming) or corner
    pieces[#pieces + 1], from = { from, to, target = i - 1 }, to
    if radius > 0 then
      from = between(corner, after, radius / going)
      pieces[#pieces + 1] = { to, corner, from, target = i - 1 }
    end
  end
  return pieces
end

return tool_path

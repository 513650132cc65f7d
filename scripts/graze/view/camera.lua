---An orbiting camera. Angles are in degrees; azimuth 0 looks from +X, and 90 from +Y.

local LEAST_DISTANCE, MOST_DISTANCE = 1e-100, 1e31
local FRAME_MARGIN = 1.3

---@class graze.view.Camera
---@field target number[]
---@field azimuth number
---@field elevation number
---@field distance number
---@field fov number vertical
---@field right number[]
---@field up number[]
---@field forward number[]
---@field slope number
---@field section_normal number[]? bodies are cut away beyond this plane
---@field section_offset number?
local Camera = {}
Camera.__index = Camera

local function dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

local function along(from, direction, length)
  return {
    from[1] + direction[1] * length, from[2] + direction[2] * length,
    from[3] + direction[3] * length,
  }
end

---Brings the fields within their ranges, and works out the axes.
function Camera:update()
  self.elevation = math.max(math.min(self.elevation, 90), -90)
  self.distance = math.max(math.min(self.distance, MOST_DISTANCE), LEAST_DISTANCE)
  local turn, tilt = math.rad(self.azimuth), math.rad(self.elevation)
  local sine, cosine = math.sin(turn), math.cos(turn)
  self.forward = { -cosine * math.cos(tilt), -sine * math.cos(tilt), -math.sin(tilt) }
  self.right = { -sine, cosine, 0 }
  self.up = { -cosine * math.sin(tilt), -sine * math.sin(tilt), math.cos(tilt) }
  self.slope = math.tan(math.rad(self.fov) / 2)
end

function Camera.new()
  local camera = { target = { 0, 0, 0 }, azimuth = -62, elevation = 24, distance = 8, fov = 35 }
  setmetatable(camera, Camera):update()
  return camera
end

---@param across number degrees to the right
---@param down number
function Camera:orbit(across, down)
  self.azimuth, self.elevation = self.azimuth - across, self.elevation + down
  self:update()
end

---Drags the scene, by parts of the picture's height.
---@param across number
---@param down number
function Camera:pan(across, down)
  local height = 2 * self.slope * self.distance
  self.target = along(along(self.target, self.right, -across * height), self.up, down * height)
end

---Comes nearer by a factor, keeping still the place that is `across` and `down` from the middle.
---@param factor number
---@param across number in parts of the picture's height
---@param down number
function Camera:zoom(factor, across, down)
  self:pan(across * (1 / factor - 1), down * (1 / factor - 1))
  self.distance = self.distance / factor
  self:update()
end

local function corners_of(boxes)
  local corners = {}
  for _, box in ipairs(boxes) do
    for corner = 0, 7 do
      local point = {}
      for axis = 1, 3 do
        point[axis] = (corner >> axis - 1 & 1 == 1 and box.max or box.min)[axis]
      end
      corners[#corners + 1] = along(point, boxes[1].min, -1)
    end
  end
  return corners
end

---Where two planes that rise at `slope` either side of the view meet, if they hold the points
---between them: how far along `side`, and how far forward.
local function wedge(points, side, forward, slope)
  local above, below = -math.huge, -math.huge
  for _, point in ipairs(points) do
    local across, ahead = dot(point, side), slope * dot(point, forward)
    above, below = math.max(above, across - ahead), math.max(below, -across - ahead)
  end
  return (above - below) / 2, -(above + below) / (2 * slope)
end

---Comes as near as shows all of some boxes, without turning.
---@param boxes { min: number[], max: number[] }[]
---@param aspect number the picture's width over its height
function Camera:frame(boxes, aspect)
  if #boxes == 0 then
    return
  end
  local points, slope = corners_of(boxes), self.slope / FRAME_MARGIN
  local right, back = wedge(points, self.right, self.forward, slope * aspect)
  local up, other_back = wedge(points, self.up, self.forward, slope)
  local _, nearest = wedge(points, { 0, 0, 0 }, self.forward, 1)
  local _, farthest = wedge(points, { 0, 0, 0 }, self.forward, -1)
  local middle = (nearest + farthest) / 2
  local distance = middle - math.min(back, other_back, nearest - (farthest - nearest) / 8)
  local on_axis = along(along(boxes[1].min, self.right, right), self.up, up)
  self.target = along(on_axis, self.forward, middle)
  self.distance = distance > 0 and distance or self.distance
  self:update()
end

---Moves the eye, and keeps the target.
---@param position number[]
function Camera:look_from(position)
  local offset = along(position, self.target, -1)
  local level = math.sqrt(offset[1] ^ 2 + offset[2] ^ 2)
  if level > 0 or offset[3] ~= 0 then
    self.azimuth = level > 0 and math.deg(math.atan(offset[2], offset[1])) or -90
    self.elevation = math.deg(math.atan(offset[3], level))
    self.distance = math.sqrt(dot(offset, offset))
  end
  self:update()
end

---@return number[]
function Camera:eye()
  return along(self.target, self.forward, -self.distance)
end

---A round spacing for the ground's grid: 1, 2 or 5 times a power of ten.
---@return number
function Camera:grid_spacing()
  local wanted = self.slope * self.distance / 5
  local power = 10 ^ math.floor(math.log(wanted, 10))
  return power * (wanted / power < 1.5 and 1 or wanted / power < 3.5 and 2 or 5)
end

return Camera

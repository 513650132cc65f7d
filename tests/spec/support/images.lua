-- Pictures as pixels: from a PNG file, or from the screen of an Xvfb.
local files = require "graze.util.files"
local shell = require "support.shell"

local images = {}

local Image = {}
Image.__index = Image

-- Red, green and blue at a place, counted from 0.
function Image:at(x, y)
  local offset = self.start + y * self.pitch + x * self.step
  local first, green, last = self.bytes:byte(offset, offset + 2)
  if self.blue_first then
    return last, green, first
  end
  return first, green, last
end

-- Of every second pixel of every second row in `area` (x, y, width, height), those that `accepts`
-- accepts: their count, their middle x and y, and their width and height.
function Image:find(accepts, area)
  local left, top, width, height = table.unpack(area or { 0, 0, self.width, self.height })
  local found = { count = 0, x = 0, y = 0 }
  local low_x, low_y, high_x, high_y = math.huge, math.huge, -math.huge, -math.huge
  for y = top, top + height - 1, 2 do
    for x = left, left + width - 1, 2 do
      if accepts(self:at(x, y)) then
        found.count, found.x, found.y = found.count + 1, found.x + x, found.y + y
        low_x, low_y = math.min(low_x, x), math.min(low_y, y)
        high_x, high_y = math.max(high_x, x), math.max(high_y, y)
      end
    end
  end
  found.x, found.y = found.x // math.max(found.count, 1), found.y // math.max(found.count, 1)
  found.width, found.height = high_x - low_x, high_y - low_y
  return found
end

-- The share of the pixels, sampled likewise, that differ from another's by more than `slack`.
function Image:difference(other, slack)
  local differing, count = 0, 0
  for y = 0, self.height - 1, 2 do
    for x = 0, self.width - 1, 2 do
      local red, green, blue = self:at(x, y)
      local r, g, b = other:at(x, y)
      local gap = math.max(math.abs(red - r), math.abs(green - g), math.abs(blue - b))
      differing, count = differing + (gap > (slack or 0) and 1 or 0), count + 1
    end
  end
  return differing / count
end

function images.read_png(file)
  local reader = shell.build .. "/tests/spec/png_to_ppm"
  local result = shell.run(shell.quote(reader) .. " " .. shell.quote(file))
  assert(result.status == 0, result.err)
  local width, height, start = result.out:match("^P6 (%d+) (%d+) 255\n()")
  return setmetatable({
    bytes = result.out, start = start, step = 3, pitch = 3 * width,
    width = tonumber(width), height = tonumber(height),
  }, Image)
end

-- The top left part of the XWD file in which Xvfb keeps its screen.
function images.read_screen(file, width, height)
  local bytes = assert(files.read(file))
  local header = string.unpack(">I4", bytes)
  local pitch, colors = string.unpack(">I4", bytes, 49), string.unpack(">I4", bytes, 77)
  return setmetatable({
    bytes = bytes, start = header + 12 * colors + 1, step = 4, pitch = pitch, blue_first = true,
    width = width, height = height,
  }, Image)
end

-- Accepts the pixels within `slack` of a colour 0xRRGGBBAA.
function images.like(color, slack)
  local r, g, b = color >> 24, color >> 16 & 255, color >> 8 & 255
  return function(red, green, blue)
    return math.max(math.abs(red - r), math.abs(green - g), math.abs(blue - b)) <= (slack or 12)
  end
end

-- Each accepts a hue in any light.
function images.green(red, green, blue)
  return green > 60 and green > 2.5 * red and green > 2.5 * blue
end

function images.blue(red, green, blue)
  return blue > 60 and blue > 2.5 * red and blue > 2.5 * green
end

function images.magenta(red, green, blue)
  return red > 60 and red > 2.5 * green and blue > 2.5 * green
end

function images.orange(red, green, blue)
  return red > 90 and red > 1.25 * green and green > 1.5 * blue
end

return images

-- Meshes along Z from outlines that wind once about the origin. A twist, in degrees over the whole
-- height, makes a thread.
local graze = require "graze"

local prisms = {}

local function add_layers(vertices, outline, height, layers, twist)
  for layer = 0, layers do
    local cos, sin = graze.cos(twist * layer / layers), graze.sin(twist * layer / layers)
    for _, point in ipairs(outline) do
      local x, y = table.unpack(point)
      table.insert(vertices,
        { cos * x - sin * y, sin * x + cos * y, height * (layer / layers - 0.5) })
    end
  end
end

-- Joins two rings of `count` vertices, which follow the first `low` and the first `high`.
local function add_band(triangles, count, low, high)
  for i = 1, count do
    local j = i % count + 1
    table.insert(triangles, { low + i, low + j, high + j })
    table.insert(triangles, { low + i, high + j, high + i })
  end
end

function prisms.circle(radius, count, shift)
  local outline = {}
  for i = 1, count do
    local angle = 360 * (i - 1) / count
    outline[i] = { shift + radius * graze.cos(angle), radius * graze.sin(angle) }
  end
  return outline
end

function prisms.solid(outline, height, layers, twist)
  local vertices, triangles, count = {}, {}, #outline
  add_layers(vertices, outline, height, layers, twist)
  for layer = 0, layers - 1 do
    add_band(triangles, count, layer * count, (layer + 1) * count)
  end
  table.insert(vertices, { 0, 0, -height / 2 })
  table.insert(vertices, { 0, 0, height / 2 })
  for i = 1, count do
    local j = i % count + 1
    table.insert(triangles, { #vertices - 1, j, i })
    table.insert(triangles, { #vertices, layers * count + i, layers * count + j })
  end
  return graze.mesh.new { vertices = vertices, triangles = triangles }
end

-- The outline is the bore of a round tube.
function prisms.tube(outline, radius, height, layers, twist)
  local vertices, triangles, count = {}, {}, #outline
  add_layers(vertices, outline, height, layers, twist)
  local outside, top = #vertices, layers * count
  add_layers(vertices, prisms.circle(radius, count, 0), height, layers, twist)
  for low = 0, top - count, count do
    add_band(triangles, count, low, low + count)
    add_band(triangles, count, outside + low, outside + low + count)
  end
  add_band(triangles, count, 0, outside)
  add_band(triangles, count, top, outside + top)
  return graze.mesh.new { vertices = vertices, triangles = triangles }
end

return prisms

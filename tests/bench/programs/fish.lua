-- graze lua fish.lua DETAIL FILE
-- Writes the fish of scenes/fish.lua as an OFF file. Then presses its nose and its back in, and
-- prints a Snake's control points after one iteration, a JSON object each.
local graze = require "graze"

local detail, file = tonumber(arg[1]), arg[2]
local mesh = dofile("scenes/assets/fish_mesh.lua")(detail)
local vertices, triangles = mesh:vertices(), mesh:triangles()

local out <close> = assert(io.open(file, "w"))
assert(out:write(("OFF\n%d %d 0\n"):format(mesh.vertex_count, mesh.triangle_count)))
for i = 1, #vertices, 3 do
  assert(out:write(("%.17g %.17g %.17g\n"):format(table.unpack(vertices, i, i + 2))))
end
for i = 1, #triangles, 3 do
  assert(out:write(("3 %d %d %d\n"):format(triangles[i] - 1, triangles[i + 1] - 1,
    triangles[i + 2] - 1)))
end

-- The paper's figure is of one contour around the whole fish. A Snake sees only vertices, so a
-- coarse fish's, joined three by three into few enough triangles for one patch, give that.
local coarse = dofile("scenes/assets/fish_mesh.lua")(1)
local shape, loose = coarse:vertices(), {}
for i = 1, coarse.vertex_count // 3 * 3 do
  loose[i] = i
end
local tree = graze.tree(graze.mesh.new { vertices = shape, triangles = loose })
for i = 1, #shape, 3 do
  shape[i], shape[i + 2] = math.min(shape[i], 0.85), math.min(shape[i + 2], 0.45)
end
local snakes = tree:refit(shape, nil, { method = "snake", trace = true }).snakes
assert(#snakes == 1)
for i, point in ipairs(snakes[1].iterations[1]) do
  print(('{"point":%d,"x":%d,"y":%d,"internal":%g,"image":%g,"total":%g}'):format(i, point.x,
    point.y, point.internal, point.image, point.total))
end

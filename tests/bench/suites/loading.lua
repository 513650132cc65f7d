-- Reading a mesh of a million triangles from a file, by the wall clock, from start to exit.
local system = require "driver.system"

-- Writes a torus as binary STL, in which every facet repeats its corners, and as OBJ.
local WRITE = [[
local segments, stem = tonumber(arg[1]), arg[2]
local mesh = require("graze").mesh.torus(1, 0.4, { segments = segments })
local vertices, triangles = mesh:vertices(), mesh:triangles()
local stl <close>, obj = assert(io.open(stem .. ".stl", "wb")), assert(io.open(stem .. ".obj", "w"))
local corners, normal = {}, ("<fff"):pack(0, 0, 0)
for i = 1, mesh.vertex_count do
  corners[i] = ("<fff"):pack(table.unpack(vertices, 3 * i - 2, 3 * i))
  obj:write(("v %.9g %.9g %.9g\n"):format(table.unpack(vertices, 3 * i - 2, 3 * i)))
end
stl:write(("\0"):rep(80), ("<I4"):pack(mesh.triangle_count))
for i = 1, #triangles, 3 do
  local a, b, c = table.unpack(triangles, i, i + 2)
  stl:write(normal, corners[a], corners[b], corners[c], "\0\0")
  obj:write("f ", a, " ", b, " ", c, "\n")
end
assert(obj:close())
]]

local READ = [[
local mesh = require("graze").mesh.load(arg[1])
assert(mesh.triangle_count == tonumber(arg[2]) and 2 * mesh.vertex_count == mesh.triangle_count)
]]

local function run(bench)
  local folder <close> = system.scratch()
  local segments = bench.quick and 200 or 1000
  local triangles, stem = segments * segments, folder.path .. "/torus"
  system.write(folder.path .. "/write.lua", WRITE)
  system.write(folder.path .. "/read.lua", READ)
  system.capture { "build/graze", "lua", folder.path .. "/write.lua", segments, stem }
  for _, format in ipairs { { "stl", "binary STL" }, { "obj", "OBJ" } } do
    local extension, name = table.unpack(format)
    local read = { "build/graze", "lua", folder.path .. "/read.lua", stem .. "." .. extension,
      triangles }
    bench.figure {
      name = ("%s of %s triangles"):format(name, bench.quick and "40,000" or "a million"),
      unit = "ms",
      value = 1000 * bench.median_of(bench.quick and 1 or 3, function()
        return system.time(read)
      end),
    }
  end
end

return { name = "loading", run = run }

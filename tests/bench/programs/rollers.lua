-- Times the step between the two frames of the data set armadillo-rollers, which is in the folder
-- given. Neither frame crosses itself, but the mesh does on its way from one to the other. With a
-- second argument it is one region, and the log does not tell when each two of its shells meet.
local graze = require "graze"

local folder, regions = ...
local first, last = graze.mesh.load(folder .. "/326.ply"), graze.mesh.load(folder .. "/327.ply")
local world <close> = graze.world { threads = 1 }
local body = world:spawn { mesh = first, self_collision = true }
if regions then
  body:set { regions = { all = { center = { 0, 0, 0 }, radius = 1e9 } } }
end
body:set_vertices(first:vertices())
world:step()
local vertices = last:vertices()
local start = os.clock()
body:set_vertices(vertices)
world:step()
local ms = (os.clock() - start) * 1000
print(('{"ms":%g,"enters":%d}'):format(ms, #world.log:find { type = "enter" }))

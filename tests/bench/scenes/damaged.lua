-- A crowd of rings and balls that drift and spin, of which the meshes are "closed", "cracked" or
-- "holed". One triangle in 200 is damaged.
local graze = require "graze"

local function damage(mesh, kind)
  local vertices, sound, triangles = mesh:vertices(), mesh:triangles(), {}
  for i = 1, #sound, 3 do
    local first, struck = sound[i], i % 600 == 301
    if struck and kind == "cracked" then
      table.move(vertices, 3 * first - 2, 3 * first, #vertices + 1)
      first, vertices[#vertices] = #vertices // 3, vertices[#vertices] + 1e-6
    end
    if not (struck and kind == "holed") then
      table.move({ first, sound[i + 1], sound[i + 2] }, 1, 3, #triangles + 1, triangles)
    end
  end
  return graze.mesh.new { vertices = vertices, triangles = triangles }
end

local function point(reach)
  return { reach * (math.random() - 0.5), reach * (math.random() - 0.5),
    reach * (math.random() - 0.5) }
end

local function build(world, kind)
  local meshes = { damage(graze.mesh.torus(0.75, 0.25, { segments = 96 }), kind),
    damage(graze.mesh.sphere(0.8, { segments = 96 }), kind) }
  math.randomseed(1)
  for i = 1, 1000 do
    local frame = world:spawn { position = point(25),
      motion = graze.motion.linear { velocity = point(2) } }
    local body = world:spawn { parent = frame, mesh = meshes[i % 2 + 1],
      motion = graze.motion.spin { axis = point(1), speed = 60 } }
    assert(body.solid)
  end
end

return { steps = 8, build = build }

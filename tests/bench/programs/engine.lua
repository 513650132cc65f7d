-- The Lua half of engines/graze_lua.cpp: rigid surfaces, sampled, whose poses are set at each step.
-- All bulk numbers come as packed strings, with indices from 0.
local graze = require "graze"

local engine = {}

local world, detail, handled
local bodies, hits = {}, 0

local function indices_from_one(packed)
  local list = {}
  for i = 1, #packed // 4 do
    list[i] = ("<I4"):unpack(packed, 4 * i - 3) + 1
  end
  return list
end

local function count_hits(contact)
  hits = hits + (detail == "all" and contact.count or 1)
end

-- The rest of the arguments are each mesh's vertices and triangles.
function engine.begin(question, with_handlers, body_meshes, ...)
  detail, handled = question, with_handlers
  world = graze.world { threads = 1, continuous = false, detail = detail }
  local meshes = {}
  for i = 1, select("#", ...), 2 do
    local vertices, triangles = select(i, ...)
    table.insert(meshes,
      graze.mesh.new { vertices = vertices, triangles = indices_from_one(triangles) })
  end
  for i, mesh in ipairs(indices_from_one(body_meshes)) do
    bodies[i] = world:spawn { mesh = meshes[mesh], solid = false }
  end
  if handled then
    world:on("enter", count_hits)
    world:on("stay", count_hits)
  end
end

function engine.step(poses)
  hits = 0
  world:set_poses(bodies, poses)
  world:step()
end

function engine.count()
  for _, contact in ipairs(handled and {} or world:contacts()) do
    count_hits(contact)
  end
  return hits
end

function engine.answer()
  local found = {}
  for _, contact in ipairs(world:contacts()) do
    for _, pair in ipairs(detail == "all" and contact:triangles() or { { 1, 1 } }) do
      found[#found + 1] = ("<I4I4I4I4"):pack(contact.a.id - 1, contact.b.id - 1, pair[1] - 1,
        pair[2] - 1)
    end
  end
  return table.concat(found)
end

return engine

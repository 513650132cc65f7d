-- What the model readers' targets share: import a file, then move it in every way that it can move.
local graze = require "graze"

local MOST_TRIANGLES = 500

local function animate(world, model)
  local triangles = 0
  for _, part in ipairs(model.parts) do
    triangles = triangles + (part.mesh and part.mesh.triangle_count or 0)
  end
  if triangles > MOST_TRIANGLES then
    return
  end
  for i, clip in ipairs(model.clips) do
    model:play(clip, { loop = i == 1 and clip.duration > 0.1 })
    world:run { to = world.time + 0.8 }
  end
  for _, state in pairs(model.states) do
    model:set_joints(state)
  end
  model:stop()
  world:step()
end

return function(path, options)
  local world = graze.world { rate = 2.5, threads = 1, continuous = false }
  local model = world:import(path, options)
  return function()
    local _ <close> = world
    animate(world, model)
  end
end

local graze = require "graze"

return {
  file = "cloth.pc2",
  read = function(path)
    local deformer = graze.deform.frames(path, { fps = 4, scale = 2, up = "y" })
    return function()
      local world <close> = graze.world { rate = 2.5, threads = 1, continuous = false }
      world:spawn { mesh = graze.mesh.sheet(2, 2), deformer = deformer }
      world:run { to = 0.8 }
    end
  end,
}

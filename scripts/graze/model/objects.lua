---A mesh file as a model: a node for each of its named objects.
local model = require "graze.model"
local path = require "graze.util.path"
local rig = require "graze.rig"

---@param plan graze.Blueprint
return function(plan)
  local whole = model.load_part(plan.file)
  local objects = rig.objects(whole)
  plan:earn(whole.vertex_count + whole.triangle_count)
  for _, object in ipairs(#objects > 0 and objects or { { name = "", mesh = whole } }) do
    local name = object.name ~= "" and object.name or path.base(plan.file):gsub("%.[^.]*$", "")
    plan:add_node(name).shape = { mesh = object.mesh }
  end
end

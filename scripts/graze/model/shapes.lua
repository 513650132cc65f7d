---The meshes that a blueprint's bodies get, and the skins that deform them.
local core = require "graze.core"
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local source = require "graze.scenario.source"

local shapes = {}

local IDENTITY = numbers.pack { 1, 0, 0, 0, 1, 0, 0, 0, 1 }
---What a list of weights or shifts, and a bone, take in a skin, in numbers.
local LIST_COST, BONE_COST = 8, 8

---Whether joints or morph targets move its vertices.
---@param shape graze.Shape
---@return boolean
function shapes.deforms(shape)
  return shape.joints ~= nil or shape.morphs ~= nil and #shape.morphs > 0
end

---@param node graze.Node one with a shape
---@return graze.Skin
function shapes.skin(node)
  local bones, bone_of = {}, {}
  local function add_bone(wanted)
    if wanted and not bone_of[wanted] then
      local above = add_bone(wanted.parent)
      table.move({ wanted.index, above }, 1, 2, #bones + 1, bones)
      bone_of[wanted] = #bones // 2
    end
    return bone_of[wanted] or 0
  end
  local shape, joints = node.shape, { add_bone(node) }
  ---@cast shape graze.Shape
  for i, joint in ipairs(shape.joints or {}) do
    joints[i + 1] = add_bone(joint)
  end
  return source.ok(node.place, rig.skin {
    mesh = shape.mesh, bones = numbers.pack(bones), joints = numbers.pack(joints),
    binds = shape.binds, shape = shape.shape, by_columns = shape.by_columns,
    weights = shape.weights or {}, morphs = shape.morphs or {},
  })
end

---The nodes that move a joint of some skin, but not that skin's own node.
---@param plan graze.Blueprint
---@return table<graze.Node, true>
function shapes.bones(plan)
  local bones = {}
  for _, node in ipairs(plan.nodes) do
    local joints, visited = node.shape and node.shape.joints, {}
    local above = joints and node or nil
    while above do
      visited[above], above = true, above.parent
    end
    for _, joint in ipairs(joints or {}) do
      above = joint
      while above and not visited[above] do
        bones[above], visited[above], above = true, true, above.parent
      end
    end
  end
  return bones
end

---Charges a blueprint for a node's skin, and for the copy of the mesh that comes with it.
---@param plan graze.Blueprint
---@param node graze.Node
function shapes.charge_skin(plan, node)
  local shape = node.shape --[[@as graze.Shape]]
  plan:spend_copy(shape.mesh)
  plan:spend(BONE_COST * (node.depth + (shape.joints and #plan.nodes + #shape.joints or 0)))
  for _, list in ipairs { shape.weights or {}, shape.morphs or {} } do
    for _, entry in ipairs(list) do
      plan:spend(numbers.count(entry.values) + LIST_COST)
    end
  end
end

---Whether a scale of 0 hides the node at rest.
---@param node graze.Node one with a shape
---@param rest graze.Rig
---@return boolean
function shapes.is_hidden(node, rest)
  local stretch = numbers.unpack(rest:stretch(node.index))
  return not node.shape.joints and math.max(table.unpack(stretch)) == 0
    and math.min(table.unpack(stretch)) == 0
end

---Each node's mesh at rest, in its body's frame. Nodes that are stretched alike share one. A hidden
---node has its mesh at full size, which a clip may show, for its skin to shrink.
---@param plan graze.Blueprint
---@param rest graze.Rig
---@return table<graze.Node, graze.Mesh>
function shapes.meshes(plan, rest)
  local meshes, stretched = {}, {}
  for _, node in ipairs(plan.nodes) do
    local shape = node.shape
    if shape then
      local stretch = rest:stretch(node.index)
      stretched[shape.mesh] = stretched[shape.mesh] or { [IDENTITY] = shape.mesh }
      local known = shapes.deforms(shape) and {} or stretched[shape.mesh]
      if not known[stretch] then
        shapes.charge_skin(plan, node)
        known[stretch] = shapes.is_hidden(node, rest)
          and source.ok(node.place, rig.unite { { mesh = shape.mesh, scale = plan:scale() } })
          or source.ok(node.place, shapes.skin(node):mesh(rest))
      end
      meshes[node] = known[stretch]
    end
  end
  if not next(meshes) then
    source.fail(plan, "it has no triangles: it is empty, or holds only points and lines")
  end
  return meshes
end

---Each node's pose at rest: in its parent, and in the model.
---@param plan graze.Blueprint
---@param rest graze.Rig
---@return table<graze.Node, graze.Pose> relative
---@return table<graze.Node, graze.Pose> absolute
function shapes.poses(plan, rest)
  local relative, absolute = {}, {}
  for _, node in ipairs(plan.nodes) do
    local position, rotation = rest:pose(node.index)
    relative[node] = { position = source.ok(node.place, position, rotation), rotation = rotation }
    local above = absolute[node.parent]
    if above then
      position = core.rotate(above.rotation, position)
      for axis = 1, 3 do
        position[axis] = position[axis] + above.position[axis]
      end
      rotation = core.compose(above.rotation, rotation)
    end
    absolute[node] = { position = position, rotation = rotation }
  end
  return relative, absolute
end

---One mesh from all the parts, at rest.
---@param plan graze.Blueprint
---@return graze.Mesh
function shapes.flatten(plan)
  local rest, parts = plan:rig(), {}
  local meshes, _, poses = shapes.meshes(plan, rest), shapes.poses(plan, rest)
  for _, node in ipairs(plan.nodes) do
    if meshes[node] and not shapes.is_hidden(node, rest) then
      plan:spend_copy(meshes[node])
      parts[#parts + 1] = { mesh = meshes[node], pose = poses[node] }
    end
  end
  return source.ok(plan, rig.unite(parts))
end

return shapes

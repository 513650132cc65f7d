---The transforms of Collada's nodes.
local blueprint = require "graze.model.blueprint"
local core = require "graze.core"
local numbers = require "graze.model.numbers"
local source = require "graze.scenario.source"

local transforms = {}

local OPERATIONS = { translate = { kind = "move", width = 3 },
  rotate = { kind = "hinge", width = 4 }, scale = { kind = "scale", width = 3 } }

local function cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

local function unit(v)
  local length = math.sqrt(v[1] * v[1] + v[2] * v[2] + v[3] * v[3])
  return length > 0 and { v[1] / length, v[2] / length, v[3] / length } or v
end

---From an eye, a point of interest along -Z, and an up vector.
local function look_at(v)
  local z = unit { v[1] - v[4], v[2] - v[5], v[3] - v[6] }
  local x = unit(cross({ v[7], v[8], v[9] }, z))
  local y = cross(z, x)
  return numbers.pack { x[1], y[1], z[1], v[1], x[2], y[2], z[2], v[2], x[3], y[3], z[3], v[3],
    0, 0, 0, 1 }
end

---Adds a child of a <node> to the newest node.
---@param plan graze.Blueprint
---@param element graze.Element
---@return graze.Driven? driven nil if the element is no transform, or can't be animated
function transforms.add(plan, element)
  local operation = OPERATIONS[element.tag]
  if operation then
    local kind, width = operation.kind, operation.width
    return { slot = plan:add_operation(kind, numbers.unpack(element:numbers(width))),
      width = width }
  elseif element.tag == "matrix" then
    return { slot = plan:add_matrix(element:numbers(16), false), width = 16, is_matrix = true }
  elseif element.tag == "lookat" then
    plan:add_matrix(look_at(numbers.unpack(element:numbers(9))), false)
  elseif element.tag == "skew" then
    source.fail(element, "graze can't evaluate <skew>: export transforms as matrices")
  end
end

---The matrix, row by row, of some nodes' transforms one after another.
---@param plan graze.Blueprint
---@param nodes graze.Element[] outermost first
---@param last string? a matrix that follows them
---@return number[]
function transforms.product(plan, nodes, last)
  local scratch = blueprint.new(plan.file, plan.format, {})
  scratch:add_node()
  for _, node in ipairs(nodes) do
    plan:spend(64 * #node)
    for _, child in ipairs(node) do
      transforms.add(scratch, child)
    end
  end
  if last then
    scratch:add_matrix(last, false)
  end
  local rest = scratch:rig()
  local position, rotation = rest:pose(1)
  local stretch = numbers.unpack(rest:stretch(1))
  local matrix = { [13] = 0, [14] = 0, [15] = 0, [16] = 1 }
  source.ok(plan, position, rotation)
  for column = 1, 4 do
    local image = column == 4 and position
      or core.rotate(rotation, { stretch[column], stretch[column + 3], stretch[column + 6] })
    for row = 1, 3 do
      matrix[4 * (row - 1) + column] = image[row]
    end
  end
  return matrix
end

return transforms

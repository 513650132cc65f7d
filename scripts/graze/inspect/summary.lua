---What is in a mesh or model file, and what is wrong with it, as plain data.
local graze = require "graze"
local instance = require "graze.model.instance"
local json = require "graze.util.json"
local model = require "graze.model"
local rig = require "graze.rig"
local shapes = require "graze.model.shapes"
local text = require "graze.util.text"

---How many holes, and how many faulty triangles, are named for each part.
local EXAMPLES = 5
---In metres: what testers bring is seldom outside these sizes, and a robot's link is smaller still.
local SMALLEST, LARGEST, LARGEST_LINK = 0.005, 100, 20
---A limit in degrees that is more likely degrees written where the URDF wants radians.
local MOST_DEGREES = math.deg(30)

local function extend(box, point)
  box.min, box.max = box.min or { table.unpack(point) }, box.max or { table.unpack(point) }
  for axis = 1, 3 do
    box.min[axis] = math.min(box.min[axis], point[axis])
    box.max[axis] = math.max(box.max[axis], point[axis])
  end
  return box
end

local function longest_side(box)
  return math.max(box.max[1] - box.min[1], box.max[2] - box.min[2], box.max[3] - box.min[3])
end

---A hole is a connected run of open edges. The largest come first.
local function find_holes(body, edges)
  local leader, holes, by_leader = {}, {}, {}
  local function leader_of(vertex)
    while leader[vertex] do
      leader[vertex], vertex = leader[leader[vertex]] or leader[vertex], leader[vertex]
    end
    return vertex
  end
  for i = 1, #edges, 2 do
    local a, b = leader_of(edges[i]), leader_of(edges[i + 1])
    leader[a] = a ~= b and b or nil
  end
  local vertices = body:world_vertices { packed = true }
  for _, vertex in ipairs(edges) do
    local key = leader_of(vertex)
    if not by_leader[key] then
      by_leader[key] = { edges = 0, vertex = vertex }
      table.insert(holes, by_leader[key])
    end
    local x, y, z = ("<ddd"):unpack(vertices, 24 * (vertex - 1) + 1)
    local hole = extend(by_leader[key], { x, y, z })
    hole.edges = hole.edges + 0.5
  end
  table.sort(holes, function(a, b)
    return longest_side(a) > longest_side(b)
      or longest_side(a) == longest_side(b) and a.vertex < b.vertex
  end)
  return holes
end

local function first_few(list, describe)
  local examples = {}
  for i = 1, math.min(#list, EXAMPLES) do
    examples[i] = describe and describe(list[i]) or list[i]
  end
  return examples
end

local function describe_hole(hole)
  local center = {}
  for axis = 1, 3 do
    center[axis] = (hole.min[axis] + hole.max[axis]) / 2
  end
  return { center = center, size = longest_side(hole), edges = math.floor(hole.edges) }
end

local function find_crossings(body)
  local listed, contact = pcall(body.contact, body, body)
  if not listed and not tostring(contact):find("limit") then
    error(contact, 0)
  elseif not listed then
    return { countless = true, examples = {} }
  end
  -- A list of millions of pairs would take more memory than the mesh.
  local few = contact and contact.count <= 100000
  return { count = contact and contact.count or 0, point = few and contact.point or nil,
    examples = few and first_few(contact:triangles()) or {} }
end

local function describe_part(node, body)
  local part = { name = node.name, parent = node.parent and node.parent.name }
  local mesh = body.mesh
  if mesh then
    local found = rig.topology(mesh)
    local holes = find_holes(body, found.open_edges)
    part.vertices, part.triangles, part.closed = mesh.vertex_count, mesh.triangle_count, mesh.closed
    part.solid, part.enclosure = body.solid, rig.enclosure(mesh)
    part.in_doubt = part.enclosure.open_shells > 0
    part.min, part.max = body:bounds()
    part.shells, part.deforms = found.shells, shapes.deforms(node.shape)
    part.holes = { count = #holes, examples = first_few(holes, describe_hole) }
    part.degenerate = { count = #found.degenerate, examples = first_few(found.degenerate) }
    part.crossings = find_crossings(body)
  end
  return part
end

local function add_hints(summary, scale)
  local size, largest_part = longest_side(summary), 0
  for _, part in ipairs(summary.parts) do
    largest_part = math.max(largest_part, part.min and longest_side(part) or 0)
  end
  local function hint(format, ...)
    table.insert(summary.hints, format:format(...))
  end
  if summary.format == "URDF" and largest_part > LARGEST_LINK then
    hint('A link is %s m long. If its mesh is in millimetres, give it scale="0.001 0.001 0.001".',
      text.number(largest_part))
  elseif size > LARGEST then
    hint("It is %s units long. If those are millimetres, scale = %s makes it %s m.",
      text.number(size), text.number(scale / 1000), text.number(size / 1000))
  elseif size < SMALLEST and size > 0 then
    hint("It is only %s units long. If it was turned into metres twice, scale = %s makes it %s m.",
      text.number(size), text.number(scale * 1000), text.number(size * 1000))
  end
  for _, joint in ipairs(summary.joints) do
    if joint.type == "revolute" and math.max(-joint.lower, joint.upper) >= MOST_DEGREES then
      hint("The limits of %s look like degrees, but a URDF's are radians.", joint.name)
    end
  end
end

---@param file string
---@param options table those of world:import
---@return table
return function(file, options)
  local plan = model.read(file, model.check_options(options))
  local world <close> = graze.world()
  plan.options.name = "model"
  local spawned = instance.spawn(world, plan)
  local summary = json.object { file = file, format = plan.format, triangles = 0, vertices = 0,
    parts = {}, joints = {}, clips = { table.unpack(spawned.clips) }, hints = {} }
  for i, node in ipairs(plan.nodes) do
    local part = describe_part(node, spawned.parts[i])
    summary.parts[i] = part
    if part.triangles then
      summary.triangles = summary.triangles + part.triangles
      summary.vertices = summary.vertices + part.vertices
      extend(extend(summary, part.min), part.max)
    end
  end
  for i, joint in ipairs(plan.joints) do
    summary.joints[i] = { name = joint.name, type = joint.type, part = joint.node.name,
      lower = joint.lower, upper = joint.upper, mimics = joint.leader and joint.leader.name }
  end
  add_hints(summary, options.scale or 1)
  return summary
end

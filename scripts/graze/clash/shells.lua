---The clashes among the shells of one part that the depths of its crossing faces don't show: a
---shell that is buried in another, or a thin one that passes through. Each shell becomes a body.
local enclosure_of = require("graze.rig").enclosure
local graze = require "graze"
local models = require "graze.view.model"
local native = require("graze.core").world
local regions = require "graze.world.regions"

---@return graze.Mesh[] by label, from 1
local function split(vertices, corners, labels)
  local shells = {}
  for triangle = 1, #corners // 3 do
    local number = string.unpack("<I4", labels, 4 * triangle - 3) + 1
    local shell = shells[number] or { vertices = {}, triangles = {}, ids = {} }
    shells[number] = shell
    for place = 3 * triangle - 2, 3 * triangle do
      local id = corners[place]
      if not shell.ids[id] then
        table.move(vertices, 3 * id - 2, 3 * id, #shell.vertices + 1, shell.vertices)
        shell.ids[id] = #shell.vertices // 3
      end
      shell.triangles[#shell.triangles + 1] = shell.ids[id]
    end
  end
  for i, shell in ipairs(shells) do
    shells[i] = graze.mesh.new { vertices = shell.vertices, triangles = shell.triangles }
  end
  return shells
end

---The smallest body that each one lies wholly within.
---@return table<graze.Body, graze.Body>
local function find_hosts(contacts)
  local hosts = {}
  for _, contact in ipairs(contacts) do
    if contact.kind == "inside" then
      local inner, outer = models.smaller_first(contact.a, contact.b)
      hosts[inner] = models.smaller_first(hosts[inner] or outer, outer)
    end
  end
  return hosts
end

---@param opened graze.OpenModel
---@param tolerance number
---@param rounding number a depth below this is none
---@return graze.Finding[]
return function(opened, tolerance, rounding)
  local part = opened.parts[1]
  local count, labels = native.shells(part.mesh)
  if count < 2 or not part.solid or regions.named[part].labels ~= labels then
    return {}
  end
  local world <close> = graze.world { threads = 1, continuous = false }

  local function spawn(mesh)
    local fills = opened.solid and enclosure_of(mesh).open_shells > 0
    return world:spawn { mesh = mesh, solid = fills or nil }
  end

  local vertices, corners, names = part:world_vertices(), part.mesh:triangles(), {}
  for number, mesh in ipairs(split(vertices, corners, labels)) do
    names[spawn(mesh)] = regions.name_of(part, number - 1)
  end
  world:allow("**", "**", { depth = math.max(tolerance, rounding) })
  local contacts = world:contacts()
  local hosts, buried = find_hosts(contacts), {}
  if next(hosts) then
    local whole = spawn(graze.mesh.new { vertices = vertices, triangles = corners })
    for inner in pairs(hosts) do
      buried[inner] = whole:depth(world:spawn { mesh = inner.mesh, solid = false }) > rounding
    end
  end

  -- What is within a shell and yet on the outside is a cavity, or else an island in one.
  local function is_cavity(body)
    return hosts[body] and not buried[body] and not is_cavity(hosts[body])
  end

  local found, name = {}, models.part_name(opened, part)
  for _, contact in ipairs(contacts) do
    local a, b = models.smaller_first(contact.a, contact.b)
    local inside = contact.kind == "inside"
    local counts = inside and buried[a] and hosts[a] == b or not inside and tolerance > 0
    if counts and not (is_cavity(a) or is_cavity(b)) then
      local depth = a:depth(b)
      found[#found + 1] = (inside or depth <= tolerance) and {
        kind = "clash", a = name, b = name, region_a = names[a], region_b = names[b], depth = depth,
        point = contact.point, inside = inside or nil, through = not inside or nil,
      } or nil
    end
  end
  return found
end

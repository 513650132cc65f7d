---The regions of bodies: naming them, selecting them, and sorting a contact by them.
local check = require "graze.util.check"
local native = require("graze.core").world
local system = require "graze.system"

local regions = {}

---@class graze.Regions
---@field labels string each triangle's region from 0, as packed `<I4`
---@field names table<integer, string> by label
---@field list string[] the names that some triangle has

---@type table<graze.Body, graze.Regions>
local named = check.shared("regions", { __mode = "k" })
regions.named = named

local REST = "rest"

---@param body graze.Body
---@param labels string
---@param names table<integer, string>
function regions.name(body, labels, names)
  local list, listed = {}, {}
  for place = 1, #labels, 4 do
    local label = string.unpack("<I4", labels, place)
    list[#list + 1], listed[label] = not listed[label] and names[label] or nil, true
  end
  table.sort(list, system.bytes_before)
  native.set_regions(body, labels, table.move(names, 0, #names, 1, {}))
  named[body] = { labels = labels, names = names, list = list }
  body.world.log.bodies[body.id].regions = list
  native.state(body.world).tracker.has_regions = true
end

local function shell_name(label)
  return "shell" .. label + 1
end

---Has the log follow a body's shells as regions, unless it has named ones.
---@param body graze.Body
---@param least integer? fewer shells than this are not worth it
function regions.name_shells(body, least)
  if body.mesh and not named[body] then
    local names, count, labels = {}, native.shells(body.mesh)
    for label = 0, count - 1 do
      names[label] = shell_name(label)
    end
    if count >= (least or 1) then
      regions.name(body, labels, names)
    end
  end
end

---@param body graze.Body
---@param label integer
---@return string
function regions.name_of(body, label)
  return named[body] and named[body].names[label] or shell_name(label)
end

---A box's sides may be at ±math.huge.
local function corner(value, what)
  for axis = 1, 3 do
    local side = check.table(value, what)[axis]
    check.that(math.type(side) and side == side and #value == 3, value, what, "{x, y, z}")
  end
  return value
end

local SHAPE = {
  min = corner, max = corner, center = check.point, radius = check.positive,
  triangles = check.list,
}

---Makes `holds(triangle, x, y, z)`, which is given a triangle's middle.
local function shape_test(shape, what, triangle_count)
  shape = check.options(check.table(shape, what)[1] and { triangles = shape } or shape, what, SHAPE)
  local form = table.concat(check.sorted_keys(shape), " ")
  if form == "max min" then
    local min, max = shape.min, shape.max
    return function(_, x, y, z)
      return min[1] <= x and x <= max[1] and min[2] <= y and y <= max[2] and min[3] <= z
        and z <= max[3]
    end
  elseif form == "center radius" then
    return function(_, x, y, z)
      x, y, z = x - shape.center[1], y - shape.center[2], z - shape.center[3]
      return x * x + y * y + z * z <= shape.radius * shape.radius
    end
  elseif form ~= "triangles" then
    check.fail("%s must be a box { min, max }, a sphere { center, radius } or a list of triangles",
      what)
  end
  local listed = {}
  for _, triangle in ipairs(shape.triangles) do
    check.that(check.integer(triangle, "each triangle of " .. what) >= 1
      and triangle <= triangle_count, triangle, "each triangle of " .. what,
      "from 1 to " .. triangle_count)
    listed[triangle] = true
  end
  return function(triangle)
    return listed[triangle]
  end
end

local function middle_of(vertices, corners, triangle, axis)
  local sum = 0
  for place = 3 * triangle - 2, 3 * triangle do
    sum = sum + vertices[3 * corners[place] - 3 + axis]
  end
  return sum / 3
end

local function label_triangles(body, shapes, names)
  local vertices, corners, scale = body.mesh:vertices(), body.mesh:triangles(), body.scale
  local tests, labels, used = {}, {}, {}
  for label, name in ipairs(names) do
    tests[label] = shape_test(shapes[name], ('the region "%s"'):format(name), #corners // 3)
  end
  for triangle = 1, #corners // 3 do
    local x, y, z = middle_of(vertices, corners, triangle, 1) * scale[1],
      middle_of(vertices, corners, triangle, 2) * scale[2],
      middle_of(vertices, corners, triangle, 3) * scale[3]
    local own = 0
    for label, holds in ipairs(tests) do
      if holds(triangle, x, y, z) then
        if own > 0 then
          check.fail('the regions "%s" and "%s" both have triangle %d', names[own], names[label],
            triangle)
        end
        own = label
      end
    end
    labels[triangle], used[own] = string.pack("<I4", own), true
  end
  for label, name in ipairs(names) do
    if not used[label] then
      check.fail('the region "%s" holds the middle of no triangle of "%s"', name, body.name)
    end
  end
  return table.concat(labels)
end

---Checks the option `regions` of body:set, and returns a function that applies it.
---@param body graze.Body
---@param shapes table<string, table>|"shells"
---@return function
function regions.prepare(body, shapes)
  if not body.mesh then
    check.fail('"%s" is a bare frame, which has no regions', body.name)
  elseif named[body] and body.world.log.bodies[body.id].spawned < body.world.log.steps then
    check.fail('the regions of "%s" cannot change once a step has used them', body.name)
  elseif shapes == "shells" then
    return function()
      named[body] = nil
      regions.name_shells(body)
    end
  end
  for name in pairs(check.that(type(shapes) == "table" and next(shapes), shapes, "regions",
    'a table of named regions, or "shells"') --[[@as table]]) do
    check.that(type(name) == "string" and name:find("^[^*]+$") and name ~= REST, name,
      "a region's name", ('a word other than "%s", with no "*"'):format(REST))
  end
  local names = check.sorted_keys(shapes --[[@as table]])
  local labels = label_triangles(body, shapes, names)
  return function()
    names[0] = REST
    regions.name(body, labels, names)
  end
end

---Splits "BODY@REGION". A pattern that matches a body as it stands is that body's name.
---@param world graze.World
---@param pattern string
---@return string? bodies
---@return string? region
function regions.split(world, pattern)
  if not pattern:find("@", 1, true) or native.bodies(world, { pattern }) then
    return nil
  end
  for at in pattern:gmatch("()@") do
    local owners, region = pattern:sub(1, at - 1), pattern:sub(at + 1)
    local bodies = at > 1 and native.bodies(world, { owners })
    if bodies then
      local known, matched = {}, false
      for _, body in ipairs(bodies) do
        regions.name_shells(body, 2)
        for _, name in ipairs(named[body] and named[body].list or {}) do
          known[#known + 1], matched = name, matched or system.glob_matches(region, name)
        end
      end
      if not matched then
        check.fail('"%s" has no region "%s"%s', owners, region, system.suggest(region, known))
      end
      return owners, region
    end
  end
end

local function shape_of(body, deforms, known)
  if deforms and not body.removed then
    known[body] = known[body] or body:vertices { packed = true }
    return known[body]
  end
end

---What it takes to measure a contact later, once its bodies have changed shape.
---@param contact graze.Contact
---@param known table<graze.Body, string>? shared by the contacts of one moment
---@return string? vertices_a
---@return string? vertices_b
function regions.shapes(contact, known)
  local a_deforms, b_deforms = native.deforms(contact)
  known = known or {}
  return shape_of(contact.a, a_deforms, known), (shape_of(contact.b, b_deforms, known))
end

---The pairs of regions that meet, by their labels.
---@param contact graze.Contact
---@param measure boolean
---@return table[]
function regions.pairs(contact, measure)
  local a, b, vertices_a, vertices_b = named[contact.a], named[contact.b], nil, nil
  if measure then
    vertices_a, vertices_b = regions.shapes(contact)
  end
  return native.region_pairs(contact, measure, a and a.labels, b and b.labels, vertices_a,
    vertices_b)
end

---A contact's depth as the log has it: that of two rigid bodies, or else of its deepest regions.
---@param contact graze.Contact
---@param ... string? what `shapes` gave
---@return number?
function regions.depth(contact, ...)
  local depth = native.contact_depth(contact)
  for _, pair in ipairs(depth and {} or native.region_pairs(contact, true, nil, nil, ...)) do
    depth = pair.depth and math.max(depth or 0, pair.depth)
  end
  return depth
end

local function deepest_first(x, y)
  if x.depth ~= y.depth then
    return x.depth > y.depth
  end
  return x.a < y.a or x.a == y.a and x.b < y.b
end

---@param list table[] from `pairs`
---@return table[] list
function regions.sort(list)
  table.sort(list, deepest_first)
  return list
end

local function contact_regions(contact)
  local found = {}
  for i, pair in ipairs(regions.sort(regions.pairs(contact, true))) do
    found[i] = {
      a = regions.name_of(contact.a, pair.a), b = regions.name_of(contact.b, pair.b),
      length = pair.length, depth = pair.depth, point = pair.point,
      enters = pair.depth and pair.depth > 0 and (pair.a_enters and "a" or "b") or nil,
    }
  end
  return found
end

local methods = check.public { regions = contact_regions }
for _, class in ipairs { "graze.Contact", "graze.Event" } do
  debug.getregistry()[class].__members.regions = methods.regions
end

return regions

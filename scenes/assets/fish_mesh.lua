-- A fish two units long, with its nose toward +X: closed shells for the body and each fin.
-- `detail` multiplies the triangles along each direction.
local graze = require "graze"

-- Cross-sections from nose to tail: x, half width, half height, and the height of the middle.
local BODY = {
  { 1.00, 0, 0, -0.02 }, { 0.96, 0.035, 0.06, -0.02 }, { 0.84, 0.085, 0.16, 0 },
  { 0.62, 0.13, 0.27, 0.015 }, { 0.32, 0.15, 0.33, 0.02 }, { 0, 0.135, 0.31, 0.015 },
  { -0.28, 0.09, 0.21, 0.01 }, { -0.5, 0.045, 0.1, 0 }, { -0.62, 0.025, 0.07, 0 },
  { -0.72, 0, 0, 0 },
}

-- Cross-sections of a fin from root to tip: the middle's x, y and z, half chord, half thickness.
local TAIL = {
  { -1.04, 0, -0.38, 0, 0 }, { -0.9, 0, -0.27, 0.085, 0.008 }, { -0.76, 0, -0.12, 0.125, 0.016 },
  { -0.68, 0, 0, 0.125, 0.022 }, { -0.76, 0, 0.12, 0.125, 0.016 }, { -0.9, 0, 0.28, 0.085, 0.008 },
  { -1.06, 0, 0.41, 0, 0 },
}
local DORSAL = {
  { 0.12, 0, 0.1, 0, 0 }, { 0.1, 0, 0.22, 0.42, 0.02 }, { 0.06, 0, 0.38, 0.3, 0.014 },
  { -0.04, 0, 0.5, 0.15, 0.008 }, { -0.22, 0, 0.58, 0, 0 },
}
local ANAL = {
  { -0.15, 0, -0.05, 0, 0 }, { -0.18, 0, -0.16, 0.19, 0.015 }, { -0.27, 0, -0.3, 0.11, 0.009 },
  { -0.44, 0, -0.39, 0, 0 },
}

local function pectoral(side)
  return {
    { 0.52, 0.07 * side, -0.06, 0, 0 }, { 0.48, 0.14 * side, -0.11, 0.06, 0.014 },
    { 0.38, 0.22 * side, -0.2, 0.1, 0.01 }, { 0.2, 0.29 * side, -0.3, 0, 0 },
  }
end

-- The Catmull-Rom curve through the sections, from u = 0 to 1.
local function section_at(sections, u)
  local along = u * (#sections - 1)
  local i = math.min(math.floor(along), #sections - 2) + 1
  local t, section = along - i + 1, {}
  local before, after = sections[math.max(i - 1, 1)], sections[math.min(i + 2, #sections)]
  for k, p in ipairs(sections[i]) do
    local o, q, r = before[k], sections[i + 1][k], after[k]
    section[k] = p + t * (q - o + t * (2 * o - 5 * p + 4 * q - r + t * (3 * (p - q) + r - o))) / 2
  end
  return section
end

local function around_body(s, cosine, sine)
  return { s[1], s[2] * cosine, s[4] - s[3] * sine }
end

local function around_fin(s, cosine, sine)
  return { s[1] + s[4] * cosine, s[2] + s[5] * sine, s[3] }
end

-- Adds a closed shell: a point at each end, and rings of vertices between them.
local function loft(mesh, sections, around, rings, sides)
  local vertices, triangles = mesh.vertices, mesh.triangles
  local first, last = #vertices + 1, #vertices + 2 + (rings - 1) * sides
  local function id(ring, side)
    return ring == 0 and first or ring == rings and last
      or first + 1 + (ring - 1) * sides + side % sides
  end
  for ring = 0, rings do
    local section = section_at(sections, ring / rings)
    for side = 0, sides - 1 do
      local angle = 360 * side / sides
      vertices[id(ring, side)] = around(section, graze.cos(angle), graze.sin(angle))
      if ring > 0 and ring < rings then
        local a, b = id(ring, side), id(ring, side + 1)
        triangles[#triangles + 1] = { id(ring - 1, side), b, a }
        triangles[#triangles + 1] = { a, b, id(ring + 1, side + 1) }
      end
    end
  end
end

---@param detail integer
---@return graze.Mesh
return function(detail)
  local mesh = { vertices = {}, triangles = {} }
  loft(mesh, BODY, around_body, 27 * detail, 20 * detail)
  loft(mesh, TAIL, around_fin, 12 * detail, 6 * detail)
  for _, fin in ipairs { DORSAL, ANAL, pectoral(1), pectoral(-1) } do
    loft(mesh, fin, around_fin, 6 * detail, 6 * detail)
  end
  return graze.mesh.new(mesh)
end

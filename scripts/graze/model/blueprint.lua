---What a reader makes of a model file: nodes, shapes, joints and clips, apart from any world.
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local source = require "graze.scenario.source"

---A mesh as the file has it, and what deforms it. See runtime/lua/rig/skin.c.
---@class graze.Shape
---@field mesh graze.Mesh
---@field joints graze.Node[]?
---@field binds string? a matrix for each joint
---@field shape string? a matrix that comes before those
---@field by_columns boolean?
---@field weights table[]?
---@field morphs table[]?

---@class graze.Node
---@field index integer
---@field visual_only boolean? a link that has only a <visual>, which the import left undecided
---@field name string unique, and without a slash
---@field place graze.Place
---@field parent graze.Node?
---@field depth integer
---@field shape graze.Shape?
---@field color graze.Color?

---See runtime/model/curve.h.
---@class graze.Curve
---@field slot integer
---@field times string
---@field values string
---@field segments string
---@field rotation boolean?
---@field handles string?
---@field rates string?

---@class graze.Take
---@field name string?
---@field start number?
---@field duration number
---@field curves graze.Curve[]
---@field playing graze.Playing? of a robot's, what the end of a run checks

---@class graze.Blueprint: graze.Place
---@field format string such as "glTF"
---@field options table those of world:import
---@field nodes graze.Node[] parents first
---@field joints graze.Hinge[]
---@field clips graze.Take[]
---@field ignored (graze.Node|graze.Node[])[][] pairs of nodes, or of lists of them
---@field states table<string, table<string, number>>
---@field bytes_read integer
---@field private names table<string, integer>
---@field private structure number[] each node's parent and number of operations
---@field private operations number[] each one's kind and slot
---@field private values number[]
---@field private packed table?
---@field private allowance number
---@field private unpackable number bytes
---@field private unit number
---@field private up string
local Blueprint = {}
Blueprint.__index = Blueprint

local blueprint = { HOLD = "H", STRAIGHT = "S", BEZIER = "B", CUBIC = "C", QUINTIC = "Q" }

local MAX_NODES = 100000
---The budget of numbers that a file may expand to: a fixed part, and a part for each byte read.
local FREE_NUMBERS, NUMBERS_PER_BYTE = 4000000, 64
---Likewise for the bytes that compressed data may unpack to, and the numbers that each then adds.
local FREE_UNPACKED, UNPACKED_PER_BYTE, NUMBERS_PER_UNPACKED = 16000000, 128, 2
---A number in a Lua list or table costs about this many packed ones.
local LIST_COST = 4
local KINDS = { move = 0, turn = 1, hinge = 2, slide = 3, scale = 4, stretch = 5 }
blueprint.UP_TURNS = { x = { 0.5, -0.5, 0.5, 0.5 }, y = { 1, 0, 0, 1 } }

---@param file string
---@param format string
---@param options table
---@return graze.Blueprint
function blueprint.new(file, format, options)
  return setmetatable({
    file = file, format = format, options = options,
    nodes = {}, joints = {}, clips = {}, ignored = {}, states = {},
    names = {}, structure = {}, operations = {}, values = {},
    bytes_read = 0, allowance = FREE_NUMBERS, unpackable = FREE_UNPACKED,
    unit = 1, up = options.up or "z",
  }, Blueprint)
end

---Says how the file is meant, before its first node.
---@param up "x"|"y"|"z"
---@param unit number metres
function Blueprint:orient(up, unit)
  self.up, self.unit = self.options.up or up, unit
end

---From the file's lengths to the scene's.
---@return graze.Point
function Blueprint:scale()
  local scale, unit = self.options.scale or { 1, 1, 1 }, self.unit
  return { scale[1] * unit, scale[2] * unit, scale[3] * unit }
end

---Files refer to their own data, so a small one could expand without end. Each byte that is read
---adds to a budget of numbers, and all that is made from the file is taken from it.
---@param bytes integer
function Blueprint:earn(bytes)
  self.bytes_read = self.bytes_read + bytes
  self.allowance = self.allowance + NUMBERS_PER_BYTE * bytes
  self.unpackable = self.unpackable + UNPACKED_PER_BYTE * bytes
end

---To be called with the size that compressed data claims, before it is unpacked.
---@param bytes number
function Blueprint:unpack(bytes)
  self.unpackable = self.unpackable - bytes
  if self.unpackable < 0 or bytes > source.MAX_BYTES then
    source.fail(self, "it unpacks past the limit of %d MB and %d bytes for each of its own, or of "
      .. "1 GB in one piece", FREE_UNPACKED // 1000000, UNPACKED_PER_BYTE)
  end
  self.allowance = self.allowance + NUMBERS_PER_UNPACKED * bytes
end

---@param count number
function Blueprint:spend(count)
  self.allowance = self.allowance - count
  if self.allowance < 0 then
    source.fail(self, "it unfolds past the limit of %d numbers and %d more for each of its bytes",
      FREE_NUMBERS, NUMBERS_PER_BYTE)
  end
end

---Charges for a copy of a mesh.
---@param mesh graze.Mesh
function Blueprint:spend_copy(mesh)
  self:spend(3 * mesh.vertex_count + 1.5 * mesh.triangle_count)
end

---`name`, or that with the lowest free number after it.
---@param taken table<string, integer>
---@param name string
---@return string
function blueprint.unique(taken, name)
  local unique = name
  while taken[unique] do
    taken[name] = taken[name] + 1
    unique = name .. "_" .. taken[name]
  end
  taken[unique] = 1
  return unique
end

---Adds a node, which the operations that follow place in its parent.
---@param name string?
---@param parent graze.Node?
---@param place graze.Place?
---@return graze.Node
function Blueprint:add_node(name, parent, place)
  local index, depth = #self.nodes + 1, parent and parent.depth + 1 or 1
  place = place or self
  if index > MAX_NODES then
    source.fail(place, "it has more parts than the limit of %d", MAX_NODES)
  elseif depth > rig.max_depth then
    source.fail(place, "parts are nested deeper than the limit of %d", rig.max_depth)
  end
  self:spend(#(name or ""))
  -- `NAME/*` has to match every part, and a part's name only itself.
  name = name and name ~= "" and name:gsub("[/*\0-\31\127]", "_") or "part" .. index
  name = blueprint.unique(self.names, name)
  self.nodes[index] = { index = index, name = name, parent = parent, depth = depth, place = place }
  self.structure[2 * index - 1], self.structure[2 * index] = parent and parent.index or 0, 0
  if not parent then
    self:add_operation("scale", self:scale())
    if blueprint.UP_TURNS[self.up] then
      self:add_operation("turn", blueprint.UP_TURNS[self.up])
    end
  end
  return self.nodes[index]
end

---Adds numbers that curves may drive.
---@param values number[]
---@return integer slot that of the first
function Blueprint:add_values(values)
  self:spend(LIST_COST * #values)
  local slot = #self.values + 1
  table.move(values, 1, #values, slot, self.values)
  return slot
end

---@param kind "move"|"turn"|"hinge"|"slide"|"scale"|"stretch" see runtime/model/rig.h
---@param values number[]
---@return integer slot
function Blueprint:add_operation(kind, values)
  local slot, operations = self:add_values(values), self.operations
  table.move({ KINDS[kind], slot }, 1, 2, #operations + 1, operations)
  self.structure[#self.structure] = self.structure[#self.structure] + 1
  return slot
end

---Adds a 4×4 matrix as a translation, rotation and stretch, whose 16 numbers follow one another.
---@param matrix string
---@param by_columns boolean
---@return integer slot
function Blueprint:add_matrix(matrix, by_columns)
  local parts = numbers.unpack(rig.split(matrix, by_columns))
  local slot = self:add_operation("move", { table.unpack(parts, 1, 3) })
  self:add_operation("turn", { table.unpack(parts, 4, 7) })
  self:add_operation("stretch", { table.unpack(parts, 8, 16) })
  return slot
end

---The operations that place each node, without those that orient the whole file.
---@return table<graze.Node, { kind: string, slot: integer }[]>
function Blueprint:operations_by_node()
  local names, by_node, at = {}, {}, 1
  for name, kind in pairs(KINDS) do
    names[kind] = name
  end
  for index, node in ipairs(self.nodes) do
    local own, skipped = {}, node.parent and 0 or blueprint.UP_TURNS[self.up] and 2 or 1
    for i = 1, self.structure[2 * index] do
      local operation = { kind = names[self.operations[at]], slot = self.operations[at + 1] }
      own[#own + 1], at = i > skipped and operation or nil, at + 2
    end
    by_node[node] = own
  end
  return by_node
end

---A slot's number at rest.
---@param slot integer
---@return number
function Blueprint:value(slot)
  return self.values[slot]
end

---@param other graze.Blueprint
---@return boolean
function Blueprint:is_oriented_as(other)
  return self.up == other.up and self.unit == other.unit
end

---The nodes as C evaluates them: at rest, or following a take.
---@param take graze.Take?
---@param options { speed: number?, loop: boolean? }?
---@return graze.Rig
function Blueprint:rig(take, options)
  self.packed = self.packed or {
    nodes = numbers.pack(self.structure),
    operations = numbers.pack(self.operations),
    values = numbers.pack(self.values),
  }
  local packed = self.packed --[[@as table]]
  local made, reason = rig.new {
    nodes = packed.nodes, operations = packed.operations, values = packed.values,
    curves = take and take.curves, start = take and take.start, duration = take and take.duration,
    speed = options and options.speed, loop = options and options.loop,
  }
  if not made and take and take.name then
    source.fail(self, "in the clip %s, %s", source.quote(take.name), reason)
  end
  return source.ok(self, made, reason)
end

---Adds a clip, once all the nodes are there. Without a duration it lasts until its last key.
---@param clip { name: string, start: number?, duration: number?, curves: graze.Curve[] }
function Blueprint:add_clip(clip)
  local last = 0
  for _, curve in ipairs(clip.curves) do
    self:spend(numbers.count(curve.times) + numbers.count(curve.values) + 8 * LIST_COST)
    last = #curve.times > 0 and math.max(last, numbers.at(curve.times, #curve.times // 8)) or last
  end
  if last > 1e30 or last ~= last then
    source.fail(self, "the clip %s never ends", source.quote(clip.name))
  end
  self.clip_names = self.clip_names or {}
  clip.name = blueprint.unique(self.clip_names, clip.name)
  clip.duration = clip.duration or math.max(last - (clip.start or 0), 0)
  self:spend(#self.values // LIST_COST)
  self:rig(clip --[[@as graze.Take]]) -- so that a faulty clip is refused with its file
  table.insert(self.clips, clip)
end

return blueprint

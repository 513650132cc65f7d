---Choosing a model's clips, joining several into one, and taking over those of another file.
local check = require "graze.util.check"
local numbers = require "graze.model.numbers"
local path = require "graze.util.path"
local source = require "graze.scenario.source"

local clips = {}

local WIDTHS = { move = 3, turn = 4, hinge = 4, slide = 4, scale = 3, stretch = 9 }
---Exporters write a value that rests with about seven digits.
local REST_TOLERANCE = 1e-6

local function find_one(model, takes, wanted)
  local names = {}
  for i, take in ipairs(takes) do
    if wanted == take.name or wanted == i or wanted == model.clips[i] then
      return take
    end
    names[i] = take.name
  end
  if #takes == 0 then
    check.fail("the model has no clips to play")
  end
  return check.one_of(names)(wanted, "the clip")
end

---@return table<integer, graze.Node> owners the node whose operation or morph target has each slot
local function owners_of(plan)
  local owners = {}
  for node, operations in pairs(plan:operations_by_node()) do
    for _, operation in ipairs(operations) do
      for slot = operation.slot, operation.slot + WIDTHS[operation.kind] - 1 do
        owners[slot] = node
      end
    end
  end
  for _, node in ipairs(plan.nodes) do
    for _, morph in ipairs(node.shape and node.shape.morphs or {}) do
      owners[morph.slot] = owners[morph.slot] or node
    end
  end
  return owners
end

local function copy(curve)
  return { slot = curve.slot, times = curve.times, values = curve.values,
    segments = curve.segments, rotation = curve.rotation, handles = curve.handles }
end

---Whether a curve only holds the value that its slot has anyway.
local function rests(plan, curve)
  local width = curve.rotation and 4 or 1
  for i, value in ipairs(numbers.unpack(curve.values)) do
    if math.abs(value - plan:value(curve.slot + (i - 1) % width)) > REST_TOLERANCE then
      return false
    end
  end
  return not curve.handles
end

---A copy of a clip's curve that starts at 0, and holds still from the clip's end until `duration`.
local function on_common_clock(curve, take, duration)
  local start, times, moved = take.start or 0, numbers.unpack(curve.times), copy(curve)
  local count = #times
  while take.duration < duration and count > 1 and times[count] - start > take.duration do
    count = count - 1
  end
  if count < #times and times[count] - start < take.duration - REST_TOLERANCE then
    check.fail("the clip %s ends between two keys, so it can't be played with a longer one",
      source.quote(take.name))
  end
  local handles = curve.handles and numbers.unpack(curve.handles:sub(1, 32 * count))
  for key = 1, count do
    times[key] = times[key] - start
  end
  for i = 1, handles and #handles or 0, 2 do
    handles[i] = handles[i] - start
  end
  moved.times = numbers.pack(times):sub(1, 8 * count)
  moved.handles = handles and numbers.pack(handles)
  moved.values = curve.values:sub(1, #curve.values // #times * count)
  moved.segments = curve.segments:sub(1, count)
  return moved
end

local function join(plan, takes)
  local joined, names, drivers = { duration = 0, curves = {} }, {}, {}
  for i, take in ipairs(takes) do
    names[i], joined.duration = take.name, math.max(joined.duration, take.duration)
  end
  for _, take in ipairs(takes) do
    for _, curve in ipairs(take.curves) do
      local other = drivers[curve.slot]
      if not rests(plan, curve) and other ~= take then
        for slot = curve.slot, curve.slot + (curve.rotation and 3 or 0) do
          other, drivers[slot] = other or drivers[slot], take
        end
        if other then
          local node = owners_of(plan)[curve.slot]
          check.fail("the clips %s and %s both move %s, so they can't be played together",
            source.quote(other.name), source.quote(take.name),
            node and source.quote(node.name) or "one morph target")
        end
        table.insert(joined.curves, on_common_clock(curve, take, joined.duration))
      end
    end
  end
  joined.name = table.concat(names, " + ")
  return joined
end

---What model:play was asked for, as one take.
---@param model graze.Model
---@param plan graze.Blueprint
---@param wanted any a clip, its name or number, or a list of those; nil for the only one
---@return graze.Take
function clips.find(model, plan, wanted)
  if type(wanted) ~= "table" or wanted[1] == nil then
    return find_one(model, plan.clips, wanted == nil and #plan.clips == 1 and 1 or wanted)
  end
  local takes = {}
  for i, item in ipairs(wanted) do
    takes[i] = find_one(model, plan.clips, item)
  end
  return #takes == 1 and takes[1] or join(plan, takes)
end

---Enters the slot of `to` that stands for each of `from`'s. A scale is a stretch's diagonal.
---It stops where the two are placed by different kinds of operation.
local function match_operations(slots, from, to)
  for i, operation in ipairs(#from == #to and from or {}) do
    local step = operation.kind == to[i].kind and 1
      or operation.kind == "scale" and to[i].kind == "stretch" and 4
    if not step then
      return
    end
    for offset = 0, WIDTHS[operation.kind] - 1 do
      slots[operation.slot + offset] = to[i].slot + step * offset
    end
  end
end

local function match_morphs(slots, from, to)
  from, to = from.shape and from.shape.morphs or {}, to.shape and to.shape.morphs or {}
  for i, morph in ipairs(#from == #to and from or {}) do
    slots[morph.slot] = to[i].slot
  end
end

---Pairs the nodes of two files by name.
---@return table<integer, integer> slots the model's, by the donor's
---@return table<graze.Node, string> faults why a node of the donor must not be animated
local function match_nodes(plan, donor)
  local own, slots, faults = {}, {}, {}
  local theirs, ours = donor:operations_by_node(), plan:operations_by_node()
  for _, node in ipairs(plan.nodes) do
    own[node.name] = node
  end
  for i = #donor.nodes, 1, -1 do
    local node = donor.nodes[i]
    local match = own[node.name]
    if match then
      match_operations(slots, theirs[node], ours[match])
      match_morphs(slots, node, match)
      own[node.name], faults[node] = nil, "whose transforms or morph targets differ in the model"
    end
    if node.parent and faults[node] then
      faults[node.parent] = "which the model lacks, though it has parts below it"
    end
  end
  local unmatched = check.sorted_keys(own)
  return slots, setmetatable(faults, {
    __index = function(_, node)
      local suggestion = check.suggest(node.name, unmatched)
      return suggestion ~= "" and "which the model lacks" .. suggestion or nil
    end,
  })
end

---Adds the clips of another file to a model. What they do to a part that the model lacks is passed
---over, unless that would lose some motion of the parts that it has.
---@param plan graze.Blueprint
---@param donor graze.Blueprint
function clips.adopt(plan, donor)
  if #donor.clips == 0 then
    source.fail(donor, "it has no clips")
  elseif not plan:is_oriented_as(donor) then
    source.fail(donor, "its unit or up axis is not that of %s", path.shown(plan.file))
  end
  local owners, slots, faults = owners_of(donor), match_nodes(plan, donor)
  local adopted, moves_any = {}, false
  for i, take in ipairs(donor.clips) do
    adopted[i] = { name = take.name, start = take.start, duration = take.duration, curves = {} }
    for _, curve in ipairs(take.curves) do
      local node, moved = owners[curve.slot], copy(curve)
      moved.slot = slots[curve.slot]
      if moved.slot then
        table.insert(adopted[i].curves, moved)
      elseif node and not rests(donor, curve) and faults[node] then
        source.fail(donor, "the clip %s moves %s, %s", source.quote(take.name),
          source.quote(node.name), faults[node])
      end
    end
    moves_any = moves_any or #adopted[i].curves > 0
  end
  if not moves_any then
    source.fail(donor, "its clips move no part that the model has, by name")
  end
  plan:earn(donor.bytes_read)
  for _, take in ipairs(adopted) do
    if #take.curves > 0 then
      plan:add_clip(take)
    end
  end
end

return clips

---How far each pair of a model's regions may go past its depth in the bind pose.
---
---Skin is soft where it rests on skin, and folds into itself at a joint. Those overlaps are hidden,
---and would drown the clashes that a viewer sees.
local clash = require "graze.clash"
local models = require "graze.view.model"
local regions = require "graze.world.regions"

local tolerances = {}

---As shares of the thinner region's thickness.
local AT_REST, AT_A_JOINT = 0.25, 1
---Bones this many joints apart along a limb, or fewer, meet in a crease.
local JOINTS = 2

---A bone's region of a skin, or a part that has no regions.
---@class graze.ClashPlace
---@field body graze.Body
---@field part string
---@field region string?
---@field bone graze.Body?
---@field thickness number the least side of its box

local function add_places(opened, body, places)
  local named, corners = regions.named[body], body.mesh:triangles()
  local vertices, boxes, names = body:vertices(), {}, {}
  for corner, vertex in ipairs(corners) do
    local label = named and string.unpack("<I4", named.labels, (corner - 1) // 3 * 4 + 1) or 0
    local name = named and named.names[label] or ""
    names[#names + 1] = not boxes[name] and name or nil
    local box = boxes[name] or {}
    for axis = 1, 3 do
      local value = vertices[3 * vertex - 3 + axis]
      box[axis] = math.min(box[axis] or value, value)
      box[axis + 3] = math.max(box[axis + 3] or value, value)
    end
    boxes[name] = box
  end
  for _, name in ipairs(names) do
    local box = boxes[name]
    places[#places + 1] = {
      body = body, part = models.part_name(opened, body), region = named and name,
      bone = named and opened.world:find(opened.model.name .. "/" .. name),
      thickness = math.min(box[4] - box[1], box[5] - box[2], box[6] - box[3]),
    }
  end
end

---In the bind pose.
---@param opened graze.OpenModel
---@return graze.ClashPlace[]
function tolerances.places(opened)
  local places = {}
  for _, body in ipairs(opened.parts) do
    add_places(opened, body, places)
  end
  return places
end

---Bones that move no skin of their own, such as a twist or a slot, are not counted.
local function is_just_above(upper, lower, skinned)
  local joints = 0
  while lower and lower ~= upper and joints < JOINTS do
    lower = lower.parent
    joints = joints + (skinned[lower or false] and 1 or 0)
  end
  return lower == upper
end

---@param x graze.ClashPlace
---@param y graze.ClashPlace
---@return string
function tolerances.key(x, y)
  return clash.pair_key { a = x.part, region_a = x.region, b = y.part, region_b = y.region }
end

---The pairs that may go farther than the least tolerance, or that overlap in the bind pose.
---@param places graze.ClashPlace[]
---@param bind table<string, number> depths, by the pairs' keys
---@param least number
---@param options table those of `graze clash`
---@return { [1]: graze.ClashPlace, [2]: graze.ClashPlace, key: string, tolerance: number }[]
function tolerances.list(places, bind, least, options)
  local skinned, listed = {}, {}
  for _, place in ipairs(places) do
    skinned[place.bone or place] = true
  end
  for i, x in ipairs(places) do
    for j = i, #places do
      local y, share = places[j], 0
      local key = tolerances.key(x, y)
      if x.bone and y.bone then
        local is_joint = (bind[key] or 0) > 0 or is_just_above(x.bone, y.bone, skinned)
          or is_just_above(y.bone, x.bone, skinned)
        share = is_joint and not options.joints and AT_A_JOINT or options.tolerance and 0 or AT_REST
      end
      local tolerance = math.max(least, share * math.min(x.thickness, y.thickness))
      listed[#listed + 1] = (bind[key] or tolerance > least)
        and { x, y, key = key, tolerance = tolerance } or nil
    end
  end
  return listed
end

return tolerances

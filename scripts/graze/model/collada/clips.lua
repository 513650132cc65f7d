---Collada's animations, as curves.
local blueprint = require "graze.model.blueprint"
local check = require "graze.util.check"
local document = require "graze.model.collada.document"
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local source = require "graze.scenario.source"

---Numbers that a channel may drive. With `is_matrix`, they are those of Blueprint:add_matrix.
---@alias graze.Driven { slot: integer, width: integer, is_matrix: boolean? }

local SEGMENTS = { STEP = blueprint.HOLD, LINEAR = blueprint.STRAIGHT, BEZIER = blueprint.BEZIER }
local MEMBERS = { X = 0, Y = 1, Z = 2, ANGLE = 3 }
---The sids of what only changes how a scene looks.
local LOOKS = {}
for sid in ([[visibility xfov yfov xmag ymag aspect_ratio znear zfar color constant_attenuation
  linear_attenuation quadratic_attenuation fall_off_angle fall_off_exponent falloff_angle
  falloff_exponent ambient diffuse emission specular shininess reflective reflectivity transparent
  transparency alpha ior index_of_refraction]]):gmatch("%S+") do
  LOOKS[sid] = true
end
---The offset of the rotation among a split matrix's numbers: it follows the translation.
local MATRIX_TURN = 3
---What a value with Bézier handles takes from the budget, as those are worked out in Lua lists.
local HANDLE_COST = 16

local function read_segments(file, inputs, count)
  local input = rawget(inputs, "INTERPOLATION")
  local names, segments = input and file:names(input) or {}, {}
  for key = 1, count do
    local name = names[key] or names[#names] or "LINEAR"
    segments[key] = SEGMENTS[name]
      or source.fail(input, "graze can't evaluate %s interpolation", source.quote(name))
  end
  segments[count] = count > 0 and blueprint.HOLD or nil
  return table.concat(segments)
end

local function read_sampler(file, sampler)
  local inputs = document.inputs(sampler)
  local times = file:numbers(inputs.INPUT)
  local segments = read_segments(file, inputs, numbers.count(times))
  local curved = segments:find(blueprint.BEZIER, 1, true)
  return {
    place = sampler, times = times, values = file:numbers(inputs.OUTPUT), segments = segments,
    before = curved and file:numbers(inputs.IN_TANGENT),
    after = curved and file:numbers(inputs.OUT_TANGENT),
  }
end

---A tangent is a control point's time and value or, in older files, its value alone.
local function handles_of(keys, width, column)
  local has_times = #keys.before == 2 * #keys.values
  if #keys.after ~= #keys.before or not has_times and #keys.before ~= #keys.values then
    source.fail(keys.place, "its tangents don't match its keys")
  end
  local times, handles = numbers.unpack(keys.times), {}
  for key, time in ipairs(times) do
    local item = (key - 1) * width + column + 1
    for side, tangents in ipairs { keys.before, keys.after } do
      local neighbour = times[side == 1 and key - 1 or key + 1] or time
      table.insert(handles,
        has_times and numbers.at(tangents, 2 * item - 1) or time + (neighbour - time) / 3)
      table.insert(handles, numbers.at(tangents, has_times and 2 * item or item))
    end
  end
  return numbers.pack(handles)
end

---@param driven graze.Driven
local function add_curves(file, curves, keys, driven)
  local values, width = keys.values, driven.width
  if #values ~= width * #keys.times then
    source.fail(keys.place, "its output doesn't have %d numbers for each of its times", width)
  elseif driven.is_matrix and keys.before then
    source.fail(keys.place, "graze can't evaluate BEZIER matrices: export sampled keys")
  end
  file.plan:spend((numbers.count(values) + width) * (keys.before and HANDLE_COST or 2))
  values = driven.is_matrix and rig.split(values, false) or values
  local column = 0
  while column < width do
    local is_rotation = driven.is_matrix and column == MATRIX_TURN
    local taken = is_rotation and 4 or 1
    table.insert(curves, {
      slot = driven.slot + column, times = keys.times, segments = keys.segments,
      values = numbers.columns(values, width, column, taken), rotation = is_rotation,
      handles = keys.before and handles_of(keys, width, column),
    })
    column = column + taken
  end
end

---The elements within one by their sids; of two alike, the one that is nested less deeply.
local function index_sids(file, element)
  local sids, queue = {}, { element }
  for _, holder in ipairs(queue) do
    file.plan:spend(4 * #holder)
    for _, child in ipairs(holder) do
      local sid = child.attributes.sid or child.tag == "node" and child.attributes.id
      queue[#queue + 1], sids[sid or false] = child, sids[sid or false] or child
    end
  end
  return sids
end

local function direct_sids(_, element)
  local sids = {}
  for i = #element, 1, -1 do
    sids[element[i].attributes.sid or false] = element[i]
  end
  return sids
end

---Follows an address: an id, and then sids, each within the last.
---@return graze.Element? found
---@return graze.Element? reached the last element on the way
local function follow(file, address, targets)
  local id, sids = address:match("^([^/]*)(.*)$")
  local named = file.ids[id] or {}
  local element = named.node or named.visual_scene or named.source or named.float_array
  if not element and next(named) then
    return nil, named[check.sorted_keys(named)[1]]
  end
  for sid in sids:gmatch("/([^/]*)") do
    local inner = element and (file:once(element, direct_sids)[sid]
      or targets[element] and file:once(element, index_sids)[sid])
    if not inner then
      return nil, element
    end
    element = inner
  end
  return element, element
end

---Splits a target such as "arm/rotateZ.ANGLE" or "weights(2)". Ids may hold dots.
---@return string address
---@return integer|false|nil member false if it is one that graze doesn't know
local function split_target(file, target, targets)
  if follow(file, target, targets) then
    return target, nil
  end
  local address, index = target:match("^([^(]*)(%(.*)$")
  if address then
    return address, math.tointeger(tonumber(index:match("^%((%d+)%)$") or "")) or false
  end
  local stem, member = target:match("^(.*)%.([^./]*)$")
  return stem or target, stem and (MEMBERS[member] or false)
end

---Whether an address that drives no part leaves the shapes alone: it belongs to a light, a camera,
---a material or a node off the scene. Blender gives the first three ids that are not in the file.
local function is_unseen(file, address, reached, targets)
  local sid = address:match("/([^/]*)$")
  if reached and (targets[reached] or file.used[reached]) then
    return LOOKS[sid]
  end
  return reached or LOOKS[sid] or address:find("/blender/")
end

local function add_channel(file, curves, channel, targets)
  local target = channel:attribute("target")
  local address, member = split_target(file, target, targets)
  local element, reached = follow(file, address, targets)
  local sampler = file:resolve(channel, channel:attribute("source"), "sampler")
  local drivens = targets[element] or {}
  if #drivens == 0 and not is_unseen(file, address, reached, targets) then
    source.fail(channel, "graze can't evaluate an animation of %s", source.quote(target))
  end
  for _, driven in ipairs(drivens) do
    if member == false or member and (driven.is_matrix or member >= driven.width) then
      source.fail(channel, "graze can't evaluate an animation of %s", source.quote(target))
    end
    add_curves(file, curves, file:once(sampler, read_sampler),
      member and { slot = driven.slot + member, width = 1 } or driven)
  end
end

local function add_animation(file, curves, element, targets)
  file.plan:spend(#element)
  for _, child in ipairs(element) do
    if child.tag == "channel" then
      add_channel(file, curves, child, targets)
    elseif child.tag == "animation" then
      add_animation(file, curves, child, targets)
    end
  end
  return curves
end

local function add_clip(file, clip, targets)
  local curves, start = {}, clip:number("start", 0)
  for _, instance in ipairs(clip:all("instance_animation")) do
    add_animation(file, curves, file:resolve(instance, instance:attribute("url"), "animation"),
      targets)
  end
  local duration = clip:number("end", start) - start
  file.plan:add_clip {
    name = clip.attributes.name or clip.attributes.id or "clip" .. #file.plan.clips + 1,
    curves = curves, start = start, duration = duration > 0 and duration < 1e30 and duration or nil,
  }
end

---A file that names no clips has one, "default", of all its animations.
---@param file graze.ColladaDocument
---@param targets table<graze.Element, graze.Driven[]> the scene and its nodes have empty lists
return function(file, targets)
  for _, library in ipairs(file.root:all("library_animation_clips")) do
    for _, clip in ipairs(library:all("animation_clip")) do
      add_clip(file, clip, targets)
    end
  end
  local curves = {}
  for _, library in ipairs(#file.plan.clips == 0 and file.root:all("library_animations") or {}) do
    add_animation(file, curves, library, targets)
  end
  if #curves > 0 then
    file.plan:add_clip { name = "default", curves = curves }
  end
end

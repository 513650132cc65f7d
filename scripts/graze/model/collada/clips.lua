---Collada's animations, as curves.
local blueprint = require "graze.model.blueprint"
local document = require "graze.model.collada.document"
local numbers = require "graze.model.numbers"
local rig = require "graze.rig"
local source = require "graze.source"

---Numbers that a channel may drive. With `is_matrix`, they are those of Blueprint:add_matrix.
---@alias graze.Driven { slot: integer, width: integer, is_matrix: boolean? }

local SEGMENTS = { STEP = blueprint.HOLD, LINEAR = blueprint.STRAIGHT, BEZIER = blueprint.BEZIER }
local MEMBERS = { X = 0, Y = 1, Z = 2, ANGLE = 3 }
local MATRIX_TURN = 3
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

---Splits a target such as "arm/rotateZ.ANGLE" or "weights(2)". Ids may hold dots.
---@return string address
---@return integer|false|nil member false if it is one that graze doesn't know
local function split_target(target, targets)
  if targets[target] then
    return target, nil
  end
  local address, index = target:match("^([^(]*)(%(.*)$")
  if address then
    return address, math.tointeger(tonumber(index:match("^%((%d+)%)$") or "")) or false
  end
  local dot = target:match("^.*()%.")
  return dot and target:sub(1, dot - 1) or target, dot and (MEMBERS[target:sub(dot + 1)] or false)
end

---Whether an address that drives no part belongs to a light, a material or a node off the scene.
local function is_unseen(file, address, targets)
  local id, sid = address:match("^([^/]*)/?(.*)$")
  return file.ids[id] ~= nil and (not targets[id] or sid == "visibility")
end

local function add_channel(file, curves, channel, targets)
  local target = channel:attribute("target")
  local address, member = split_target(target, targets)
  local sampler = file:resolve(channel, channel:attribute("source"), "sampler")
  if #(targets[address] or {}) == 0 and not is_unseen(file, address, targets) then
    source.fail(channel, "graze can't evaluate an animation of %s", source.quote(target))
  end
  for _, driven in ipairs(targets[address] or {}) do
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
---@param targets table<string, graze.Driven[]> by address; a node's own id has an empty list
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

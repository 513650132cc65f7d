---glTF's animations, as curves.
local blueprint = require "graze.model.blueprint"
local numbers = require "graze.model.numbers"
local source = require "graze.scenario.source"

local SEGMENTS = {
  STEP = blueprint.HOLD, LINEAR = blueprint.STRAIGHT, CUBICSPLINE = blueprint.BEZIER,
}
local KINDS = { translation = "VEC3", rotation = "VEC4", scale = "VEC3", weights = "SCALAR" }
---What a spline's value takes from the budget, as its handles are worked out in Lua lists.
local SPLINE_COST = 16
---In a second: a multiple of the usual frame rates, and of a thousand.
local TICKS = 6000

---Times are floats, in which frame 7 of 30 comes just after 7 / 30. A key that is the nearest float
---to a tick gets that tick's time, so that it falls on the step that it was made for.
local function read_times(sampler)
  local accessor, stored = sampler:link("input", "accessors"), sampler:accessor("input", "SCALAR")
  if not accessor.times then
    local times = numbers.unpack(stored)
    for key, time in ipairs(times) do
      local tick = (time * TICKS + 0.5) // 1 / TICKS
      times[key] = math.abs(tick - time) <= math.abs(time) / (1 << 24) and tick or time
    end
    accessor.times = numbers.pack(times)
  end
  return accessor.times
end

---A spline's keys are a slope, a value and a slope. Its handles lie a third of the way along.
local function spline_handles(times, keys)
  local handles = {}
  for key, time in ipairs(times) do
    local before = (time - (times[key - 1] or time)) / 3
    local after = ((times[key + 1] or time) - time) / 3
    local value = keys[3 * key - 1]
    table.move({ time - before, value - before * keys[3 * key - 2],
      time + after, value + after * keys[3 * key] }, 1, 4, #handles + 1, handles)
  end
  return numbers.pack(handles)
end

local function add_curves(curves, sampler, property, driven)
  local interpolation = sampler:string("interpolation", "LINEAR")
  local segment = SEGMENTS[interpolation]
    or sampler:fail("graze can't evaluate %s interpolation", source.quote(interpolation))
  local times = read_times(sampler)
  local values = sampler:accessor("output", KINDS[property])
  local count, is_spline = numbers.count(times), segment == blueprint.BEZIER
  if #values ~= #times * driven.width * (is_spline and 3 or 1) then
    sampler:fail("its output doesn't have %d numbers for each of its %d times", driven.width, count)
  end
  local cost = is_spline and SPLINE_COST or 1
  sampler.document.plan:spend(cost * (numbers.count(values) + driven.width))
  local segments = segment:rep(count)
  if property == "rotation" and not is_spline then
    table.insert(curves,
      { slot = driven.slot, times = times, values = values, segments = segments, rotation = true })
    return
  end
  for i = 0, driven.width - 1 do
    local column = numbers.columns(values, driven.width, i) --[[@as string]]
    table.insert(curves, {
      slot = driven.slot + i, times = times, segments = segments,
      values = is_spline and numbers.columns(column, 3, 1) or column,
      handles = is_spline and spline_handles(numbers.unpack(times), numbers.unpack(column)) or nil,
    })
  end
end

---The node and the property that a channel drives; nothing if it drives a colour or the like.
local function target_of(channel)
  local target = channel:object("target")
  local property = target:string("path")
  if property ~= "pointer" then
    return target:optional_link("node", "nodes"), property
  end
  local pointer = target:object("extensions"):object("KHR_animation_pointer"):string("pointer")
  local index, rest = pointer:match("^/nodes/(%d+)/(.*)$")
  if pointer:find("^/meshes/") then
    target:fail("graze can't evaluate the pointer %s", source.quote(pointer))
  end
  return index and target:resolve("nodes", tonumber(index), "its pointer"), rest
end

local function add_channel(curves, channel, samplers)
  local node, property = target_of(channel)
  if not node or not node.driven then
    return
  elseif not KINDS[property] then
    channel:fail("graze can't evaluate an animation of %s", source.quote(property))
  elseif node.driven[property] then
    local sampler = samplers[channel:count("sampler") + 1] or channel:fail("it has no such sampler")
    add_curves(curves, sampler, property, node.driven[property])
  elseif node.driven[property] == nil then
    channel:fail("it drives the %s of %s, which has none", property, node.path)
  end
end

---@param root graze.GltfObject whose nodes in the scene say which slots are `driven`
return function(root)
  for i, animation in ipairs(root:all("animations")) do
    local curves, samplers = {}, animation:objects("samplers")
    for _, channel in ipairs(animation:objects("channels")) do
      add_channel(curves, channel, samplers)
    end
    local name = animation:string("name", "")
    root.document.plan:add_clip { name = name ~= "" and name or "clip" .. i, curves = curves }
  end
end

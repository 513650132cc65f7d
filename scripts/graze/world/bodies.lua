---Spawning, changing and removing bodies, each entered in the log's record of them.
local check = require "graze.check"
local native = require("graze.core").world
local scenario = require "graze.scenario"
local selectors = require "graze.log.select"

local bodies = { world_methods = {}, body_methods = {} }

local function describe(body, record)
  record.tags, record.solid = body.tags, body.solid or nil
  record.self_collision = body.self_collision or nil
  return record
end

local function add_child(state, parent, child)
  if parent then
    state.children[parent] = state.children[parent] or {}
    state.children[parent][child] = true
  end
end

local function record_asset(log, object)
  local asset = object and scenario.asset_of[object]
  if asset then
    for _, hash in pairs(log.assets) do
      if hash == asset.hash then
        return
      end
    end
    scenario.record_asset(log.assets, asset.name, asset.hash)
  end
end

function bodies.world_methods.spawn(world, options)
  local state = native.state(world)
  local body, log = native.spawn(world, options), state.log
  local record = { name = body.name, spawned = log.steps, frame = not body.mesh or nil }
  log.bodies[body.id] = describe(body, record)
  if options then
    add_child(state, options.parent, body)
    record_asset(log, options.mesh)
    record_asset(log, options.motion)
  end
  return body
end

function bodies.world_methods.body(world, name)
  local body = world:find(name)
  if not body then
    local hint = (name:find("*", 1, true) or name:sub(1, 1) == "#")
      and " (did you mean world:bodies?)" or selectors.suggest(world.log.bodies, name)
    for _, record in ipairs(world.log.bodies) do
      hint = record.name == name and " any more" or hint
    end
    check.fail('there is no body named "%s"%s', name, hint)
  end
  return body
end

function bodies.world_methods.remove(world, body)
  local state = native.state(world)
  body = type(body) == "string" and world:body(body) or body
  native.check_body(body, "the body")
  local parent = body.parent
  native.remove(world, body)
  if parent then
    state.children[parent][body] = nil
  end
  local removed = { body }
  for _, gone in ipairs(removed) do
    state.log.bodies[gone.id].removed = state.log.steps
    for child in pairs(state.children[gone] or {}) do
      removed[#removed + 1] = child
    end
    state.children[gone] = nil
  end
end

function bodies.body_methods.set_parent(body, parent)
  native.check_body(body)
  local state, former = native.state(body.world), body.parent
  native.set_parent(body, parent)
  if former then
    state.children[former][body] = nil
  end
  add_child(state, parent, body)
end

local function same_state(a, b)
  return a.solid == b.solid and a.self_collision == b.self_collision
    and table.concat(a.tags, "\0") == table.concat(b.tags, "\0")
end

function bodies.body_methods.set(body, options)
  native.set(body, options)
  local log = body.world.log
  local record, change = log.bodies[body.id], describe(body, { step = log.steps })
  local changes = record.changes or {}
  local latest = changes[#changes] or record
  if (latest.step or record.spawned) == log.steps then
    describe(body, latest) -- no step has seen it as it was
  elseif not same_state(latest, change) then
    changes[#changes + 1], record.changes = change, changes
  end
end

return bodies

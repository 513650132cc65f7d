---Spawning, changing and removing bodies, each entered in the log's record of them.
local BodyIndex = require "graze.log.body_index"
local check = require "graze.util.check"
local deformers = require "graze.world.deformers"
local native = require("graze.core").world
local regions = require "graze.world.regions"
local scenario = require "graze.scenario"
local selectors = require "graze.log.select"
local stamped = require "graze.recording.stamped"
local starts = require "graze.world.starts"
local turns = require "graze.world.turns"
local unfinished = require "graze.world.unfinished"

local bodies = { world_methods = {}, body_methods = {} }

local function describe(body, record)
  record.tags, record.solid = body.tags, body.solid or nil
  local parent = body.parent
  record.self_collision, record.parent = body.self_collision or nil, parent and parent.id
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
  local motion = type(options) == "table" and options.motion
  if motion then
    turns.check_start(motion, options.rotation)
  end
  local join = motion and stamped.prepare(world, motion)
  local body, log = native.spawn(world, options), state.log
  local record = { name = body.name, spawned = log.steps, frame = not body.mesh or nil }
  log.bodies[body.id] = describe(body, record)
  BodyIndex.of(log.bodies) -- now, so that no later query has all of a crowd to index
  if options then
    add_child(state, options.parent, body)
    record_asset(log, options.mesh)
    record_asset(log, options.motion)
    deformers.watch(body, options.deformer)
    if options.self_collision then
      regions.name_shells(body, 2)
    end
  end
  if motion then
    unfinished.move(body, motion)
    starts.note(log, body, motion)
  end
  if join then
    join(body)
  end
  return body
end

function bodies.world_methods.body(world, name)
  local body = world:find(name)
  if not body then
    local hint = selectors.is_name(name) and selectors.suggest(world.log.bodies, name)
      or " (did you mean world:bodies?)"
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

function bodies.body_methods.set_motion(body, motion)
  native.check_body(body)
  if motion then
    turns.check_start(motion, select(2, body:pose()))
  end
  local join = motion and stamped.prepare(body.world, motion, body)
  native.set_motion(body, motion)
  stamped.release(body)
  starts.note(body.world.log, body, motion)
  unfinished.move(body, motion)
  if motion then
    record_asset(body.world.log, motion)
  end
  if join then
    join(body)
  end
end

local function same_state(a, b)
  return a.solid == b.solid and a.self_collision == b.self_collision and a.parent == b.parent
    and table.concat(a.tags, "\0") == table.concat(b.tags, "\0")
end

local function record_change(body)
  local log = body.world.log
  local record, change = log.bodies[body.id], describe(body, { step = log.steps })
  local changes = record.changes or {}
  local latest = changes[#changes] or record
  if (latest.step or record.spawned) == log.steps then
    describe(body, latest) -- no step has seen it as it was
  elseif not same_state(latest, change) then
    changes[#changes + 1], record.changes = change, changes
  end
  BodyIndex.of(log.bodies):note_change(body.id, change)
end

function bodies.body_methods.set_parent(body, parent)
  native.check_body(body)
  local state, former = native.state(body.world), body.parent
  native.set_parent(body, parent)
  if former then
    state.children[former][body] = nil
  end
  add_child(state, parent, body)
  record_change(body)
end

function bodies.body_methods.set(body, options)
  native.check_body(body)
  local name_regions
  if type(options) == "table" and options.regions ~= nil then
    local others = {}
    for key, value in pairs(options) do
      others[key] = value
    end
    others.regions = nil
    name_regions, options = regions.prepare(body, options.regions), others
  end
  native.set(body, options)
  if name_regions then
    name_regions()
  elseif body.self_collision then
    regions.name_shells(body, 2)
  end
  record_change(body)
end

return bodies

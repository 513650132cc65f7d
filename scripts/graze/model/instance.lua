---A model in a world: its bodies, and the calls that pose and animate them.
local check = require "graze.check"
local path = require "graze.path"
local replay = require "graze.model.replay"
local shapes = require "graze.model.shapes"
local source = require "graze.source"

---@class graze.Joint
---@field name string
---@field type "revolute"|"continuous"|"prismatic"
---@field lower number? degrees or a length
---@field upper number?
---@field mimics string? the joint that leads it
---@field body graze.Body the link that it moves
---@field value number as things stand now

---@class graze.Clip
---@field name string
---@field duration number seconds

---@class graze.Model
---@field name string
---@field root graze.Body a bare frame that carries all the parts
---@field parts table<integer|string, graze.Body> in order, and by their names in the file
---@field joints table<integer|string, graze.Joint> likewise
---@field clips table<integer|string, graze.Clip> likewise
---@field states table<string, table<string, number>> the SRDF's joint values, for set_joints
local Model = {}

local instance = {}

---Each lap has a corner that sweeps stop at, so laps must not be countless.
local SHORTEST_LAP = 0.001
local PLAY_OPTIONS = { speed = check.positive, loop = check.boolean }

---What users don't see of each model.
local internals = setmetatable({}, { __mode = "k" })

local function internals_of(model, method)
  local inner = internals[model]
  if not inner then
    check.fail("call it as model:%s(...), with a colon", method)
  elseif inner.root.removed then
    check.fail("the model %s has been removed", source.quote(inner.root.name))
  end
  return inner
end

---Puts a node where a rig starts it, and has it follow the rig from there.
local function drive(inner, node, rig)
  local body = inner.bodies[node]
  if not body.removed then
    local position, rotation = rig:pose(node.index)
    body:set_motion(nil)
    body:set_pose(source.ok(node.place, position, rotation), rotation)
    body:set_motion(rig:motion(node.index))
  end
end

local function drive_joints(inner, take, options)
  local playing = { rig = inner.plan:rig(take, options), since = inner.world.time }
  for _, joint in ipairs(take.joints) do
    drive(inner, joint.node, playing.rig)
    inner.driving[joint] = playing
  end
end

local function joint_value(inner, joint)
  local playing = inner.driving[joint]
  return playing and playing.rig:value(joint.slot, inner.world.time - playing.since) or joint.rest
end

local function check_lap(take, options, what)
  if options.loop and take.duration > 0 and take.duration / (options.speed or 1) < SHORTEST_LAP then
    check.fail("%s is too short to loop: a lap must take at least %g s", what, SHORTEST_LAP)
  end
end

---Sets some joints at once, as a jump. They stop following a replay; the others go on.
---@param values table<string, number> degrees or lengths
function Model:set_joints(values)
  local inner = internals_of(self, "set_joints")
  drive_joints(inner, replay.pose(inner.plan, values))
end

---Has the joints follow a CSV file from now on.
---@param csv string
---@param options graze.CsvOptions `angles` must be given
---@return number duration seconds
function Model:replay(csv, options)
  local inner = internals_of(self, "replay")
  local checks = { speed = check.positive }
  for name, checker in pairs(require("graze.csv").OPTIONS) do
    checks[name] = checker
  end
  options = check.options(options, "model:replay", checks)
  if #inner.plan.joints == 0 then
    check.fail("the model has no moving joints to replay: a URDF has joints, others have clips")
  elseif not options.angles then
    check.fail('model:replay needs angles = "degrees" or "radians"')
  end
  local assets <close> = source.watch()
  local take = replay.read(inner.plan, csv, options)
  check_lap(take, options, path.base(csv))
  drive_joints(inner, take, options)
  assets:record(inner.world)
  return take.duration / (options.speed or 1)
end

---A part stays rigid, and shares its tree, until a clip first changes its shape.
local function add_skins(inner, rig)
  for _, node in ipairs(inner.plan.nodes) do
    if node.shape and not inner.skins[node] then
      if shapes.deforms(node.shape) then
        inner.skins[node] = shapes.skin(node)
      elseif not rig:keeps_shape(node.index, inner.rest) then
        shapes.charge_skin(inner.plan, node)
        inner.skins[node] = shapes.skin(node)
      end
    end
  end
end

local function reshape(inner, node, rig)
  local body, old, new = inner.bodies[node], nil, inner.skins[node]:deformer(rig)
  for _, deformer in ipairs(body:deformers()) do -- the user may have taken it off
    old = deformer == inner.deformers[node] and deformer or old
  end
  body:replace_deformer(old, new)
  inner.deformers[node] = new
  body:apply_deformers()
end

local function start_take(inner, take, options)
  local rig = inner.plan:rig(take, options)
  add_skins(inner, rig)
  for _, node in ipairs(inner.plan.nodes) do
    drive(inner, node, rig)
    if inner.skins[node] and not inner.bodies[node].removed then
      reshape(inner, node, rig)
    end
  end
  inner.playing = { take = take, options = options, since = inner.world.time }
end

local function find_clip(model, clips, wanted)
  local names = {}
  wanted = wanted == nil and #clips == 1 and 1 or wanted
  for i, clip in ipairs(clips) do
    if wanted == clip.name or wanted == i or wanted == model.clips[i] then
      return clip
    end
    names[i] = clip.name
  end
  if #clips == 0 then
    check.fail("the model has no clips to play")
  end
  return check.one_of(names)(wanted, "the clip")
end

---Plays a clip from its start, in place of any other. The parts take its first pose at once.
---@param clip string|integer|graze.Clip? it may be left out if there is only one
---@param options { speed: number?, loop: boolean? }?
---@return number duration seconds, of one lap
function Model:play(clip, options)
  local inner = internals_of(self, "play")
  options = check.options(options, "model:play", PLAY_OPTIONS)
  local take = find_clip(self, inner.plan.clips, clip)
  check_lap(take, options, "the clip " .. source.quote(take.name))
  start_take(inner, take, options)
  return take.duration / (options.speed or 1)
end

---Ends any clip or replay, and leaves the parts as they are.
function Model:stop()
  local inner = internals_of(self, "stop")
  local playing = inner.playing
  if playing then
    local take, options = playing.take, playing.options
    local elapsed = (inner.world.time - playing.since) * (options.speed or 1)
    elapsed = options.loop and take.duration > 0 and elapsed % take.duration
      or math.min(elapsed, take.duration)
    local still = { curves = take.curves, start = (take.start or 0) + elapsed, duration = 0 }
    start_take(inner, still, {})
  end
  local values = {}
  for _, joint in ipairs(inner.plan.joints) do
    values[joint.name] = not joint.leader and joint_value(inner, joint) or nil
  end
  drive_joints(inner, replay.pose(inner.plan, values))
end

check.public(Model)

local MODEL = { __name = "graze.Model" }

function MODEL.__index(model, key)
  if Model[key] == nil then
    local names = check.sorted_keys(Model)
    check.fail_field("a model", key, table.move(check.sorted_keys(model), 1, 6, #names + 1, names))
  end
  return Model[key]
end

---A list that also finds its items by name.
local function named_list(items, describe)
  local list, by_name = {}, {}
  for i, item in ipairs(items) do
    list[i] = describe(item)
    by_name[item.name] = list[i]
  end
  return setmetatable(list, { __index = by_name })
end

local function describe_model(inner)
  local plan = inner.plan
  return {
    name = inner.root.name,
    root = inner.root,
    states = plan.states,
    parts = named_list(plan.nodes, function(node)
      return inner.bodies[node]
    end),
    clips = named_list(plan.clips, function(clip)
      return { name = clip.name, duration = clip.duration }
    end),
    joints = named_list(plan.joints, function(joint)
      return setmetatable({
        name = joint.name, type = joint.type, lower = joint.lower, upper = joint.upper,
        mimics = joint.leader and joint.leader.name, body = inner.bodies[joint.node],
      }, {
        __index = function(_, key)
          return key == "value" and joint_value(inner, joint) or nil
        end,
      })
    end),
  }
end

local function spawn_parts(inner, meshes, poses)
  local world, plan, options = inner.world, inner.plan, inner.plan.options
  for _, node in ipairs(plan.nodes) do
    local def = { name = inner.root.name .. "/" .. node.name, mesh = meshes[node],
      parent = inner.bodies[node.parent] or inner.root,
      position = poses[node].position, rotation = poses[node].rotation }
    if def.mesh then
      def.tags, def.color = options.tags, options.color
      def.solid, def.self_collision = options.solid, options.self_collision
    end
    inner.bodies[node] = world:spawn(def)
  end
  for _, pair in ipairs(plan.ignored) do
    if pair[1] ~= pair[2] and meshes[pair[1]] and meshes[pair[2]] then
      world:ignore(inner.bodies[pair[1]], inner.bodies[pair[2]])
    end
  end
end

---@param world graze.World
---@param plan graze.Blueprint
---@return graze.Model
function instance.spawn(world, plan)
  local options, rest = plan.options, plan:rig()
  local meshes, poses = shapes.meshes(plan, rest), shapes.poses(plan, rest)
  local name = options.name or path.base(plan.file):match("^[^.]+") or "model"
  local root = world:spawn { name = name, parent = options.parent, position = options.position,
    rotation = options.rotation }
  local inner = { world = world, plan = plan, rest = rest, root = root,
    bodies = {}, skins = {}, deformers = {}, driving = {} }
  local spawned, problem = pcall(spawn_parts, inner, meshes, poses)
  if not spawned then
    world:remove(root)
    error(problem, 0)
  end
  local model = setmetatable(describe_model(inner), MODEL)
  internals[model] = inner
  return model
end

return instance

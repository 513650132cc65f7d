---A model in a world: its bodies, and the calls that pose and animate them.
local check = require "graze.util.check"
local clips = require "graze.model.clips"
local enclosure_of = require("graze.rig").enclosure
local history = require "graze.model.history"
local kinematics = require "graze.model.kinematics"
local native = require("graze.core").world
local path = require "graze.util.path"
local regions = require "graze.world.regions"
local schedule = require "graze.world.schedule"
local shapes = require "graze.model.shapes"
local source = require "graze.scenario.source"
local starts = require "graze.world.starts"
local unfinished = require "graze.world.unfinished"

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

---Each repeat of a looping clip is a breakpoint for sweeps, so a step must hold a bounded number.
local SHORTEST_LAP = 0.001
local PLAY_OPTIONS = { speed = check.positive, loop = check.boolean, optional = check.boolean }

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
    source.ok(node.place, position, rotation)
    native.mark_bone(body, false)
    body:set_motion(nil)
    body:set_pose(position, rotation, { jump = true })
    body:set_motion(rig:motion(node.index))
    starts.note(inner.world.log, body, nil) -- it is there already
    native.mark_bone(body, inner.bones[node])
  end
end

local function drive_joints(inner, take, options)
  local playing = { rig = inner.plan:rig(take, options), since = inner.world.time, take = take }
  history.note(inner)
  for _, joint in ipairs(take.joints) do
    kinematics.apply_offset(inner, joint, playing.rig)
    drive(inner, joint.node, playing.rig)
    inner.driving[joint] = playing
  end
end

---What a joint follows now.
---@return graze.Take?
function instance.take_of(inner, joint)
  return inner.driving[joint] and inner.driving[joint].take
end

local function check_lap(take, options, what)
  if options.loop and take.duration > 0 and take.duration / (options.speed or 1) < SHORTEST_LAP then
    check.fail("%s is too short to loop: a lap must take at least %g s", what, SHORTEST_LAP)
  end
end

---Raises if there are no values, and says why if they were to come from model:solve.
---@param values any
---@param reason any
function instance.refuse_no_values(values, reason)
  if values == nil then
    check.fail("there are no joint values to move to%s", type(reason) == "string" and ": " .. reason
      or " (did model:solve find none, or is a state misspelt?)")
  end
end

---What checks poses and paths, which a link that has only a <visual> would pass unseen.
local function checker_of(model, method)
  local inner = internals_of(model, method)
  if inner.visual_only and not inner.visual_only.removed then
    check.fail("model:%s cannot decide: the link %s has a <visual> but no <collision>; import it "
      .. 'with visual_only = "use" or "skip"', method, source.quote(inner.visual_only.name))
  end
  return inner.kinematics
end

instance.drive_joints = drive_joints
instance.check_lap = check_lap

---Sets some joints at once. They stop following a replay; the others go on. If the step before set
---joints too, the next one sweeps these in joint space; otherwise they jump.
---@param values table<string, number> degrees or lengths
---@param options { jump: boolean? }?
function Model:set_joints(values, options)
  local inner = internals[self]
  if values == nil and inner then
    instance.refuse_no_values(values, options)
  elseif not (inner and kinematics.set(inner, values, options)) then
    internals_of(self, "set_joints") -- which says why
  end
end

---Tests many poses at once, under the rules, and changes nothing.
---@param names string[] the joints that move; all else holds still
---@param values graze.Rows a row for each pose
---@return (graze.Hit|false)[]
function Model:check_poses(names, values)
  return checker_of(self, "check_poses"):check_poses(names, values)
end

---Likewise for straight paths in joint space, which are swept.
---@param names string[]
---@param values graze.Rows two rows for each path: its start and its end
---@param options { first: boolean? }? whether to find each path's first touch
---@return (graze.Hit|false)[]
function Model:check_paths(names, values, options)
  return checker_of(self, "check_paths"):check_paths(names, values, options)
end

---Gives some joints calibration errors, which are added to whatever drives them. They jump.
---@param offsets table<string, number> degrees or lengths
function Model:set_offsets(offsets)
  kinematics.set_offsets(internals_of(self, "set_offsets"), offsets)
end

---Has the joints follow a recording, or a ROS trajectory, from now on.
---@param file string
---@param options graze.ReplayOptions?
---@return number duration seconds
function Model:replay(file, options)
  return require("graze.recording.replay")(internals_of(self, "replay"), file, options)
end

---Has the joints pass through waypoints, from now on.
---@param points graze.Waypoint[]
---@param options { interpolate: "spline"|"linear"?, jump: boolean?, optional: boolean? }?
---@return number duration seconds
function Model:follow(points, options)
  return require("graze.model.moves").follow(internals_of(self, "follow"), points, options)
end

---Moves some joints from where they are, eased; by default as fast as their limits let them.
---@param values table<string, number>? degrees or lengths; nil from model:solve is an error
---@param options { duration: number?, speed: number?, optional: boolean? }?
---@return number duration seconds
function Model:move_joints(values, options)
  return require("graze.model.moves").move_joints(internals_of(self, "move_joints"), values,
    options)
end

---Moves a body that the model carries in straight lines, through one world pose or several.
---@param body graze.Body|string
---@param poses graze.Target|graze.Target[]
---@param options { speed: number?, blend: number?, optional: boolean? }?
---@return number duration seconds
function Model:move_tool(body, poses, options)
  return require("graze.model.move_tool")(internals_of(self, "move_tool"), body, poses, options)
end

---The values of the joints that put a body at a world pose, within their limits. Nothing moves.
---@param body graze.Body|string
---@param pose graze.Target
---@param options { near: table<string, number>? }? the present values unless given
---@return table<string, number>? values
---@return string? reason
function Model:solve(body, pose, options)
  return require("graze.model.inverse").solve(internals_of(self, "solve"), body, pose, options)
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
  local former, script = inner.playing, schedule.running_script()
  local playback = take.name and {
    what = "the clip " .. source.quote(take.name), call = "model:play",
    duration = take.duration / (options.speed or 1), optional = options.loop or options.optional,
    goes_on = function() return not inner.root.removed end,
  }
  inner.playing = { take = take, options = options, since = inner.world.time, playback = playback,
    script = playback and take.duration > 0 and script }
  unfinished.play(inner.world, inner, playback)
  if playback and script and former and former.script == script
    and former.since == inner.world.time then
    unfinished.skip(inner.world, former.playback)
  end
end

local function describe_clip(take)
  return { name = take.name, duration = take.duration }
end

---Plays a clip, or a list of them together, from the start and in place of any other. The parts
---take the first pose at once.
---@param clip string|integer|graze.Clip|(string|integer|graze.Clip)[]? nil if there is only one
---@param options { speed: number?, loop: boolean?, optional: boolean? }?
---@return number duration seconds, of one lap
function Model:play(clip, options)
  local inner = internals_of(self, "play")
  options = check.options(options, "model:play", PLAY_OPTIONS)
  local take = clips.find(self, inner.plan, clip)
  check_lap(take, options, "the clip " .. source.quote(take.name))
  start_take(inner, take, options)
  return take.duration / (options.speed or 1)
end

---Adds the clips of another glTF or Collada file, whose nodes are matched by name.
---@param file string
---@return graze.Clip[] added
function Model:add_clips(file)
  local inner, added = internals_of(self, "add_clips"), {}
  local assets <close> = source.watch()
  file = require("graze.scenario").resolve(check.string(file, "the path"))
  clips.adopt(inner.plan, require("graze.model").read(file, { up = inner.plan.options.up }))
  assets:record(inner.world)
  for i = #self.clips + 1, #inner.plan.clips do
    local clip = describe_clip(inner.plan.clips[i])
    added[#added + 1], self.clips[i], getmetatable(self.clips).__index[clip.name] = clip, clip, clip
  end
  return added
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
    values[joint.name] = not joint.leader and inner.driving[joint]
      and kinematics.value(inner, joint) or nil
  end
  kinematics.set(inner, values, { jump = true })
end

check.public(Model)

local FIELDS = { "clips", "joints", "name", "parts", "root", "states" }

local MODEL = { __name = "graze.Model", __index = Model }

setmetatable(Model, {
  __index = function(_, key)
    local names = check.sorted_keys(Model)
    check.fail_field("a model", key, table.move(FIELDS, 1, #FIELDS, #names + 1, names))
  end,
})

---A list that also finds its items by name.
local function named_list(items, describe)
  local list, by_name = {}, {}
  for i, item in ipairs(items) do
    list[i] = describe(item)
    by_name[item.name] = list[i]
  end
  return setmetatable(list, { __index = by_name })
end

---A misspelt part would be nil, which as a parent or at the end of a selector goes unnoticed. A
---name that differs only in its number is no misspelling: a loop may count up until it finds none.
local function refuse_near_misses(parts, nodes)
  local function unnumbered(name)
    return (name:gsub("[._]?%d+", ""))
  end
  setmetatable(getmetatable(parts).__index, {
    __index = function(_, key)
      local names = {}
      for i, node in ipairs(type(key) == "string" and nodes or {}) do
        if unnumbered(node.name) == unnumbered(key) then
          return nil
        end
        names[i] = node.name
      end
      local hint = names[1] and check.suggest(key, names) or ""
      return hint ~= "" and check.fail("the model has no part %s%s", source.quote(key), hint) or nil
    end,
  })
  return parts
end

local function describe_model(inner)
  local plan = inner.plan
  return {
    name = inner.root.name,
    root = inner.root,
    states = plan.states,
    parts = refuse_near_misses(named_list(plan.nodes, function(node)
      return inner.bodies[node]
    end), plan.nodes),
    clips = named_list(plan.clips, describe_clip),
    joints = named_list(plan.joints, function(joint)
      return setmetatable({
        name = joint.name, type = joint.type, lower = joint.lower, upper = joint.upper,
        mimics = joint.leader and joint.leader.name, body = inner.bodies[joint.node],
      }, {
        __index = function(_, key)
          return key == "value" and kinematics.value(inner, joint) or nil
        end,
      })
    end),
  }
end

---@param nodes graze.Node|graze.Node[]
local function shaped_bodies(inner, meshes, nodes)
  local found = {}
  for _, node in ipairs(nodes[1] and nodes or { nodes }) do
    found[#found + 1] = meshes[node] and inner.bodies[node]
  end
  return found
end

local function name_bones(body, node)
  local names = { [0] = node.name }
  for i, joint in ipairs(node.shape.joints) do
    names[i] = joint.name
  end
  regions.name(body, shapes.skin(node):regions(), names)
end

local function spawn_parts(inner, meshes, poses)
  local world, plan, options = inner.world, inner.plan, inner.plan.options
  for _, node in ipairs(plan.nodes) do
    local def = { name = inner.root.name .. "/" .. node.name, mesh = meshes[node],
      parent = inner.bodies[node.parent] or inner.root,
      position = poses[node].position, rotation = poses[node].rotation }
    if def.mesh then
      def.tags, def.color = options.tags, options.color or node.color
      def.self_collision = options.self_collision
      if not options.solid or enclosure_of(def.mesh).open_shells > 0 then
        def.solid = options.solid -- a flat part has nothing to fill
      end
    end
    inner.bodies[node] = world:spawn(def)
    if def.mesh and node.shape.joints then
      name_bones(inner.bodies[node], node)
    end
    native.mark_bone(inner.bodies[node], inner.bones[node])
    if def.mesh and shapes.is_hidden(node, inner.rest) then
      shapes.charge_skin(plan, node)
      inner.skins[node] = shapes.skin(node)
      reshape(inner, node, inner.rest)
    end
    world.log.bodies[inner.bodies[node].id].visual_only = node.visual_only or nil
    inner.visual_only = inner.visual_only or node.visual_only and inner.bodies[node]
  end
  for _, pair in ipairs(plan.ignored) do
    local a, b = shaped_bodies(inner, meshes, pair[1]), shaped_bodies(inner, meshes, pair[2])
    if pair[1] ~= pair[2] and a[1] and b[1] then
      world:ignore(a, b)
    end
  end
  inner.kinematics = kinematics.new(inner)
  history.begin(inner)
end

---A file's name up to its first dot, less what would make it a tag, a glob or a carrier.
local function default_name(file)
  local stem = path.base(file):match("^[^.]+") or "model"
  return (stem:gsub("^#", "_"):gsub("^under:", "under_"):gsub("%*", "_"))
end

---@param world graze.World
---@param plan graze.Blueprint
---@return graze.Model
function instance.spawn(world, plan)
  local options, rest = plan.options, plan:rig()
  local meshes, poses = shapes.meshes(plan, rest), shapes.poses(plan, rest)
  local name = options.name or default_name(plan.file)
  local root = world:spawn { name = name, parent = options.parent, position = options.position,
    rotation = options.rotation }
  local inner = { world = world, plan = plan, rest = rest, root = root,
    bodies = {}, skins = {}, deformers = {}, driving = {}, bones = shapes.bones(plan) }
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

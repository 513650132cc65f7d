---graze.core, with each public function refusing surplus arguments. Lua can count the parameters
---of a function written in Lua, but not of one in C, so those are listed. Methods count `self`.
local core = require "graze.core"
local system = require "graze.system"

local FUNCTIONS = {
  euler = 3, axis_angle = 2, compose = 2, rotate = 2, sin = 1, cos = 1, atan2 = 2, grid = 1,
  tree = 1, query = 5,
}

local MESH = {
  new = 1, box = 4, sphere = 2, cylinder = 3, capsule = 3, cone = 3, torus = 3, sheet = 3,
  lathe = 2, extrude = 3, merge = 1,
}

local MOTION = { linear = 1, spin = 1, oscillate = 1, move_to = 1, keyframes = 1, sequence = 1 }

local CONTACT = { triangles = 2, segments = 2, rest_point = 2, impact_pose = 2 }

local METHODS = {
  World = { find = 2, contacts = 2, raycast = 4, stats = 1, set_poses = 4 },
  Body = {
    pose = 1, world_pose = 1, set_pose = 4, to_local = 2, to_world = 2, bounds = 1,
    vertices = 2, world_vertices = 2, tree = 1, intersects = 2, contact = 2, distance = 2,
    depth = 2, contains = 2, set_vertices = 4, deformers = 1, apply_deformers = 1, last_refit = 1,
  },
  Contact = CONTACT,
  Event = CONTACT,
  Mesh = { bounds = 1, vertices = 2, triangles = 2 },
  Motion = { evaluate = 3 },
  Tree = { root = 1, stats = 1, validate = 1, refit = 4 },
  Grid = { insert = 4, move = 4, remove = 2, cells = 2, neighbours = 2, pairs = 1 },
}

local function limit(functions, counts)
  for name, most in pairs(counts) do
    functions[name] = functions[name] and system.wrap(functions[name], name, most)
  end
end

limit(core, FUNCTIONS)
limit(core.mesh, MESH)
limit(core.motion, MOTION)
for class, counts in pairs(METHODS) do
  limit(debug.getregistry()["graze." .. class].__members, counts)
end

return core

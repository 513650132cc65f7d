-- An arm among obstacles, and random poses and paths for it.
local graze = require "graze"

local arm = {}

-- A floor, a shelf of six boards, a post, and two plates 5 mm thick: sizes, and then centres.
local BOXES = {
  floor = { 3, 3, 0.1, 0, 0, -0.051 },
  ["shelf/back"] = { 0.02, 0.9, 1.1, 0.985, 0, 0.55 },
  ["shelf/left"] = { 0.35, 0.02, 1.1, 0.8, 0.44, 0.55 },
  ["shelf/right"] = { 0.35, 0.02, 1.1, 0.8, -0.44, 0.55 },
  ["shelf/low"] = { 0.35, 0.86, 0.02, 0.8, 0, 0.3 },
  ["shelf/middle"] = { 0.35, 0.86, 0.02, 0.8, 0, 0.65 },
  ["shelf/top"] = { 0.35, 0.86, 0.02, 0.8, 0, 1 },
  post = { 0.08, 0.08, 1.4, -0.35, 0.55, 0.7 },
  ["plate/upright"] = { 0.5, 0.005, 0.5, 0, -0.68, 0.5 },
  ["plate/level"] = { 0.4, 0.4, 0.005, -0.66, -0.1, 0.75 },
}

local ARMS = {
  panda = function(world)
    local folder = os.getenv "GRAZE_TEST_DATA" .. "/panda/"
    return world:import(folder .. "urdf/panda.urdf", { srdf = folder .. "panda.srdf" })
  end,
  -- Its links are boxes and cylinders. The peer takes meshes, so they are given their facets.
  sample = function(world)
    return world:import("scenes/assets/arm/urdf/arm.urdf", { segments = 32 })
  end,
}

local function spawn_box(world, name)
  local box = BOXES[name]
  world:spawn { name = name, mesh = graze.mesh.box(table.unpack(box, 1, 3)),
    position = { table.unpack(box, 4) } }
end

-- One closed surface: a box whose top is pushed in, which leaves walls and a bottom of 1 cm.
local function bin(x, y, z)
  local vertices, triangles = {}, {}
  for ring, shape in ipairs { { 0, 0 }, { 0, z }, { 0.01, z }, { 0.01, 0.01 } } do
    for corner, signs in ipairs { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } } do
      table.insert(vertices,
        { signs[1] * (x / 2 - shape[1]), signs[2] * (y / 2 - shape[1]), shape[2] })
      local here, next = 4 * ring - 4 + corner, 4 * ring - 3 + corner % 4
      if ring < 4 then
        table.insert(triangles, { here, next, next + 4 })
        table.insert(triangles, { here, next + 4, here + 4 })
      end
    end
  end
  table.move({ { 1, 3, 2 }, { 1, 4, 3 }, { 13, 14, 15 }, { 13, 15, 16 } }, 1, 4, 25, triangles)
  return graze.mesh.new { vertices = vertices, triangles = triangles }
end

local CELLS = {
  boxes = function(world)
    local names = {}
    for name in pairs(BOXES) do
      table.insert(names, name)
    end
    table.sort(names)
    for _, name in ipairs(names) do
      spawn_box(world, name)
    end
  end,
  -- None is convex: a bin, a workpiece of 2,304 triangles, and a ring that the arm stands in.
  meshes = function(world)
    spawn_box(world, "floor")
    world:spawn { name = "bin", mesh = bin(0.4, 0.6, 0.3), position = { 0.55, 0, 0.1 } }
    world:spawn { name = "workpiece", position = { -0.2, 0.6, 0.5 },
      mesh = graze.mesh.load("scenes/assets/knot.obj"), scale = 0.08 }
    world:spawn { name = "rail", position = { 0, 0, 0.6 },
      mesh = graze.mesh.torus(0.85, 0.03, { segments = 48 }) }
  end,
}

-- Gives the model, and its joints that turn.
function arm.fill(world, kind, cell)
  local model, joints = ARMS[kind](world), {}
  CELLS[cell](world)
  for _, joint in ipairs(model.joints) do
    joints[#joints + 1] = joint.type == "revolute" and joint or nil
  end
  return model, joints
end

local function between(low, high)
  return low + (high - low) * math.random()
end

-- A flat list of rows, anywhere within the limits.
function arm.poses(joints, count)
  local values = {}
  for _ = 1, count do
    for _, joint in ipairs(joints) do
      values[#values + 1] = between(joint.lower, joint.upper)
    end
  end
  return values
end

-- Two rows for each path, which turns each joint by up to `degrees`.
function arm.paths(joints, count, degrees)
  local values = {}
  for _ = 1, count do
    local start = arm.poses(joints, 1)
    table.move(start, 1, #start, #values + 1, values)
    for i, joint in ipairs(joints) do
      values[#values + 1] = between(math.max(joint.lower, start[i] - degrees),
        math.min(joint.upper, start[i] + degrees))
    end
  end
  return values
end

return arm

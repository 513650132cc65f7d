-- The Lua half of suites/arm.lua. It writes a cell of scenes/arm.lua, with its poses and paths, for
-- build/graze_arm to read (see arm/cell.cpp), and prints the microseconds that Lua's calls take.
-- Usage: graze lua arm.lua ARM CELL POSES PATHS FILE
local RuleIndex = require "graze.log.rules"
local graze = require "graze"

package.path = "tests/bench/?.lua;" .. package.path
local scene = require "scenes.arm"

local kind, cell, pose_count, path_count, file = ...
pose_count, path_count = tonumber(pose_count), tonumber(path_count)
local world = graze.world { threads = 1 }
local model, joints = scene.fill(world, kind, cell)
local names, columns = {}, {}
for i, joint in ipairs(joints) do
  names[i], columns[joint.body] = joint.name, i
end
math.randomseed(1)
local poses, paths = scene.poses(joints, pose_count), scene.paths(joints, path_count, math.deg(1))

local out <close> = assert(io.open(file, "w"))

local function write(...)
  for _, list in ipairs { ... } do
    for _, number in ipairs(list) do
      out:write(("%.17g "):format(number))
    end
  end
end

-- A joint's axis, from where a small turn takes its link.
local function axis_of(joint)
  local step = joint.upper > 1 and 1 or -1
  model:set_joints { [joint.name] = step }
  local ax, ay, az, aw = table.unpack((select(2, joint.body:pose())))
  model:set_joints { [joint.name] = 0 }
  local x, y, z, w = table.unpack((select(2, joint.body:pose())))
  local sine = graze.sin(step / 2)
  return { (w * ax - x * aw - y * az + z * ay) / sine, (w * ay - y * aw - z * ax + x * az) / sine,
    (w * az - z * aw - x * ay + y * ax) / sine }
end

world:step()
local rules = RuleIndex.of(world.log, { ignore = true })

local function ignores(a, b)
  return rules:between(rules:periods(a.id)[1], rules:periods(b.id)[1])[1] ~= nil
end

local bodies, places, ignored = world:bodies(), {}, {}
write { #joints, #bodies }
for i, body in ipairs(bodies) do
  places[body] = i - 1
  local axis = columns[body] and axis_of(joints[columns[body]]) or { 0, 0, 0 }
  local vertices = body.mesh and body:vertices() or {}
  local corners = body.mesh and body.mesh:triangles() or {}
  for k, corner in ipairs(corners) do
    corners[k] = corner - 1
  end
  write({ places[body.parent] or -1, (columns[body] or 0) - 1 }, body:pose())
  write(axis, { #vertices // 3 }, vertices, { #corners }, corners)
  for k = 1, i - 1 do
    if ignores(bodies[k], body) then
      table.move({ k - 1, i - 1 }, 1, 2, #ignored + 1, ignored)
    end
  end
end
write({ #ignored // 2 }, ignored, { #poses }, poses, { #paths }, paths)

local function least_time(count, work)
  local least = math.huge
  for _ = 1, 5 do
    local start = os.clock()
    work()
    least = math.min(least, os.clock() - start)
  end
  return least * 1e6 / count
end

local tables = {}
for row = 1, 100 do
  tables[row] = {}
  for i, name in ipairs(names) do
    tables[row][name] = poses[(row - 1) * #names + i]
  end
end

local function set_joints()
  for i = 1, pose_count do
    model:set_joints(tables[i % #tables + 1])
  end
end

print(('{"poses":%g,"paths":%g,"set_joints":%g}'):format(
  least_time(pose_count, function() model:check_poses(names, poses) end),
  least_time(path_count, function() model:check_paths(names, paths) end),
  least_time(pose_count, set_joints)))

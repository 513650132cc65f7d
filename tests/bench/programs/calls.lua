-- The Lua half of suites/lua.lua: the calls of programs/calls.c, on the same scenes.
-- Usage: graze lua calls.lua UNITS. Prints the least CPU time of each, collection included, in
-- microseconds for one unit, and the bytes that a unit allocates.
local graze = require "graze"

local UNITS, PAIRS, PASSES = math.tointeger(...), 200, 5

local cube = graze.mesh.box(1, 1, 1)
local tree = graze.tree(cube)
local world, fixed, moved, carrier

local function make_world(pairs)
  world = graze.world { threads = 1, continuous = false }
  carrier = world:spawn {}
  for i = pairs - 1, 0, -1 do
    fixed = world:spawn { mesh = cube, position = { 3 * i, 0, 0 } }
    moved = world:spawn { mesh = cube, parent = carrier, position = { 3 * i + 0.7, 0.8, 0.9 } }
  end
end

local function step()
  world:step()
end

local function set_motions()
  local bodies = world:bodies()
  for i = 3, #bodies, 2 do
    local x = bodies[i]:pose()[1]
    bodies[i]:set_motion(function(t) return { x, 9, t } end)
  end
end

local function contacts()
  local total = 0
  for _, contact in ipairs(world:contacts()) do
    total = total + contact.count
  end
  return total
end

local function add_handler()
  world:on("stay", function(event) return event.count end)
end

local function toggle(round)
  carrier:set_pose { 0, 0, round % 2 * 9 }
  world:step()
end

local ORIGIN, ALONG_X, NO_TURN = { -2, 0.1, 0.2 }, { 1, 0, 0 }, { 0, 0, 0, 1 }
local POSE, ANY = { position = { 0.7, 0.8, 0.9 } }, { detail = "any" }

local CASES = {
  { "set_pose", 1, function(round) moved:set_pose({ 0.7, 0.8, round }, NO_TURN) end },
  { "world_pose", 1, function() moved:world_pose() end },
  { "intersects", 1, function() fixed:intersects(moved) end },
  { "raycast", 1, function() world:raycast(ORIGIN, ALONG_X) end },
  { "query", 1, function() graze.query(tree, nil, tree, POSE, ANY) end },
  { "step", 1, step },
  { "motion", PAIRS, step, set_motions },
  { "contacts", PAIRS, contacts },
  { "handler", PAIRS, step, add_handler },
  { "log", PAIRS, toggle },
}

local function measure(meter, pairs, call, prepare)
  make_world(pairs)
  local _ <close> = world
  if prepare then
    prepare()
  end
  call(0)
  collectgarbage()
  local start = meter()
  for round = 1, UNITS // pairs do
    call(round)
  end
  return (meter() - start) / UNITS
end

local function allocated()
  collectgarbage("stop")
  return collectgarbage("count") * 1024
end

for _, case in ipairs(CASES) do
  local least = math.huge
  for _ = 1, PASSES do
    least = math.min(least, measure(os.clock, table.unpack(case, 2)))
  end
  local bytes = measure(allocated, table.unpack(case, 2))
  collectgarbage("restart")
  print(('{"name":"%s","microseconds":%g,"bytes":%.0f}'):format(case[1], least * 1e6, bytes))
end

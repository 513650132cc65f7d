-- Small meshes and worlds, and checks of points and errors, for the specs of the Lua interface.
local assert = require "luassert"
local graze = require "graze"

local shapes = { cube = graze.mesh.box(1, 1, 1) }

-- One mesh of boxes, each given by two corners.
function shapes.boxes(...)
  local corners, unit, vertices, triangles = { ... }, shapes.cube:vertices(), {}, {}
  for box = 1, #corners, 2 do
    for _, index in ipairs(shapes.cube:triangles()) do
      triangles[#triangles + 1] = index + #vertices // 3
    end
    for i, coordinate in ipairs(unit) do
      vertices[#vertices + 1] = corners[coordinate < 0 and box or box + 1][(i - 1) % 3 + 1]
    end
  end
  return graze.mesh.new { vertices = vertices, triangles = triangles }
end

function shapes.triangle(a, b, c)
  return graze.mesh.new { vertices = { a, b, c }, triangles = { 1, 2, 3 } }
end

-- A unit cube on the X axis.
function shapes.add_cube(world, name, x, options)
  options = options or {}
  options.name, options.mesh, options.position = name, shapes.cube, { x, 0, 0 }
  return world:spawn(options)
end

function shapes.along_x(speed)
  return graze.motion.linear { velocity = { speed, 0, 0 } }
end

-- "mover" meets "wall" at 1 s, and has passed through it just after 3 s. It runs 4 s at 10 Hz.
function shapes.crossing(options)
  options = options or {}
  options.rate, options.duration = 10, 4
  local world = graze.world(options)
  local wall = shapes.add_cube(world, "wall", 0, { tags = { "fixed" } })
  return world, wall, shapes.add_cube(world, "mover", -2, { motion = shapes.along_x(1) })
end

-- Events as "enter a b 10".
function shapes.outline(events)
  local lines = {}
  for i, event in ipairs(events) do
    local a, b = event.a, event.b
    lines[i] = ("%s %s %s %d"):format(event.type, a.name or a, b.name or b, event.step)
  end
  return lines
end

function shapes.assert_near(expected, actual, tolerance)
  assert.equal(#expected, #actual)
  for i = 1, #expected do
    assert.near(expected[i], actual[i], tolerance or 1e-12)
  end
end

-- The call must raise an error that holds `message`, and that names a line within the call.
function shapes.assert_raises(message, call)
  local ran, problem = pcall(call)
  assert.is_false(ran, "no error, where this was expected: " .. message)
  assert.matches(message, problem, 1, true)
  local info = debug.getinfo(call, "S")
  local file, line = problem:match("^(.-):(%d+): ")
  assert.equal(info.source:sub(2), file, problem)
  assert.is_true(tonumber(line) >= info.linedefined and tonumber(line) <= info.lastlinedefined,
    problem)
end

return shapes

local graze = require "graze"

local BOX, SHEET = graze.mesh.box(1, 1, 1), graze.mesh.sheet(2, 2)

local function point(reach)
  return { math.random() * reach, math.random() * reach, math.random() * reach }
end

local function turn()
  return graze.euler(math.random(360), math.random(360), math.random(360))
end

---One of the things that can happen to a world between two queries.
local function disturb(world, bodies)
  local body, other = bodies[math.random(#bodies)], bodies[math.random(#bodies)]
  local choice = math.random(7)
  if choice <= 2 or body.removed or other.removed then
    bodies[#bodies + 1] = world:spawn { mesh = math.random(9) > 1 and BOX or nil,
      position = point(12), rotation = turn() }
  elseif choice == 3 then
    body:set_pose(point(12), turn())
  elseif choice == 4 and other.id < body.id then
    body:set_parent(other)
  elseif choice == 5 then
    world:remove(body)
  elseif choice == 6 then
    body:set_motion(graze.motion.linear { velocity = point(20) })
  else
    world:step()
  end
end

---The nearest hit, from a world of its own for each body.
local function brute_ray(world, origin, direction)
  local nearest
  for _, body in ipairs(world:bodies()) do
    if body.mesh then
      local alone <close> = graze.world { threads = 1 }
      local position, rotation = body:world_pose()
      alone:spawn { mesh = body.mesh, position = position, rotation = rotation }
      local hit = alone:raycast(origin, direction)
      nearest = hit and (not nearest or hit.distance < nearest[2]) and { body, hit.distance }
        or nearest
    end
  end
  return nearest
end

describe("world:raycast", function()
  it("finds the nearest body, however they come, move and go (seed 5)", function()
    math.randomseed(5)
    local world <close> = graze.world { threads = 1 }
    local bodies, hits = { world:spawn { mesh = BOX } }, 0
    for round = 1, 60 do
      for _ = 1, round % 20 == 1 and 60 or math.random(3) do
        disturb(world, bodies)
      end
      for _ = 1, math.random(6) do
        local target = world:bodies()[math.random(#world:bodies())]:world_pose()
        local origin = point(12)
        local direction = { target[1] - origin[1], target[2] - origin[2], target[3] - origin[3] }
        local hit = world:raycast(origin, direction)
        assert.same(brute_ray(world, origin, direction), hit and { hit.body, hit.distance })
        hits = hits + (hit and 1 or 0)
      end
    end
    assert.is_true(hits > 100)
  end)

  it("gives a tie to the body spawned first, and follows a deformed one", function()
    local world <close> = graze.world { threads = 1 }
    local gone = world:spawn { mesh = SHEET }
    local first = world:spawn { mesh = SHEET }
    world:remove(gone)
    world:run { to = 0.1 }
    local last = world:spawn { mesh = SHEET }
    for _ = 1, 10 do
      assert.equal(first, world:raycast({ 0, 0, 5 }, { 0, 0, -1 }).body)
    end
    last:set_vertices { 9, -1, 0, 11, -1, 0, 9, 1, 0, 11, 1, 0 }
    assert.equal(last, world:raycast({ 10, 0, 5 }, { 0, 0, -1 }).body)
  end)
end)

describe("world:distance", function()
  it("is the least of a:distance(b) over two selectors (seed 6)", function()
    math.randomseed(6)
    local world <close> = graze.world { threads = 1 }
    for i = 1, 40 do
      world:spawn { name = (i % 2 == 0 and "a" or "b") .. i, mesh = i > 2 and BOX or nil }
    end
    for round = 1, 20 do
      for _, body in ipairs(world:bodies()) do
        body:set_pose(point(round * 3), turn())
      end
      local expected = { math.huge }
      for _, a in ipairs(world:bodies("a*")) do
        for _, b in ipairs(world:bodies("b*")) do
          local distance, on_a, on_b = math.huge, nil, nil
          if a.mesh and b.mesh then
            distance, on_a, on_b = a:distance(b)
          end
          expected = distance < expected[1] and { distance, a, b, on_a, on_b } or expected
        end
      end
      assert.same(expected, { world:distance("a*", "b*") })
    end
  end)

  it("leaves out ignored pairs only within one group", function()
    local world <close> = graze.world()
    for i, x in ipairs { 0, 1.5, 5 } do
      world:spawn { name = "link" .. i, mesh = BOX, position = { x, 0, 0 } }
    end
    world:ignore("link1", "link2")
    assert.equal(0.5, (world:distance("link1", "link*")))
    local distance, a, b = world:distance("link*", "link*")
    assert.same({ 2.5, "link2", "link3" }, { distance, a.name, b.name })
  end)

  it("names what is wrong", function()
    local world <close> = graze.world()
    local box = world:spawn { name = "box", mesh = BOX }
    assert.error_matches(function() world:distance(box, box) end, "no pair to measure")
    assert.error_matches(function() world:distance(box, "bxo") end, 'did you mean "box"')
    assert.error_matches(function() world:distance(box) end, "b must be a body")
  end)
end)

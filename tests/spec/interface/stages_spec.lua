-- label: threads
local graze = require "graze"
local shapes = require "support.shapes"

local raises = shapes.assert_raises

describe("graze.grid", function()
  it("puts a box in the cells from floor(min / size) to floor(max / size)", function()
    local grid = graze.grid(2)
    grid:insert(7, { -0.5, 0, 2 }, { 4, 1.9, 2 })
    assert.same({ { -1, 0, 1 }, { 2, 0, 1 } }, { grid:cells(7) })
  end)

  it("pairs the ids that share a cell, as brute force does, while they move and leave", function()
    math.randomseed(11)
    local grid, ids = graze.grid(1), {}
    local function place(method, id)
      local low = { math.random() * 8 - 4, math.random() * 8 - 4, math.random() * 4 }
      grid[method](grid, id, low, { low[1] + math.random() * 2, low[2] + 1, low[3] })
    end
    for id = 1, 90 do
      place("insert", id)
    end
    for id = 1, 90 do
      if id % 3 == 0 then
        grid:remove(id)
      else
        place("move", id)
        ids[#ids + 1] = id
      end
    end
    local expected = {}
    for i, a in ipairs(ids) do
      local neighbours, first_a, last_a = {}, grid:cells(a)
      for j = i + 1, #ids do
        local shares, first_b, last_b = true, grid:cells(ids[j])
        for axis = 1, 3 do
          shares = shares and first_a[axis] <= last_b[axis] and first_b[axis] <= last_a[axis]
        end
        neighbours[#neighbours + 1] = shares and ids[j] or nil
        expected[#expected + 1] = shares and { a, ids[j] } or nil
      end
      assert.same(neighbours, grid:neighbours(a))
    end
    assert.is_true(#expected > 20)
    assert.same(expected, grid:pairs())
  end)

  it("refuses a repeated id, an unknown one and a bad box", function()
    local grid, zero = graze.grid(1), { 0, 0, 0 }
    grid:insert(41, zero, zero)
    raises("41", function() grid:insert(41, zero, zero) end)
    raises("42", function() grid:cells(42) end)
    raises("max[2] must be a finite number", function() grid:move(41, zero, { 0, 1 / 0, 0 }) end)
    raises("cell_size must be greater than 0", function() graze.grid(0) end)
  end)
end)

describe("graze.tree", function()
  it("has an AABB over OBBs, whose leaves hold each triangle once, inside their boxes", function()
    local mesh = graze.mesh.torus(2, 0.5, { segments = 16 })
    local tree, vertices, indices = graze.tree(mesh), mesh:vertices(), mesh:triangles()
    local seen, nodes, leaves = {}, 0, 0
    local function assert_holds(node, vertex)
      for i, axis in ipairs(node.axes) do
        local along = 0
        for k = 1, 3 do
          along = along + (vertices[3 * vertex - 3 + k] - node.center[k]) * axis[k]
        end
        assert(math.abs(along) <= node.half[i] + 1e-9)
      end
    end
    local function visit(node, depth)
      nodes, leaves = nodes + 1, leaves + (node.triangles and 1 or 0)
      assert.equal(depth == 1 and "aabb" or "obb", node.kind)
      assert.equal(node.triangles and 0 or 2, #node.children)
      for _, triangle in ipairs(node.triangles or {}) do
        seen[#seen + 1] = triangle
        for corner = 3 * triangle - 2, 3 * triangle do
          assert_holds(node, indices[corner])
        end
      end
      for _, child in ipairs(node.children) do
        visit(child, depth + 1)
      end
    end
    visit(tree:root(), 1)
    table.sort(seen)
    for i = 1, mesh.triangle_count do
      assert(seen[i] == i)
    end
    local stats = tree:stats()
    assert.same({ nodes, leaves, #seen }, { stats.nodes, stats.leaves, stats.triangles })
    assert.is_true(tree:validate())
  end)
end)

describe("graze.query", function()
  local ring, ball = graze.mesh.torus(1, 0.3, { segments = 10 }),
    graze.mesh.sphere(0.6, { segments = 8 })
  local tree_a, tree_b = graze.tree(ring), graze.tree(ball)
  local pose = { position = { 0.8, 0.1, 0.2 }, rotation = graze.euler(10, 20, 30) }

  local function lone_triangles(mesh)
    local trees, vertices, indices = {}, mesh:vertices { packed = true }, mesh:triangles()
    for i = 1, mesh.triangle_count do
      local triangle = { table.unpack(indices, 3 * i - 2, 3 * i) }
      trees[i] = graze.tree(graze.mesh.new { vertices = vertices, triangles = triangle })
    end
    return trees
  end

  it("lists the pairs that testing every pair finds, on any number of threads", function()
    local expected, lone_b = {}, lone_triangles(ball)
    for a, lone_a in ipairs(lone_triangles(ring)) do
      for b in ipairs(lone_b) do
        expected[#expected + 1] = graze.query(lone_a, nil, lone_b[b], pose).hit and { a, b } or nil
      end
    end
    assert.is_true(#expected > 10)
    for threads = 1, 2 do
      assert.same(expected, graze.query(tree_a, {}, tree_b, pose, { threads = threads }).triangles)
    end
    local packed = graze.query(tree_a, nil, tree_b, pose, { packed = true }).triangles
    assert.same({ 8 * #expected, expected[1] },
      { #packed, { table.unpack({ ("<I4I4"):unpack(packed) }, 1, 2) } })
  end)

  it("stops at the first pair for any, and at the roots when far apart", function()
    local any = graze.query(tree_a, nil, tree_b, pose, { detail = "any" })
    assert.same({ true, 1 }, { any.hit, #any.triangles })
    local apart = graze.query(tree_a, nil, tree_b, { position = { 9, 0, 0 } })
    assert.same({ hit = false, triangles = {}, box_tests = 1, triangle_tests = 0 }, apart)
  end)

  it("traces one task for each box test, with subtasks only under an overlap", function()
    local result = graze.query(tree_a, nil, tree_b, pose, { trace = true })
    local function count(tasks)
      local total = #tasks
      for _, task in ipairs(tasks) do
        assert(#task.tasks == 0 or task.overlap and (#task.tasks == 2 or #task.tasks == 4))
        total = total + count(task.tasks)
      end
      return total
    end
    assert.same({ 1, 1, 1 }, { #result.tasks, result.tasks[1].a, result.tasks[1].b })
    assert.equal(result.box_tests, count(result.tasks))
  end)

  it("refuses a mesh for a tree, and a point for a pose", function()
    raises("(did you mean graze.tree(mesh)?)", function() graze.query(ring, nil, tree_b) end)
    raises("pose_b has no option 1", function() graze.query(tree_a, nil, tree_b, { 1, 0, 0 }) end)
  end)
end)

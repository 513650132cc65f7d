local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"

local assert_near, assert_refused = shapes.assert_near, models.assert_refused

-- The corners of graze.mesh.sheet(2, 2), at a height.
local function corners(z)
  return { -1, -1, z, 1, -1, z, -1, 1, z, 1, 1, z }
end

local function obj(points, faces)
  return ("v %.17g %.17g %.17g\n"):rep(#points // 3):format(table.unpack(points))
    .. (faces or "f 1 2 4 3\n")
end

local function pc2(spacing, heights)
  local bytes = ("<c12i4i4ffi4"):pack("POINTCACHE2", 1, 4, 1, spacing, #heights)
  for _, z in ipairs(heights) do
    bytes = bytes .. ("<" .. ("f"):rep(12)):pack(table.unpack(corners(z)))
  end
  return bytes
end

local function frames(contents, pattern, options)
  local folder <close> = shell.folder(contents)
  return graze.deform.frames(folder:file(pattern), options or { fps = 10 })
end

local HOP = { ["c_8.obj"] = obj(corners(0)), ["c_9.obj"] = obj(corners(4)),
  ["c_10.obj"] = obj(corners(1)), ["c_9.mtl"] = "", ["c_old.obj"] = "" }

local function cloth_in(world, deformer, options)
  options = options or {}
  options.name, options.mesh = "cloth", options.mesh or graze.mesh.sheet(2, 2)
  options.deformer = deformer
  return world:spawn(options)
end

local function heights(deformer, times, options)
  local world, found = graze.world { rate = 40 }, {}
  local cloth = cloth_in(world, deformer, options)
  for i, time in ipairs(times) do
    world:run { to = time }
    found[i] = cloth:bounds()[3]
  end
  return found
end

describe("graze.deform.frames", function()
  it("plays numbered meshes in straight lines, and holds the last or loops", function()
    local times = { 0.025, 0.1, 0.15, 0.25 }
    for _, pattern in ipairs { "c_*.obj", "c_%d.obj", "c_#.obj" } do
      assert_near({ 1, 4, 2.5, 1 }, heights(frames(HOP, pattern), times))
    end
    assert_near({ 1, 4, 2.5, 2 }, heights(frames(HOP, "c_*.obj", { fps = 10, loop = true }), times))
    assert_near({ 8 }, heights(frames(HOP, "c_*.obj"), { 0.1 }, { scale = 2 }))
  end)

  it("plays a PC2 cache at its own sampling, turned and scaled as a mesh is", function()
    local cache = { ["c.PC2"] = pc2(0.1, { 0, 4, 1 }) }
    assert_near({ 4, 2.5 }, heights(frames(cache, "c.PC2", { fps = 1 }), { 0.1, 0.15 }))
    local options = { fps = 1, up = "y", scale = { 1, 2, 1 } }
    for _, deformer in ipairs { frames(cache, "c.PC2", options), frames(HOP, "c_*.obj",
      { fps = 10, up = "y", scale = options.scale }) } do
      local world = graze.world { rate = 10 }
      local cloth = cloth_in(world, deformer)
      world:run { to = 0.1 }
      assert_near({ -1, -8, -1, 1, -8, -1, -1, -8, 1, 1, -8, 1 }, cloth:vertices())
    end
  end)

  it("meets what it passes between two steps, at the same times at any rate", function()
    for _, rate in ipairs { 1, 7, 240 } do
      local world = graze.world { rate = rate, duration = 1 }
      cloth_in(world, frames(HOP, "c_*.obj"))
      world:spawn { name = "bar", mesh = graze.mesh.box(0.5, 0.5, 0.5), position = { 0, 0, 3.25 } }
      local times = {}
      for i, event in ipairs(world:run().events) do
        times[i] = event.impact_time or event.parting_time
      end
      assert_near({ 0.075, 0.0875, 0.1 + 0.05 / 3, 0.1 + 0.1 / 3 }, times, 1e-5)
    end
  end)

  it("jumps from its last frame to its first, and meets nothing on the way", function()
    local world = graze.world { rate = 3, duration = 1 }
    local cloth = { -1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0 }
    local around = {}
    for i, place in ipairs { { 0, 0 }, { 5, 0 }, { 5, 4 }, { 0, 4 } } do
      local points = {}
      for k = 1, 12, 3 do
        points[k], points[k + 1], points[k + 2] = cloth[k] + place[1], cloth[k + 1], place[2]
      end
      around[("c%02d.obj"):format(i)] = obj(points)
    end
    cloth_in(world, frames(around, "c##.obj", { fps = 10, loop = true }))
    world:spawn { mesh = graze.mesh.box(0.5, 0.5, 0.5), position = { 0, 0, 2 } }
    assert.same({}, world:run().events)
  end)

  it("takes a polygon that is cut another way once it folds", function()
    local folded = { -1, -1, 0, 1, -1, 0, 0.9, -0.5, 0, 1, 1, 0 }
    local bent = { -1, -1, 0, -0.5, 0.5, 0, -1, 1, 0, 1, 1, 0 }
    for _, points in ipairs { folded, bent } do
      assert.is_userdata(frames({ ["1.obj"] = obj(corners(0)), ["2.obj"] = obj(points) }, "*.obj"))
    end
  end)

  it("enters its files in the log, and fails a run that cuts it short", function()
    local function run(options)
      local world = graze.world { rate = 10, duration = 0.1 }
      cloth_in(world, frames(HOP, "c_*.obj", options))
      return world:run()
    end
    assert_refused("the deformation in c_*.obj was cut short, and would end at 0.2 s", run)
    assert.matches('"c_10.obj":', run { fps = 10, optional = true }:lines()[1], 1, true)
  end)

  it("refuses frames that are missing or differ, by the file's name", function()
    local flat = obj(corners(0), "f 1 2 4\nf 1 4 3\n")
    for message, case in pairs {
      ["c_002.obj: this frame is missing"] = { ["c_003.obj"] = flat },
      ["c_002.obj: its triangles are not those of c_001.obj"] =
        { ["c_002.obj"] = obj(corners(0), "f 1 2 3\nf 2 4 3\n") },
      ["c_002.obj: it has 5 vertices, but c_001.obj has 4"] = { ["c_002.obj"] = flat .. "v 0 0 0" },
      ["c_002.obj:4: expected a number"] = { ["c_002.obj"] = flat:sub(1, 31) },
      ["c_001.obj: c_1.obj has the same number"] = { ["c_1.obj"] = flat },
      ["only one file has such a name"] = {},
    } do
      case["c_001.obj"] = flat
      assert_refused(message, frames, case, "c_*.obj")
    end
    assert_refused("c_####.obj: No such file", frames, HOP, "c_####.obj")
    assert_refused("mark the frame's number", frames, HOP, "c_8.obj")
    assert_refused("needs fps", frames, HOP, "c_*.obj", {})
  end)

  it("refuses a cache that is malformed", function()
    local whole = pc2(1, { 0, 1, 2 })
    for message, bytes in pairs {
      ["c.pc2: the file is cut off: its header counts 3 samples, but it holds 2.5"] =
        whole:sub(1, -25),
      ["more follows its samples"] = whole .. "x",
      ["not PC2"] = whole:sub(1, 20),
      ["3 samples 0 frames apart"] = pc2(0, { 0, 1, 2 }),
      ["is not finite"] = pc2(1, { 0, 1 / 0 }),
    } do
      assert_refused(message, frames, { ["c.pc2"] = bytes }, "c.pc2")
    end
  end)

  it("refuses a body of other vertices, another scale or another order", function()
    local world, hop = graze.world(), frames(HOP, "c_*.obj")
    assert_refused("has 4 vertices, but body 'cloth' has 8", cloth_in, world, hop,
      { mesh = graze.mesh.box(1, 1, 1) })
    assert_refused("edges 1e+03 times as long", cloth_in, world, hop,
      { mesh = graze.mesh.sheet(0.002, 0.002) })
    local sheet = graze.mesh.sheet(2, 2, { segments = 12 })
    local points, shuffled = sheet:vertices(), {}
    for i = 0, sheet.vertex_count - 1 do
      local from = 3 * (i * 71 % sheet.vertex_count)
      table.move(points, from + 1, from + 3, 3 * i + 1, shuffled)
    end
    assert_refused("its order of vertices", cloth_in, world,
      frames({ ["1.obj"] = obj(shuffled), ["2.obj"] = obj(shuffled) }, "*.obj"), { mesh = sheet })
  end)
end)

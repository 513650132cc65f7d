-- What is drawn, with no display.
local files = require "graze.util.files"
local flags = require "graze.cli.view_flags"
local graze = require "graze"
local images = require "support.images"
local picture = require "graze.view.picture"
local shell = require "support.shell"
local theme = require "graze.view.theme"
local viewer = require "graze.viewer"
local Player = require "graze.view.player"
local Ui = require "graze.view.ui"

local WIDTH, HEIGHT = 560, 320
local box = graze.mesh.box

describe("a picture #unsanitized", function()
  local ui, folder

  lazy_setup(function()
    ui, folder = Ui.new(assert(viewer.open(WIDTH, HEIGHT, false))), shell.folder()
  end)

  lazy_teardown(function()
    ui.window:close()
    folder:remove()
  end)

  -- Draws a step of the world that `fill` fills. Gives the image, and what the overlays found.
  local function draw(fill, overlays, step)
    local settings = flags.settings({ overlay = { "no-panels,no-ground", overlays } }, "scene")
    local player = Player.new(settings, function()
      local world = graze.world { duration = 1, cell_size = overlays == "grid" and 1 or nil }
      fill(world)
      return world
    end)
    assert(player:load(), player.load_problem)
    player:go_to(step or 0)
    player:pass(0, math.huge)
    assert.is_nil(player:problem())
    local found = picture.draw(ui, player, false)
    player.history:close()
    return images.read_png(folder:write("a.png", ui.window:png())), found
  end

  local function count(image, color, slack)
    return image:find(images.like(color, slack)).count
  end

  local function pair(size, offset)
    return function(world)
      world:spawn { mesh = box(size, size, size), position = { offset, 0, 0 }, color = "#00ff00" }
      world:spawn { mesh = graze.mesh.sphere(size / 2), color = "#0000ff",
        position = { offset + 1.5 * size, 0, 0 } }
    end
  end

  it("is alike for scenes of micrometres and of kilometres, far from the origin", function()
    local unit = draw(pair(1, 0))
    assert.is_true(unit:find(images.green).count > 2000)
    assert.is_true(unit:find(images.blue).count > 1000)
    assert.is_true(unit:difference(draw(pair(1e-6, 0)), 8) < 0.002)
    assert.is_true(unit:difference(draw(pair(1e4, 0)), 8) < 0.002)
    assert.is_true(unit:difference(draw(pair(1e-3, 1e7)), 8) < 0.002)
  end)

  it("hides what is behind, whatever the spawn order, and lights faces differently", function()
    for _, y in ipairs { 2, -2 } do
      local image = draw(function(world)
        world:spawn { mesh = box(1, 1, 1), position = { 0, y, 0 }, color = "#00ff00" }
        world:spawn { mesh = box(1, 1, 1), position = { 0, -y, 0 }, color = "#0000ff" }
        graze.view.camera { target = { 0, 0, 0 }, position = { 0, -9, 0 } }
      end)
      assert.is_true((y < 0 and images.green or images.blue)(image:at(WIDTH // 2, HEIGHT // 2)))
    end
    local shades, distinct = {}, 0
    draw(pair(1, 0)):find(function(red, green, blue)
      if images.green(red, green, blue) and not shades[green // 16] then
        shades[green // 16], distinct = true, distinct + 1
      end
    end)
    assert.is_true(distinct >= 3)
  end)

  -- Two balls that cross, wholly behind a wall.
  local function hidden_contact(world)
    local ball = graze.mesh.sphere(1, { segments = 16 })
    world:spawn { mesh = ball, position = { -0.7, 0, 0 } }
    world:spawn { mesh = ball, position = { 0.7, 0.2, 0.1 } }
    world:spawn { mesh = box(20, 0.1, 20), position = { 0, -3, 0 }, color = "#000000" }
    graze.view.camera { target = { 0, 0, 0 }, position = { 3, -7, 0 } }
  end

  it("shows a contact's triangles, segments and normal through the bodies", function()
    local function dim_yellow(red, green, blue)
      return red > 20 and math.abs(red - green) < 12 and red > 1.6 * blue
    end
    local marked, bare = draw(hidden_contact), draw(hidden_contact, "no-contacts")
    assert.is_true(count(marked, theme.segments, 40) > 20)
    assert.is_true(count(marked, theme.normals, 30) > 5)
    assert.is_true(marked:find(dim_yellow).count > 60)
    assert.equal(0, count(bare, theme.segments) + count(bare, theme.normals)
      + bare:find(dim_yellow).count + bare:find(images.orange).count)
    assert.is_true(draw(hidden_contact, "xray,no-contacts"):find(function(red, _, blue)
      return red > 1.5 * blue
    end).count > 200)
  end)

  it("draws a clearance line between the nearest points", function()
    local line = draw(function(world)
      world:spawn { name = "a", mesh = graze.mesh.sphere(0.5), position = { -1.5, 0, 0 } }
      world:spawn { name = "b", mesh = graze.mesh.sphere(0.5), position = { 1.5, 0, 0 } }
      world:clearance("a", "b", 3)
      graze.view.camera { target = { 0, 0, 0 }, position = { 0, -10, 0 }, fov = 2 * math.deg(
        math.atan(0.2)) } -- 80 pixels to a unit
    end):find(images.like(theme.near, 40), { 0, HEIGHT // 2 - 2, WIDTH, 4 })
    assert.near(160, line.width, 10)
    assert.near(WIDTH / 2, line.x, 4)
  end)

  it("shows a swallowed body, and one that passed through between two steps", function()
    local function bright_orange(red, green, blue)
      return images.orange(red, green, blue) and green > 0.47 * red and red > 120
    end
    local swallowed = draw(function(world)
      world:spawn { mesh = box(3, 3, 3) }
      world:spawn { mesh = graze.mesh.sphere(0.7) }
    end, "no-contacts")
    assert.near(WIDTH / 2, swallowed:find(bright_orange).x, 30)

    local ghost = draw(function(world)
      world:spawn { mesh = box(0.01, 2, 2) }
      world:spawn { mesh = box(1, 1, 1), position = { -50, 0, 0 },
        motion = graze.motion.linear { velocity = { 6000, 0, 0 } } }
      graze.view.camera { target = { 0, 0, 0 }, position = { 0, -10, 0 } }
    end, "no-contacts", 1):find(images.orange)
    assert.is_true(ghost.count > 300)
    assert.near(WIDTH / 2 - 25, ghost.x, 8)
  end)

  local function wavy(world)
    world:spawn {
      mesh = graze.mesh.capsule(0.3, 2, { segments = 24, rings = 40 }), color = "#00ff00",
      deformer = graze.deform.bend { axis = { 0, 0, 1 }, direction = { 1, 0, 0 },
        angle = function(t) return 150 * t end },
    }
    graze.view.camera { target = { 0, 0, 0 }, position = { 0, -8, 0 } }
  end

  it("deforms a body as it plays", function()
    local straight, bent = draw(wavy):find(images.green), draw(wavy, nil, 60):find(images.green)
    assert.is_true(bent.width > 1.5 * straight.width)
    assert.is_true(bent.height < straight.height)
  end)

  it("draws the cells that graze.grid gives", function()
    local boxes = {
      { { 0.8, 0.7, 0.3 }, { 1.2, 0.9, 0.7 } }, { { 1.8, 0.8, 0.3 }, { 2.2, 1.2, 0.7 } },
    }
    local grid, cells = graze.grid(1), 0
    local image, found = draw(function(world)
      for id, corners in ipairs(boxes) do
        local low, high = table.unpack(corners)
        world:spawn { mesh = box(high[1] - low[1], high[2] - low[2], high[3] - low[3]),
          position = { (low[1] + high[1]) / 2, (low[2] + high[2]) / 2, 0.5 } }
        grid:insert(id, low, high)
        local first, last = grid:cells(id)
        cells = cells + (last[1] - first[1] + 1) * (last[2] - first[2] + 1)
      end
    end, "grid")
    assert.same({ cells - 2, 1 }, { found.grid.first, found.grid.second })
    assert.is_true(count(image, theme.stages.grid[2], 60) > 30)
  end)

  it("draws a tree's root as an AABB, and OBBs below it", function()
    local function ring(world)
      world:spawn { mesh = graze.mesh.torus(2, 0.3), color = "#000080" }
    end
    local root, at_root = draw(ring, "tree=0")
    local below, at_three = draw(ring, "tree=3")
    assert.same({ 1, 0 }, { at_root.tree.first, at_root.tree.second })
    assert.equal(8, at_three.tree.first + at_three.tree.second)
    assert.is_true(at_three.tree.second > 0)
    local function oriented(image)
      return image:find(images.like(theme.stages.tree[2], 50), { 200, 0, 360, HEIGHT }).count
    end
    assert.equal(0, oriented(root))
    assert.is_true(oriented(below) > 50)
  end)

  it("draws the box pairs that graze.query visits, but not for an ignored pair", function()
    local ring, turned = graze.mesh.torus(1, 0.3), { position = { 1.5, 0, 0.2 } }
    local function rings(world)
      world:spawn { name = "a", mesh = ring }
      world:spawn { name = "b", mesh = ring, position = turned.position }
    end
    local tree = graze.tree(ring)
    local image, found = draw(rings, "tasks=3")
    assert.equal(graze.query(tree, {}, tree, turned, { trace = true }).box_tests,
      found.tasks.box_tests)
    assert.is_true(found.tasks.first > 0 and found.tasks.second > 0)
    assert.is_true(count(image, theme.stages.tasks[2], 30) > 50)
    assert.equal(0, select(2, draw(function(world)
      rings(world)
      world:ignore("a", "b")
    end, "tasks")).tasks.box_tests)
  end)

  it("draws a Snake's image, contour and energies", function()
    local image, found = draw(wavy, "snake", 30)
    assert.is_true(#found.snake.trace.iterations > 0)
    local square, plot = { 30, 80, 176, 176 }, { 250, 100, 250, 135 }
    assert.is_true(image:find(images.like(theme.palette[2]), square).count > 50)
    assert.is_true(image:find(images.like(theme.stages.snake[2], 40), square).count > 50)
    for name, color in pairs(theme.energies) do
      assert.is_true(image:find(images.like(color, 50), plot).count > 5, name)
    end
    assert.is_nil(select(2, draw(pair(1, 0), "snake")).snake.trace)
  end)

  it("draws a scenario's labels, lines and points, whatever the text", function()
    local image = draw(function()
      graze.view.camera { target = { 0, 0, 0 }, position = { 0, -10, 0 } }
      graze.view.line({ -1e9, 0, 1 }, { 1e9, 0, 1 }, { color = "#00ff00", width = 4 })
      graze.view.point({ 0, 0, 0 }, { color = "#0000ff", size = 20 })
      graze.view.label("WWW \xff\0\n 箱" .. ("é"):rep(9999), { -3, 0, -2 }, { color = "#ff00ff" })
      graze.view.label("", { 0, 0, 2 })
    end)
    assert.is_true(image:find(images.green).width > WIDTH - 8)
    local point = image:find(images.blue)
    assert.near(WIDTH / 2, point.x, 2)
    assert.near(20, point.width, 4)
    assert.is_true(image:find(images.magenta).count > 30)
  end)

  it("draws every overlay on bodies of no size and of the greatest", function()
    local _, found = draw(function(world)
      world:spawn { mesh = graze.mesh.new { vertices = { 0, 0, 0 }, triangles = { 1, 1, 1 } } }
      world:spawn { mesh = box(1e29, 1e29, 1), position = { 0, 0, -0.5 } }
      world:spawn { mesh = box(1e-200, 1e-200, 1e-200) }
      world:spawn { name = "frame" }
    end, "grid,tree,tasks,snake,timings")
    assert.equal(3, found.tasks.bodies)
  end)

  it("has panels of timings and of help, and the triangles' edges", function()
    local plain = draw(pair(1, 0))
    for _, overlay in ipairs { "timings", "help", "wire" } do
      assert.is_true(plain:difference(draw(pair(1, 0), overlay), 8) > 0.02, overlay)
    end
  end)
end)

describe("the viewer's colours", function()
  -- Viénot, Brettel and Mollon's simulations, on linear red, green and blue.
  local EYES = {
    typical = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
    protanopic = { { 0.1124, 0.8876, 0 }, { 0.1124, 0.8876, 0 }, { 0.004, -0.004, 1 } },
    deuteranopic = { { 0.2928, 0.7072, 0 }, { 0.2928, 0.7072, 0 }, { -0.0223, 0.0223, 1 } },
  }

  local function gap(eye, one, other)
    local function seen(color, row)
      local sum = 0
      for i = 1, 3 do
        sum = sum + row[i] * ((color >> 32 - 8 * i & 255) / 255) ^ 2.2
      end
      return math.max(sum, 0) ^ (1 / 2.2)
    end
    local squares = 0
    for _, row in ipairs(eye) do
      squares = squares + (seen(one, row) - seen(other, row)) ^ 2
    end
    return math.sqrt(squares)
  end

  it("stay apart for eyes that confuse red and green", function()
    local events, stages = theme.events, theme.stages
    local sets = {
      { events.enter, events.exit, events.near, events.clear },
      { theme.touching, theme.touched, theme.triangles, theme.segments, theme.normals },
      theme.axes, stages.grid, stages.tree, stages.tasks,
      { theme.energies.internal, theme.energies.image, theme.energies.total },
    }
    for _, body in ipairs(theme.palette) do
      table.insert(sets, { body, theme.touching, theme.touched })
    end
    for name, eye in pairs(EYES) do
      for _, set in ipairs(sets) do
        for i, one in ipairs(set) do
          for j = 1, i - 1 do
            assert.is_true(gap(eye, one, set[j]) > 0.2, ("%s: %08x %08x"):format(name, one, set[j]))
          end
        end
      end
    end
  end)
end)

describe("graze run with no display #unsanitized", function()
  local SCENE = [[
    local graze = require "graze"
    local world = graze.world { rate = 10, duration = 1 }
    world:spawn { name = "post", mesh = graze.mesh.box(1, 1, 1), color = "#0000ff" }
    world:spawn { name = "slider", mesh = graze.mesh.box(1, 1, 1), position = { -4, 0, 0 },
      color = "#00ff00", motion = graze.motion.linear { velocity = { 3.5, 0, 0 } } }
    world:at(0.8, function() assert(not graze.param("broken", false), "it broke") end)
    graze.param("broken", false)
    graze.view.camera { target = { -2, 0, 0 }, position = { -2, -9, 0 } }
    return world
  ]]
  local RUN = "env -u DISPLAY -u WAYLAND_DISPLAY graze run s.lua "

  it("writes a screenshot, and prints and logs what a plain run does", function()
    local folder <close> = shell.folder { ["s.lua"] = SCENE }
    local plain = folder:run(RUN .. "--log plain.jsonl --fail-on-contact")
    local shot = folder:run(RUN .. "--log shot.jsonl --fail-on-contact --screenshot a.png --at 0.2 "
      .. "--size 301x203 --overlay grid,tree=1 --overlay tasks,snake --focus slider")
    assert.same({ 1, plain.out, plain.err }, { shot.status, shot.out, shot.err })
    assert.equal(folder:read("plain.jsonl"), folder:read("shot.jsonl"))
    local image = images.read_png(folder:file("a.png"))
    assert.same({ 301, 203 }, { image.width, image.height })
    assert.near(150, image:find(images.green).x, 40)
  end)

  it("writes a sequence of frames", function()
    local folder <close> = shell.folder { ["s.lua"] = SCENE }
    assert.equal(0, folder:run(RUN .. "--frames out/a --at 0.2 --fps 2.5 --size 240x140 "
      .. "--overlay no-panels,no-contacts").status)
    assert.same({ "frame-00000.png", "frame-00001.png", "frame-00002.png" },
      files.list(folder:file("out/a")))
    local function frame(index)
      return images.read_png(folder:file(("out/a/frame-%05d.png"):format(index)))
    end
    assert.is_true(frame(1):find(images.green).x > frame(0):find(images.green).x + 10)
    assert.is_true(frame(2):find(images.orange).count > 10)
  end)

  it("pictures a script's error, and refuses a time or a name that the run lacks", function()
    local folder <close> = shell.folder { ["s.lua"] = SCENE }
    local broken = folder:run(RUN .. "--screenshot a.png --size 400x300 --set broken=true")
    assert.equal(2, broken.status)
    assert.matches("it broke", broken.err)
    assert.is_true(images.read_png(folder:file("a.png")):find(images.like(theme.error)).count > 50)
    for arguments, expected in pairs {
      ["--at 1.2"] = "after the run's end at 1 s", ["--focus slidr"] = 'did you mean "slider"',
    } do
      local result = folder:run(RUN .. "--screenshot b.png " .. arguments)
      assert.equal(2, result.status)
      assert.matches(expected, result.err, 1, true)
    end
    assert.is_nil(files.kind(folder:file("b.png")))
  end)
end)

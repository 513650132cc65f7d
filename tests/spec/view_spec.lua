-- graze.view, the viewer's flags, and the timeline: all that needs no OpenGL.
local flags = require "graze.cli.view_flags"
local graze = require "graze"
local shell = require "support.shell"
local viewer = require "graze.viewer"
local Player = require "graze.view.player"

local USES_VIEW = [[
local graze = require "graze"
local world = graze.world { duration = 1 }
local cube = world:spawn { mesh = graze.mesh.box(1, 1, 1) }
world:spawn { mesh = cube.mesh, position = { 2, 0, 0 },
  motion = graze.motion.linear { velocity = { -2, 0, 0 } } }
if os.getenv("DRAW") then
  graze.view.camera { target = cube, position = { 4, 4, 4 }, fov = 50 }
  graze.view.on_key("space", function() error("no key is pressed") end)
  world:on("step", function(event)
    graze.view.label(event.step, cube, { color = "red", duration = 0.5 })
    graze.view.line({ 0, 0, 0 }, cube, { width = 3 })
    graze.view.point({ 1, 2, 3 }, { size = 4, color = { 1, 0, 0, 0.5 } })
    graze.view.pause()
  end)
end
world:at(1, function() io.stderr:write(io.open("/proc/self/maps"):read("a")) end)
return world
]]

describe("a headless run", function()
  it("is not changed by graze.view, and loads neither SDL2 nor OpenGL", function()
    local folder <close> = shell.folder { ["s.lua"] = USES_VIEW }
    assert.equal(0, folder:run("graze run s.lua --log plain.jsonl").status)
    local result = folder:run("DRAW=1 graze run s.lua --log drawn.jsonl")
    assert.equal(0, result.status)
    assert.matches('"enter"', folder:read("drawn.jsonl"))
    assert.equal(folder:read("plain.jsonl"), folder:read("drawn.jsonl"))
    assert.matches("core.so", result.err, 1, true)
    for _, library in ipairs { "libSDL", "libGL", "libEGL", "libepoxy", "viewer.so" } do
      assert.is_nil(result.err:find(library, 1, true), library)
    end
  end)

  it("still checks graze.view's arguments, at the caller's line", function()
    local view, origin = graze.view, { 0, 0, 0 }
    for expected, call in pairs {
      ['did you mean "color"'] = function() view.label("a", origin, { colour = "red" }) end,
      ["the end must be {x, y, z}"] = function() view.line(origin, "wall") end,
      ["must be a finite number"] = function() view.point { 0, 0 / 0, 0 } end,
      ['did you mean "green"'] = function() view.point(origin, { color = "gren" }) end,
      ["fov must be from 1 to 120"] = function() view.camera { fov = 180 } end,
      ["not both"] = function() view.camera { position = origin, azimuth = 3 } end,
      ['did you mean "space"'] = function() view.on_key("spce", print) end,
      ['did you mean "label"'] = function() view.lable("a", origin) end,
    } do
      local message = select(2, pcall(call))
      assert.matches(expected, message, 1, true)
      assert.matches("^[^:]*view_spec.lua:%d+: ", message)
    end
  end)
end)

describe("the viewer's flags", function()
  it("are refused when they make no sense", function()
    local folder <close> = shell.folder { ["s.lua"] = USES_VIEW }
    for arguments, expected in pairs {
      ["--at 1"] = "--at needs --view, --screenshot or --frames",
      ["--view --screenshot a.png"] = "give only one of",
      ["--screenshot a.png --fps 3"] = "--fps needs --frames",
      ["--screenshot a.png --size 100"] = "WIDTHxHEIGHT",
      ["--screenshot a.png --size 99999x10"] = "from 16 to 8192",
      ["--screenshot a.png --overlay grid,snak"] = 'did you mean "snake"',
      ["--screenshot s.lua"] = "over the scenario",
      ["--screenshot none/a.png"] = "there is no folder none",
    } do
      local result = folder:run("graze run s.lua " .. arguments)
      assert.equal(2, result.status, arguments)
      assert.matches(expected, result.err, 1, true)
    end
    assert.equal(USES_VIEW, folder:read("s.lua"))
  end)

  it("name --screenshot when there is no display #unsanitized", function()
    local folder <close> = shell.folder { ["s.lua"] = USES_VIEW }
    for _, driver in ipairs { "-u SDL_VIDEODRIVER", "SDL_VIDEODRIVER=offscreen" } do
      local result = folder:run(("env -u DISPLAY -u WAYLAND_DISPLAY %s graze run s.lua --view")
        :format(driver))
      assert.equal(2, result.status)
      assert.matches("^graze: [^\n]*there is no display\n%-%-screenshot", result.err)
    end
  end)
end)

describe("the timeline #unsanitized", function()
  local players

  -- A player of the world that `build` makes, and a count of how often that was made.
  local function play(build, megabytes)
    local loads = { count = 0 }
    local player = Player.new(flags.settings({ history = megabytes }, "scene"), function(overrides)
      loads.count = loads.count + 1
      return build(overrides)
    end)
    table.insert(players, player)
    assert(player:load(), player.load_problem)
    return player, loads
  end

  local function show(player, step)
    player:go_to(step)
    player:pass(0, math.huge)
    player:aim(1.5)
  end

  before_each(function()
    players = {}
  end)

  after_each(function()
    for _, player in ipairs(players) do
      player.history:close()
    end
    assert.equal(0, viewer.frame_bytes())
  end)

  -- Bodies come and go at random, and a sheet is pushed about.
  local function busy_world(detail)
    local world = graze.world { duration = 3, seed = 7, detail = detail }
    local sheet = world:spawn { name = "sheet", mesh = graze.mesh.sheet(4, 4, { segments = 12 }) }
    world:spawn { name = "clock", motion = graze.motion.linear { velocity = { 60, 0, 0 } } }
    world:clearance("sheet", "#drop", 0.3)
    world:on("step", function(event)
      sheet:set_vertices({ 0, 0, math.random() }, { 85 })
      local drop = world:spawn {
        mesh = graze.mesh.sphere(0.2, { segments = 8 }), tags = { "drop" },
        position = { math.random(-2, 2), math.random(-2, 2), 1 },
        motion = graze.motion.linear { velocity = { 0, 0, -20 } },
      }
      world:at(event.time + 0.1, function() world:remove(drop) end)
    end)
    return world
  end

  for _, detail in ipairs { "all", "any" } do
    it("stays within its cap, shows any step, and keeps the log, with detail " .. detail, function()
      local expected = busy_world(detail):run()
      local player, loads = play(function() return busy_world(detail) end, 1)
      for _, step in ipairs { 100, 99, 3, 170, 0, 60, 59, 58, 1000 } do
        show(player, step)
        player:look_ahead(math.huge)
        assert.equal(math.min(step, 180), player.shown)
        assert.near(player.shown, player:body("clock").position[1], 1e-9)
        assert.is_true(player.history:bytes() <= 1e6)
      end
      assert.is_true(loads.count > 1)
      assert.is_true(#expected.events > 100)
      assert.same(expected:lines(), player.history.world.log:lines())
    end)
  end

  it("does not run again what it still holds", function()
    local player, loads = play(function() return busy_world() end)
    show(player, 180)
    show(player, 0)
    assert.equal(1, loads.count)
  end)

  it("shows a step as it was before its handlers ran", function()
    local player = play(function()
      local world = graze.world { duration = 1 }
      local cube = graze.mesh.box(1, 1, 1)
      world:spawn { name = "a", mesh = cube }
      world:spawn { name = "b", mesh = cube, position = { 0.5, 0, 0 }, tags = { "x", "y" } }
      world:on("enter", function(event) world:remove(event.b) end)
      return world
    end)
    assert.same({ "x", "y" }, player:body("b").tags)
    assert.equal("b", player:moment().frame:contacts(nil, 9)[1].b)
    show(player, 1)
    assert.is_nil(player:body("b"))
  end)

  it("gives a scenario its keys again when it has to run again", function()
    local player, loads = play(function()
      local world = graze.world { seed = 0 }
      local body = world:spawn { name = "b" }
      graze.view.on_key("K", function() body:set_pose { math.random(), 0, 0 } end)
      return world
    end, 0.01)
    show(player, 5)
    assert.is_true(player:offer_key("k"))
    show(player, 6)
    local moved = player:body("b").position
    assert.is_not.equal(0, moved[1])
    show(player, 50)
    show(player, 5)
    assert.equal(0, player:body("b").position[1])
    player:offer_key("k") -- the past cannot be steered
    show(player, 50)
    assert.equal(2, loads.count)
    assert.same(moved, player:body("b").position)
  end)

  it("plays at its speed, and pauses where the scenario asks", function()
    local player = play(function()
      local world = graze.world { duration = 1 }
      world:at(0.5, graze.view.pause)
      return world
    end)
    player:toggle_play()
    player:change_speed(0.5)
    player:pass(0.2, math.huge)
    assert.equal(6, player.shown)
    player:change_speed(8)
    player:pass(0.2, math.huge)
    assert.same({ 30, "paused" }, { player.shown, player:state() })
  end)

  it("keeps a mark for its step, for its duration, or from loading for good", function()
    local player = play(function()
      local world, origin = graze.world { rate = 10, duration = 1 }, { 0, 0, 0 }
      graze.view.label("a", origin)
      world:at(0.2, function()
        graze.view.label("b", origin, { duration = 0.3 })
        graze.view.label("c", origin)
      end)
      return world
    end)
    for step, expected in pairs { [1] = "a", [2] = "abc", [3] = "ab", [5] = "ab", [6] = "a" } do
      show(player, step)
      local seen = ""
      player.history.sketch:each_mark(player:moment().notes, 10, function(mark)
        seen = seen .. mark.text
      end)
      assert.equal(expected, seen)
    end
  end)

  it("has the camera follow a body", function()
    local player = play(function()
      local world = graze.world { duration = 1 }
      local motion = graze.motion.linear { velocity = { 0, 6, 0 } }
      graze.view.camera { target = world:spawn { motion = motion }, position = { 4, 0, 0 } }
      return world
    end)
    show(player, 0)
    show(player, 30)
    assert.near(3, player.camera.target[2], 1e-9)
    assert.near(5, player.camera.distance, 1e-9)
  end)

  it("ends at an error, even in the first step, or at a selector that never matched", function()
    for expected, spoil in pairs {
      ["first"] = function(world) world:spawn { motion = function() error("first") end } end,
      ["later"] = function(world) world:at(0.5, function() error("later") end) end,
      ["nobody"] = function(world) world:ignore("nobody", "nobody") end,
    } do
      local player = play(function()
        local world = graze.world { duration = 1 }
        spoil(world)
        return world
      end)
      show(player, 60)
      assert.equal("failed", player:state())
      assert.matches(expected, player:problem())
    end
  end)

  it("forgets a changed parameter that the scenario no longer reads", function()
    local folder <close> = shell.folder {
      ["s.lua"] = 'local g = require "graze"; return g.world { rate = g.param("rate", 5) }',
    }
    local player = play(function(overrides) return graze.load(folder:file("s.lua"), overrides) end)
    player:set_param("rate", -1)
    assert.equal("failed", player:state())
    player:set_param("rate", 8)
    assert.equal(8, player.history.world.rate)
    folder:write("s.lua", 'return require("graze").world { rate = 9 }')
    assert.is_true(player:load())
    assert.equal(9, player.history.world.rate)
  end)
end)

-- The real window, under Xvfb. Its title gives the state, and the X server's screen the pixels.
local desktop = require "support.desktop"
local images = require "support.images"
local shell = require "support.shell"
local theme = require "graze.view.theme"

-- A green cube slides through a blue one: they touch from step 15 to step 35.
local SLIDE = [[
local graze = require "graze"
local gap = graze.param("gap", 0)
local world = graze.world { rate = 10, duration = 6 }
local cube = graze.mesh.box(1, 1, 1)
world:spawn { name = "post", mesh = cube, color = "#0000ff" }
world:spawn { name = "slider", mesh = cube, position = { -2.48, 0.1, gap + 0.1 }, color = "#00ff00",
  motion = graze.motion.linear { velocity = { 1, 0, 0 } } }
local jitter = world:spawn { name = "jitter", mesh = cube, position = { 0, 50, 0 } }
world:spawn { name = "anvil", mesh = cube, position = { 0, 50, 0.5 } }
world:on("step", function() jitter:set_pose { 0, 50, math.random() * 3 } end)
world:ignore("jitter", graze.param("quiet", true) and "anvil" or "post")
graze.view.camera { target = { 0, 0, 0 }, azimuth = -90, elevation = 10, distance = 12 }
return world
]]

-- Places in a window of 800 by 450.
local WIDTH, HEIGHT = 800, 450
local SCENE = { 0, 60, 440, 300 }
local TRACK_LEFT, TRACK_RIGHT, TRACK_Y = 256, 672, 424
local PLAY_BUTTON, FIRST_FIELD = { 95, 424 }, { 714, 48 }
local FIRST_EVENT, EVENT_PITCH = { 650, 148 }, 21

local function track(step)
  return TRACK_LEFT + (TRACK_RIGHT - TRACK_LEFT) * step // 60
end

local function some(found)
  return found.count > 100
end

local function none(found)
  return found.count == 0
end

describe("the window #unsanitized", function()
  local screen

  lazy_setup(function()
    screen = desktop.start()
  end)

  lazy_teardown(function()
    screen:close()
  end)

  it("sizes its panels by the desktop's scale", function()
    for dots, width in pairs { [96] = 300, [120] = 375 } do
      local folder <close> =
        shell.folder { ["s.lua"] = SLIDE, resources = ("Xft.dpi: %d\n"):format(dots) }
      local window <close> = screen:open(folder, "s.lua", 1000, 600)
      window:wait_pixels(images.like(theme.panel, 2), function(found)
        return math.abs(found.width - width) <= 6
      end, { 0, 400, 1000, 4 })
    end
  end)

  it("opens at the worst finding of graze clash, in its clip", function()
    local folder <close> = shell.folder()
    local model = shell.quote(shell.source .. "/scenes/assets/character.glb")
    local window <close> = screen:open(folder, "clash " .. model .. " --clips --view")
    window:wait_paused(30)
    window:wait_pixels(images.orange, some, { 300, 100, 600, 400 })
    assert.equal(1, window:quit().status)
  end)

  it("opens paused at --at, with the pixels of --screenshot", function()
    local folder <close> = shell.folder { ["slide.lua"] = SLIDE }
    folder:run("graze run slide.lua --screenshot a.png --at 2 --size 800x450")
    local expected = images.read_png(folder:file("a.png"))
    local window <close> = screen:open(folder, "slide.lua --at 2", WIDTH, HEIGHT)
    window:wait_paused(20)
    desktop.wait("the screenshot's pixels", function()
      local difference = window:image():difference(expected)
      return difference == 0, difference
    end)

    window:keys("s")
    desktop.wait("a saved picture", function()
      return folder:read("slide-20.png")
    end)
    assert.equal(0, images.read_png(folder:file("slide-20.png")):difference(expected))
    assert.equal(0, window:quit().status)
  end)

  it("plays, pauses, steps and scrubs, and logs what a headless run does", function()
    local folder <close> = shell.folder { ["slide.lua"] = SLIDE }
    local arguments = "slide.lua --set quiet=false --log "
    assert.equal(0, folder:run("graze run " .. arguments .. "headless.jsonl").status)
    -- So little memory that going back has to run the scenario again.
    local window <close> = screen:open(folder, arguments .. "seen.jsonl --history 0.02 --at 0",
      WIDTH, HEIGHT)
    window:wait_paused(0)
    local start = window:wait_pixels(images.green, some, SCENE)

    window:keys("Right Right Right Left")
    window:wait_paused(2)
    window:keys("shift+Right")
    window:wait_paused(12)
    window:wait_pixels(images.green, function(found)
      return some(found) and found.x > start.x + 40
    end, SCENE)

    window:drag(track(12), TRACK_Y, track(20), TRACK_Y)
    window:wait_paused(20)
    window:wait_pixels(images.orange, some, SCENE)
    window:wait_pixels(images.green, none, SCENE)

    window:drag(track(20), TRACK_Y, track(50), TRACK_Y)
    window:wait_paused(50)
    window:drag(track(50), TRACK_Y, track(0) - 8, TRACK_Y)
    window:wait_paused(0)
    window:wait_pixels(images.green, function(found)
      return some(found) and math.abs(found.x - start.x) <= 2
    end, SCENE)

    window:keys("minus minus minus minus minus minus space")
    window:wait_title("playing")
    window:keys("space")
    window:wait_title("paused")
    window:keys(("plus "):rep(12))
    window:click(table.unpack(PLAY_BUTTON))
    window:wait_title("ended at step 60")
    window:keys("Left r")
    window:wait_paused(0)

    assert.equal(0, window:quit().status)
    assert.matches('"enter"', folder:read("seen.jsonl"))
    assert.equal(folder:read("headless.jsonl"), folder:read("seen.jsonl"))
  end)

  it("selects, moves the camera, goes to events, and resizes", function()
    local folder <close> = shell.folder { ["slide.lua"] = SLIDE }
    local window <close> = screen:open(folder, "slide.lua --at 0", WIDTH, HEIGHT)
    local slider = window:wait_pixels(images.green, some, SCENE)
    window:click(slider.x, slider.y)
    window:wait_title("step 0 %- slider %- graze")
    window:click(250, 80)
    window:wait_title("step 0 %- graze")

    local post = window:wait_pixels(images.blue, some, SCENE)
    window:drag(250, 100, 290, 130, 3)
    window:wait_pixels(images.blue, function(found)
      return math.abs(found.x - post.x - 40) <= 4 and math.abs(found.y - post.y - 30) <= 4
    end, SCENE)
    window:drag(290, 130, 250, 100, 3)
    window:drag(100, 100, 400, 100) -- a quarter turn puts the slider in front of the post
    window:wait_pixels(images.green, function(found)
      return some(found) and math.abs(found.x - post.x) < 20
    end, SCENE)
    local before = window:wait_pixels(images.green, some, SCENE)
    window:click(250, 200, 4)
    window:wait_pixels(images.green, function(found)
      return found.count > before.count * 1.2
    end, SCENE)

    window:wait_pixels(images.like(theme.events.exit), function(found)
      return found.count > 0
    end, { track(35) - 4, TRACK_Y + 6, 14, 8 })
    window:click(FIRST_EVENT[1], FIRST_EVENT[2] + EVENT_PITCH)
    window:wait_paused(35)
    window:click(table.unpack(FIRST_EVENT))
    window:wait_paused(15)
    window:wait_pixels(images.like(theme.crossing, 30), some, SCENE) -- the pair is shown alone
    window:keys("Escape")
    window:wait_pixels(images.orange, function(found)
      return found.height > 150 and math.abs(found.x - 250) < 40
    end, SCENE)

    window:keys("h")
    window:wait_pixels(images.orange, none, { 150, 100, 200, 200 })
    window:keys("Escape")
    window:resize(960, 560)
    window:wait_pixels(images.like(theme.accent), some, { 80, 519, 30, 30 })
    window:wait_pixels(images.orange, function(found)
      return math.abs(found.x - 330) < 50
    end, { 0, 60, 600, 400 })
    assert.equal(0, window:quit().status)
  end)

  it("reloads on a save with the camera kept, outlives errors, and sets parameters", function()
    local folder <close> = shell.folder { ["slide.lua"] = SLIDE }
    local window <close> = screen:open(folder, "slide.lua --at 0.5 --log seen.jsonl", WIDTH, HEIGHT)
    local post = window:wait_pixels(images.blue, some, SCENE)
    window:drag(250, 100, 300, 150, 3)
    local function panned(found)
      return math.abs(found.x - post.x - 50) <= 4 and math.abs(found.y - post.y - 50) <= 4
    end
    window:wait_pixels(images.blue, panned, SCENE)

    folder:write("slide.lua", (SLIDE:gsub("#0000ff", "#ff00ff")))
    window:wait_pixels(images.magenta, panned, SCENE)
    window:wait_paused(5)

    folder:write("slide.lua", "this is not Lua")
    window:wait_title("failed")
    window:wait_pixels(images.like(theme.error), some, SCENE)
    window:wait_pixels(images.magenta, panned, SCENE)

    folder:write("slide.lua", SLIDE)
    window:wait_paused(5)
    window:wait_pixels(images.like(theme.error), none, SCENE)
    local slider = window:wait_pixels(images.green, some, SCENE)
    window:click(table.unpack(FIRST_FIELD))
    window:keys("1 period 5 9 BackSpace Return")
    window:wait_pixels(images.green, function(found)
      return some(found) and found.y < slider.y - 50
    end, SCENE)

    assert.equal(0, window:quit().status)
    folder:run("graze run slide.lua --set gap=1.5 --log headless.jsonl")
    assert.equal(folder:read("headless.jsonl"), folder:read("seen.jsonl"))
  end)

  it("stays open on a scenario that never loaded, and hands keys to one that does", function()
    local folder <close> = shell.folder { ["keys.lua"] = "error('not yet')" }
    local window <close> = screen:open(folder, "keys.lua", WIDTH, HEIGHT)
    window:wait_title("failed")
    window:keys("space Right n f 1 4 5 End r h")
    window:wait_pixels(images.like(theme.accent, 40), function(found)
      return found.count > 20
    end, { 60, 100, 300, 250 })
    window:keys("Escape")
    folder:write("keys.lua", [[
      local graze = require "graze"
      local world = graze.world {}
      local cube = world:spawn { mesh = graze.mesh.box(1, 1, 1), color = "#0000ff" }
      graze.view.on_key("k", function() cube:set { color = "#00ff00" } end, "turn green")
      graze.view.on_key("j", function() error("a broken handler") end)
      return world
    ]])
    window:wait_pixels(images.blue, some, SCENE)
    window:keys("space")
    window:wait_title("playing")
    window:keys("k")
    window:wait_pixels(images.green, some, SCENE)
    window:keys("j")
    window:wait_title("failed")
    local result = window:quit()
    assert.equal(2, result.status)
    assert.matches("keys.lua:5: a broken handler", result.err, 1, true)
  end)
end)

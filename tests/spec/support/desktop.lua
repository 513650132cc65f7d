-- An X server of the spec's own, and graze's window on it, driven with xdotool.
-- Nothing here waits for a fixed time: each wait is for a state, however loaded the machine is.
local images = require "support.images"
local shell = require "support.shell"
local system = require "graze.system"

local desktop = {}

local PATIENCE_SECONDS = 50

-- Polls until `probe` gives a true value, and returns that. Its second result explains a failure.
function desktop.wait(what, probe)
  local deadline = system.clock() + PATIENCE_SECONDS
  repeat
    local value, seen = probe()
    if value then
      return value
    elseif system.clock() > deadline then
      error(("gave up waiting for %s; last saw %s"):format(what, tostring(seen)), 2)
    end
    os.execute("sleep 0.03")
  until false
end

-- Starts a command in the background. Its process id, output and status go to NAME.* in the folder.
local function start(folder, name, command)
  folder:run(("rm -f %s.*; (%s >%s.out 2>%s.err & echo $! >%s.pid; wait $!; echo $? >%s.status) "
    .. ">/dev/null 2>&1 &"):format(name, command, name, name, name, name))
  return desktop.wait("a process id", function()
    return (folder:read(name .. ".pid") or ""):match("^(%d+)\n")
  end)
end

local function status_of(folder, name)
  return tonumber((folder:read(name .. ".status") or ""):match("^(%d+)\n"))
end

local function stop(folder, name, pid)
  if not status_of(folder, name) then
    folder:run("kill " .. pid)
    desktop.wait(name .. " to end", function()
      return status_of(folder, name)
    end)
  end
end

local Window = {}
Window.__index = Window

function Window:xdotool(words)
  local result = self.folder:run(("DISPLAY=%s xdotool %s"):format(self.desktop.display, words))
  return result.status == 0 and result.out:gsub("\n$", "") or nil
end

function Window:title()
  if status_of(self.folder, "graze") then
    error("graze ended: " .. self.folder:read("graze.err"))
  end
  return self:xdotool("getwindowname " .. self.id) or ""
end

-- Waits until the title matches a pattern, and returns the capture.
function Window:wait_title(pattern)
  return desktop.wait("the title " .. pattern, function()
    local title = self:title()
    return title:match(pattern), title
  end)
end

function Window:wait_paused(step)
  self:wait_title(("paused at step %d "):format(step))
end

function Window:image()
  return images.read_screen(self.desktop.folder:file("Xvfb_screen0"), self.width, self.height)
end

-- Waits until `holds` accepts what `find` gives for some pixels, and returns that.
function Window:wait_pixels(accepts, holds, area)
  return desktop.wait("pixels", function()
    local found = self:image():find(accepts, area)
    return holds(found) and found, ("%d about (%d, %d)"):format(found.count, found.x, found.y)
  end)
end

function Window:keys(names)
  assert(self:xdotool("key " .. names))
end

function Window:click(x, y, button)
  assert(self:xdotool(("mousemove %d %d click %d"):format(x, y, button or 1)))
end

function Window:drag(from_x, from_y, to_x, to_y, button)
  assert(self:xdotool(("mousemove %d %d mousedown %d mousemove %d %d mousemove %d %d mouseup %d")
    :format(from_x, from_y, button or 1, (from_x + to_x) // 2, (from_y + to_y) // 2, to_x, to_y,
      button or 1)))
end

function Window:resize(width, height)
  assert(self:xdotool(("windowsize %s %d %d"):format(self.id, width, height)))
  self.width, self.height = width, height
end

-- Presses Q, and returns { status, err }.
function Window:quit()
  self:keys("q")
  local status = desktop.wait("graze to end", function()
    return status_of(self.folder, "graze")
  end)
  return { status = status, err = self.folder:read("graze.err") }
end

function Window:__close()
  stop(self.folder, "graze", self.pid)
end

local Desktop = {}
Desktop.__index = Desktop

-- Runs `graze run ARGUMENTS --view` in a folder, and waits for its first picture.
-- With no width, the arguments are a whole command, and the window fills the screen.
-- The folder's file `resources`, if there is one, has X resources.
-- Keep the window in a <close> variable.
function Desktop:open(folder, arguments, width, height)
  local window = setmetatable({
    desktop = self, folder = folder, width = width or 1000, height = height or 600,
  }, Window)
  arguments = width and ("run %s --view --size %dx%d"):format(arguments, width, height) or arguments
  window.pid = start(folder, "graze", ("env -u WAYLAND_DISPLAY SDL_VIDEODRIVER=x11 DISPLAY=%s "
    .. "XENVIRONMENT=resources graze %s"):format(self.display, arguments))
  window.id = desktop.wait("the window", function()
    assert(not status_of(folder, "graze"), folder:read("graze.err"))
    return window:xdotool("search --name ' - graze$'")
  end)
  assert(window:xdotool(("windowmove %s 0 0 windowfocus %s mousemove 5 100"):format(window.id,
    window.id)))
  return window
end

function Desktop:close()
  stop(self.folder, "xvfb", self.pid)
  self.folder:remove()
end

-- Xvfb picks a free display itself, and prints its number once it is ready.
function desktop.start()
  local self = setmetatable({ folder = shell.folder() }, Desktop)
  self.pid = start(self.folder, "xvfb",
    "Xvfb -displayfd 1 -screen 0 1000x600x24 -fbdir . -nolisten tcp -noreset")
  self.display = ":" .. desktop.wait("Xvfb", function()
    assert(not status_of(self.folder, "xvfb"), self.folder:read("xvfb.err"))
    return (self.folder:read("xvfb.out") or ""):match("^(%d+)\n")
  end)
  return self
end

return desktop

---graze.view: what a scenario may ask of the viewer. With no viewer, each call checks its
---arguments and does nothing more.
local check = require "graze.util.check"
local core = require "graze.core"

local view = {}

---`sketch` is set while the viewer is running a scenario's code.
---@type { sketch: graze.view.Sketch? }
local active = check.shared("view")

local function is_body(value)
  return type(value) == "userdata" and (getmetatable(value) or {}).__name == "graze.Body"
end

local function point(value, what)
  check.point(value, what)
  for axis = 1, 3 do
    check.that(math.abs(value[axis]) <= 1e30, value[axis], what, "within 1e30 on each axis")
  end
  return { value[1], value[2], value[3] }
end

---A point, or the name of a body to follow.
---@alias graze.view.Place number[]|string

local function place(value, what)
  if is_body(value) then
    return value.name
  end
  check.that(type(value) == "table", value, what, "{x, y, z} or a body")
  return point(value, what)
end

local function color(value)
  local packed = 0
  for _, part in ipairs { core.world.color_parts(value) } do
    packed = packed << 8 | math.floor(part * 255 + 0.5)
  end
  return packed
end

local function between(low, high)
  return function(value, what)
    local holds = check.number(value, what) >= low and value <= high
    return check.that(holds, value, what, ("from %g to %g"):format(low, high))
  end
end

local function duration(value, what)
  return value == math.huge and value or check.not_negative(value, what)
end

local function add_mark(mark, options, what, checks)
  checks.color, checks.duration = color, duration
  for name, value in pairs(check.options(options, what, checks)) do
    mark[name] = value
  end
  if active.sketch then
    active.sketch:add_mark(mark)
  end
end

function view.label(text, at, options)
  check.that(type(text) == "string" or type(text) == "number", text, "the text", "a string")
  local mark = { text = tostring(text), from = place(at, "the place") }
  add_mark(mark, options, "graze.view.label", {})
end

function view.line(from, to, options)
  local mark = { from = place(from, "the start"), to = place(to, "the end"), width = 2 }
  add_mark(mark, options, "graze.view.line", { width = between(0.5, 100) })
end

function view.point(at, options)
  local mark = { from = place(at, "the point"), size = 8 }
  add_mark(mark, options, "graze.view.point", { size = between(0.5, 100) })
end

local CAMERA_OPTIONS = {
  target = place,
  position = point,
  azimuth = check.number,
  elevation = between(-90, 90),
  distance = between(1e-100, 1e31),
  fov = between(1, 120),
}

function view.camera(options)
  local request = check.options(check.table(options, "the camera"), "graze.view.camera",
    CAMERA_OPTIONS)
  if request.position and (request.azimuth or request.elevation or request.distance) then
    check.fail("graze.view.camera takes position, or azimuth, elevation and distance, not both")
  end
  if active.sketch then
    active.sketch:set_camera(request)
  end
end

local KEY_NAMES = { "space", "return", "tab", "backspace", "delete", "insert", "left", "right",
  "up", "down", "home", "end", "pageup", "pagedown" }
for number = 2, 12 do
  table.insert(KEY_NAMES, "f" .. number)
end
local check_key_name = check.one_of(KEY_NAMES)

function view.on_key(key, handler, description)
  if utf8.len(check.string(key, "the key")) ~= 1 then
    check_key_name(key, "a key that is not one character")
  end
  check.callable(handler, "the handler")
  check.string(description or "", "the description")
  if active.sketch then
    active.sketch:bind(key == " " and "space" or key:lower(), handler, description)
  end
end

---It may be a handler or an action, and so takes their argument.
function view.pause(_)
  if active.sketch then
    active.sketch.notes.pause = true
  end
end

return check.module("graze.view", view)

---The flags that `graze run` has for the viewer. Nothing here loads SDL2 or OpenGL.
local check = require "graze.check"
local flags = require "graze.flags"

local view_flags = {}

local LEAST_SIDE, MOST_SIDE, MOST_DEPTH = 16, 8192, 63
local DEFAULT_DEPTH, DEFAULT_HISTORY_MB = 3, 512
local OVERLAYS = { "grid", "tree", "tasks", "snake", "timings", "help", "wire", "xray", "no-panels",
  "no-contacts", "no-ground" }

local function parse_size(word)
  local width, height = word:match("^(%d+)[xX](%d+)$")
  width, height = tonumber(width) or 0, tonumber(height) or 0
  local fits = math.min(width, height) >= LEAST_SIDE and math.max(width, height) <= MOST_SIDE
  return fits and { width, height } or nil,
    ("WIDTHxHEIGHT, each from %d to %d"):format(LEAST_SIDE, MOST_SIDE)
end

---@type graze.Flag[]
view_flags.list = {
  { name = "view", help = "watch it in a window" },
  { name = "screenshot", value = "FILE", help = "write a PNG picture; needs no display" },
  { name = "frames", value = "DIR", help = "write a PNG picture of each step; needs no display" },
  { name = "at", value = "S", parse = flags.seconds,
    help = "the time to open paused at, to picture (default: the end), or to start --frames from" },
  { name = "fps", value = "N", parse = flags.positive,
    help = "pictures for each second of --frames (default: the world's rate)" },
  { name = "size", value = "WxH", parse = parse_size, help = "in pixels (default: 1280x720)" },
  { name = "overlay", value = "NAMES", repeated = true,
    help = "any of " .. table.concat(OVERLAYS, ", ") .. ", with commas; tree=N or tasks=N sets "
      .. "the depth" },
  { name = "focus", value = "BODY", repeated = true, help = "frame the body with this name" },
  { name = "select", value = "BODY", help = "show its details, and only its overlays" },
  { name = "history", value = "MB", parse = flags.positive,
    help = ("the window's memory for past steps (default: %d)"):format(DEFAULT_HISTORY_MB) },
}

---@class graze.view.Settings
---@field name string
---@field show table<string, boolean>
---@field depth integer
---@field history_bytes number

local function add_overlay(settings, word)
  local name, depth = word:match("^(%a+)[=:](%d+)$")
  if (name == "tree" or name == "tasks") and tonumber(depth) <= MOST_DEPTH then
    word, settings.depth = name, math.tointeger(tonumber(depth))
  end
  for _, overlay in ipairs(OVERLAYS) do
    if word == overlay then
      settings.show[word:gsub("^no%-", "")] = not word:find("^no%-")
      return
    end
  end
  flags.refuse('--overlay takes %s, or tree=N or tasks=N for N up to %d, not "%s"%s',
    table.concat(OVERLAYS, ", "), MOST_DEPTH, word, check.suggest(word, OVERLAYS))
end

---@param options table
---@param name string the scenario's file
---@return graze.view.Settings
function view_flags.settings(options, name)
  local settings = {
    name = name, show = { panels = true, contacts = true, ground = true }, depth = DEFAULT_DEPTH,
    history_bytes = (options.history or DEFAULT_HISTORY_MB) * 1e6,
  }
  for _, list in ipairs(options.overlay or {}) do
    for word in (list .. ","):gmatch("%s*(.-)%s*,") do
      add_overlay(settings, word)
    end
  end
  return settings
end

local function is_given(value)
  return value ~= nil and (type(value) ~= "table" or next(value) ~= nil)
end

---Whether the options ask for the viewer. Refuses those that make no sense together.
---@param options table
---@return boolean
function view_flags.wanted(options)
  local modes = (options.view and 1 or 0) + (options.screenshot and 1 or 0)
    + (options.frames and 1 or 0)
  if modes > 1 then
    flags.refuse("give only one of --view, --screenshot and --frames")
  elseif options.fps and not options.frames then
    flags.refuse("--fps needs --frames")
  elseif options.history and not options.view then
    flags.refuse("--history needs --view")
  end
  for _, flag in ipairs(modes == 0 and view_flags.list or {}) do
    if is_given(options[flag.name]) then
      flags.refuse("--%s needs --view, --screenshot or --frames", flag.name)
    end
  end
  return modes == 1
end

---@param options table
---@param open fun(overrides: table?): graze.World
---@param file string the scenario's
---@return graze.World world as far as it was run
function view_flags.run(options, open, file)
  local loaded, reason = pcall(require, "graze.viewer")
  if not loaded then
    flags.refuse("the viewer is missing; it is built where SDL2, SDL2_ttf, SDL2_image, epoxy and "
      .. "cglm are installed\n%s", tostring(reason):match("^[^\n]*\n?[^\n]*"))
  end
  local settings = view_flags.settings(options, require("graze.path").base(file))
  return require("graze.view.session")(options, settings, open)
end

return view_flags

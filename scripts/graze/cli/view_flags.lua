---The flags that `graze run` has for the viewer. Nothing here loads SDL2 or OpenGL.
local check = require "graze.util.check"
local flags = require "graze.cli.flags"
local params = require "graze.scenario.params"
local path = require "graze.util.path"

local view_flags = {}

---Sides in pixels, within OpenGL's usual limit; and a depth beyond that of any tree.
local LEAST_SIDE, MOST_SIDE, MOST_DEPTH = 16, 8192, 63
local DEFAULT_HISTORY_MB = 512
local OVERLAYS = { "grid", "tree", "tasks", "snake", "timings", "distance", "help", "wire", "xray",
  "no-panels", "no-contacts", "no-ground" }

local function parse_size(word)
  local width, height = word:match("^(%d+)[xX](%d+)$")
  width, height = tonumber(width) or 0, tonumber(height) or 0
  local fits = math.min(width, height) >= LEAST_SIDE and math.max(width, height) <= MOST_SIDE
  return fits and { width, height } or nil,
    ("WIDTHxHEIGHT, each from %d to %d"):format(LEAST_SIDE, MOST_SIDE)
end

local function parse_section(word)
  local letter, place = word:lower():match("^([xyz])=?(.*)$")
  local number = place and word:find("^.=") and params.to_number(place)
  local is_whole = letter and (number or #word == 1)
  return is_whole and { axis = ("xyz"):find(letter), place = number } or nil,
    "x, y or z, or one with a place, such as z=0.25"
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
  { name = "isolate", value = "A B", count = 2,
    help = "show these two bodies, or regions as BODY@REGION, alone and with their depth" },
  { name = "section", value = "AXIS", parse = parse_section,
    help = "cut the bodies open across x, y or z; z=0.25 says where" },
  { name = "history", value = "MB", parse = flags.positive,
    help = ("the window's memory for past steps (default: %d)"):format(DEFAULT_HISTORY_MB) },
}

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
  check.refuse('--overlay takes %s, or tree=N or tasks=N for N up to %d, not "%s"%s',
    table.concat(OVERLAYS, ", "), MOST_DEPTH, word, check.suggest(word, OVERLAYS))
end

---@param options table
---@param name string the scenario's file
---@return graze.view.Settings
function view_flags.settings(options, name)
  local settings = require("graze.view.settings")(name)
  settings.section = options.section
  settings.history_bytes = (options.history or DEFAULT_HISTORY_MB) * 1e6
  for _, list in ipairs(options.overlay or {}) do
    for word in (list .. ","):gmatch("%s*(.-)%s*,") do
      add_overlay(settings, word)
    end
  end
  return settings
end

---Whether a flag was given.
---@param value any
---@return boolean
function view_flags.is_given(value)
  return value ~= nil and (type(value) ~= "table" or next(value) ~= nil)
end

---Whether the options ask for the viewer. Refuses those that make no sense together.
---@param options table
---@return boolean
function view_flags.wanted(options)
  local modes = (options.view and 1 or 0) + (options.screenshot and 1 or 0)
    + (options.frames and 1 or 0)
  if modes > 1 then
    check.refuse("give only one of --view, --screenshot and --frames")
  elseif options.fps and not options.frames then
    check.refuse("--fps needs --frames")
  elseif options.history and not options.view then
    check.refuse("--history needs --view")
  end
  for _, flag in ipairs(modes == 0 and view_flags.list or {}) do
    if view_flags.is_given(options[flag.name]) then
      check.refuse("--%s needs --view, --screenshot or --frames", flag.name)
    end
  end
  return modes == 1
end

---Refuses to go on without the viewer.
function view_flags.require_viewer()
  local loaded, reason = pcall(require, "graze.viewer")
  if not loaded then
    check.refuse("the viewer is missing; it is built where SDL2, SDL2_ttf, SDL2_image, epoxy and "
      .. "cglm are installed\n%s", tostring(reason):match("^[^\n]*\n?[^\n]*"))
  end
end

---@param options table
---@param open fun(overrides: table?): graze.World
---@param file string the scenario's
---@return graze.World world as far as it was run
function view_flags.run(options, open, file)
  view_flags.require_viewer()
  local settings = view_flags.settings(options, path.base(file))
  return require("graze.view.session").run(options, settings, open)
end

---@param options table
---@param file string a model's
function view_flags.run_model(options, file)
  view_flags.require_viewer()
  local settings = view_flags.settings(options, path.base(file))
  settings.clip = options.clip
  local open = require("graze.view.model").opener(file, options, settings)
  open():close() -- a file that can't be read gets a message, and no window
  require("graze.view.session").run(options, settings, open)
end

return view_flags

---A world made of one model file, as `graze view` and `graze clash` take it.
local check = require "graze.util.check"
local formats = require "graze.model.formats"
local native = require("graze.core").world
local regions = require "graze.world.regions"
local system = require "graze.system"
local worlds = require "graze.world"

local models = {}

local RATE = 30
---How closely a clip's skins are followed between steps, as a share of a part's size.
local CLIP_TOLERANCE = 2e-3
---glTF says metres, but CAD exporters write millimetres. A model this large is taken for one.
local MOST_METRES = 100

---@class graze.ModelOptions
---@field scale number?
---@field solid ("yes"|"no")?
---@field up string?
---@field public package string[]?
---@field srdf string?
---@field deflection number?
---@field ignore string[]? globs of the parts to leave out

---@class graze.ModelPlay
---@field clip string?
---@field rate number?
---@field sweeps boolean? it is followed between steps
---@field maxima boolean? its steps are to find each pair's greatest depth

---@class graze.OpenModel
---@field world graze.World
---@field model graze.Model
---@field parts graze.Body[] those with a mesh
---@field left_out table<string, true> the bodies that `ignore` named
---@field solid boolean? as the user said of its parts
---@field size number the diagonal of its box at rest
---@field metres boolean its lengths are known to be

local function size_of(parts)
  local low, high = parts[1]:bounds()
  for _, part in ipairs(parts) do
    local min, max = part:bounds()
    for axis = 1, 3 do
      low[axis], high[axis] = math.min(low[axis], min[axis]), math.max(high[axis], max[axis])
    end
  end
  return math.sqrt((high[1] - low[1]) ^ 2 + (high[2] - low[2]) ^ 2 + (high[3] - low[3]) ^ 2)
end

---A part's name in its file.
---@param opened graze.OpenModel
---@param body graze.Body
---@return string
function models.part_name(opened, body)
  return body.name:sub(#opened.model.name + 2)
end

---@param a graze.Body
---@param b graze.Body
---@return graze.Body
---@return graze.Body
function models.smaller_first(a, b)
  if size_of { b } < size_of { a } then
    return b, a
  end
  return a, b
end

---The `packages` of an import, from words such as "NAME=DIR" and "DIR".
---@param words string[]?
---@return table
function models.packages(words)
  local packages = {}
  for _, word in ipairs(words or {}) do
    local name, folder = word:match("^([^=/]+)=(.+)$")
    packages[name or #packages + 1] = folder or word
  end
  return packages
end

---A rate near the usual one, at which a step falls at this time.
---@param seconds number
---@return number
function models.rate_for(seconds)
  local steps = math.floor(seconds * RATE + 0.5)
  return seconds < 0.01 / RATE and RATE or math.max(steps, 1) / seconds
end

local function leave_out(opened, patterns)
  local kept, names, used = {}, {}, {}
  for i, part in ipairs(opened.parts) do
    local is_out = false
    names[i] = models.part_name(opened, part)
    for _, pattern in ipairs(patterns) do
      if pattern == names[i] or system.glob_matches(pattern, names[i]) then
        is_out, used[pattern] = true, true
      end
    end
    kept[#kept + 1] = not is_out and part or nil
    if is_out then
      opened.world:ignore(part, opened.model)
      opened.left_out[part.name] = true
    end
  end
  for _, pattern in ipairs(patterns) do
    if not used[pattern] then
      check.refuse('--ignore "%s" matches no part%s', pattern, check.suggest(pattern, names))
    end
  end
  opened.parts = #kept > 0 and kept or check.refuse("--ignore leaves no part")
end

---Runs a call whose errors are about the user's file, and not about a script.
---@return any
local function plainly(call, ...)
  local done, result = pcall(call, ...)
  return done and result or check.refuse("%s", tostring(result):gsub("\nstack traceback:.*", ""))
end

---It keeps to one thread, so that its process may still fork.
---@param file string
---@param options graze.ModelOptions
---@param play graze.ModelPlay?
---@return graze.OpenModel
function models.open(file, options, play)
  local clip, maxima = play and play.clip, play and play.maxima
  local sweeps = maxima or play and play.sweeps
  local world = worlds.new {
    rate = play and play.rate or RATE, duration = 0, threads = 1, continuous = sweeps or false,
    tolerance = sweeps and CLIP_TOLERANCE or nil,
  }
  native.follow_regions(world, maxima and "maxima" or "rules")
  native.state(world).tracker.off = true
  local solid = options.solid and options.solid == "yes"
  local model = plainly(world.import, world, file, {
    scale = options.scale, up = options.up, solid = solid,
    visual_only = "use", packages = models.packages(options.package), srdf = options.srdf,
    deflection = options.deflection,
  })
  local opened = { world = world, model = model, parts = {}, left_out = {}, solid = solid }
  for _, part in ipairs(model.parts) do
    opened.parts[#opened.parts + 1] = part.mesh and part
  end
  leave_out(opened, options.ignore or {})
  for _, part in ipairs(opened.parts) do
    if regions.named[part] or #opened.parts == 1 then
      part:set { self_collision = true }
    end
  end
  opened.size = size_of(opened.parts)
  opened.metres = (formats.model(file) or options.scale) ~= nil and opened.size < MOST_METRES
  if clip then
    native.state(world).duration = plainly(model.play, model, clip, { optional = true })
  end
  return opened
end

---Makes the function that the viewer loads a model with, and fits its settings to the model.
---@param file string
---@param options graze.ModelOptions
---@param settings graze.view.Settings
---@return fun(overrides: table?): graze.World
function models.opener(file, options, settings)
  settings.model, settings.show.contacts = true, false
  return function(overrides)
    local opened = models.open(file, options,
      { clip = overrides and overrides.clip or settings.clip, rate = overrides and overrides.rate })
    settings.metres, settings.prefix = opened.metres, opened.model.name .. "/"
    for name in pairs(opened.left_out) do
      settings.hidden[name] = true
    end
    if settings.clearance then
      opened.world:clearance(opened.model, opened.model, settings.clearance)
    end
    return opened.world
  end
end

return models

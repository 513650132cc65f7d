---graze.deform, and the check that each deformer's region has held a vertex.
local check = require "graze.util.check"
local core = require "graze.core"
local system = require "graze.system"
local unfinished = require "graze.world.unfinished"

local native = core.world

local deformers = { makers = {}, body_methods = {} }

---For each deformer that acts on only some vertices: its call, its line, and whether they may vary.
---@type table<userdata, { call: string, where: string, moves: boolean }>
local local_ones = check.shared("local_deformers", { __mode = "k" })

local function has_function(value)
  if type(value) ~= "table" or getmetatable(value) then
    return value ~= nil and type(value) ~= "number"
  end
  for _, part in pairs(value) do
    if has_function(part) then
      return true
    end
  end
  return false
end

for name, make in pairs(core.deform) do
  deformers.makers[name] = function(options)
    local deformer = make(options)
    if options.region or name == "dent" then
      local_ones[deformer] = {
        call = "graze.deform." .. name, where = system.where(),
        moves = has_function { options.region, options.point, options.radius },
      }
    end
    return deformer
  end
end

---What each deformer that plays frames was read from, and how long it lasts.
---@type table<userdata, table>
local baked = check.shared("baked deformers", { __mode = "k" })

function deformers.makers.frames(pattern, options)
  local deformer, facts = require("graze.model.frames").read(pattern, options)
  baked[deformer] = facts
  return deformer
end

local function watch_frames(body, deformer)
  local facts = baked[deformer]
  facts.assets:record(body.world)
  unfinished.play(body.world, {}, {
    what = facts.what, call = "graze.deform.frames", duration = facts.duration,
    optional = facts.optional,
    goes_on = function()
      for _, present in ipairs(body.removed and {} or body:deformers()) do
        if present == deformer then
          return true
        end
      end
    end,
  })
end

---Has the end of a run check a deformer that was put on a body, or each of a list.
---@param body graze.Body
---@param given any
function deformers.watch(body, given)
  local unchecked = native.state(body.world).deformers
  for _, deformer in ipairs(type(given) == "table" and given or { given }) do
    if baked[deformer] then
      watch_frames(body, deformer)
    elseif local_ones[deformer] and not unchecked[deformer] then
      unchecked[deformer], unchecked[#unchecked + 1] = body.name, deformer
    end
  end
end

function deformers.body_methods.add_deformer(body, deformer)
  local added = native.add_deformer(body, deformer)
  deformers.watch(body, added)
  return added
end

function deformers.body_methods.set_deformer(body, given)
  native.set_deformer(body, given)
  deformers.watch(body, given)
end

function deformers.body_methods.replace_deformer(body, old, new)
  local added = native.replace_deformer(body, old, new)
  deformers.watch(body, new)
  return added
end

---Why the first deformer that has been applied, and has had no vertex to move, is of no use.
---@param state graze.WorldState
---@param ended boolean the run is over, so that a region that moves has had its chance
---@return string?
function deformers.fault(state, ended)
  local kept = {}
  for _, deformer in ipairs(state.deformers) do
    local made, reached = local_ones[deformer], native.deformer_reached(deformer)
    if reached == false and (ended or not made.moves) then
      return ('%s%s has moved no vertex of "%s", as none lies in its %s, which is in the body\'s '
        .. "frame; widen that, or give the mesh more segments"):format(made.where, made.call,
        state.deformers[deformer], made.call:find("dent") and "radius" or "region")
    elseif not reached then
      kept[deformer], kept[#kept + 1] = state.deformers[deformer], deformer
    end
  end
  state.deformers = kept
end

return deformers

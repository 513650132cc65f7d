---graze.motion: the motions that run in C.
local check = require "graze.util.check"
local core = require "graze.arity"
local turns = require "graze.world.turns"
local unfinished = require "graze.world.unfinished"

local motion = {}
for name, make in pairs(core.motion) do
  motion[name] = make
end

function motion.keyframes(keys)
  local made = core.motion.keyframes(keys)
  turns.check_keys(keys)
  return made
end

function motion.move_to(options)
  local made = core.motion.move_to(options)
  turns.note_target(made, options.rotation)
  return made
end

---A sequence is a recording up to the end of the last one in it, or of the time that it gives that.
function motion.sequence(parts)
  local made, start = core.motion.sequence(parts), 0
  for _, part in ipairs(parts) do
    local own = part.motion or part[1]
    local duration, recorded = part.duration or part[2], unfinished.recorded[own or false]
    duration = duration or type(own) == "userdata" and own--[[@as graze.Motion]].duration
      or math.huge
    if recorded then
      unfinished.recorded[made] = {
        what = recorded.what, call = recorded.call, where = recorded.where,
        duration = start + math.min(duration, recorded.duration),
      }
    end
    start = start + duration
  end
  return made
end

---Keyframes from the rows of a CSV file.
---@param path string
---@param options graze.CsvOptions?
---@return graze.Motion
function motion.csv(path, options)
  return require("graze.recording.poses").motion(path, options)
end

return check.module("graze.motion", motion)

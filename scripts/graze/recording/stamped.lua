---Motions from recordings with stamps. They join a world's clock when a body takes them.
local check = require "graze.util.check"
local core = require "graze.core"
local unfinished = require "graze.world.unfinished"

local stamped = {}

---@type table<graze.Motion, table>
local recordings = check.shared("stamped motions", { __mode = "k" })
---@type table<graze.Body, graze.StampedPlayback>
local playing = check.shared("stamped bodies", { __mode = "k" })

---@param motion graze.Motion
---@param log graze.Recording
---@param keys table
function stamped.note(motion, log, keys)
  recordings[motion] = { file = log.file, reading = log.reading, duration = keys[#keys].time,
    loop = keys.loop, waiting = core.motion.keyframes { keys[1] } }
end

---@param body graze.Body one whose motion has been replaced
function stamped.release(body)
  playing[body] = nil
end

---Checks that a motion can play in a world now, and changes nothing.
---@param world graze.World
---@param motion any
---@param body graze.Body? if it exists yet
---@return fun(body: graze.Body)? join to be called once the body has the motion
function stamped.prepare(world, motion, body)
  local recorded = recordings[motion]
  if not recorded then
    return nil
  end
  local clock = require "graze.recording.clock"
  local playback = { file = recorded.file, reading = recorded.reading, loop = recorded.loop,
    duration = recorded.duration, drives = body and { [body] = true } or {} }
  local delay = clock.delay(world, playback)
  return function(driven)
    function playback.begin(wait)
      core.world.set_motion(driven, core.motion.sequence { { recorded.waiting, wait }, { motion } })
      unfinished.move(driven, motion, wait)
    end
    function playback.still_drives()
      return playing[driven] == playback and not driven.removed
    end
    playback.drives[driven], playing[driven] = true, playback
    if delay > 0 then
      playback.begin(delay)
    end
    clock.join(world, playback, delay)
  end
end

return stamped

---The clock that a world's recordings share, so that logs of one event keep their timing. It starts
---at the earliest first row.
local check = require "graze.util.check"
local source = require "graze.scenario.source"
local path = require "graze.util.path"

local clock = {}

---"ROS" is its simulated time, "day" the time of day, and "uptime" a clock of the machine's own.
---@alias graze.ClockKind "date"|"ROS"|"day"|"uptime"

---@class graze.Reading
---@field clock graze.ClockKind
---@field seconds number whole
---@field fraction number

---A recording that is being played.
---@class graze.StampedPlayback
---@field file string
---@field reading graze.Reading of its first row
---@field duration number in the file's seconds
---@field speed number?
---@field loop boolean?
---@field drives table<any, true> its body or joints
---@field still_drives fun(driven: any): boolean false once something else has taken one
---@field begin fun(delay: number) starts it again, holding its first row for so many seconds
---@field starts number? the world's time of its first row

---A longer wait for a recording, while no other plays, means that they are of different events.
local LONGEST_GAP = 60

---@type table<graze.World, graze.StampedPlayback[]>
local playbacks = check.shared("playbacks", { __mode = "k" })

---In the world's seconds, how long after `other` it starts.
local function lag(playback, other)
  local own, others = playback.reading, other.reading
  local seconds = (own.seconds - others.seconds) + (own.fraction - others.fraction)
  return (seconds * 1e9 + 0.5) // 1 / 1e9 / (playback.speed or 1)
end

local function length_of(playback)
  return playback.loop and math.huge or playback.duration / (playback.speed or 1)
end

local function refuse(playback, other, format, ...)
  source.fail({ file = playback.file }, "it can't share a clock with %s, as " .. format
    .. ': give start = "first" to play it from now, or the time at which it begins',
    path.shown(other.file), ...)
end

local function check_alike(playback, other)
  local kind = playback.reading.clock
  if lag(playback, other) == 0 then
    return
  elseif kind ~= other.reading.clock or kind == "uptime" then
    refuse(playback, other, "their times may be of different clocks")
  elseif playback.loop or other.loop then
    refuse(playback, other, "one of them loops")
  elseif (playback.speed or 1) ~= (other.speed or 1) then
    refuse(playback, other, "their speeds differ")
  end
end

---Those that still play, and would go on if `newcomer` began.
local function others_than(world, newcomer)
  local others = {}
  for _, playback in ipairs(playbacks[world] or {}) do
    local goes_on = false
    for driven in pairs(playback.drives) do
      goes_on = goes_on or not newcomer.drives[driven] and playback.still_drives(driven)
    end
    local has_ended = world.time > 0 and playback.starts + length_of(playback) <= world.time
    others[#others + 1] = goes_on and not has_ended and playback or nil
  end
  return others
end

---Finds when a recording must begin to keep its timing with the others, and changes nothing.
---@param world graze.World
---@param playback graze.StampedPlayback
---@return number delay from now; below 0 if it is the others that must wait
function clock.delay(world, playback)
  local others, gap = others_than(world, playback), math.huge
  for _, other in ipairs(others) do
    check_alike(playback, other)
    local after = lag(playback, other)
    gap = math.min(gap, math.max(after - length_of(other), -after - length_of(playback)))
  end
  if not others[1] then
    return 0
  elseif gap > LONGEST_GAP then
    refuse(playback, others[1], "%g s pass between them", gap)
  end
  local delay = others[1].starts + lag(playback, others[1]) - world.time
  if world.time > 0 and delay < -1e-9 then
    refuse(playback, others[1], "by that clock it began %g s ago", -delay)
  end
  return world.time > 0 and math.max(delay, 0) or delay
end

---Enters a recording that has begun with that delay, or with none if that was below 0.
---@param world graze.World
---@param playback graze.StampedPlayback
---@param delay number
function clock.join(world, playback, delay)
  local all = others_than(world, playback)
  for _, other in ipairs(delay < 0 and all or {}) do
    other.starts = other.starts - delay
    other.begin(other.starts)
  end
  playback.starts = world.time + math.max(delay, 0)
  all[#all + 1], playbacks[world] = playback, all
end

return clock

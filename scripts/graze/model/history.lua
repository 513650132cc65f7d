---What has driven each robot's joints during a run, so that a failure can say how the robot stood.
local check = require "graze.util.check"
local path = require "graze.util.path"
local selectors = require "graze.log.select"
local text = require "graze.util.text"
local time = require "graze.util.time"

local history = {}

---How a robot's joints were driven, up to a step after which that changed.
---@class graze.Era
---@field last_step number
---@field values string those that were set
---@field driving table<graze.Hinge, table> the rigs that drove the others
---@field ends_swept boolean? the change was by set_joints, and was no jump by request

---A robot that is set at every step would fill the memory. Past this, the older half is forgotten.
local MAX_ERAS = 200000

---@type table<graze.Log, table[]>
local robots = check.shared("robots", { __mode = "k" })

---@param inner table a model that has just been spawned
function history.begin(inner)
  local log = inner.world.log
  inner.history = { log = log, name = inner.root.name, id = inner.root.id, known_from = 0 }
  robots[log] = robots[log] or {}
  table.insert(robots[log], inner.plan.joints[1] and inner)
end

---Call it before each change to what drives the joints.
---@param inner table
---@param may_sweep boolean?
function history.note(inner, may_sweep)
  local eras = inner.history
  local step, era = eras.log.steps - 1, eras[#eras]
  eras.noted_at = eras.log.steps
  if step >= 0 and not (era and era.last_step == step) then
    era = { last_step = step, values = inner.kinematics:values(), driving = {}, ends_swept = true }
    for joint, playing in pairs(inner.driving) do
      era.driving[joint] = playing
    end
    eras[#eras + 1] = era
    if #eras == MAX_ERAS then
      eras.known_from = eras[MAX_ERAS // 2 + 2].last_step + 1
      table.move(eras, MAX_ERAS // 2 + 1, MAX_ERAS + MAX_ERAS // 2, 1)
    end
  end
  if era and not may_sweep then
    era.ends_swept = false
  end
end

local function value_in(era, joint, seconds)
  local playing = era.driving[joint]
  return playing and playing.rig:value(joint.slot, seconds - playing.since)
    or (("d"):unpack(era.values, 8 * joint.index - 7))
end

---The joints' values at a moment, and the era that it lies in.
local function values_at(inner, seconds)
  local eras, values, i = inner.history, {}, 1
  local steps = time.to_steps(seconds, eras.log.rate)
  while eras[i] and eras[i].last_step < steps do
    i = i + 1
  end
  local era = eras[i] or { values = inner.kinematics:values(), driving = inner.driving }
  -- Joints that are set at one step after another are swept in between.
  local before, earlier = eras[i - 1], eras[i - 2]
  local share = before and before.ends_swept and earlier
    and earlier.last_step == before.last_step - 1 and math.min(steps - before.last_step, 1) or 1
  for _, joint in ipairs(inner.plan.joints) do
    local value = value_in(era, joint, seconds)
    local from = share < 1 and not era.driving[joint]
      and value_in(before, joint, before.last_step / eras.log.rate) or value
    values[joint] = from + (value - from) * share
  end
  return values, era
end

---Such as "between lines 41 and 42 of log.csv".
local function row_of(playing, joint, seconds)
  local take = playing.take
  local elapsed = (seconds - playing.since) * (take.speed or 1)
  elapsed = (take.loop and take.duration > 0 and elapsed % take.duration or elapsed) + take.start
  for _, track in ipairs(take.trajectory.tracks) do
    local places, noun = track.points or track.lines, track.points and "point" or "line"
    if track.joint == joint and places then
      local i = 1
      while track.times[i + 1] and track.times[i + 1] <= elapsed + 1e-9 do
        i = i + 1
      end
      local where = (i == #places or elapsed <= track.times[i] + 1e-9) and places[i] > 0
        and ("at %s %d"):format(noun, places[i])
        or places[i] == 0 and ("on its way to %s %d"):format(noun, places[i + 1])
        or ("between %ss %d and %d"):format(noun, places[i], places[i + 1])
      return ("%s of %s"):format(where,
        take.trajectory.file and path.shown(take.trajectory.file) or "its waypoints")
    end
  end
end

local function describe(inner, seconds, lines)
  local values, era = values_at(inner, seconds)
  local fields, rows, seen = {}, {}, {}
  for _, joint in ipairs(inner.plan.joints) do
    local playing, value = era.driving[joint], values[joint]
    if not joint.leader then
      local name = text.printable(joint.name)
      fields[#fields + 1] = ("%s = %s"):format(name:find("^[%a_][%w_]*$") and name
        or ("[%q]"):format(name), text.number(math.abs(value) < 1e-9 and 0 or value))
    end
    if playing and not seen[playing] and not joint.leader then
      rows[#rows + 1], seen[playing] = row_of(playing, joint, seconds), true
    end
  end
  lines[#lines + 1] = ('at %s s, "%s" had { %s }'):format(text.number(seconds, 7),
    text.printable(inner.history.name), table.concat(fields, ", "))
  lines[#lines + 1] = rows[1] and "  " .. table.concat(rows, ", and ")
end

---The bodies of those names at a step, and all above them, by their numbers.
local function carriers(log, names, step)
  local found = {}
  for number, body in ipairs(log.bodies) do
    local above = (body.name == names.a or body.name == names.b) and body.spawned <= step
      and (body.removed or math.huge) >= step and number
    while above and not found[above] do
      found[above], above = true, selectors.state_at(log.bodies[above], step).parent
    end
  end
  return found
end

---The joint values of each robot that has or carries one of two bodies, and its recording's row.
---@param log graze.Log a saved one has no robots
---@param pair { a: string, b: string }
---@param seconds number
---@return string[] lines
function history.describe(log, pair, seconds)
  local lines, step = {}, time.step_from(seconds, log.rate)
  local involved = robots[log] and carriers(log, pair, step)
  for _, inner in ipairs(robots[log] or {}) do
    if involved[inner.history.id] and step >= inner.history.known_from then
      describe(inner, seconds, lines)
    end
  end
  return lines
end

return history

---Compares two logs by their events' types, pairs and times, as goldens and `graze diff` do.
local check = require "graze.util.check"
local logs = require "graze.log"
local params = require "graze.scenario.params"
local system = require "graze.system"
local text = require "graze.util.text"

---@class graze.DiffLine
---@field sign " "|"-"|"+"
---@field event graze.LogEvent

---@class graze.Diff
---@field lines graze.DiffLine[] every event of both logs, in order of time
---@field first integer the first line that only one of them has
---@field missing integer how many events only the first log has
---@field extra integer how many only the second has

local diff = {}

local TYPE_ORDER = { near = 1, enter = 2, spread = 3, exit = 4, clear = 5, zone = 6 }
---Depths that differ by no more than this share of the old one match.
local SAME_DEPTH = 0.05
local SETTINGS = { "scenario", "rate", "seed", "continuous" }
local LINES_BEFORE = 3

---Pairs go by name, so that spawning bodies in another order changes nothing.
local function entry_of(event, with_regions)
  local ordered = not system.bytes_before(event.b, event.a)
  local low, high = ordered and event.a or event.b, ordered and event.b or event.a
  local key = low .. "\0" .. high .. "\0" .. TYPE_ORDER[event.type] .. (event.state or "")
  if with_regions and event.a == event.b and event.region_a then
    local names = { event.region_a, event.region_b }
    table.sort(names, system.bytes_before)
    key = key .. table.concat(names, "\0")
  end
  return { event = event, key = key }
end

local function comes_before(a, b, tolerance)
  if math.abs(a.event.time - b.event.time) > tolerance then
    return a.event.time < b.event.time
  end
  return system.bytes_before(a.key, b.key)
end

---A log of version 1 has no regions, so beside one, the other's are left out too.
local function sorted_entries(log, with_regions)
  local entries = {}
  logs.measure_depths(log)
  for _, event in ipairs(log.events) do
    entries[#entries + 1] = (with_regions or event.type ~= "spread")
      and entry_of(event, with_regions) or nil
  end
  table.sort(entries, function(a, b)
    return comes_before(a, b, 0)
  end)
  return entries
end

local function depth_changed(old, new)
  return old.depth and math.abs((new.depth or math.huge) - old.depth) > SAME_DEPTH * old.depth
end

---@param old graze.Log
---@param new graze.Log
---@return graze.Diff? difference nil if the events match
function diff.events(old, new)
  local with_regions = old.version > 1 and new.version > 1
  local olds, news = sorted_entries(old, with_regions), sorted_entries(new, with_regions)
  local tolerance = 1e-6 / math.max(old.rate, new.rate)
  local lines, counts, first, i, j = {}, { ["-"] = 0, ["+"] = 0, [" "] = 0 }, nil, 1, 1
  while olds[i] or news[j] do
    local sign = " "
    if not news[j] or olds[i] and comes_before(olds[i], news[j], tolerance) then
      sign = "-"
    elseif not olds[i] or comes_before(news[j], olds[i], tolerance) then
      sign = "+"
    elseif with_regions and depth_changed(olds[i].event, news[j].event) then
      sign = "-" -- and the new one is then left over
    end
    lines[#lines + 1] = { sign = sign, event = (sign == "-" and olds[i] or news[j]).event }
    counts[sign], first = counts[sign] + 1, first or sign ~= " " and #lines or nil
    i, j = sign == "+" and i or i + 1, sign == "-" and j or j + 1
  end
  return first and { lines = lines, first = first, missing = counts["-"], extra = counts["+"] }
end

---Such as "2.5 s": enough digits to tell any two steps of a long run apart.
---@param seconds number
---@return string
function diff.seconds(seconds)
  return text.number(seconds, seconds < 100 and 6 or 9) .. " s"
end

---One event on a line.
---@param event graze.LogEvent
---@return string
function diff.event_text(event)
  local when = text.pad(diff.seconds(event.time), 11) .. text.pad(" step " .. event.step, 11)
  local pair = event.region_a and ("%s@%s, %s@%s"):format(event.a, event.region_a, event.b,
    event.region_b) or event.a .. ", " .. event.b .. (event.state and ": " .. event.state or "")
  return ("%s %-5s  %s%s"):format(when, event.type, text.printable(pair),
    event.depth and (", %s deep"):format(text.number(event.depth, 4)) or "")
end

---The first divergence, with the events around it.
---@param difference graze.Diff
---@param most integer how many lines may follow from there
---@return string[]
function diff.excerpt(difference, most)
  local from = math.max(difference.first - LINES_BEFORE, 1)
  local to = math.min(difference.first + math.min(most, #difference.lines) - 1, #difference.lines)
  local lines = {}
  lines[1] = from > 1 and ("  (%s before)"):format(text.count(from - 1, "equal event")) or nil
  for i = from, to do
    local line = difference.lines[i]
    lines[#lines + 1] = line.sign .. " " .. diff.event_text(line.event)
  end
  local rest = #difference.lines - to
  lines[#lines + 1] = rest > 0 and ("  (%d more)"):format(rest) or nil
  return lines
end

local function shown(value)
  return type(value) == "string" and check.describe(value) or params.to_text(value)
end

local function add_changes(changes, what, old, new, with_values)
  local names = {}
  for _, map in ipairs { old, new } do
    for name in pairs(map) do
      names[name] = true
    end
  end
  for _, name in ipairs(check.sorted_keys(names)) do
    local before, after, change = old[name], new[name], nil
    if before == nil or after == nil then
      change = before == nil and "is new" or "is gone"
    elseif params.to_text(before) ~= params.to_text(after) then
      change = with_values and ("changed from %s to %s"):format(shown(before), shown(after))
        or "changed"
    end
    changes[#changes + 1] = change and text.printable(("the %s %s %s"):format(what, name, change))
  end
end

---What went into the two runs differently, such as "the parameter speed changed from 1 to 2".
---@param old graze.Log
---@param new graze.Log
---@return string[]
function diff.inputs(old, new)
  local changes, settings = {}, { {}, {} }
  add_changes(changes, "parameter", old.params, new.params, true)
  add_changes(changes, "asset", old.assets, new.assets, false)
  changes[1] = changes[1] or "no parameter or asset changed"
  for _, name in ipairs(SETTINGS) do
    settings[1][name], settings[2][name] = old[name], new[name]
  end
  add_changes(changes, "setting", settings[1], settings[2], true)
  if old.time ~= new.time then
    local lengths = { diff.seconds(old.time), diff.seconds(new.time) }
    changes[#changes + 1] = ("the run's length changed from %s to %s"):format(table.unpack(lengths))
  end
  return changes
end

---Such as "first at 2 s (1 event missing, 2 extra)".
---@param difference graze.Diff
---@return string
function diff.headline(difference)
  local when = diff.seconds(difference.lines[difference.first].event.time)
  local missing = text.count(difference.missing, "event")
  return ("first at %s (%s missing, %d extra)"):format(when, missing, difference.extra)
end

return diff

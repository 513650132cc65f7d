---Distance against time: the least between two selectors at each step of a run, and its plot.
local native = require("graze.core").world
local text = require "graze.util.text"

---@class graze.DistanceCurve
---@field name string
---@field a graze.Terms
---@field b graze.Terms
---@field pairs "all"|"tested"|"apart"? which count; by default, those that are not ignored
---@field limit number? a distance to keep
---@field closest { time: number, distance: number }? which may lie between two steps
---@field distances table<integer, number> by step; none while there is no pair
---@field points number[][]? in place of those: times and distances

local curves = {}

local MOST_POINTS, MOST_IN_VIEWER = 1500, 4

---@param name string
---@param a graze.Terms
---@param b graze.Terms
---@return graze.DistanceCurve
function curves.new(name, a, b)
  return { name = name, a = a, b = b, distances = {} }
end

local function name_of(log, terms)
  local words = {}
  for i, term in ipairs(terms) do
    words[i] = log.bodies[term] and log.bodies[term].name or term
  end
  return table.concat(words, ", ")
end

---The curves that the viewer shows: of two bodies, or else of the first clearance rules, or else of
---the nearest pair that has to keep apart.
---@param log graze.Log
---@param names string[]
---@return graze.DistanceCurve[]
function curves.for_viewer(log, names)
  if #names == 2 then
    local curve = curves.new(table.concat(names, " · "), { names[1] }, { names[2] })
    curve.pairs = "all"
    return { curve }
  end
  local list = {}
  for _, rule in ipairs(log.rules) do
    if rule.type == "clearance" and #list < MOST_IN_VIEWER then
      table.insert(list, curves.new(name_of(log, rule.a) .. " · " .. name_of(log, rule.b), rule.a,
        rule.b))
      list[#list].limit = rule.distance
    end
  end
  if not list[1] then
    list[1] = curves.new("the nearest pair", { "**" }, { "**" })
    list[1].pairs = "apart"
  end
  return list
end

---The bodies that are in the world now. A term may match none of them.
local function present(world, terms)
  local found = {}
  for _, term in ipairs(terms) do
    local record = world.log.bodies[term]
    local wanted = type(term) == "string" and term
      or record and not record.removed and world:find(record.name)
    local bodies = wanted and native.bodies(world, { wanted }) or {}
    table.move(bodies, 1, #bodies, #found + 1, found)
  end
  return found
end

---Adds the step that a world has just taken.
---@param curve graze.DistanceCurve
---@param world graze.World
function curves.measure(curve, world)
  local a, b = present(world, curve.a), present(world, curve.b)
  curve.distances[world.step_index] = native.distance(world, a, b, curve.pairs or "tested")
end

---Has a world add each of its steps to some curves.
---@param list graze.DistanceCurve[]
---@param world graze.World
function curves.follow(list, world)
  require("graze.world").observe(world, function()
    for _, curve in ipairs(list) do
      curves.measure(curve, world)
    end
  end)
end

---A curve as times and distances, with its closest approach. Of a long run's steps it keeps the
---nearest in each stretch. A point with no distance is a gap.
---@param curve graze.DistanceCurve
---@param rate number
---@param steps integer
---@param most integer?
---@return number[][]
function curves.points(curve, rate, steps, most)
  local points, stride, closest = {}, math.ceil(steps / (most or MOST_POINTS)), curve.closest
  for first = 0, steps - 1, math.max(stride, 1) do
    local least = first
    for step = first + 1, math.min(first + stride, steps) - 1 do
      least = (curve.distances[step] or math.huge) < (curve.distances[least] or math.huge) and step
        or least
    end
    if closest and closest.time < least / rate then
      points[#points + 1], closest = { closest.time, closest.distance }, nil
    end
    points[#points + 1] = { least / rate, curve.distances[least] }
  end
  return points
end

---@param list graze.DistanceCurve[]
---@param log { rate: number, steps: integer, time: number }
---@param def table a graze.plot.Def without its series: the title and so on, and any other guides
---@return string
function curves.svg(list, log, def)
  local plot, marks = require "graze.plot", {}
  def.x = { label = "time (s)", min = 0, max = log.time > 0 and log.time or nil }
  def.y, def.series, def.guides = { label = "distance", min = 0 }, {}, def.guides or {}
  for i, curve in ipairs(list) do
    local closest, color = curve.closest, plot.COLORS[(i - 1) % #plot.COLORS + 1]
    def.series[i] = {
      name = #list > 1 and curve.name or nil, color = color, dashed = curve.points ~= nil,
      points = curve.points or curves.points(curve, log.rate, log.steps), marker = false,
    }
    def.guides[#def.guides + 1] = curve.limit
      and { y = curve.limit, label = "keep clear " .. text.number(curve.limit) }
    marks[#marks + 1] = closest and { line = false, marker = "circle", color = color, points = { {
      closest.time, closest.distance,
      title = ("%s: %s at %s s"):format(curve.name, text.number(closest.distance),
        text.number(closest.time)),
    } } }
  end
  table.move(marks, 1, #marks, #list + 1, def.series)
  return plot.svg(def)
end

return curves

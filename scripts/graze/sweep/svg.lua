---A sweep as a plot: the time of first contact against one parameter, or a map over two.
local path = require "graze.path"
local plot = require "graze.plot"
local text = require "graze.text"

local BLUE, ORANGE, _, PINK, AMBER, _, INK = table.unpack(plot.COLORS)

---The axes with more than one value, each with `at(sample)`, its coordinate.
local function varying_axes(results)
  local chosen = {}
  for i, axis in ipairs(results.axes) do
    if #axis.values > 1 or i == #results.axes and #chosen == 0 then
      local places = {}
      for place, value in ipairs(axis.values) do
        places[value] = place
      end
      chosen[#chosen + 1] = {
        index = i, label = axis.name, names = not axis.step and axis.values or nil,
        at = function(sample)
          return axis.step and tonumber(sample.values[i]) or places[sample.values[i]]
        end,
      }
    end
  end
  return chosen
end

local function points_series(name, marker, color)
  return { name = name, points = {}, line = false, marker = marker, color = color }
end

local function only_filled(all)
  local filled = {}
  for _, series in ipairs(all) do
    filled[#filled + 1] = #series.points > 0 and series or nil
  end
  return filled
end

local function line_plot(results, x)
  local hits = points_series("first contact", "circle", ORANGE)
  local clear = points_series("none by the end", "ring", BLUE)
  local failed, guides = points_series("error", "diamond", PINK), {}
  for _, sample in ipairs(results.samples) do
    local series = sample.problem and failed or sample.collides and hits or clear
    local title = ("%s=%s"):format(x.label, sample.values[x.index])
    local time = sample.time or sample.duration or 0
    table.insert(series.points, { x.at(sample), time, title = title })
  end
  for i, boundary in ipairs(results.boundaries) do
    local value = x.at(boundary.ends[boundary.ends[1].collides and 1 or 2])
    guides[i] = { x = value, label = text.number(value) }
  end
  return {
    x = x, y = { label = "time (s)", min = 0 }, guides = guides,
    series = only_filled { hits, clear, failed },
  }
end

---With more than two parameters, a place on the map stands for all the values of the others.
local function map_plot(results, x, y)
  local cells, order = {}, {}
  for _, sample in ipairs(results.samples) do
    local key = sample.values[x.index] .. "\0" .. sample.values[y.index]
    if not cells[key] then
      cells[key] = { x.at(sample), y.at(sample), runs = 0, hits = 0 }
      order[#order + 1] = cells[key]
    end
    local cell = cells[key]
    cell.runs, cell.hits = cell.runs + 1, cell.hits + (sample.collides and 1 or 0)
    cell.failed = cell.failed or sample.problem
    cell.title = ("%s=%s, %s=%s: %d of %d collide"):format(x.label, sample.values[x.index], y.label,
      sample.values[y.index], cell.hits, cell.runs)
  end
  local hits = points_series("collides", "square", ORANGE)
  local some = points_series("some collide", "triangle", AMBER)
  local clear = points_series("clear", "ring", BLUE)
  local failed = points_series("error", "diamond", PINK)
  local edges = points_series("boundary", "circle", INK)
  for _, cell in ipairs(order) do
    local series = cell.hits == 0 and clear or cell.hits == cell.runs and hits or some
    table.insert((cell.failed and failed or series).points, cell)
  end
  for _, boundary in ipairs(results.boundaries) do
    if boundary.axis == x.index or boundary.axis == y.index then
      table.insert(edges.points, { x.at(boundary.ends[1]), y.at(boundary.ends[1]) })
    end
  end
  return { x = x, y = y, series = only_filled { hits, some, clear, failed, edges } }
end

---@param results graze.SweepResults
---@return string
return function(results)
  local x, y = table.unpack(varying_axes(results))
  local def = y and map_plot(results, x, y) or line_plot(results, x)
  def.title = path.base(results.scene)
  def.subtitle = results.between and "contact between " .. table.concat(results.between, " and ")
    or "any contact"
  return plot.svg(def)
end

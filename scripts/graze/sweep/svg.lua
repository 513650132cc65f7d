---A sweep as a plot: the time of first contact against one parameter, or a map over two.
---Where clearance was measured, it is that against the parameter that sways it most.
local path = require "graze.util.path"
local plot = require "graze.plot"
local text = require "graze.util.text"

local BLUE, ORANGE, _, PINK, AMBER, _, INK = table.unpack(plot.COLORS)

---The axes with more than one value, each with `at(sample)`, its coordinate.
local function varying_axes(results)
  local chosen = {}
  for i, axis in ipairs(results.axes) do
    if #axis.values > 1 or axis.low or i == #results.axes and #chosen == 0 then
      local places = {}
      for place, value in ipairs(axis.values) do
        places[value] = place
      end
      chosen[#chosen + 1] = {
        index = i, label = axis.name, names = not (axis.step or axis.low) and axis.values or nil,
        at = function(sample)
          return (axis.step or axis.low) and tonumber(sample.values[i])
            or places[sample.values[i]]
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

---The square of the correlation between an axis and the clearance.
local function sway(samples, axis)
  local count, x, y, xx, yy, xy = 0, 0, 0, 0, 0, 0
  for _, sample in ipairs(samples) do
    if sample.clearance then
      local a, b = axis.at(sample) - axis.at(samples[1]), sample.clearance
      count, x, y, xx, yy, xy = count + 1, x + a, y + b, xx + a * a, yy + b * b, xy + a * b
    end
  end
  local spread = (count * xx - x * x) * (count * yy - y * y)
  return spread > 0 and (count * xy - x * y) ^ 2 / spread or 0
end

local function clearance_plot(results, axes)
  local x, all = axes[1], {
    points_series(results.random and "draws" or "runs", "ring", BLUE),
    points_series("search", "circle", ORANGE),
  }
  for _, axis in ipairs(axes) do
    x = sway(results.samples, axis) > sway(results.samples, x) and axis or x
  end
  for i, samples in ipairs { results.samples, results.searched } do
    for _, sample in ipairs(samples) do
      local title = table.concat(sample.values, " ")
      table.insert(all[i].points, { x.at(sample), sample.clearance, title = title })
    end
  end
  local limit = results.keep_clear
  return {
    x = x, y = { label = "least clearance", min = 0 }, series = only_filled(all),
    guides = { limit and { y = limit, label = "keep clear " .. text.number(limit) } },
  }
end

---@param results graze.SweepResults
---@return string
return function(results)
  local axes, measured = varying_axes(results), results.searched or results.keep_clear
  local def = measured and clearance_plot(results, axes)
    or axes[2] and map_plot(results, axes[1], axes[2]) or line_plot(results, axes[1])
  def.title = path.base(results.scene)
  local between = results.between and " between " .. table.concat(results.between, " and ")
  def.subtitle = measured and "the nearest pair" .. (between or "")
    or between and "contact" .. between or "any contact"
  return plot.svg(def)
end

---Distance against time, for the report of a failed keeps_clear. A log has no more than when a pair
---passed a rule's distance and its closest approach, so the scenario is run again for the rest.
local curves = require "graze.clearance.curves"
local progress = require "graze.util.progress"
local study = require "graze.clearance.study"
local text = require "graze.util.text"
local workers = require "graze.runner.workers"

local distance_plot = {}

local MOST_RERUNS, TIMEOUT = 40, 60

local function svg_of(curve, run, evidence, subtitle)
  local guides = {}
  for i, time in ipairs(evidence.window or {}) do
    guides[i] = { x = time, label = i == 1 and "from" or "to" }
  end
  return curves.svg({ curve }, run,
    { subtitle = subtitle, width = 900, height = 300, guides = guides })
end

local function curve_of(kept)
  local curve = curves.new(kept.name, kept.a, kept.b)
  curve.limit, curve.closest = kept.limit, kept.closest
  return curve
end

---Gives nothing if the spec had changed the world, so that the scenario alone runs another way.
local function rerun(evidence)
  local kept = evidence.distance
  local curve, options = curve_of(kept), { params = kept.origin.params }
  local function run(world)
    require("graze.world").run(world, evidence.duration)
  end
  local nearest = study.run {
    scene = kept.origin.path, load = options, between = { kept.a, kept.b }, least_only = true,
    run = run,
  }[1]
  if not (nearest and kept.least)
    or text.number(nearest.distance, 4) ~= text.number(kept.least, 4) then
    return nil
  end
  local world = study.load(kept.origin.path, options, function(made)
    curves.follow({ curve }, made)
  end)
  run(world)
  return svg_of(curve, world.log, evidence, "the least distance between " .. kept.name)
end

local function from_log(evidence)
  local curve = curve_of(evidence.distance)
  curve.points = evidence.distance.points
  return svg_of(curve, { time = evidence.duration }, evidence,
    ("what the log holds of %s: where they passed a rule's distance, and their closest"):format(
      evidence.distance.pair))
end

---@param failures graze.test.Result[]
---@param jobs integer?
---@return table<graze.test.Result, string> svg for each that has a distance
function distance_plot.draw(failures, jobs)
  local drawn, queue, done = {}, {}, 0
  local bar ---@type graze.Progress
  for _, result in ipairs(failures) do
    local kept = result.evidence and result.evidence.distance
    drawn[result] = kept and from_log(result.evidence)
    queue[#queue + 1] = kept and kept.origin and #queue < MOST_RERUNS and {
      run = function(send) send { svg = rerun(result.evidence) } end,
      on_message = function(message) drawn[result] = message.svg or drawn[result] end,
      on_end = function()
        done = done + 1
        bar:update(done)
      end,
    } or nil
  end
  bar = progress.new(#queue, "plots")
  local _ <close> = bar
  workers.run(queue, { jobs = jobs, timeout = TIMEOUT })
  return drawn
end

return distance_plot

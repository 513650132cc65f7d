---A log as JSON Lines: see docs/log-format.md.
local allowed = require "graze.log.allowed"
local json = require "graze.util.json"

local HEADER_ORDER = {
  "format", "version", "scenario", "rate", "seed", "detail", "continuous", "tolerance",
}
local ORDER = {
  "type", "name", "step", "steps", "time", "events", "stopped", "a", "b", "region_a", "region_b",
  "zone", "state", "kind", "count", "impact_time", "parting_time", "crossing_time", "clearance",
  "distance", "point", "normal",
}

local function header_line(log)
  local settings = json.encode({
    format = "graze-log", version = log.version, scenario = log.scenario, rate = log.rate,
    seed = log.seed, detail = log.detail, continuous = log.continuous, tolerance = log.tolerance,
  }, HEADER_ORDER)
  -- apart, so that a parameter named "rate" keeps its place in byte order
  return ('%s,"params":%s,"assets":%s}'):format(settings:sub(1, -2),
    json.encode(json.object(log.params)), json.encode(json.object(log.assets)))
end

---@param log graze.Log
---@param ending string put after each line
---@return string[]
return function(log, ending)
  local lines = { header_line(log) .. ending }
  for i, event in ipairs(log.events) do
    lines[i + 1] = json.encode(event, ORDER) .. ending
  end
  local contacts = not log.golden and allowed.list(log) or {}
  lines[#lines + 1] = json.encode({
    type = "summary", steps = log.steps, time = log.time, events = #log.events,
    stopped = log.stopped, bodies = log.bodies, rules = log.rules, closest = log:approaches(),
    golden = log.golden, doubts = log.doubts, allowed = contacts[1] and contacts or nil,
    regions = log.regions[1] and log.regions,
  }, ORDER) .. ending
  return lines
end

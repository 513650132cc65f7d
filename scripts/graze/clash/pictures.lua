---Shows findings: each as a PNG file, or all in a window.
local check = require "graze.util.check"
local clash = require "graze.clash"
local files = require "graze.util.files"
local jobs = require "graze.clash.jobs"
local models = require "graze.view.model"
local session = require "graze.view.session"
local settings_of = require "graze.view.settings"

local pictures = {}

local WIDTH, HEIGHT = 800, 500

local function entry_of(result, finding)
  return {
    a = result.prefix .. finding.a, b = result.prefix .. finding.b, region_a = finding.region_a,
    region_b = finding.region_b, depth = finding.depth, distance = finding.distance,
    clip = finding.clip, time = finding.time, status = finding.status, note = clash.moment(finding),
    rate = finding.time and models.rate_for(finding.time),
    point = finding.inside and finding.point,
  }
end

local function prepare(result, options)
  local settings = settings_of(result.name)
  settings.clearance = result.clearance
  return settings, models.opener(result.file, options, settings)
end

---@param result graze.ClashResult
---@param options table
---@param wanted { finding: graze.Finding, file: string }[]
function pictures.draw(result, options, wanted)
  local function start()
    local settings, open = prepare(result, options)
    settings.show.panels, settings.history_bytes = false, 0
    return session.photographer(WIDTH, HEIGHT, settings, open)
  end
  jobs(wanted, { unit = "pictures", jobs = options.jobs, start = start }, function(item, take)
    local written, reason = files.write(item.file, take(entry_of(result, item.finding)))
    if not written then
      check.refuse("cannot write %s", reason)
    end
    return {}
  end)
end

---@param result graze.ClashResult
---@param options table
function pictures.view(result, options)
  local settings, open = prepare(result, options)
  settings.findings = {}
  for _, findings in ipairs { result.clashes, result.near, result.touches } do
    for _, finding in ipairs(findings) do
      table.insert(settings.findings, entry_of(result, finding))
    end
  end
  session.run({ view = true, finding = settings.findings[1] }, settings, open)
end

return pictures

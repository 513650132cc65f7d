---The findings as CSV and as JUnit XML.
local clash = require "graze.clash"
local csv = require "graze.util.csv"
local junit = require "graze.runner.junit"

local tables = {}

local COLUMNS = {
  "kind", "status", "clip", "time", "a", "region_a", "b", "region_b", "depth", "bind_depth",
  "baseline_depth", "distance", "x", "y", "z",
}

---@param result graze.ClashResult
---@return string[]
function tables.csv(result)
  local rows = { csv.row(COLUMNS, #COLUMNS) }
  for _, findings in ipairs { result.clashes, result.gone or {}, result.near, result.touches } do
    for _, found in ipairs(findings) do
      local gone, point = found.status == "gone", found.point or {}
      rows[#rows + 1] = csv.row({
        found.kind, found.status, found.clip, found.time, found.a, found.region_a, found.b,
        found.region_b, not gone and found.depth or nil, found.bind,
        gone and found.depth or found.was, found.distance, point[1], point[2], point[3],
      }, #COLUMNS)
    end
  end
  return rows
end

local function case_of(result, name, findings)
  local failures = {}
  for _, finding in ipairs(findings) do
    failures[#failures + 1] = clash.fails(finding)
      and (finding.status and finding.status .. ": " or "") .. clash.sentence(result, finding)
      or nil
  end
  return {
    file = result.name, name = name, seconds = 0, status = failures[1] and "failed" or "passed",
    message = failures[1] and table.concat(failures, "\n"),
  }
end

---A case for each clip or, at rest, for each pair that clashes.
---@param result graze.ClashResult
---@return string
function tables.junit(result)
  local cases, of_clip = {}, {}
  for _, finding in ipairs(result.clashes) do
    if finding.clip then
      of_clip[finding.clip] = of_clip[finding.clip] or {}
      table.insert(of_clip[finding.clip], finding)
    else
      local name = clash.place(finding, "a") .. " and " .. clash.place(finding, "b")
      cases[#cases + 1] = case_of(result, name, { finding })
    end
  end
  for _, clip in ipairs(result.clips or {}) do
    cases[#cases + 1] = case_of(result, clip.name, of_clip[clip.name] or {})
  end
  cases[1] = cases[1] or case_of(result, "no parts clash", {})
  local outcome = {} ---@type table of a run's results, JUnit needs only the cases
  outcome.results = cases
  return junit.xml(outcome)
end

return tables

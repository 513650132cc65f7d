---The HTML report: one static page, with no script, that opens from a file.
local check = require "graze.util.check"
local claims = require "graze.runner.claims"
local diff = require "graze.log.diff"
local distance_plot = require "graze.runner.distance_plot"
local files = require "graze.util.files"
local markup = require "graze.util.markup"
local path = require "graze.util.path"
local pictures = require "graze.runner.pictures"
local results = require "graze.runner.results"
local shards = require "graze.runner.shards"
local text = require "graze.util.text"
local timeline = require "graze.runner.timeline"

local report = {}

local tag, words = markup.tag, markup.text
local STYLE_FILE = check.package_source:sub(2) .. "runner/report.css"
local POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file:"
local DIFF_TAGS = { ["-"] = "del", ["+"] = "ins" }

local function appender(list)
  return function(...)
    table.move({ ... }, 1, select("#", ...), #list + 1, list)
  end
end

local KEYS = { { "contact", "contact" }, { "allowed", "allowed contact" },
  { "near", "within clearance" }, { "zone", "in the zone" } }

local function legend(evidence)
  local keys, drawn = {}, { contact = true }
  local add = appender(keys)
  for _, row in ipairs(evidence.rows) do
    for _, span in ipairs(row.spans) do
      drawn[span.kind] = true
    end
  end
  for _, key in ipairs(KEYS) do
    add(drawn[key[1]] and words("span", { class = "key " .. key[1] }, key[2]) or nil)
  end
  add(evidence.rows[1].golden and words("span", { class = "key golden" }, "golden"))
  add(evidence.window and words("span", { class = "key asked" }, "asked about"))
  if evidence.pairs > #evidence.rows then
    add(words("span", nil, ("%d of %d pairs"):format(#evidence.rows, evidence.pairs)))
  end
  return tag("p", { class = "faint" }, keys)
end

local function diff_block(lines)
  local marked = {}
  for i, line in ipairs(lines) do
    marked[i] = words(DIFF_TAGS[line:sub(1, 1)] or "span", nil, line)
  end
  return tag("pre", { class = "diff" }, table.concat(marked, "\n"))
end

local function folded(title, contents)
  return tag("details", nil, { words("summary", nil, title), words("pre", nil, contents) })
end

local function add_evidence(add, evidence, picture, plot)
  if evidence.rows[1] then
    add(words("h4", nil, "Timeline"), timeline(evidence), legend(evidence))
  else
    add(words("h4", nil, "Timeline"), words("p", { class = "faint" }, "The run had no events."))
  end
  if plot then
    add(words("h4", nil, "Distance"), tag("div", { class = "plot" }, plot))
  end
  if evidence.diff then
    add(words("h4", nil, "Golden diff (− golden, + this run)"), diff_block(evidence.diff))
  end
  if evidence.command then
    local at = evidence.scene[#evidence.scene]
    add(words("h4", nil, "The scenario at " .. diff.seconds(tonumber(at) or 0)))
    for _, drawn in ipairs(picture or {}) do
      local shot = drawn.shot
      local caption = shot and ("%s and %s at %s s"):format(shot.a, shot.b, shot.at)
      local image = tag("img", { src = drawn.file, alt = caption or "the scenario at that moment" })
      add(tag("a", { href = drawn.file }, image))
      add(caption and words("p", { class = "faint" }, caption))
    end
    if picture and picture.problem then
      add(words("p", { class = "faint" }, "No picture: " .. picture.problem))
    end
    add(words("pre", { class = "command" }, evidence.command))
  end
  add(evidence.events[1] and folded("Events", table.concat(evidence.events, "\n")))
end

local function failure_section(number, result, picture, plot)
  local parts = {}
  local add = appender(parts)
  add(words("h3", nil, result.name), words("p", { class = "faint" }, results.place(result)))
  add(words("pre", { class = "message" }, result.message))
  if result.evidence then
    add_evidence(add, result.evidence, picture, plot)
  end
  add(result.printed and folded("What it printed", result.printed))
  return tag("section", { class = "failure", id = "failure-" .. number }, parts)
end

local function file_section(list, numbers)
  local rows = {}
  for i, result in ipairs(list) do
    local name = numbers[result]
      and words("a", { href = "#failure-" .. numbers[result] }, result.name)
    rows[i] = tag("tr", nil, words("td", { class = result.status }, result.status)
      .. tag("td", nil, name or markup.escape(result.name))
      .. words("td", { class = "faint" }, ("%.2f s"):format(result.seconds)))
  end
  local well = results.all_well(list)
  local totals = words("span", { class = well and "passed" or "failed" }, results.summary(list))
  local heading = tag("summary", nil, markup.escape(list[1].file) .. ": " .. totals)
  return tag("details", { open = not well and "" }, { heading, tag("table", nil, rows) })
end

local function body(outcome, failures, drawn, plots)
  local parts, numbers, shard = {}, {}, outcome.shard
  local add, groups = appender(parts), results.by_file(outcome.results)
  local class = results.all_well(outcome.results) and "passed" or "failed"
  add(words("h1", { class = class }, results.summary(outcome.results)))
  add(words("p", { class = "faint" }, ("graze test: %s in %.2f s%s"):format(
    text.count(#groups, "file"), outcome.seconds,
    shard.count > 1 and (", shard %d/%d"):format(shard.index, shard.count) or "")))
  for number, result in ipairs(failures) do
    numbers[result] = number
    add(failure_section(number, result, drawn[result], plots[result]))
  end
  local orphans = shard.count == 1 and claims.orphans(outcome) or {}
  if #orphans > 0 then
    add(words("h2", nil, "Orphan goldens"), words("pre", nil, table.concat(orphans, "\n")))
  end
  add(words("h2", nil, "All specs"))
  for _, list in ipairs(groups) do
    add(file_section(list, numbers))
  end
  return tag("body", nil, parts)
end

---Writes FOLDER/index.html and its pictures.
---@param outcome graze.TestResults
---@param folder string
---@param jobs integer?
---@return string page
function report.write(outcome, folder, jobs)
  local made, reason = files.make_folders(folder)
  if not made then
    check.refuse("cannot write %s", reason)
  end
  local failures, page = {}, path.join(folder, "index.html")
  for _, result in ipairs(outcome.results) do
    failures[#failures + 1] = results.is_failure(result) and result or nil
  end
  local head = tag("head", nil, {
    tag("meta", { charset = "utf-8" }),
    tag("meta", { name = "viewport", content = "width=device-width, initial-scale=1" }),
    tag("meta", { ["http-equiv"] = "Content-Security-Policy", content = POLICY }),
    words("title", nil, "graze: " .. results.summary(outcome.results)),
    tag("style", nil, check.ok(files.read(STYLE_FILE))),
  })
  local drawn, plots = pictures.draw(failures, folder, jobs), distance_plot.draw(failures, jobs)
  local html = { head, body(outcome, failures, drawn, plots) }
  shards.write(page, { "<!DOCTYPE html>\n", tag("html", { lang = "en" }, html), "\n" })
  return page
end

return report

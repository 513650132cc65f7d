---The report: one static page, with no script, and its pictures beside it.
local check = require "graze.util.check"
local clash = require "graze.clash"
local files = require "graze.util.files"
local markup = require "graze.util.markup"
local path = require "graze.util.path"
local text = require "graze.util.text"

local tag, words = markup.tag, markup.text
local STYLE_FILES = { "runner/report.css", "clash/report.css" }
local POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file:"
local DEFAULT_PICTURES = 100
local LEGEND = "The orange part shows through the blue one. The yellow line is where they cross, "
  .. "and the dot is the deepest point that was found on either."
local CLASSES = { new = "failed", worse = "failed", known = "faint", gone = "passed" }

---Those that fail come first. Of an animated model it is each clip's worst, even one that passes,
---and each pair's, since the same pair in every clip would crowd the others out.
local function choose_pictures(result, most)
  local chosen, numbers = {}, {}
  local function add(finding)
    if finding and not numbers[finding] and #chosen < most then
      chosen[#chosen + 1] = finding
      numbers[finding] = #chosen
    end
  end
  for _, finding in ipairs(result.gone and result.clashes or {}) do
    add(clash.fails(finding) and finding)
  end
  for i = 1, result.clips and most // 10 or 0 do
    add(result.clashes[i])
  end
  for _, clip in ipairs(result.clips or {}) do
    add(clip.worst)
  end
  for _, pair in ipairs(result.clips and clash.by_pair(result) or {}) do
    add(pair.worst)
  end
  for _, findings in ipairs { result.clashes, result.near } do
    for _, finding in ipairs(findings) do
      add(finding)
    end
  end
  return chosen, numbers
end

local function picture_name(number)
  return ("finding-%d.png"):format(number)
end

---Returns why there are none, if that is so.
local function draw(result, options, chosen)
  for _, name in ipairs(files.list(options.report) or {}) do
    if name:find("^finding%-%d+%.png$") then
      os.remove(path.join(options.report, name))
    end
  end
  local wanted = {}
  for number, finding in ipairs(chosen) do
    wanted[number] = { finding = finding, file = path.join(options.report, picture_name(number)) }
  end
  local drawn, problem = pcall(function()
    require("graze.clash.pictures").draw(result, options, wanted)
  end)
  return not drawn and tostring(problem):match("^[^\n]*") or nil
end

local function table_of(title, headings, items, cells, open)
  local heads, rows = {}, {}
  for i, heading in ipairs(headings) do
    heads[i] = words("th", nil, heading)
  end
  rows[1] = tag("tr", nil, table.concat(heads))
  for rank, item in ipairs(items) do
    rows[rank + 1] = tag("tr", nil, words("td", { class = "faint" }, tostring(rank))
      .. table.concat(cells(item)))
  end
  local heading = words("summary", nil, ("%s (%d)"):format(title, #items))
  return items[1] and tag("details", { open = open and "" }, { heading, tag("table", nil, rows) })
    or ""
end

local function cell(contents, class)
  return words("td", { class = class or false }, contents or "")
end

local function link_cell(number)
  return tag("td", nil, number and words("a", { href = "#finding-" .. number }, "picture") or "")
end

local function findings_table(result, numbers, title, findings, open)
  local headings =
    { "", findings[1] and findings[1].distance and "Gap" or "Depth", "Part", "Against" }
  headings[#headings + 1] = result.clips and "Bind pose"
  headings[#headings + 1] = result.clips and "When"
  headings[#headings + 1] = result.gone and "Status"
  headings[#headings + 1] = ""
  return table_of(title, headings, findings, function(finding)
    local cells = {
      cell(text.length(finding.depth or finding.distance, result.metres), "length"),
      cell(clash.place(finding, "a")), cell(clash.place(finding, "b")),
    }
    cells[#cells + 1] = result.clips
      and cell(text.length(finding.bind or 0, result.metres), "length")
    cells[#cells + 1] = result.clips and cell(clash.moment(finding))
    cells[#cells + 1] = result.gone and cell(finding.status, CLASSES[finding.status])
    cells[#cells + 1] = link_cell(numbers[finding])
    return cells
  end, open)
end

local function clip_tables(result, numbers)
  local function excess(finding)
    return cell(text.length(clash.excess(finding), result.metres), "length")
  end
  local clips = table_of("Clips, worst first", { "", "Past the bind pose", "Clip", "Clashes", "" },
    result.clips, function(clip)
      local verdict = clip.clashes > 0 and cell(tostring(clip.clashes), "failed")
        or cell("none", "passed")
      return { excess(clip.worst), cell(clip.name), verdict, link_cell(numbers[clip.worst or 0]) }
    end, true)
  local headings = { "", "Past the bind pose", "Part", "Against", "Worst", "Clips", "" }
  return clips .. table_of("Pairs, worst first", headings, clash.by_pair(result), function(pair)
    local worst = pair.worst
    return {
      excess(worst), cell(clash.place(worst, "a")), cell(clash.place(worst, "b")),
      cell(clash.moment(worst)), cell(tostring(pair.clips)), link_cell(numbers[worst]),
    }
  end, false)
end

local function figure(result, finding, number)
  local sentence, name = clash.sentence(result, finding), picture_name(number)
  local status = finding.status and words("b", { class = CLASSES[finding.status] }, finding.status)
    or finding.kind == "touch" and words("b", { class = "passed" }, "passes")
  return tag("figure", { id = "finding-" .. number }, {
    tag("a", { href = name },
      tag("img", { src = name, alt = sentence, width = 800, height = 500 })),
    tag("figcaption", nil, (status and status .. " " or "") .. markup.escape(sentence)),
  })
end

local function body(result, chosen, numbers, problem)
  local verdict = clash.count_failures(result) > 0 and "failed" or "passed"
  local parts = {
    words("h1", nil, result.name),
    words("p", { class = "verdict " .. verdict }, clash.summary(result)),
    words("p", { class = "faint" }, clash.conditions(result)),
    clash.hints(result)[1] and words("p", nil, table.concat(clash.hints(result), " ")) or "",
    result.clips and clip_tables(result, numbers) or "",
    findings_table(result, numbers, "Clashes, deepest first", result.clashes, not result.clips),
    findings_table(result, numbers, "Gone since the baseline", result.gone or {}, true),
    findings_table(result, numbers, "Near misses, nearest first", result.near, true),
    findings_table(result, numbers, "Touches", result.touches, false),
  }
  local figures = {}
  for number, finding in ipairs(chosen) do
    figures[number] = figure(result, finding, number)
  end
  parts[#parts + 1] = problem and words("p", { class = "faint" }, "No pictures: " .. problem)
  if figures[1] then
    parts[#parts + 1] = words("h2", nil, "Pictures")
    parts[#parts + 1] = words("p", { class = "faint" }, LEGEND)
    parts[#parts + 1] = tag("div", { class = "figures" }, figures)
  end
  return parts
end

local function page(result, parts)
  local styles = {}
  for i, file in ipairs(STYLE_FILES) do
    styles[i] = check.ok(files.read(check.package_source:sub(2) .. file))
  end
  return "<!DOCTYPE html>\n" .. tag("html", { lang = "en" }, {
    tag("head", nil, {
      tag("meta", { charset = "utf-8" }),
      tag("meta", { name = "viewport", content = "width=device-width, initial-scale=1" }),
      tag("meta", { ["http-equiv"] = "Content-Security-Policy", content = POLICY }),
      words("title", nil, result.name .. ": " .. clash.summary(result)),
      tag("style", nil, table.concat(styles)),
    }),
    tag("body", nil, parts),
  }) .. "\n"
end

---@param result graze.ClashResult
---@param options table
---@return string file
return function(result, options)
  local made, reason = files.make_folders(options.report)
  if not made then
    check.refuse("cannot make the folder %s", reason)
  end
  local chosen, numbers = choose_pictures(result, options.pictures or DEFAULT_PICTURES)
  local problem = chosen[1] and draw(result, options, chosen)
  if problem then
    io.stderr:write("graze: the report has no pictures: ", problem, "\n")
    chosen, numbers = {}, {}
  end
  local file = path.join(options.report, "index.html")
  made, reason = files.write(file, page(result, body(result, chosen, numbers, problem)))
  if not made then
    check.refuse("cannot write %s", reason)
  end
  return file
end

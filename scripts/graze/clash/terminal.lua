---Prints the findings.
local clash = require "graze.clash"
local text = require "graze.util.text"

local MOST_LINES = 20
local COLORS = { new = "red", worse = "red", known = "dim", gone = "green" }

local function print_list(title, items, all, describe)
  local paint = text.painter(io.stdout)
  if items[1] then
    io.stdout:write(paint("bold", title), "\n")
  end
  local count = all and #items or math.min(#items, MOST_LINES)
  for i = 1, count do
    local words, status = describe(items[i])
    io.stdout:write(("%4d  "):format(i),
      status and paint(COLORS[status], text.pad(status, 7)) or "", text.printable(words), "\n")
  end
  if items[1] then
    io.stdout:write(count < #items and ("      and %d more: see --all\n\n"):format(#items - count)
      or "\n")
  end
end

local function print_clips(result, all)
  local failing, passing = {}, {}
  for _, clip in ipairs(result.clips) do
    table.insert(clip.clashes > 0 and failing or passing, clip.clashes > 0 and clip or clip.name)
  end
  print_list("Clips, worst first", failing, all, function(clip)
    return ("%s: %s past the bind pose, %s"):format(clip.name,
      text.length(clash.excess(clip.worst), result.metres),
      text.count(clip.clashes, "clash", "clashes"))
  end)
  if passing[1] then
    io.stdout:write("Clips that pass: ", text.printable(table.concat(passing, ", ")), "\n\n")
  end
  print_list("Pairs, worst first", clash.by_pair(result), all, function(pair)
    return clash.sentence(result, pair.worst)
      .. (pair.clips > 1 and ("; in %d clips"):format(pair.clips) or "")
  end)
end

---@param result graze.ClashResult
---@param all boolean? every finding, and not the first few
return function(result, all)
  local function sentence(finding)
    return clash.sentence(result, finding), finding.status
  end
  local listed = {}
  for _, finding in ipairs(result.clashes) do
    listed[#listed + 1] = (all or clash.fails(finding)) and finding or nil
  end
  if result.clips and (all or not result.gone) then
    print_clips(result, all)
  end
  if all or result.gone or not result.clips then
    print_list("Clashes, deepest first", listed, all, sentence)
  end
  print_list("Gone since the baseline", result.gone or {}, all, sentence)
  print_list("Near misses, nearest first", result.near, all, sentence)
  print_list("Touches", all and result.touches or {}, all, sentence)
  for _, hint in ipairs(clash.hints(result)) do
    io.stdout:write(text.printable(hint), "\n")
  end
  local color = clash.count_failures(result) > 0 and "red" or "green"
  io.stdout:write(text.printable(result.name), ": ",
    text.painter(io.stdout)(color, clash.summary(result)), " (", clash.conditions(result), ")\n")
end

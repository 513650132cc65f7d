---A summary as text for people.
local text = require "graze.util.text"

local DEEPEST_INDENT = 8

local function add_table(lines, rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for i, cell in ipairs(row) do
      widths[i] = math.max(widths[i] or 0, math.min(utf8.len(cell) or #cell, 60))
    end
  end
  lines[#lines + 1] = #rows > 1 and "" or nil
  for _, row in ipairs(#rows > 1 and rows or {}) do
    local cells = {}
    for i, cell in ipairs(row) do
      cells[i] = i < #row and text.pad(cell, widths[i]) or cell
    end
    lines[#lines + 1] = table.concat(cells, "  ")
  end
end

local function size_of(box)
  local sides = {}
  for axis = 1, 3 do
    sides[axis] = text.number(box.max[axis] - box.min[axis], 4)
  end
  return table.concat(sides, " x ")
end

local function kind_of(part)
  local kind = part.in_doubt and (part.solid and "solid, but partly in doubt" or "in doubt")
    or part.solid and "solid" or "surface"
  local nearly = part.solid and not part.in_doubt and part.enclosure.flat_shells == 0
  return kind .. (part.closed and ", closed" or nearly and ", nearly closed" or ", open")
end

local function part_rows(parts)
  local rows, depths = { { "part", "triangles", "size", "kind" } }, {}
  for i, part in ipairs(parts) do
    depths[part.name] = part.parent and depths[part.parent] + 1 or 0
    local name = (" "):rep(math.min(depths[part.name], DEEPEST_INDENT)) .. part.name
    local surface = part.triangles and kind_of(part)
      .. (part.shells > 1 and ", " .. text.count(part.shells, "shell") or "")
      .. (part.deforms and ", deforms" or "")
    rows[i + 1] = surface and { name, tostring(part.triangles), size_of(part), surface }
      or { name, "-", "-", "bare frame" }
  end
  return rows
end

local function joint_rows(joints)
  local rows = { { "joint", "type", "moves", "range" } }
  for i, joint in ipairs(joints) do
    local range = joint.lower and ("%s to %s%s"):format(text.number(joint.lower),
      text.number(joint.upper), joint.type == "revolute" and " degrees" or "") or "any"
    rows[i + 1] = { joint.name, joint.type, joint.part,
      joint.mimics and "mimics " .. joint.mimics or range }
  end
  return rows
end

local function clip_rows(clips)
  local rows = { { "clip", "duration" } }
  for i, clip in ipairs(clips) do
    rows[i + 1] = { clip.name, text.number(clip.duration) .. " s" }
  end
  return rows
end

local function listed(fault, describe)
  local words = {}
  for i, example in ipairs(fault.examples) do
    words[i] = describe(example)
  end
  return #words == 0 and ""
    or ": " .. table.concat(words, ", ") .. (fault.count > #words and ", ..." or "")
end

local function percent(share)
  return text.number(100 * share, 2) .. "%"
end

---What was done to make a part solid, and what is left in doubt.
local function add_repairs(say, part)
  local found, done = part.enclosure, {}
  for _, repair in ipairs {
    { found.doubled_triangles, "counting %s once", "doubled triangle" },
    { found.sewn_edges, "sewing %s", "cracked edge" },
    { part.in_doubt and 0 or found.holes, "capping %s", "hole" },
  } do
    done[#done + 1] = repair[1] > 0 and repair[2]:format(text.count(repair[1], repair[3])) or nil
  end
  if part.solid and #done > 0 then
    say("made solid by %s; the gaps are up to %s of a shell's area", table.concat(done, ", "),
      percent(found.closed_share))
  end
  if part.in_doubt then
    say("in doubt: the holes of %s are up to %s of the area, which is over 5%%; "
      .. "give solid = true or false", text.count(found.open_shells, "shell"),
      percent(found.open_share))
  elseif not part.solid then
    say("it encloses nothing, so it is a surface")
  end
end

local function add_faults(lines, part)
  local function say(format, ...)
    lines[#lines + 1] = part.name .. ": " .. format:format(...)
  end
  add_repairs(say, part)
  if part.holes.count > 0 then
    say("%s", text.count(part.holes.count, "hole"))
    for _, hole in ipairs(part.holes.examples) do
      lines[#lines + 1] = ("  %s around %s, %s across"):format(text.count(hole.edges, "open edge"),
        text.point(hole.center), text.number(hole.size))
    end
  end
  if part.degenerate.count > 0 then
    say("%s, of zero area%s", text.count(part.degenerate.count, "degenerate triangle"),
      listed(part.degenerate, tostring))
  end
  local crossings = part.crossings
  if crossings.countless then
    say("more self-intersecting triangles than can be listed")
  elseif crossings.count > 0 then
    say("%s of self-intersecting triangles%s%s", text.count(crossings.count, "pair"),
      crossings.point and " near " .. text.point(crossings.point) or "",
      listed(crossings, function(pair)
        return pair[1] .. " and " .. pair[2]
      end))
  end
end

local function describe_recording(summary)
  local lines = { ("%s: %s, %s%s"):format(summary.file, summary.format,
    text.count(summary.rows, summary.format:find("^CSV") and "row" or "point"),
    summary.duration and ", " .. text.number(summary.duration) .. " s" or "") }
  local rows = { { "", "column", "read as" } }
  for i, column in ipairs(summary.columns) do
    rows[i + 1] = { tostring(i), column.name, column.use
      or (summary.problem and "?" or "not read") }
  end
  add_table(lines, rows)
  lines[#lines + 1] = ""
  lines[#lines + 1] = summary.call
    .. (summary.problem and " would refuse it: " .. summary.problem or " reads it.")
  for _, hint in ipairs(summary.hints) do
    lines[#lines + 1] = "Hint: " .. hint
  end
  return lines
end

---@param summary table
---@return string[] lines
return function(summary)
  if summary.columns then
    return describe_recording(summary)
  end
  local lines = {
    ("%s: %s, %s, %s, %s"):format(summary.file, summary.format, text.count(#summary.parts, "part"),
      text.count(summary.triangles, "triangle"),
      text.count(summary.vertices, "vertex", "vertices")),
    ("bounds %s to %s, size %s"):format(text.point(summary.min), text.point(summary.max),
      size_of(summary)),
  }
  add_table(lines, part_rows(summary.parts))
  add_table(lines, joint_rows(summary.joints))
  add_table(lines, clip_rows(summary.clips))
  lines[#lines + 1] = ""
  local before = #lines
  for _, part in ipairs(summary.parts) do
    if part.triangles then
      add_faults(lines, part)
    end
  end
  if #lines == before then
    lines[#lines + 1] = "No holes, and no degenerate or self-intersecting triangles."
  end
  for _, hint in ipairs(summary.hints) do
    lines[#lines + 1] = "Hint: " .. hint
  end
  return lines
end

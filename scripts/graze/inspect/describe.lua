---A survey as text for people.
local text = require "graze.text"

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

local function part_rows(parts)
  local rows, depths = { { "part", "triangles", "size", "surface" } }, {}
  for i, part in ipairs(parts) do
    depths[part.name] = part.parent and depths[part.parent] + 1 or 0
    local name = (" "):rep(math.min(depths[part.name], DEEPEST_INDENT)) .. part.name
    local surface = part.triangles and (part.closed and "closed" or "open")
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

local function add_faults(lines, part)
  local function say(format, ...)
    lines[#lines + 1] = part.name .. ": " .. format:format(...)
  end
  if part.holes.count > 0 then
    say("%s, so it is a surface and not a solid", text.count(part.holes.count, "hole"))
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

---@param survey table
---@return string[] lines
return function(survey)
  local lines = {
    ("%s: %s, %s, %s, %s"):format(survey.file, survey.format, text.count(#survey.parts, "part"),
      text.count(survey.triangles, "triangle"), text.count(survey.vertices, "vertex", "vertices")),
    ("bounds %s to %s, size %s"):format(text.point(survey.min), text.point(survey.max),
      size_of(survey)),
  }
  add_table(lines, part_rows(survey.parts))
  add_table(lines, joint_rows(survey.joints))
  add_table(lines, clip_rows(survey.clips))
  lines[#lines + 1] = ""
  local before = #lines
  for _, part in ipairs(survey.parts) do
    if part.triangles then
      add_faults(lines, part)
    end
  end
  if #lines == before then
    lines[#lines + 1] = "No holes, and no degenerate or self-intersecting triangles."
  end
  for _, hint in ipairs(survey.hints) do
    lines[#lines + 1] = "Hint: " .. hint
  end
  return lines
end

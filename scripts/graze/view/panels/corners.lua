---What floats in the scene's corners: its name, the overlay switches, legends, timings and axes.
local section = require "graze.view.section"
local text = require "graze.util.text"
local theme = require "graze.view.theme"

local corners = {}

local MARGIN, LINE = 16, 18
local LEAST_WIDTH_WITH_SWITCHES = 640
local SWITCHES = { "Grid", "Tree", "Tasks", "Snake", "Timings", "Distance", "Help" }
local STAGES = { "motion", "deform", "grid", "build", "query", "event" }
local TIMED_STEPS = 30
local BACKING = theme.fade(theme.background, 0.9)
local MUTED = { font = "small", color = theme.muted }

---It has a background, since a pale floor may lie behind it.
local function draw_name(ui, player, most_width)
  local facts = {}
  if player.history then
    local summary = player:moment().frame:summary()
    facts[1] = text.count(summary.bodies, "body", "bodies")
    facts[2] = text.count(summary.contacts, "contact")
    if player.section then
      local axis = player.section.axis
      facts[3] = ("cut at %s = %s"):format(("xyz"):sub(axis, axis),
        text.number(section.place(player), 4))
    elseif player.show.ground and not player.isolated then
      facts[3] = "squares of " .. text.number(player.camera:grid_spacing())
    end
  end
  local words = table.concat(facts, " · ")
  local width = math.max(ui:measure(player.name, "title"), ui:measure(words, "small"))
  ui:box(MARGIN - 8, 8, math.min(width, most_width) + 16, 48, BACKING, 8)
  ui:text(player.name, MARGIN, 24, { font = "title", width = most_width })
  ui:text(words, MARGIN, 44, { font = "small", color = theme.muted, width = most_width })
end

---Returns their left edge.
local function draw_switches(ui, player, right)
  for i = #SWITCHES, 1, -1 do
    local name, width = SWITCHES[i]:lower(), ui:measure(SWITCHES[i], "small") // 1 + 20
    local on, x = player.show[name], right - width
    ui:box(x, 12, width, 24, on and theme.accent or theme.card, 12)
    ui:text(SWITCHES[i], x + 10, 24, { font = "small", color = on and theme.panel or theme.muted })
    ui:region(x, 12, width, 24, { press = function() player.show[name] = not on end })
    right = x - 5
  end
  return right
end

local function draw_axes(ui, player, area)
  local camera, x, y = player.camera, area.width - 48, area.height - 48
  ui:dot(x, y, 76, BACKING)
  local order = { 1, 2, 3 }
  table.sort(order, function(a, b)
    return camera.forward[a] > camera.forward[b]
  end)
  for _, axis in ipairs(order) do
    local across, down, color = camera.right[axis], -camera.up[axis], theme.axes[axis]
    ui:line(x, y, x + across * 20, y + down * 20, 2, color)
    ui:text(("XYZ"):sub(axis, axis), x + across * 29, y + down * 29,
      { font = "heading", color = color, align = 0.5 })
  end
end

---Each gives a legend's title, the words for its two colours, and a note.
local LEGENDS = {}

function LEGENDS.grid(found, player)
  local size = text.number(player:moment().frame:summary().cell_size, 3)
  return "Grid cells of " .. size, "%d with one body", "%d shared",
    found.bodies > 0 and text.count(found.bodies, "larger body", "larger bodies") .. " left out"
end

local function depth_title(name, found, player)
  local deepest = math.max(found.levels - 1, 0)
  return ("%s, depth %d of %d"):format(name, math.min(player.depth, deepest), deepest)
end

function LEGENDS.tree(found, player)
  return depth_title("Tree", found, player), "%d AABB", "%d OBB"
end

function LEGENDS.tasks(found, player)
  return depth_title("Box pairs", found, player), "%d apart", "%d overlapping",
    found.bodies == 0 and "no bodies are neighbours"
    or ("%d box and %d triangle tests in all"):format(found.box_tests, found.triangle_tests)
end

local function draw_legend(ui, player, stage, found, y)
  local title, first, second, note = LEGENDS[stage](found, player)
  local notes = { note or nil }
  notes[#notes + 1] = found.cut and "too many to draw: select a body" or nil
  local width = math.max(ui:measure(title, "bold"), ui:measure(note or "", "small"),
    found.cut and 190 or 150) // 1 + 24
  local height = (3 + #notes) * LINE + 16
  ui:card(MARGIN, y, width, height)
  ui:text(title, MARGIN + 12, y + 17, { font = "bold" })
  for kind, words in ipairs { first:format(found.first), second:format(found.second) } do
    local middle, color = y + 18 + kind * LINE, theme.stages[stage][kind]
    local dashed = stage == "tree" and kind == 1
    ui:line(MARGIN + 13, middle, MARGIN + (dashed and 18 or 29), middle, 2, color)
    if dashed then
      ui:line(MARGIN + 24, middle, MARGIN + 29, middle, 2, color)
    end
    ui:text(words, MARGIN + 38, middle, { font = "small" })
  end
  for i, words in ipairs(notes) do
    ui:text(words, MARGIN + 12, y + 18 + (2 + i) * LINE, MUTED)
  end
  return y + height + 8
end

---What the world's totals grew by at each of the last few steps, on average.
local function recent_stats(player)
  local history = player.history
  local from = math.max(player.shown - TIMED_STEPS, history.first)
  local now = player:moment().stats
  local before = from < player.shown and history.moments[from].stats or {}
  local steps, means = math.max(now.steps - (before.steps or 0), 1), {}
  for name, value in pairs(now) do
    means[name] = type(value) == "number" and (value - (before[name] or 0)) / steps or nil
  end
  return means
end

local function draw_timings(ui, player, x, y, width)
  local means, total = recent_stats(player), 0
  for _, stage in ipairs(STAGES) do
    total = total + means[stage .. "_seconds"]
  end
  local function row(name, value)
    y = y + LINE
    ui:text(name, x + 12, y, MUTED)
    ui:text(value, x + width - 12, y, { font = "small", align = 1 })
  end
  ui:card(x, y, width, (#STAGES + 6) * LINE + 24)
  y = y + 17
  ui:text(("Step: %.3f ms"):format(total * 1000), x + 12, y, { font = "bold" })
  for _, stage in ipairs(STAGES) do
    local seconds = means[stage .. "_seconds"]
    row(stage, ("%.3f"):format(seconds * 1000))
    ui:box(x + 66, y - 3, math.max(seconds / math.max(total, 1e-12) * 90, 2), 6, theme.accent, 2)
  end
  y = y + 6
  row("pairs tested", ("%.0f"):format(means.pairs_tested))
  row("box tests", ("%.0f"):format(means.box_tests))
  row("triangle tests", ("%.0f"):format(means.triangle_tests))
  row("last picture", player.draw_seconds and ("%.1f ms"):format(player.draw_seconds * 1000) or "–")
  row("recording", ("%.1f MB"):format(player.history:bytes() / 1e6))
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
---@param found table what the overlays counted
function corners.draw(ui, player, area, found)
  local top, right = MARGIN, area.width - 12
  if player.show.panels then
    if area.width >= LEAST_WIDTH_WITH_SWITCHES then
      right = draw_switches(ui, player, right)
    end
    draw_name(ui, player, right - 2 * MARGIN)
    draw_axes(ui, player, area)
    top = 62
  end
  if player.show.timings and player.history then
    draw_timings(ui, player, area.width - 232, math.min(top, 46), 220)
  end
  for _, stage in ipairs { "grid", "tree", "tasks" } do
    top = found[stage] and draw_legend(ui, player, stage, found[stage], top) or top
  end
end

return corners

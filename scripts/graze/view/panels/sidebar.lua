---The column beside the scene: the parameters, the selected body and the events.
local lists = require "graze.view.panels.lists"
local params = require "graze.scenario.params"
local text = require "graze.util.text"
local theme = require "graze.view.theme"
local time = require "graze.util.time"

local sidebar = {}

local MARGIN, ROW, PARAM_ROW, FIELD_WIDTH = 16, 21, 28, 140
local MOST_PARTNERS, LEAST_EVENT_ROWS = 4, 4

local function open_section(ui, area, y, title, note)
  if y > area.y then
    ui:box(area.x, y, area.width, 1, theme.rule)
  end
  ui:heading(title, area.x + MARGIN, y + 20)
  if note then
    ui:text(note, area.x + area.width - MARGIN, y + 20,
      { font = "small", color = theme.muted, align = 1 })
  end
  return y + 36
end

---A whole number goes by ones, and another by a tenth of its default's power of ten or so.
local function nudged(param, direction)
  local size = math.abs(param.default ~= 0 and param.default or 1)
  local step = math.type(param.default) == "integer" and 1
    or 10 ^ math.floor(math.log(size / 2, 10))
  local value = param.value + direction * step
  return math.type(value) == "float" and tonumber(("%.12g"):format(value)) or value
end

local function draw_param(ui, player, param, area, y)
  local x, middle = area.x + area.width - MARGIN - FIELD_WIDTH, y + 12
  local editing = player.editing and player.editing.name == param.name and player.editing
  local value = editing and editing.text or params.to_text(param.value)
  ui:text(param.name, area.x + MARGIN, middle, { width = x - area.x - MARGIN - 6 })
  ui:box(x, y, FIELD_WIDTH, 24, editing and theme.accent_wash or theme.control, 6)
  local stepped = type(param.value) == "number" and not editing
  ui:text(editing and not editing.fresh and value:sub(-16) .. "▏" or value, x + FIELD_WIDTH / 2,
    middle, { font = "mono", align = 0.5, width = FIELD_WIDTH - (stepped and 48 or 12) })
  ui:region(x, y, FIELD_WIDTH, 24, { press = function()
    if type(param.value) == "boolean" then
      player:set_param(param.name, not param.value)
    else
      player.editing = { name = param.name, default = param.default, text = value, fresh = true }
    end
  end })
  for _, button in ipairs(stepped and { { "−", x, -1 }, { "+", x + FIELD_WIDTH - 24, 1 } } or {}) do
    ui:text(button[1], button[2] + 12, middle, { align = 0.5, color = theme.muted })
    ui:region(button[2], y, 24, 24, { press = function()
      player:set_param(param.name, nudged(param, button[3]))
    end })
  end
end

local function draw_params(ui, player, area, y)
  local all = player:params()
  if #all == 0 then
    return y
  end
  local rows = math.min(#all, math.max(area.height * 0.35 // PARAM_ROW, 1)) // 1 | 0
  local first = math.max(math.min(player.param_scroll or 1, #all - rows + 1), 1)
  local note = rows < #all and ("%d–%d of %d"):format(first, first + rows - 1, #all) or nil
  y = open_section(ui, area, y, "Parameters", note)
  ui:region(area.x, y, area.width, rows * PARAM_ROW, { wheel = function(turn)
    player.param_scroll = first + (turn > 0 and -1 or 1)
  end })
  for i = first, first + rows - 1 do
    draw_param(ui, player, all[i], area, y)
    y = y + PARAM_ROW
  end
  return y + 10
end

---Roll, pitch and yaw, as graze.euler takes them.
local function euler_angles(rotation)
  local x, y, z, w = table.unpack(rotation)
  local angles = {
    math.atan(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
    math.asin(math.max(math.min(2 * (w * y - z * x), 1), -1)),
    math.atan(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
  }
  if math.abs(math.cos(angles[2])) < 1e-6 then -- roll and yaw are then about the same axis
    angles[1], angles[3] = 0, 2 * math.atan(z, w)
  end
  for i, angle in ipairs(angles) do
    angles[i] = math.floor(math.deg(angle) * 100 + 0.5) / 100
  end
  return angles
end

local function describe_body(frame, body)
  local kind = (body.solid and ", solid" or "") .. (body.deformed and ", deformed" or "")
  local rows = {
    { "position", text.point(body.position, 4) },
    { "angles", text.point(euler_angles(body.rotation), 4) },
    { "mesh", body.triangles and text.count(body.triangles, "triangle") .. kind or "none" },
  }
  rows[#rows + 1] = body.parent and { "parent", body.parent }
  rows[#rows + 1] = body.tags[1] and { "tags", "#" .. table.concat(body.tags, " #") }
  local function other(pair)
    return pair.a == pair.b and "itself" or pair.a == body.name and pair.b or pair.a
  end
  for i, contact in ipairs(frame:contacts(body.id, MOST_PARTNERS + 1)) do
    local detail = contact.inside and ", inside"
      or contact.count > 0 and ", " .. text.count(contact.count, "pair") or ""
    rows[#rows + 1] = i > MOST_PARTNERS and { "", "and more", theme.muted }
      or { "touches", other(contact) .. detail, theme.error }
  end
  for _, approach in ipairs(frame:approaches(body.id, MOST_PARTNERS)) do
    local words = ("%s, %s"):format(other(approach), text.number(approach.distance, 4))
    rows[#rows + 1] = { "near", words, theme.near }
  end
  return rows
end

local function draw_selection(ui, player, area, y)
  if not (player.selected and player.history) then
    return y
  end
  local body, x, width = player:body(player.selected), area.x + MARGIN, area.width - 2 * MARGIN
  local rows = body and describe_body(player:moment().frame, body) or { { "", "not at this step" } }
  y = open_section(ui, area, y, "Selected")
  for i, line in ipairs(ui:wrap(player.selected, width, "bold")) do
    y = y + (i > 1 and 17 or 0)
    ui:text(line, x, y + 6, { font = "bold" })
  end
  for _, row in ipairs(rows) do
    if y + (LEAST_EVENT_ROWS + 2) * ROW < area.height then
      y = y + 19
      ui:text(row[1], x, y + 9, { font = "small", color = theme.muted })
      ui:text(row[2], x + 60, y + 9, { font = "small", color = row[3], width = width - 60 })
    end
  end
  return y + 28
end

local function draw_event(ui, player, event, area, y)
  local x, middle = area.x + MARGIN, y + ROW // 2
  local ahead = event.step > player.shown
  if event.step == player.shown then
    ui:box(area.x + 8, y, area.width - 16, ROW - 1, theme.accent_wash, 5)
  end
  local color = theme.events[event.type]
  ui:text(player:time_text(time.of_event(event) * player.history.world.rate), x + 38, middle,
    { font = "small", color = theme.muted, align = 1 })
  ui:text(event.type, x + 48, middle,
    { font = "small", color = ahead and theme.fade(color, 0.8) or color })
  local pair = event.a == event.b and event.region_a and event.region_a .. " · " .. event.region_b
    or player:short_name(event.a) .. " · "
      .. (event.a == event.b and "itself" or player:short_name(event.b))
  if event.zone then
    pair = ("%s %s %s"):format(player:short_name(event.a == event.zone and event.b or event.a),
      event.state, player:short_name(event.zone))
  end
  ui:text(pair, x + 92, middle,
    { font = "small", color = ahead and theme.muted or nil, width = area.width - 2 * MARGIN - 88 })
end

local function draw_events(ui, player, area, y)
  local events = player.history and player.history.events or {}
  if #events == 0 then
    ui:text("None so far", area.x + MARGIN, y + 8, { font = "small", color = theme.muted })
  end
  local rows = math.floor((area.height - y - 6) / ROW)
  local first = player.event_scroll or player:events_before(player.shown) + 1 - rows // 2
  first = math.max(math.min(first, #events - rows + 1), 1)
  local function wheel(turn)
    local from = math.max(math.min(player.event_scroll or first, #events - rows + 1), 1)
    player.event_scroll = from + (turn > 0 and -3 or 3)
  end
  for i = first, math.min(first + rows - 1, #events) do
    draw_event(ui, player, events[i], area, y)
    ui:region(area.x, y, area.width, ROW, { wheel = wheel, press = function()
      player.event_scroll = first
      player:go_to_event(events[i])
      player.isolated = events[i]
    end })
    y = y + ROW
  end
end

local TABS = {
  { "events", draw_events }, { "contacts", lists.draw_contacts }, { "parts", lists.draw_parts },
}

local function draw_lists(ui, player, area, y)
  local x, count = area.x + MARGIN, player.history and #player.history.events or 0
  local top = open_section(ui, area, y, "",
    player.tab == "events" and count > 0 and tostring(count) or nil)
  for _, tab in ipairs(TABS) do
    local name, is_open = tab[1], player.tab == tab[1]
    local title = name == "contacts" and player.settings.findings and "findings" or name
    local width = ui:text(title:upper(), x, y + 20,
      { font = "heading", color = is_open and theme.text or theme.muted })
    ui:region(x - 6, y + 6, width + 12, 26, { press = function() player.tab = name end })
    if is_open then
      ui:box(x, y + 29, width, 2, theme.accent)
      tab[2](ui, player, area, top)
    end
    x = x + width + 16
  end
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
function sidebar.draw(ui, player, area)
  ui:box(area.x, area.y, area.width + 1, area.height, theme.panel)
  ui:box(area.x, area.y, 1, area.height, theme.rule)
  ui:region(area.x, area.y, area.width, area.height)
  draw_lists(ui, player, area, draw_selection(ui, player, area, draw_params(ui, player, area, 0)))
end

return sidebar

---The sidebar's lists of contacts, by depth, and of parts, as a tree.
local contacts = require "graze.view.contacts"
local text = require "graze.util.text"
local theme = require "graze.view.theme"

local lists = {}

local MARGIN, ROW, CONTACT_ROW, INDENT, MOST_INDENTS = 16, 21, 38, 10, 9
local DEPTH_WIDTH = 62
local MUTED = { font = "small", color = theme.muted }

---Returns the first and last rows to draw, and the handler that scrolls them.
local function scroll(player, name, count, rows)
  local first = math.max(math.min(player.scrolls[name] or 1, count - rows + 1), 1)
  return first, math.min(first + rows - 1, count), function(turn)
    player.scrolls[name] = first + (turn > 0 and -3 or 3)
  end
end

local function draw_contact(ui, player, entry, area, y)
  local x, metres = area.x + MARGIN, player.settings.metres
  if entry == player.isolated then
    ui:box(area.x + 8, y, area.width - 16, CONTACT_ROW - 2, theme.accent_wash, 5)
  end
  local is_deep = entry.depth and entry.depth > 0
  local words = entry.distance and text.length(entry.distance, metres)
    or is_deep and text.length(entry.depth, metres) or "touch"
  local color = entry.distance and theme.near or is_deep and theme.error or theme.muted
  ui:text(words, x, y + 10, { font = "small", color = color, width = DEPTH_WIDTH - 4 })
  ui:text(entry.status or entry.distance and "apart" or entry.clip or "", x, y + 25,
    { font = "small", color = theme.muted, width = DEPTH_WIDTH - 4 })
  for i, side in ipairs { { entry.a, entry.region_a }, { entry.b, entry.region_b } } do
    ui:text(player:short_name(side[1]) .. (side[2] and " @ " .. side[2] or ""), x + DEPTH_WIDTH,
      y + 15 * i - 5, { font = "small", width = area.width - 2 * MARGIN - DEPTH_WIDTH + 4 })
  end
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
---@param y number
function lists.draw_contacts(ui, player, area, y)
  local list = contacts.list(player)
  if not list[1] then
    ui:text(player.busy and "Measuring…" or "None at this step", area.x + MARGIN, y + 8, MUTED)
  end
  local first, last, wheel =
    scroll(player, "contacts", #list, math.floor((area.height - y - 6) / CONTACT_ROW))
  for i = first, last do
    local entry = list[i]
    draw_contact(ui, player, entry, area, y)
    ui:region(area.x, y, area.width, CONTACT_ROW, { wheel = wheel, press = function()
      player:isolate(entry ~= player.isolated and entry or nil)
    end })
    y = y + CONTACT_ROW
  end
end

---The bodies in the order of their tree, each with its depth and the place of its last descendant.
local function tree_of(frame)
  local children, rows = { [true] = {} }, {}
  for _, body in ipairs(frame:bodies()) do
    local parent = body.parent or true
    children[parent] = children[parent] or {}
    table.insert(children[parent], body)
  end
  local stack = { { list = children[true], next = 1 } }
  while stack[1] do
    local top = stack[#stack]
    local body = top.list[top.next]
    if body then
      rows[#rows + 1], body.depth, top.next = body, #stack - 1, top.next + 1
      body.place = #rows
      stack[#stack + 1] = { list = children[body.name] or {}, next = 1, owner = body }
    else
      table.remove(stack)
      if top.owner then
        top.owner.last = #rows
      end
    end
  end
  return rows
end

local function part_tree(player)
  local frame = player:moment().frame
  if not player.part_tree or player.part_tree.frame ~= frame then
    player.part_tree = tree_of(frame)
    player.part_tree.frame = frame
  end
  return player.part_tree
end

local function shown_rows(player, tree)
  local rows, wanted, place = {}, player.search:lower(), 1
  while tree[place] do
    local body = tree[place]
    rows[#rows + 1] = player:short_name(body.name):lower():find(wanted, 1, true) and body or nil
    place = (wanted == "" and player.folded[body.name] and body.last or place) + 1
  end
  return rows
end

---Hides or shows a body with all that it carries.
---@param player graze.view.Player
---@param name string?
function lists.toggle_part(player, name)
  local tree, hides = player.history and part_tree(player) or {}, not player.hidden[name or ""]
  for _, body in ipairs(tree) do
    for place = body.place, body.name == name and body.last or 0 do
      player.hidden[tree[place].name] = hides or nil
    end
  end
end

local function draw_part(ui, player, body, area, y, wheel)
  local searching, hidden, middle = player.search ~= "", player.hidden[body.name], y + ROW // 2
  local x = area.x + MARGIN + (searching and 0 or math.min(body.depth, MOST_INDENTS) * INDENT)
  local right = area.x + area.width - MARGIN
  if body.name == player.selected then
    ui:box(area.x + 8, y, area.width - 16, ROW - 1, theme.accent_wash, 5)
  end
  ui:text(player:short_name(body.name), x + 14, middle, {
    font = "small", width = right - x - 34,
    color = (hidden or not body.shaped) and theme.muted or nil,
  })
  ui:region(area.x, y, area.width, ROW, { wheel = wheel, press = function()
    player.selected, player.to_frame = body.name, { body.name }
  end })
  if body.last > body.place and not searching then
    ui:text(player.folded[body.name] and "▸" or "▾", x, middle, MUTED)
    ui:region(x - 4, y, 16, ROW, { press = function()
      player.folded[body.name] = not player.folded[body.name]
    end })
  end
  ui:box(right - 12, middle - 6, 12, 12, hidden and theme.control or theme.accent, 3)
  ui:region(right - 18, y, 28, ROW, { press = function() lists.toggle_part(player, body.name) end })
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
---@param y number
function lists.draw_parts(ui, player, area, y)
  local x, width = area.x + MARGIN, area.width - 2 * MARGIN
  ui:box(x, y, width, 24, player.searching and theme.accent_wash or theme.control, 6)
  local is_empty = player.search == "" and not player.searching
  ui:text(is_empty and "Search" or player.search .. (player.searching and "▏" or ""), x + 8, y + 12,
    { font = "small", color = is_empty and theme.muted or nil, width = width - 16 })
  ui:region(x, y, width, 24, { press = function() player.searching = true end })
  y = y + 30
  local rows = player.history and shown_rows(player, part_tree(player)) or {}
  local first, last, wheel = scroll(player, "parts", #rows, math.floor((area.height - y - 6) / ROW))
  for i = first, last do
    draw_part(ui, player, rows[i], area, y + (i - first) * ROW, wheel)
  end
end

return lists

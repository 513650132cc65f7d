---One pair of bodies or regions, shown alone: what to draw of it, where to look, and its caption.
local regions = require "graze.world.regions"
local text = require "graze.util.text"
local theme = require "graze.view.theme"
local time = require "graze.util.time"

local isolation = {}

local MOST_SEGMENTS, MOST_THICK_SEGMENTS, MOST_APPROACHES = 3000, 400, 100000
local THICK_STROKES = { { 4.5, theme.halo }, { 2.2, theme.crossing } }
local THIN_STROKES = { { 1.2, theme.fade(theme.crossing, 0.7) } }
local MARGIN, LINE, MOST_CAPTION_WIDTH = 16, 18, 520
---How far the depth's label stands off, so that it does not cover the clash.
local LEADER = 56

---@class graze.view.Pair
---@field a string
---@field b string
---@field region_a string?
---@field region_b string?
---@field depth number?
---@field point number[]? of a part that is inside the other
---@field clip string? to play, up to `time`
---@field rate number? to play it at, so that a step falls then
---@field time number?
---@field type string? of an event
---@field note string? for the caption

---The pair as it is in one frame. Its first side is the one that enters the other.
---@class graze.view.Isolated
---@field frame graze.Frame
---@field pair graze.view.Pair
---@field sides { name: string, region: string?, body: table?, labels: string?, label: integer? }[]
---@field depth number?
---@field distance number?
---@field point number[]?
---@field box { min: number[], max: number[] }?
---@field segments number[][][]
---@field words string? the caption's, for a pair with no depth or distance

local function extent(box)
  return math.max(box.max[1] - box.min[1], box.max[2] - box.min[2], box.max[3] - box.min[3])
end

local function diagonal(box)
  local min, max = box.min, box.max
  return (max[1] - min[1]) ^ 2 + (max[2] - min[2]) ^ 2 + (max[3] - min[3]) ^ 2
end

local function side_of(player, name, region)
  local side, live = { name = name, region = region, body = player:body(name) },
    player.history.world:find(name)
  local named = live and side.body and regions.named[live]
  side.labels = named and #named.labels == 4 * side.body.triangles and named.labels or nil
  side.names = side.labels and named.names
  for label, known in pairs(side.names or {}) do
    side.label = known == region and label or side.label
  end
  return side
end

local function has(side, label)
  return not side.label or side.label == label
end

local function label_of(side, triangle)
  return side.label and string.unpack("<I4", side.labels, 4 * triangle + 1)
end

local function is_between(low, high, label_a, label_b)
  return has(low, label_a) and has(high, label_b)
    or low.body.id == high.body.id and has(low, label_b) and has(high, label_a)
end

local function add_segments(found, low, high, triangles, segments)
  local count = #triangles // 8
  for i = 0, count - 1, count // MOST_SEGMENTS + 1 do
    local of_low, of_high = string.unpack("<I4I4", triangles, 8 * i + 1)
    if is_between(low, high, label_of(low, of_low), label_of(high, of_high)) then
      local x, y, z, u, v, w = string.unpack("<dddddd", segments, 48 * i + 1)
      table.insert(found.segments, { { x, y, z }, { u, v, w } })
    end
  end
end

local function merged(box, other)
  local both = { min = {}, max = {} }
  for axis = 1, 3 do
    both.min[axis] = math.min((box or other).min[axis], other.min[axis])
    both.max[axis] = math.max((box or other).max[axis], other.max[axis])
  end
  return both
end

---Of a body against itself, with no regions asked for, it is the deepest two that are shown.
local function choose_regions(low, high, pairs)
  local deepest = pairs[1] and regions.sort(pairs)[1]
  if deepest and low.body.id == high.body.id and low.labels and not (low.label or high.label) then
    low.label, high.label = deepest.a, deepest.b
    low.region, high.region = low.names[deepest.a], high.names[deepest.b]
  end
end

local function measure_contact(found, low, high, is_listed)
  local pairs, triangles, segments =
    found.frame:regions(low.body.id, high.body.id, low.labels, high.labels)
  if not pairs then
    return
  end
  choose_regions(low, high, pairs)
  add_segments(found, low, high, triangles, segments)
  for _, pair in ipairs(pairs) do
    if is_between(low, high, pair.a, pair.b) then
      found.box = merged(found.box, pair)
      if pair.depth and pair.depth > (found.depth or -1) then
        found.depth, found.point = pair.depth, pair.point
        local low_enters = pair.a_enters == (has(low, pair.a) and has(high, pair.b))
        found.entering = (low.label or high.label) and (low_enters and low or high)
      end
    end
  end
  if is_listed then
    found.depth = found.pair.depth -- a list has measured it already
  elseif not (low.label or high.label) then
    found.depth = found.frame:depth(low.body.id, high.body.id) or found.depth
  end
end

local function measure_gap(found, low, high)
  for _, approach in ipairs(found.frame:approaches(low.body.id, MOST_APPROACHES)) do
    if approach.b == high.name then
      found.distance, found.point, found.segments = approach.distance, approach.middle,
        { { approach.from, approach.to } }
      found.box = merged({ min = approach.from, max = approach.from },
        { min = approach.to, max = approach.to })
    end
  end
end

---The player's isolated pair at the step that is shown, if it has one.
---@param player graze.view.Player
---@return graze.view.Isolated?
function isolation.of(player)
  local pair, known = player.isolated, player.isolation
  local frame = pair and player.history and player:moment().frame
  if not (pair and frame) then
    return nil
  elseif known and known.frame == frame and known.pair == pair then
    return known
  end
  local a, b = side_of(player, pair.a, pair.region_a), side_of(player, pair.b, pair.region_b)
  local found = { frame = frame, pair = pair, sides = { a, b }, segments = {} } ---@type table
  if a.body and a.body.min and b.body and b.body.min then
    local low, high = a, b
    if b.body.id < a.body.id then
      low, high = b, a
    end
    local is_listed = pair.depth ~= nil and (player:is_at_rest()
      or pair.time ~= nil and player.shown == time.step_from(pair.time, player.history.world.rate))
    measure_contact(found, low, high, is_listed and not pair.type)
    if not found.box and is_listed and pair.point then
      -- A shell that is buried in another of its body makes no contact.
      found.depth, found.point = pair.depth, pair.point
    elseif not found.box then
      measure_gap(found, low, high)
    end
    local first = pair.clip and a or found.entering
      or diagonal(b.body) < diagonal(a.body) and b or a
    found.sides = { first, first == a and b or a }
  end
  player.isolation = found
  return found
end

---What to frame: the clash, with enough around it to tell what the parts are.
---@param found graze.view.Isolated
---@return { min: number[], max: number[] }?
function isolation.view_box(found)
  local box, smaller = found.box, found.sides[1].body
  if not (box and smaller) then
    return nil
  end
  -- A region is a small part of its body, and a first touch or a gap has no size of its own.
  local context = found.sides[1].label and 0.12 or (found.depth == 0 or found.distance) and 1.5
    or 0.25
  local reach = math.max(extent(box) * 0.3, extent(smaller) * context)
  local grown = { min = {}, max = {} }
  for axis = 1, 3 do
    grown.min[axis] = math.min(box.min[axis] - reach / 3,
      math.max(box.min[axis] - reach, smaller.min[axis]))
    grown.max[axis] = math.max(box.max[axis] + reach / 3,
      math.min(box.max[axis] + reach, smaller.max[axis]))
  end
  return grown
end

---The azimuth nearest to the present one from which a level gap is seen across, and not along.
---@param found graze.view.Isolated
---@param azimuth number
---@return number
function isolation.azimuth(found, azimuth)
  if not found.distance then
    return azimuth
  end
  local from, to = table.unpack(found.segments[1])
  local x, y = to[1] - from[1], to[2] - from[2]
  local turn = (math.deg(math.atan(y, x)) - azimuth) % 180 - 90
  return x * x + y * y > (to[3] - from[3]) ^ 2 and azimuth + turn or azimuth
end

---Adds the pair to the style that the bodies are drawn with.
---@param found graze.view.Isolated
---@param style table
function isolation.add_style(found, style)
  local shown = {}
  for i, side in ipairs(found.sides) do
    shown[#shown + 1] = side.body and {
      id = side.body.id, color = theme.isolated[i], regions = side.label and side.labels,
      region = side.label,
    }
  end
  local is_one = shown[2] and shown[1].id == shown[2].id and shown[1].region == shown[2].region
  style.first, style.second, style.faded = shown[1], not is_one and shown[2] or nil, theme.faded
  if is_one then
    shown[1].color = theme.isolated[2] -- clear, so that its crossing shows
  end
end

local ZONE_STATES = {
  outside = "outside the zone", crossing = "across the zone's boundary", within = "within the zone",
}

---Where one of the pair is, if the other is a zone that it has reached.
local function zone_text(player, a, b)
  local state
  for _, event in ipairs(player.history.events) do
    if event.step > player.shown then
      break
    end
    local is_theirs = event.a == a and event.b == b or event.a == b and event.b == a
    state = is_theirs and event.state or state
  end
  return ZONE_STATES[state]
end

local function finding_text(player, found)
  if found.distance then
    return text.length(found.distance, player.settings.metres) .. " apart"
  elseif found.depth and found.depth > 0 then
    return text.length(found.depth, player.settings.metres) .. " deep"
  end
  found.words = found.words or found.box and "touching"
    or zone_text(player, found.pair.a, found.pair.b) or "not in contact at this step"
  return found.words
end

---The line along which the two cross, and the deepest point.
---@param ui graze.view.Ui
---@param player graze.view.Player
---@param found graze.view.Isolated
function isolation.draw_marks(ui, player, found)
  -- Where faces lie flush, the lines are so many that thick ones would hide both parts.
  local strokes = #found.segments > MOST_THICK_SEGMENTS and THIN_STROKES or THICK_STROKES
  for _, stroke in ipairs(strokes) do
    for _, segment in ipairs(found.segments) do
      ui.window:world_line(segment[1], segment[2], stroke[1], stroke[2], true)
    end
  end
  local x, y = nil, nil
  if found.point then
    x, y = ui:project(found.point)
  end
  if x and y then
    ui:line(x, y, x + LEADER, y - LEADER, 1.2, theme.segments)
    ui:dot(x, y, 11, theme.halo)
    ui:dot(x, y, 7, theme.segments)
    ui:label(x + LEADER - 7, y - LEADER + 8, finding_text(player, found), theme.text)
  end
end

---A card with both names in full, beside their colours.
---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area
---@param found graze.view.Isolated
function isolation.draw_caption(ui, player, area, found)
  local most, rows, width = math.min(area.width - 2 * MARGIN - 46, MOST_CAPTION_WIDTH), {}, 0
  for i, side in ipairs(found.sides) do
    local name = player:short_name(side.name) .. (side.region and " @ " .. side.region or "")
    for line, words in ipairs(ui:wrap(name, most)) do
      rows[#rows + 1] = { words, swatch = line == 1 and theme.isolated[i] | 0xff }
    end
  end
  local note = found.pair.note and ", " .. found.pair.note or ""
  for _, words in ipairs(ui:wrap(finding_text(player, found) .. note, most, "bold")) do
    rows[#rows + 1] = { words, font = "bold" }
  end
  for _, row in ipairs(rows) do
    width = math.max(width, ui:measure(row[1], row.font))
  end
  local top = area.height - MARGIN - #rows * LINE - 16
  ui:card(MARGIN, top, width + 46, #rows * LINE + 16)
  for i, row in ipairs(rows) do
    local y = top + 8 + (i - 0.5) * LINE
    if row.swatch then
      ui:box(MARGIN + 12, y - 6, 12, 12, row.swatch, 3)
    end
    ui:text(row[1], MARGIN + 32, y, { font = row.font })
  end
end

return isolation

---Flat drawing in points, which are one pixel or more each, and the places that take the mouse.
local check = require "graze.util.check"
local files = require "graze.util.files"
local text = require "graze.util.text"
local theme = require "graze.view.theme"

local FONT_FOLDERS = {
  "/usr/share/fonts/truetype/dejavu", "/usr/share/fonts/dejavu", "/usr/share/fonts/TTF",
  "/usr/share/fonts/dejavu-sans-fonts", "/usr/share/fonts/dejavu-sans-mono-fonts",
  "/usr/share/fonts/truetype", "/usr/local/share/fonts/dejavu",
}
local STYLES = {
  plain = { "DejaVuSans.ttf", 13 },
  small = { "DejaVuSans.ttf", 11 },
  heading = { "DejaVuSans-Bold.ttf", 10 },
  bold = { "DejaVuSans-Bold.ttf", 13 },
  title = { "DejaVuSans-Bold.ttf", 16 },
  mono = { "DejaVuSansMono.ttf", 12 },
}
local LONGEST_TEXT, WIDEST_LABEL, WIDEST_TIP, MOST_SCALE = 400, 320, 480, 8
---Where a label may stand, above its point, in the order tried.
local LABEL_RISES = { 22, -4, 42, -24 }

---@class graze.view.Area
---@field x number
---@field y number
---@field width number
---@field height number

---Each handler gets the pointer's place. A region with none just shields what is under it.
---@class graze.view.Region: graze.view.Area
---@field press fun(x: number, y: number)?
---@field drag fun(x: number, y: number)?
---@field wheel fun(turn: number)?

---@class graze.view.Style
---@field font string? a key of STYLES; "plain"
---@field color integer?
---@field align number? 0 for left, 0.5 for centred, 1 for right
---@field width number? it is cut short to fit

---@class graze.view.Ui
---@field window graze.Window
---@field scale number pixels to a point
---@field pointer number[]? where the mouse is
---@field width number
---@field height number
---@field private fonts table
---@field private regions graze.view.Region[]
---@field private labels graze.view.Area[] those of this picture
---@field private shortened table[] the areas of texts that were cut short, with their `words`
local Ui = {}
Ui.__index = Ui

local function find_font(name)
  local chosen = os.getenv("GRAZE_FONT")
  if chosen and chosen ~= "" then
    return chosen
  end
  for _, file in ipairs { name, STYLES.plain[1] } do
    for _, folder in ipairs(FONT_FOLDERS) do
      if files.kind(folder .. "/" .. file) then
        return folder .. "/" .. file
      end
    end
  end
  check.refuse("the viewer needs the DejaVu fonts (fonts-dejavu-core), or a TrueType file's path "
    .. "in GRAZE_FONT")
end

---@param window graze.Window
function Ui.new(window)
  return setmetatable({ window = window, fonts = {}, regions = {}, shortened = {}, scale = 1 }, Ui)
end

---A window follows its display, in quarters. A picture with no display goes by its size.
local function scale_of(window, width, height)
  local chosen, shown = os.getenv("GRAZE_SCALE") or "", window:scale()
  if chosen ~= "" then
    local scale = tonumber(chosen) or 0
    if not (scale >= 0.5 and scale <= MOST_SCALE) then
      check.refuse('GRAZE_SCALE must be a number from 0.5 to %d, not "%s"', MOST_SCALE, chosen)
    end
    return scale
  end
  return math.max(shown > 0 and math.min(math.floor(shown * 4 + 0.25) / 4, MOST_SCALE)
    or math.min(width // 1100, height // 650), 1)
end

---Takes the size of the next picture, in pixels.
---@param width integer
---@param height integer
function Ui:begin(width, height)
  self.scale, self.labels, self.shortened = scale_of(self.window, width, height), {}, {}
  self.width, self.height, self.regions = width // self.scale, height // self.scale, {}
end

---@private
function Ui:font(style)
  local file, size = table.unpack(STYLES[style or "plain"])
  local pixels = math.floor(size * self.scale + 0.5)
  local key = file .. pixels
  if not self.fonts[key] then
    local id, height = self.window:add_font(find_font(file), pixels)
    self.fonts[key] = { id = id or check.refuse("%s", height), height = height }
  end
  return self.fonts[key]
end

---@param words string
---@param font string?
---@return number
function Ui:measure(words, font)
  return self.window:measure(self:font(font).id, words) / self.scale
end

---The length in bytes of the longest start of `words` that is no wider than `width`.
---@param words string
---@param width number
---@param font string?
---@return integer
function Ui:fit(words, width, font)
  local low, high = 0, math.min(#words, LONGEST_TEXT)
  while low < high do
    local middle = (low + high + 1) // 2
    if self:measure(words:sub(1, middle), font) <= width then
      low = middle
    else
      high = middle - 1
    end
  end
  while low > 0 and words:find("^[\128-\191]", low + 1) do
    low = low - 1
  end
  return low
end

---Breaks a text into lines that fit, after a space or a slash where it can.
---@param words string
---@param width number
---@param font string?
---@return string[]
function Ui:wrap(words, width, font)
  local lines = {}
  words = text.printable(words)
  while #words > 0 do
    local length = math.max(self:fit(words, width, font), 1)
    length = length < #words and words:sub(1, length):match("^.+[ /]()") or length + 1
    lines[#lines + 1], words = words:sub(1, length - 1), words:sub(length)
  end
  return lines
end

---Draws one line, with its middle at the height `y`.
---@param words string
---@param x number
---@param y number
---@param style graze.view.Style?
---@return number width
function Ui:text(words, x, y, style)
  style = style or {}
  words = text.printable(words:sub(1, LONGEST_TEXT))
  local font, width = self:font(style.font), self:measure(words, style.font)
  if style.width and width > style.width then
    table.insert(self.shortened, {
      x = x - style.width * (style.align or 0), y = y - 8, width = style.width, height = 16,
      words = words,
    })
    words = words:sub(1, self:fit(words, style.width - self:measure("…"), style.font)) .. "…"
    width = self:measure(words, style.font)
  end
  local left = (x - width * (style.align or 0)) * self.scale
  local top = y * self.scale - font.height / 2
  self.window:text(font.id, words, left, top, style.color or theme.text)
  return width
end

function Ui:box(x, y, width, height, color, radius)
  local scale = self.scale
  self.window:box(x * scale, y * scale, width * scale, height * scale, (radius or 0) * scale, color)
end

function Ui:line(from_x, from_y, to_x, to_y, width, color)
  local scale = self.scale
  self.window:line(from_x * scale, from_y * scale, to_x * scale, to_y * scale, width * scale, color)
end

function Ui:dot(x, y, size, color)
  self:line(x, y, x, y, size, color)
end

---A triangle about (x, y) that points right, or for a negative `size`, left.
function Ui:arrowhead(x, y, size, color)
  local back, tip, scale = x - size * 0.4, x + size * 0.5, self.scale
  local top, bottom = y - size / 2, y + size / 2
  self.window:triangle(back * scale, top * scale, tip * scale, y * scale, back * scale,
    bottom * scale, color)
  self:line(back, top, tip, y, 1.2, color)
  self:line(back, bottom, tip, y, 1.2, color)
end

---Where a point of the world is drawn, if it is in view.
---@param point number[]
---@return number? x
---@return number? y
function Ui:project(point)
  local x, y = self.window:project(point)
  if x then
    return x / self.scale, y / self.scale
  end
end

---Later regions lie over earlier ones.
---@param handlers { press: function?, drag: function?, wheel: function? }?
function Ui:region(x, y, width, height, handlers)
  local region = handlers or {} ---@type table
  region.x, region.y, region.width, region.height = x, y, width, height
  table.insert(self.regions, region)
end

---The top region of the last picture at a place.
---@param x number
---@param y number
---@param handler string? one that it must have
---@return graze.view.Region?
function Ui:region_at(x, y, handler)
  for i = #self.regions, 1, -1 do
    local region = self.regions[i]
    if x >= region.x and x < region.x + region.width and y >= region.y
      and y < region.y + region.height and (not handler or region[handler]) then
      return region
    end
  end
end

local function overlap(a, b)
  return a.x < b.x + b.width and b.x < a.x + a.width and a.y < b.y + b.height
    and b.y < a.y + a.height
end

---Words beside a point. They step aside from earlier labels, or if they can't, are left out.
---@param x number
---@param y number
---@param words string
---@param color integer
function Ui:label(x, y, words, color)
  local width = math.min(self:measure(text.printable(words), "small"), WIDEST_LABEL)
  for _, rise in ipairs(LABEL_RISES) do
    local area, is_free = { x = x + 7, y = y - rise, width = width + 12, height = 18 }, true
    for i = 1, #self.labels do
      is_free = is_free and not overlap(area, self.labels[i])
    end
    if is_free then
      table.insert(self.labels, area)
      self:box(area.x, area.y, area.width, area.height, theme.card, 5)
      self:text(words, x + 13, area.y + 9, { font = "small", color = color, width = width })
      return
    end
  end
end

---The whole of a text that was cut short under the pointer.
---@return string?
function Ui:tip()
  local x, y = table.unpack(self.pointer or { -1, -1 })
  for _, area in ipairs(self.shortened) do
    if overlap(area, { x = x, y = y, width = 1, height = 1 }) then
      return area.words
    end
  end
end

function Ui:draw_tip()
  local lines, width = self:wrap(self:tip() or "", math.min(self.width - 32, WIDEST_TIP)), 0
  for _, line in ipairs(lines) do
    width = math.max(width, self:measure(line))
  end
  if lines[1] then
    local x = math.max(math.min(self.pointer[1], self.width - width - 24), 0)
    local y = math.min(self.pointer[2] + 18, self.height - #lines * 18 - 12)
    self:box(x, y, width + 16, #lines * 18 + 8, theme.control, 5)
    for i, line in ipairs(lines) do
      self:text(line, x + 8, y + 18 * i - 5)
    end
  end
end

---A panel that floats over the scene.
function Ui:card(x, y, width, height)
  self:box(x, y, width, height, theme.card, 8)
  self:region(x, y, width, height)
end

---@param words string
---@param x number
---@param y number
function Ui:heading(words, x, y)
  self:text(words:upper(), x, y, { font = "heading", color = theme.muted })
end

return Ui

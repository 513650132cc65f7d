---Flat drawing in points, which are one pixel or more each, and the places that take the mouse.
local files = require "graze.files"
local flags = require "graze.flags"
local text = require "graze.text"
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
local LONGEST_TEXT = 400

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
---@field scale integer
---@field width number
---@field height number
---@field private fonts table
---@field private regions graze.view.Region[]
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
  flags.refuse("the viewer needs the DejaVu fonts (fonts-dejavu-core), or a TrueType file's path "
    .. "in GRAZE_FONT")
end

---@param window graze.Window
function Ui.new(window)
  return setmetatable({ window = window, fonts = {}, regions = {}, scale = 1 }, Ui)
end

---Takes the size of the next picture, in pixels.
---@param width integer
---@param height integer
function Ui:begin(width, height)
  self.scale = math.max(math.min(width // 1100, height // 650), 1)
  self.width, self.height, self.regions = width // self.scale, height // self.scale, {}
end

---@private
function Ui:font(style)
  local file, size = table.unpack(STYLES[style or "plain"])
  local key = file .. size * self.scale
  if not self.fonts[key] then
    local id, height = self.window:add_font(find_font(file), size * self.scale)
    self.fonts[key] = { id = id or flags.refuse("%s", height), height = height }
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

---Colours, as 0xRRGGBBAA. Those that carry a meaning are from Okabe and Ito's palette for
---colour-blind eyes, and differ in lightness or in shape as well.
local VERMILION, ORANGE, YELLOW = 0xf0640aff, 0xe69f00ff, 0xf0e442ff
local GREEN, SKY, PURPLE = 0x1fb88aff, 0x56b4e9ff, 0xcc79a7ff

local theme = {
  background = 0x2a313eff,
  panel = 0x12161dff,
  card = 0x12161df5,
  control = 0x252c38ff,
  rule = 0x2a3240ff,
  text = 0xe6eaf0ff,
  muted = 0x8f9bacff,
  accent = SKY,
  accent_wash = 0x56b4e930,
  error = 0xff8a5cff,

  -- Bodies with no colour of their own are cool and pale, which leaves warm colours to contacts.
  palette = { 0xb4c3d6ff, 0x6f9fd8ff, 0x7fc4bdff, 0xa9a2dcff, 0xd5dbe3ff, 0x5f86b3ff, 0x9cc7e6ff },
  floor = 0x5d697dff,
  ground = 0x5d697dd0,
  grid = 0xc8d6ea48,
  axes = { 0xf0805aff, GREEN, SKY },
  wire = 0x0b0e1470,

  touching = 0xff9020ff,
  touched = 0xd2490fff,
  near = YELLOW,
  triangles = YELLOW,
  segments = 0xffffffff,
  normals = SKY,
  halo = 0x0b0e14d0,
  selected = 0xffffffff,
  mark = 0xe6eaf0ff,

  -- A pair that is shown alone. The first shows through the second.
  isolated = { 0xff8a1fff, 0x3f9bf085 },
  faded = 0xb4c3d626,
  crossing = 0xfff45cff,

  events = {
    enter = VERMILION, spread = ORANGE, exit = SKY, near = YELLOW, clear = GREEN, zone = GREEN,
  },
  stages = {
    grid = { 0x6f7f98d0, ORANGE },
    tree = { 0xffffffe0, 0x4fe0b4e0 },
    tasks = { 0x6f7f98d0, 0xffb3dee0 },
    snake = { 0xffffffc0, YELLOW },
  },
  curves = { SKY, YELLOW, GREEN, PURPLE },
  energies = { internal = SKY, image = PURPLE, total = YELLOW },
}

---@param color integer
---@param alpha number from 0 to 1
---@return integer
function theme.fade(color, alpha)
  return color & ~0xff | math.floor(alpha * 255)
end

return theme

---Text for people to read in a terminal.
local system = require "graze.system"

local text = {}

local COLORS = { bold = "1", dim = "2", red = "31", green = "32", yellow = "33", cyan = "36" }

---A number rounded for reading.
---@param value number
---@param digits integer? 6 unless given
---@return string
function text.number(value, digits)
  return system.format_number(value, digits or 6)
end

---@param point number[]
---@param digits integer?
---@return string
function text.point(point, digits)
  local x, y, z = point[1], point[2], point[3]
  -- what is lost in the largest coordinate's rounding is noise in the others
  local noise = math.max(math.abs(x), math.abs(y), math.abs(z)) * 1e-12
  local function shown(value)
    return text.number(math.abs(value) < noise and 0 or value, digits)
  end
  return ("(%s, %s, %s)"):format(shown(x), shown(y), shown(z))
end

---Such as "1 body" or "3 bodies".
---@param count integer
---@param singular string
---@param plural string? the singular and an "s" unless given
---@return string
function text.count(count, singular, plural)
  return ("%d %s"):format(count, count == 1 and singular or plural or singular .. "s")
end

---A user's string with its control bytes escaped, so that it stays on its line.
---@param name string
---@return string
function text.printable(name)
  return (name:gsub("[\0-\31\127]", function(character)
    return ("\\x%02x"):format(character:byte())
  end))
end

---A file's bytes as UTF-8 if they are UTF-16, as PowerShell and spreadsheets may write; else nil.
---@param bytes string
---@return string?
function text.from_utf16(bytes)
  local unit = (bytes:find("^\xff\xfe") or bytes:find("^[^\0]\0[^\0]\0")) and "<I2"
    or (bytes:find("^\xfe\xff") or bytes:find("^\0[^\0]\0[^\0]")) and ">I2"
  local high = 0
  return unit and bytes:gsub("..", function(pair)
    local code = unit:unpack(pair)
    if code & 0xfc00 == 0xd800 then
      high = code & 0x3ff
      return ""
    end
    return utf8.char(code & 0xfc00 == 0xdc00 and 0x10000 + (high << 10 | code & 0x3ff) or code)
  end)
end

---Pads with spaces to `width` characters.
---@param words string
---@param width integer
---@return string
function text.pad(words, width)
  return words .. (" "):rep(width - (utf8.len(words) or #words))
end

---Breaks a paragraph into lines of at most `width` characters.
---@param paragraph string
---@param width integer
---@return string[]
function text.wrap(paragraph, width)
  local lines = {}
  for word in paragraph:gmatch("%S+") do
    local last = lines[#lines]
    if last and #last + 1 + #word <= width then
      lines[#lines] = last .. " " .. word
    else
      lines[#lines + 1] = word
    end
  end
  return lines
end

---Whether `file` is a terminal that understands escape sequences.
---@param file file*
---@return boolean
function text.is_interactive(file)
  return system.is_terminal(file) and os.getenv("TERM") ~= "dumb"
end

---Makes `paint(color, words)`, which colours only for a terminal, and not under NO_COLOR.
---@param file file*
---@return fun(color: "bold"|"dim"|"red"|"green"|"yellow"|"cyan", words: string): string
function text.painter(file)
  local colored = text.is_interactive(file) and (os.getenv("NO_COLOR") or "") == ""
  return function(color, words)
    return colored and ("\27[%sm%s\27[0m"):format(COLORS[color], words) or words
  end
end

return text

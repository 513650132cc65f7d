---Text for people to read in a terminal, and digests of text.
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

---A length to three digits: in millimetres or metres if it is known to be in metres, or else bare.
---@param value number
---@param metres boolean?
---@return string
function text.length(value, metres)
  if not metres then
    return text.number(value, 3)
  end
  return value < 0.9995 and text.number(value * 1000, 3) .. " mm" or text.number(value, 3) .. " m"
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

---Sixteen hexadecimal digits of FNV-1a, which are the same on every machine.
---@param words string
---@return string
function text.digest(words)
  local hash = 0xcbf29ce484222325
  for i = 1, #words do
    hash = (hash ~ words:byte(i)) * 0x100000001b3
  end
  return ("%016x"):format(hash)
end

---Pads with spaces to `width` characters.
---@param words string
---@param width integer
---@return string
function text.pad(words, width)
  return words .. (" "):rep(width - (utf8.len(words) or #words))
end

---Rows of cells as lines, with the columns aligned.
---@param rows string[][]
---@return string[]
function text.columns(rows)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, utf8.len(cell) or #cell)
    end
  end
  for i, row in ipairs(rows) do
    local padded = {}
    for column, cell in ipairs(row) do
      padded[#padded + 1] = widths[column] > 0 and text.pad(cell, widths[column]) or nil
    end
    lines[i] = table.concat(padded, "  "):match("^(.*%S)") or ""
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

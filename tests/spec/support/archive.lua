-- Writes ZIP archives, and 3MF files.
local archive = {}

local CRC_STEPS = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = crc >> 1 ~ (crc & 1) * 0xedb88320
  end
  CRC_STEPS[byte] = crc
end

local function stored(bytes)
  local crc = 0xffffffff
  for i = 1, #bytes do
    crc = crc >> 8 ~ CRC_STEPS[(crc ~ bytes:byte(i)) & 255]
  end
  return { method = 0, data = bytes, crc = crc ~ 0xffffffff, size = #bytes }
end

-- An entry of what a command prints, compressed by gzip.
function archive.deflated(command)
  local pipe <close> = assert(io.popen(command .. " | gzip"))
  local zipped = pipe:read("a")
  local crc, size = ("<I4I4"):unpack(zipped, -8)
  return { method = 8, data = zipped:sub(11, -9), crc = crc, size = size }
end

-- `entries` holds each name, and then its bytes or an entry.
function archive.zip(entries)
  local body, directory = "", ""
  for i = 1, #entries, 2 do
    local name, entry = entries[i], entries[i + 1]
    entry = type(entry) == "string" and stored(entry) or entry
    local facts = ("<I2I2I2I4I4I4I4I2I2"):pack(20, 0, entry.method, 0, entry.crc, #entry.data,
      entry.size, #name, 0)
    directory = directory .. "PK\1\2\20\0" .. facts .. ("<c10I4"):pack("", #body) .. name
    body = body .. "PK\3\4" .. facts .. name .. entry.data
  end
  return body .. directory
    .. ("<c4I4I2I2I4I4I2"):pack("PK\5\6", 0, #entries // 2, #entries // 2, #directory, #body, 0)
end

-- `model` becomes 3D/model.model. Further names and entries may follow.
function archive.threemf(model, ...)
  return archive.zip { "_rels/.rels", '<Relationships><Relationship Target="/3D/model.model" Type='
    .. '"http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
    "3D/model.model", model, ... }
end

return archive

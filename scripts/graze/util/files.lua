---Whole files and folders. A call that fails returns nil and "PATH: reason".
local path = require "graze.util.path"
local system = require "graze.system"

local files = {}

---@param name string
---@return "file"|"folder"|"other"|nil kind nil if it does not exist
function files.kind(name)
  local status = system.status(name)
  return status and status.kind
end

---@param name string
---@return string? contents
---@return string? reason
function files.read(name)
  local file <close>, open_error = io.open(name, "rb")
  if not file then
    return nil, open_error
  end
  local contents, read_error = file:read("a")
  if not contents then
    return nil, ("%s: %s"):format(name, read_error)
  end
  return contents
end

---A file's text, decoded as its byte order mark or XML declaration says, and otherwise as it is.
---@param name string
---@return string? text
---@return string? reason
function files.read_text(name)
  local bytes, reason = files.read(name)
  if not bytes then
    return nil, reason
  end
  local text, fault = system.decode_text(bytes)
  return text, fault and name .. ": " .. fault
end

---Replaces a file in one step: whatever goes wrong, it is either as it was or whole.
---@param name string
---@param contents string|string[] the text, or its pieces
---@return true? written
---@return string? reason
function files.write(name, contents)
  return system.write_file(name, type(contents) == "table" and contents or { contents })
end

---Makes a folder, and those above it.
---@param name string
---@return true? made
---@return string? reason
function files.make_folders(name)
  local lfs = require "lfs" -- only here and in `list`: a scenario runs without it
  for stop in name:gmatch("[^/]()/") do
    lfs.mkdir(name:sub(1, stop - 1))
  end
  local made, reason = lfs.mkdir(name)
  if made or files.kind(name) == "folder" then
    return true
  end
  return nil, name .. ": " .. reason
end

---The names in a folder, in byte order.
---@param folder string
---@return string[]? names
---@return string? reason
function files.list(folder)
  local opened, next_name, handle = pcall(require("lfs").dir, folder)
  if not opened then
    return nil, (tostring(next_name):gsub("^cannot open ", ""))
  end
  local names = {}
  for name in next_name, handle do
    names[#names + 1] = name ~= "." and name ~= ".." and name or nil
  end
  table.sort(names, system.bytes_before)
  return names
end

---` (did you mean "x"?)` for a file that is missing, or "".
---@param name string
---@return string
function files.suggest(name)
  if files.kind(name) then
    return ""
  end
  return system.suggest(path.base(name), files.list(path.folder(name)) or {})
end

return files

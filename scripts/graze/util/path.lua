---File names as text. Only `absolute` and `shown` look at the file system.
local system = require "graze.system"

local path = {}

---@param name string
---@return boolean
function path.is_absolute(name)
  return name:sub(1, 1) == "/"
end

---`name` as seen from `folder`.
---@param folder string
---@param name string
---@return string
function path.join(folder, name)
  if path.is_absolute(name) or folder == "." or folder == "" then
    return name
  end
  return folder:gsub("/+$", "") .. "/" .. name
end

---All but the last part: "." if there is only one.
---@param name string
---@return string
function path.folder(name)
  local folder = name:gsub("(.)/+$", "%1"):match("^(.*)/")
  return folder == "" and "/" or folder or "."
end

---The last part.
---@param name string
---@return string
function path.base(name)
  return name:gsub("/+$", ""):match("^.*/(.*)$") or (name:gsub("/+$", ""))
end

---In lower case and without the dot; "" if there is none.
---@param name string
---@return string
function path.extension(name)
  return (path.base(name):match(".%.([^.]*)$") or ""):lower()
end

local function parts_of(name)
  local parts = {}
  for part in name:gmatch("[^/]+") do
    if part == ".." and #parts > 0 and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." and not (part == ".." and path.is_absolute(name)) then
      parts[#parts + 1] = part
    end
  end
  return parts
end

---Without ".", repeated slashes, and each ".." that follows a name.
---@param name string
---@return string
function path.normalize(name)
  local joined = table.concat(parts_of(name), "/")
  return path.is_absolute(name) and "/" .. joined or joined == "" and "." or joined
end

---The file need not exist.
---@param name string
---@return string
function path.absolute(name)
  return path.normalize(path.join(system.real_path(".") or "/", name))
end

---The way from `folder` to `name`.
---@param name string
---@param folder string
---@return string
function path.relative(name, folder)
  local to, from = parts_of(path.absolute(name)), parts_of(path.absolute(folder))
  local shared = 0
  while from[shared + 1] and from[shared + 1] == to[shared + 1] do
    shared = shared + 1
  end
  return path.normalize(("../"):rep(#from - shared) .. table.concat(to, "/", shared + 1))
end

---For messages: relative if the file is under the current folder, otherwise absolute.
---@param name string
---@return string
function path.shown(name)
  local relative = path.relative(name, ".")
  return (relative .. "/"):sub(1, 3) == "../" and path.absolute(name) or relative
end

---A word that a POSIX shell reads back unchanged.
---@param word string
---@return string
function path.shell_quote(word)
  if word:find("^[A-Za-z0-9_@%%+=:,./-]+$") then
    return word
  end
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

return path

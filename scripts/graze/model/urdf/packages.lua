---Finds the files that a URDF names, without ROS.
local files = require "graze.files"
local path = require "graze.path"
local scenario = require "graze.scenario"
local source = require "graze.source"
local system = require "graze.system"

local packages = {}

local MANIFEST_BYTES = 65536
---How far below a folder in `packages` a package may be: a workspace's src/REPOSITORY/PACKAGE.
local SEARCH_DEPTH = 3

---The name in a folder's package.xml, if it has one.
local function package_name(folder)
  local manifest = path.join(folder, "package.xml")
  local file <close> = files.kind(manifest) == "file" and io.open(manifest, "rb") or nil
  local head = file and source.decode(file:read(MANIFEST_BYTES) or "", { file = manifest })
  return head and head:gsub("<!%-%-.-%-%->", ""):match("<name>%s*([^<%s]+)%s*</name>")
end

local function search(folder, name, depth)
  local own = package_name(folder)
  if own or depth == 0 then
    return own == name and folder or nil
  end
  for _, entry in ipairs(files.list(folder) or {}) do
    local below = path.join(folder, entry)
    local found = not entry:find("^%.") and files.kind(below) == "folder"
      and search(below, name, depth - 1)
    if found then
      return found
    end
  end
end

local function folder_called(folder, name)
  local below = path.join(folder, name)
  return files.kind(below) == "folder" and below or nil
end

---Looks in and beside each folder above the URDF, and among the neighbours of its own package.
local function find_nearby(file, name)
  local folder = path.folder(path.absolute(file))
  while folder ~= "/" do
    local own, above = package_name(folder), path.folder(folder)
    local found = own == name and folder or own and search(above, name, 1)
      or folder_called(above, name)
    if found then
      return found
    end
    folder = above
  end
end

local function find_package(file, name, given)
  if given[name] then
    return scenario.resolve(given[name])
  end
  for _, entry in ipairs(given) do
    local folder = scenario.resolve(entry)
    local found = search(folder, name, SEARCH_DEPTH) or folder_called(folder, name)
      or path.base(folder) == name and folder
    if found then
      return found
    end
  end
  return find_nearby(file, name)
end

---Makes the function that gives the file of a <mesh>.
---@param file string the URDF
---@param given table? `packages`: folders by package name, and a list of folders to search
---@return fun(element: graze.Element): string
function packages.locator(file, given)
  local folders = {}
  return function(element)
    local reference = source.trim(element:attribute("filename"))
    local scheme, rest = reference:match("^(%a+)://(.*)$")
    local folder = path.folder(file)
    if scheme == "package" or scheme == "model" then
      local name
      name, rest = rest:match("^([^/]*)/*(.*)$")
      folders[name] = folders[name] or name ~= "" and find_package(file, name, given or {})
      folder = folders[name] or source.fail(element,
        "no package.xml near the URDF has the name %s: give packages = { [%s] = FOLDER }",
        source.quote(name), source.quote(name))
    elseif scheme and scheme ~= "file" then
      source.fail(element, "%s is not a local file", source.quote(reference))
    end
    local found = source.locate(folder, rest or reference)
    if not system.status(found) then
      source.fail(element, "the collision mesh %s is missing: there is no %s%s",
        source.quote(reference), path.shown(found), files.suggest(found))
    end
    return found
  end
end

return packages

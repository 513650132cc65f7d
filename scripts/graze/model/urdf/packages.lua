---Finds the files that a URDF names, without ROS.
local files = require "graze.util.files"
local path = require "graze.util.path"
local scenario = require "graze.scenario"
local source = require "graze.scenario.source"
local system = require "graze.system"

local packages = {}

---How far below a folder in `packages` a package may be: a workspace's src/REPOSITORY/PACKAGE.
local SEARCH_DEPTH = 3

---The name in a folder's package.xml, if it has one.
local function package_name(folder)
  local manifest = path.join(folder, "package.xml")
  local text = files.kind(manifest) == "file" and files.read_text(manifest) or ""
  return text:gsub("<!%-%-.-%-%->", ""):match("<name>%s*([^<%s]+)%s*</name>")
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

---The folders above a file, nearest first.
local function folders_above(file)
  local folders, folder = {}, path.absolute(file)
  while folder ~= "/" do
    folder = path.folder(folder)
    folders[#folders + 1] = folder
  end
  return folders
end

---Looks at each folder above the URDF, in it by name, among the neighbours of the URDF's own
---package, and through a workspace's src.
local function search_nearby(above, name)
  for _, folder in ipairs(above) do
    local found = search(folder, name, 0) or search(path.join(folder, name), name, 0)
      or package_name(folder) and search(path.folder(folder), name, 1)
      or path.base(folder) == "src" and search(folder, name, SEARCH_DEPTH)
    if found then
      return found
    end
  end
end

---A package.xml settles it. Only if there is none does a folder's name count.
local function find_package(file, name, given)
  if given[name] then
    return scenario.resolve(given[name])
  end
  local folders, above = {}, folders_above(file)
  for i, entry in ipairs(given) do
    folders[i] = scenario.resolve(entry)
    local found = search(folders[i], name, SEARCH_DEPTH)
    if found then
      return found
    end
  end
  local found = search_nearby(above, name)
  for _, folder in ipairs(table.move(above, 1, #above, #folders + 1, folders)) do
    local below = path.join(folder, name)
    found = found or files.kind(below) == "folder" and below or path.base(folder) == name and folder
  end
  return found
end

---Makes the function that gives the file of a <mesh>.
---@param file string the URDF
---@param given table? `packages`: folders by package name, and a list of folders to search
---@return fun(element: graze.Element): string
function packages.locator(file, given)
  local folders = {}
  return function(element)
    local reference = source.trim(element:attribute("filename"))
    local scheme, rest = reference:gsub("^file:/([^/])", "file:///%1"):match("^(%a+)://(.*)$")
    local folder = path.folder(file)
    scheme = scheme and scheme:lower()
    if scheme == "package" or scheme == "model" then
      local name
      name, rest = rest:match("^/*([^/]*)/*(.*)$")
      folders[name] = folders[name] or name ~= "" and find_package(file, name, given or {})
      folder = folders[name] or source.fail(element,
        "no package.xml near the URDF has the name %s: give packages = { [%s] = FOLDER }",
        source.quote(name), source.quote(name))
    elseif scheme == "file" then
      rest = rest:gsub("^localhost/", "/")
    elseif scheme then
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

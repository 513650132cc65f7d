---Finds spec files, and the folders of goldens among them.
local check = require "graze.util.check"
local files = require "graze.util.files"
local path = require "graze.util.path"
local system = require "graze.system"

local discover = {}

local function matches_any(name, patterns)
  for _, pattern in ipairs(patterns) do
    if pattern ~= "" and name:find(pattern) then
      return true
    end
  end
  return false
end

local function is_spec(name, settings)
  return path.extension(name) == "lua" and matches_any(name, settings.pattern)
    and not matches_any(name, settings["exclude-pattern"])
end

---A file or folder that links make reachable twice counts once.
local function is_new(found, name)
  local real = system.real_path(name) or name
  local new = not found.seen[real]
  found.seen[real] = true
  return new
end

local function add_file(found, name)
  if is_new(found, name) then
    found.specs[path.shown(name)] = true
  end
end

local function walk(found, folder, settings)
  if not is_new(found, folder) then
    return
  end
  local names, reason = files.list(folder)
  if not names then
    check.refuse("cannot search %s", reason)
  end
  found.folders[path.shown(folder)] = true
  for _, name in ipairs(names --[[@as string[] ]]) do
    local child = path.join(folder, name)
    local visible, is_folder = name:sub(1, 1) ~= ".", files.kind(child) == "folder"
    if visible and is_folder and settings.recursive then
      walk(found, child, settings)
    elseif visible and not is_folder and is_spec(name, settings) then
      add_file(found, child)
    end
  end
end

---@param settings table busted's
---@return string[] specs in byte order
---@return string[] folders those that were searched, or that hold a file that was named
function discover.specs(settings)
  local found = { specs = {}, folders = {}, seen = {} }
  for _, root in ipairs(settings.ROOT) do
    local kind = files.kind(root)
    if not kind then
      check.refuse("no such file or folder: %s%s", root, files.suggest(root))
    elseif kind == "folder" then
      walk(found, root, settings)
    elseif path.extension(root) ~= "lua" then
      check.refuse("%s is not a Lua file", root)
    else
      add_file(found, root)
      found.folders[path.shown(path.folder(root))] = true
    end
  end
  return check.sorted_keys(found.specs), check.sorted_keys(found.folders)
end

---The goldens that only these specs could claim: a folder with any other spec is left out.
---@param specs string[]
---@param folders string[]
---@return string[]
function discover.goldens(specs, folders)
  local chosen, goldens = {}, {}
  for _, spec in ipairs(specs) do
    chosen[spec] = true
  end
  for _, folder in ipairs(folders) do
    local store, complete = path.join(folder, "goldens"), true
    local stored = files.list(store) or {}
    for _, name in ipairs(#stored > 0 and files.list(folder) or {}) do
      complete = complete and (chosen[path.join(folder, name)] or not name:find("_spec.*%.lua$"))
    end
    for _, name in ipairs(complete and stored or {}) do
      goldens[#goldens + 1] = name:find("^[^.].*%.jsonl$") and path.join(store, name) or nil
    end
  end
  return goldens
end

return discover

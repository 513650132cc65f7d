---Reads users' data files, and refuses what is wrong in them by file and line.
local check = require "graze.util.check"
local files = require "graze.util.files"
local path = require "graze.util.path"
local scenario = require "graze.scenario"
local system = require "graze.system"
local text = require "graze.util.text"

---Somewhere in a file. An XML element is one.
---@class graze.Place
---@field file string
---@field line integer?

local source = {}

source.MAX_BYTES = 1000000000

---Of a word in a message; and Linux's PATH_MAX.
local SHOWN_BYTES, LONGEST_PATH = 80, 4096

---@param place graze.Place
---@param format string
---@param ... any
---@return any never so that it may stand after `or`
function source.fail(place, format, ...)
  local line = place.line and ":" .. place.line or ""
  check.fail("%s%s: %s", path.shown(place.file), line, text.printable(format:format(...)))
end

---Returns `value`, or if that is nil fails with `reason`.
---@generic T
---@param place graze.Place
---@param value T?
---@param reason string?
---@return T
function source.ok(place, value, reason)
  if value == nil then
    source.fail(place, "%s", reason)
  end
  return value
end

---A word from a file, in quotes and cut short.
---@param word string
---@return string
function source.quote(word)
  return '"' .. word:sub(1, SHOWN_BYTES) .. (#word > SHOWN_BYTES and '..."' or '"')
end

---The files that are read while it is open.
---@class graze.Watch
---@field [integer] { file: string, hash: string }
local Watch = {}
Watch.__index = Watch

---@type graze.Watch?
local watching

function Watch.__close()
  watching = nil
end

---Enters the files in a world's log, which a scenario does only for the world that it returns.
---@param world graze.World
function Watch:record(world)
  for _, asset in ipairs(self) do
    scenario.record_asset(world.log.assets, scenario.asset_name(asset.file), asset.hash)
  end
end

---Keep it in a <close> variable.
---@return graze.Watch
function source.watch()
  watching = setmetatable({}, Watch)
  return watching
end

---Makes a file one of the log's assets.
---@param file string
---@param hash string
function source.note(file, hash)
  scenario.add_asset(file, hash)
  if watching then
    table.insert(watching, { file = file, hash = hash })
  end
end

---A file's bytes. It becomes one of the log's assets.
---@param file string
---@return string
function source.bytes(file)
  local place, status = { file = file }, system.status(file)
  if not status then
    source.fail(place, "no such file%s", files.suggest(file))
  elseif status.kind ~= "file" then
    source.fail(place, "not a regular file")
  elseif status.size > source.MAX_BYTES then
    source.fail(place, "the file is larger than the limit of 1 GB")
  elseif status.size == 0 then
    source.fail(place, "the file is empty")
  end
  local bytes = check.ok(files.read(file))
  if bytes:find("^version https://git%-lfs") then
    source.fail(place, "this is a Git LFS pointer, not the file itself: run git lfs pull")
  end
  source.note(file, check.ok(system.hash_file(file)))
  return bytes
end

---The text in a file's bytes, as `files.read_text` decodes it.
---@param bytes string
---@param place graze.Place
---@return string
function source.decode(bytes, place)
  return source.ok(place, system.decode_text(bytes))
end

---@param file string
---@return string
function source.text(file)
  return source.decode(source.bytes(file), { file = file })
end

---Without the spaces around it. Unlike the usual pattern, it takes linear time.
---@param word string
---@return string
function source.trim(word)
  local first = word:find("[^ \t\r\n]")
  return first and word:match(".*[^ \t\r\n]", first) or ""
end

---Turns a URL's %20 and the like back into bytes.
---@param url string
---@return string
function source.unescape(url)
  return (url:gsub("%%(%x%x)", function(digits)
    return string.char(tonumber(digits, 16))
  end))
end

---The file that `reference`, a path or a URL's path, names from within `folder`.
---@param folder string
---@param reference string
---@return string
function source.locate(folder, reference)
  reference = reference:sub(1, LONGEST_PATH)
  local literal = path.join(folder, (reference:gsub("\0", "?")))
  local decoded = path.join(folder, (source.unescape(reference):gsub("\0", "?"):gsub("\\", "/")))
  return not files.kind(literal) and files.kind(decoded) and decoded or literal
end

return source

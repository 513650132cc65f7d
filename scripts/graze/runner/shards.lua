---Splitting work among machines, and the files that bring their results back together.
local check = require "graze.util.check"
local files = require "graze.util.files"
local formats = require "graze.model.formats"
local json = require "graze.util.json"
local path = require "graze.util.path"
local system = require "graze.system"
local text = require "graze.util.text"

---@class graze.Shard
---@field index integer from 1
---@field count integer

---What `--results` writes.
---@class graze.ShardResults
---@field command "test"|"sweep"
---@field shard graze.Shard
---@field plan string a digest of all the work, the same in every shard of one run

local shards = {}

local FORMAT, VERSION = "graze-results", 1
local MOST_SHARDS, MOST_NAMED = 1000000, 20

---@type graze.Shard
shards.WHOLE = { index = 1, count = 1 }

local function is_shard(index, count)
  return math.type(index) == "integer" and math.type(count) == "integer"
    and 1 <= index and index <= count and count <= MOST_SHARDS
end

---A flag's `parse` for I/N.
---@param word string
---@return graze.Shard?
---@return string
function shards.parse(word)
  local index, count = word:match("^([0-9]+)/([0-9]+)$")
  index, count = tonumber(index or ""), tonumber(count or "")
  local expected = "I/N, with I from 1 to N and N up to a million"
  return is_shard(index, count) and { index = index, count = count } or nil, expected
end

---Writes a command's output file, with the folders above it, or ends the command.
---@param name string
---@param contents string|string[]
function shards.write(name, contents)
  local written, reason = files.make_folders(path.folder(name))
  if written then
    written, reason = files.write(name, contents)
  end
  if not written then
    check.refuse("cannot write %s", reason)
  end
end

local function refuse_input(name)
  check.refuse("will not write over %s: is a flag's FILE missing?", path.shown(name))
end

---A flag whose value was forgotten takes the next word, so what looks like an input is refused.
---@param name string?
function shards.protect(name)
  if name and (path.extension(name) == "lua" or files.kind(name) and formats.knows(name)) then
    refuse_input(name)
  end
end

---Removes an earlier run's output, which would pass for this run's if this one were cut short.
---@param name string?
---@param is_results boolean? it is to hold results, and so may hold some now
function shards.discard(name, is_results)
  local kind = name and files.kind(name)
  if not name or kind == "other" or name:find("^/dev/") or name:find("^/proc/") then
    return
  elseif kind == "folder" then
    check.refuse("cannot write %s: it is a folder", name)
  end
  local file <close> = kind and io.open(name, "rb")
  local holds_results = file and (file:read(64) or ""):find(FORMAT, 1, true)
  shards.protect(name)
  if holds_results and not is_results then
    refuse_input(name)
  elseif kind then
    os.remove(system.real_path(name) or name)
  end
end

---One JSON object, whose body has the second line to itself.
---@param name string
---@param results graze.ShardResults
function shards.save(name, results)
  local body = json.encode(results)
  local header = { format = FORMAT, version = VERSION, digest = text.digest(body) }
  local opening = json.encode(header, { "format", "version" }):sub(1, -2)
  shards.write(name, { opening, ',"body":\n', body, "\n}\n" })
end

---A body that matches its digest is as graze wrote it, so its fields need no check.
local function load(name)
  local contents, reason = files.read_text(name)
  if not contents then
    check.refuse("cannot read %s%s", reason, files.suggest(name))
  end
  ---@cast contents string
  local first, body = contents:match("^%s*([^\r\n]*)%s*([^\r\n]*)")
  local header = json.decode((first:gsub(',"body":$', "}")))
  if type(header) ~= "table" or header.format ~= FORMAT then
    check.refuse("%s is not a file that --results wrote", name)
  elseif header.version ~= VERSION then
    check.refuse("%s was written by another version of graze", name)
  elseif header.digest ~= text.digest(body) then
    check.refuse("%s is cut off or damaged", name)
  end
  return json.decode(body)
end

local function refuse_missing(by_index, count)
  local missing, total = {}, 0
  for index = 1, count do
    if not by_index[index] then
      total = total + 1
      missing[#missing + 1] = total <= MOST_NAMED and ("%d/%d"):format(index, count) or nil
    end
  end
  if total > 0 then
    local more = total > #missing and (" and %d more"):format(total - #missing) or ""
    check.refuse("missing shard%s %s%s", total > 1 and "s" or "", table.concat(missing, ", "), more)
  end
end

---Reads results files, and ends the command unless they are each shard of one run, once.
---@param names string[]
---@return graze.ShardResults[] results in the order of the shards
function shards.load_all(names)
  local by_index, sources, first = {}, {}, nil
  for _, name in ipairs(names) do
    local results = load(name)
    local index, count = results.shard.index, results.shard.count
    first = first or results
    if results.command ~= first.command or results.plan ~= first.plan then
      check.refuse("%s and %s are from different suites or sweeps", names[1], name)
    elseif count ~= first.shard.count then
      check.refuse("%s is one of %d shards, but %s one of %d", names[1], first.shard.count, name,
        count)
    elseif by_index[index] then
      check.refuse("%s and %s are both shard %d/%d", sources[index], name, index, count)
    end
    by_index[index], sources[index] = results, name
  end
  refuse_missing(by_index, first.shard.count)
  return by_index
end

return shards

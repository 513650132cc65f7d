-- Makes the function that tries one input on readers/NAME.lua, which returns
-- { file = the name to save it under, beside = { name = contents }, read = function(path) }.
-- `read` may raise an error that names a file. It may return a function that uses what was read,
-- and may raise any error of graze's own. Any other error is a fault.
local name, source, build = ...
package.path = ("%s/scripts/?.lua;%s/scripts/?/init.lua;%s/tests/fuzz/?.lua;%s/tests/?.lua;%s")
  :format(source, source, source, source, package.path)
package.cpath = build .. "/graze-lib/?.so;" .. package.cpath

local reader = require("readers." .. name)
local scratch = setmetatable({ path = os.tmpname(), files = {} }, {
  __gc = function(self)
    for file in pairs(self.files) do
      os.remove(file)
    end
    os.remove(self.path)
  end,
})
os.remove(scratch.path)
assert(require("graze.util.files").make_folders(scratch.path))

local function save(file_name, bytes)
  local path = scratch.path .. "/" .. file_name
  os.remove(path) -- rewriting a file in place would have it flushed to the disk
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  scratch.files[path] = true
  return path
end

for file_name, bytes in pairs(reader.beside or {}) do
  save(file_name, bytes)
end

-- graze raises its errors at the caller's line, and Lua raises a bug's at the bug's.
local function blames_graze(message)
  local file = message:match("^([^:]*%.lua):%d+:")
  return file and not file:find("tests/fuzz/", 1, true)
end

local function attempt(must_name_file, work, ...)
  local ran, result = xpcall(work, debug.traceback, ...)
  local message = not ran and tostring(result):match("^(.-)\nstack traceback:")
  if not ran and (not message or blames_graze(message)
    or message:find("^[^:]*: bad argument") or message:find("not enough memory")
    or must_name_file and not message:find(scratch.path, 1, true)) then
    error(result, 0)
  end
  return ran and result
end

return function(bytes)
  local use = attempt(true, reader.read, save(reader.file, bytes))
  if use then
    attempt(false, use)
  end
end

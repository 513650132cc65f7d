-- Runs the graze program as a user would, in folders that are removed afterwards.
local files = require "graze.util.files"
local folders = require "support.folders"
local path = require "graze.util.path"

local shell = { source = folders.source, build = folders.build, quote = path.shell_quote }
shell.program = folders.build .. "/graze"

-- Runs a line of sh, in which `graze` is the program under test.
-- Returns { status, out, err }; death by a signal is 128 and its number.
function shell.run(line, folder)
  local errors = os.tmpname()
  local pipe = assert(io.popen(("exec 2>%s </dev/null; PATH=%s:$PATH; cd %s || exit 99\n%s"):format(
    shell.quote(errors), shell.quote(shell.build), shell.quote(folder or shell.source), line)))
  local out = pipe:read("a")
  local _, how, code = pipe:close()
  local err = files.read(errors)
  os.remove(errors)
  return { status = how == "signal" and 128 + code or code, out = out, err = err }
end

local Folder = {}
Folder.__index = Folder

function Folder:file(name)
  return path.join(self.path, name)
end

-- Returns the file's full path.
function Folder:write(name, contents)
  assert(files.make_folders(path.folder(self:file(name))))
  assert(files.write(self:file(name), contents))
  return self:file(name)
end

function Folder:read(name)
  return files.read(self:file(name))
end

function Folder:run(line)
  return shell.run(line, self.path)
end

function Folder:remove()
  os.execute("rm -rf " .. shell.quote(self.path))
end
Folder.__close = Folder.remove

-- A new folder with the given files, by name. Keep it in a <close> variable.
function shell.folder(contents)
  local folder = setmetatable({ path = os.tmpname() }, Folder)
  os.remove(folder.path)
  assert(files.make_folders(folder.path))
  for name, text in pairs(contents or {}) do
    folder:write(name, text)
  end
  return folder
end

return shell

-- Files, commands and the machine.
local system = {}

function system.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function system.exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

function system.write(path, text)
  local file = assert(io.open(path .. ".new", "wb"))
  assert(file:write(text))
  assert(file:close())
  assert(os.rename(path .. ".new", path))
end

-- Runs a list of words as a command, and gives its output. Raises an error if it fails.
function system.capture(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = "'" .. tostring(word):gsub("'", "'\\''") .. "'"
  end
  local pipe = assert(io.popen(table.concat(quoted, " ")))
  local output = pipe:read "a"
  if not pipe:close() then
    error("this command failed: " .. table.concat(words, " "), 0)
  end
  return output
end

local TIME_COMMAND = [[
start=${EPOCHREALTIME//[^0-9]}
"$@" >/dev/null || exit
echo $((${EPOCHREALTIME//[^0-9]} - start))]]

-- The seconds that a command takes by the wall clock, from its start to its exit.
function system.time(words)
  return tonumber(system.capture { "bash", "-c", TIME_COMMAND, "-", table.unpack(words) }) / 1e6
end

-- A new folder. Hold it in a <close> variable, which removes it; its name is in `path`.
function system.scratch()
  local path = system.capture({ "mktemp", "-d" }):match "[^\n]+"
  return setmetatable({ path = path }, {
    __close = function()
      system.capture { "rm", "-rf", path }
    end,
  })
end

local function first_line(script)
  return system.capture({ "sh", "-c", "{ " .. script .. "; } 2>/dev/null || :" }):match "[^\n]+"
end

local function package_version(name)
  return (first_line("dpkg-query -W -f '${Version}' " .. name) or ""):match "^[%d.]+" or "unknown"
end

function system.describe()
  local cpu = system.read "/proc/cpuinfo"
  local compiler = system.read("build/CMakeCache.txt"):match "\nCMAKE_C_COMPILER:%u+=([^\n]+)"
  return {
    cpu = cpu:match "model name%s*: ([^\n]+)" or first_line "uname -m",
    cpu_family = cpu:match "cpu family%s*: (%d+)",
    cores = tonumber(first_line "nproc"),
    system = first_line '. /etc/os-release && echo "$PRETTY_NAME"' or first_line "uname -s",
    compiler = system.capture({ compiler, "--version" }):match "[^\n]+",
    fcl = package_version "libfcl-dev",
    embree = package_version "libembree-dev",
    cgal = package_version "libcgal-dev",
  }
end

return system

---Tracebacks that show the user's frames, and leave out graze's own.
local check = require "graze.util.check"

local traceback = {}

local MOST_FRAMES, DEEPEST_LEVEL = 20, 200

local function describe(frame)
  local file = frame.source:sub(1, 1) == "@" and frame.source:sub(2) or frame.short_src
  local place = ("%s:%d: in "):format(file, frame.currentline)
  if frame.what == "main" then
    return place .. "main chunk"
  elseif frame.name and frame.namewhat ~= "hook" then
    return place .. ("function '%s'"):format(frame.name)
  end
  return place .. ("the function at line %d"):format(frame.linedefined)
end

local function is_own(frame)
  return frame.source:sub(1, #check.package_source) == check.package_source
    and not os.getenv("GRAZE_FULL_TRACEBACK")
end

---The user's frames, innermost first, each as "\n\tfile:line: in ...".
---@param thread thread? the running one unless given
---@return string
function traceback.frames(thread)
  local lines = {}
  for level = 0, DEEPEST_LEVEL do
    local frame = debug.getinfo(thread or coroutine.running(), level, "Sln")
    if not frame then
      break
    elseif #lines == MOST_FRAMES then
      lines[#lines + 1] = "\n\t..."
      break
    elseif frame.currentline > 0 and not is_own(frame) then
      lines[#lines + 1] = "\n\t" .. describe(frame)
    end
  end
  return table.concat(lines)
end

local function message_of(problem)
  local metatable = getmetatable(problem)
  if type(problem) == "table" and not (type(metatable) == "table" and metatable.__tostring) then
    return "an error was raised with " .. check.describe(problem.message or problem)
  end
  return tostring(problem)
end

---The last error that was caught on its way out and raised again, with the frames it first had.
local carried = check.shared("traceback")

---Notes where an error stands now, for `append` to show once it has been raised again.
---@param problem any
---@param thread thread? the coroutine that it ended, if it did
function traceback.carry(problem, thread)
  local inner = thread and rawequal(carried.problem, problem) and carried.within == thread
  carried.frames = (inner and carried.frames or thread and traceback.frames(thread) or "")
    .. traceback.frames()
  carried.problem, carried.within = problem, nil
end

local function note_error(problem)
  if not rawequal(carried.problem, problem) then
    traceback.carry(problem)
  end
  carried.within = coroutine.running()
  return problem
end

local function pass_on(succeeded, ...)
  if not succeeded then
    error((...), 0)
  end
  return ...
end

---Calls a function whose <close> variables must be closed if it raises. An error that ends a
---coroutine closes none, so within one it is caught and raised again.
---@param run function
---@param ... any
---@return any ...
function traceback.protect(run, ...)
  if select(2, coroutine.running()) then
    return run(...)
  end
  return pass_on(xpcall(run, note_error, ...))
end
debug.getregistry()["graze.error_watcher"] = traceback.carry

---A message handler for xpcall: the error as text, followed by the user's frames.
---@param problem any
---@param thread thread?
---@return string
function traceback.append(problem, thread)
  local message, frames = message_of(problem), traceback.frames(thread)
  if carried.frames and rawequal(carried.problem, problem) then
    frames = carried.frames
  end
  carried.problem, carried.frames = nil, nil
  if frames == "" or message:find("\nstack traceback:", 1, true) then
    return message .. frames
  end
  return message .. "\nstack traceback:" .. frames
end

return traceback

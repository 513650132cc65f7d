---Tells a spec's own stack frames from those of graze, busted and busted's libraries.
local check = require "graze.util.check"
local traceback = require "graze.util.traceback"

local frames = {}

local FOREIGN_PLACES = { check.package_source:sub(2) }
for module, file in pairs {
  ["busted.core"] = "core.lua", ["luassert.assert"] = "assert.lua", mediator = "",
} do
  local found = package.searchpath(module, package.path)
  FOREIGN_PLACES[#FOREIGN_PLACES + 1] = found and found:sub(1, #found - #file)
end

local function is_foreign(source)
  for _, place in ipairs(FOREIGN_PLACES) do
    if source:find(place, 1, true) then
      return true
    end
  end
  return false
end

---The user's frames, innermost first, each as "\n\tfile:line: in ...".
---@return string
function frames.users()
  return (traceback.frames():gsub("\n\t[^\n]*", function(frame)
    return (is_foreign(frame) or frame == "\n\t...") and "" or frame
  end))
end

---The innermost of the user's frames.
---@return string file
---@return integer line
function frames.caller()
  local level, frame = 2, debug.getinfo(2, "Sl")
  while frame and (frame.currentline < 0 or is_foreign(frame.source)) do
    level = level + 1
    frame = debug.getinfo(level, "Sl")
  end
  if not frame then
    return "?", 0
  end
  return frame.source:match("^@(.*)") or frame.short_src, frame.currentline
end

return frames

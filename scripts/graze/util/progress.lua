---A progress bar on standard error. It shows only on a terminal, and only once a job is slow.
local interrupt = require "graze.util.interrupt"
local system = require "graze.system"
local text = require "graze.util.text"

local QUIET_SECONDS, REDRAW_SECONDS, WIDEST_BAR = 0.4, 0.1, 30

---@class graze.Progress
---@field private total number?
---@field private unit string
---@field private started number
---@field private next_draw number
---@field private line string? what was last drawn
---@field private shown boolean
---@field private cleanup graze.Cleanup
local Progress = {}
Progress.__index = Progress

---Takes the bar off the screen. Call it before printing; the next update brings the bar back.
function Progress:clear()
  if self.shown then
    io.stderr:write("\r\27[K")
    self.shown = false
  end
end

---@private
---@param done number
---@param seconds number
---@param note string?
---@return string
function Progress:render(done, seconds, note)
  if not self.total then
    return ("%.0f %s"):format(done, self.unit)
  end
  local fraction = self.total > 0 and math.min(done / self.total, 1) or 1
  local words = (" %3.0f%%  %.0f/%.0f %s"):format(fraction * 100 // 1, done, self.total, self.unit)
  if fraction > 0 then
    words = words .. ("  %.0f s left"):format(seconds * (1 - fraction) / fraction)
  end
  words = words .. (note and "  " .. text.printable(note) or "")
  local columns = (system.terminal_width(io.stderr) or 80) - 1
  local width = math.max(math.min(WIDEST_BAR, columns // 3), 1)
  local filled = math.floor(fraction * width)
  local line = "[" .. ("#"):rep(filled) .. ("-"):rep(width - filled) .. "]" .. words
  return line:sub(1, (utf8.len(line) and utf8.offset(line, columns + 1) or columns + 1) - 1)
end

---Cheap enough to call at every step.
---@param done number
---@param note string? shown after the figures
function Progress:update(done, note)
  if self.next_draw == math.huge then
    return
  end
  local now = system.clock()
  if now >= self.next_draw then
    self.next_draw = now + REDRAW_SECONDS
    self.line = self:render(done, now - self.started, note)
  elseif self.shown or not self.line then
    return
  end
  io.stdout:flush()
  io.stderr:write("\r" .. self.line .. "\27[K")
  self.shown = true
end

---Removes the bar for good.
function Progress:close()
  self:clear()
  self.next_draw = math.huge
  self.cleanup:cancel()
end
Progress.__close = Progress.close

local progress = {}

---Keep the bar in a `<close>` variable, so that an error removes it too.
---@param total number? nil if it is not known
---@param unit string such as "steps"
---@return graze.Progress
function progress.new(total, unit)
  local now = system.clock()
  local next_draw = text.is_interactive(io.stderr) and now + QUIET_SECONDS or math.huge
  local bar = { total = total, unit = unit, started = now, next_draw = next_draw, shown = false }
  bar.cleanup = interrupt.on(function()
    Progress.clear(bar)
  end)
  return setmetatable(bar, Progress)
end

return progress

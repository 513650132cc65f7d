---A run as text for people: its events as they happen, a summary, and its statistics.
local core = require "graze.core"
local progress = require "graze.util.progress"
local text = require "graze.util.text"
local time = require "graze.util.time"
local worlds = require "graze.world"

local printer = {}

local COLORS =
  { enter = "red", spread = "red", exit = "green", near = "yellow", clear = "cyan", zone = "cyan" }
local WIDEST_PAIR, MOST_APPROACHES = 48, 5

---@class graze.Printer
---@field private file file*
---@field private quiet boolean?
---@field private paint fun(color: string, words: string): string
---@field private printed integer how many of the log's events are out
---@field private pair_width integer
local Printer = {}
Printer.__index = Printer

---@param file file*
---@param quiet boolean? leaves the events out
---@return graze.Printer
function printer.new(file, quiet)
  local paint = text.painter(file)
  return setmetatable({ file = file, quiet = quiet, paint = paint, printed = 0 }, Printer)
end

local function pair_of(record)
  local other = record.a == record.b and "itself" or text.printable(record.b)
  return text.printable(record.a) .. " + " .. other
end

local function details_of(event)
  local details = { event.state }
  if event.kind == "inside" and event.type == "enter" then
    details[1] = "one inside the other"
  elseif event.count then
    details[1] = text.count(event.count, "triangle pair")
  end
  if event.point and details[1] then
    details[1] = details[1] .. " at " .. text.point(event.point, 4)
  end
  if event.distance then
    details[1] = ("%s apart"):format(text.number(event.distance, 4))
  end
  if event.region_a then
    table.insert(details, 1, text.printable(event.region_a .. " + " .. event.region_b))
  end
  if event.clearance then
    details[#details + 1] = "clearance " .. text.number(event.clearance)
  end
  return table.concat(details, ", ")
end

local function pair_width(log)
  local longest = 0
  for _, body in ipairs(log.bodies) do
    longest = math.max(longest, body.frame and 0 or utf8.len(body.name) or #body.name)
  end
  return math.min(2 * longest + #" + ", WIDEST_PAIR)
end

---Prints the events that it hasn't yet.
---@param log graze.Log
function Printer:events(log)
  self.pair_width = self.pair_width or pair_width(log)
  local decimals = math.min(math.max(math.ceil(math.log(log.rate, 10)), 6), 9)
  local format = "%" .. decimals + 5 .. "." .. decimals .. "f s  %s  %s\n"
  for i = self.printed + 1, self.quiet and 0 or #log.events do
    local event = log.events[i]
    local words, details = pair_of(event), details_of(event)
    if details ~= "" then
      words = text.pad(words, self.pair_width) .. "  " .. self.paint("dim", details)
    end
    local label = self.paint(COLORS[event.type], text.pad(event.type, 5))
    self.file:write(format:format(time.of_event(event), label, words))
  end
  self.printed = #log.events
end

---Runs a world to its end, with its events and, on a terminal, a progress bar.
---@param world graze.World
function Printer:run(world)
  local log = world.log
  local bar <close> = progress.new(world.duration and worlds.last_step(world) + 1, "steps")
  local observer = worlds.observe(world, function()
    if #log.events > self.printed and not self.quiet then
      bar:clear()
      self:events(log)
    end
    bar:update(log.steps)
  end)
  world:run()
  observer:cancel()
end

local function count_events(log)
  local counts = { enter = 0, spread = 0, exit = 0, near = 0, clear = 0 }
  local touching, pairs_met = {}, 0
  for _, event in ipairs(log.events) do
    counts[event.type] = (counts[event.type] or 0) + 1
    local key = event.type == "enter" and event.a .. "\0" .. event.b
    if key and not touching[key] then
      touching[key], pairs_met = true, pairs_met + 1
    end
  end
  return counts, pairs_met
end

local function contact_line(log)
  local counts, pairs_met = count_events(log)
  local line = "no contacts"
  if counts.enter > 0 then
    line = ("%s between %s, %d still touching"):format(text.count(counts.enter, "contact"),
      text.count(pairs_met, "pair"), counts.enter - counts.exit)
  end
  if counts.near > 0 then
    line = line .. "; " .. text.count(counts.near, "near approach", "near approaches")
  end
  return line
end

local function closest_first(log)
  local approaches, place = {}, {}
  for i, approach in ipairs(log:approaches()) do
    approaches[i], place[approach] = approach, i
  end
  table.sort(approaches, function(a, b)
    return a.distance < b.distance or a.distance == b.distance and place[a] < place[b]
  end)
  return approaches
end

---@param log graze.Log
---@param seconds number of real time
function Printer:summary(log, seconds)
  local lines = {
    ("%s%s: %s, %s, %s s%s"):format(#log.events > 0 and not self.quiet and "\n" or "",
      self.paint("bold", text.printable(log.scenario or "the scenario")),
      text.count(#log.bodies, "body", "bodies"), text.count(log.steps, "step"),
      text.number(log.time), log.stopped and " (stopped)" or ""),
    contact_line(log),
  }
  if text.is_interactive(self.file) then -- in a file or a pipe, each run prints the same
    lines[1] = lines[1] .. self.paint("dim", (" (took %.2f s)"):format(seconds))
  end
  local approaches = closest_first(log)
  for i = 1, math.min(#approaches, MOST_APPROACHES) do
    lines[#lines + 1] = ("closest: %s, %s apart at %.3f s"):format(pair_of(approaches[i]),
      text.number(approaches[i].distance, 4), approaches[i].time)
  end
  if #approaches > MOST_APPROACHES then
    lines[#lines + 1] = ("and %d more in the log"):format(#approaches - MOST_APPROACHES)
  end
  self.file:write(table.concat(lines, "\n"), "\n")
end

local STAGES = {
  { "motion" }, { "deform", "nodes_refitted" }, { "grid", "grid_pairs", "cell_size" },
  { "build", "trees_built" },
  { "query", "pairs_tested", "pairs_swept", "box_tests", "triangle_tests" }, { "event", "events" },
}

---@param stats graze.Stats
function Printer:stats(stats)
  self.file:write("\n", self.paint("bold", "stage     total ms  ms a step  counts"), "\n")
  local total, steps = 0, math.max(stats.steps, 1)
  local function row(name, seconds, note)
    local line = ("%-7s %10.2f %10.4f  %s"):format(name, seconds * 1e3, seconds * 1e3 / steps, note)
    self.file:write(line:gsub(" +$", ""), "\n")
  end
  for _, stage in ipairs(STAGES) do
    local counts = {}
    for i = 2, #stage do
      local value = stats[stage[i]]
      counts[i - 1] = stage[i] .. " " .. (math.tointeger(value) or text.number(value, 4))
    end
    row(stage[1], stats[stage[1] .. "_seconds"], table.concat(counts, ", "))
    total = total + stats[stage[1] .. "_seconds"]
  end
  row("all", total, ("steps %d, simd %s"):format(stats.steps, core.simd))
end

---If any contact began, says which was first, and returns true.
---@param log graze.Log
---@return boolean
function Printer:failure(log)
  local history = require "graze.model.history"
  local first = log.events[1] and log:first("**", "**")
  if first then
    self.file:flush()
    io.stderr:write(("graze: contact: %s at %s s\n"):format(pair_of(first),
      text.number(time.of_event(first))))
    for _, line in ipairs(history.describe(log, first, time.of_event(first))) do
      io.stderr:write(line, "\n")
    end
  end
  return first ~= nil
end

return printer

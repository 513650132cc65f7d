---What a failure shows of its log: the command that reopens it, and data for the HTML report.
local check = require "graze.check"
local diff = require "graze.diff"
local params = require "graze.params"
local path = require "graze.path"
local text = require "graze.text"
local time = require "graze.time"

---What an assertion found.
---@class graze.test.Verdict
---@field holds boolean
---@field expected string follows "expected" or "expected not"
---@field negated string? replaces it in the negated form
---@field found string what happened
---@field details string[]? further lines
---@field time number? the moment to look at
---@field window number[]? the times that were asked about
---@field focus { a: string, b: string }[]? the pairs to show first
---@field golden graze.Log? what the log was compared with
---@field diff string[]?

---@class graze.test.TimelineRow
---@field label string
---@field spans { kind: "contact"|"near", from: number, to: number }[]
---@field golden graze.test.TimelineRow?

---@class graze.test.Evidence
---@field message string? the failure that it belongs to
---@field scene string[]? the arguments of `graze run` that repeat the run
---@field command string?
---@field focus string[]? the two bodies to look at
---@field time number?
---@field window number[]?
---@field duration number
---@field rows graze.test.TimelineRow[]
---@field pairs integer how many had events
---@field events string[] those around `time`
---@field diff string[]?

local evidence = {}

local MOST_ROWS, MOST_SPANS, EVENTS_EACH_SIDE = 12, 200, 10
local OPENS, CLOSES = { enter = "contact", near = "near" }, { exit = "contact", clear = "near" }

---The shortest text that means the first step at or after a moment.
local function step_text(log, seconds)
  local step = math.max(math.min(time.step_from(seconds, log.rate), log.steps - 1), 0)
  for digits = 6, 16 do
    local shortened = text.number(step / log.rate, digits)
    if time.to_steps(tonumber(shortened) or 0, log.rate) == step then
      return shortened
    end
  end
  return params.to_text(step / log.rate)
end

local function scene_arguments(log, seconds)
  local origin, words = log.origin, {}
  local function add(flag, value)
    table.move({ flag, value }, 1, 2, #words + 1, words)
  end
  if not origin then
    return nil
  end
  words[1] = path.shown(origin.path):gsub("^%-", "./-")
  for _, name in ipairs(check.sorted_keys(origin.params)) do
    add("--set", name .. "=" .. params.to_text(origin.params[name]))
  end
  if not origin.duration or log.steps - 1 > time.step_until(origin.duration, log.rate) then
    add("--duration", step_text(log, log.time))
  end
  add("--at", step_text(log, seconds))
  return words
end

---The shell command that opens a log's scenario at a moment, or nil if it came from no file.
---@param log graze.Log
---@param seconds number
---@return string?
function evidence.command(log, seconds)
  local words = scene_arguments(log, seconds)
  if not words then
    return nil
  end
  table.insert(words, #words - 1, "--view")
  for i, word in ipairs(words) do
    words[i] = path.shell_quote(word)
  end
  return "graze run " .. table.concat(words, " ")
end

local function key_of(pair)
  return pair.a < pair.b and pair.a .. "\0" .. pair.b or pair.b .. "\0" .. pair.a
end

---A row for each pair, in the order of their first events, and also by key.
local function rows_of(log)
  local rows, open = {}, {}
  for _, event in ipairs(log.events) do
    local key = key_of(event)
    if not rows[key] then
      rows[key] = { label = event.a .. ", " .. event.b, spans = {} }
      rows[#rows + 1] = key
    end
    local spans, kind = rows[key].spans, OPENS[event.type] or CLOSES[event.type]
    local slot = key .. "\0" .. kind .. tostring(event.clearance)
    if OPENS[event.type] and #spans < MOST_SPANS then
      open[slot] = { kind = kind, from = event.impact_time or event.time, to = log.time }
      spans[#spans + 1] = open[slot]
    elseif CLOSES[event.type] and open[slot] then
      open[slot].to, open[slot] = event.time, nil
    end
  end
  return rows
end

local function timeline(log, verdict)
  local rows, golden_rows = rows_of(log), verdict.golden and rows_of(verdict.golden)
  local chosen, seen = {}, {}
  local function choose(key, label)
    if not seen[key] and #chosen < MOST_ROWS then
      local row = rows[key] or { label = label, spans = {} }
      row.golden = golden_rows and (golden_rows[key] or { label = label, spans = {} })
      chosen[#chosen + 1], seen[key] = row, true
    end
  end
  for _, pair in ipairs(verdict.focus or {}) do
    choose(key_of(pair), pair.a .. ", " .. pair.b)
  end
  for _, key in ipairs(rows) do
    choose(key, rows[key].label)
  end
  return chosen, #rows
end

local function events_around(log, seconds)
  local middle, lines = 1, {}
  while log.events[middle] and log.events[middle].time < seconds do
    middle = middle + 1
  end
  local last = math.min(middle + EVENTS_EACH_SIDE, #log.events)
  for i = math.max(middle - EVENTS_EACH_SIDE, 1), last do
    lines[#lines + 1] = diff.event_text(log.events[i])
  end
  return lines
end

---@param log graze.Log
---@param verdict graze.test.Verdict|{}
---@return graze.test.Evidence
function evidence.gather(log, verdict)
  local moment = verdict.time or log.time
  local rows, pairs = timeline(log, verdict)
  local pair = verdict.focus and verdict.focus[1]
  return {
    scene = scene_arguments(log, moment), command = evidence.command(log, moment),
    time = verdict.time, window = verdict.window, diff = verdict.diff, rows = rows, pairs = pairs,
    duration = math.max(log.time, verdict.golden and verdict.golden.time or 0),
    events = events_around(log, verdict.time or 0), focus = pair and { pair.a, pair.b },
  }
end

return evidence

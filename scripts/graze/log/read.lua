---Reads a log's text as data, and refuses one that is cut off or damaged.
local check = require "graze.util.check"
local json = require "graze.util.json"
local schema = require "graze.log.schema"
local system = require "graze.system"
local time = require "graze.util.time"

local function fail_at(name, line, format, ...)
  check.fail("%s:%d: " .. format, name, line, ...)
end

local function check_shape(name, line, kind, record)
  local expected, found, place = schema[kind](record)
  if expected then
    fail_at(name, line, "%s%s must be %s, not %s", kind, place, expected, check.describe(found))
  end
end

---Gives the number and text of each line that isn't blank, and whether it is the last.
local function each_line(text)
  local ending = text:find("\n", 1, true) and "\n" or "\r"
  local start, number = 1, 0
  return function()
    while start <= #text do
      local stop = text:find(ending, start, true) or #text + 1
      local line = text:sub(start, stop - 1)
      start, number = stop + 1, number + 1
      if line:find("[^ \t\r]") then
        return number, line, not text:find("[^ \t\r\n]", start)
      end
    end
  end
end

local function read_header(name, number, line)
  if not number then
    check.fail("%s is empty, and not a graze log", name)
  end
  local header = json.decode(line)
  if type(header) ~= "table" or header.format ~= "graze-log" then
    local started = line:find('^{"format":"graze%-log"')
    fail_at(name, number, started and "the log's header is cut off or damaged"
      or 'not a graze log, whose first line holds "format":"graze-log"')
  elseif header.version ~= 1 and header.version ~= 2 then
    fail_at(name, number, "the log's version is %s, and this graze reads versions 1 and 2",
      check.describe(header.version))
  end
  check_shape(name, number, "header", header)
  return header
end

local function check_events(name, lines, events, summary, rate)
  local known, step = {}, 0
  for _, body in ipairs(summary.bodies) do
    known[body.name] = true
  end
  for _, contact in ipairs(summary.allowed or {}) do
    if not (known[contact.a] and known[contact.b]) then
      check.fail("%s: an allowed contact is of a body that the summary does not list", name)
    end
  end
  for i, event in ipairs(events) do
    if not known[event.a] or not known[event.b] then
      local stranger = check.describe(known[event.a] and event.b or event.a)
      fail_at(name, lines[i], "the summary lists no body named %s", stranger)
    elseif event.type == "zone" and not (event.state and event.zone) then
      fail_at(name, lines[i], 'a zone event must have "zone" and "state"')
    elseif event.step < step or event.step >= summary.steps then
      fail_at(name, lines[i], "step %d is out of order, or past the end of the run", event.step)
    elseif math.abs(event.time * rate - event.step) > 1e-6 * math.max(1, event.step) then
      fail_at(name, lines[i], "time %s is not that of step %d", event.time, event.step)
    elseif time.to_steps(time.of_event(event), rate) > event.step then
      fail_at(name, lines[i], "it happened at %s, after its step", time.of_event(event))
    end
    event.step, event.time = math.tointeger(event.step), event.time + 0.0
    step = event.step
  end
end

---@param text string
---@param name string starts each message
---@return table header
---@return graze.LogEvent[] events
---@return table summary
return function(text, name)
  local decoded, fault = system.decode_text(text)
  local next_line = each_line(decoded or check.fail("%s: %s", name, fault))
  local number, line = next_line()
  local header = read_header(name, number, line)
  local events, lines, summary = {}, {}, nil
  for at, content, is_last in next_line do
    local record, reason = json.decode(content)
    if summary then
      fail_at(name, at, "text follows the log's summary")
    elseif reason then
      fail_at(name, at, "%s: %s", is_last and "the log is cut off" or "not JSON", reason)
    elseif type(record) == "table" and record.type == "summary" then
      check_shape(name, at, "summary", record)
      summary = record
    else
      check_shape(name, at, "event", record)
      events[#events + 1], lines[#events + 1] = record, at
    end
    number = at
  end
  if not summary then
    fail_at(name, number, "the log is cut off: it has no closing summary")
  elseif summary.events ~= #events then
    fail_at(name, number, "the log is damaged: its summary counts %d events, and it holds %d",
      summary.events, #events)
  end
  check_events(name, lines, events, summary, header.rate)
  return header, events, summary
end

---Spans of time from a log, which finds those of a window without a look at the others. On a live
---log they come in batches, each of later steps than the one before.
local check = require "graze.util.check"
local time = require "graze.util.time"

---@class graze.Spans
---@field [integer] table each with `from` and, once it has ended, `to`; by their starts
---@field seen integer how much of their source has been taken in
---@field private place table<table, integer>
---@field private open table[]
---@field private ended table[] by their ends
---@field private waiting table<any, table[]> the open ones, by pair
local Spans = {}
Spans.__index = Spans

local CLOSER = { enter = "exit", near = "clear" }

---@type table<graze.LogEvent[], table<string, graze.Spans>>
local of_events = check.shared("spans of events", { __mode = "k" })

---@return graze.Spans
function Spans.new()
  return setmetatable({ seen = 0, place = {}, open = {}, ended = {}, waiting = {} }, Spans)
end

local function append_sorted(list, batch, key)
  local place = {}
  for i, span in ipairs(batch) do
    place[span] = i
  end
  table.sort(batch, function(x, y)
    return x[key] < y[key] or x[key] == y[key] and place[x] < place[y]
  end)
  table.move(batch, 1, #batch, #list + 1, list)
end

---Adds those that have begun, and notes which have ended.
---@param batch table[]
function Spans:add(batch)
  local open, ended = {}, {}
  append_sorted(self, batch, "from")
  for i = #self - #batch + 1, #self do
    self.place[self[i]], self.open[#self.open + 1] = i, self[i]
  end
  for _, span in ipairs(self.open) do
    table.insert(span.to and ended or open, span)
  end
  append_sorted(self.ended, ended, "to")
  self.open = open
end

---The places of the first and the last that begin in a window, ends included.
---@param from number
---@param to number
---@return integer
---@return integer
function Spans:beginning(from, to)
  return time.search(self, function(span) return span.from >= from end),
    time.search(self, function(span) return span.from > to end) - 1
end

---Those that have a moment in a window, by their starts.
---@param from number
---@param to number
---@return table[]
function Spans:meeting(from, to)
  local ended, found, _, begun = self.ended, {}, self:beginning(from, to)
  local first = time.search(ended, function(span) return span.to >= from end)
  local candidates = begun <= #ended - first + #self.open and table.move(self, 1, begun, 1, {})
    or table.move(ended, first, #ended, #self.open + 1, table.move(self.open, 1, #self.open, 1, {}))
  for _, span in ipairs(candidates) do
    found[#found + 1] = span.from <= to and (span.to or from) >= from and span or nil
  end
  table.sort(found, function(x, y)
    return self.place[x] < self.place[y]
  end)
  return found
end

---The spans from each `enter` to its `exit`, or from each `near` to its `clear`, with those events
---under their types. The result is shared, and grows when it is next asked for.
---@param events graze.LogEvent[] a list that only grows
---@param opener "enter"|"near"
---@return graze.Spans
function Spans.of(events, opener)
  of_events[events] = of_events[events] or {}
  local spans, closer, batch = of_events[events][opener] or Spans.new(), CLOSER[opener], {}
  for i = spans.seen + 1, #events do
    local event = events[i]
    if event.type == opener or event.type == closer then
      local key = event.span or ("%s\0%s\0%a"):format(event.a, event.b, event.clearance or 0)
      -- a queue, because a body may take the name of one whose exit is still to come
      local queue = spans.waiting[key] or {}
      if event.type == opener then
        batch[#batch + 1] = { from = time.of_event(event), [opener] = event }
        queue[#queue + 1] = batch[#batch]
      elseif queue[1] then
        local span = table.remove(queue, 1)
        span.to, span[closer] = time.of_event(event), event
      end
      spans.waiting[key] = queue[1] and queue or nil
    end
  end
  if spans.seen < #events then
    spans:add(batch)
  end
  of_events[events][opener], spans.seen = spans, #events
  return spans
end

return Spans

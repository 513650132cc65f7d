---What the assertions have in common: naming pairs, and refusing what a log cannot decide.
local check = require "graze.check"
local diff = require "graze.diff"
local logs = require "graze.log"
local text = require "graze.text"

local judge = {}

local MOST_LISTED = 5

---Raises the error of an assertion that neither holds nor fails.
---@param format string
---@param ... any
function judge.undecided(format, ...)
  check.fail("the log cannot decide this: " .. format, ...)
end

---@param log any
---@return graze.Log
function judge.check_log(log)
  local is_world = type(log) == "userdata" and (getmetatable(log) or {}).__name == "graze.World"
  local expected = is_world and "a log (did you mean world:run()?)" or "a log"
  check.that(logs.is_log(log), log, "the first argument", expected)
  if log.steps == 0 then
    judge.undecided("the world took no steps")
  end
  return log
end

---A selector as the user wrote it.
---@param selector graze.Selector
---@return string
function judge.name(selector)
  if type(selector) ~= "table" then
    return '"' .. text.printable(type(selector) == "string" and selector or selector.name) .. '"'
  end
  local names = {}
  for i, term in ipairs(selector) do
    names[i] = judge.name(term)
  end
  return "{" .. judge.list(names, ", ") .. "}"
end

---@param a graze.Selector
---@param b graze.Selector
---@return string
function judge.pair(a, b)
  return judge.name(a) .. " and " .. judge.name(b)
end

---The first few of some phrases.
---@param phrases string[]
---@param separator string
---@return string
function judge.list(phrases, separator)
  local more = #phrases > MOST_LISTED and (" and %d more"):format(#phrases - MOST_LISTED) or ""
  return table.concat(phrases, separator, 1, math.min(#phrases, MOST_LISTED)) .. more
end

---When an `enter` happened: its step's time, and that of the impact if it reads differently.
---@param enter graze.LogEvent
---@return string
function judge.moment(enter)
  local step, impact = diff.seconds(enter.time), diff.seconds(enter.impact_time or enter.time)
  return step == impact and step or ("%s (impact at %s)"):format(step, impact)
end

---A list of `{ a, b }`.
---@param value any
---@param what string
---@return graze.Selector[][]
function judge.check_pairs(value, what)
  for i, pair in ipairs(check.list(value, what)) do
    local is_pair = type(pair) == "table" and #check.list(pair, what) == 2
    check.that(is_pair, pair, ("%s[%d]"):format(what, i), "a pair, {a, b}")
  end
  return value
end

local function is_one_group(log, a, b)
  return table.concat(log:select(a), "\0") == table.concat(log:select(b), "\0")
end

---Raises unless the run tested these pairs. Returns a function that raises unless it tested every
---one of them throughout, which it takes to show that something did not happen.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@return fun() require_all
---@return graze.Coverage
function judge.require_tested(log, a, b)
  local coverage = log:coverage(a, b)
  if not coverage.pairs then
    local alone = is_one_group(log, a, b) and #log:select(a) == 1
    judge.undecided(alone and "%s are one body, which has no self_collision"
      or "%s were never in the world together", judge.pair(a, b))
  end
  local function require_all()
    -- a group against itself, such as a robot, means its pairs that are tested at all
    if coverage.ignored and (coverage.all_ignored or not is_one_group(log, a, b)) then
      judge.undecided("the pair %s was ignored", judge.pair(table.unpack(coverage.ignored)))
    end
  end
  if coverage.all_ignored then
    require_all()
  end
  return require_all, coverage
end

---The pairs to show first in a timeline: those that met, or else the first that could have.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@return { a: string, b: string }[]
function judge.focus(log, a, b)
  local events = log:find { a = a, b = b }
  return #events > 0 and events or { { a = log:select(a)[1], b = log:select(b)[1] } }
end

return judge

---Turns verdicts into luassert's assertions.
local check = require "graze.util.check"
local evidence = require "graze.testing.evidence"
local frames = require "graze.testing.frames"
local golden = require "graze.testing.golden"
local judge = require "graze.testing.judge"
local session = require "graze.testing.session"
local verdicts = require "graze.testing.verdicts"
local zones = require "graze.testing.zones"

local assertions = {}

---What decides each, and how many arguments it takes.
local JUDGES = {
  collides = { require "graze.testing.collides", 4 },
  no_collisions = { verdicts.no_collisions, 2 },
  keeps_clear = { require "graze.testing.keeps_clear", 5 },
  collides_in_order = { verdicts.collides_in_order, 2 },
  touches = { require "graze.testing.touches", 4 },
  stays_within = { zones.stays_within, 4 },
  stays_out = { zones.stays_out, 4 },
  never_together = { zones.never_together, 5 },
  matches_golden = { golden.judge, 2 },
}

local function message_of(log, verdict, negated)
  local expected = negated and verdict.negated or verdict.expected
  local lines = { "expected " .. expected .. ",", "but " .. verdict.found }
  table.move(verdict.details or {}, 1, #(verdict.details or {}), #lines + 1, lines)
  local robots = evidence.robots(log, verdict)
  table.move(robots, 1, #robots, #lines + 1, lines)
  local command = evidence.command(log, verdict.time or log.time)
  lines[#lines + 1] = command and "see it with: " .. command
  return table.concat(lines, "\n")
end

local function decide(name, arguments, context)
  local judge_log, count = table.unpack(JUDGES[name])
  if arguments.n > count then
    check.fail("assert.%s takes at most %d arguments; a message goes first, as in "
      .. 'assert.message("...").%s', name, count, name)
  end
  arguments[count + 1] = context
  return judge_log(judge.check_log(arguments[1]), table.unpack(arguments, 2, count + 1))
end

local function run(name, state, given)
  local arguments, file, line = table.pack(table.unpack(given, 1, given.n)), frames.caller()
  local decided, verdict = pcall(decide, name, arguments, { negated = not state.mod, file = file })
  if not decided then
    -- the error is about the spec's line, not luassert's
    local reason = tostring(verdict):gsub("^[^\n]-/luassert/[a-z]+%.lua:%d+: ", "")
    error(("%s:%d: %s"):format(file, line, reason), 0)
  elseif verdict.holds ~= state.mod then
    verdict = verdict.explain and verdict.explain() or verdict
    local message = message_of(arguments[1], verdict, not state.mod)
    local own = rawget(state, "failure_message")
    state.failure_message = own and tostring(own) .. "\n" .. message or message
    given.nofmt = { true, true, true, true, true } -- or luassert would spell out the whole log
    if session.on_evidence then
      local found = evidence.gather(arguments[1], verdict)
      found.message = message
      session.on_evidence(found)
    end
  end
  return verdict.holds
end

---@param luassert table
function assertions.register(luassert)
  for name in pairs(JUDGES) do
    luassert:register("assertion", name, function(state, arguments)
      return run(name, state, arguments)
    end)
  end
end

return assertions

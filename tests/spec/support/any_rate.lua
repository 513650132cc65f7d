-- Declares a test that a scene gives the same events at 5, 60 and 1,500 Hz.
local graze = require "graze"
local assert = require "luassert"
local it = require "busted".it

local function moment(event)
  return event.impact_time or event.parting_time or event.crossing_time
end

-- `expected` lists a type and a time for each event, or is the number of enters.
return function(title, expected, build, options)
  options = options or {}
  it(title, function()
    for _, rate in ipairs { 5, 60, 1500 } do
      local world <close> = graze.world { rate = rate }
      build(world)
      local log, where = world:run { to = options.to or 1 }, ("at %d Hz"):format(rate)
      if type(expected) == "number" then
        assert.equal(expected, #log:find { type = "enter" }, where)
      else
        assert.equal(#expected / 2, #log.events, where)
        for i, event in ipairs(log.events) do
          assert.equal(expected[2 * i - 1], event.type, where)
          assert.near(expected[2 * i], moment(event) or event.time, options.within or 1e-7, where)
        end
      end
    end
  end)
end

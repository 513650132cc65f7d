---Gives each world its own stream of `math.random`, so that nothing else can disturb a run.
---A stream is the state behind Lua's own generator. Swapping that, rather than the function, also
---reaches code that has kept `math.random` in a local.
local check = require "graze.check"
local system = require "graze.system"

local random = {}

local draw, reseed = math.random, math.randomseed
local getupvalue, setupvalue = debug.getupvalue, debug.setupvalue

-- false if the host has put a generator of its own in Lua's place
local swappable = type(select(2, getupvalue(draw, 1))) == "userdata"
  and select(2, getupvalue(draw, 1)) == select(2, getupvalue(reseed, 1))

local in_use = check.shared("random")
in_use.stream = select(2, getupvalue(draw, 1))

---@param seed integer
---@return userdata stream
function random.new(seed)
  local library = system.new_math_library()
  library.randomseed(seed)
  if not swappable then
    reseed(seed)
  end
  return (select(2, getupvalue(library.random, 1)))
end

---Makes `math.random` draw from a stream, and returns the one that it drew from.
---@param stream userdata
---@return userdata
function random.use(stream)
  local previous = in_use.stream
  if previous ~= stream and swappable then
    in_use.stream = stream
    setupvalue(draw, 1, stream)
    setupvalue(reseed, 1, stream)
  end
  return previous
end

return random

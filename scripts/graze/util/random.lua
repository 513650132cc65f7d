---Gives each world its own stream of `math.random`, so that nothing else can disturb a run.
---A stream is the state behind Lua's own generator. Swapping that, rather than the function, also
---reaches code that has kept `math.random` in a local.
local check = require "graze.util.check"
local system = require "graze.system"
local text = require "graze.util.text"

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
---@param stream userdata? nil changes nothing
---@return userdata
function random.use(stream)
  local previous = in_use.stream
  if stream and previous ~= stream and swappable then
    in_use.stream = stream
    setupvalue(draw, 1, stream)
    setupvalue(reseed, 1, stream)
  end
  return previous
end

---Starts `math.random` afresh, from a seed that depends only on some words.
---@param words string
function random.restart(words)
  random.use(random.new(tonumber(text.digest(words), 16)))
end

return random

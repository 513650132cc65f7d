---Notices when the files that a scenario read have been saved.
local system = require "graze.system"

local POLL_SECONDS = 0.1

---@class graze.view.Watch
---@field private loaded table<string, string> each file's stamp before the last load
---@field private seen string? the stamps of those that differed at the last poll
---@field private next_poll number
local Watch = {}
Watch.__index = Watch

local function stamp(file)
  local status = system.status(file)
  return status and ("%d %a"):format(status.size, status.modified) or "missing"
end

function Watch.new()
  return setmetatable({ loaded = {}, next_poll = 0 }, Watch)
end

---Adds the files that are not yet watched.
---@param files string[]
function Watch:add(files)
  for _, file in ipairs(files) do
    self.loaded[file] = self.loaded[file] or stamp(file)
  end
end

---Whether a file has changed, and then stayed the same for one poll: an editor may save in stages.
---@return boolean
function Watch:poll()
  if system.clock() < self.next_poll then
    return false
  end
  self.next_poll = system.clock() + POLL_SECONDS
  local stamps, differing = {}, {}
  for file, loaded in pairs(self.loaded) do
    stamps[file] = stamp(file)
    differing[#differing + 1] = stamps[file] ~= loaded and stamps[file] or nil
  end
  local before = self.seen
  self.seen = differing[1] and table.concat(differing, "\n")
  if self.seen and self.seen == before then
    self.loaded, self.seen = stamps, nil
    return true
  end
  return false
end

return Watch

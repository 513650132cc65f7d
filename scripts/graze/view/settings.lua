local DEFAULT_DEPTH, DEFAULT_HISTORY_BYTES = 3, 512e6

---How a viewing starts.
---@class graze.view.Settings
---@field name string
---@field show table<string, boolean>
---@field depth integer
---@field history_bytes number
---@field hidden table<string, true> bodies, by name
---@field section graze.view.Section?
---@field model boolean? it is of a model file, and not of a scenario
---@field metres boolean? the model's lengths are known to be
---@field prefix string? what the names of the model's parts start with
---@field clip string? for it to play
---@field clearance number? to watch between them
---@field findings graze.view.Entry[]? to list, in place of each step's contacts

---@param name string the file that is shown
---@return graze.view.Settings
return function(name)
  return {
    name = name, show = { panels = true, contacts = true, ground = true }, depth = DEFAULT_DEPTH,
    history_bytes = DEFAULT_HISTORY_BYTES, hidden = {},
  }
end

---What a column's name says: its words, its unit, and whether it is known to be no position.
local source = require "graze.scenario.source"
local units = require "graze.recording.units"

local names = {}

---@class graze.Column
---@field index integer
---@field name string as the file has it
---@field shown string for messages
---@field label string the name without a unit in brackets
---@field key string the label in lower case, with "_" for each run of punctuation
---@field bare string the key without a unit at its end
---@field stated string? the unit in brackets or in the row of units, known or not
---@field suffix graze.Unit? the unit at the end of the key
---@field use string? how it is read; nil while nothing accounts for it
---@field placed boolean? the caller named it

local LONGEST_NAME = 200

---@param words string
---@return table<string, true>
function names.set(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

---Quantities that belong to a joint or a body, but don't place it.
local QUANTITIES = names.set [[velocity velocities vel speed rate acceleration accelerations accel
  acc jerk effort efforts torque torques force forces moment error err std stddev sigma
  variance var bias]]
---Words that rule a position out wherever they stand in a name.
local SUBJECTS = names.set [[covariance cov wrench header seq battery voltage temperature
  pressure humidity gyro magnetic filename]]
local TWIST_PARTS = names.set "linear angular"
---And those that do as its last word.
local BOOKKEEPING = names.set [[id index idx frame sample row count counter sequence status mode
  flag flags valid quality confidence date dt temp power current]]

---@param name string
---@return string
function names.key(name)
  return (name:lower():gsub("[^a-z0-9\x80-\xff]+", "_"):gsub("^_", ""):gsub("_$", ""))
end

---Splits "x [mm]", "yaw (deg)", "x / mm" and "yaw°". A number in brackets is an index.
---@param name string
---@return string label
---@return string? unit
function names.split_unit(name)
  local label, unit = name:match("^(.*)[[({]([^[({%])}]*)[%])}]$")
  if not label or unit:find("^[%d,;]+$") then
    label, unit = name:match("^(.*) / (.+)$")
  end
  if not label then
    label, unit = name:match("^(.-)(\xc2?\xb0)$")
  end
  return source.trim(label or name), unit and source.trim(unit):match("^.*[^-].*$")
end

---@return string bare
---@return graze.Unit?
local function split_suffix(key)
  local bare, above, below = key:match("^(.+)_(%l+)_(s2?)$")
  local rate = bare and units.find(above .. "/" .. below)
  if rate then
    return bare, rate
  end
  local rest, word = key:match("^(.+)_([^_]+)$")
  local unit = word and units.find(word)
  if unit and unit.kind ~= "other" then
    return rest:match("^(.+)_in$") or rest, unit
  end
  return key
end

---@param name string
---@param index integer
---@return graze.Column
function names.column(name, index)
  local label, stated = names.split_unit(name:sub(1, LONGEST_NAME))
  local key = names.key(label)
  local bare, suffix = split_suffix(key)
  return { index = index, name = name, label = label, key = key, bare = bare, stated = stated,
    suffix = suffix, shown = name == "" and tostring(index) or source.quote(name) }
end

---Its words in lower case, without its unit: those of "tcpPosX_mm" are tcp, pos and x.
---@param column graze.Column
---@return string[]
function names.words(column)
  local words = {}
  for word in split_suffix(names.key((column.label:gsub("(%l)(%u)", "%1_%2")))):gmatch("[^_]+") do
    words[#words + 1] = word
  end
  return words
end

---@param word string
---@return boolean
function names.rules_out_position(word)
  word = word:match("^%D*")
  return QUANTITIES[word] or SUBJECTS[word] or false
end

---Whether its name or unit shows that it is neither a position nor an angle.
---@param column graze.Column
---@return boolean
---@return string? owner for such as "elbow_effort", the words before its last
function names.is_other(column)
  local words = names.words(column)
  while #words > 1 and (words[#words]:find("^%d+$") or words[#words]:find("^[xyz]$")) do
    words[#words] = nil
  end
  for i, word in ipairs(words) do
    if SUBJECTS[word:match("^%D*")] or word == "twist" and TWIST_PARTS[words[i + 1]] then
      return true
    end
  end
  local last, unit = (words[#words] or ""):match("^%D*"), units.find(column.stated or "")
  local owner = #words > 1 and table.concat(words, "_", 1, #words - 1) or nil
  unit = unit or column.suffix
  if unit and (unit.order > 0 or unit.kind == "other" or unit.kind == "time" and column.stated) then
    return true, QUANTITIES[last] and owner or nil
  end
  -- "yaw_current" is no electric current.
  local is_bookkeeping = BOOKKEEPING[last] and not unit
    and (last ~= "current" or (owner or "motor") == "motor")
  return QUANTITIES[last] or is_bookkeeping or last:find("^[vwfm][xyz]$") ~= nil, owner
end

---The names of some columns, for a message.
---@param columns { shown: string }[]
---@return string
function names.list(columns)
  local shown = {}
  for i = 1, math.min(#columns, 12) do
    shown[i] = columns[i].shown
  end
  return table.concat(shown, ", ") .. (#columns > #shown and ", ..." or "")
end

return names

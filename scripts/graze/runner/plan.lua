---Divides a suite into shards, and a shard into the pieces that workers run.
local check = require "graze.util.check"
local json = require "graze.util.json"
local system = require "graze.system"
local text = require "graze.util.text"

---@class graze.test.Listing
---@field file string
---@field names string[]? its specs' full names; nil if it wasn't, or couldn't be, listed
---@field specs graze.test.Result[]?
---@field problem string? why it couldn't be
---@field timed_out boolean?

local plan = {}

local SHORT_FILE = 25 -- a file of up to this many specs is one piece
local PIECES_FOR_A_JOB = 4 -- more would even out the load, but each loads its file again

---The specs of a file, in groups that stay together: those of one name, or of one #serial block.
---Sorting by name makes the split the same wherever `pairs` registered them in another order.
local function units_of(listing)
  local by_key, units = {}, {}
  for _, name in ipairs(listing.names or {}) do
    local key = name:match("^(.-#serial)%f[^%w_]") or name
    by_key[key] = by_key[key] or { alone = key:find("#parallel%f[^%w_]") }
    table.insert(by_key[key], name)
  end
  for i, key in ipairs(check.sorted_keys(by_key)) do
    units[i] = by_key[key]
    table.sort(units[i], system.bytes_before)
  end
  units[1] = units[1] or {}
  units[1].takes_the_rest = true
  return units
end

local function weight(unit)
  return math.max(#unit, 1)
end

---Groups units into pieces of about equal size.
local function cut(units, jobs)
  local may_cut, total, groups, filled = jobs > 1, 0, {}, 0
  for _, unit in ipairs(units) do
    total = total + (unit.alone and 0 or #unit)
  end
  local rounds = math.min(math.ceil(total / SHORT_FILE / jobs), PIECES_FOR_A_JOB)
  local size, group = total <= SHORT_FILE and math.huge or total / (jobs * rounds), nil
  for _, unit in ipairs(units) do
    if may_cut and unit.alone then
      groups[#groups + 1] = { unit }
    else
      if not group or may_cut and filled >= size then
        group, filled = {}, 0
        groups[#groups + 1] = group
      end
      group[#group + 1], filled = unit, filled + #unit
    end
  end
  return groups
end

---One piece of each file is told what to leave out, not what to run. So it also runs any spec that
---the listing missed, such as one made from what a `setup` loaded.
local function piece_of(listing, group)
  local names, others = {}, {}
  for _, unit in ipairs(group) do
    for _, name in ipairs(unit) do
      names[name] = true
    end
  end
  if not group[1].takes_the_rest then
    return { file = listing.file, listed = names, only = names }
  end
  for _, name in ipairs(listing.names or {}) do
    others[name] = not names[name] or nil
  end
  return { file = listing.file, listed = names, except = others }
end

---Shards take consecutive runs of specs, so that few files have their setup run twice.
---@param listings graze.test.Listing[]
---@param shard graze.Shard
---@param jobs integer with more than one, a long file becomes several pieces
---@return graze.test.Piece[] pieces
---@return string digest of the whole suite
function plan.pieces(listings, shard, jobs)
  local units, total, outline = {}, 0, {}
  for i, listing in ipairs(listings) do
    units[i], outline[#outline + 1] = units_of(listing), listing.file
    for _, unit in ipairs(units[i]) do
      total = total + weight(unit)
      table.move(unit, 1, #unit, #outline + 1, outline)
    end
  end
  local pieces, before = {}, 0
  for i, listing in ipairs(listings) do
    local ours = {}
    for _, unit in ipairs(units[i]) do
      ours[#ours + 1] = before * shard.count // total + 1 == shard.index and unit or nil
      before = before + weight(unit)
    end
    for _, group in ipairs(cut(ours, jobs)) do
      pieces[#pieces + 1] = piece_of(listing, group)
    end
  end
  return pieces, text.digest(json.encode(outline))
end

return plan

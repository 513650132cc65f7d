---What a whole run did with goldens: conflicts, updates and orphans. Only here are they written.
local files = require "graze.util.files"
local golden = require "graze.testing.golden"
local path = require "graze.util.path"
local results = require "graze.runner.results"

---@class graze.test.Claim
---@field path string the golden; absolute in a worker, whose spec may have changed folder
---@field borrowed boolean? by a negated assertion, which may share another spec's golden
---@field text string? what --update is to write
---@field owner graze.test.Result?

local claims = {}

local function key_of(result)
  return result.file .. "\0" .. result.id
end

---Fails the spec or block that made a claim.
local function fail_owner(outcome, owner, message)
  local failed = false
  for _, result in ipairs(outcome.results) do
    if result.id == owner.id and result.file == owner.file then
      failed = true
      if not (result.message or ""):find(message, 1, true) then
        results.add_error(result, message)
      end
    end
  end
  if not failed then
    results.add_error(owner, message)
    table.insert(outcome.results, owner)
    results.sort(outcome.results)
  end
end

---The claims to each golden. Names that differ only in case are one file on some systems.
local function groups_of(outcome)
  local by_path, groups = {}, {}
  for _, claim in ipairs(outcome.claims) do
    local key = claim.path:lower()
    if not claim.borrowed and not by_path[key] then
      by_path[key] = { claim }
      groups[#groups + 1] = by_path[key]
    elseif not claim.borrowed then
      table.insert(by_path[key], claim)
    end
  end
  return groups
end

local function conflict_in(group)
  local owners, seen, rounds, varies = {}, {}, {}, false
  for _, claim in ipairs(group) do
    owners[#owners + 1] = not seen[key_of(claim.owner)] and claim.owner or nil
    seen[key_of(claim.owner)] = true
    -- a worker offers a golden once, and compares later logs with that itself
    varies = varies or not rounds[claim.owner.round or 1] and claim.text ~= group[1].text
    rounds[claim.owner.round or 1] = true
  end
  if #owners == 1 then
    return varies and ("the log for %s was not the same each time"):format(group[1].path)
  end
  results.sort(owners)
  return ('two specs claim the golden %s: "%s" (%s) and "%s" (%s)'):format(group[1].path,
    owners[1].name, results.place(owners[1]), owners[2].name, results.place(owners[2]))
end

local function write(claim)
  local written, reason = files.make_folders(path.folder(claim.path))
  if written then
    written, reason = files.write(claim.path, claim.text)
  end
  return not written and "cannot write the golden " .. reason or nil
end

---Fails the specs that claim the same golden, and writes those of the others that --update changed.
---@param outcome graze.TestResults
function claims.settle(outcome)
  for _, group in ipairs(groups_of(outcome)) do
    local problem = conflict_in(group) ---@type string|false|nil
    if not problem and group[1].text then
      problem = write(group[1])
      outcome.written[#outcome.written + 1] = not problem and group[1].path or nil
    end
    for _, claim in ipairs(group) do
      claim.text = nil
      if problem then
        fail_owner(outcome, claim.owner, problem)
      end
    end
  end
  table.sort(outcome.written)
end

---The stored goldens that no spec used, where every spec beside them ran to its end, and the rest.
---@param outcome graze.TestResults
---@return string[] orphans
---@return string[] doubtful those that a failed or pending spec may have stopped short of
function claims.orphans(outcome)
  local used, unfinished, orphans, doubtful = {}, {}, {}, {}
  for _, claim in ipairs(outcome.claims) do
    used[claim.path] = true
  end
  for _, result in ipairs(outcome.results) do
    if result.status ~= "passed" then
      local store = path.join(path.folder(result.file), "goldens")
      unfinished[store] = true
      used[store .. "/" .. golden.name_for(result.file, result.name)] = true
    end
  end
  for _, file in ipairs(outcome.stored) do
    local list = unfinished[path.folder(file)] and doubtful or orphans
    local owner = file:gsub("%.jsonl$", ""):gsub("^(.*/[^./]*%.[^./]*)%.%d+$", "%1")
    list[#list + 1] = not used[file] and not used[owner] and file or nil
  end
  return orphans, doubtful
end

return claims

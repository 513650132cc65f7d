---The outcome of a run of specs, as plain data.
local system = require "graze.system"

---A spec, or a block that went wrong outside any spec.
---@class graze.test.Result : graze.test.Node
---@field file string
---@field round integer? under busted's --repeat
---@field status "passed"|"failed"|"error"|"pending"|"not run"
---@field seconds number
---@field message string?
---@field printed string?
---@field evidence graze.test.Evidence?

---@class graze.TestResults : graze.ShardResults
---@field results graze.test.Result[]
---@field claims graze.test.Claim[]
---@field stored string[] the goldens that these specs should claim between them
---@field written string[] the goldens that --update wrote
---@field seconds number

local results = {}

---@param result graze.test.Result
---@return boolean
function results.is_failure(result)
  return result.status == "failed" or result.status == "error"
end

---Makes a result an error, keeping what it already says.
---@param result graze.test.Result
---@param message string
function results.add_error(result, message)
  local failed = results.is_failure(result)
  result.message = failed and result.message .. "\n" .. message or message
  result.status = failed and result.status or "error"
end

---By file, and then as each file has them, however the workers finished.
---@param list graze.test.Result[]
function results.sort(list)
  table.sort(list, function(a, b)
    for _, key in ipairs { "file", "order", "id" } do
      if a[key] ~= b[key] then
        return system.bytes_before(a[key], b[key])
      end
    end
    return (a.round or 0) < (b.round or 0)
  end)
end

---What is the same when several workers or shards meet one problem of a block; nil for a spec.
---@param result graze.test.Result
---@return string?
function results.block_key(result)
  return not result.is_spec and table.concat({ result.file, result.id, result.message }, "\0")
    or nil
end

---Sorted, and with each problem of a block once.
---@param list graze.test.Result[]
---@return graze.test.Result[]
function results.distinct(list)
  local kept, seen = {}, {}
  for _, result in ipairs(list) do
    local key = results.block_key(result) or result
    kept[#kept + 1], seen[key] = not seen[key] and result or nil, true
  end
  results.sort(kept)
  return kept
end

---@param list graze.test.Result[] sorted
---@return graze.test.Result[][]
function results.by_file(list)
  local groups = {}
  for i, result in ipairs(list) do
    if i == 1 or list[i - 1].file ~= result.file then
      groups[#groups + 1] = {}
    end
    table.insert(groups[#groups], result)
  end
  return groups
end

---How many have each status, and their `seconds`.
---@param list graze.test.Result[]
---@return table<string, number>
function results.count(list)
  local counts = { passed = 0, failed = 0, error = 0, pending = 0, ["not run"] = 0, seconds = 0 }
  for _, result in ipairs(list) do
    counts[result.status] = counts[result.status] + 1
    counts.seconds = counts.seconds + result.seconds
  end
  return counts
end

---@param list graze.test.Result[]
---@return boolean
function results.all_well(list)
  local counts = results.count(list)
  return counts.passed + counts.pending == #list
end

---Such as "7 passed, 1 failed, 2 pending".
---@param list graze.test.Result[]
---@return string
function results.summary(list)
  local counts = results.count(list)
  local words = ("%d passed, %d failed"):format(counts.passed, counts.failed + counts.error)
  for _, status in ipairs { "pending", "not run" } do
    words = words .. (counts[status] > 0 and (", %d %s"):format(counts[status], status) or "")
  end
  return words
end

---Such as "drop_spec.lua:12".
---@param result graze.test.Result
---@return string
function results.place(result)
  return result.file .. (result.line and ":" .. result.line or "")
end

return results

---A baseline: the clashes that are known, one to a line in the order of their names.
local check = require "graze.util.check"
local clash = require "graze.clash"
local files = require "graze.util.files"
local json = require "graze.util.json"
local system = require "graze.system"
local text = require "graze.util.text"

local baseline = {}

local FORMAT, VERSION = "graze-clash-baseline", 1
local ORDER = { "format", "version", "clips", "clip", "a", "region_a", "b", "region_b", "depth" }
local NAMES = { "clip", "a", "region_a", "b", "region_b" }
---A depth that has changed by no more than this share is the same.
local SAME_DEPTH = 0.05

local function is_finding(record)
  if type(record) ~= "table" or not (record.a and record.b and math.type(record.depth)) then
    return false
  end
  for _, name in ipairs(NAMES) do
    if record[name] ~= nil and type(record[name]) ~= "string" then
      return false
    end
  end
  return record.depth >= 0 and record.depth < math.huge
end

local function check_header(file, header, options)
  if type(header) ~= "table" or header.format ~= FORMAT then
    check.refuse("%s is not a baseline of graze clash", file)
  elseif header.version ~= VERSION then
    check.refuse("%s is of version %s, and this graze reads version %d", file,
      check.describe(header.version), VERSION)
  elseif (header.clips or false) ~= (options.clips or false) then
    check.refuse("%s was made %s --clips", file, header.clips and "with" or "without")
  end
end

---With --update, a file that is missing is empty.
---@param file string
---@param options table those of `graze clash`
---@return graze.Finding[]
function baseline.read(file, options)
  if not files.kind(file) then
    return options.update and {}
      or check.refuse("there is no baseline %s; --update writes it", file)
  end
  local contents, reason = files.read_text(file)
  local stored, number, has_header = {}, 0, false
  for line in (contents or check.refuse("cannot read %s", reason)):gmatch("([^\n]*)\n?") do
    number = number + 1
    local record = line:find("%S") and (json.decode(line) or true)
    if record and not has_header then
      check_header(file, record, options)
      has_header = true
    elseif record and not is_finding(record) then
      check.refuse('%s:%d: a line of a baseline is JSON with "a", "b" and "depth"', file, number)
    elseif record then
      local finding = { kind = "clash", depth = record.depth }
      for _, name in ipairs(NAMES) do
        finding[name] = record[name]
      end
      stored[#stored + 1] = finding
    end
  end
  if not has_header and not options.update then
    check.refuse("%s is empty, and not a baseline; --update writes it", file)
  end
  stored.partial = options.clip[1] ~= nil
  return stored
end

---Gives each clash its status, and lists those that are gone. If only some clips were played, the
---others' are neither gone nor lost.
---@param result graze.ClashResult
---@param stored graze.Finding[]|{ partial: boolean? }
function baseline.compare(result, stored)
  local known, played = {}, {}
  for _, finding in ipairs(stored) do
    known[clash.key(finding)] = finding
  end
  for _, finding in ipairs(result.clashes) do
    local old = known[clash.key(finding)]
    finding.was, known[clash.key(finding)] = old and old.depth, nil
    finding.status = not old and "new" or finding.depth > old.depth * (1 + SAME_DEPTH) and "worse"
      or "known"
  end
  for _, clip in ipairs(result.clips or {}) do
    played[clip.name] = true
  end
  local gone, unplayed = {}, {}
  result.gone, result.unplayed = gone, unplayed
  for _, finding in pairs(known) do
    finding.status = "gone"
    table.insert(stored.partial and not played[finding.clip] and unplayed or gone, finding)
  end
  clash.sort(result.gone)
end

---A depth that is the same keeps its old digits, so that the line stays as it is.
local function line_of(finding)
  local is_same = finding.was and math.abs(finding.depth - finding.was) <= SAME_DEPTH * finding.was
  local record = { clip = finding.clip, depth = is_same and finding.was
    or tonumber(text.number(finding.depth, 3)) }
  local first, second = "a", "b"
  if system.bytes_before(clash.place(finding, "b"), clash.place(finding, "a")) then
    first, second = "b", "a"
  end
  record.a, record.region_a = finding[first], finding["region_" .. first]
  record.b, record.region_b = finding[second], finding["region_" .. second]
  return json.encode(record, ORDER) .. "\n"
end

---@param result graze.ClashResult that has been compared
---@return string[]
function baseline.text(result)
  local lines = {}
  for _, findings in ipairs { result.clashes, result.unplayed } do
    for _, finding in ipairs(findings) do
      lines[#lines + 1] = line_of(finding)
    end
  end
  table.sort(lines, system.bytes_before)
  local header = { format = FORMAT, version = VERSION, clips = result.clips and true }
  table.insert(lines, 1, json.encode(header, ORDER) .. "\n")
  return lines
end

return baseline

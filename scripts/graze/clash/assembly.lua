---The clashes, touches and near misses of a model at rest.
local check = require "graze.util.check"
local clash = require "graze.clash"
local findings = require "graze.clash.findings"
local jobs = require "graze.clash.jobs"
local models = require "graze.view.model"
local native = require("graze.core").world
local shell_clashes = require "graze.clash.shells"

---Within one part, a depth below this share of the model's size is rounding.
local ROUNDING = 1e-6

local function key_of(contact)
  return contact.a.id << 32 | contact.b.id
end

local function judge_own(result, opened, contact)
  local found = findings.of_contact(opened, contact)
  for _, finding in ipairs(found) do
    local is_deep = finding.depth > math.max(result.tolerance, ROUNDING * opened.size)
    finding.kind, finding.depth = is_deep and "clash" or "touch", is_deep and finding.depth or 0
  end
  return found
end

local function judge_pair(result, opened, contact, is_clash)
  local a, b = models.smaller_first(contact.a, contact.b)
  local depth = (is_clash or result.tolerance > 0)
    and (native.contact_depth(contact) or a:depth(b)) or 0
  return { {
    kind = is_clash and "clash" or "touch", depth = depth, point = contact.point,
    a = models.part_name(opened, a), b = models.part_name(opened, b),
    through = is_clash and depth <= result.tolerance or nil,
    inside = contact.kind == "inside" or nil,
  } }
end

local function add_near_misses(result, opened)
  local world = opened.world
  world:clearance(opened.model, opened.model, result.clearance)
  for _, approach in ipairs(world:run():approaches()) do
    result.near[#result.near + 1] = approach.distance > 0 and {
      kind = "near", distance = approach.distance, point = approach.point_a,
      a = approach.a:sub(#result.prefix + 1), b = approach.b:sub(#result.prefix + 1),
    } or nil
  end
end

---@param result graze.ClashResult
---@param opened graze.OpenModel
---@param options table
return function(result, opened, options)
  local world, clashing = opened.world, {}
  local contacts = world:contacts()
  world:allow(opened.model, opened.model, { depth = result.tolerance })
  for _, contact in ipairs(world:contacts { detail = "any" }) do
    clashing[key_of(contact)] = true
  end
  local judged = jobs(contacts, { unit = "contacts", jobs = options.jobs }, function(contact)
    return contact.a == contact.b and judge_own(result, opened, contact)
      or judge_pair(result, opened, contact, clashing[key_of(contact)])
  end)
  local listed = {}
  if #opened.parts == 1 then
    table.insert(judged, 1, shell_clashes(opened, result.tolerance, ROUNDING * opened.size))
  end
  for _, found in ipairs(judged) do
    for _, finding in ipairs(found) do
      if not listed[clash.pair_key(finding)] then
        listed[clash.pair_key(finding)] = true
        table.insert(finding.kind == "clash" and result.clashes or result.touches, finding)
      end
    end
  end
  if result.clearance then
    add_near_misses(result, opened)
  end
  for _, list in ipairs { result.clashes, result.touches, result.near } do
    clash.sort(list)
  end
  if not result.clashes[1] then
    local tested, reason = pcall(require("graze.testing.judge").require_any_tested, world:run(), {})
    if not tested then
      check.refuse("cannot tell whether %s has a clash: %s", result.file,
        (tostring(reason):gsub("^.-cannot decide this: ", ""):gsub("solid = true", "--solid yes")
          :gsub("solid = false", "--solid no")))
    end
  end
end

---Turns pairs of regions into findings.
local models = require "graze.view.model"
local regions = require "graze.world.regions"

local findings = {}

local function region_of(body, label)
  return regions.named[body] and regions.named[body].names[label]
end

---A part with no regions of its own counts as one, whatever its shells.
---@param opened graze.OpenModel
---@param bodies { a: graze.Body, b: graze.Body }
---@param label_a integer
---@param label_b integer
---@param pair { depth: number, point: graze.Point, a_enters: boolean }
---@return graze.Finding
function findings.of_pair(opened, bodies, label_a, label_b, pair)
  local a, b = models.part_name(opened, bodies.a), models.part_name(opened, bodies.b)
  local region_a, region_b = region_of(bodies.a, label_a), region_of(bodies.b, label_b)
  local finding = pair.a_enters and { a = a, b = b, region_a = region_a, region_b = region_b }
    or { a = b, b = a, region_a = region_b, region_b = region_a }
  finding.depth, finding.point = pair.depth, pair.point
  return finding
end

---One for each pair of regions, deepest first.
---@param opened graze.OpenModel
---@param contact graze.Contact
---@return graze.Finding[]
function findings.of_contact(opened, contact)
  local of_a, of_b, found, listed = regions.named[contact.a], regions.named[contact.b], {}, {}
  for _, pair in ipairs(regions.sort(regions.pairs(contact, true))) do
    local key = (of_a and pair.a or 0) << 32 | (of_b and pair.b or 0)
    found[#found + 1] = not listed[key] and findings.of_pair(opened, contact, pair.a, pair.b, pair)
      or nil
    listed[key] = true
  end
  return found
end

return findings

---Finds the clashes of a model file, at rest or in its clips.
local check = require "graze.util.check"
local models = require "graze.view.model"
local path = require "graze.util.path"
local system = require "graze.system"
local text = require "graze.util.text"

local clash = {}

---Without a tolerance, what a clip may add to the bind pose, as a share of the model's size.
local CLIP_TOLERANCE = 0.01
---Depths within this share of each other are alike, as they are to a baseline.
local ALIKE = 0.05

---Its `a` is the one that enters the other, where that is known.
---@class graze.Finding
---@field kind "clash"|"touch"|"near"
---@field a string a part's name in its file
---@field b string
---@field region_a string?
---@field region_b string?
---@field depth number?
---@field distance number? of a near miss
---@field point graze.Point?
---@field through boolean? it is within the tolerance, but one passes right through the other
---@field inside boolean? one is wholly within the other
---@field clip string?
---@field time number? of its greatest depth
---@field bind number? its depth in the bind pose
---@field thickness number? of the thinner of the two
---@field status ("new"|"worse"|"known"|"gone")? against a baseline
---@field was number? its depth in the baseline

---@class graze.ClipResult
---@field name string
---@field duration number
---@field clashes integer
---@field worst graze.Finding? the one that goes farthest past the bind pose, if only a touch

---@class graze.ClashResult
---@field file string
---@field name string the file's, without its folder
---@field prefix string what the bodies' names have before the parts'
---@field parts integer
---@field metres boolean
---@field tolerance number
---@field clearance number?
---@field clashes graze.Finding[] the worst first
---@field touches graze.Finding[]
---@field near graze.Finding[] the nearest first
---@field gone graze.Finding[]? what a baseline has, and the model no longer does
---@field unplayed graze.Finding[]? what it has of the clips that were not played
---@field clips graze.ClipResult[]? the worst first
---@field unplayed_clips integer? how many the model has, if it was tested only at rest
---@field is_soft boolean? some pairs of regions had more than the tolerance
---@field alternatives string[][]? groups of parts that are unlikely to be worn together

---Such as "arm@hand.r".
---@param finding table a finding, or just its parts and regions
---@param side "a"|"b"
---@return string
function clash.place(finding, side)
  local region = finding["region_" .. side]
  return finding[side] .. (region and "@" .. region or "")
end

---What tells a pair from the others, whichever of the two enters.
---@param finding table a finding, or just its parts and regions
---@return string
function clash.pair_key(finding)
  local a = finding.a .. "\0" .. (finding.region_a or "")
  local b = finding.b .. "\0" .. (finding.region_b or "")
  return system.bytes_before(b, a) and b .. "\0" .. a or a .. "\0" .. b
end

---@param finding graze.Finding
---@return string
function clash.key(finding)
  return (finding.clip or "") .. "\0" .. clash.pair_key(finding)
end

---What findings are ranked by: the depth, less that of the bind pose.
---@param finding graze.Finding?
---@return number
function clash.excess(finding)
  return finding and (finding.depth or -finding.distance) - (finding.bind or 0) or 0
end

---@param findings graze.Finding[]
---@return graze.Finding[] findings
function clash.sort(findings)
  table.sort(findings, function(x, y)
    local first, second = clash.excess(x), clash.excess(y)
    return first > second or first == second and system.bytes_before(clash.key(x), clash.key(y))
  end)
  return findings
end

local function thickest_first(x, y)
  local first, second = x.finding.thickness, y.finding.thickness
  return first > second or first == second and x.place < y.place
end

---No point lies deeper than the middle of what it is in, so all that goes right through one part
---is as deep. Of those, the thicker part comes first, as it displaces more.
---@param findings graze.Finding[] each with its thickness
---@return graze.Finding[] findings
function clash.rank(findings)
  local groups, open = {}, {}
  for place, finding in ipairs(clash.sort(findings)) do
    local host = clash.place(finding, "b")
    if not (open[host] and clash.excess(finding) >= open[host].least) then
      open[host] = { least = (1 - ALIKE) * clash.excess(finding), places = {} }
      groups[#groups + 1] = open[host]
    end
    table.insert(open[host], { finding = finding, place = place })
    table.insert(open[host].places, place)
  end
  for _, group in ipairs(groups) do
    table.sort(group, thickest_first)
    for i, place in ipairs(group.places) do
      findings[place] = group[i].finding
    end
  end
  return findings
end

---What to tell a user whose model has clips that were not played, or parts that are unlikely to be
---worn together.
---@param result graze.ClashResult
---@return string[]
function clash.hints(result)
  local hints = {}
  for i, group in ipairs(result.clashes[1] and result.alternatives or {}) do
    hints[i] = ("These overlap on one bone: %s. If they are never worn together, leave out all but "
      .. "one with --ignore."):format(table.concat(group, ", "))
  end
  hints[#hints + 1] = (result.unplayed_clips or 0) > 0 and ("This is the model at rest. --clips "
    .. "plays its %s."):format(text.count(result.unplayed_clips, "clip")) or nil
  return hints
end

---Such as "at 1.2 s of Salute".
---@param finding graze.Finding
---@return string?
function clash.moment(finding)
  return finding.clip and (finding.time and ("at %s s of "):format(text.number(finding.time, 3))
    or "in ") .. finding.clip
end

---Such as "hand.r enters head, 34 mm, at 1.2 s of Salute".
---@param result graze.ClashResult
---@param finding graze.Finding
---@return string
function clash.sentence(result, finding)
  local a, b = clash.place(finding, "a"), clash.place(finding, "b")
  local verb = finding.kind == "near" and "is near" or finding.kind == "touch" and "touches"
    or finding.inside and "is inside" or finding.through and "passes through" or "enters"
  local phrases = { ("%s %s %s"):format(a, verb, a == b and "itself" or b) }
  local length = finding.distance or finding.depth or 0
  phrases[2] = length > 0 and text.length(length, result.metres) or nil
  if (finding.bind or 0) > 0 and phrases[2] then
    phrases[2] = ("%s (%s in the bind pose)"):format(phrases[2],
      text.length(finding.bind, result.metres))
  end
  phrases[#phrases + 1] = clash.moment(finding)
  phrases[#phrases + 1] = finding.status == "worse"
    and "up from " .. text.length(finding.was, result.metres) or nil
  return table.concat(phrases, ", ")
end

---@param finding graze.Finding
---@return boolean
function clash.fails(finding)
  return finding.kind == "clash" and finding.status ~= "known" and finding.status ~= "gone"
end

---@param result graze.ClashResult
---@return integer
function clash.count_failures(result)
  local count = 0
  for _, finding in ipairs(result.clashes) do
    count = count + (clash.fails(finding) and 1 or 0)
  end
  return count
end

---Each pair's worst finding over all the clips, with the number of clips that have one.
---@param result graze.ClashResult
---@return { worst: graze.Finding, clips: integer }[]
function clash.by_pair(result)
  local list, known = {}, {}
  for _, finding in ipairs(result.clashes) do
    local key = clash.pair_key(finding)
    if not known[key] then
      known[key] = { worst = finding, clips = 0 }
      list[#list + 1] = known[key]
    end
    known[key].clips = known[key].clips + 1
  end
  return list
end

---Such as "3 clashes (1 new, 2 known), 12 touches".
---@param result graze.ClashResult
---@return string
function clash.summary(result)
  local words = #result.clashes > 0 and text.count(#result.clashes, "clash", "clashes")
    or "no clashes"
  if result.clips then
    local failing = 0
    for _, clip in ipairs(result.clips) do
      failing = failing + math.min(clip.clashes, 1)
    end
    words = ("%s in %s%s"):format(words, failing > 0 and failing .. " of " or "",
      text.count(#result.clips, "clip"))
  end
  local counts, phrases = { gone = result.gone and #result.gone or 0 }, {}
  for _, finding in ipairs(result.gone and result.clashes or {}) do
    counts[finding.status] = (counts[finding.status] or 0) + 1
  end
  for _, status in ipairs { "new", "worse", "known", "gone" } do
    phrases[#phrases + 1] = (counts[status] or 0) > 0 and counts[status] .. " " .. status or nil
  end
  phrases = { words .. (phrases[1] and " (" .. table.concat(phrases, ", ") .. ")" or "") }
  phrases[2] = not result.clips and text.count(#result.touches, "touch", "touches") or nil
  phrases[3] = result.clearance and text.count(#result.near, "near miss", "near misses")
  return table.concat(phrases, ", ")
end

---What was tested, such as "18 parts, tolerance 0.1 mm".
---@param result graze.ClashResult
---@return string
function clash.conditions(result)
  local phrases = { text.count(result.parts, "part") }
  phrases[2] = result.tolerance > 0 and "tolerance " .. text.length(result.tolerance, result.metres)
    .. (result.clips and " past the bind pose" or "") or nil
  phrases[#phrases + 1] = result.is_soft and "more where skin meets skin" or nil
  phrases[#phrases + 1] = result.clearance
    and "clearance " .. text.length(result.clearance, result.metres)
  phrases[#phrases + 1] = not result.metres and "lengths in the file's unit" or nil
  return table.concat(phrases, ", ")
end

local function length_of(options, name, opened)
  local length = options[name]
  if length and length.metres and not opened.metres then
    check.refuse("--%s has a unit, but the model's is not known: give --scale too, such as 0.001 "
      .. "if it is in millimetres, or leave the unit out", name)
  end
  return length and length.value
end

---@param file string
---@param options table those of `graze clash`
---@return graze.ClashResult
function clash.find(file, options)
  local opened = models.open(file, options, { maxima = options.clips })
  local result = {
    file = file, name = path.base(file), prefix = opened.model.name .. "/", parts = #opened.parts,
    metres = opened.metres, clearance = length_of(options, "clearance", opened),
    tolerance = length_of(options, "tolerance", opened)
      or options.clips and tonumber(text.number(CLIP_TOLERANCE * opened.size, 2)) or 0,
    clashes = {}, touches = {}, near = {},
    unplayed_clips = not options.clips and #opened.model.clips or nil,
  }
  require(options.clips and "graze.clash.clips" or "graze.clash.assembly")(result, opened, options)
  opened.world:close()
  return result
end

return clash

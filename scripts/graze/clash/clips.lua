---Plays each of a model's clips, and finds what goes deeper than it is in the bind pose.
local check = require "graze.util.check"
local clash = require "graze.clash"
local findings = require "graze.clash.findings"
local jobs = require "graze.clash.jobs"
local native = require("graze.core").world
local system = require "graze.system"
local through = require "graze.clash.through"
local tolerances = require "graze.clash.tolerances"

---As a share of the model's size.
local ROUNDING = 1e-6

local function chosen_clips(result, model, patterns)
  local chosen, names, used = {}, {}, {}
  for i, clip in ipairs(model.clips) do
    local wanted = not patterns[1]
    for _, pattern in ipairs(patterns) do
      if pattern == clip.name or system.glob_matches(pattern, clip.name) then
        wanted, used[pattern] = true, true
      end
    end
    chosen[#chosen + 1], names[i] = wanted and clip or nil, clip.name
  end
  if not names[1] then
    check.refuse("%s has no clips", result.file)
  end
  for _, pattern in ipairs(patterns) do
    if not used[pattern] then
      check.refuse('%s has no clip "%s"%s', result.file, pattern, check.suggest(pattern, names))
    end
  end
  return chosen
end

---Each pair's deepest moment in a clip.
local function play(opened, bind, clip)
  local world, deepest = opened.world, {}
  collectgarbage("generational") -- or each cycle would go through the whole model again
  world:on("step", function()
    for _, span in ipairs(native.region_spans(world) or {}) do
      local finding = findings.of_pair(opened, span, span.region_a, span.region_b, span)
      local key = clash.pair_key(finding)
      finding.clip, finding.bind = clip.name, bind[key] or 0
      finding.time = math.min(span.deepest_time, clip.duration)
      deepest[key] = clash.excess(finding) > clash.excess(deepest[key]) and finding or deepest[key]
    end
  end)
  world:run { to = opened.model:play(clip, { optional = true }) }
  local found = {}
  for _, finding in pairs(deepest) do
    found[#found + 1] = finding
  end
  return clash.sort(found)
end

local function measure_bind_pose(opened)
  local bind = {}
  for _, contact in ipairs(opened.world:contacts()) do
    for _, finding in ipairs(findings.of_contact(opened, contact)) do
      bind[clash.pair_key(finding)] = finding.depth
    end
  end
  return bind
end

---Has the search look closely only past each pair's tolerance, and gives those by the pairs' keys.
local function allow(opened, listed, bind, least)
  local world, by_key = opened.world, {}
  world:allow(opened.model, opened.model, { depth = least })
  for _, pair in ipairs(listed) do
    native.allow_regions(world, native.select(world, { pair[1].body }), pair[1].region,
      native.select(world, { pair[2].body }), pair[2].region,
      (bind[pair.key] or 0) + pair.tolerance)
    by_key[pair.key] = pair.tolerance
  end
  return by_key
end

local function has_skin(places)
  for _, place in ipairs(places) do
    if place.bone then
      return true
    end
  end
  return false
end

---Parts that hang from one bone and overlap there are seldom worn together, as a hand's weapons.
local function list_alternatives(places, bind)
  local groups, group_of, skinned = {}, {}, has_skin(places)
  for i, x in ipairs(places) do
    for j = 1, skinned and not x.region and i - 1 or 0 do
      local y = places[j]
      if not (group_of[x] or y.region) and x.body.parent == y.body.parent
        and (bind[tolerances.key(x, y)] or 0) > 0 then
        groups[#groups + 1] = not group_of[y] and { y.part } or nil
        group_of[y] = group_of[y] or groups[#groups]
        group_of[x] = group_of[y]
        table.insert(group_of[x], x.part)
      end
    end
  end
  return groups
end

local function with_clashes(clips, played, limit_of)
  local tasks = {}
  for i, found in ipairs(played) do
    local known = {}
    for _, finding in ipairs(found) do
      known[#known + 1] = clash.excess(finding) > limit_of(finding) and finding or nil
    end
    tasks[i] = { name = clips[i].name, known = known }
  end
  return tasks
end

---Marks the findings whose parts pass through each other, and adds those that the depths miss.
local function add_passages(found, passages, bind)
  local by_key = {}
  for _, finding in ipairs(found) do
    by_key[clash.pair_key(finding)] = finding
  end
  for _, passage in ipairs(passages) do
    local key = clash.pair_key(passage)
    if not by_key[key] then
      passage.bind, passage.depth, found[#found + 1] = bind[key] or 0, bind[key] or 0, passage
    else
      by_key[key].through, by_key[key].time = true, passage.time
      by_key[key].a, by_key[key].b, by_key[key].point = passage.a, passage.b, passage.point
    end
  end
end

local function judge_clip(result, clip, found, limit_of, thickness)
  local judged = { name = clip.name, duration = clip.duration, clashes = 0, worst = found[1] }
  for _, finding in ipairs(found) do
    finding.kind = (finding.through or clash.excess(finding) > limit_of(finding)) and "clash"
      or "touch"
    finding.thickness =
      math.min(thickness[clash.place(finding, "a")], thickness[clash.place(finding, "b")])
    if finding.kind == "clash" then
      result.clashes[#result.clashes + 1], judged.clashes = finding, judged.clashes + 1
    end
  end
  return judged
end

---Those that fail go by their worst clashes, and those that pass by their deepest touches.
local function rank_clips(result)
  local by_name, rank = {}, {}
  for _, clip in ipairs(result.clips) do
    by_name[clip.name] = clip
  end
  for place, finding in ipairs(clash.rank(result.clashes)) do
    local clip = by_name[finding.clip]
    clip.worst, rank[clip] = rank[clip] and clip.worst or finding, rank[clip] or place
  end
  table.sort(result.clips, function(x, y)
    if rank[x] or rank[y] then
      return (rank[x] or math.huge) < (rank[y] or math.huge)
    end
    local first, second = clash.excess(x.worst), clash.excess(y.worst)
    return first > second or first == second and system.bytes_before(x.name, y.name)
  end)
end

---@param result graze.ClashResult
---@param opened graze.OpenModel
---@param options table
return function(result, opened, options)
  local clips = chosen_clips(result, opened.model, options.clip)
  local bind, places, thickness = measure_bind_pose(opened), tolerances.places(opened), {}
  local by_key =
    allow(opened, tolerances.list(places, bind, result.tolerance, options), bind, result.tolerance)
  local function limit_of(finding)
    return (by_key[clash.pair_key(finding)] or result.tolerance) + ROUNDING * opened.size
  end
  for _, tolerance in pairs(by_key) do
    result.is_soft = result.is_soft or tolerance > result.tolerance
  end
  for _, place in ipairs(places) do
    thickness[clash.place({ a = place.part, region_a = place.region }, "a")] = place.thickness
  end
  local played = jobs(clips, { unit = "clips", jobs = options.jobs, alone = true }, function(clip)
    return play(opened, bind, clip)
  end)
  result.clips, result.alternatives = {}, list_alternatives(places, bind)
  local passages = #opened.parts > 1 and not has_skin(places)
    and through(result.file, with_clashes(clips, played, limit_of), options) or {}
  for i, found in ipairs(played) do
    add_passages(found, passages[i] or {}, bind)
    result.clips[i] = judge_clip(result, clips[i], found, limit_of, thickness)
  end
  rank_clips(result)
end

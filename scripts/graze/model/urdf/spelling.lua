---URDF and SRDF are open to extensions, so what is unknown is passed over. A slip in the name or
---the place of something that places or shapes a link would then go unseen: this refuses those.
local source = require "graze.scenario.source"
local system = require "graze.system"

---The children, and the attributes, of the elements that are read.
local CHILDREN = {
  robot = { "link", "joint", "group_state", "disable_collisions", "enable_collisions",
    "disable_default_collisions", "group" },
  link = { "collision", "visual" },
  collision = { "origin", "geometry" },
  geometry = {},
  joint = { "origin", "axis", "limit", "mimic", "parent", "child" },
  group_state = { "joint" },
}
local ATTRIBUTES = {
  origin = { "xyz", "rpy", "quat_xyzw" },
  axis = { "xyz" },
  limit = { "lower", "upper", "velocity" },
  mimic = { "joint", "multiplier", "offset" },
  mesh = { "filename", "scale" },
}
---Within each of these, one that belongs elsewhere. A <pose> is SDF's.
local MISPLACED = {
  robot = { collision = true }, link = { link = true, joint = true },
  visual = { collision = true }, inertial = { collision = true },
  collision = { collision = true, pose = true }, joint = { link = true, joint = true, pose = true },
  origin = { axis = true, geometry = true, limit = true },
}
---Only the first of these is read, in a <collision> or a <joint>.
local SINGLE = { origin = true, axis = true, geometry = true }
local IS_READ = { collision = true, joint = true }
---Longer names that merely contain a known one, such as <collision_checking>, are extensions.
local MOST_EXTRA_LETTERS = 2

---" (did you mean ...?)", or nil. No name is taken for a slip of one in `given`.
local function suggest(name, known, given)
  local near = {}
  for _, candidate in ipairs(known) do
    if candidate == name or name:find(":") then
      return nil
    end
    near[#near + 1] = not given[candidate] and #name <= #candidate + MOST_EXTRA_LETTERS
      and candidate or nil
  end
  local suggestion = system.suggest(name, near)
  return suggestion ~= "" and suggestion or nil
end

local function says_same(x, y)
  for _, name in ipairs(ATTRIBUTES[x.tag] or {}) do
    if x.attributes[name] ~= y.attributes[name] then
      return false
    end
  end
  return x.tag ~= "geometry"
end

local function check_places(element)
  local first = {}
  for _, child in ipairs(element) do
    if (MISPLACED[element.tag] or {})[child.tag] then
      source.fail(child, "<%s> within <%s> would be passed over", child.tag, element.tag)
    elseif IS_READ[element.tag] and first[child.tag] and not says_same(first[child.tag], child) then
      source.fail(child, "<%s> has a second <%s>, which would be passed over", element.tag,
        child.tag)
    end
    first[child.tag] = first[child.tag] or SINGLE[child.tag] and child
  end
  if (element.tag == "origin" or element.tag == "axis") and not element.attributes.xyz
    and (element.text:find("%d") or element.attributes.x or element.attributes.z) then
    source.fail(element, '<%s> takes its numbers as xyz="X Y Z"', element.tag)
  end
end

local function check_element(element)
  check_places(element)
  for _, name in ipairs(ATTRIBUTES[element.tag] and element.attributes or {}) do
    local suggestion = suggest(name, ATTRIBUTES[element.tag], element.attributes)
    if suggestion then
      source.fail(element, "<%s> has no attribute %s%s", element.tag, name, suggestion)
    end
  end
  for _, child in ipairs(CHILDREN[element.tag] and element or {}) do
    local suggestion = suggest(child.tag, CHILDREN[element.tag], {})
    if suggestion then
      source.fail(child, "<%s> has no element <%s>%s", element.tag, child.tag, suggestion)
    end
    check_element(child)
  end
end

return check_element

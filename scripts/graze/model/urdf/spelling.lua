---URDF and SRDF are open to extensions, so what is unknown is passed over. A slip in the name of
---something that places or shapes a link would then go unseen: this refuses those.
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

local function check_element(element)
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

---The pairs of a robot's links that are never tested, by its joints and its SRDF.

local ignored = {}

---Gives each link `welded`, the list of those that fixed joints hold together with it.
---@param link table the root
function ignored.weld(link)
  link.welded = link.joint and link.joint.type == "fixed" and link.parent.welded or {}
  table.insert(link.welded, link)
  for _, child in ipairs(link.children) do
    ignored.weld(child)
  end
end

---The link with a shape that this one shares a moving joint with. Links without a shape in between,
---such as a flange, don't count as long as no second joint moves.
local function neighbour_above(link)
  local moving = 0
  while link.parent and (link.joint.axis or link.joint.type == "fixed") do
    moving, link = moving + (link.joint.axis and 1 or 0), link.parent
    if link.node.shape or moving > 1 then
      return moving == 1 and link or nil
    end
  end
end

---One rule covers those of the welded links that are in no enabled pair, however many they are.
local function add_welded(plan, welded, enabled)
  local all, plain, named = {}, {}, {}
  for _, link in ipairs(welded) do
    if link.node.shape then
      table.insert(all, link.node)
      table.insert(enabled[link.node] and named or plain, link.node)
    end
  end
  if #plain > 0 and #all > 1 then
    table.insert(plan.ignored, { plain, all })
  end
  for i, a in ipairs(named) do
    for j = i + 1, #named do
      plan.ignored[#plan.ignored + 1] = not enabled[a][named[j]] and { a, named[j] } or nil
    end
  end
end

---@param plan graze.Blueprint
---@param links table[]
---@param enabled table<graze.Node, table<graze.Node, true>> the SRDF's enable_collisions, both ways
function ignored.add(plan, links, enabled)
  for _, link in ipairs(links) do
    local neighbour = link.node.shape and not plan.options.adjacent and neighbour_above(link)
    if neighbour and not (enabled[link.node] or {})[neighbour.node] then
      table.insert(plan.ignored, { neighbour.node, link.node })
    end
    if link == link.welded[1] then
      add_welded(plan, link.welded, enabled)
    end
  end
end

return ignored

-- Reads XML with expat, which refuses whatever is not well formed.
local lom = require "lxp.lom"

local xml = {}

function xml.parse(text)
  return assert(lom.parse(text))
end

-- The elements with this tag below `element`, in document order.
function xml.all(element, tag, found)
  found = found or {}
  for _, child in ipairs(element) do
    if type(child) == "table" then
      found[#found + 1] = child.tag == tag and child or nil
      xml.all(child, tag, found)
    end
  end
  return found
end

function xml.text(element)
  local pieces = {}
  for i, child in ipairs(element) do
    pieces[i] = type(child) == "table" and xml.text(child) or child
  end
  return table.concat(pieces)
end

return xml

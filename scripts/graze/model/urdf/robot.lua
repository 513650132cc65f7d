---Opens a URDF or SRDF file, and recognises one that is still a xacro template.
local check_spelling = require "graze.model.urdf.spelling"
local path = require "graze.util.path"
local source = require "graze.scenario.source"
local tidy = require "graze.model.urdf.tidy"
local xml = require "graze.model.xml"

local function find_macro(element)
  if element.tag:find("^xacro:") then
    return element
  elseif element.tag == "visual" or element.tag == "gazebo" or element.tag == "ros2_control" then
    return nil
  end
  for _, value in pairs(element.attributes) do
    if value:find("%$[{(]") then
      return element
    end
  end
  for _, child in ipairs(element) do
    local found = find_macro(child)
    if found then
      return found
    end
  end
end

---@param file string
---@param extension "urdf"|"srdf"
---@return graze.Element robot
return function(file, extension)
  local robot = xml.parse(tidy(source.text(file)), file)
  local macro = find_macro(robot)
  if macro then
    local name = path.base(file)
    local expanded = name:gsub("%.[Xx][Aa][Cc][Rr][Oo]$", ""):gsub("%.%a%a%a%a$", "")
    local would_overwrite = expanded .. "." .. extension == name
    expanded = expanded .. (would_overwrite and ".expanded." or ".") .. extension
    source.fail(macro, "this is a xacro template. Expand it first: xacro %s > %s (without ROS, pip "
      .. "install xacro)", path.shell_quote(name), path.shell_quote(expanded))
  elseif robot.tag ~= "robot" then
    source.fail(robot, "this is not %s: it starts with <%s>, not <robot>", extension:upper(),
      robot.tag)
  end
  check_spelling(robot)
  return robot
end

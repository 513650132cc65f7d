-- An input that names the joint is tried as a trajectory; any other as poses.
local files = require "graze.util.files"
local graze = require "graze"

local ROBOT = [[<robot><link name="a"/><link name="b"/>
<link name="c"><collision><geometry><box size="1 1 1"/></geometry></collision></link>
<joint name="elbow" type="continuous"><parent link="a"/><child link="b"/></joint>
<joint name="lift" type="prismatic"><parent link="b"/><child link="c"/><limit upper="9"/></joint>
</robot>]]

return {
  file = "input.csv",
  beside = { ["robot.urdf"] = ROBOT },
  read = function(path)
    local world, text = graze.world { rate = 2, threads = 1 }, files.read(path)
    if text:find("elbow") then
      world:import((path:gsub("input.csv$", "robot.urdf"))):replay(path, { angles = "degrees" })
    else
      local columns = text:find("^%d") and { "time", "x", "y", "z" } or nil
      world:spawn { motion = graze.motion.csv(path, { columns = columns }) }
    end
    return function()
      local _ <close> = world
      world:run { to = 1 }
    end
  end,
}

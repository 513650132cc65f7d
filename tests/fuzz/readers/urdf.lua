-- An input that names pairs of links is tried as the SRDF of a fixed robot; any other as a URDF.
local files = require "graze.util.files"
local import = require "support.models"

local ROBOT = [[<robot>
<link name="base"><collision><geometry><box size="1 1 1"/></geometry></collision></link>
<link name="arm"><collision><geometry><box size="1 1 1"/></geometry></collision></link>
<joint name="turn" type="continuous"><parent link="base"/><child link="arm"/></joint></robot>]]

return {
  file = "input.urdf",
  beside = {
    ["robot.urdf"] = ROBOT,
    ["package.xml"] = "<package><name>parts</name></package>",
    ["tip.obj"] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
  },
  read = function(path)
    if files.read(path):find("link1=") then
      return import(path:gsub("input.urdf$", "robot.urdf"), { srdf = path })
    end
    return import(path, { segments = 6 })
  end,
}

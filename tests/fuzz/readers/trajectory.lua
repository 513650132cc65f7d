-- An input that opens with a brace is tried as JSON; any other as YAML.
local files = require "graze.util.files"
local graze = require "graze"

return {
  file = "input.yaml",
  beside = { ["robot.urdf"] = require("readers.csv").beside["robot.urdf"], ["input.json"] = "" },
  read = function(path)
    local world, text = graze.world { rate = 2, threads = 1 }, files.read(path)
    local model = world:import((path:gsub("input.yaml$", "robot.urdf")))
    if text:find("^{") then
      path = path:gsub("yaml$", "json")
      os.remove(path)
      local file <close> = assert(io.open(path, "wb"))
      assert(file:write(text))
    end
    model:replay(path)
    return function()
      local _ <close> = world
      world:run { to = 1 }
    end
  end,
}

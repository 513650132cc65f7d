-- Recordings from text or from tests/fixtures/recordings, played on a body or on a robot.
local graze = require "graze"
local shell = require "support.shell"

local recordings = {}

recordings.FOLDER = shell.source .. "/tests/fixtures/recordings/"

-- Calls `read` with the path of a fixture, or of a file that holds the text.
function recordings.with_file(text, read, name)
  if not text:find("\n") then
    return read(recordings.FOLDER .. text)
  end
  local folder <close> = shell.folder()
  return read(folder:write(name or "r.csv", text))
end

function recordings.motion(text, options)
  return recordings.with_file(text, function(file)
    return graze.motion.csv(file, options)
  end)
end

-- The position and rotation at a time.
function recordings.pose(motion, time)
  return motion:evaluate(time)
end

-- An arm with shoulder_joint, elbow_joint and slide, in a new world unless one is given.
function recordings.arm(world, name)
  return (world or graze.world { rate = 8 }):import(recordings.FOLDER .. "arm.urdf",
    { name = name })
end

-- Gives the model and the duration.
function recordings.replay(text, options, model, name)
  model = model or recordings.arm()
  return model, recordings.with_file(text, function(file)
    return model:replay(file, options)
  end, name)
end

-- Runs to a time, and lists the joints' values.
function recordings.values(model, time)
  model.root.world:run { to = time }
  local values = {}
  for i, joint in ipairs(model.joints) do
    values[i] = joint.value
  end
  return values
end

return recordings

-- Arms of four, six and seven axes, for the specs of moves.
local graze = require "graze"
local models = require "support.models"
local shell = require "support.shell"

local arms = {}

-- Each axis is { its direction, its height above the one before, its limit in radians }.
local function serial(axes)
  local parts = { models.link("link0", '<box size="0.1 0.1 0.1"/>') }
  for i, axis in ipairs(axes) do
    parts[#parts + 1] = models.link("link" .. i, '<box size="0.02 0.02 0.02"/>')
      .. models.joint("j" .. i, "revolute", "link" .. i - 1, "link" .. i,
        ('<axis xyz="%s"/><origin xyz="0 0 %s"/><limit lower="-%s" upper="%s" velocity="2"/>')
        :format(axis[1], axis[2], axis[3], axis[3]))
  end
  return models.robot(table.concat(parts), '<link name="tool"/>',
    models.joint("flange", "fixed", "link" .. #axes, "tool", '<origin xyz="0 0 0.1"/>'))
end

local Y, Z = "0 1 0", "0 0 1"

-- Each maker gives the model, in a new world, and the name of its tool.
function arms.four(options)
  local world = graze.world { rate = options and options.rate or 50 }
  return world:import(shell.source .. "/scenes/assets/arm/urdf/arm.urdf"), "palm"
end

local function import(urdf, options)
  local folder <close> = shell.folder()
  local world = graze.world { rate = 50 }
  return world:import(folder:write("arm.urdf", urdf), options), "tool"
end

function arms.six(options)
  return import(serial { { Z, 0.2, 3 }, { Y, 0.2, 2 }, { Y, 0.5, 2.6 }, { Z, 0.2, 6.3 },
    { Y, 0.25, 2.1 }, { Z, 0.05, 6.3 } }, options)
end

function arms.seven(options)
  return import(serial { { Z, 0.15, 2.9 }, { Y, 0.2, 2 }, { Z, 0.2, 2.9 }, { Y, 0.2, 2 },
    { Z, 0.2, 2.9 }, { Y, 0.2, 2 }, { Z, 0.08, 3 } }, options)
end

-- A rail that carries a parallelogram, whose last two joints mimic those before.
function arms.mimic(options)
  local function joint(name, kind, parent, axis, origin, more)
    return ('<link name="%s"/>'):format(name) .. models.joint(name, kind, parent, name,
      ('<axis xyz="%s"/><origin xyz="%s"/><limit lower="-1.4" upper="1.4" velocity="1"/>%s')
      :format(axis, origin, more or ""))
  end
  return import(models.robot(models.link("base"),
    joint("rail", "prismatic", "base", "0 1 0", "0 0 1"),
    joint("lower", "revolute", "rail", Y, "0 0 0.1"),
    joint("level", "revolute", "lower", Y, "0 0 0.5", '<mimic joint="lower" multiplier="-1"/>'),
    joint("upper", "revolute", "level", Y, "0 0 0"),
    joint("tool", "revolute", "upper", Y, "0.5 0 0", '<mimic joint="upper" multiplier="-1"/>')),
    options)
end

local DATA = os.getenv("GRAZE_TEST_DATA")
arms.has_panda = DATA ~= nil

function arms.panda()
  local file = shell.run("find " .. shell.quote(DATA .. "/panda") .. " -name panda.urdf").out
  return graze.world({ rate = 50 }):import((file:match("[^\n]+"))), "panda_hand"
end

-- Values for all the joints that can be set, within that share of their ranges.
function arms.random_joints(model, share)
  local values = {}
  for _, joint in ipairs(model.joints) do
    local middle, half = (joint.lower + joint.upper) / 2, (joint.upper - joint.lower) / 2
    values[joint.name] = not joint.mimics and middle + half * share * (2 * math.random() - 1) or nil
  end
  return values
end

function arms.values(model)
  local values = {}
  for i, joint in ipairs(model.joints) do
    values[i] = joint.value
  end
  return values
end

function arms.pose(body)
  local position, rotation = body:world_pose()
  return { position = position, rotation = rotation }
end

function arms.distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

-- How far apart two rotations put the ends of the unit axes.
function arms.turn_between(a, b)
  local most = 0
  for _, axis in ipairs { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } do
    most = math.max(most, arms.distance(graze.rotate(a, axis), graze.rotate(b, axis)))
  end
  return most
end

return arms

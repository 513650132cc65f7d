-- A known motion under other names, orders and units: each file gives that motion, or a refusal.
local graze = require "graze"
local recordings = require "support.recordings"
local shell = require "support.shell"

local SEED, ROUNDS = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1, 250
local DURATION = 2

-- Each list ends with the choices that graze can't know. Half of the rounds keep to those before.
local is_plain

local function pick(list)
  return list[math.random(is_plain and list.known or #list)]
end

local LENGTHS = { { 1, "m", "metres" }, { 1000, "mm", "Millimeters" }, { 100, "cm" },
  { 1 / 0.0254, "in", "inch" }, { 1 / 0.9144, "yd" }, known = 4 }
local ANGLES = { { 1, "deg", "degree", "\u{b0}" }, { math.pi / 180, "rad", "Radians" },
  { 1 / 360, "rev" }, { 400 / 360, "gon" }, known = 3 }
local TIMES = { { 1, "s", "seconds" }, { 1000, "ms" }, { 1000000, "us" }, { 1000000000, "ns" } }
local LABELS = { "%s [%s]", "%s (%s)", "%s_%s", "%s / %s", "%s[%s]" }

local function labelled(name, unit, after)
  local spelt = unit[math.random(2, #unit)]
  -- An unknown word at the end of a name, such as x_yd, only makes the name unknown.
  return pick(LABELS):format(name, spelt .. (after or ""))
end

local function time_column()
  local unit, origin = pick(TIMES), pick { 0, 0, 1700000000, 250, known = 3 }
  local name = pick { "time", "t", "Timestamp", "stamp", "clock", known = 4 }
  return { name = math.random(3) > 1 and labelled(name, unit) or name, value = function(t)
    return origin * unit[1] + (unit[1] > 1 and math.floor(t * unit[1] + 0.5) or t)
  end }
end

local function scaled(name, unit, value)
  return { name = name, value = function(t)
    return unit[1] * value(t)
  end }
end

local function write(columns)
  for _ = 1, math.random(0, 2) do
    table.insert(columns, { name = pick { "seq", "voltage", "fx", "extra", "speed", "x_error" },
      value = function(t) return 3 + t end })
  end
  for i = #columns, 2, -1 do
    local other = math.random(i)
    columns[i], columns[other] = columns[other], columns[i]
  end
  local lines, separator, count = {}, pick { ",", ";", "\t" }, pick { 8, 40 }
  local case = pick { tostring, tostring, string.upper }
  for row = -1, count do
    local cells = {}
    for i, column in ipairs(columns) do
      local value = row >= 0 and column.value(DURATION * row / count)
      cells[i] = value and (math.type(value) == "integer" and "%d" or "%.9f"):format(value)
        or case(column.name)
    end
    lines[#lines + 1] = table.concat(cells, separator)
  end
  return table.concat(lines, "\n") .. "\n"
end

-- Every round must be right or refused by the file's name, and both must happen often.
local function try_all(make, check)
  local loaded, folder <close> = 0, shell.folder()
  for round = 1, ROUNDS do
    math.randomseed(SEED * ROUNDS + round)
    is_plain = round % 2 == 0
    local columns, options = make()
    local text = write(columns)
    local context = ("seed %d, round %d:\n%s"):format(SEED, round, text:match("^.-\n.-\n.-\n"))
    local is_read, problem = pcall(check, folder:write("r.csv", text), options)
    assert(is_read or tostring(problem):find("r%.csv:%d"), context .. tostring(problem))
    loaded = loaded + (is_read and 1 or 0)
  end
  assert.is_true(loaded > ROUNDS / 10 and loaded < ROUNDS, loaded .. " were read")
end

local function assert_close(expected, found)
  for i, value in ipairs(expected) do
    assert.near(value, found[i], 1e-4)
  end
end

describe("a known motion in disguise (seed " .. SEED .. ") #unsanitized", function()
  it("gives that pose, or is refused", function()
    local function position(t)
      return { 0.5 * t, 1 - t * t / 4, 0.25 }
    end
    local function angles(t)
      return { 10 * t, 5 - 12 * t, 240 * t }
    end
    try_all(function()
      local columns, length, angle = { time_column() }, pick(LENGTHS), pick(ANGLES)
      local options = { unit = pick { "m", "m", "m", false } or nil }
      local form = pick { "#", "p#", "pos_#", "#_pos", "position.#", "/odom/pose/position/#", "t#",
        "tcp_#", "where_#", known = 4 }
      for i, axis in ipairs { "x", "y", "z" } do
        local name = math.random(20) == 1 and "axis" .. i or form:gsub("#", axis)
        local unit = math.random(5) == 1 and pick(LENGTHS) or length
        name = (unit[1] ~= 1 or math.random(2) == 1) and labelled(name, unit) or name
        table.insert(columns, scaled(name, unit, function(t) return position(t)[i] end))
      end
      local names = pick { { "qx", "qy", "qz", "qw" }, { "rot_x", "rot_y", "rot_z", "rot_w" },
        { "orientation.x", "orientation.y", "orientation.z", "orientation.w" },
        { "roll", "pitch", "yaw" }, { "rx", "ry", "rz" }, { "C", "B", "A" },
        { "q1", "q2", "q3", "q0" }, { "ex", "ey", "ez", "ew" }, { "roll", "pitch", "heading" },
        { "phi", "theta", "psi" }, known = 6 }
      local is_stated = angle[1] ~= 1 and angle[2] ~= "rad" or math.random(2) == 1
      for i, name in ipairs(names) do
        table.insert(columns, #names == 4
          and scaled(name, { 1 }, function(t) return graze.euler(table.unpack(angles(t)))[i] end)
          or scaled(is_stated and labelled(name, angle) or name, angle,
            function(t) return angles(t)[i] end))
      end
      options.rotation = math.random(2) == 1 and ({ rx = "rpy", C = "abc" })[names[1]] or nil
      return columns, options
    end, function(file, options)
      local motion = graze.motion.csv(file, options)
      assert.near(DURATION, motion.duration, 1e-6)
      for t = 0, DURATION, 0.25 do
        local found, rotation = recordings.pose(motion, t)
        assert_close(position(t), found)
        assert_close(graze.rotate(graze.euler(table.unpack(angles(t))), { 1, 2, 3 }),
          graze.rotate(rotation, { 1, 2, 3 }))
      end
    end)
  end)

  it("gives those joints, or is refused", function()
    local SIZES = { shoulder_joint = 20, elbow_joint = -35, slide = 0.2 }
    try_all(function()
      local columns, given = { time_column() }, pick { ANGLES[1], ANGLES[2] }
      local has_velocities = math.random(2) == 1
      for _, joint in ipairs { "shoulder_joint", "elbow_joint", "slide" } do
        local stem = (is_plain or math.random(6) > 1) and joint
          or pick { joint:sub(1, 4), "left_" .. joint, joint:gsub("l", "", 1) .. "", joint .. "2" }
        local is_stated = math.random(2) == 1
        local unit = joint == "slide" and (is_stated and pick(LENGTHS) or LENGTHS[1])
          or is_stated and pick(ANGLES) or given
        local form = pick { { "#", "#_vel" }, { "#_pos", "#_velocity" }, { "q_#", "qd_#" },
          { "/js/#/position", "/js/#/velocity" }, { "#.angle", "#.speed" } }
        local name = form[1]:gsub("#", stem)
        table.insert(columns, scaled(is_stated and labelled(name, unit) or name, unit,
          function(t) return SIZES[joint] * t * t end))
        if has_velocities then
          local own = math.random(2) == 1 and pick(joint == "slide" and LENGTHS or ANGLES)
          local rate = form[2]:gsub("#", stem)
          table.insert(columns, scaled(own and labelled(rate, own, "/s") or rate, own or unit,
            function(t) return SIZES[joint] * 2 * t end))
        end
      end
      return columns, { angles = math.random(4) > 1 and (given[1] == 1 and "degrees" or "radians")
        or nil }
    end, function(file, options)
      local world <close> = graze.world { rate = 4, threads = 1 }
      local model = recordings.arm(world)
      assert.near(DURATION, model:replay(file, options), 1e-6)
      for t = 0, DURATION, 0.25 do
        assert_close({ 20 * t * t, -35 * t * t, 0.2 * t * t }, recordings.values(model, t))
      end
    end)
  end)
end)

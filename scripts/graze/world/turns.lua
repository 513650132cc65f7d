---Refuses motions that ask for a whole turn. A body takes the shortest turn between two rotations,
---so it would not turn at all. Rotations a whole turn apart have opposite quaternions.
local check = require "graze.util.check"

local turns = {}

local IDENTITY = { 0, 0, 0, 1 }
local ADVICE = "a whole turn apart, so the shortest turn between them is none. Use "
  .. "graze.motion.spin, or turns of less than 180 degrees; to hold still, repeat the rotation"

---The `move_to` motions whose rotation is one whole turn.
local whole_turns = check.shared("whole turns", { __mode = "k" })

local function are_opposite(p, q)
  local dot, p_square, q_square = 0, 0, 0
  for i = 1, 4 do
    dot, p_square, q_square = dot + p[i] * q[i], p_square + p[i] * p[i], q_square + q[i] * q[i]
  end
  return dot < (1e-15 - 1) * math.sqrt(p_square * q_square) -- but for a few roundings
end

---@param keys graze.Keyframes which have been checked otherwise
function turns.check_keys(keys)
  local last
  for i, key in ipairs(keys.ease ~= "step" and keys or {}) do
    if key.rotation and last and keys[last].time < key.time
      and are_opposite(keys[last].rotation, key.rotation) then
      check.fail("keyframes %d and %d are " .. ADVICE, last, i)
    end
    last = key.rotation and i or last
  end
end

---Whether a `move_to` turns depends on where it starts, so `check_start` judges it.
---@param motion graze.Motion
---@param rotation graze.Rotation?
function turns.note_target(motion, rotation)
  whole_turns[motion] = rotation and are_opposite(IDENTITY, rotation) or nil
end

---@param motion any
---@param rotation any that of the body which is to take it; nil for none
function turns.check_start(motion, rotation)
  rotation = whole_turns[motion] and (rotation or IDENTITY)
  if type(rotation) == "table" and rotation[4] == 1 then
    check.fail("the body's rotation and move_to's are " .. ADVICE)
  end
end

return turns

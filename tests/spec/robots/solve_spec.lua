local arms = require "support.arms"
local graze = require "graze"
local models = require "support.models"

local assert_refused = models.assert_refused
local SEED = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1

local function assert_at(pose, body)
  local found = arms.pose(body)
  assert.near(0, arms.distance(pose.position, found.position), 1e-7)
  assert.near(0, arms.turn_between(pose.rotation or found.rotation, found.rotation), 1e-7)
end

describe("model:solve (seed " .. SEED .. ")", function()
  for _, name in ipairs { "four", "six", "seven", "mimic", "panda" } do
    local test = (name ~= "panda" or arms.has_panda) and it or pending
    test("reaches 99% of 1,000 poses from forward kinematics, on the arm " .. name, function()
      local model, tool = arms[name]()
      local body, home, reached = model.parts[tool], arms.random_joints(model, 0), 0
      math.randomseed(SEED)
      for _ = 1, 1000 do
        model:set_joints(arms.random_joints(model, 1))
        local pose = arms.pose(body)
        model:set_joints(home)
        local values = model:solve(body, pose)
        if values then
          model:set_joints(values) -- which refuses a value past a limit
          local found = arms.pose(body)
          local error = arms.distance(pose.position, found.position)
            + arms.turn_between(pose.rotation, found.rotation)
          assert.is_true(error < 2e-4)
          reached = reached + (error < 1e-7 and 1 or 0)
        end
      end
      assert.is_true(reached >= 990, reached .. " were reached")
    end)
  end

  it("gives the solution that is nearest, and moves nothing", function()
    local model, tool = arms.six()
    local posture = { j1 = 20, j2 = 30, j3 = 70, j4 = 200, j5 = 50, j6 = -300 }
    model:set_joints(posture)
    local pose = arms.pose(model.parts.tool)
    model:set_joints { j1 = 0, j2 = 20, j3 = 50, j4 = 0, j5 = -30, j6 = 0 }
    local before = arms.values(model)
    local flipped = assert(model:solve(tool, pose))
    assert.near(20, flipped.j4, 1e-6)
    assert.near(-50, flipped.j5, 1e-6)
    local near = assert(model:solve("arm/tool", pose, { near = { j4 = 180, j5 = 30, j6 = -270 } }))
    for name, value in pairs(posture) do
      assert.near(value, near[name], 1e-6)
    end
    assert.same(before, arms.values(model))
  end)

  it("places a body that the model carries, wherever its base is and at any scale", function()
    local model = arms.seven { position = { 500, 0, 0 }, rotation = graze.euler(0, 30, 90),
      scale = 100 }
    local tip = model.root.world:spawn { parent = model.parts.tool, position = { 5, 0, 10 },
      rotation = graze.euler(10, 20, 30) }
    for _, pose in ipairs { { position = { 500, 85, 60 }, rotation = graze.euler(-90, 0, 0) },
      { position = { 470, 20, 80 } } } do
      model:set_joints(assert(model:solve(tip, pose)))
      assert_at(pose, tip)
    end
  end)

  it("gives nil and why for a pose that it can't reach", function()
    local model, tool = arms.four()
    assert.same(
      { nil, '(2, 0, 0.3) is out of the reach of "arm/palm", which gets within 1.25 of it' },
      { model:solve(tool, { 2, 0, 0.3 }) })
    local values, why = model:solve(tool, { position = { 0.5, 0, 0.3 },
      rotation = graze.euler(40, 90, 0) })
    assert.is_nil(values)
    assert.matches('"arm/palm" can reach (0.5, 0, 0.3), but not with that rotation', why, 1, true)
    assert.matches('with "elbow" at its limit$', (select(2, model:solve(tool, { 0.1, 0, 0.35 }))))
  end)

  it("refuses a body that no joint moves, and a wrong name", function()
    local model, tool = arms.four()
    local function solve(...)
      return model:solve(...)
    end
    assert_refused('no joint of the model "arm" moves "arm/base"', solve, "base", { 0, 0, 1 })
    assert_refused('(did you mean "arm/palm"?)', solve, "plam", { 0, 0, 1 })
    assert_refused('no moving joint "elbo" (did you mean "elbow"?)', solve, tool, { 0, 0, 1 },
      { near = { elbo = 0 } })
    assert_refused("the pose needs a position or a rotation", solve, tool, {})
    assert_refused("rotation", solve, tool, { rotation = { 0, 0, 0, 0 } })
  end)
end)

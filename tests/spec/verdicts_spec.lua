-- What must not pass by accident, and what must not raise a false alarm.
local graze = require "graze"
local suites = require "support.suites"
local verdicts = require "support.verdicts"
require "graze.busted"

local contains, expect = suites.contains, suites.expect
local refusal, yard = verdicts.refusal, verdicts.yard
local ARM = "scenes/assets/arm/urdf/arm.urdf"
local HERO = "scenes/assets/character.glb"
local cube = graze.mesh.box(1, 1, 1)

local function never()
  return false
end

describe("a run to the scenario's end", function()
  local LEFT_UNDONE = {
    ["a script is still in this wait, which it has never passed"] = function(world, options)
      world:script(function() graze.wait(never, options) end)
    end,
    ["the action for 5 s never came due"] = function(world, options)
      world:at(5, never, options)
    end,
    ['"near" handler could never have fired: no clearance rule'] = function(world, options)
      world:on("near", "cart", "post", never, options)
    end,
    ["could never have fired: its pairs are all ignored"] = function(world, options)
      world:on("enter", "cart", "post", never, options)
      world:ignore("cart", "post")
    end,
    ["could never have fired: its pairs are allowed any depth"] = function(world, options)
      world:on("stay", world:body("cart"), never, options)
      world:allow("cart", "*", { depth = math.huge })
    end,
    ["none of its bodies was tested against itself"] = function(world, options)
      world:on("spread", "cart", never, options)
    end,
    ["no zone that it selects watched its bodies"] = function(world, options)
      world:on("zone", "bay", "cart", never, options)
      world:on("zone", "post", world:zone { name = "bay", mesh = cube, watch = "post" }, never)
    end,
    ["this move was cut short, and would end at 5 s"] = function(world, options)
      world:import(ARM):follow({ { time = 5, joints = { waist = 90 } } }, options)
    end,
    ["this move never began, as the next took its place"] = function(world, options)
      local arm = world:import(ARM) arm:move_joints({ waist = 9 }, options)
      arm:move_joints { grip = 0.01 }
      arm:move_joints { waist = 0, elbow = 5 }
      for _ = 1, 2 do -- no fault
        world:at(1, function() arm:move_joints({ waist = 5 }, { duration = 9 }) end)
      end
    end,
    ['the clip "wave" never began'] = function(world, options)
      local hero = world:import(HERO) world:script(function() hero:play("wave", options)
        hero:play("salute")
      end)
    end,
    ["no two of its bodies were in the world together"] = function(world, options)
      world:on("exit", "cart", "cart", never, options)
    end,
  }
  for message, prepare in pairs(LEFT_UNDONE) do
    it("says: " .. message, function()
      local function prepared(options)
        local world = yard()
        prepare(world, options or {})
        return world
      end
      local world, line = prepared(), debug.getinfo(prepare).linedefined + 1
      contains(refusal(world.run, world), "the run ended at 4 s", message,
        ("verdicts_spec.lua:%d: "):format(line), "{ optional = true }")
      assert.equal(41, prepared({ optional = true }):run().steps)
      assert.equal(41, prepared():run({ to = 4 }).steps)
      world = prepared()
      world:at(4, world.stop)
      assert.equal(41, world:run().steps)
    end)
  end

  it("tells the waits that a helper makes apart by their callers", function()
    local world = yard()
    local function until_past(x)
      graze.wait(function() return world:body("cart"):pose()[1] > x end)
    end
    world:script(function()
      until_past(1)
      until_past(9)
    end)
    contains(refusal(world.run, world), "never passed")
  end)

  it("is quiet about what is endless, cancelled or optional", function()
    local world = yard()
    local function tick()
      world:at(world.time + 0.7, tick)
    end
    local function again()
      graze.wait(0.7)
      world:script(again)
    end
    local function recur()
      graze.wait(0.7)
      recur()
      error("never")
    end
    for _, script in ipairs { tick, again, recur } do
      world:script(script)
    end
    world:script(function()
      while true do
        graze.wait(0.7)
        graze.wait(function() return world.step_index % 7 == 0 end)
      end
    end)
    world:at(9, never):cancel()
    world:on("near", never):cancel()
    world:script(function() graze.wait(9) end, { optional = true })
    world:on("enter", "debris/*", never, { optional = true })
    world:on("enter", "post", "shelf", never) -- it could have, had they met
    assert.equal(41, world:run().steps)
  end)

  it("is excused by --duration, and in a sweep by a run that got there", function()
    local folder <close> = suites.folder {
      ["goal.lua"] = [[
        local graze = require "graze"
        local world = graze.load("drop.lua", { speed = graze.param("speed", 0.1) })
        world:script(function() graze.wait(function() return world:contacts()[1] end) end)
        return world]],
    }
    contains(expect(2, folder, "graze run goal.lua"), "goal.lua:3: a script is still in this wait")
    expect(0, folder, "graze run goal.lua --duration 4")
    contains(expect(0, folder, "graze sweep goal.lua --set speed=0.1,1"), "no (unfinished)", "yes")
    contains(expect(2, folder, "graze sweep goal.lua --set speed=0.1,0.2"), "2 runs failed",
      "goal.lua:3: a script")
    expect(0, folder, "graze sweep goal.lua --set speed=0.1,0.2 --duration 1")
  end)
end)

describe("a world that is driven by step", function()
  local function stepped()
    local world = yard()
    world:on("enter", "crat", "post", never)
    world:on("step", function() world.log:first("cart", "post") end) -- the run is still going on
    world:step()
    world:step()
    return world
  end
  local MESSAGE = "selector 'crat' has matched no body (did you mean \"cart\"?)"

  it("checks its selectors when its log is asked about, and when it is closed", function()
    local world = stepped()
    contains(refusal(world.log.first, world.log, "cart", "post"), MESSAGE)
    contains(refusal(function() assert.no_collisions(world.log) end), MESSAGE)
    contains(refusal(world.close, world), MESSAGE)
    contains(refusal(world.step, world), "has been closed")
  end)

  it("leaves that to its log when a variable closes it", function()
    local log
    do
      local world <close> = stepped()
      log = world.log
    end
    contains(refusal(log.find, log), MESSAGE)
  end)

  it("has no answer before its first step", function()
    local log = yard().log
    for _, method in ipairs { "first", "closest", "spans" } do
      contains(refusal(log[method], log, "cart", "post"), "the world has taken no steps")
    end
  end)
end)

describe("no_collisions cannot decide", function()
  local function undecided(world, options)
    local message = refusal(function() assert.no_collisions(world:run { to = 0.5 }, options) end)
    refusal(function() assert.is_not.no_collisions(world.log, options) end)
    return message
  end

  it("if every pair was ignored or excepted", function()
    local world = yard()
    world:ignore("**", "**")
    local line = debug.getinfo(1, "l").currentline - 1
    contains(undecided(world), 'no pair was tested: every pair was ignored, such as "cart" and',
      ("(by the rule at verdicts_spec.lua:%d)"):format(line))
    contains(undecided(yard(), { except = { { "**", "**" } } }), '"except" covers every pair')
  end)

  it("if every pair was allowed any depth, and nor can collides", function()
    local world = yard()
    world:allow("**", "**", { depth = math.huge })
    local line = debug.getinfo(1, "l").currentline - 1
    contains(undecided(world), '"cart" and "post" were allowed any depth',
      ("(by the rule at verdicts_spec.lua:%d)"):format(line))
    world = yard()
    world:allow("cart", "post", { depth = math.huge, from = 0.5 })
    assert.no_collisions(world:run())
    assert.is_not.collides(world.log, "cart", "post")
    assert.touches(world.log, "cart", "post", { from = 1, to = 3 })
    local late = { from = 1 }
    contains(refusal(function() assert.is_not.collides(world.log, "cart", "post", late) end),
      "no contact could have been reported")
  end)

  it("nor can another assertion, of a zone or of what takes no region", function()
    local world = yard()
    world:zone { name = "bay", mesh = cube }
    world:body("post"):set { regions = { top = { min = { -1, -1, 0.4 }, max = { 1, 1, 1 } } } }
    local log = world:run()
    contains(refusal(function() assert.is_not.collides(log, "cart", { "shelf", "bay" }) end),
      '"bay" is a zone, which meets nothing; see assert.stays_out')
    contains(refusal(function() assert.stays_out(log, "post@top", "bay") end), "takes no region")
    assert.touches(log, "cart", "post@top", { from = 1, to = 3 })
    assert.is_not.touches(log, "cart", "post@top", { from = 1 })
    world:allow("cart", "post@top", { depth = math.huge })
    contains(refusal(function() assert.is_not.collides(log, "cart", "post@top", { to = 0.5 }) end),
      '"cart" and "post@top" was allowed any depth')
  end)

  it("without two meshes, unless one is tested against itself", function()
    local world = graze.world()
    contains(undecided(world), "the world had no body with a mesh")
    world = graze.world()
    local plate = world:spawn { mesh = cube }
    world:spawn { name = "bolt", mesh = ({}).blot }
    contains(undecided(world), 'only one body with a mesh; "bolt" is a bare frame')
    plate:set { self_collision = true }
    assert.no_collisions(world:run { to = 1 })
    assert.is_not.collides(world.log, plate, plate, { from = 0.5 })
    contains(refusal(function() assert.is_not.collides(world.log, plate, plate) end),
      "had no self_collision for a part of that time")
  end)

  it("nor can another assertion, if a part of its selector has lost its mesh", function()
    local world = yard()
    local frame = world:spawn { name = "fence" }
    local log = world:run()
    contains(refusal(function() assert.is_not.collides(log, "cart", { "shelf", "fence" }) end),
      '"fence" selects only bare frames')
    assert.is_not.collides(log, "cart", { "shelf", frame })
  end)

  it("and nor can --fail-on-contact, or a sweep", function()
    local folder <close> = suites.folder {
      ["blind.lua"] = suites.DROP:gsub('world:on.-\n', 'world:ignore("**", "**")\n'),
    }
    expect(0, folder, "graze run blind.lua")
    contains(expect(2, folder, "graze run blind.lua --fail-on-contact"), "no pair was tested")
    contains(expect(2, folder, "graze sweep blind.lua --set speed=1,2"), "no pair was tested")
  end)
end)

describe("keeps_clear in a window", function()
  local function log_with(...)
    local world = yard { rate = 10, duration = 4 }
    for _, distance in ipairs { ... } do
      world:clearance("cart", "shelf", distance)
    end
    return world:run()
  end

  it("agrees with the distance in closed form", function()
    local log = log_with(0.5, 1, 2)
    for _, limit in ipairs { 0.5, 1, 2 } do
      local crossing = 3 - math.sqrt(limit * limit - 0.25 * 0.25)
      assert.keeps_clear(log, "cart", "shelf", limit, { to = crossing - 0.1 })
      assert.is_not.keeps_clear(log, "cart", "shelf", limit, { to = crossing + 0.1 })
      assert.is_not.keeps_clear(log, "shelf", "cart", limit, { from = 3.5, to = 3.6 })
    end
    assert.keeps_clear(log, "cart", "shelf", 0.25, { from = 2 })
  end)

  it("asks for the rule that would settle it", function()
    local log = log_with(2)
    assert.keeps_clear(log, "cart", "shelf", 0.5, { to = 0.9 })
    contains(refusal(function() assert.keeps_clear(log, "cart", "shelf", 0.5, { to = 2 }) end),
      "cannot decide", 'add world:clearance("cart", "shelf", 0.5)')
    contains(refusal(function() assert.keeps_clear(log, "cart", "shelf", 0.5, { to = 5 }) end),
      "to = 5 is outside the run")
  end)

  it("needs a rule only for the window", function()
    local world = yard()
    world:at(2, function() world:clearance("cart", "shelf", 0.5) end)
    local log = world:run()
    assert.keeps_clear(log, "cart", "shelf", 0.2, { from = 2 })
    contains(refusal(function() assert.keeps_clear(log, "cart", "shelf", 0.2, { to = 3 }) end),
      "throughout the window")
  end)
end)

describe("a robot", function()
  local BOX = '<geometry><box size="1 1 1"/></geometry>'

  -- All its links overlap. "cover" and "plate" are welded to "boom", which turns on "base".
  local function robot(options, boom, srdf)
    local parts = {}
    for i, link in ipairs { "base", "boom", "cover", "plate", "hand" } do
      local tag = i > 1 and i < 5 and boom or "collision"
      parts[i] = ('<link name="%s"><%s>%s</%s></link>'):format(link, tag, BOX, tag)
    end
    for child, joint in ("boom continuous base,cover fixed boom,plate fixed boom,"
      .. "hand continuous cover"):gmatch("(%a+) (%a+ %a+)") do
      local kind, parent = joint:match("(%a+) (%a+)")
      parts[#parts + 1] =
        ('<joint name="%s" type="%s"><parent link="%s"/><child link="%s"/></joint>')
        :format(child, kind, parent, child)
    end
    local folder <close> = suites.folder {
      ["r.urdf"] = '<robot name="r">' .. table.concat(parts) .. "</robot>",
      ["r.srdf"] = '<robot name="r">' .. (srdf or "") .. "</robot>",
    }
    options.srdf = srdf and folder.path .. "/r.srdf"
    local world = graze.world { duration = 0 }
    world:import(folder.path .. "/r.urdf", options)
    world:spawn { name = "post", mesh = cube, position = { 5, 0, 0 } }
    return world
  end

  local function tested(world)
    local names = {}
    for i, contact in ipairs(world:contacts()) do
      names[i] = contact.a.name:sub(3) .. "+" .. contact.b.name:sub(3)
    end
    return table.concat(names, " ")
  end

  it("ignores welded links, and adjacent ones unless it is told not to", function()
    assert.equal("base+cover base+hand base+plate boom+hand hand+plate", tested(robot {}))
    assert.equal("base+boom base+cover base+hand base+plate boom+hand cover+hand hand+plate",
      tested(robot { adjacent = true }))
  end)

  it("tests the pairs that its SRDF enables, and refuses one that is misspelt", function()
    local enable = '<enable_collisions link1="%s" link2="%s"/>'
    assert.equal("base+boom base+cover base+hand base+plate boom+hand cover+plate hand+plate",
      tested(robot({}, nil, enable:format("boom", "base") .. enable:format("cover", "plate"))))
    local misspelt = enable:format("boom", "base") .. enable:format("boom", "bsae")
    contains(refusal(robot, {}, nil, misspelt),
      'no link "bsae" (did you mean "base"?)')
  end)

  it("keeps clear of itself by its tested pairs", function()
    local world = graze.world { duration = 0 }
    local arm = world:import("scenes/assets/arm/urdf/arm.urdf")
    world:clearance(arm, arm, 1)
    local least = world:run():closest(arm, arm)
    assert.keeps_clear(world.log, arm, "arm/*", least)
    assert.is_not.keeps_clear(world.log, arm, arm, least * 1.01)
  end)

  it("with a link that has only a visual cannot be shown clear, until the import says", function()
    local log = robot({}, "visual"):run()
    contains(refusal(function() assert.is_not.collides(log, "r/*", "post") end),
      'the link "r/boom" has a <visual> but no <collision>', 'visual_only = "use"')
    contains(refusal(function() assert.no_collisions(log, { except = { { "r/*", "r/*" } } }) end),
      'the link "r/boom"')
    assert.is_not.collides(log, "r/base", "post")
    assert.collides(log, "r/*", "r/*")
    assert.is_not.collides(robot({ visual_only = "skip" }, "visual"):run(), "r/*", "post")
    assert.equal(tested(robot {}), tested(robot({ visual_only = "use" }, "visual")))
  end)
end)

it("no query loses a link that has only a visual, or a part that is misspelt", function()
  local folder <close> = suites.folder { ["r.urdf"] = [[<robot name="r">
    <link name="a"><collision><geometry><box size="1 1 1"/></geometry></collision></link>
    <link name="b"><visual><geometry><box size="2 2 2"/></geometry></visual></link>
    <joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint></robot>]] }
  local file = folder.path .. "/r.urdf"
  contains(refusal(graze.mesh.load, file), 'r.urdf:3: the link "b" has a <visual>')
  assert.equal(12, graze.mesh.load(file, { visual_only = "skip" }).triangle_count)
  assert.equal(24, graze.mesh.load(file, { visual_only = "use" }).triangle_count)
  local world = yard()
  local robot, arm = world:import(file), world:import(ARM)
  contains(refusal(robot.check_poses, robot, { "j" }, { 0 }), 'the link "r/b" has a <visual>')
  contains(refusal(world.distance, world, robot, "post"), 'the link "r/b" has a <visual>')
  contains(refusal(function() return arm.parts.plam end), 'no part "plam" (did you mean "palm"?)')
  assert.is_nil(arm.parts.palm_2 or arm.parts.propeller)
end)

it("allow_present measures a body where its motion starts, not where it was spawned", function()
  local keys = { { time = 0, position = { 3, 0, 0 } }, { time = 1, position = { 0.5, 0, 0 } } }
  for _, motion in ipairs {
    graze.motion.keyframes(keys), function(t) return { 3 - 2.5 * t, 0, 0 } end,
    graze.motion.sequence { { graze.motion.keyframes(keys) }, { duration = 1 } },
  } do
    local world = graze.world { rate = 10, duration = 1 }
    world:spawn { name = "post", mesh = cube }
    world:spawn { name = "cart", mesh = cube, motion = motion }
    world:import(HERO, { position = { 0, 5, 0 } }):play("wave", { loop = true })
    world:allow_present()
    assert.near(0.8, world:run():first("cart", "post").impact_time, 1e-4)
  end
end)

local graze = require "graze"
local shapes = require "support.shapes"

local add_cube, crossing, outline = shapes.add_cube, shapes.crossing, shapes.outline
local near, raises = shapes.assert_near, shapes.assert_raises

-- The events that a handler gets.
local function collect(world, ...)
  local events, arguments = {}, { ... }
  arguments[#arguments + 1] = function(event) events[#events + 1] = event end
  return events, world:on(table.unpack(arguments))
end

describe("a run", function()
  it("takes step n at n / rate, from step 0 through its duration", function()
    local world = crossing()
    assert.same({ -1, 0 }, { world.step_index, world.time })
    local steps = collect(world, "step")
    assert.equal(world.log, world:run())
    assert.same({ 41, 40, 4 }, { #steps, world.step_index, world.time })
    assert.same({ type = "step", step = 3, time = 3 / 10 }, steps[4])
    assert.same({ "enter wall mover 10", "exit wall mover 31" }, outline(world.log.events))
    assert.equal(41, world:run().steps)
  end)

  it("takes a time within a millionth of a step for that step", function()
    for to, last in pairs { [0.3 + 9e-8] = 3, [0.3 + 2e-7] = 4, [0.21] = 3, [0] = 0 } do
      assert.equal(last + 1, crossing():run { to = to }.steps)
    end
  end)

  it("stops after the step that asks, and can go on", function()
    local world = crossing()
    world:on("enter", function() world:stop() end)
    local steps = collect(world, "step")
    assert.is_true(world:run().stopped and world.stopped)
    assert.same({ 10, 11 }, { world.step_index, #steps })
    assert.same({ 41, false }, { world:run().steps, world.stopped })
  end)

  it("refuses no end, an end that has passed, and one too far", function()
    local world = graze.world()
    world:spawn { motion = graze.motion.spin { speed = 1 } }
    raises("the run has no end", function() world:run() end)
    raises("past the limit", function() world:run { to = 1e300 } end)
    raises("takes a table of options, not 1", function() world:run(1) end)
    world:run { to = 1 }
    raises("the time 0.5 has passed", function() world:run { to = 0.5 } end)
    raises('(did you mean "duration"?)', function() graze.world { durtion = 1 } end)
    raises("rate must be greater than 0", function() graze.world { rate = 0 } end)
    raises('(did you mean "bottom_up"?)', function() graze.world { refit = "bottomup" } end)
  end)

  it("builds trees only for bodies that have a neighbour, and counts them", function()
    local world = crossing()
    world:spawn { mesh = graze.mesh.sphere(1), position = { 0, 99, 0 } }
    world:run()
    local stats = world:stats()
    assert.same({ 1, 3, 41 }, { stats.trees_built, stats.bodies, stats.steps })
  end)
end)

describe("a handler", function()
  it("gets enter, stay and exit, with a, b and the normal in the order of its selectors", function()
    local world, wall, mover = crossing()
    local plain, reversed = collect(world, "enter"), collect(world, "enter", "mover", "#fixed")
    local stays, exits = collect(world, "stay", mover), collect(world, "exit", wall, mover)
    world:run()
    assert.same({ "enter wall mover 10", "enter mover wall 10", "exit wall mover 31" },
      outline { plain[1], reversed[1], exits[1] })
    assert.same({ 20, mover, 1.1 }, { #stays, stays[1].a, stays[1].time })
    near({ -1, 0, 0 }, plain[1].normal)
    near({ 1, 0, 0 }, reversed[1].normal)
    assert.same({ plain[1].point, plain[1].count }, { reversed[1].point, reversed[1].count })
    local swapped = {}
    for _, pair in ipairs(reversed[1]:triangles()) do
      swapped[pair[2] .. " " .. pair[1]] = true
    end
    for _, pair in ipairs(plain[1]:triangles()) do
      assert.is_true(swapped[pair[1] .. " " .. pair[2]])
    end
  end)

  it("covers bodies spawned later, whose events come in spawn order", function()
    local world = graze.world()
    local events = collect(world, "enter", "*", "*")
    world:step()
    for _, name in ipairs { "z", "m", "a" } do
      add_cube(world, name, 0)
    end
    world:step()
    assert.same({ "enter z m 1", "enter z a 1", "enter m a 1" }, outline(events))
  end)

  it("shows what it changes in the next step, as does one that it adds", function()
    local world, _, mover = crossing()
    local added
    world:on("enter", function()
      mover:set_pose { 50, 0, 0 }
      added = collect(world, "enter")
    end)
    assert.same({ "enter wall mover 10", "exit wall mover 11" }, outline(world:run().events))
    assert.same({}, added)
  end)

  it("can be cancelled, even by an earlier one in the same step", function()
    local world, handle = crossing(), nil
    world:on("stay", function(event) return event.step == 13 and handle:cancel() end)
    local stays
    stays, handle = collect(world, "stay")
    world:run()
    assert.equal(2, #stays)
  end)

  it("may be a spy", function()
    local world, handler = crossing(), spy.new(function() end)
    world:on("exit", handler)
    world:run()
    assert.spy(handler).was.called(1)
  end)

  it("may raise an error, which loses no event and leaves the world fit to run", function()
    local world, problem = crossing(), {}
    world:on("enter", function() error(problem) end)
    assert.equal(problem, select(2, pcall(world.run, world)))
    assert.same({ 10, 1 }, { world.step_index, #world.log.events })
    assert.same({ "enter wall mover 10", "exit wall mover 31" }, outline(world:run().events))
  end)

  it("may not step or close its world", function()
    local world, tried = crossing(), false
    world:on("enter", function()
      raises("world:step cannot be called during a step", function() world:step() end)
      raises("world:run cannot be called during a step", function() world:run() end)
      raises("(did you mean world:stop()?)", function() world:close() end)
      tried = true
    end)
    assert.same({ 41, true }, { world:run().steps, tried })
  end)

  it("is refused when it can't be meant", function()
    local world = crossing()
    raises('(did you mean "enter"?)', function() world:on("entre", print) end)
    raises("the handler must be a function", function() world:on("enter", "wall", "mover") end)
    raises("selectors must be a body", function() world:on("enter", nil, "wall", print) end)
    raises("takes no selectors", function() world:on("step", "wall", "mover", print) end)
    raises("the handler must be a function", function() world:on("enter", print, nil) end)
    world:run()
  end)
end)

describe("a contact", function()
  it("describes its own step, whatever has moved, been removed or been closed since", function()
    local function first_stay(read_at_once)
      local world <close>, _, mover = crossing()
      local stays = collect(world, "stay")
      local function read()
        local event = stays[1]
        return { event.kind, event.point, event.normal, event:triangles(), event:segments() }
      end
      world:run { to = 1.1 }
      local details = read_at_once and read()
      world:run { to = 2 }
      world:remove(mover)
      world:run()
      return function() return details or read() end
    end
    local late = first_stay(false)
    collectgarbage()
    assert.same(first_stay(true)(), late())
  end)

  it("has a segment for each of its sorted triangle pairs, and a point on one", function()
    local world = graze.world()
    world:spawn { mesh = shapes.triangle({ 0, 0, 0 }, { 4, 0, 0 }, { 0, 4, 0 }) }
    world:spawn { mesh = shapes.triangle({ 1, 1, -1 }, { 1, 1, 1 }, { 1, 3, 1 }) }
    local contact = world:contacts()[1]
    assert.same({ "surface", 1, { { 1, 1 } } },
      { contact.kind, contact.count, contact:triangles() })
    local segment = contact:segments()[1]
    table.sort(segment, function(a, b) return a[2] < b[2] end)
    assert.same({ { { 1, 1, 0 }, { 1, 2, 0 } }, { 1, 1.5, 0 } }, { segment, contact.point })
    assert.equal(48, #contact:segments { packed = true })
    near({ 1, 1.5, 0 }, contact:rest_point(contact.b))
    raises("neither a nor b", function() contact:rest_point(world:spawn {}) end)
    raises('(did you mean "normal"?)', function() return contact.norml end)
  end)

  it('has no details with "any"', function()
    local world, _, mover = crossing { detail = "any" }
    mover:set_pose { 0.5, 0, 0 }
    local contact = world:contacts()[1]
    assert.same({ "surface" }, { contact.kind, contact.count, contact.point, contact.normal })
    raises("detail", function() contact:triangles() end)
    assert.is_true(world:contacts { detail = "all" }[1].count > 0)
    assert.same({ type = "enter", step = 0, time = 0, a = "wall", b = "mover", kind = "surface" },
      world:run { to = 0 }.events[1])
  end)

  it("between two steps gives an enter with its impact, and an exit", function()
    for _, continuous in ipairs { true, false } do
      local world, _, mover = crossing { continuous = continuous }
      mover:set_motion(shapes.along_x(40))
      local enters = collect(world, "enter", "mover", "wall")
      assert.same(continuous and { "enter wall mover 1", "exit wall mover 1" } or {},
        outline(world:run().events))
      if continuous then
        assert.near(1 / 40, enters[1].impact_time, 1e-7)
        near({ -1, 0, 0 }, enters[1]:impact_pose(mover), 1e-5)
      end
    end
  end)

  it("has no impact after a jump", function()
    local world, wall, mover = crossing()
    local enters = collect(world, "enter")
    world:step()
    mover:set_motion(nil)
    mover:set_pose { 0, 0, 0 }
    world:step()
    assert.is_nil(enters[1].impact_time)
    raises("no impact", function() enters[1]:impact_pose(wall) end)
  end)
end)

describe("a rule", function()
  it("ignores pairs, also of bodies spawned or tagged later", function()
    local world, _, mover = crossing()
    world:ignore("#fixed", "#ghost")
    mover:set { tags = { "ghost" } }
    add_cube(world, "late", 0.5, { tags = { "ghost" } })
    assert.same({ "enter mover late 15", "exit mover late 36" }, outline(world:run().events))
  end)

  it("allows contact to a depth, or for a time", function()
    local world = crossing()
    world:allow("mover", "wall", { depth = 0.25 })
    assert.equal(13, world:run():first("wall", "mover").step)
    world = crossing()
    world:allow("mover", "wall", { depth = math.huge, from = 0.5, to = 2 })
    assert.equal(21, world:run():first("wall", "mover").step)
  end)

  it("reports near and clear, and logs the closest approach", function()
    local world, _, mover = crossing()
    mover:set_pose { -2, 1.25, 0 }
    world:clearance("mover", "wall", 0.5)
    local nears, clears = collect(world, "near", "mover", "wall"), collect(world, "clear")
    local log = world:run()
    assert.same({ "near mover wall 6", "clear wall mover 35" }, outline { nears[1], clears[1] })
    assert.same({ 0.5, 0.5 }, { nears[1].clearance, clears[1].clearance, clears[1].distance })
    assert.near(math.sqrt(0.4 ^ 2 + 0.25 ^ 2), nears[1].distance, 1e-9)
    assert.is_nil(nears[1].point)
    world:close()
    local distance, time = log:closest("wall", "mover")
    assert.near(0.25, distance, 1e-9)
    assert.is_true(time > 0.99 and time < 3.01)
  end)

  it("that matched nothing fails at the end of the run, and names its line", function()
    for _, add in ipairs {
      function(world) world:ignore("wall", "movr") end,
      function(world) world:allow("movr", "wall") end,
      function(world) world:clearance({ "wall", "movr" }, "wall", 1) end,
      function(world) world:on("exit", "wall", "movr", print) end,
    } do
      local world = crossing()
      add(world)
      raises('(did you mean "mover"?)', function() world:run() end)
      raises(("_spec.lua:%d: "):format(debug.getinfo(add).linedefined), function() world:run() end)
      assert.equal(40, world.step_index)
      add_cube(world, "movr", 99)
      world:run()
    end
  end)

  it("is refused whole when an argument is bad", function()
    local world = crossing()
    raises("depth must be 0 or more", function() world:allow("typo", "wall", { depth = -1 }) end)
    raises("is after to", function() world:allow("typo", "wall", { from = 2, to = 1 }) end)
    raises("the distance must be", function() world:clearance("typo", "wall", 0 / 0) end)
    raises("selectors must be", function() world:ignore("typo") end)
    assert.same({}, world:run().rules)
  end)
end)

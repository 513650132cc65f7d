local files = require "graze.util.files"
local graze = require "graze"
local shapes = require "support.shapes"
local shell = require "support.shell"

local add_cube, crossing, outline = shapes.add_cube, shapes.crossing, shapes.outline
local raises = shapes.assert_raises

local FIXTURE = "tests/fixtures/logs/version1.jsonl"

local function text_of(log)
  return table.concat(log:lines(), "\n") .. "\n"
end

describe("a log", function()
  local world = crossing()
  add_cube(world, "post", 1.55, { tags = { "fixed" } })
  world:spawn { name = "frame" }
  local log = world:run()

  it("holds plain data, with bodies by name", function()
    local event = log.events[1]
    assert.is_nil(getmetatable(event))
    assert.same({ "enter", 10, 1, "wall", "mover", "surface" },
      { event.type, event.step, event.time, event.a, event.b, event.kind })
    shapes.assert_near({ -1, 0, 0 }, event.normal)
  end)

  it("finds events by type, bodies and time, in the order asked", function()
    assert.equal(3, #log:find())
    assert.same({ "enter wall mover 10", "enter post mover 26" },
      outline(log:find { type = "enter", a = "#fixed", b = "mover" }))
    assert.same({ "enter mover wall 10", "exit mover wall 31" }, outline(log:find { b = "wall" }))
    assert.same({ "enter mover post 26" }, outline(log:find { from = 2.6 + 9e-8, to = 2.6 + 9e-8 }))
    shapes.assert_near({ 1, 0, 0 }, log:first("mover", world:body("wall")).normal)
    assert.equal("wall", log.events[1].a)
    assert.is_nil(log:first("wall", "post"))
    assert.is_nil(log:closest("wall", "mover"))
  end)

  it("pairs each enter with its exit", function()
    local spans = log:spans("mover", "#fixed")
    assert.same({ "wall", 31, "post", 26 },
      { spans[1].b, spans[1].exit.step, spans[2].b, spans[2].enter.step })
    assert.is_nil(spans[2].exit)
  end)

  it("takes the earliest impact of a step as the first", function()
    local swept, _, mover = crossing()
    mover:set_pose { 9, 0, 0 }
    mover:set_motion(shapes.along_x(-200))
    add_cube(swept, "nearer", 5, { tags = { "fixed" } })
    assert.equal("nearer", swept:run():first("mover", "#fixed").b)
  end)

  it("refuses a question that could only be answered by accident", function()
    raises('matches "wal" (did you mean "wall"?)', function() log:first("wal", "mover") end)
    raises('(did you mean "#fixed"?)', function() log:find { a = { "wall", "#fixd" } } end)
    raises("b must be a body", function() log:first("wall") end)
    raises("only bare frames", function() return log:closest("frame", "wall") end)
    raises('not "stay"', function() log:find { type = "stay" } end)
    raises("is after to", function() log:find { from = 2, to = 1 } end)
    raises('(did you mean "events"?)', function() return log.event end)
    raises('with ":"', function() log.find {} end)
  end)

  it("matches a glob of many stars at once", function()
    local starry = graze.world()
    add_cube(starry, ("a"):rep(200), 0)
    assert.is_false(pcall(starry.log.select, starry.log, ("*a"):rep(40) .. "*b"))
  end)
end)

describe("a log's coverage", function()
  it("knows which pairs were ignored, even for a while", function()
    local world, _, mover = crossing()
    add_cube(world, "post", 9)
    world:ignore("post", "wall")
    world:ignore("#ghost", "wall")
    world:at(1, function() mover:set { tags = { "ghost" } } end)
    world:at(2, function() mover:set { tags = {} } end)
    local log = graze.log.parse(text_of(world:run()))
    assert.is_true(log:coverage("wall", "post").all_ignored)
    local partly = log:coverage("mover", "wall")
    assert.same({ { "mover", "wall" }, false }, { partly.ignored, partly.all_ignored })
    assert.same({ pairs = true, all_ignored = false, clearance = 0,
      unwatched = { "mover", "post" } },
      log:coverage("mover", "post"))
    assert.same({ "mover" }, log:select("#ghost"))
  end)

  it("counts a clearance only if it held for a pair's whole life", function()
    local world = crossing()
    world:clearance("mover", "wall", 1)
    world:run { to = 1 }
    world:clearance("*", "*", 2)
    add_cube(world, "late", 9)
    local log = world:run()
    assert.equal(1, log:coverage("wall", "mover").clearance)
    assert.equal(2, log:coverage("late", "*").clearance)
    assert.same({ "wall", "mover" }, log:coverage("*", "*").unwatched)
  end)

  it("has no pair that never shared a step, nor a body that didn't test itself", function()
    local world, wall = crossing()
    world:step()
    world:remove(wall)
    add_cube(world, "late", 9, { self_collision = true })
    local log = world:run()
    assert.same({ false, false, true }, { log:coverage("wall", "late").pairs,
      log:coverage("mover", "mover").pairs, log:coverage("late", "late").pairs })
  end)
end)

describe("a saved log", function()
  local stored = assert(files.read(FIXTURE))

  it("of version 1 is read, and written again as the same bytes", function()
    local log = graze.log.load(FIXTURE)
    assert.equal(stored, text_of(log))
    assert.same({ "near wall mover 6", "enter wall mover 10", "exit wall mover 21",
      "clear wall mover 21" },
      outline(log.events))
    assert.same({ 0, 1 }, { table.unpack({ log:closest("mover", "#fixed") }, 1, 2) })
    assert.same({ 10, 41, { 1, 2.5 }, 0.5 },
      { log.rate, log.steps, log.params.at, log.rules[3].distance })
  end)

  it("of version 1 cannot say what carried a body", function()
    assert.error_matches(function() graze.log.load(FIXTURE):select("under:mover") end,
      "it is of version 1")
  end)

  it("of version 2 is read, and written again as the same bytes", function()
    local file = "tests/fixtures/logs/version2.jsonl"
    local log = graze.log.load(file)
    assert.equal(files.read(file), text_of(log))
    assert.same({ 2, 1e-5, "block" }, { log.version, log.tolerance, log.rules[3].type })
    local span = log:spans("under:cart", "post")[1]
    assert.equal("load", span.a)
    assert.near(1.25, span.from, 1e-5)
    assert.near(3.25, span.to, 1e-5)
  end)

  it("keeps every digit, and names of any bytes", function()
    local world = graze.world { rate = 3, duration = 1 }
    add_cube(world, 'a "b"\\\n\1é', 0, { tags = { "\xff\xfe" } })
    add_cube(world, "]]..os.exit(9)\xe2\x82", -1.1, { motion = shapes.along_x(0.7) })
    world:clearance("#\xff\xfe", world:bodies()[2], 1 / 3)
    local folder <close> = shell.folder()
    world:run():save(folder:file("log"))
    local loaded = graze.log.load(folder:file("log"))
    assert.truthy(utf8.len(folder:read("log")))
    for _, field in ipairs { "events", "bodies", "rules", "steps", "time" } do
      assert.same(world.log[field], loaded[field])
    end
    assert.same(world.log:approaches(), loaded:approaches())
  end)

  it("is refused when it is cut off at any byte", function()
    for length = 0, #stored - 2 do
      local parsed, problem = pcall(graze.log.parse, stored:sub(1, length))
      assert(not parsed and (length < 21 or problem:find("cut off")), length)
    end
  end)

  it("is read as an editor or a Windows shell may have left it", function()
    local utf16 = "\xff\xfe" .. stored:gsub(".", "%0\0")
    for _, text in ipairs {
      "\xef\xbb\xbf" .. stored, stored:gsub("\n", "\r\n"), stored:gsub("\n", "\r"), utf16,
      stored:gsub("\n", " \n\n"), stored:sub(1, -2), stored:gsub(":%d+%f[,]", "%0.0"),
      (stored:gsub('":', '" : ')),
    } do
      assert.equal(stored, text_of(graze.log.parse(text)))
    end
  end)

  for message, change in pairs {
    ["log:1: the log's version is 3"] = { '"version":1', '"version":3' },
    ["log:1: not a graze log"] = { "^", "return os.exit(9)\n" },
    ["log:1: header.rate must be a number greater than 0"] = { '"rate":10', '"rate":0' },
    ['log:3: event.step must be a whole number, 0 or more, not "10"'] = { '"step":10',
      '"step":"10"' },
    ["log:3: event.time must be a number, 0 or more"] = { '"time":1,', '"time":1e999,' },
    ["log:3: time 1.5 is not that of step 10"] = { '"time":1,', '"time":1.5,' },
    ["log:3: step 1 is out of order"] = { '"step":10', '"step":1' },
    ['log:3: not JSON: expected "," or "}" at column 27'] = { '"step":10,', '"step":10 ' },
    ['log:2: not JSON: expected "," or "}" at column 24'] = { '"step":6,', '"step":06,' },
    ["log:2: not JSON: expected no more than 256 levels"] = { '"step":6',
      '"step":' .. ("["):rep(300000) },
    ['log:2: the summary lists no body named "who"'] = { '"a":"wall"', '"a":"who"' },
    ["log:5: the log is damaged: its summary counts 4 events, and it holds 3"] =
      { '{"type":"exit"[^\n]*\n', "" },
    ["log:6: summary.bodies[1].tags[1] must be a string"] = { '%["fixed"%]', "[7]" },
    ["log:7: text follows the log's summary"] = { "$", stored },
  } do
    it("is refused with: " .. message, function()
      local text = stored:gsub(change[1], change[2], 1)
      raises(message, function() graze.log.parse(text) end)
    end)
  end

  it("gives a clean error or a working log after any small damage", function()
    math.randomseed(9)
    local scraps = { "null", "[]", "{}", '""', "-1", "0.5", "true", '{"a":[1,{}]}', "[null,1]" }
    local values = {}
    for start, stop in stored:gmatch('[:[,]()[^][{},:]+()[],}]') do
      values[#values + 1] = { start, stop }
    end
    for _ = 1, 600 do
      local start, stop = table.unpack(values[math.random(#values)])
      local text = stored:sub(1, start - 1) .. scraps[math.random(#scraps)] .. stored:sub(stop)
      local worked, problem = pcall(function()
        local log = graze.log.parse(text)
        return log:lines(), log:coverage("**", "**"), log:spans("**", "**"), log:closest("**", "**")
      end)
      assert(worked or problem:find("^[^:]*log_spec.lua:%d+: "), problem)
    end
  end)

  it("is refused at once when it is endless, or past the limit", function()
    raises("/dev/zero:1: not a graze log", function() graze.log.load("/dev/zero") end)
    local folder <close> = shell.folder { huge = stored }
    folder:run("truncate -s 5G huge")
    raises("past the limit of 4 GB", function() graze.log.load(folder:file("huge")) end)
  end)

  it("can't be put where there is no folder", function()
    raises("cannot save the log: /no/such/log: ",
      function() graze.log.parse(stored):save("/no/such/log") end)
  end)
end)

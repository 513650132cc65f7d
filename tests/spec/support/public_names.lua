-- Lists the public Lua names, flags and C symbols of the build under test. To pin a new one:
--   build/graze lua tests/spec/support/public_names.lua > tests/fixtures/public_names.txt
local check = require "graze.util.check"
local cli = require "graze.cli"
local graze = require "graze"
local path = require "graze.util.path"

local CLASSES = { "Body", "Contact", "Event", "Grid", "Mesh", "Motion", "Tree", "World" }

local function add_module(names, prefix, module)
  for name, value in pairs(module) do
    names["lua " .. prefix .. name] = true
    if type(value) == "table" then
      add_module(names, prefix .. name .. ".", value)
    end
  end
end

local function add_members(names, owner, members)
  for name, value in pairs(members) do
    names[("lua %s%s%s"):format(owner, type(value) == "function" and ":" or ".", name)] = true
  end
end

-- The methods that a Lua class holds in the table behind its __index.
local function methods_of(object)
  local index = getmetatable(object).__index
  for i = 1, type(index) == "function" and 9 or 0 do
    local _, value = debug.getupvalue(index, i)
    if type(value) == "table" and type(select(2, next(value))) == "function" then
      return value
    end
  end
  return index
end

-- A call names all its options when it refuses one that is like none of them.
local function add_options(names, call, ...)
  local arguments = table.pack(...)
  arguments[arguments.n + 1] = { ["?"] = 1 }
  local _, problem = pcall(call, table.unpack(arguments, 1, arguments.n + 1))
  local owner, options = problem:match('(%S+) has no option "%?"; it takes (.*)')
  for option in assert(options, problem):gmatch('"(.-)"') do
    names[("option %s %s"):format(owner, option)] = true
  end
end

local function add_all_options(names, world)
  local body, tree = world:spawn {}, graze.tree(graze.mesh.box(1, 1, 1))
  for _, call in ipairs {
    { graze.world }, { world.spawn, world }, { world.run, world }, { world.contacts, world },
    { world.allow, world, "*", "*" }, { world.import, world, "a.urdf" }, { body.set, body },
    { world.log.find, world.log }, { graze.mesh.new }, { graze.mesh.load, "a.obj" },
    { graze.mesh.box, 1, 1, 1 }, { graze.mesh.sphere, 1 }, { graze.query, tree, {}, tree, {} },
    { graze.motion.linear }, { graze.motion.spin }, { graze.motion.oscillate },
    { graze.motion.move_to }, { graze.motion.keyframes }, { graze.motion.csv, "a.csv" },
    { tree.refit, tree, {}, {} },
  } do
    add_options(names, table.unpack(call))
  end
  for name, make in pairs(graze.deform) do
    add_options(names, make, table.unpack(name == "frames" and { "a.pc2" } or {}))
  end
end

local function add_lua(names)
  local world = graze.load("scenes/drop.lua")
  local model = world:import("tests/fixtures/files/y_up.gltf")
  assert(graze.view) -- made at its first use
  add_module(names, "graze.", graze)
  for _, class in ipairs(CLASSES) do
    add_members(names, class:lower(), debug.getregistry()["graze." .. class].__members)
  end
  add_members(names, "log", world.log)
  add_members(names, "log", methods_of(world.log))
  add_members(names, "model", methods_of(model))
  for name in pairs(world:stats()) do
    names["field stats " .. name] = true
  end
  add_all_options(names, world)
end

local function add_flags(names)
  for _, command in ipairs(cli.command_names()) do
    names["command " .. command] = true
    for _, flag in ipairs(cli.command(command).flags or {}) do
      names[("flag %s --%s"):format(command, flag.name)] = true
    end
  end
end

local function add_symbols(names)
  local program = package.loaded["graze.program"]
  local build = program and path.folder(program.path) or require("support.folders").build
  local pipe <close> =
    assert(io.popen("nm -D --defined-only " .. path.shell_quote(build .. "/libgraze.so")))
  for symbol in pipe:read("a"):gmatch("(%S+)\n") do
    -- the linker and the sanitizers add some that start with "_"
    names["c " .. symbol] = symbol:sub(1, 1) ~= "_" or nil
  end
end

local names = {}
add_lua(names)
add_flags(names)
add_symbols(names)
local sorted = check.sorted_keys(names)
if ... == nil then
  print(table.concat(sorted, "\n"))
end
return sorted

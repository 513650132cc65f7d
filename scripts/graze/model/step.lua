---STEP: a node for each product of an assembly, and for each solid of a product that has several.
---runtime/cad reads one file, in a process of its own. The files that it refers to are found here.
local files = require "graze.util.files"
local modules = require "graze.model.modules"
local numbers = require "graze.model.numbers"
local path = require "graze.util.path"
local rig = require "graze.rig"
local source = require "graze.scenario.source"
local system = require "graze.system"

---A product or a solid, wherever it is placed.
---@class graze.StepShape
---@field name string
---@field external_file string? the file that holds it
---@field color number[]?
---@field is_product boolean
---@field mesh graze.Mesh?
---@field children { shape: graze.StepShape, place: number[] }[] a move, a quaternion and a scale

---The reader's limits: a fixed part, and a part for each byte of the file.
local SECONDS, SECONDS_PER_BYTE, MEMORY, MEMORY_PER_BYTE = 120, 60e-6, 4e9, 100
local REFUSED, OUT_OF_MEMORY, SIGXCPU = 1, 3, 24
---glibc's sine and cosine round differently where it finds these, and so would the triangles.
local SAME_ON_EVERY_CPU = "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2,-AVX"
local PLACE_NUMBERS = 8
local UNMOVED = numbers.pack { 0, 0, 0, 0, 0, 0, 1, 1 }

---What the last import read, by contents and deflection: specs import one assembly many times.
local recent = {}

local function check_ends(file, bytes)
  if not bytes:sub(1, 4096):find("ISO-10303-21", 1, true) then
    source.fail({ file = file }, "this is not STEP in plain text: it doesn't start with %s",
      "ISO-10303-21")
  elseif not bytes:find("END-ISO-10303-21", 1, true) then
    source.fail({ file = file, line = select(2, bytes:gsub("\n", "")) + 1 },
      "the file is cut off: it doesn't end with END-ISO-10303-21")
  end
end

---@return string output
local function run_reader(file, size, deflection)
  local place = { file = file }
  local seconds, memory = SECONDS + SECONDS_PER_BYTE * size, MEMORY + MEMORY_PER_BYTE * size
  local command = ("%s exec %s %.17g %.0f %.0f <%s"):format(SAME_ON_EVERY_CPU,
    path.shell_quote(modules.find("step", place)), deflection, seconds, memory,
    path.shell_quote(file))
  local pipe = source.ok(place, io.popen(command))
  local output = pipe:read("a") or ""
  local succeeded, how, code = pipe:close()
  if how == "exit" and code == REFUSED then
    local line = tonumber(output:match("Line (%d+): ")) -- OpenCASCADE counts one too many
    source.fail({ file = file, line = line and line - 1 }, "%s",
      (output:gsub("Undefined Parsing: Line %d+: ", "")))
  elseif how == "exit" and code == OUT_OF_MEMORY or how == "signal" and code == SIGXCPU then
    source.fail(place, "OpenCASCADE ran out of %s: give a larger deflection",
      how == "exit" and ("memory, of which the limit is %.1f GB"):format(memory / 1e9)
      or ("time, of which the limit is %.0f s"):format(seconds))
  elseif not succeeded then
    source.fail(place, "OpenCASCADE failed on it, with %s %s: it may be malformed", how, code)
  end
  return output
end

local function read_children(packed, shapes)
  local children = {}
  for first = 0, #packed - 1, 8 * (1 + PLACE_NUMBERS) do
    local place = numbers.unpack(packed:sub(first + 1, first + 8 * (1 + PLACE_NUMBERS)))
    children[#children + 1] = { shape = shapes[table.remove(place, 1)], place = place }
  end
  return children
end

---A shape is seven strings; see `writer` in runtime/cad/main.cpp.
---@return graze.StepShape whole whose children are the file's top products
local function read_shapes(file, output)
  local shapes, at = {}, 1
  while at <= #output do
    local name, external_file, color, facts, positions, corners, children
    name, external_file, color, facts, positions, corners, children, at =
      ("s8"):rep(7):unpack(output, at)
    local faces = { { kind = "triangles", corners = corners } }
    shapes[#shapes + 1] = {
      name = source.trim(name), is_product = numbers.at(facts, 1) == 1,
      external_file = external_file ~= "" and external_file or nil,
      color = color ~= "" and numbers.unpack(color) or nil,
      mesh = source.ok({ file = file }, rig.mesh(positions, faces, numbers.at(facts, 2))) or nil,
      children = read_children(children, shapes),
    }
  end
  return shapes[#shapes]
end

local function read_file(reading, file)
  local real_path = system.real_path(file) or file
  if not reading.files[real_path] then
    local bytes = source.bytes(file)
    check_ends(file, bytes)
    local key = ("%s %a"):format(system.hash_file(file), reading.deflection)
    local found = reading.found[key] or recent[key]
    if not found then
      local output = run_reader(file, #bytes, reading.deflection)
      found = { whole = read_shapes(file, output), number_count = numbers.count(output) }
    end
    reading.plan:earn(#bytes + found.number_count)
    reading.found[key], reading.files[real_path] = found, found.whole
  end
  return reading.files[real_path]
end

---Exporters on Windows write their own folders, so the file is also looked for beside its assembly.
local function locate(file, reference)
  local folder = path.folder(file)
  local found = source.locate(folder, reference)
  local beside = source.locate(folder, reference:gsub("\\", "/"):match("^.*/(.*)$") or reference)
  return files.kind(found) and found or files.kind(beside) and beside
    or source.fail({ file = file }, "it refers to the file %s, which is missing%s",
      source.quote(reference), files.suggest(beside))
end

local add_child

---The one child that a node can stand for by itself: a product's only solid, or a file's product.
local function sole_child(shape, is_file)
  local child = #shape.children == 1 and not shape.mesh and shape.children[1]
  return child and (is_file or not child.shape.is_product)
    and numbers.pack(child.place) == UNMOVED and child.shape
end

---Gives a node the mesh and the children of a shape.
local function fill(reading, node, shape, file, is_file)
  node.color = shape.color or node.color
  local sole = sole_child(shape, is_file)
  if sole then
    return fill(reading, node, sole, file)
  elseif shape.external_file and not shape.mesh and #shape.children == 0 then
    local other = locate(file, shape.external_file)
    local whole = read_file(reading, other)
    if reading.open[whole] then
      source.fail({ file = file }, "it refers to %s, which contains it", path.shown(other))
    end
    reading.open[whole] = true
    fill(reading, node, whole, other, true)
    reading.open[whole] = nil
  end
  node.shape = shape.mesh and { mesh = shape.mesh } or node.shape
  for _, child in ipairs(shape.children) do
    add_child(reading, node, child, file)
  end
end

function add_child(reading, parent, child, file)
  local plan, shape, place = reading.plan, child.shape, child.place
  local name = shape.name ~= "" and shape.name ~= "NONE" and shape.name or parent and parent.name
  local node = plan:add_node(name, parent, { file = file })
  plan:add_operation("move", { table.unpack(place, 1, 3) })
  plan:add_operation("turn", { table.unpack(place, 4, 7) })
  plan:add_operation("scale", { place[8], place[8], place[8] })
  node.color = parent and parent.color
  fill(reading, node, shape, file)
end

---@param plan graze.Blueprint
return function(plan)
  local x, y, z = table.unpack(plan.options.scale or { 1, 1, 1 })
  local reading = { plan = plan, files = {}, found = {}, open = {},
    deflection = (plan.options.deflection or 0) / math.max(math.abs(x), math.abs(y), math.abs(z)) }
  local whole = read_file(reading, plan.file)
  reading.open[whole] = true
  if whole.mesh then
    fill(reading, plan:add_node(), whole, plan.file)
  else
    for _, child in ipairs(whole.children) do
      add_child(reading, nil, child, plan.file)
    end
  end
  recent = reading.found
end

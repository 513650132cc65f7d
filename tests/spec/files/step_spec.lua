local graze = require "graze"
local models = require "support.models"
local shapes = require "support.shapes"
local shell = require "support.shell"
local step = require "support.step"

local assert_bounds, assert_refused = models.assert_bounds, models.assert_refused

local function import(file, options, beside)
  return models.import("a.step", type(file) == "table" and file:text() or file, options, beside)
end

local function names_of(model)
  local names = {}
  for i, part in ipairs(model.parts) do
    names[i] = part.name:sub(3)
  end
  return table.concat(names, " ")
end

local function block(unit, name)
  local file = step.file(unit)
  file:product(name or "block", file:box({ 0, 0, 0 }, { 1, 2, 3 }))
  return file
end

-- A plate, and two brackets of a block and a pin each. The second is turned a quarter about Z.
local function machine()
  local file = step.file()
  local whole, bracket = file:product("machine"), file:product("bracket")
  file:place(whole, file:product("plate", file:box({ 0, 0, -10 }, { 500, 500, 0 })), { 0, 0, 0 })
  file:place(bracket, file:product("block",
    file:paint(file:box({ 0, 0, 0 }, { 10, 20, 30 }), 1, 0.5, 0)), { 0, 0, 0 })
  file:place(bracket, file:product("pin", file:cylinder(2, 40)), { 10, 10, 15 }, { 1, 0, 0 },
    { 0, 1, 0 })
  file:place(whole, bracket, { 100, 0, 0 })
  file:place(whole, bracket, { 300, 100, 0 }, nil, { 0, 1, 0 })
  return file
end

local function volume_of(mesh)
  local v, corners, sum = mesh:vertices(), mesh:triangles(), 0
  for i = 1, #corners, 3 do
    local a, b, c = 3 * corners[i] - 2, 3 * corners[i + 1] - 2, 3 * corners[i + 2] - 2
    for k = 0, 2 do
      local p, q = (k + 1) % 3, (k + 2) % 3
      sum = sum + v[a + k] * (v[b + p] * v[c + q] - v[b + q] * v[c + p])
    end
  end
  return sum / 6
end

describe("a STEP file #unsanitized", function()
  it("gives an assembly's names, places and colours, and one mesh to each part", function()
    local model = import(machine(), { scale = 1000 })
    local parts = model.parts
    assert.equal("machine plate bracket block pin bracket_2 block_2 pin_2", names_of(model))
    assert.equal(parts.bracket_2, parts.pin_2.parent)
    assert_bounds({ 100, 0, 0 }, { 110, 20, 30 }, parts.block, 1e-9)
    assert_bounds({ 280, 100, 0 }, { 300, 110, 30 }, parts.block_2, 1e-9)
    assert_bounds({ 288, 110, 13 }, { 292, 150, 17 }, parts.pin_2, 0.005)
    assert.equal(parts.pin.mesh, parts.pin_2.mesh)
    assert.is_true(parts.pin.mesh.closed)
    shapes.assert_near({ 1, 0.5, 0, 1 }, parts.block_2.color, 1e-6)
    assert.same({ 0, 0, 1, 1 }, import(machine(), { color = { 0, 0, 1 } }).parts.block.color)
  end)

  it("lets a subassembly be selected", function()
    local model, world = import(machine())
    assert.same({ model.parts.bracket_2, model.parts.block_2, model.parts.pin_2 },
      world:bodies("under:m/bracket_2"))
    world:ignore("under:m/bracket", model)
    local names = {}
    for i, contact in ipairs(world:contacts()) do
      names[i] = contact.a.name .. " " .. contact.b.name
    end
    assert.same({ "m/plate m/block_2", "m/block_2 m/pin_2" }, names)
  end)

  it("becomes metres from any unit", function()
    for unit, metres in pairs { mm = 0.001, cm = 0.01, m = 1, inch = 0.0254 } do
      local mesh = import(block(unit)).parts.block.mesh
      assert_bounds({ 0, 0, 0 }, { metres, 2 * metres, 3 * metres }, mesh, 1e-15)
      assert.same({ 12, 0 }, { mesh.triangle_count, mesh.deflection })
      assert.near(6, volume_of(mesh) / metres ^ 3, 1e-9)
    end
  end)

  it("gives each solid of a product a body, and keeps a sheet", function()
    local file = step.file()
    local sheet = file:add("SHELL_BASED_SURFACE_MODEL('',(%s))",
      file:add("OPEN_SHELL('',(%s))", file:box_faces({ 0, 0, 0 }, { 9, 9, 9 })[6]))
    file:product("Gr\\X2\\00FC\\X0\\n", file:box({ 0, 0, 0 }, { 2, 2, 2 }, "left"),
      file:box({ 1, 1, 1 }, { 3, 3, 3 }), sheet)
    local model, world = import(file)
    assert.equal("Grün left Grün_2", names_of(model))
    assert.equal(2, model.parts[1].mesh.triangle_count)
    assert.equal(1, #world:contacts())
  end)

  it("keeps every triangle within the mesh's deflection of the surface", function()
    local function length(x, y, z) return math.sqrt(x * x + y * y + z * z) end
    for _, case in ipairs {
      { "closed_surface", { { 0, 0, 10 }, "SPHERICAL_SURFACE", 10 },
        function(x, y, z) return length(x, y, z) - 10 end },
      { "closed_surface", { { 13, 0, 0 }, "TOROIDAL_SURFACE", 10, 3 },
        function(x, y, z) return length(length(x, y, 0) - 10, z, 0) - 3 end },
      { "cylinder", { 10, 30 },
        function(x, y, z) return math.max(length(x, y, 0) - 10, math.abs(z - 15) - 15) end },
    } do
      local file = step.file()
      file:product("round", file[case[1]](file, table.unpack(case[2])))
      for _, asked in ipairs { 0.3, 0.02 } do
        local mesh = import(file, { scale = 1000, deflection = asked }).parts.round.mesh
        local v, corners, worst = mesh:vertices(), mesh:triangles(), 0
        for i = 1, #corners, 3 do
          for _ = 1, 6 do
            local s, t, point = math.random(), math.random(), {}
            for k = 1, 3 do
              local a, b, c = v[3 * corners[i] - 3 + k], v[3 * corners[i + 1] - 3 + k],
                v[3 * corners[i + 2] - 3 + k]
              point[k] = a + s * (b - a + t * (c - b))
            end
            worst = math.max(worst, math.abs(case[3](table.unpack(point))))
          end
        end
        assert.is_true(mesh.closed and volume_of(mesh) > 0)
        assert.near(asked, mesh.deflection, 1e-12)
        assert.is_true(worst <= asked and worst > asked / 10, worst .. " of " .. asked)
      end
    end
  end)

  it("has a deflection of 1e-4 of each solid's size, also as one mesh or a URDF's", function()
    local file = step.file()
    file:product("pin", file:cylinder(2, 7))
    local folder <close> = shell.folder { ["pin.STP"] = file:text(),
      ["r.urdf"] = models.robot(models.link("a", '<mesh filename="pin.STP" scale="1 1 2"/>')) }
    assert.near(9e-7, graze.mesh.load(folder:file("pin.STP")).deflection, 1e-12)
    assert.near(1e-5, graze.mesh.load(folder:file("pin.STP"), { deflection = 1e-5 }).deflection,
      1e-12)
    assert.near(18e-7, graze.world():import(folder:file("r.urdf")).parts.a.mesh.deflection, 1e-12)
    assert_refused('in the part "pin", deflection is under the limit', import, file,
      { deflection = 1e-12 })
    assert_refused("deflection belongs with STEP", models.import, "a.gltf", models.gltf():text(),
      { deflection = 1 })
  end)

  describe("that refers to others", function()
    local function assembly(name, reference)
      local file = step.file()
      local whole, part = file:product(name), file:external(name .. "_part", reference)
      file:place(whole, part, { 100, 0, 0 })
      file:place(whole, part, { 0, 200, 0 })
      return file:text()
    end

    it("reads them in their own units, and logs them", function()
      local model, world = import(assembly("top", "parts/sub.stp"), nil, {
        ["parts/sub.stp"] = assembly("sub", "C:\\\\cad\\\\block.stp"),
        ["parts/block.stp"] = block("inch"):text() })
      assert.equal("top top_part sub_part sub_part_2 top_part_2 sub_part_3 sub_part_4",
        names_of(model))
      assert_bounds({ 0, 0.4, 0 }, { 0.0254, 0.4508, 0.0762 }, model.parts.sub_part_4, 1e-12)
      assert.equal(model.parts.sub_part.mesh, model.parts.sub_part_4.mesh)
      assert.matches('"block.stp":', world.log:lines()[1], 1, true)
    end)

    it("is refused if one is missing, cut off, or contains it", function()
      local top = assembly("top", "b.stp")
      assert_refused('a.step: it refers to the file "b.stp", which is missing', import, top)
      assert_refused("b.stp:3: the file is cut off", import, top, nil,
        { ["b.stp"] = top:sub(1, 30) })
      assert_refused("a.step, which contains it", import, top, nil,
        { ["b.stp"] = assembly("b", "a.step") })
    end)
  end)

  it("gives the same triangles whichever sine and cosine the CPU would get", function()
    local file = step.file()
    file:product("ring", file:closed_surface({ 13, 0, 0 }, "TOROIDAL_SURFACE", 10, 3))
    local folder <close> = shell.folder { ["a.stp"] = file:text(),
      ["hash.lua"] = 'print(require "graze".mesh.load("a.stp", { deflection = 2e-5 }).hash)' }
    local hash = folder:run("graze lua hash.lua").out
    assert.matches("^mesh:", hash)
    assert.equal(hash, folder:run("GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA graze lua hash.lua").out)
  end)

  it("is refused when it is not whole", function()
    local text = machine():text()
    for message, spoiled in pairs {
      ["a.step: this is not STEP"] = "solid a\n",
      ["the file is cut off"] = text:sub(1, #text // 2),
      ["a.step:9: malformed STEP"] = text:gsub("#2 = ", "#2 = = ", 1),
      ["this shape has no length unit"] = text:gsub("CONTEXT%(%(#1,", "CONTEXT(("),
      ["can't read all of it"] = text:gsub("CYLINDRICAL_SURFACE", "FUTURE_SURFACE"),
      ["OpenCASCADE can't read all"] = text:gsub("MANIFOLD_SOLID_BREP", "TESSELLATED_SOLID", 1),
    } do
      assert_refused(message, import, spoiled)
    end
  end)

  it("with one entity lost or spoiled is the same, or refused by name", function()
    local function outline(text)
      local facts = {}
      for _, part in ipairs(import(text, { deflection = 1e-4 }).parts) do
        local low, high = (part.mesh and part or graze.mesh.box(1, 1, 1)):bounds()
        facts[#facts + 1] = part.mesh and ("%.3f "):rep(7):format(low[1] + 1, low[2] + 1,
          low[3] + 1, high[1] + 1, high[2] + 1, high[3] + 1, volume_of(part.mesh) * 1e4) or nil
      end
      table.sort(facts)
      return facts
    end
    local seed = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1
    math.randomseed(seed)
    local whole = outline(machine())
    for n = 1, 12 do
      local file = machine()
      local i = math.random(#file)
      local was = file[i]
      file[i] = ({ "", was:gsub("([%u_]+)%(", "%1X(", 1), was:gsub("(= .-)#%d+", "%1$", 1),
        (was:gsub("(= .-)#%d+", "%1#2", 1)) })[n % 4 + 1]
      local read, result = pcall(outline, file)
      local what = ("seed %d: %s became %s"):format(seed, was, file[i])
      if read then
        assert.same(whole, result, what)
      else
        assert.is_truthy(result:find("a.step", 1, true), what)
      end
    end
  end)
end)

describe("the STEP assembly AS1 #unsanitized", function()
  local data = os.getenv("GRAZE_TEST_DATA")
  if not data then
    return pending("needs GRAZE_TEST_DATA")
  end

  it("is 18 closed solids of 5 meshes", function()
    local world = graze.world { duration = 0.1 }
    local model = world:import(data .. "/assemblies/as1-oc-214.stp", { name = "as1" })
    local solid_count, mesh_count, seen = 0, 0, {}
    for _, part in ipairs(model.parts) do
      if part.mesh then
        assert.is_true(part.mesh.closed, part.name)
        solid_count, mesh_count = solid_count + 1, mesh_count + (seen[part.mesh] and 0 or 1)
        seen[part.mesh] = true
      end
    end
    assert.same({ 18, 5 }, { solid_count, mesh_count })
    assert_bounds({ 0, 0, 0 }, { 0.18, 0.15, 0.02 }, model.parts.plate, 1e-9)
    -- The volume that the file states for the plate, in mm³.
    assert.near(530575, volume_of(model.parts.plate.mesh) * 1e9, 100)
  end)

  it("has no clash under an allowance of no depth, until a bolt is 0.1 mm out of place", function()
    local function entries(options, shift)
      local world = graze.world { duration = 0.05 }
      local model = world:import(data .. "/assemblies/as1-oc-214.stp", options)
      local position, rotation = model.parts.bolt:pose()
      model.parts.bolt:set_pose({ position[1] + shift, position[2], position[3] }, rotation)
      assert.is_true(#world:contacts() > 20)
      world:allow(model, model)
      return #world:run():find { type = "enter" }
    end
    assert.equal(0, entries({}, 0))
    assert.equal(0, entries({ deflection = 2e-4, rotation = graze.euler(10, 20, 30) }, 0))
    assert.is_true(entries({}, 1e-4) > 0)
  end)
end)

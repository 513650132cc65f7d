local files = require "graze.util.files"
local graze = require "graze"
local models = require "support.models"
local shell = require "support.shell"

local assert_bounds, assert_refused = models.assert_bounds, models.assert_refused

local function import(gltf)
  return models.import("a.gltf", gltf:text(), { up = "z" })
end

local function area_of(mesh)
  local v, corners, sum = mesh:vertices(), mesh:triangles(), 0
  for i = 1, #corners, 3 do
    local a, b, c, square = 3 * corners[i] - 2, 3 * corners[i + 1] - 2, 3 * corners[i + 2] - 2, 0
    for p = 0, 2 do
      local q = (p + 1) % 3
      square = square + ((v[b + p] - v[a + p]) * (v[c + q] - v[a + q])
        - (v[b + q] - v[a + q]) * (v[c + p] - v[a + p])) ^ 2
    end
    sum = sum + math.sqrt(square) / 2
  end
  return sum
end

describe("glTF's GPU instances", function()
  it("are each a body, and share a mesh", function()
    local world = graze.world()
    local parts = world:import(models.fixture("row.gltf")).parts
    world:spawn { mesh = graze.mesh.box(0.2, 0.2, 0.2), position = { 6.5, 0, 0 } }
    assert.same({ 4, 1 }, { #parts, #world:contacts() })
    assert.equal(parts.bolt_3, world:contacts()[1].a)
    assert.is_nil(parts.bolt.mesh)
    assert.equal(parts.bolt_1.mesh, parts.bolt_3.mesh)
  end)

  it("are scaled, turned and moved, and then follow their node", function()
    local gltf = models.gltf()
    local turns, accessor = gltf:accessor("VEC4", { 0, 0, 0, 127, 0, 0, 90, 90 }, "b")
    accessor.normalized = true
    gltf.fields.nodes[1] = { name = "n", mesh = 0, scale = { 1, 1, 2 }, extensions = {
      EXT_mesh_gpu_instancing = { attributes = { ROTATION = turns,
        TRANSLATION = gltf:accessor("VEC3", { 0, 0, 0, 5, 0, 1 }),
        SCALE = gltf:accessor("VEC3", { 1, 1, 1, 3, 1, 1 }) } } } }
    gltf:clip("rise", { 0, "translation", { 0, 1 }, { 0, 0, 0, 0, 0, 10 } })
    local model, world = import(gltf)
    model:play("rise")
    world:run { to = 1 }
    assert_bounds({ 4, 0, 12 }, { 5, 3, 12 }, model.parts.n_2, 1e-12)
  end)
end)

describe("glTF with Draco", function()
  -- Each is a tetrahedron. Its attributes 1 and 2 give its corner at y = 2 to joint 1 by 80%.
  for _, method in ipairs { "sequential", "edgebreaker" } do
    local data = files.read(models.fixture(method .. ".drc"))

    it("reads a skinned mesh of the " .. method .. " method", function()
      local gltf = models.draco(data)
      local fields, primitive = gltf.fields, gltf.fields.meshes[1].primitives[1]
      for id, name in ipairs { "JOINTS_0", "WEIGHTS_0" } do
        fields.accessors[id + 1] = { type = "VEC4", componentType = 5121, normalized = id == 2 }
        primitive.attributes[name] = id
        primitive.extensions.KHR_draco_mesh_compression.attributes[name] = id
      end
      fields.nodes = { { mesh = 0, skin = 0 }, {}, { translation = { 0, 10, 0 } } }
      fields.skins = { { joints = { 1, 2 } } }
      local part = import(gltf).parts[1]
      assert.is_true(part.mesh.closed)
      assert_bounds({ 0, 0, 0 }, { 1, 10, 3 }, part, 1e-12)
    end)

    it("refuses every cut of the " .. method .. " data", function()
      for length = 1, #data - 1, 3 do
        assert_refused("a.gltf: meshes[0].primitives[0].extensions.KHR_draco", import,
          models.draco(data:sub(1, length)))
      end
    end)
  end

  it("gives the engine of assimp-testmodels as its plain copy does #unsanitized", function()
    local folder = "/usr/share/assimp/models/glTF2/"
    if not files.kind(folder) then
      return pending("needs assimp-testmodels")
    end
    local plain = graze.world():import(folder .. "2CylinderEngine-glTF-Binary/2CylinderEngine.glb")
    local packed = graze.world():import(folder .. "draco/2CylinderEngine.gltf")
    assert.equal(#plain.parts, #packed.parts)
    for i, part in ipairs(plain.parts) do
      local other = packed.parts[i]
      assert.equal(part.name, other.name)
      if part.mesh then
        local low, high = part:bounds()
        -- The engine is 743 long. The encoder rounds, and drops triangles that have no area.
        assert_bounds(low, high, other, 0.25)
        assert.near(1, area_of(other.mesh) / area_of(part.mesh), 0.005)
      end
    end
  end)
end)

describe("glTF with meshopt, as gltfpack writes it", function()
  local character = shell.source .. "/scenes/assets/character.glb"

  local function pack(flags)
    local folder <close> = shell.folder()
    local result = folder:run(("gltfpack -i %s -o a.glb %s"):format(shell.quote(character), flags))
    assert.equal(0, result.status, result.err)
    return folder:read("a.glb")
  end

  local function waving(bytes)
    local model, world = models.import("a.glb", bytes)
    model:play("wave")
    world:run { to = 0.75 }
    for _, part in ipairs(model.parts) do
      if part.mesh then
        return part
      end
    end
  end

  it("moves as the plain file does", function()
    local plain = waving(files.read(character))
    local low, high = plain:bounds()
    for _, flags in ipairs { "-c -noq", "-cc", "-cc -vpn" } do
      local packed = waving(pack(flags))
      assert.equal(plain.mesh.triangle_count, packed.mesh.triangle_count)
      assert_bounds(low, high, packed, 0.005)
    end
  end)

  it("is refused when its data doesn't fit its description", function()
    local bytes = pack("-cc")
    for message, spoiled in pairs {
      ["its data is malformed"] = bytes:gsub('"mode":"TRIANGLES"', '"mode":"INDICES"  '),
      ["don't go together"] = bytes:gsub('"mode":"ATTRIBUTES"', '"mode":"TRIANGLES" '),
      ["can't evaluate \"OCTAGONAL!\""] = bytes:gsub("QUATERNION", "OCTAGONAL!"),
    } do
      assert_refused(message, models.import, "a.glb", spoiled)
    end
  end)
end)

local archive = require "support.archive"
local files = require "graze.util.files"
local graze = require "graze"
local models = require "support.models"

local assert_bounds, assert_refused = models.assert_bounds, models.assert_refused

-- In centimetres: a pair of wedges 1 m up, one of them turned, and a wedge that is mirrored.
local PAIR = files.read("tests/fuzz/seeds/threemf/pair.model")

local function changed(old, new)
  local start, stop = assert(PAIR:find(old or "", 1, true))
  return PAIR:sub(1, start - 1) .. (new or "") .. PAIR:sub(stop + 1)
end

local function import(old, new, ...)
  return (models.import("a.3mf", archive.threemf(changed(old, new), ...)))
end

describe("a 3MF file", function()
  it("gives its build's items and their components, placed, named and coloured", function()
    local parts = import().parts
    assert.equal(4, #parts)
    assert.equal(parts.pair, parts.wedge_2.parent)
    assert_bounds({ 0, 0, 1 }, { 0.01, 0.02, 1.03 }, parts.wedge, 1e-15)
    assert_bounds({ 0.08, 0, 1 }, { 0.1, 0.01, 1.03 }, parts.wedge_2, 1e-15)
    assert_bounds({ -0.02, 0, 0 }, { 0, 0.02, 0.03 }, parts.wedge_3, 1e-15)
    assert.equal(parts.wedge.mesh, parts.wedge_2.mesh)
    assert.is_true(parts.wedge_3:contains { -0.001, 0.001, 0.001 })
    assert.same({ 1, 0, 0, 1 }, parts.wedge.color)
  end)

  it("becomes metres from any unit, which is millimetres unless stated", function()
    for unit, metres in pairs { micron = 1e-6, millimeter = 1e-3, inch = 0.0254, foot = 0.3048,
      meter = 1 } do
      assert.near(100 * metres, import("centimeter", unit).parts.pair:world_pose()[3], 1e-12)
    end
    assert.near(0.1, import('unit="centimeter"').parts.pair:world_pose()[3], 1e-12)
  end)

  it("gives one mesh however its vertices are written", function()
    local first, hash = '<vertex x="0" y="0" z="0"/>', import().parts.wedge.mesh.hash
    for _, written in ipairs { "<vertex\r\n z='0' y='0.0' other='>' x='0e0' />",
      '<vertex x = "&#48;" y="0" z="0"></vertex>', first .. "<!-- " .. first .. " -->",
      "<![CDATA[" .. first .. "]]><?skip " .. first .. "?>" .. first } do
      assert.equal(hash, import(first, written).parts.wedge.mesh.hash, written)
    end
    assert_refused(":8: malformed XML: duplicate attribute", import, 'y="0"', 'y="0" y="1"')
  end)

  it("takes objects from its other model files, as slicers write them", function()
    local parts = import('<component objectid="2"/>',
      '<component objectid="2" p:path="/3D/Objects/a%20b.model"/>',
      "3D/objects/a b.model", changed("centimeter", "meter")).parts
    assert_bounds({ 0, 0, 1 }, { 1, 2, 4 }, parts.wedge, 1e-12)
    assert.equal(1, #import('name="pair"', 'type="other"').parts)
  end)

  it("is refused by name and line when it is malformed, or can't be evaluated", function()
    for message, change in pairs {
      ['a.3mf/3D/model.model:8: expected a number in x, but found "one"'] = { ' x="1', ' x="one' },
      [":9: <vertex> has no y"] = { ' y="2"' },
      [":6: a face uses vertex 4, but there are 4"] = { 'v3="3"', 'v3="4"' },
      [':2: there is no unit "mm"'] = { "centimeter", "mm" },
      [":17: there is no object 1"] = { 'objectid="2"', 'objectid="1"' },
      [":17: the object 3 contains itself"] = { 'objectid="2"', 'objectid="3"' },
      [":16: the id 2 is also on line 6"] = { 'id="3"', 'id="2"' },
      [":18: transform must be 12 numbers"] = { " 10 0 0" },
      ['the archive has no "b.model"'] = { 'objectid="2"', 'objectid="2" p:path="/b.model"' },
      ["it needs the extension"] = { "production/2015/06", "booleanoperations/2023/07" },
      ["can't evaluate a beam lattice"] = { "</mesh>", "<b:beamlattice/></mesh>" },
      ["cut off within <model>"] = { "</model>" },
    } do
      assert_refused(message, import, table.unpack(change))
    end
    local whole = archive.threemf(PAIR)
    assert_refused("a.3mf: the file is cut off", models.import, "a.3mf", whole:sub(1, -30))
    assert_refused("model.model: CRC error", models.import, "a.3mf", (whole:gsub('"1"', '"7"', 1)))
    assert_refused('has no "_rels/.rels"', models.import, "a.3mf", archive.zip { "a", "b" })
  end)

  it("of the 3MF Consortium's gears has 17 closed parts, in metres", function()
    local data = os.getenv("GRAZE_TEST_DATA")
    if not data then
      return pending("needs GRAZE_TEST_DATA")
    end
    local parts = graze.world():import(data .. "/assemblies/cube_gears.3mf").parts
    assert.equal(17, #parts)
    for _, part in ipairs(parts) do
      assert.is_true(part.mesh.closed and select(2, part:bounds())[1] < 0.2)
    end
  end)
end)

-- Hostile files, each read by a program of its own with little memory and time.
local archive = require "support.archive"
local files = require "graze.util.files"
local models = require "support.models"
local shell = require "support.shell"
local step = require "support.step"

local RIGGED = files.read("tests/fuzz/seeds/collada/rigged.dae")

local function lines(count, format)
  local list = {}
  for i = 1, count do
    list[i] = format:gsub("@", i):gsub("%+", i + 1)
  end
  return table.concat(list, "\n")
end

local function gltf(spoil)
  local model = models.gltf()
  spoil(model.fields, model)
  return model:text()
end

describe("under a cap on memory and time, #unsanitized", function()
  local function run(name, contents, prepare)
    local folder <close> = shell.folder { [name] = contents,
      ["read.lua"] = [[local graze, file = require "graze", ...
        if file:find("csv$") then graze.motion.csv(file)
        elseif file:find("yaml$") then graze.world():import("arm.urdf"):replay(file)
        else graze.world():import(file) end]],
      ["arm.urdf"] = models.robot(models.link("a"), models.link("b"),
        models.joint("j", "continuous", "a", "b")) }
    local result = folder:run(("%s\nulimit -v 400000; ulimit -t 10; graze lua read.lua %s"):format(
      prepare or "", name))
    assert.is_nil(folder:read("ran"))
    return result
  end

  local function refuses(what, name, message, make, prepare)
    it(what .. " is refused", function()
      local result = run(name, make(), prepare)
      assert.equal(2, result.status, result.err)
      assert.matches(name, result.err, 1, true)
      assert.matches(message, result.err, 1, true)
    end)
  end

  for name, header in pairs {
    ["a.stl"] = (" "):rep(80) .. ("<I4"):pack(4000000000),
    ["a.off"] = "OFF\n3 4000000000 0\n",
    ["a.ply"] = "ply\nformat ascii 1.0\nelement face 4000000000\n",
    ["a.gltf"] = gltf(function(fields) fields.accessors[1].count = 4000000000 end),
    ["a.dae"] = RIGGED:gsub('triangles count="1"', 'triangles count="4000000000"'),
  } do
    refuses("a claim of four billion in " .. name, name, "4000000000", function()
      return header
    end)
  end

  for name, limit in pairs { ["a.obj"] = "8 GB", ["a.glb"] = "1 GB", ["a.csv"] = "1 GB" } do
    refuses("a huge " .. name, name, "larger than the limit of " .. limit, os.date,
      "truncate -s 9G " .. name)
    refuses("a pipe called " .. name, name, "not a regular file", os.date,
      ("rm %s; mkfifo %s"):format(name, name))
  end

  refuses("a sparse accessor of four billion zeros", "a.gltf", "unfolds past the limit", function()
    return gltf(function(fields)
      fields.accessors[1] = { type = "VEC3", componentType = 5126, count = 4000000000, sparse = {} }
    end)
  end)

  refuses("a large mesh, stretched in thousands of ways,", "a.gltf", "unfolds past the limit",
    function()
    return gltf(function(fields, model)
      fields.accessors[1] = { type = "VEC3", componentType = 5126, count = 90000, sparse = {
        count = 1, values = { bufferView = 0 },
        indices = { bufferView = model:accessor("SCALAR", { 0 }, "B"), componentType = 5121 } } }
      for i = 1, 3000 do
        fields.nodes[i] = { mesh = 0, scale = { i, 1, 1 } }
      end
    end)
  end)

  refuses("a chain of 5,000 nodes", "a.gltf", "deeper than the limit of 1000", function()
    return gltf(function(fields)
      for i = 1, 5000 do
        fields.nodes[i] = { mesh = 0, children = { i < 5000 and i or nil } }
      end
    end)
  end)

  refuses("a chain of 5,000 links", "a.urdf", "deeper than the limit of 1000", function()
    return models.robot(lines(5001, '<link name="@"/>'),
      lines(5000, models.joint("@", "fixed", "@", "+")))
  end)

  refuses("JSON nested a million deep", "a.gltf", "256 levels of nesting", function()
    return ("["):rep(1000000)
  end)

  refuses("XML nested a million deep", "a.dae", "deeper than the limit of 2000", function()
    return ("<a>"):rep(1000000)
  end)

  refuses("a tree of instances that doubles 60 times", "a.dae", "limit", function()
    return RIGGED:gsub("<library_nodes>", "%0" .. lines(60,
      '<node id="n@"><instance_node url="#n+"/><instance_node url="#n+"/></node>')
        .. '<node id="n61"/>')
      :gsub("#blade", "#n1")
  end)

  refuses("an XML entity", "a.urdf", "entity declarations are not allowed", function()
    return '<!DOCTYPE robot [<!ENTITY a SYSTEM "read.lua">]><robot>&a;</robot>'
  end)

  refuses("a 3MF that unzips to 100 MB of spaces", "a.3mf", "unpacks past the limit", function()
    return archive.threemf(archive.deflated("head -c 100000000 /dev/zero | tr '\\0' ' '"))
  end)

  refuses("a 3MF that holds more than it claims", "a.3mf", "3D/model.model: ", function()
    local entry = archive.deflated("head -c 20000000 /dev/zero")
    entry.size = 1000
    return archive.threemf(entry)
  end)

  refuses("a 3MF of components that double 60 times", "a.3mf", "limit", function()
    return archive.threemf("<model><resources>" .. lines(60, '<object id="@"><components>'
      .. '<component objectid="+"/><component objectid="+"/></components></object>')
      .. '<object id="61"><components/></object></resources>'
      .. '<build><item objectid="1"/></build></model>')
  end)

  refuses("Draco data that claims a billion triangles", "a.gltf", "unpacks past the limit",
    function()
    local data = files.read(models.fixture("edgebreaker.drc"))
    return models.draco(data:sub(1, 13) .. "\x80\x94\xeb\xdc\x03" .. data:sub(15)):text()
  end)

  refuses("meshopt data that claims a billion vertices", "a.gltf", "unpacks past the limit",
    function()
    return gltf(function(fields)
      fields.extensionsRequired = { "EXT_meshopt_compression" }
      fields.bufferViews[1].extensions = { EXT_meshopt_compression = { buffer = 0, byteLength = 36,
        mode = "ATTRIBUTES", byteStride = 12, count = 1000000000 } }
    end)
  end)

  refuses("a STEP assembly that doubles 60 times", "a.stp", "more parts than the limit", function()
    local file = step.file()
    local part = file:product("box", file:box({ 0, 0, 0 }, { 1, 1, 1 }))
    for _ = 1, 60 do
      local pair = file:product("pair")
      file:place(pair, part, { 0, 0, 0 })
      file:place(pair, part, { 1, 0, 0 })
      part = pair
    end
    return file:text()
  end)

  refuses("a STEP assembly within itself", "a.stp", "contains itself", function()
    local file = step.file()
    local a, b = file:product("a"), file:product("b")
    file:place(a, b, { 0, 0, 0 })
    file:place(b, a, { 0, 0, 0 })
    return file:text()
  end)

  refuses("a row of a million cells", "a.csv", "more columns than the limit", function()
    return "t,x\n0" .. (",1"):rep(1000000)
  end)

  refuses("rows that each name another joint", "a.csv", "more joints than the limit", function()
    local n = 0
    return "%time,field.name0,field.position0\n" .. ("#"):rep(100000):gsub("#", function()
      n = n + 1
      return ("%d,j%d,0\n"):format(n, n)
    end)
  end)

  refuses("a wide header over many short rows", "a.csv", "there is no column for", function()
    return "t,x,more" .. (",note"):rep(20000) .. "\n" .. ("0,1,2\n"):rep(100000)
  end)

  refuses("YAML that is nested a million deep", "a.yaml", "deeper than the limit", function()
    return ("["):rep(1000000)
  end)

  refuses("YAML whose aliases double 60 times", "a.yaml", "no JointTrajectory", function()
    local anchors = { "a0: &a0 [1]" }
    for i = 1, 60 do
      anchors[i + 1] = ("a%d: &a%d [*a%d, *a%d]"):format(i, i, i - 1, i - 1)
    end
    return table.concat(anchors, "\n")
  end)

  refuses("YAML whose aliases make a billion positions", "a.yaml", "than the limit", function()
    local names = {}
    for i = 1, 30000 do
      names[i] = "j" .. i
    end
    return ("joint_names: [%s]\npoints: [&p { positions: [%s] }%s]"):format(table.concat(names,
      ", "),
      ("0, "):rep(#names), (", *p"):rep(#names))
  end)

  it("long runs of one character take linear time", function()
    for _, filler in ipairs { " ", "(", '"', "1", "<!--" } do
      local run_of = filler:rep(100000)
      assert.equal(2, run("a.csv", "t" .. run_of .. "x,y\n1" .. run_of .. "x,1\n").status)
    end
  end)

  it("code in a data file is never run", function()
    local code = "io.open('ran', 'w')"
    for name, contents in pairs {
      ["a.csv"] = "t,x\n0,=" .. code, ["a.gltf"] = "return " .. code,
        ["a.obj"] = "call a.lua\n" .. code,
      ["b.obj"] = "csh touch ran\n",
      ["a.urdf"] = models.robot(models.link("a",
        '<mesh filename="package://`touch ran`/;touch ran"/>')),
      ["b.urdf"] = models.robot(models.link("a", '<sphere radius="${' .. code .. '}"/>')),
    } do
      assert.equal(2, run(name, contents).status)
    end
  end)
end)

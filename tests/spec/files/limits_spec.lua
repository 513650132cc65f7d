-- Hostile files, each read by a program of its own with little memory and time.
local files = require "graze.files"
local models = require "support.models"
local shell = require "support.shell"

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
        if file:find("csv$") then graze.motion.csv(file) else graze.world():import(file) end]] }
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

  refuses("a row of a million cells", "a.csv", "more columns than the limit", function()
    return "t,x\n0" .. (",1"):rep(1000000)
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

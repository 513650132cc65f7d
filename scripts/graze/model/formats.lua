---The formats of meshes and models, by their extensions.
local core = require "graze.core"
local path = require "graze.util.path"

---@class graze.Format
---@field name string
---@field reader string? the module that fills a blueprint; none for a mesh, which C reads
---@field advice string? for one that graze can't read

local formats = {}

local AS_GLTF, AS_STEP = "export it as glTF", "export it as STEP"

---@type table<string, graze.Format>
local MODELS = {
  urdf = { name = "URDF", reader = "graze.model.urdf" },
  xacro = { name = "URDF", reader = "graze.model.urdf" },
  gltf = { name = "glTF", reader = "graze.model.gltf" },
  glb = { name = "glTF", reader = "graze.model.gltf" },
  dae = { name = "Collada", reader = "graze.model.collada" },
  step = { name = "STEP", reader = "graze.model.step" },
  stp = { name = "STEP", reader = "graze.model.step" },
  ["3mf"] = { name = "3MF", reader = "graze.model.threemf" },
  zae = { name = "a zipped Collada archive", advice = "unzip it, and load the .dae file" },
  stpz = { name = "a zipped STEP file", advice = "unzip it, and load the .stp file" },
  fbx = { name = "FBX", advice = AS_GLTF },
  blend = { name = "a Blender file", advice = AS_GLTF },
  iges = { name = "IGES", advice = AS_STEP },
  igs = { name = "IGES", advice = AS_STEP },
  sdf = { name = "SDF", advice = "use the robot's URDF" },
  srdf = { name = "an SRDF by itself", advice = "import the URDF, and give this file as srdf" },
}
local MESHES = { obj = true, stl = true, ply = true, off = true }
local EXTENSIONS = ".obj, .stl, .ply, .off, .gltf, .glb, .dae, .urdf, .step, .stp or .3mf"

---The format of a model file; nil for any other, which is read as a mesh.
---@param file string
---@return graze.Format?
function formats.model(file)
  return MODELS[path.extension(file)]
end

---Whether its name is that of a mesh or a model.
---@param file string
---@return boolean
function formats.knows(file)
  return MESHES[path.extension(file)] or formats.model(file) ~= nil
end

---Reads a file that is not a model. C takes some by their first word, and knows only its own four.
---@param file string
---@param options table? those of graze.mesh.load
---@return graze.Mesh
function formats.read_mesh(file, options)
  if formats.knows(file) then
    return core.mesh.load(file, options)
  end
  local read, result = pcall(core.mesh.load, file, options)
  if not read then
    error((tostring(result):gsub("end in %.obj.-%.off$", "end in " .. EXTENSIONS)), 0)
  end
  return result
end

return formats

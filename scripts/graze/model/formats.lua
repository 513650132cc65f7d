---The formats that hold models, by their extensions. Any other file is read as a mesh.
---@type table<string, { name: string, reader: string?, advice: string? }>
return {
  urdf = { name = "URDF", reader = "graze.model.urdf" },
  xacro = { name = "URDF", reader = "graze.model.urdf" },
  gltf = { name = "glTF", reader = "graze.model.gltf" },
  glb = { name = "glTF", reader = "graze.model.gltf" },
  dae = { name = "Collada", reader = "graze.model.collada" },
  zae = { name = "a zipped Collada archive", advice = "unzip it, and load the .dae file" },
  fbx = { name = "FBX", advice = "export it as glTF" },
  blend = { name = "a Blender file", advice = "export it as glTF" },
  step = { name = "STEP", advice = "export it as STL, OBJ or glTF" },
  stp = { name = "STEP", advice = "export it as STL, OBJ or glTF" },
  sdf = { name = "SDF", advice = "use the robot's URDF" },
  srdf = { name = "an SRDF by itself", advice = "import the URDF, and give this file as srdf" },
}

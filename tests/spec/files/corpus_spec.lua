-- Every mesh and model of Debian's assimp-testmodels and libcgal-demo, against another reading.
local files = require "graze.util.files"
local graze = require "graze"
local shell = require "support.shell"

local ASSIMP = "/usr/share/assimp/models"
local NO_FACES, NO_TRIANGLES, ZIPPED = "no faces", "no triangles", "unzip it"

-- The files that are refused, and some of the words that say why.
local REFUSED = {
  -- Valid, but points, lines, cameras or lights only.
  ["b9.ply"] = NO_FACES, ["points.ply"] = NO_FACES, ["point_cloud.obj"] = NO_FACES,
  ["testline.obj"] = NO_FACES, ["testpoints.obj"] = NO_FACES, ["cameras.dae"] = NO_TRIANGLES,
  ["lights.dae"] = NO_TRIANGLES, ["SceneWithoutNodes.gltf"] = NO_TRIANGLES,
  -- Valid, but compressed.
  ["duck.zae"] = ZIPPED, ["duck_nomanifest.zae"] = ZIPPED, ["human.zae"] = ZIPPED,
  -- Malformed.
  ["prim.off"] = ":24: more follows the 7 faces", ["invalid.off"] = ":7: expected a vertex number",
  ["number_formats.obj"] = "found '3.1+e2'", ["issue623.ply"] = ":14: expected a count",
  ["pond.0.ply"] = "past the coordinate limit", ["BoxWithInfinites.glb"] = "not finite",
  ["Cube.gltf"] = "35 corners", ["IndexOutOfRange.gltf"] = "uses vertex 255",
  ["AllIndicesOutOfRange.gltf"] = "uses vertex 65535", ["MissingBin/BoxTextured.gltf"] = "missing",
  ["RecursiveNodes.gltf"] = "below itself", ["sceneWrongType.gltf"] = "scene must be",
  ["NoScene.gltf"] = "scene must be", ["badArray.gltf"] = "must be a list",
}
for _, mode in ipairs { 0, 1, 2, 3, 7, 8, 9, 10 } do
  REFUSED[("Mesh_PrimitiveMode_%02d.gltf"):format(mode)] = NO_TRIANGLES
end

-- Triangles and bounds of the files that assimp can't read, from what the files themselves declare.
local CUBE = { 12, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5 }
local DECLARED = {
  ["cube_UTF16LE.dae"] = CUBE, ["box_UTF16BE.obj"] = CUBE, ["badExtension.gltf"] = CUBE,
  ["badNumber.gltf"] = CUBE, ["badObject.gltf"] = CUBE, ["badString.gltf"] = CUBE,
  ["badUint.gltf"] = CUBE, ["library_animation_clips.dae"] = { 52 },
  ["texcoord_crash.gltf"] = { 10 },
}

local function entry(map, file)
  return map[file:match("[^/]*$")] or map[file:match("[^/]*/[^/]*$")]
end

-- assimp drops some faces of OFF files, so awk counts those, and bounds the vertices they use.
local COUNT_OFF = [[{ sub(/#.*/, ""); sub(/^[A-Z]*OFF/, ""); sub(/\r/, "") } NF == 0 { next }
  !counted { vertices = $1; faces = $2; counted = 1; next }
  ++row <= vertices { for (i = 1; i <= 3; i++) point[row - 1, i] = $i + 0; next }
  row <= vertices + faces && $1 > 2 { triangles += $1 - 2
    for (corner = 2; corner <= $1 + 1; corner++) for (i = 1; i <= 3; i++) {
      x = point[$corner + 0, i]
      if (!(i in low) || x < low[i]) low[i] = x
      if (!(i in high) || x > high[i]) high[i] = x } }
  END { print triangles, low[1], low[2], low[3], high[1], high[2], high[3] }]]

local function reference(file)
  local command = file:find("%.off$") and "LC_ALL=C awk " .. shell.quote(COUNT_OFF)
    or "assimp_summary"
  local numbers = {}
  for word in shell.run(command .. " " .. shell.quote(file)).out:gmatch("%S+") do
    numbers[#numbers + 1] = tonumber(word)
  end
  return numbers
end

local function check_file(file)
  local loaded, mesh = pcall(graze.mesh.load, file)
  if entry(REFUSED, file) then
    assert.is_false(loaded, file)
    return assert.matches(entry(REFUSED, file), mesh, 1, true)
  end
  assert.is_true(loaded, mesh)
  local expected, low, high = entry(DECLARED, file) or reference(file), mesh:bounds()
  local bounds, size = { low[1], low[2], low[3], table.unpack(high) }, 0
  assert.equal(expected[1], mesh.triangle_count, file)
  for i = 1, 6 do
    size = math.max(size, math.abs(bounds[i]))
  end
  for i = 2, #expected do
    assert.near(expected[i], bounds[i - 1], 1e-5 * size, file)
  end
  if file:lower():find("%.dae$") or file:find("%.gl%a+$") then
    local world <close> = graze.world { rate = 3, continuous = false, detail = "any" }
    local model = world:import(file)
    for _, clip in ipairs(model.clips) do
      model:play(clip)
      world:run { to = world.time + 1 }
    end
  end
end

local function check_folders(least, ...)
  local found = shell.run("find " .. table.concat({ ... }, " ")
    .. [[ -type f | grep -iE '\.(obj|stl|ply|off|gltf|glb|dae|zae|3mf)$']]).out
  assert.is_true(select(2, found:gsub("\n", "")) >= least)
  for file in found:gmatch("[^\n]+") do
    check_file(file)
  end
end

describe("the triangle count and bounds are right for #unsanitized", function()
  local has_reference = files.kind(shell.build .. "/assimp_summary")
  local cgal = os.getenv("GRAZE_MESHES")

  for folder, least in pairs { OBJ = 15, STL = 5, PLY = 5, OFF = 2, Collada = 20, glTF2 = 40 } do
    (has_reference and files.kind(ASSIMP) and it or pending)("assimp's " .. folder .. " files",
      function()
      check_folders(least, ASSIMP .. "/" .. folder)
    end)
  end

  (has_reference and cgal and it or pending)("CGAL's meshes", function()
    check_folders(130, shell.quote(cgal))
  end)
end)

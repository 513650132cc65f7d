---Baked deformation: a mesh file for each frame, or a PC2 point cache.
local check = require "graze.util.check"
local blueprint = require "graze.model.blueprint"
local files = require "graze.util.files"
local model = require "graze.model"
local path = require "graze.util.path"
local rig = require "graze.rig"
local scenario = require "graze.scenario"
local source = require "graze.scenario.source"

local frames = {}

local OPTIONS = { fps = check.positive, loop = check.boolean, optional = check.boolean,
  scale = model.check_scale, up = check.one_of { "x", "y", "z" } }
---Of all the frames together. Each takes 24 bytes, and as much again while it is read.
local MOST_POSITIONS = 50000000
local PC2_HEADER, PC2_POINT_BYTES = "<c12i4i4ffi4", 12

local function check_size(place, vertex_count, frame_count)
  if vertex_count * frame_count > MOST_POSITIONS then
    source.fail(place, "%d frames of %d vertices are more than the limit of %d positions",
      frame_count, vertex_count, MOST_POSITIONS)
  end
end

---The name before the number, the number's least width or nil for any, and the rest.
local function split_pattern(name)
  for _, mark in ipairs { "%%%d*d", "#+", "%*" } do
    local first, last = name:find(mark)
    if first then
      local width = mark == "#+" and last - first + 1 or mark ~= "%*"
        and (tonumber(name:sub(first + 1, last - 1)) or 1)
      return name:sub(1, first - 1), width and math.min(width, 20) or nil, name:sub(last + 1)
    end
  end
end

local function numbered(number, width)
  return (number < 0 and "-" or "") .. ("%0" .. width .. "d"):format(math.abs(number))
end

---The files that a pattern names, in the order of their numbers.
local function matching_files(pattern)
  local folder, before, width, after = path.folder(pattern), split_pattern(path.base(pattern))
  if not before then
    source.fail({ file = pattern }, "mark the frame's number in the name, as in %s, or give a .pc2",
      "cloth_####.obj, cloth_%04d.obj or cloth_*.obj")
  end
  local found = {}
  for _, name in ipairs(files.list(folder) or {}) do
    local digits = name:sub(1, #before) == before and name:sub(#name - #after + 1) == after
      and name:sub(#before + 1, #name - #after):match("^%-?%d+$")
    local number = digits and #digits < 16 and tonumber(digits)
    if number and (not width or digits == numbered(number, width)) then
      found[#found + 1] = { number = number, width = #digits:match("%d+"),
        file = path.join(folder, name) }
    end
  end
  table.sort(found, function(a, b)
    return a.number < b.number or a.number == b.number and a.width < b.width
  end)
  return found
end

local function has_files(pattern)
  return matching_files(pattern)[1]
end

---The frames' files, which must leave no gap.
local function list_files(pattern)
  local found, before, _, after = matching_files(pattern), split_pattern(path.base(pattern))
  if #found < 2 then
    source.fail({ file = pattern }, "only one file has such a name")
  end
  for i = 2, #found do
    local last = found[i - 1]
    if found[i].number == last.number then
      source.fail(found[i], "%s has the same number", path.base(last.file))
    elseif found[i].number > last.number + 1 then
      local missing = before .. numbered(last.number + 1, last.width) .. after
      source.fail({ file = path.join(path.folder(pattern), missing) },
        "this frame is missing: %s follows %s", path.base(found[i].file), path.base(last.file))
    end
  end
  return found
end

local function read_meshes(pattern, options)
  local list, positions, first = list_files(pattern), {}, nil
  for i, frame in ipairs(list) do
    local mesh = model.load_part(frame.file, { scale = options.scale, up = options.up })
    first = first or mesh
    check_size({ file = pattern }, first.vertex_count, #list)
    if mesh.vertex_count ~= first.vertex_count then
      source.fail(frame, "it has %d vertices, but %s has %d", mesh.vertex_count,
        path.base(list[1].file), first.vertex_count)
    elseif not rig.same_faces(first, mesh) then
      source.fail(frame, "its triangles are not those of %s: export the frames with their vertices "
        .. "in one order, and without cutting polygons", path.base(list[1].file))
    end
    positions[i] = mesh:vertices { packed = true }
  end
  return positions
end

---Turns and scales positions as graze.mesh.load would, and checks that they are finite.
local function orient(place, positions, options)
  local mesh = source.ok(place, rig.mesh(positions, { { corners = ("ddd"):pack(0, 0, 0) } }))
  local turn = blueprint.UP_TURNS[options.up]
  if turn then
    mesh = source.ok(place, rig.unite { { mesh = mesh, pose = { rotation = turn } } })
  end
  if options.scale then
    mesh = source.ok(place, rig.unite { { mesh = mesh, scale = options.scale } })
  end
  ---@cast mesh graze.Mesh
  return mesh:vertices { packed = true }
end

---@return string[] positions
---@return number spacing how many of the scene's frames lie between two samples
local function read_cache(file, options)
  local place, bytes = { file = file }, source.bytes(file)
  if #bytes < PC2_HEADER:packsize() or not bytes:find("^POINTCACHE2") then
    source.fail(place, "the file is cut off, or not PC2: it has no POINTCACHE2 header")
  end
  local _, version, count, _, spacing, sample_count, start = PC2_HEADER:unpack(bytes)
  if version ~= 1 or count < 1 or sample_count < 2 or not (spacing > 0 and spacing < math.huge) then
    source.fail(place, "its header has version %d, %d points, and %d samples %g frames apart: it "
      .. "must be version 1, with two samples or more", version, count, sample_count, spacing)
  end
  local size, held = PC2_POINT_BYTES * count, #bytes - start + 1
  if held // size ~= sample_count or held % size ~= 0 then
    source.fail(place, "%s: its header counts %d samples, but it holds %.6g",
      held // size < sample_count and "the file is cut off" or "more follows its samples",
      sample_count, held / size)
  end
  check_size(place, count, sample_count)
  local positions = {}
  for i = 1, sample_count do
    positions[i] = orient(place, rig.decode(bytes,
      { type = "f4", offset = start - 1 + (i - 1) * size, width = 3, count = count }), options)
  end
  -- A float can't hold a spacing such as 0.1.
  return positions, tonumber(("%.7g"):format(spacing)) --[[@as number]]
end

---@param pattern string
---@param options graze.FramesOptions
---@return graze.Deformer
---@return { what: string, duration: number, optional: boolean?, assets: graze.Watch } facts
function frames.read(pattern, options)
  options = check.options(options, "graze.deform.frames", OPTIONS)
  local is_cache = path.extension(check.string(pattern, "the pattern")) == "pc2"
  pattern = scenario.resolve(pattern, not is_cache and has_files or nil)
  if not options.fps then
    check.fail("graze.deform.frames needs fps, which the files don't hold: give that of the scene "
      .. "that they were baked from")
  end
  local assets <close> = source.watch()
  local positions, spacing = (is_cache and read_cache or read_meshes)(pattern, options)
  local fps = options.fps / (spacing or 1)
  return source.ok({ file = pattern }, rig.frames(positions, fps, options.loop)), {
    what = "the deformation in " .. path.base(pattern), duration = (#positions - 1) / fps,
    optional = options.loop or options.optional, assets = assets,
  }
end

return frames

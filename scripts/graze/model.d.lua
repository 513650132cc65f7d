---@meta
---Models and recordings. graze.Model itself is in model/instance.lua; see docs/files.md.

---@class graze.ImportOptions
---@field name string? the file's name up to its first dot, unless given
---@field position graze.Point?
---@field rotation graze.Rotation?
---@field parent graze.Body?
---@field scale number|graze.Point?
---@field up "x"|"y"|"z"?
---@field tags string[]?
---@field color graze.Color?
---@field solid boolean?
---@field self_collision boolean?
---@field packages string|table<string|integer, string>? folders by package name, or to search
---@field srdf string?
---@field segments integer? makes polyhedra of a URDF's spheres, cylinders and capsules
---@field deflection number? how far the triangles of a STEP file may lie from its surfaces
---@field limits boolean? false lets joints pass their limits
---@field adjacent boolean? true also tests the links that share a moving joint
---@field visual_only "use"|"skip"? what to make of links that have a <visual> and no <collision>
---@field clips boolean? false leaves a file's animations unread

---@class graze.RecordingOptions
---@field columns table<string|integer, string|integer|false>? the column of each field or joint
---@field hold string[]? the fields or joints that the file is not meant to drive
---@field time string|integer? the time column
---@field angles "degrees"|"radians"?
---@field time_unit "s"|"ms"|"us"|"ns"?
---@field start number|string? the file's time at which the motion begins: "first", or a date too
---@field unit "m"|"cm"|"mm"|"um"|"km"|"in"|"ft"? the world's, which stated lengths are converted to
---@field scale number? of the lengths
---@field wrap boolean? whether angles take the short way
---@field loop boolean?
---@field optional boolean? the run may end before the recording does

---@class graze.CsvOptions: graze.RecordingOptions
---@field rotation "rpy"|"vector"|"abc"? what three angles mean

---@class graze.ReplayOptions: graze.RecordingOptions
---@field interpolate "spline"|"linear"?
---@field trajectory integer? which of a file's trajectories
---@field speed number?
---@field jump boolean? it may start away from where the joints are

---@class graze.Waypoint
---@field time number seconds from now
---@field joints table<string, number> degrees or lengths
---@field velocities table<string, number>? those a second
---@field accelerations table<string, number>?

---A pose in the world, or only a point.
---@alias graze.Target { position: graze.Point?, rotation: graze.Rotation? }|graze.Point

---Rows of joint values: a flat list, a list of rows, or a string of packed doubles.
---@alias graze.Rows number[]|number[][]|string

---A pair that collides in a pose, or on a path.
---@class graze.Hit
---@field a graze.Body the one that was spawned first; also [1]
---@field b graze.Body also [2]
---@field fraction number? of the path, at its first touch; with `first`

---@class graze.World
local World = {}

---Spawns a URDF, STEP, 3MF, glTF, Collada or mesh file as bodies named NAME/PART.
---@param path string
---@param options graze.ImportOptions?
---@return graze.Model
function World:import(path, options) end

---@meta _
-- What `require "graze"` gives, for lua-language-server. docs/lua.md is the full reference.

---`{x, y, z}`
---@alias graze.Point number[]
---A quaternion `{x, y, z, w}`, as graze.euler and graze.axis_angle make.
---@alias graze.Rotation number[]
---`{r, g, b}` or `{r, g, b, a}` from 0 to 1, "#rrggbb", "#rrggbbaa", or a name such as "orange".
---@alias graze.Color number[]|string
---A flat list, a list of triples, or a packed string: `<d` coordinates, or `<I4` indices from 1.
---@alias graze.Bulk number[]|number[][]|string
---A body, a name, a glob (`*` stops at `/`, `**` doesn't), "#tag", or a list of those.
---"under:NAME", or a model, is that body and all that it carries at each moment.
---@alias graze.Selector graze.Body|graze.Model|string|(graze.Body|graze.Model|string)[]
---@alias graze.Detail "all"|"any"
---@alias graze.Ease "linear"|"in"|"out"|"in_out"|"smooth"|"step"
---`t` counts from when it was set. A result that is nil keeps the value from that moment.
---@alias graze.MotionFunction fun(t: number): graze.Point?, graze.Rotation?

---@class graze.Pose
---@field position graze.Point?
---@field rotation graze.Rotation?

---@class graze
---@field version string
---@field mesh graze.mesh
---@field motion graze.motion
---@field log graze.log
local graze = {}

---Makes a world, and seeds `math.random`.
---@param options graze.WorldOptions?
---@return graze.World
function graze.world(options) end

---Runs a scenario's file, and returns its fresh world.
---@param path string
---@param params table<string, graze.Param>?
---@return graze.World
function graze.load(path, params) end

---The value that the scenario was given for a parameter, or else its default.
---@generic T
---@param name string
---@param default T a number, a string, a boolean or a list of numbers
---@return T
function graze.param(name, default) end

---In a script: pauses for some seconds, or until a function returns a true value, which it returns.
---@param condition number|fun(): any
---@param options { optional: boolean? }? `optional` says that the run may end first
---@return any
function graze.wait(condition, options) end

---Turns about the fixed X, then Y, then Z axis, in degrees.
---@param roll number
---@param pitch number
---@param yaw number
---@return graze.Rotation
function graze.euler(roll, pitch, yaw) end

---@param axis graze.Point
---@param degrees number
---@return graze.Rotation
function graze.axis_angle(axis, degrees) end

---The turn `second` after the turn `first`.
---@param second graze.Rotation
---@param first graze.Rotation
---@return graze.Rotation
function graze.compose(second, first) end

---@param rotation graze.Rotation
---@param point graze.Point
---@return graze.Point
function graze.rotate(rotation, point) end

---The same bits on every machine, and exact at quarter turns.
---@param degrees number
---@return number
function graze.sin(degrees) end

---The same bits on every machine, and exact at quarter turns.
---@param degrees number
---@return number
function graze.cos(degrees) end

---The angle of (x, y) in degrees, the same on every machine.
---@param y number
---@param x number
---@return number
function graze.atan2(y, x) end

---@class graze.log
local log = {}

---Reads a saved log. One that is cut off or damaged is an error.
---@param path string
---@return graze.Log
function log.load(path) end

---The same, from its text.
---@param text string
---@param name string? starts each message
---@return graze.Log
function log.parse(text, name) end

-- Meshes

---Immutable, and shared by the bodies that use it.
---@class graze.Mesh: userdata
---@field vertex_count integer
---@field triangle_count integer
---@field closed boolean with equal positions welded, every edge has an even number of triangles
---@field deflection number how far its triangles may lie from the curved surface they stand for
---@field hash string of its vertices and triangles
local Mesh = {}

---@return graze.Point min
---@return graze.Point max
function Mesh:bounds() end

---@return number[] coordinates three for each vertex
---@overload fun(self: graze.Mesh, options: { packed: true }): string
function Mesh:vertices() end

---@return integer[] indices three for each triangle
---@overload fun(self: graze.Mesh, options: { packed: true }): string
function Mesh:triangles() end

---@class graze.Cuts
---@field segments integer? around the axis, to get a polyhedron; or along a sheet's X (1)
---@field rings integer? along the axis, around a torus's tube, or along a sheet's Y

---Primitives are centred on the origin, with Z as their axis.
---@class graze.mesh
local mesh = {}

---@param data { vertices: graze.Bulk, triangles: graze.Bulk, deflection: number? }
---@return graze.Mesh
function mesh.new(data) end

---@class graze.LoadMeshOptions
---@field scale (number|graze.Point)?
---@field up ("x"|"y"|"z")?
---@field deflection number?
---@field visual_only ("use"|"skip")? of a URDF's links that have a <visual> and no <collision>

---Reads an OBJ, STL, PLY or OFF file, or a whole model, such as glTF or STEP, as one mesh.
---@param path string
---@param options graze.LoadMeshOptions?
---@return graze.Mesh
function mesh.load(path, options) end

---@param x number its full size
---@param y number
---@param z number
---@param options { segments: integer? }?
---@return graze.Mesh
function mesh.box(x, y, z, options) end

---@param radius number
---@param options graze.Cuts?
---@return graze.Mesh
function mesh.sphere(radius, options) end

---@param radius number
---@param height number
---@param options graze.Cuts?
---@return graze.Mesh
function mesh.cylinder(radius, height, options) end

---@param radius number
---@param height number of the cylinder between its two caps
---@param options graze.Cuts?
---@return graze.Mesh
function mesh.capsule(radius, height, options) end

---Its tip points up.
---@param radius number
---@param height number
---@param options graze.Cuts?
---@return graze.Mesh
function mesh.cone(radius, height, options) end

---@param radius number
---@param tube_radius number
---@param options graze.Cuts?
---@return graze.Mesh
function mesh.torus(radius, tube_radius, options) end

---An open rectangle in the plane z = 0.
---@param x number
---@param y number
---@param options graze.Cuts?
---@return graze.Mesh
function mesh.sheet(x, y, options) end

---@alias graze.Outline [number, number][] a closed polygon that does not cross itself

---Turns an outline of {radius, z} about Z.
---@param outline graze.Outline
---@param options { segments: integer? }?
---@return graze.Mesh
function mesh.lathe(outline, options) end

---Draws an outline of {x, y} out from z = -height / 2 to height / 2.
---@param outline graze.Outline
---@param height number
---@param options { holes: graze.Outline[]? }?
---@return graze.Mesh
function mesh.extrude(outline, height, options) end

---The union of its parts: each a mesh, or { mesh, position, rotation, scale = }.
---@param parts (graze.Mesh|table)[]
---@return graze.Mesh
function mesh.merge(parts) end

-- Motions

---Immutable, and shared by the bodies that use it.
---@class graze.Motion: userdata
---@field duration number after which it stands still; may be math.huge
local Motion = {}

---The pose at `time` of a body that started at `start`.
---@param time number
---@param start graze.Pose?
---@return graze.Point
---@return graze.Rotation
function Motion:evaluate(time, start) end

---@class graze.MoveOptions: graze.Pose
---@field duration number
---@field ease graze.Ease?

---@class graze.Keyframe: graze.Pose
---@field time number

---@class graze.Keyframes
---@field [integer] graze.Keyframe
---@field ease graze.Ease?
---@field loop boolean?

---Its motion and duration may also be given in that order. Without a motion it is a pause.
---@class graze.SequencePart
---@field [integer] graze.Motion|graze.MotionFunction|number
---@field motion (graze.Motion|graze.MotionFunction)?
---@field duration number?

---Vectors are in the parent's frame. All but keyframes and CSV start from the body's pose.
---@class graze.motion
local motion = {}

---@param options { velocity: graze.Point?, acceleration: graze.Point? }
---@return graze.Motion
function motion.linear(options) end

---Turns at `speed` degrees a second, by default about Z through the body's own origin.
---@param options { axis: graze.Point?, speed: number, pivot: graze.Point? }
---@return graze.Motion
function motion.spin(options) end

---Adds amplitude · sin(360° · t / period) to the position.
---@param options { amplitude: graze.Point, period: number }
---@return graze.Motion
function motion.oscillate(options) end

---A straight line and the shortest turn.
---@param options graze.MoveOptions
---@return graze.Motion
function motion.move_to(options) end

---@param keys graze.Keyframes
---@return graze.Motion
function motion.keyframes(keys) end

---Keyframes from the rows of a CSV file.
---@param path string
---@param options graze.CsvOptions?
---@return graze.Motion
function motion.csv(path, options) end

---Each part starts from where the one before ended.
---@param parts graze.SequencePart[]
---@return graze.Motion
function motion.sequence(parts) end

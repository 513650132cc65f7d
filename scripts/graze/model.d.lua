---@meta
---Models and CSV files. graze.Model itself is in model/instance.lua; see docs/files.md.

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
---@field segments integer? of a URDF's spheres, cylinders and capsules
---@field limits boolean? false lets joints pass their limits
---@field clips boolean? false leaves a file's animations unread

---@class graze.CsvOptions
---@field columns table<string|integer, string|integer>? the column of each field or joint
---@field time string|integer? the time column
---@field angles "degrees"|"radians"?
---@field time_unit "s"|"ms"|"us"|"ns"?
---@field start number|"first"? the file's time at which the motion begins
---@field loop boolean?
---@field scale number? of the positions, for graze.motion.csv
---@field speed number? for model:replay

---@class graze.World
local World = {}

---Spawns a URDF, glTF, Collada or mesh file as bodies named NAME/PART.
---@param path string
---@param options graze.ImportOptions?
---@return graze.Model
function World:import(path, options) end

---@meta graze.viewer
-- The C module under scripts/graze/view, from runtime/lua/viewer. It is not a public interface.
-- Places are in pixels, colours are 0xRRGGBBAA, and a body is its place in spawn order.

local viewer = {}

---@param width integer
---@param height integer
---@param visible boolean?
---@return graze.Window?
---@return string? reason
function viewer.open(width, height, visible) end

---Records the world's last step.
---@param world graze.World
---@param previous graze.Frame? shares what has not changed
---@return graze.Frame
function viewer.capture(world, previous) end

---The memory that all frames hold.
---@return integer
function viewer.frame_bytes() end

---@class graze.Frame
---@field close fun(self)
---@field summary fun(self): table
---@field boxes fun(self): { min: number[], max: number[] }[]
---@field find fun(self, name: string): integer?
---@field body fun(self, body: integer): table?
---@field deforming fun(self, previous: graze.Frame?): integer?
---@field contacts fun(self, body: integer?, most: integer): table[]
---@field approaches fun(self, body: integer?, most: integer): table[]
---@field bodies fun(self): { name: string, parent: string?, shaped: boolean }[]
---@field hide fun(self, names: table<string, true>)
---@field depth fun(self, a: integer, b: integer): number?
---@field regions fun(self, a: integer, b: integer, ...: string?): table[]?, string, string

---@class graze.Window
---@field scale fun(self): number
---@field close fun(self)
---@field size fun(self): integer, integer
---@field renderer fun(self): string
---@field set_title fun(self, title: string)
---@field input fun(self, seconds: number): table?
---@field begin fun(self, width: integer, height: integer, fine: boolean, background: integer)
---@field finish fun(self)
---@field png fun(self): string
---@field add_font fun(self, path: string, pixels: integer): integer?, integer|string
---@field measure fun(self, font: integer, text: string): integer
---@field text fun(self, font: integer, text: string, x: number, y: number, color: integer)
---@field box fun(self, ...: number) x, y, width, height, radius and colour
---@field line fun(self, ...: number) two places, width and colour
---@field triangle fun(self, ...: number) three places and colour
---@field set_camera fun(self, camera: table, width: number, height: number, scale: number)
---@field project fun(self, point: number[]): number?, number
---@field pick fun(self, frame: graze.Frame, x: number, y: number): integer?, number[]?
---@field bodies fun(self, frame: graze.Frame, style: table)
---@field ground_grid fun(self, height: number, spacing: number, ...: integer)
---@field contacts fun(self, frame: graze.Frame, style: table)
---@field world_line fun(self, from: number[], to: number[], width: number, ...: any)
---@field outline fun(self, frame: graze.Frame, body: integer, color: integer)
---@field overlay fun(self, frame: graze.Frame, stage: string, ...: any): table
---@field snake fun(self, frame: graze.Frame, previous: graze.Frame?, ...: any): table?

return viewer

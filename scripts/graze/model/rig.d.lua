---@meta graze.rig
---The C half of models, in runtime/lua/rig. It is private. *Numbers* are strings of packed doubles.

local rig = {}

---@type integer
rig.max_depth = 0

---@class graze.Rig
---@field pose fun(self, node: integer, time: number?): graze.Point?, any
---@field value fun(self, slot: integer, time: number): number
---@field motion fun(self, node: integer): graze.Motion?
---@field stretch fun(self, node: integer): string
---@field keeps_shape fun(self, node: integer, rest: graze.Rig): boolean

---@class graze.Skin
---@field mesh fun(self, rig: graze.Rig): graze.Mesh?, string?
---@field deformer fun(self, rig: graze.Rig): graze.Deformer

---@type fun(definition: table): graze.Rig?, string?
rig.new = nil
---@type fun(definition: table): graze.Skin?, string?
rig.skin = nil
---@type fun(positions: string, faces: table[]): graze.Mesh|false|nil, string?
rig.mesh = nil
---@type fun(shapes: table[]): graze.Mesh?, string?
rig.unite = nil
---@type fun(mesh: graze.Mesh): { name: string, mesh: graze.Mesh }[]
rig.objects = nil
---@type fun(mesh: graze.Mesh): { shells: integer, open_edges: integer[], degenerate: integer[] }
rig.survey = nil
---@type fun(text: string): string?, string, integer
rig.parse = nil
---@type fun(word: string): number?
rig.number = nil
---@type fun(bytes: string, layout: table): string?
rig.decode = nil
---@type fun(numbers: string, width: integer, indices: string, runs: string): string?
rig.scatter = nil
---@type fun(numbers: string, indices: string): string?
rig.gather = nil
---@type fun(text: string): string?
rig.base64 = nil
---@type fun(matrices: string, by_columns: boolean): string
rig.split = nil

return rig

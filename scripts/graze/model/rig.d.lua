---@meta graze.rig
---The C half of models, in runtime/lua/rig. It is private. *Numbers* are strings of packed doubles.

local rig = {}

---@type integer
rig.max_depth = 0

---@class graze.Rig
---@field pose fun(self, node: integer, time: number?): graze.Point?, any
---@field value fun(self, slot: integer, time: number): number
---@field set_offset fun(self, node: integer, offset: number)
---@field motion fun(self, node: integer): graze.Motion?
---@field stretch fun(self, node: integer): string
---@field keeps_shape fun(self, node: integer, rest: graze.Rig): boolean

---@class graze.Joints
---@field check fun(self, values: table<string, number>, options: table?)
---@field set_offsets fun(self, offsets: table<string, number>)
---@field values fun(self): string all of them, as they were last set
---@field check_poses fun(self, names: string[], values: graze.Rows): (graze.Hit|false)[]
---@field check_paths fun(self, names: string[], values: graze.Rows, options: table?): table
---@field get fun(self, joint: integer): number, number, number value, offset, stop time

---@class graze.Chain
---@field pose fun(self, values: number[]): number[], number[]
---@field descend fun(self, values: number[], pose: table, goal: string): number[], boolean
---@field solve fun(self, near: table, pose: table, goal: string): number[], boolean, number, number
---@field dexterity fun(self, values: number[], goal: string): number

---@class graze.Skin
---@field regions fun(self): string each triangle's joint, packed
---@field mesh fun(self, rig: graze.Rig): graze.Mesh?, string?
---@field deformer fun(self, rig: graze.Rig): graze.Deformer

---@type fun(definition: table): graze.Rig?, string?
rig.new = nil
---@type fun(world: graze.World, root: graze.Body, rest: graze.Rig, list: table[]): graze.Joints?
rig.joints = nil
---@type fun(joints: graze.Joints, values: table<string, number>, options: table?): true?
rig.set_joints = nil
---@type fun(definition: table): graze.Skin?, string?
rig.skin = nil
---@type fun(positions: string, faces: table[], deflection: number?): graze.Mesh|false|nil, string?
rig.mesh = nil
---@type fun(shapes: table[]): graze.Mesh?, string?
rig.unite = nil
---@type fun(mesh: graze.Mesh): { name: string, mesh: graze.Mesh }[]
rig.objects = nil
---@type fun(mesh: graze.Mesh): { shells: integer, open_edges: integer[], degenerate: integer[] }
rig.topology = nil
---The fields of graze_enclosure.
---@type fun(mesh: graze.Mesh): table<string, number>
rig.enclosure = nil
---@type fun(bytes: string, layout: table): string?
rig.decode = nil
---@type fun(numbers: string, width: integer, indices: string, runs: string): string?
rig.scatter = nil
---@type fun(numbers: string, indices: string): string?
rig.gather = nil
---@type fun(matrices: string, by_columns: boolean): string
rig.split = nil
---The least value, the greatest, and the greatest speed, each followed by its time.
---@type fun(curve: graze.Curve): number, number, number, number, number, number
rig.extremes = nil
---@type fun(joints: graze.Joints, body: graze.Body): graze.Chain, integer[], number
rig.chain = nil
---@type fun(from: number[], to: number[], fraction: number?): number[], number
rig.slerp = nil
---@type fun(positions: string[], fps: number, loop: boolean?): graze.Deformer?, string?
rig.frames = nil
---@type fun(a: graze.Mesh, b: graze.Mesh): boolean
rig.same_faces = nil

return rig

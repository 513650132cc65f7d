---@meta _
-- The grid, trees and the task tree on their own, for lua-language-server.

---@class graze
local graze = {}

---@param cell_size number
---@return graze.Grid
function graze.grid(cell_size) end

---@param mesh graze.Mesh
---@return graze.Tree
function graze.tree(mesh) end

---Finds the intersecting triangles of two placed trees, exactly.
---@param tree_a graze.Tree
---@param pose_a graze.Pose?
---@param tree_b graze.Tree
---@param pose_b graze.Pose?
---@param options { detail: graze.Detail?, threads: integer?, trace: boolean?, packed: boolean? }?
---@return graze.QueryResult
function graze.query(tree_a, pose_a, tree_b, pose_b, options) end

---@class graze.Grid: userdata
local Grid = {}

---@param id integer
---@param min graze.Point
---@param max graze.Point
function Grid:insert(id, min, max) end

---@param id integer
---@param min graze.Point
---@param max graze.Point
function Grid:move(id, min, max) end

---@param id integer
function Grid:remove(id) end

---@param id integer
---@return integer[] first `{i, j, k}`, where i = floor(x / size)
---@return integer[] last
function Grid:cells(id) end

---The greater ids that share a cell with it, sorted.
---@param id integer
---@return integer[]
function Grid:neighbours(id) end

---Each `{a, b}` that shares a cell, once, sorted.
---@return integer[][]
function Grid:pairs() end

---@class graze.TreeNode
---@field id integer
---@field kind "aabb"|"obb"
---@field center graze.Point
---@field axes graze.Point[]
---@field half graze.Point
---@field children graze.TreeNode[] empty at a leaf
---@field triangles integer[]? at a leaf

---@class graze.Tree: userdata
local Tree = {}

---A copy of the whole tree as it stands.
---@return graze.TreeNode
function Tree:root() end

---@return { nodes: integer, leaves: integer, triangles: integer, depth: integer, bytes: integer }
function Tree:stats() end

---@return true? valid
---@return graze.TreeNode? first the first box that cuts its geometry
function Tree:validate() end

---One box test.
---@class graze.Task
---@field a integer a node's id in the first tree
---@field b integer
---@field overlap boolean
---@field face_tests integer box tests of its triangles against the other side, in place of subtasks
---@field tasks graze.Task[]

---@class graze.QueryResult
---@field hit boolean
---@field triangles integer[][] sorted `{ta, tb}` pairs; a string with `packed`
---@field box_tests integer
---@field triangle_tests integer
---@field tasks graze.Task[]? with `trace`: the one task that pairs the roots

---@meta _
-- Deformers and refits, for lua-language-server. docs/deformation.md is the full reference.

---A number, or a function of the time since the deformer was added.
---@alias graze.Varying number|fun(t: number): number
---`{x, y, z}`, any of which may vary, or a function that gives all three.
---@alias graze.VaryingPoint graze.Varying[]|fun(t: number): graze.Point
---@alias graze.DeformerFunction
---| fun(t: number, x: number, y: number, z: number): number, number, number
---@alias graze.AnyDeformer graze.Deformer|graze.DeformerFunction
---@alias graze.RefitMethod "auto"|"snake"|"bottom_up"|"full"|"rebuild"

---@class graze.Deformer

---A box (`min`, `max`) or a sphere (`center`, `radius`) on the rest shape.
---@class graze.Region
---@field min graze.VaryingPoint?
---@field max graze.VaryingPoint?
---@field center graze.VaryingPoint?
---@field radius graze.Varying?
---@field falloff graze.Varying? the effect fades to nothing over this distance inside the border

---@class graze.DeformerOptions
---@field region graze.Region?

---@class graze.AxialOptions: graze.DeformerOptions
---@field axis graze.VaryingPoint?
---@field origin graze.VaryingPoint?

---@class graze.WaveOptions: graze.AxialOptions
---@field amplitude graze.Varying
---@field wavelength graze.Varying?
---@field period graze.Varying?
---@field phase graze.Varying? in degrees
---@field direction graze.VaryingPoint?

---@class graze.TwistOptions: graze.AxialOptions
---@field angle graze.Varying in degrees
---@field from graze.Varying?
---@field to graze.Varying?

---@class graze.BendOptions: graze.TwistOptions
---@field direction graze.VaryingPoint?

---@class graze.SquashOptions: graze.AxialOptions
---@field factor graze.Varying
---@field bulge graze.Varying? 1 keeps the volume

---@class graze.DentOptions: graze.DeformerOptions
---@field point graze.VaryingPoint on the rest shape
---@field direction graze.VaryingPoint?
---@field radius graze.Varying
---@field depth graze.Varying

---@class graze.MorphOptions: graze.DeformerOptions
---@field target graze.Mesh|graze.Bulk
---@field weight graze.Varying?

---@class graze.CustomDeformerOptions: graze.DeformerOptions
---@field apply graze.DeformerFunction

---@class graze.FramesOptions
---@field fps number frames a second
---@field loop boolean?
---@field optional boolean? the run may end before the frames do
---@field scale number|graze.Point? as in graze.mesh.load
---@field up "x"|"y"|"z"?

---@class graze.deform
---@field frames fun(pattern: string, options: graze.FramesOptions): graze.Deformer
---@field wave fun(options: graze.WaveOptions): graze.Deformer
---@field bend fun(options: graze.BendOptions): graze.Deformer
---@field twist fun(options: graze.TwistOptions): graze.Deformer
---@field squash fun(options: graze.SquashOptions): graze.Deformer
---@field dent fun(options: graze.DentOptions): graze.Deformer
---@field morph fun(options: graze.MorphOptions): graze.Deformer
---@field custom fun(options: graze.CustomDeformerOptions): graze.Deformer

---@class graze
---@field deform graze.deform

---@class graze.RefitOptions
---@field method graze.RefitMethod?
---@field trace boolean?
---@field points integer? on a Snake's contour; 24
---@field resolution integer? pixels across its image; 32

---@class graze.ControlPoint
---@field x integer
---@field y integer
---@field internal number
---@field image number
---@field total number internal + image
---@field pressure number

---@class graze.Snake
---@field node integer
---@field axes integer[]
---@field before { min: graze.Point, max: graze.Point }
---@field after { min: graze.Point, max: graze.Point }
---@field resolution integer
---@field image integer[][]
---@field iterations graze.ControlPoint[][]

---@class graze.RefitResult
---@field method graze.RefitMethod
---@field nodes_updated integer
---@field faces_moved integer
---@field snakes graze.Snake[]?
---@field snakes_dropped integer?

---@class graze.Tree
local Tree = {}

---Moves vertices of a tree from graze.tree, and refits its boxes.
---@param positions graze.Bulk
---@param vertex_ids graze.Bulk? all of them, unless given
---@param options graze.RefitOptions?
---@return graze.RefitResult
function Tree:refit(positions, vertex_ids, options) end

---@class graze.Body
local Body = {}

---Moves vertices at once, in the body's frame. It is swept if the step before also set them, and
---is otherwise a jump.
---@param positions graze.Bulk
---@param vertex_ids graze.Bulk? all of them, unless given
---@param options { jump: boolean? }?
function Body:set_vertices(positions, vertex_ids, options) end

---Puts a deformer on top of the others, from the next step.
---@param deformer graze.AnyDeformer
---@return graze.Deformer
function Body:add_deformer(deformer) end

---Replaces them all. With nil, the next step brings back the rest shape.
---@param deformer graze.AnyDeformer|graze.AnyDeformer[]|nil
function Body:set_deformer(deformer) end

---Replaces or removes one. With no `old`, `new` goes beneath the others.
---@param old graze.Deformer?
---@param new graze.AnyDeformer?
---@return graze.Deformer?
function Body:replace_deformer(old, new) end

---@return graze.Deformer[]
function Body:deformers() end

---Applies the deformers now, as a jump.
function Body:apply_deformers() end

---What the last change of its vertices did to its tree, if it had one.
---@return graze.RefitResult?
function Body:last_refit() end

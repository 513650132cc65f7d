---@meta _
-- Worlds, bodies, contacts and events, for lua-language-server.

---@alias graze.EventType "enter"|"spread"|"stay"|"exit"|"near"|"clear"|"zone"
---@alias graze.Handler fun(event: graze.Event): any

---@class graze.WorldOptions
---@field rate number? steps a second; 60
---@field duration number? in seconds
---@field seed integer? of math.random; 0
---@field threads integer? one for each core unless given
---@field cell_size number? chosen from the bodies unless given
---@field refit ("auto"|"snake"|"bottom_up"|"full"|"rebuild")?
---@field detail graze.Detail? "any" stops at a pair's first intersection
---@field depths boolean? the log has each contact's greatest depth
---@field continuous boolean? sweep contacts and clearances between steps; true
---@field tolerance number? how closely functions and deformers are followed, as a share of the size

---@class graze.BodyOptions
---@field tags (string[]|string)?
---@field color graze.Color?
---@field solid boolean? true for a nearly closed mesh unless given; true closes larger holes too
---@field self_collision boolean?
---@field refit ("auto"|"snake"|"bottom_up"|"full"|"rebuild"|table)?

---@class graze.SpawnOptions: graze.BodyOptions
---@field mesh graze.Mesh? without one it is a bare frame
---@field name string? unique in the world
---@field position graze.Point? relative to the parent
---@field rotation graze.Rotation?
---@field scale (number|graze.Point)? of its mesh alone
---@field parent graze.Body?
---@field motion (graze.Motion|graze.MotionFunction)?
---@field deformer (userdata|function|table)? one, or a list

---@class graze.RayHit
---@field body graze.Body
---@field triangle integer
---@field point graze.Point
---@field normal graze.Point unit, against the ray
---@field distance number

---For inspection: the values may change between releases.
---@class graze.Stats
---@field bodies integer
---@field contacts integer
---@field cell_size number
---@field steps integer
---@field events integer
---@field grid_pairs integer
---@field pairs_tested integer
---@field pairs_swept integer
---@field trees_built integer
---@field box_tests integer
---@field triangle_tests integer
---@field nodes_refitted integer
---@field motion_seconds number
---@field deform_seconds number
---@field grid_seconds number
---@field build_seconds number
---@field query_seconds number
---@field event_seconds number

---@class graze.World: userdata
---@field time number of the last step, or 0
---@field step_index integer of the last step, or -1
---@field log graze.Log
---@field rate number
---@field duration number?
---@field seed integer
---@field stopped boolean whether the last step called `stop`
local World = {}

---@param options graze.SpawnOptions?
---@return graze.Body
function World:spawn(options) end

---The body with this name. It is an error if there is none.
---@param name string
---@return graze.Body
function World:body(name) end

---The body with this name, or nil.
---@param name string
---@return graze.Body?
function World:find(name) end

---In spawn order. A selector that matches nothing is an error.
---@param selector graze.Selector?
---@return graze.Body[]
function World:bodies(selector) end

---Removes a body and those below it. The next step gives their contacts an exit.
---@param body graze.Body|string
function World:remove(body) end

---These pairs are never tested.
---@param a graze.Selector
---@param b graze.Selector
---@param options { from: number?, to: number? }?
function World:ignore(a, b, options) end

---A mover stops where it, or anything that it carries, first meets an obstacle, within the step.
---@param movers graze.Selector
---@param obstacles graze.Selector
function World:block(movers, obstacles) end

---@class graze.ZoneOptions
---@field mesh graze.Mesh its volume
---@field watch graze.Selector? every body unless given
---@field name string?
---@field position graze.Point?
---@field rotation graze.Rotation?
---@field parent graze.Body?
---@field motion (graze.Motion|function)?
---@field color (string|number[])?

---A volume that meets nothing, and gives a `zone` event when a watched body's state in it changes.
---@param options graze.ZoneOptions
---@return graze.Body zone a bare frame
function World:zone(options) end

---Sets each body's pose as `body:set_pose` does, or none if one is bad.
---@param bodies graze.Body[]
---@param poses number[]|number[][]|string a position and a rotation, seven numbers, for each
---@param options { jump: boolean? }?
function World:set_poses(bodies, poses, options) end

---Contact no deeper than `depth` (0) is quiet, between the times `from` and `to`.
---@param a graze.Selector
---@param b graze.Selector
---@param options { depth: number?, from: number?, to: number? }?
function World:allow(a, b, options) end

---Allows each pair of bodies or regions that touches now, to its present depth plus the margin.
---@param options { margin: number? }?
function World:allow_present(options) end

---Gives `near` when they come closer than `distance`, and `clear` when they part.
---@param a graze.Selector
---@param b graze.Selector
---@param distance number
---@param options { from: number?, to: number? }?
function World:clearance(a, b, distance, options) end

---Calls a function at each such event. Its `a` and `b` follow the selectors' order.
---@param type graze.EventType
---@param a graze.Selector
---@param b graze.Selector
---@param handler graze.Handler
---@param options { optional: boolean? }? `optional` says that it may have no chance to fire
---@return graze.Handle
---@overload fun(self, type: graze.EventType, a: any, fn: graze.Handler, o: table?): graze.Handle
---@overload fun(self, type: graze.EventType|"step", fn: graze.Handler, o: table?): graze.Handle
function World:on(type, a, b, handler, options) end

---Calls a function in the first step at or after a time.
---@param time number
---@param action fun(world: graze.World): any
---@param options { optional: boolean? }? `optional` says that the run may end first
---@return graze.Handle
function World:at(time, action, options) end

---Runs a function as a coroutine, which pauses with `graze.wait`.
---@param script fun(world: graze.World): any
---@param options { optional: boolean? }? `optional` says that the run may end in any wait
---@return graze.Handle
function World:script(script, options) end

---Ends the run after this step.
function World:stop() end

---Applies motions, then deformers, then detects, then calls handlers.
function World:step() end

---Steps through the time `to`, or else the world's duration.
---@param options { to: number? }?
---@return graze.Log
function World:run(options) end

---The contacts as things stand now, but for ignored and quiet ones. It takes no step.
---@param options { detail: graze.Detail? }?
---@return graze.Contact[]
function World:contacts(options) end

---@param origin graze.Point
---@param direction graze.Point
---@param max number? the greatest distance
---@return graze.RayHit?
function World:raycast(origin, direction, max) end

---The least distance between two selectors, as things stand: 0 in contact. Within one group, such
---as a robot and itself, it leaves out the ignored pairs.
---@param a graze.Selector
---@param b graze.Selector
---@return number distance
---@return graze.Body body_a
---@return graze.Body body_b
---@return graze.Point point_a
---@return graze.Point point_b
function World:distance(a, b) end

---@return graze.Stats
function World:stats() end

---Frees it now. Its log and contacts stay usable.
function World:close() end

---@class graze.Body: userdata
---@field name string
---@field mesh graze.Mesh? as it was given; nil for a bare frame
---@field world graze.World
---@field id integer its place in spawn order
---@field removed boolean
---@field parent graze.Body?
---@field tags string[] a copy
---@field color number[]?
---@field scale graze.Point
---@field solid boolean
---@field self_collision boolean
local Body = {}

---Relative to its parent.
---@return graze.Point
---@return graze.Rotation
function Body:pose() end

---@return graze.Point
---@return graze.Rotation
function Body:world_pose() end

---It is swept if the step before also set this body, and is otherwise a jump. What is left out
---stays as it is.
---@param position graze.Point?
---@param rotation (graze.Rotation|{ jump: boolean })?
---@param options { jump: boolean? }?
function Body:set_pose(position, rotation, options) end

---Starts a motion from the present pose and time. nil stops the body.
---@param motion (graze.Motion|graze.MotionFunction)?
function Body:set_motion(motion) end

---Keeps the world pose. nil sets the body free.
---@param parent graze.Body?
function Body:set_parent(parent) end

---A box, a sphere or a list of triangles, on the rest shape.
---@alias graze.RegionShape graze.RegionBox|graze.RegionSphere|integer[]

---@alias graze.RegionBox { min: graze.Point, max: graze.Point }
---@alias graze.RegionSphere { center: graze.Point, radius: number }

---@class graze.BodyChanges: graze.BodyOptions
---@field regions (table<string, graze.RegionShape>|"shells")? for selectors such as "hero@head"

---@param options graze.BodyChanges
function Body:set(options) end

---@param point graze.Point
---@return graze.Point
function Body:to_local(point) end

---@param point graze.Point
---@return graze.Point
function Body:to_world(point) end

---Tight, in the world.
---@return graze.Point min
---@return graze.Point max
function Body:bounds() end

---Its present shape, in its own frame.
---@return number[]
---@overload fun(self: graze.Body, options: { packed: true }): string
function Body:vertices() end

---The doubles for which every answer is exact.
---@return number[]
---@overload fun(self: graze.Body, options: { packed: true }): string
function Body:world_vertices() end

---Builds it if need be.
---@return graze.Tree
function Body:tree() end

---@param other graze.Body
---@return boolean
function Body:intersects(other) end

---@param other graze.Body
---@return graze.Contact?
function Body:contact(other) end

---@param other graze.Body
---@return number distance 0 in contact; infinite, with no points, if either is hidden
---@return graze.Point on_self
---@return graze.Point on_other
function Body:distance(other) end

---The farthest that a point common to both lies beneath the surface of a solid one.
---@param other graze.Body
---@return number
function Body:depth(other) end

---Whether a world point is on its surface or, if it is solid, within it.
---@param point graze.Point
---@return boolean
function Body:contains(point) end

---Two bodies at one moment, which it keeps describing. With `detail = "any"` it has no `count`,
---`point` or `normal`.
---@class graze.Contact: userdata
---@field a graze.Body
---@field b graze.Body equal to `a` for self-collision
---@field kind "surface"|"inside"
---@field count integer intersecting triangle pairs
---@field point graze.Point on the contact, in the world
---@field normal graze.Point unit, from a to b
local Contact = {}

---Sorted `{ta, tb}` pairs.
---@return integer[][]
---@overload fun(self: graze.Contact, options: { packed: true }): string
function Contact:triangles() end

---Where each of those pairs meets, as two world points.
---@return graze.Point[][]
---@overload fun(self: graze.Contact, options: { packed: true }): string
function Contact:segments() end

---@class graze.RegionPair
---@field a string a region of the contact's a
---@field b string
---@field length number of the line along which they cross
---@field depth number? nil once a body has changed shape
---@field point graze.Point? the deepest
---@field enters ("a"|"b")? which of them that point is on

---The pairs of regions that meet, deepest first.
---@return graze.RegionPair[]
function Contact:regions() end

---Where `point` lies on the rest shape of a or b, in that body's frame.
---@param body graze.Body
---@return graze.Point
function Contact:rest_point(body) end

---A `step` event has only `type`, `step` and `time`; `near` and `clear` have no contact's details.
---@class graze.Event: graze.Contact
---@field type graze.EventType|"step"
---@field step integer
---@field time number
---@field impact_time number? of an enter or spread: when it began, unless that was a jump
---@field parting_time number? of an exit, likewise
---@field crossing_time number? of a near, clear or zone, likewise
---@field region_a string? of a spread, or for a handler whose selector names a region
---@field region_b string?
---@field clearance number? of a near or clear: the rule's distance
---@field distance number? of a near: the closest that they came in this step
---@field zone graze.Body? of a zone event: whichever of a and b is the zone
---@field state ("outside"|"crossing"|"within")? of a zone event: where the other now is
local Event = {}

---The world pose of a or b at `impact_time`.
---@param body graze.Body
---@return graze.Point
---@return graze.Rotation
function Event:impact_pose(body) end

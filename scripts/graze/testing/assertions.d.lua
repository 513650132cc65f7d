---@meta _
---The assertions that `require "graze.busted"` adds, for editors.

---@class graze.CollidesOptions
---@field at number? an `enter` came at this time
---@field within number? seconds either side of `at`; one step unless given
---@field times integer? there were exactly this many `enter` events
---@field from number? they were in contact at some moment from this time
---@field to number? and up to this one

---@class luassert.internal
local assertions = {}

---Asserts that two bodies, or any two of two selectors, collided.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param options graze.CollidesOptions?
function assertions.collides(log, a, b, options) end

---Asserts that no pair, other than those in `except`, has an `enter`.
---@param log graze.Log
---@param options { except: graze.Selector[][]? }?
function assertions.no_collisions(log, options) end

---Asserts that their closest approach was at least `distance`. It needs a `world:clearance` rule.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param distance number
---@param window { from: number?, to: number? }? the whole run unless given
function assertions.keeps_clear(log, a, b, distance, window) end

---Asserts that some two of them were in contact, allowed or not, at every moment.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param window { from: number?, to: number? }? the whole run unless given
function assertions.touches(log, a, b, window) end

---Asserts that each of the bodies was wholly within a zone at every moment.
---@param log graze.Log
---@param bodies graze.Selector
---@param zone graze.Body|string
---@param window { from: number?, to: number? }? the whole run unless given
function assertions.stays_within(log, bodies, zone, window) end

---Asserts that no part of the bodies was in a zone at any moment.
---@param log graze.Log
---@param bodies graze.Selector
---@param zone graze.Body|string
---@param window { from: number?, to: number? }? the whole run unless given
function assertions.stays_out(log, bodies, zone, window) end

---Asserts that a body of a and one of b were never both in a zone, even in part.
---@param log graze.Log
---@param a graze.Selector
---@param b graze.Selector
---@param zone graze.Body|string
---@param window { from: number?, to: number? }? the whole run unless given
function assertions.never_together(log, a, b, zone, window) end

---Asserts that the first contacts of these pairs came in this order.
---@param log graze.Log
---@param pairs graze.Selector[][]
function assertions.collides_in_order(log, pairs) end

---Asserts that the events' types, pairs and times are those stored in goldens/ beside the spec.
---@param log graze.Log
---@param name string? made from the spec's name unless given
function assertions.matches_golden(log, name) end

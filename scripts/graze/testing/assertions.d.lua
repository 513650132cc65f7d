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
function assertions.keeps_clear(log, a, b, distance) end

---Asserts that the first contacts of these pairs came in this order.
---@param log graze.Log
---@param pairs graze.Selector[][]
function assertions.collides_in_order(log, pairs) end

---Asserts that the events' types, pairs and times are those stored in goldens/ beside the spec.
---@param log graze.Log
---@param name string? made from the spec's name unless given
function assertions.matches_golden(log, name) end

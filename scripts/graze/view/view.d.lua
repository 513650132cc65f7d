---@meta _
-- graze.view, for lua-language-server. docs/viewer.md is the reference.

---@class graze
---@field view graze.view

---What a scenario may ask of the viewer. In a headless run these only check their arguments.
---@class graze.view
local view = {}

---@class graze.view.MarkOptions
---@field color graze.Color?
---@field duration number? in seconds, or math.huge; by default one step, or while loading, all

---@class graze.view.LineOptions: graze.view.MarkOptions
---@field width number? in points; 2

---@class graze.view.PointOptions: graze.view.MarkOptions
---@field size number? in points; 8

---@class graze.view.CameraOptions
---@field target graze.Point|graze.Body? a body is followed
---@field position graze.Point? in place of `azimuth`, `elevation` and `distance`
---@field azimuth number? 0 looks from +X, and 90 from +Y
---@field elevation number? from -90 to 90
---@field distance number?
---@field fov number? the vertical field of view, from 1 to 120; 35

---@param text string|number
---@param at graze.Point|graze.Body
---@param options graze.view.MarkOptions?
function view.label(text, at, options) end

---@param from graze.Point|graze.Body
---@param to graze.Point|graze.Body
---@param options graze.view.LineOptions?
function view.line(from, to, options) end

---@param at graze.Point|graze.Body
---@param options graze.view.PointOptions?
function view.point(at, options) end

---Changes what it names, and keeps the rest.
---@param options graze.view.CameraOptions
function view.camera(options) end

---@param key string one character, or a name such as "space", "left" or "f2"
---@param handler fun(key: string) called between steps
---@param description string? for the help
function view.on_key(key, handler, description) end

---Pauses the window when it plays this step.
function view.pause() end

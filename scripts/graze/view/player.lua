---The state of a viewing: the history, the step that is shown, the camera and what is switched on.
local check = require "graze.util.check"
local isolation = require "graze.view.isolation"
local json = require "graze.util.json"
local scenario = require "graze.scenario"
local system = require "graze.system"
local time = require "graze.util.time"
local Camera = require "graze.view.camera"
local History = require "graze.view.history"

local SLOWEST, FASTEST = 1 / 64, 64
---The most time that one frame may advance, so that playback doesn't jump after a stall.
local LONGEST_FRAME = 0.25

---@class graze.view.Player
---@field name string the scenario's file
---@field history graze.view.History? nil until a load succeeds
---@field load_problem string? why the last load failed
---@field overrides table<string, graze.Param> the parameters that were changed in the window
---@field shown integer a step that is recorded
---@field position number the step that is wanted, with the part of the next that has been played
---@field playing boolean
---@field speed number
---@field camera graze.view.Camera
---@field aspect number of the scene's part of the picture
---@field show table<string, boolean> by overlay
---@field depth integer of the tree and task overlays
---@field snake { index: integer?, iteration: integer?, trace: table? } by default, the longest
---@field ends_itself boolean? a run with no duration ends once its motions and scripts have
---@field selected string? a body's name
---@field focus string[]? the bodies that --focus named
---@field settings graze.view.Settings
---@field isolated graze.view.Pair? shown alone
---@field isolation graze.view.Isolated? what was last worked out for it
---@field section graze.view.Section?
---@field hidden table<string, true> bodies
---@field tab "events"|"contacts"|"parts" the sidebar's list
---@field scrolls table<string, integer> the first row of each list but the events
---@field folded table<string, boolean> in the part tree
---@field search string in the part tree
---@field searching boolean? keys go to that
---@field patience number the seconds that a picture may wait for the list of contacts
---@field busy boolean? that list is not whole yet
---@field contact_list table? of the step that is shown
---@field part_tree table? likewise
---@field to_frame string[]? bodies to frame once the wanted step is shown
---@field event_scroll integer? the first event that is listed; nil follows the time
---@field editing { name: string, default: graze.Param, text: string, fresh: boolean }?
---@field param_scroll integer? the first parameter that is listed
---@field notice { text: string, ends: number }?
---@field draw_seconds number? that the last picture took
---@field dismissed string? an error that the user has put away
---@field quitting boolean?
---@field wants_screenshot boolean?
---@field private open fun(overrides: table): graze.World
---@field private cap number
---@field private framed boolean?
---@field private camera_request string?
---@field private followed number[]? where the camera's target last was
local Player = {}
Player.__index = Player

---@param settings graze.view.Settings
---@param open fun(overrides: table): graze.World
function Player.new(settings, open)
  return setmetatable({
    open = open, cap = settings.history_bytes, name = settings.name, overrides = {}, shown = 0,
    position = 0, playing = false, speed = 1, camera = Camera.new(), aspect = 1,
    show = settings.show, depth = settings.depth, snake = {}, settings = settings,
    hidden = settings.hidden, section = settings.section, scrolls = {}, folded = {}, search = "",
    tab = settings.model and "contacts" or "events", patience = math.huge,
  }, Player)
end

---The step that is shown. There must be a history.
---@return graze.view.Moment
function Player:moment()
  return self.history.moments[self.shown]
end

---@param name string?
---@return table? body as it is at the step that is shown
function Player:body(name)
  if not (name and self.history) then
    return nil
  end
  local frame = self:moment().frame
  local id = frame:find(name)
  return id and frame:body(id)
end

---@param place graze.view.Place
---@return number[]?
function Player:locate(place)
  if type(place) == "table" then
    return place
  end
  local body = self:body(place)
  return body and body.position
end

---A body's name, less what all of a model's parts have in common.
---@param name string
---@return string
function Player:short_name(name)
  local prefix = self.settings.prefix or ""
  return name:sub(1, #prefix) == prefix and name:sub(#prefix + 1) or name
end

---Whether the run has only one step, and so needs no timeline.
---@return boolean
function Player:is_at_rest()
  local history = self.history
  return history ~= nil and history.final == 0 and not history.problem
end

---@return string?
function Player:problem()
  return self.load_problem or self.history and self.history.problem
end

---A step's time, with enough places to tell it from the next.
---@param step integer
---@return string
function Player:time_text(step)
  local rate = self.history.world.rate
  local places = math.min(math.max(math.ceil(math.log(rate, 10)), 3), 12)
  return ("%." .. places .. "f"):format(step / rate)
end

---@param words string
function Player:tell(words)
  self.notice = { text = words, ends = system.clock() + 3 }
end

---Forgets the changed parameters that the last load did not read, and says whether there were any.
---@private
function Player:drop_unread_overrides()
  local read, dropped = {}, false
  for _, param in ipairs(scenario.last() and scenario.last().params or {}) do
    read[param.name] = true
  end
  for _, name in ipairs(check.sorted_keys(self.overrides)) do
    if not read[name] and self.load_problem:find('parameter "' .. name .. '"', 1, true) then
      self.overrides[name], dropped = nil, true
    end
  end
  return dropped
end

---Runs the scenario anew. If it fails to load, the last run stays in view.
---@return boolean loaded
function Player:load()
  local overrides = {}
  for name, value in pairs(self.overrides) do
    overrides[name] = value
  end
  local history, problem = History.new(function()
    return self.open(overrides)
  end, self.cap, self.ends_itself, self.show.distance and (self.focus or {}) or nil)
  local old = self.history
  self.load_problem, self.dismissed = problem, nil
  if not history then
    return self:drop_unread_overrides() and self:load()
  end
  if old then
    local seconds = self.playing and 0 or self.position // 1 / old.world.rate
    self.position = time.step_until(seconds, history.world.rate)
    old:close()
  end
  self.history, self.shown, self.event_scroll = history, history.first, nil
  return true
end

---@return integer
function Player:wanted()
  return self.history and self.history:clamp(math.floor(self.position)) or 0
end

---@return boolean
function Player:has_ended()
  return self.history ~= nil and self.shown == self.history.final and self:wanted() == self.shown
end

---@return "playing"|"paused"|"seeking"|"ended"|"failed"
function Player:state()
  if not self.history or self.load_problem or self:has_ended() and self.history.problem then
    return "failed"
  elseif self.playing then
    return self:has_ended() and "ended" or "playing"
  end
  return self:wanted() == self.shown and "paused" or "seeking"
end

---Pauses at a step.
---@param step integer
function Player:go_to(step)
  self.position = self.history and self.history:clamp(step) or 0
  self.playing, self.event_scroll = false, nil
end

---@param steps integer
function Player:step_by(steps)
  self:go_to((self.playing and self.shown or self:wanted()) + steps)
end

---Goes back to the start. A run that the scenario's keys have steered starts anew.
function Player:restart()
  if self.history and next(self.history.sketch.handlers) then
    self:load()
  end
  self.position, self.event_scroll = self.history and self.history.origin or 0, nil
end

function Player:toggle_play()
  if self:has_ended() then
    self:restart()
    self.playing = true
  elseif self.playing then
    self:go_to(self.shown)
  else
    self.playing, self.event_scroll = true, nil
  end
end

---@param factor number
function Player:change_speed(factor)
  self.speed = math.max(math.min(self.speed * factor, FASTEST), SLOWEST)
end

---Goes to an event's step, and frames its bodies.
---@param event table
function Player:go_to_event(event)
  local scroll = self.event_scroll
  self:go_to(event.step)
  self.to_frame, self.event_scroll = { event.a, event.b }, scroll
  self.isolated = self.isolated and event
end

---Shows a pair alone, at its moment if it has one; or with nil, everything again.
---@param pair graze.view.Entry?
function Player:isolate(pair)
  if pair and pair.clip
    and (pair.clip ~= self.overrides.clip or pair.rate ~= self.overrides.rate) then
    self.overrides.rate = pair.rate
    self:set_param("clip", pair.clip)
  end
  if pair and pair.time and self.history then
    self:go_to(time.step_from(pair.time, self.history.world.rate))
  end
  self.isolated, self.to_frame = pair, pair and { pair.a, pair.b } or {}
end

---The number of events before a step.
---@param step number
---@return integer
function Player:events_before(step)
  local events = self.history and self.history.events or {}
  local low, high = 0, #events
  while low < high do
    local middle = (low + high + 1) // 2
    if events[middle].step < step then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---@param direction 1|-1
function Player:skip_to_event(direction)
  local index = direction > 0 and self:events_before(self:wanted() + 1) + 1
    or self:events_before(self:wanted())
  if self.history and self.history.events[index] then
    self.event_scroll = nil
    self:go_to_event(self.history.events[index])
  end
end

local function extent(box)
  return math.max(box.max[1] - box.min[1], box.max[2] - box.min[2], box.max[3] - box.min[3])
end

---Frames these bodies, or if none of them is here, the scene. Of a body that dwarfs the smallest,
---such as a floor, only the part around that one is framed.
---@param names string[]
function Player:frame(names)
  local bodies, smallest, isolated = {}, nil, names[2] and isolation.of(self)
  local clash = isolated and isolation.view_box(isolated)
  if isolated and clash then
    self.camera.azimuth = isolation.azimuth(isolated, self.camera.azimuth)
    return self.camera:frame({ clash }, self.aspect)
  end
  for _, name in ipairs(names) do
    local body = self:body(name)
    if body and body.min then
      bodies[#bodies + 1] = body
      smallest = smallest and extent(smallest) <= extent(body) and smallest or body
    end
  end
  if not smallest then
    return self.camera:frame(self:moment().frame:boxes(), self.aspect)
  end
  local box, size = { min = {}, max = {} }, extent(smallest)
  for axis = 1, 3 do
    local low, high = smallest.min[axis], smallest.max[axis]
    for _, body in ipairs(bodies) do
      local reach = extent(body) > 4 * size and size / 2 or math.huge
      low = math.min(low, math.max(body.min[axis], smallest.min[axis] - reach))
      high = math.max(high, math.min(body.max[axis], smallest.max[axis] + reach))
    end
    box.min[axis], box.max[axis] = low - size / 16, high + size / 16
  end
  self.camera:frame({ box }, self.aspect)
end

---Applies what the scenario asks of the camera when that changes, and follows a body.
---@private
function Player:obey_camera()
  local request, camera = self:moment().notes.camera or {}, self.camera
  local written = json.encode(request)
  local changed = written ~= self.camera_request
  if changed then
    for _, name in ipairs { "azimuth", "elevation", "fov" } do
      camera[name] = request[name] or camera[name]
    end
    camera:update()
  end
  if not self.framed then
    self:frame {}
    self.framed = #self:moment().frame:boxes() > 0
  end
  local target = request.target and self:locate(request.target)
  if target and changed then
    camera.target = target
  elseif target and self.followed then
    for axis = 1, 3 do -- by as much as it has moved, so that the user may still pan
      camera.target[axis] = camera.target[axis] + target[axis] - self.followed[axis]
    end
  end
  camera.target = { table.unpack(camera.target) }
  if request.position and (changed or type(request.target) == "string") then
    camera:look_from(request.position)
  end
  camera.distance = changed and request.distance or camera.distance
  self.camera_request, self.followed = written, target
end

---Places the camera for the step that is shown.
---@param aspect number
function Player:aim(aspect)
  self.aspect = aspect
  if self.history and (self.framed or self.playing or self.shown == self:wanted()) then
    self:obey_camera()
    if self.to_frame and self.shown == self:wanted() then
      self:frame(self.to_frame)
      self.to_frame = nil
    end
  end
end

---Lets `seconds` of real time pass, and works towards the wanted step until `deadline`.
---@param seconds number
---@param deadline number
function Player:pass(seconds, deadline)
  if self.show.distance and self.history and not (self.history.measured or self.load_problem) then
    local position = self.position
    self:load() -- distances are measured only if they are shown, and so must be caught up on
    self.position = position
  end
  local history, before = self.history, self.shown
  if not history then
    return
  end
  local running = self:state() == "playing"
  if running then
    self.position = self.position
      + math.min(seconds, LONGEST_FRAME) * self.speed * history.world.rate
  end
  self.shown = history:seek(self:wanted(), deadline)
  if running then
    self.position = math.min(self.position, self.shown + 1)
    for step = math.max(before + 1, history.first), self.shown do
      if history.moments[step].notes.pause then
        self.shown = step
        return self:go_to(step)
      end
    end
  end
end

---Records steps that are yet to be shown, so that the timeline has their events. A scenario that
---takes keys must wait for them.
---@param deadline number
---@return boolean worked
function Player:look_ahead(deadline)
  local history = self.history
  if not history or not history.final or next(history.sketch.handlers) then
    return false
  end
  return history:look_ahead(deadline)
end

---Hands a key to the scenario, if it takes that one.
---@param key string
---@return boolean taken
function Player:offer_key(key)
  local history = self.history
  if not (history and history.sketch.handlers[key]) then
    return false
  elseif self.shown < history.furthest then
    self:tell("The scenario takes keys only at its newest step")
  else
    history:press(key)
  end
  return true
end

---The parameters that the last load read, even if it failed, so that a bad value can be mended.
---@return { name: string, default: graze.Param, value: graze.Param }[]
function Player:params()
  local loading = self.load_problem and scenario.last() or self.history and self.history.scenario
  return loading and loading.params or {}
end

---@param name string
---@param value graze.Param
function Player:set_param(name, value)
  self.overrides[name] = value
  self:load()
end

return Player

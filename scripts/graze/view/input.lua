---Turns the window's input into changes of the player.
local keys = require "graze.view.keys"
local params = require "graze.scenario.params"
local picture = require "graze.view.picture"

local DEGREES_PER_POINT, ZOOM_PER_NOTCH = 0.3, 1.15
---A press that moves no further than this is a click.
local CLICK_SLACK = 4
local LEFT_BUTTON = 1

---@class graze.view.Input
---@field private ui graze.view.Ui
---@field private player graze.view.Player
---@field private held { region: graze.view.Region?, button: integer, x: number, y: number,
---  dragged: boolean? }?
local Input = {}
Input.__index = Input

---@param ui graze.view.Ui
---@param player graze.view.Player
function Input.new(ui, player)
  return setmetatable({ ui = ui, player = player }, Input)
end

local function edit(player, key)
  local editing = player.editing
  if key == "Return" or key == "Keypad Enter" then
    local parsed, value = pcall(params.from_text, editing.name, editing.default, editing.text)
    if parsed then
      player.editing = nil
      player:set_param(editing.name, value)
    else
      player:tell(tostring(value))
    end
  elseif key == "Escape" then
    player.editing = nil
  elseif key == "Backspace" then
    editing.text = editing.fresh and "" or editing.text:gsub("[^\128-\191][\128-\191]*$", "")
    editing.fresh = false
  elseif key == "Right" or key == "End" then
    editing.fresh = false
  end
end

local function edit_search(player, key)
  if key == "Backspace" then
    player.search = player.search:gsub("[^\128-\191][\128-\191]*$", "")
  elseif key == "Escape" or key == "Return" or key == "Keypad Enter" then
    player.searching, player.search = false, key == "Escape" and "" or player.search
  end
end

---Each handles one type of input, at a place in points, and returns false if nothing changed.
local handlers = {}

function handlers.quit(self)
  self.player.quitting = true
end

function handlers.expose() end

function handlers.key(self, input)
  if self.player.editing then
    edit(self.player, input.text)
  elseif self.player.searching then
    edit_search(self.player, input.text)
  else
    keys.press(self.player, input)
  end
end

function handlers.text(self, input)
  local editing = self.player.editing
  if editing then
    editing.text, editing.fresh = (editing.fresh and "" or editing.text) .. input.text, false
  elseif self.player.searching then
    self.player.search = self.player.search .. input.text
  end
end

function handlers.press(self, input, x, y)
  local region = self.ui:region_at(x, y)
  self.player.editing, self.player.searching = nil, false
  self.held = { region = region, button = input.button, x = x, y = y }
  if region and region.press and input.button == LEFT_BUTTON then
    region.press(x, y)
  end
end

function handlers.move(self, input, x, y)
  local held, camera = self.held, self.player.camera
  if not held then
    local tip = self.ui:tip()
    self.ui.pointer = { x, y }
    return tip ~= self.ui:tip()
  elseif held.region then
    return held.region.drag ~= nil and held.button == LEFT_BUTTON and held.region.drag(x, y)
  end
  local across, down = x - held.x, y - held.y
  held.dragged = held.dragged or math.abs(across) + math.abs(down) > CLICK_SLACK
  if not held.dragged then
    return false
  elseif held.button == LEFT_BUTTON and not input.shift then
    camera:orbit(across * DEGREES_PER_POINT, down * DEGREES_PER_POINT)
  else
    local height = picture.scene_area(self.ui, self.player).height
    camera:pan(across / height, down / height)
  end
  held.x, held.y = x, y
end

function handlers.release(self, input)
  local held, player = self.held, self.player
  self.held = nil
  if not (held and player.history) or held.region or held.dragged
    or input.button ~= LEFT_BUTTON then
    return false
  end
  local frame = player:moment().frame
  local id, point = self.ui.window:pick(frame, input.x, input.y)
  player.selected = id and frame:body(id).name
  if point and input.clicks == 2 then
    local eye = player.camera:eye()
    player.camera.target = point
    player.camera:look_from(eye)
  end
end

function handlers.wheel(self, input, x, y)
  if input.turn == 0 then
    return false
  elseif self.ui:region_at(x, y) then
    local region = self.ui:region_at(x, y, "wheel")
    return region ~= nil and region.wheel(input.turn)
  end
  local area = picture.scene_area(self.ui, self.player)
  self.player.camera:zoom(ZOOM_PER_NOTCH ^ input.turn, (x - area.width / 2) / area.height,
    y / area.height - 0.5)
end

---@param input table from the window
---@return boolean changed whether the picture may have
function Input:handle(input)
  local scale = self.ui.scale
  return handlers[input.type](self, input, input.x / scale, input.y / scale) ~= false
end

return Input

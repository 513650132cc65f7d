---Lays out and draws one whole picture: the scene, and the panels around and over it.
local corners = require "graze.view.panels.corners"
local dialogs = require "graze.view.panels.dialogs"
local distance = require "graze.view.panels.distance"
local isolation = require "graze.view.isolation"
local scene = require "graze.view.scene"
local sidebar = require "graze.view.panels.sidebar"
local snake = require "graze.view.panels.snake"
local system = require "graze.system"
local theme = require "graze.view.theme"
local timeline = require "graze.view.panels.timeline"

local picture = {}

local SIDEBAR_WIDTH, TIMELINE_HEIGHT = 300, 52
local LEAST_WIDTH_WITH_SIDEBAR, LEAST_HEIGHT_WITH_TIMELINE = 760, 200

---The part of the picture that shows the scene.
---@param ui graze.view.Ui
---@param player graze.view.Player
---@return graze.view.Area
function picture.scene_area(ui, player)
  local panels = player.show.panels and ui.height >= LEAST_HEIGHT_WITH_TIMELINE
  local beside = panels and ui.width >= LEAST_WIDTH_WITH_SIDEBAR and SIDEBAR_WIDTH or 0
  local below = panels and not player:is_at_rest() and TIMELINE_HEIGHT or 0
  return { x = 0, y = 0, width = ui.width - beside, height = ui.height - below }
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param fine boolean smooth edges and soft shadows, which a software renderer is slow at
---@return table found what the overlays counted or traced
function picture.draw(ui, player, fine)
  local started = system.clock()
  local width, height = ui.window:size()
  ui:begin(width, height)
  local area = picture.scene_area(ui, player)
  player.busy = false
  if player.history then
    player:moment().frame:hide(player.hidden)
  end
  player:aim(area.width / area.height)
  ui.window:begin(width, height, fine, theme.background)
  local found = player.history and scene.draw(ui, player, area, fine) or {}
  corners.draw(ui, player, area, found)
  if player.show.distance and player.history then
    distance.draw(ui, player, area)
  end
  local isolated = isolation.of(player)
  if isolated then
    isolation.draw_caption(ui, player, area, isolated)
  end
  if found.snake then
    snake.draw(ui, player, area, found.snake)
  end
  if area.width < ui.width then
    sidebar.draw(ui, player, { x = area.width, y = 0, width = SIDEBAR_WIDTH, height = area.height })
  end
  if area.height < ui.height then
    timeline.draw(ui, player,
      { x = 0, y = area.height, width = ui.width, height = TIMELINE_HEIGHT })
  end
  dialogs.draw(ui, player, area)
  ui:draw_tip()
  ui.window:finish()
  player.draw_seconds = system.clock() - started
  return found
end

return picture

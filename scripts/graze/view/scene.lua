---Draws the world at the step that is shown, with its overlays and the scenario's marks.
local isolation = require "graze.view.isolation"
local section = require "graze.view.section"
local text = require "graze.util.text"
local theme = require "graze.view.theme"

local scene = {}

local MOST_LABELS = 12
---What a software renderer can draw at full speed; a fine picture has more time.
local QUALITIES = {
  [false] = { shadows = "hard", shadowed_triangles = 60000, pairs = 1500, cull = true },
  [true] = { shadows = "soft", shadowed_triangles = 5000000, pairs = 40000 },
}

local function draw_bodies(window, player, selected, isolated, quality)
  local show = player.show
  local tinted = show.contacts or not player.settings.model -- most parts of a real model touch
  local style = {
    palette = theme.palette,
    floor = theme.floor,
    touching = tinted and theme.fade(theme.touching, 0.92) or nil,
    touched = tinted and theme.fade(theme.touched, 0.9) or nil,
    near = tinted and theme.fade(theme.near, 0.7) or nil,
    selected = theme.fade(theme.selected, 0.15),
    selected_id = selected and selected.id,
    wire = show.wire and theme.wire or nil,
    ground = show.ground and theme.ground or nil,
    ground_height = player.history.opening.ground,
    see_through = show.xray or false,
    cull = quality.cull and not player.section,
    shadows = quality.shadows,
    most_shadowed_triangles = quality.shadowed_triangles,
  }
  if isolated then
    isolation.add_style(isolated, style)
  end
  window:bodies(player:moment().frame, style)
  if show.ground and not isolated then
    window:ground_grid(player.history.opening.ground, player.camera:grid_spacing(), theme.grid,
      theme.fade(theme.axes[1], 0.7), theme.fade(theme.axes[2], 0.7))
  end
end

local function draw_stages(window, player, selected)
  local history, frame, found = player.history, player:moment().frame, {}
  for _, stage in ipairs { "grid", "tree", "tasks" } do
    if player.show[stage] then
      local colors = theme.stages[stage]
      found[stage] = window:overlay(frame, stage, {
        first = colors[1], second = colors[2], depth = player.depth,
        selected = selected and selected.id,
      }, history.world)
    end
  end
  if player.show.snake then
    local previous = history.moments[player.shown - 1]
    previous = previous and previous.frame
    local id = selected and selected.deformed and selected.id or frame:deforming(previous)
    local colors = theme.stages.snake
    found.snake = {
      body = id and frame:body(id),
      trace = id and window:snake(frame, previous, id,
        { first = colors[1], second = colors[2], index = player.snake.index }),
    }
  end
  return found
end

local function draw_label(ui, point, words, color)
  local x, y = ui:project(point)
  if x then
    ui:label(x, y, words, color)
  end
end

local function draw_marks(ui, player)
  player.history.sketch:each_mark(player:moment().notes, player.history.world.rate, function(mark)
    local from, color = player:locate(mark.from), mark.color or theme.mark
    local to = mark.to and player:locate(mark.to)
    if from and mark.text then
      ui.window:world_line(from, from, 4, color)
      draw_label(ui, from, mark.text, color)
    elseif from and (to or not mark.to) then
      ui.window:world_line(from, to or from, mark.width or mark.size, color)
    end
  end)
end

local function draw_contacts(ui, frame, quality)
  ui.window:contacts(frame, {
    triangles = theme.triangles, segments = theme.segments, normals = theme.normals,
    clearances = theme.near, halo = theme.halo, most_pairs = quality.pairs,
  })
  for _, approach in ipairs(frame:approaches(nil, MOST_LABELS)) do
    draw_label(ui, approach.middle, text.number(approach.distance, 3), theme.near)
  end
end

---@param ui graze.view.Ui
---@param player graze.view.Player
---@param area graze.view.Area at the top left of the picture
---@param fine boolean
---@return table found what each overlay that is on has counted or traced
function scene.draw(ui, player, area, fine)
  local window, frame = ui.window, player:moment().frame
  local selected, isolated = player:body(player.selected), isolation.of(player)
  section.apply(player)
  window:set_camera(player.camera, math.ceil(area.width * ui.scale),
    math.ceil(area.height * ui.scale), ui.scale)
  draw_bodies(window, player, selected, isolated, QUALITIES[fine])
  local found = draw_stages(window, player, selected)
  if selected and not (found.tree or found.tasks) then -- its brackets would pass for a box
    window:outline(frame, selected.id, theme.fade(theme.selected, 0.8))
  end
  if isolated then
    isolation.draw_marks(ui, player, isolated)
  elseif player.show.contacts then
    draw_contacts(ui, frame, QUALITIES[fine])
  end
  draw_marks(ui, player)
  return found
end

return scene

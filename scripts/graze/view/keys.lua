---The viewer's keys, which the help lists too.
local keys = {}

local MOST_DEPTH = 63

local function toggle(name)
  return function(player)
    player.show[name] = not player.show[name]
  end
end

local function step(player, direction, input)
  player:step_by(direction * (input.shift and 10 or 1))
end

local function change_depth(player, direction)
  player.depth = math.max(math.min(player.depth + direction, MOST_DEPTH), 0)
end

local function change_snake(player, direction)
  local trace = player.snake.trace
  player.snake.index = trace and (trace.index - 1 + direction) % trace.count + 1
end

local function change_iteration(player, _, input)
  local trace = player.snake.trace
  if trace and #trace.iterations > 0 then
    local count = #trace.iterations
    local shown = math.min(player.snake.iteration or count, count)
    player.snake.iteration = (shown - 1 + (input.shift and -1 or 1)) % count + 1
  end
end

local function go_to_end(player)
  player:go_to(player.tape and (player.tape.final or player.tape.furthest) or 0)
end

local VIEWS = { { -90, 0 }, { 0, 0 }, { -90, 90 }, { -62, 24 } }

local function next_view(player)
  local camera, chosen = player.camera, 1
  for i, view in ipairs(VIEWS) do
    if camera.azimuth == view[1] and camera.elevation == view[2] then
      chosen = i % #VIEWS + 1
    end
  end
  camera.azimuth, camera.elevation = table.unpack(VIEWS[chosen])
  camera:update()
end

local function dismiss(player)
  if player.show.help then
    player.show.help = false
  elseif player:problem() and player:problem() ~= player.dismissed then
    player.dismissed = player:problem()
  else
    player.selected = nil
  end
end

---`names` maps each key to what its action is given: a direction, or else true. Only a key
---with a direction repeats while it is held.
local function bind(label, description, names, action)
  return { label = label, description = description, names = names or {}, action = action }
end

local function switch(key, description, name)
  return bind(key:upper(), description, { [key] = true }, toggle(name))
end

---@type table[] each is a `title` and a list of bindings
keys.groups = {
  {
    title = "Time",
    bind("Space", "play or pause", { space = true }, function(player) player:toggle_play() end),
    bind("← →", "a step; with Shift, ten", { left = -1, right = 1 }, step),
    bind("P  N", "the previous or next event", { p = -1, n = 1 }, function(player, direction)
      player:skip_to_event(direction)
    end),
    bind("−  +", "half or twice the speed",
      { ["-"] = 0.5, ["keypad -"] = 0.5, ["+"] = 2, ["="] = 2, ["keypad +"] = 2 },
      function(player, factor) player:change_speed(factor) end),
    bind("R  Home", "restart", { r = true, home = true }, function(player) player:restart() end),
    bind("End", "the last step", { ["end"] = true }, go_to_end),
  },
  {
    title = "Camera",
    bind("drag", "orbit"),
    bind("right drag", "pan; or drag with Shift"),
    bind("wheel", "zoom"),
    bind("click", "select a body"),
    bind("double click", "orbit about that point"),
    bind("F", "frame the selection, or all", { f = true }, function(player)
      player.to_frame = { player.selected }
    end),
    bind("V", "front, side, top, oblique", { v = true }, next_view),
  },
  {
    title = "Stages",
    switch("1", "occupied grid cells", "grid"),
    switch("2", "tree boxes", "tree"),
    switch("3", "the task tree's box pairs", "tasks"),
    switch("4", "the Snake", "snake"),
    switch("5", "timings", "timings"),
    bind("↑ ↓", "the depth of trees and tasks", { up = -1, down = 1 }, change_depth),
    bind("PgUp  PgDn", "another Snake", { pageup = -1, pagedown = 1 }, change_snake),
    bind("I", "its next iteration; with Shift, back", { i = true }, change_iteration),
  },
  {
    title = "Drawing",
    switch("c", "contacts and clearances", "contacts"),
    switch("g", "the ground", "ground"),
    switch("w", "triangles' edges", "wire"),
    switch("x", "see through the bodies", "xray"),
    bind("Tab", "the panels", { tab = true }, toggle("panels")),
  },
  {
    title = "Window",
    bind("F5", "reload the scenario", { f5 = true }, function(player) player:load() end),
    bind("S", "save a picture", { s = true }, function(player) player.wants_screenshot = true end),
    bind("H  F1", "this help", { h = true, f1 = true, ["/"] = true, ["?"] = true }, toggle("help")),
    bind("Esc", "close, or deselect", { escape = true }, dismiss),
    bind("Q", "quit", { q = true }, function(player) player.quitting = true end),
  },
}

---Acts on a key. The scenario's handlers come first, unless Ctrl is held.
---@param player graze.view.Player
---@param input { text: string, shift: boolean, control: boolean, repeated: boolean }
function keys.press(player, input)
  local key = input.text:lower()
  if not input.control and player:offer_key(key) then
    return
  end
  for _, group in ipairs(keys.groups) do
    for _, binding in ipairs(group) do
      if binding.names[key] and not (binding.names[key] == true and input.repeated) then
        return binding.action(player, binding.names[key], input)
      end
    end
  end
end

return keys

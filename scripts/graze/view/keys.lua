---The viewer's keys, which the help lists too.
local contacts = require "graze.view.contacts"
local lists = require "graze.view.panels.lists"
local section = require "graze.view.section"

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
  player:go_to(player.history and (player.history.final or player.history.furthest) or 0)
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
  elseif player.isolated then
    player.isolated = nil
  else
    player.selected = nil
  end
end

local function skip(player, direction)
  if player.tab == "contacts" then
    contacts.skip(player, direction)
  else
    player:skip_to_event(direction)
  end
end

local NEXT_TAB = { events = "contacts", contacts = "parts", parts = "events" }

local function show_all(player)
  for name in pairs(player.hidden) do
    player.hidden[name] = nil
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
    bind("P  N", "the previous or next in the list", { p = -1, n = 1 }, skip),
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
      local pair = player.isolated
      player.to_frame = pair and { pair.a, pair.b } or { player.selected }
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
    switch("d", "distance against time", "distance"),
    switch("g", "the ground", "ground"),
    switch("w", "triangles' edges", "wire"),
    switch("x", "see through the bodies", "xray"),
    bind("Tab", "the panels", { tab = true }, toggle("panels")),
  },
  {
    title = "Parts",
    bind("L", "events, contacts or parts", { l = true }, function(player)
      player.tab = NEXT_TAB[player.tab]
    end),
    bind("F3", "search the parts", { f3 = true }, function(player)
      player.tab, player.searching, player.show.panels = "parts", true, true
    end),
    bind("Delete", "hide or show the selection", { delete = true }, function(player)
      lists.toggle_part(player, player.selected)
    end),
    bind("U", "show every part", { u = true }, show_all),
    bind("K", "a section across X, Y, Z or none", { k = true }, section.cycle),
    bind(",  .", "move the section", { [","] = -1, ["."] = 1 }, section.move),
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

local function binding_of(key)
  for _, group in ipairs(keys.groups) do
    for _, binding in ipairs(group) do
      if binding.names[key] then
        return binding
      end
    end
  end
end

---A key goes by its letter. One that has none, as on a Russian keyboard or in a French one's row of
---digits, goes by its place on a US keyboard, unless its own sign has a use.
local function name_of(player, input)
  local key, place = input.text:lower(), (input.place or ""):lower()
  local is_known = binding_of(key) or player.history and player.history.sketch.handlers[key]
  return (is_known or key:find("^[a-z]") or place == "") and key or place
end

---Acts on a key. The scenario's handlers come first, unless Ctrl is held.
---@param player graze.view.Player
---@param input { text: string, place: string?, shift: boolean, control: boolean,
---  repeated: boolean }
function keys.press(player, input)
  local key = name_of(player, input)
  local binding = (input.control or not player:offer_key(key)) and binding_of(key)
  if binding and not (binding.names[key] == true and input.repeated) then
    binding.action(player, binding.names[key], input)
  end
end

return keys

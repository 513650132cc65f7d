---YAML as plain tables whose scalars stay text, from libyaml's events. lyaml.load would give no
---lines, set no limit on nesting, and turn a joint called "y" or "1" into a boolean or a number.
local source = require "graze.scenario.source"

local yaml = {}

local MAX_DEPTH = 64

local function parser_for(file, text)
  if not package.searchpath("yaml", package.cpath) then
    require("graze.model.modules").add("yaml")
  end
  local loaded, binding = pcall(require, "yaml")
  if not loaded then
    source.fail({ file = file }, "reading YAML needs the package lua-yaml (lyaml, in LuaRocks)")
  end
  local next_event = binding.parser(text)
  return function()
    local parsed, event = pcall(next_event)
    if not parsed then
      local problem = tostring(event)
      source.fail({ file = file, line = tonumber(problem:match("line: (%d+)")) },
        "this is not valid YAML: %s", problem:match("^(.-) at document") or problem)
    end
    return event
  end
end

---@param file string
---@param text string
---@return table documents a list
---@return table<table, integer> lines where each mapping and list starts
function yaml.parse(file, text)
  local documents, lines, anchors = {}, {}, {}
  local open = { { node = documents } }
  local function add(value, place)
    local parent = open[#open]
    if not parent.is_mapping then
      parent.node[#parent.node + 1] = value
    elseif parent.key == nil then
      parent.key = value
      if parent.node[value] ~= nil then
        source.fail(place, "the key %s comes twice", source.quote(tostring(value)))
      end
    else
      parent.node[parent.key], parent.key = value, nil
    end
  end
  for event in parser_for(file, text) do
    local kind, place = event.type, { file = file, line = event.start_mark.line + 1 }
    local value = kind == "SCALAR" and event.value
      or (kind == "MAPPING_START" or kind == "SEQUENCE_START") and {}
    if kind == "ALIAS" then
      add(anchors[event.anchor] or source.fail(place, "there is no anchor %s",
        source.quote(event.anchor)), place)
    elseif value then
      add(value, place)
      anchors[event.anchor or false] = value
    elseif kind == "MAPPING_END" or kind == "SEQUENCE_END" then
      open[#open] = nil
    end
    if type(value) == "table" then
      open[#open + 1], lines[value] = { node = value, is_mapping = kind == "MAPPING_START" },
        place.line
      if #open > MAX_DEPTH + 1 then
        source.fail(place, "it is nested deeper than the limit of %d", MAX_DEPTH)
      end
    end
  end
  return documents, lines
end

return yaml

---ROS's JointState messages name their joints in each row, in any order, and several publishers may
---share a topic. This gives each joint columns of its own, which are empty where a row lacks it.
local source = require "graze.scenario.source"
local system = require "graze.system"

local joint_states = {}

local MAX_JOINTS = 1000

---Where a row has each joint's name, position and velocity.
---@alias graze.Layout { name: integer, position: integer, velocity: integer? }[]

local function is_name(cell)
  return cell and cell ~= "" and not system.number(cell) and not cell:find("^%-?nan$")
end

local function count_names(row, first)
  local count = 0
  while is_name(row[first + count]) do
    count = count + 1
  end
  return count
end

---@return graze.Layout
local function arrays_from(first, count, has_velocities)
  local layout = {}
  for i = first, first + count - 1 do
    table.insert(layout,
      { name = i, position = i + count, velocity = has_velocities and i + 2 * count or nil })
  end
  return layout
end

---`ros2 topic echo --csv`: sec, nanosec, the frame, and four arrays, an empty one as an empty cell.
local function ros2_layout(row)
  local count = count_names(row, 4)
  local has_velocities = (row[4 + 2 * count] or "") ~= ""
  local efforts = row.width - 3 - 2 * count - (has_velocities and count or 1)
  local fits = count > 0 and (efforts == count or efforts == 1 and not row[row.width])
  return fits and arrays_from(4, count, has_velocities) or nil
end

---`rostopic echo -p` leaves an empty array out, and its header is that of the first message only.
local function rostopic_layout(header, first, header_has_velocities)
  return function(row)
    local count = count_names(row, first)
    local arrays = (#row - first + 1) / count
    local has_velocities = arrays == 4 or #row == #header and header_has_velocities
    return (arrays == 2 or arrays == 3 or arrays == 4) and arrays_from(first, count, has_velocities)
  end
end

---@return graze.Layout layout
---@return table<integer, true> taken the columns of the message's arrays
local function header_layout(header)
  local places, layout, taken = {}, {}, {}
  for i, name in ipairs(header) do
    places[name:lower()] = i
  end
  for i, name in ipairs(header) do
    local topic, index = name:sub(1, 200):lower():match("^(.*)name([[./]?%d+%]?)$")
    local position = topic and places[topic .. "position" .. index]
    if position then
      local velocity = places[topic .. "velocity" .. index]
      table.insert(layout, { name = i, position = position, velocity = velocity })
      taken[i], taken[position], taken[velocity or i] = true, true, true
      taken[places[topic .. "effort" .. index] or i] = true
    end
  end
  return layout, taken
end

local function is_in_order(layout, others)
  for i, joint in ipairs(layout) do
    if joint.name ~= others + i or joint.position ~= joint.name + #layout then
      return false
    end
  end
  return true
end

---@return graze.Row? header of the other columns
---@return integer[] kept where they are
---@return fun(row: graze.Row): graze.Layout?
local function recognise(sheet)
  local header = sheet.header
  if not header then
    return ros2_layout(sheet.rows[1]) and { "sec", "nanosec", "frame" }, { 1, 2, 3 }, ros2_layout
  end
  local layout, taken = header_layout(header)
  local others, kept = {}, {}
  for i, name in ipairs(header) do
    if not taken[i] then
      others[#others + 1], kept[#kept + 1] = name, i
    end
  end
  if layout[1] and sheet.writer == "rostopic" and is_in_order(layout, #kept) then
    return others, kept, rostopic_layout(header, layout[1].name, layout[1].velocity)
  end
  return layout[1] and others, kept, function(row)
    return row.width == header.width and layout or nil
  end
end

---Rewrites the sheet if it holds such messages.
---@param sheet graze.Sheet
---@return boolean rewritten
function joint_states.spread(sheet)
  local header, kept, layout_of = recognise(sheet)
  if not header then
    return false
  end
  local places = {}
  local function fail(row, ...)
    return source.fail({ file = sheet.file, line = row.line }, ...)
  end
  local function put(new, name, cell)
    if not places[name] then
      header[#header + 1], places[name] = name, #header + 1
    end
    if #header > #kept + 2 * MAX_JOINTS then
      fail(new, "the rows name more joints than the limit of %d", MAX_JOINTS)
    elseif new[places[name]] then
      fail(new, "this row names the joint %s twice", source.quote(name))
    end
    new[places[name]] = cell
  end
  for r, row in ipairs(sheet.rows) do
    local new = { line = row.line }
    for i, from in ipairs(kept) do
      new[i] = row[from]
    end
    for _, joint in ipairs(layout_of(row) or fail(row,
      "this row is not a whole JointState message: a cell is missing, or the file is cut off")) do
      local name = row[joint.name] or ""
      if name ~= "" and (row[joint.position] or "") == "" then
        fail(row, "the joint %s has no position", source.quote(name))
      elseif name ~= "" then
        put(new, name, row[joint.position])
      end
      if name ~= "" and joint.velocity then
        put(new, name .. "/velocity", row[joint.velocity])
      end
    end
    sheet.rows[r] = new
  end
  header.line, header.width = (sheet.header or sheet.rows[1]).line, #header
  sheet.header, sheet.writer = header, sheet.writer or "ros2 topic echo"
  sheet.is_sparse, sheet.has_joint_states = true, true
  return true
end

return joint_states

-- The results as Markdown and JSON, in files, and in the docs.
local json = require "dkjson"
local system = require "driver.system"

local report = {}

-- Three significant digits, or all of a whole number's, with commas between thousands.
function report.number(value)
  local digits = value == 0 and 0 or 2 - math.floor(math.log(math.abs(value), 10))
  if value ~= value or digits ~= math.tointeger(digits) then
    return tostring(value)
  end
  if math.type(value) == "float" and digits > 0 then
    return ("%." .. digits .. "f"):format(value)
  end
  local grouped = ("%.0f"):format(value):reverse():gsub("%d%d%d", "%0,")
  return (grouped:reverse():gsub("^(%-?),", "%1"))
end

local function cell(row, column)
  local value = row[column[1]]
  if type(value) ~= "number" then
    return value and (value:gsub("|", "\\|")) or ""
  end
  local unit = column.unit == true and row.unit or column.unit
  local suffix = (unit == "×" or unit == "%") and unit or unit and " " .. unit or ""
  return report.number(value) .. suffix
end

local function markdown_table(result)
  local lines = {}
  for _, column in ipairs(result.columns) do
    local cells, width, numeric, used = { column[2], "" }, 3, false, false
    for i, row in ipairs(result.rows) do
      cells[i + 2] = cell(row, column)
      numeric = numeric or type(row[column[1]]) == "number"
      used = used or cells[i + 2] ~= ""
    end
    for _, text in ipairs(cells) do
      width = math.max(width, utf8.len(text))
    end
    cells[2] = ("-"):rep(width - 1) .. (numeric and ":" or "-")
    for i, text in ipairs(used and cells or {}) do
      local padding = (" "):rep(width - utf8.len(text))
      local padded = numeric and padding .. text or text .. padding
      lines[i] = (lines[i] or "|") .. " " .. padded .. " |"
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

local function describe(machine)
  local family = machine.cpu_family and " (family " .. machine.cpu_family .. ")" or ""
  return ("%s%s, %d cores; %s; %s.\nFCL %s, Embree %s, CGAL %s.\n"):format(machine.cpu, family,
    machine.cores, machine.system, machine.compiler, machine.fcl, machine.embree, machine.cgal)
end

function report.markdown(results)
  local sections = { describe(results.machine) }
  for _, result in ipairs(results.tables) do
    table.insert(sections, "## " .. result.title .. "\n\n" .. markdown_table(result))
  end
  return table.concat(sections, "\n")
end

function report.json(results)
  local tables, order = setmetatable({}, { __jsontype = "object" }), {}
  local document = { format = "graze-bench", version = 1, tables = tables }
  document.machine, document.quick = results.machine, results.quick
  document.failures = results.failures
  for _, result in ipairs(results.tables) do
    tables[result.name] = result.rows
  end
  local seen = { format = true, version = true }
  local function collect_keys(value)
    for key, item in pairs(type(value) == "table" and value or {}) do
      if type(key) == "string" and not seen[key] then
        seen[key], order[#order + 1] = true, key
      end
      collect_keys(item)
    end
  end
  collect_keys(document)
  table.sort(order)
  order = { "format", "version", table.unpack(order) }
  return json.encode(document, { indent = true, keyorder = order }) .. "\n"
end

local function save_plots(results, folder)
  system.capture { "mkdir", "-p", folder }
  for _, plot in ipairs(results.plots) do
    system.write(folder .. "/" .. plot.name .. ".svg", plot.svg)
  end
end

function report.save(results, folder)
  save_plots(results, folder)
  system.write(folder .. "/results.md", report.markdown(results))
  system.write(folder .. "/results.json", report.json(results))
end

-- Replaces what stands between `<!-- bench NAME -->` and `<!-- end -->`, in any of the pages, with
-- the table NAME.
function report.publish(results, pages, image_folder)
  local function replace(name, content)
    local placed = false
    for _, page in ipairs(pages) do
      local text = system.read(page)
      local _, opening = text:find("<!-- bench " .. name .. " -->\n", 1, true)
      local closing = opening and text:find("<!-- end -->", opening, true)
      if closing then
        system.write(page, text:sub(1, opening) .. "\n" .. content .. "\n" .. text:sub(closing))
        placed = true
      end
    end
    if not placed then
      io.stderr:write(("graze: no page has a place for the table %s\n"):format(name))
    end
  end
  replace("machine", describe(results.machine))
  for _, result in ipairs(results.tables) do
    if not result.unfinished then
      replace(result.name, markdown_table(result))
    end
  end
  save_plots(results, image_folder)
end

return report

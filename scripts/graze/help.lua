---The text of --help, from the commands' declarations.
local text = require "graze.text"

local help = {}

local WIDTH = 80

help.EXIT_STATUS = "Exit status: 0 if all is well; 1 if a test failed, logs differ, or "
  .. "--fail-on-contact met a contact; 2 for bad usage, input or script, or a timeout."

---Such as "graze run SCENE [FLAG...]".
---@param name string
---@param command graze.Command
---@return string
function help.usage(name, command)
  local words = { "graze", name }
  local flag_words = command.flags and "[FLAG...]"
  for _, operand in ipairs(command.operands or {}) do
    local word = operand.name .. (operand.repeated and "..." or "")
    words[#words + 1] = operand.optional and "[" .. word .. "]" or word
    if operand.verbatim and flag_words then
      table.insert(words, 3, flag_words)
      flag_words = nil
    end
  end
  words[#words + 1] = flag_words
  words[#words + 1] = command.passed and ("[-- %s...]"):format(command.passed)
  return table.concat(words, " ")
end

---@param flag graze.Flag
---@return string
function help.flag(flag)
  return flag.help .. (flag.choices and " (" .. table.concat(flag.choices, ", ") .. ")" or "")
end

local function two_columns(rows)
  local width, lines = 0, {}
  for _, row in ipairs(rows) do
    width = math.max(width, #row[1])
  end
  for _, row in ipairs(rows) do
    for i, line in ipairs(text.wrap(row[2], WIDTH - width - 4)) do
      lines[#lines + 1] = "  " .. text.pad(i == 1 and row[1] or "", width + 2) .. line
    end
  end
  return table.concat(lines, "\n")
end

local function paragraphs(description)
  local wrapped = {}
  for paragraph in (description .. "\n\n"):gmatch("(%S.-)\n\n") do
    wrapped[#wrapped + 1] = table.concat(text.wrap(paragraph, WIDTH), "\n")
  end
  return table.concat(wrapped, "\n\n")
end

---@param name string
---@param command graze.Command
---@return string
function help.command(name, command)
  local rows = {}
  for i, flag in ipairs(command.flags or {}) do
    rows[i] = { "--" .. flag.name .. (flag.value and " " .. flag.value or ""), help.flag(flag) }
  end
  rows[#rows + 1] = { "--help", "show this text" }
  local sections = {
    "Usage: " .. help.usage(name, command),
    paragraphs(command.description or command.summary),
    "Flags:\n" .. two_columns(rows),
    command.examples and "Examples:\n  " .. table.concat(command.examples, "\n  "),
  }
  return table.concat(sections, "\n\n") .. "\n"
end

---@param names string[]
---@param find fun(name: string): graze.Command
---@return string
function help.overview(names, find)
  local rows = {}
  for i, name in ipairs(names) do
    rows[i] = { name, find(name).summary }
  end
  return table.concat({
    "graze: an exact, Lua-scriptable collision sandbox",
    "Usage: graze COMMAND [ARG...]\n       graze COMMAND --help\n       graze --version",
    "Commands:\n" .. two_columns(rows),
    paragraphs(help.EXIT_STATUS),
  }, "\n\n") .. "\n"
end

return help

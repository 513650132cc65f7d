---Reads a command line by a command's own declaration.
local system = require "graze.system"

---@class graze.Flag
---@field name string without the dashes; in the options, "-" becomes "_"
---@field help string
---@field value string? its value's name, such as "FILE" or "DIR"; without one, a switch
---@field count integer? how many words follow, if more than one; its option is then a list
---@field parse (fun(word: string): any, string?)? the value, or nil and what was expected
---@field choices string[]? the values that it takes
---@field repeated boolean? it may be given often, and its option is a list

---@class graze.Operand
---@field name string such as "SCENE"
---@field optional boolean?
---@field choices string[]? the values that it takes
---@field repeated boolean? takes all that remain
---@field verbatim boolean? the words from here on are not read as flags

---A module in graze/commands/, named after its command.
---@class graze.Command
---@field summary string one line, in lower case
---@field description string? paragraphs for --help
---@field operands graze.Operand[]?
---@field flags graze.Flag[]?
---@field passed string? names the words after "--", which then go to `options.passed`
---@field examples string[]?
---@field run fun(options: table, operands: string[]): integer? returns the exit status

local flags = {}

local Refusal = { __name = "graze.Refusal" }

function Refusal:__tostring()
  return self.message
end

---Ends the command with status 2 and a message that has no traceback.
---@param format string
---@param ... any
function flags.refuse(format, ...)
  error(setmetatable({ message = format:format(...) }, Refusal))
end

---@param problem any
---@return boolean
function flags.is_refusal(problem)
  return getmetatable(problem) == Refusal
end

---A finite decimal number, or nil.
---@param word string
---@return number?
function flags.to_number(word)
  local number = word:find("^[-+]?[0-9.][-+0-9.eE]*$") and tonumber(word)
  return number and number - number == 0 and number or nil
end

---Makes a `parse` for the numbers that `accepts` accepts.
---@param expected string
---@param accepts fun(number: number): any
---@return fun(word: string): number?, string?
function flags.number(expected, accepts)
  return function(word)
    local number = flags.to_number(word)
    return number and accepts(number) and number or nil, expected
  end
end

flags.seconds = flags.number("a number of seconds, 0 or more", function(number)
  return number >= 0
end)

flags.positive = flags.number("a number greater than 0", function(number)
  return number > 0
end)

flags.count = flags.number("a whole number, 1 or more", function(number)
  return math.type(number) == "integer" and number >= 1
end)

flags.threads = flags.number("a whole number from 1 to 256", function(number)
  return math.type(number) == "integer" and number >= 1 and number <= 256
end)

---A `parse` for NAME=VALUE.
---@param word string
---@return { name: string, value: string }?
---@return string
function flags.assignment(word)
  local name, value = word:match("^([^=]+)=(.*)$")
  return name and { name = name, value = value }, "NAME=VALUE"
end

local function find_flag(command, word)
  local names = { "--help" }
  for _, flag in ipairs(command.flags or {}) do
    if word == "--" .. flag.name then
      return flag
    end
    names[#names + 1] = "--" .. flag.name
  end
  flags.refuse("unknown flag %s%s", word, system.suggest(word, names))
end

local function check_choice(what, choices, word)
  for _, choice in ipairs(choices) do
    if word == choice then
      return word
    end
  end
  local hint = system.suggest(word, choices)
  flags.refuse('%s takes one of %s, not "%s"%s', what, table.concat(choices, ", "), word, hint)
end

local function parse_value(flag, word)
  if flag.choices then
    return check_choice("--" .. flag.name, flag.choices, word)
  elseif not flag.parse then
    return word
  end
  local value, expected = flag.parse(word)
  if value == nil then
    flags.refuse('--%s takes %s, not "%s"', flag.name, expected or flag.value, word)
  end
  return value
end

local function option_name(flag)
  return (flag.name:gsub("-", "_"))
end

---Reads the flag at `words[at]`, and returns the position after it.
local function read_flag(command, words, at, options)
  local name, attached = words[at]:match("^([^=]*)=(.*)$")
  local flag = find_flag(command, name or words[at])
  local value = true ---@type any
  if flag.value then
    local values = {}
    for i = 1, flag.count or 1 do
      at = attached and at or at + 1
      local word = attached or words[at]
      if not word or word == "" or not attached and word:find("^%-%-") then
        flags.refuse("--%s needs a value: %s", flag.name, flag.value)
      end
      values[i], attached = parse_value(flag, word), nil
    end
    value = flag.count and values or values[1]
  elseif attached then
    flags.refuse("--%s takes no value", flag.name)
  end
  local key = option_name(flag)
  if flag.repeated then
    table.insert(options[key], value)
  elseif options[key] ~= nil and flag.value then
    flags.refuse("--%s is given twice", flag.name)
  else
    options[key] = value
  end
  return at + 1
end

local function check_operands(declared, operands)
  local missing, last = declared[#operands + 1], declared[#declared]
  if missing and not missing.optional then
    flags.refuse("%s is missing", missing.name)
  elseif #operands > #declared and not (last and last.repeated) then
    flags.refuse('unexpected argument "%s"', operands[#declared + 1])
  end
  for i, operand in ipairs(declared) do
    if operand.choices and operands[i] then
      check_choice(operand.name, operand.choices, operands[i])
    end
  end
end

---@param command graze.Command
---@param words string[]
---@return table options `help` is set if --help was met
---@return string[] operands
function flags.parse(command, words)
  local declared, operands = command.operands or {}, {}
  local options = { passed = command.passed and {} }
  for _, flag in ipairs(command.flags or {}) do
    options[option_name(flag)] = flag.repeated and {} or nil
  end
  local at = 1
  while words[at] do
    local word, next_operand = words[at], declared[#operands + 1]
    if next_operand and next_operand.verbatim then
      table.move(words, at, #words, #operands + 1, operands)
      break
    elseif word == "--" then
      local rest = options.passed or operands
      table.move(words, at + 1, #words, #rest + 1, rest)
      break
    elseif word == "--help" or word == "-h" then
      return { help = true }, {}
    elseif word:find("^%-.") then
      at = read_flag(command, words, at, options)
    else
      operands[#operands + 1], at = word, at + 1
    end
  end
  check_operands(declared, operands)
  return options, operands
end

return flags

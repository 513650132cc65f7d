---What a command declares, and the argparse parser that is made from that.
local argparse = require "argparse"
local check = require "graze.util.check"
local params = require "graze.scenario.params"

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

---A module in cli/commands/, named after its command.
---@class graze.Command
---@field summary string one line, in lower case
---@field description string? paragraphs for --help
---@field operands graze.Operand[]?
---@field flags graze.Flag[]?
---@field passed string? names the words after "--", which then go to `options.passed`
---@field examples string[]?
---@field run fun(options: table, operands: string[]): integer? returns the exit status

local flags = {}

---Makes a `parse` for the numbers that `accepts` accepts.
---@param expected string
---@param accepts fun(number: number): any
---@return fun(word: string): number?, string?
function flags.number(expected, accepts)
  return function(word)
    local number = params.to_number(word)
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

---The values of --set, by name.
---@param assignments { name: string, value: string }[]
---@return table<string, string>
function flags.texts_of(assignments)
  local texts = {}
  for _, assignment in ipairs(assignments) do
    if texts[assignment.name] then
      check.refuse('--set gives "%s" twice', assignment.name)
    end
    texts[assignment.name] = assignment.value
  end
  return texts
end

---Such as "graze run SCENE [FLAG...]". argparse's own would list every flag.
---@param name string
---@param command graze.Command
---@return string
function flags.usage(name, command)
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
function flags.help(flag)
  return flag.help .. (flag.choices and " (" .. table.concat(flag.choices, ", ") .. ")" or "")
end

local function add_option(parser, flag)
  local names = {}
  for word in flag.value:gmatch("%S+") do
    names[#names + 1] = word
  end
  local option = parser:option("--" .. flag.name, flags.help(flag)) {
    args = flag.count or 1, count = flag.repeated and "*" or nil, overwrite = false,
    argname = flag.count and names or flag.value, choices = flag.choices,
  }
  option:convert(function(word)
    local value, expected = word ~= "" and word or nil, flag.value
    if value and flag.parse then
      value, expected = flag.parse(word)
    end
    return value, ('--%s takes %s, not "%s"'):format(flag.name, expected or flag.value, word)
  end)
end

---Gives an argparse parser, or one of its commands, a command's flags, operands and help.
---@param parser table
---@param name string
---@param command graze.Command
---@return table parser
function flags.declare(parser, name, command)
  for _, flag in ipairs(command.flags or {}) do
    if flag.value then
      add_option(parser, flag)
    else
      parser:flag("--" .. flag.name, flag.help)
    end
  end
  for i, operand in ipairs(command.operands or {}) do
    local many = operand.repeated and (operand.optional and "*" or "+")
    parser:argument(operand.name) {
      args = many or operand.optional and "?" or 1, choices = operand.choices, hidden = true,
      target = "operand " .. i,
    }
  end
  return parser {
    usage = "Usage: " .. flags.usage(name, command), help_max_width = 80,
    description = (command.description or command.summary):gsub("(%S)\n(%S)", "%1 %2"),
    epilog = command.examples and "Examples:\n   " .. table.concat(command.examples, "\n   "),
  }
end

---argparse takes every word that starts with "-" for a flag, so `--at -1` becomes `--at=-1`.
local function attach_values(command, words)
  local takes_value, attached = {}, {}
  for _, flag in ipairs(command.flags or {}) do
    takes_value["--" .. flag.name] = flag.value
  end
  for _, word in ipairs(words) do
    local joins = takes_value[attached[#attached]] and word:find("^%-[^-]")
    attached[#attached + (joins and 0 or 1)] = joins and attached[#attached] .. "=" .. word or word
  end
  return attached
end

---How many of the words are graze's own. The others are for a script, or for busted.
local function own_count(parser, command, words)
  local last = command.operands and command.operands[#command.operands]
  for i, word in ipairs(words) do
    if command.passed and word == "--" then
      return i - 1
    elseif last and last.verbatim and parser:pparse { table.unpack(words, 1, i) } then
      return i
    end
  end
  return #words
end

---Reads a command's words. With --help among them, it prints the help and exits.
---@param name string
---@param command graze.Command
---@param words string[]
---@return table options
---@return string[] operands
function flags.parse(name, command, words)
  local parser = flags.declare(argparse("graze " .. name), name, command)
  local count = own_count(parser, command, words)
  local own = attach_values(command, table.move(words, 1, count, 1, {}))
  local parsed, options = parser:pparse(own)
  if not parsed then
    check.refuse('%s\n%s\nTry "graze %s --help".', options, parser:get_usage(), name)
  end
  local operands = {}
  for i, operand in ipairs(command.operands or {}) do
    local given = options["operand " .. i]
    given, options["operand " .. i] = operand.repeated and given or { given }, nil
    table.move(given, 1, #given, #operands + 1, operands)
  end
  options.passed = command.passed and table.move(words, count + 2, #words, 1, {})
  return options, command.passed and operands
    or table.move(words, count + 1, #words, #operands + 1, operands)
end

return flags

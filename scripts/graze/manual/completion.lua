---Completion scripts for shells, from the commands' declarations.
local quote = require("graze.path").shell_quote

---@type table<string, fun(names: string[], find: fun(name: string): graze.Command): string>
local completion = {}

local HELP = { name = "help", help = "show its help" }

local function flags_of(command)
  local all = table.move(command.flags or {}, 1, #(command.flags or {}), 1, {})
  all[#all + 1] = HELP
  return all
end

---What completes a flag's value or an operand: "words", "folders", "files" or "nothing".
local function kind_of(declared)
  local name = declared.value or declared.name
  if declared.choices then
    return "words"
  elseif name:find("DIR$") then
    return "folders"
  end
  return (name == "FILE" or not declared.value) and "files" or "nothing"
end

local function operand_of(command)
  return (command.operands or {})[1] or { value = "NONE" }
end

local BASH = [==[
# Completion of graze in bash, written by "graze completion bash".
_graze_offer() {
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "$@" -- "$word")
}

_graze() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  COMPREPLY=()
  # bash splits --flag=value at the sign.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if ((COMP_CWORD == 1)); then
    _graze_offer -W %s
    return 0
  fi
  case "${COMP_WORDS[1]} $before $word" in
%s
  esac
  return 0
}

complete -o default -F _graze graze
]==]

local function bash_action(declared)
  return ({
    words = "_graze_offer -W " .. quote(table.concat(declared.choices or {}, " ")),
    folders = "compopt -o filenames 2>/dev/null; _graze_offer -d",
    files = ":",
    nothing = "_graze_offer -W ''",
  })[kind_of(declared)]
end

function completion.bash(names, find)
  local cases = {}
  local function add(pattern, action)
    cases[#cases + 1] = ("    %s) %s ;;"):format(pattern, action)
  end
  for _, name in ipairs(names) do
    local words = {}
    for i, flag in ipairs(flags_of(find(name))) do
      words[i] = "--" .. flag.name
      if flag.value then
        add(("'%s --%s '*"):format(name, flag.name), bash_action(flag))
      end
    end
    add(("'%s '*' -'*"):format(name), bash_action { name = "", choices = words })
    add(("'%s '*"):format(name), bash_action(operand_of(find(name))))
  end
  return BASH:format(quote(table.concat(names, " ") .. " --help --version"),
    table.concat(cases, "\n"))
end

local ZSH = [[
#compdef graze
# Completion of graze in zsh, written by "graze completion zsh".
_graze() {
  if ((CURRENT == 2)); then
    local -a graze_commands=(
      %s
    )
    _describe command graze_commands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
%s
  esac
}

if [ "$funcstack[1]" = _graze ]; then
  _graze "$@"
else
  compdef _graze graze
fi
]]

local function zsh_value(declared)
  local action = ({
    words = "(" .. table.concat(declared.choices or {}, " ") .. ")",
    folders = "_files -/", files = "_files", nothing = " ",
  })[kind_of(declared)]
  return (":%s:%s"):format((declared.value or declared.name):gsub(":", "\\:"), action)
end

function completion.zsh(names, find)
  local summaries, cases = {}, {}
  for i, name in ipairs(names) do
    local specs = { quote("*" .. zsh_value(operand_of(find(name)))) }
    for _, flag in ipairs(flags_of(find(name))) do
      specs[#specs + 1] = quote(("%s--%s%s[%s]%s"):format(flag.repeated and "*" or "", flag.name,
        flag.value and "=" or "", flag.help:gsub("[][:\\]", "\\%0"),
        flag.value and zsh_value(flag):rep(flag.count or 1) or ""))
    end
    summaries[i] = quote(name .. ":" .. find(name).summary)
    cases[i] = ("    %s) _arguments %s ;;"):format(name, table.concat(specs, " \\\n      "))
  end
  return ZSH:format(table.concat(summaries, "\n      "), table.concat(cases, "\n"))
end

local function fish_quote(text)
  return "'" .. text:gsub("[\\']", "\\%0") .. "'"
end

local function fish_action(declared)
  return ({
    words = "-f -a " .. fish_quote(table.concat(declared.choices or {}, " ")),
    folders = "-f -a '(__fish_complete_directories)'", files = "-F", nothing = "-f",
  })[kind_of(declared)]
end

function completion.fish(names, find)
  local lines = { '# Completion of graze in fish, written by "graze completion fish".' }
  local function add(condition, format, ...)
    lines[#lines + 1] = ("complete -c graze -n %s " .. format):format(fish_quote(condition), ...)
  end
  add("__fish_use_subcommand", "-f -l version -l help")
  for _, name in ipairs(names) do
    local within = "__fish_seen_subcommand_from " .. name
    add("__fish_use_subcommand", "-f -a %s -d %s", name, fish_quote(find(name).summary))
    if kind_of(operand_of(find(name))) ~= "files" then
      add(within, "%s", fish_action(operand_of(find(name))))
    end
    for _, flag in ipairs(flags_of(find(name))) do
      add(within, "-l %s%s -d %s", flag.name, flag.value and " -r " .. fish_action(flag) or "",
        fish_quote(flag.help))
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return completion

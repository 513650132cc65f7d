---The man page, from the commands' declarations.
local cli = require "graze.cli"
local flags = require "graze.cli.flags"
local system = require "graze.system"

local DESCRIPTION = [[
Testers write Lua scenarios that spawn triangle meshes, move and deform them, and log collision
events. graze runs them headless or in a window, checks them in busted specs, and sweeps their
parameters. Its answers are exact, and a scenario gives the same log on every run.

A scenario is trusted code, like any test. A mesh, model, CSV or log file is data, and never runs
any.]]

local ENVIRONMENT = {
  { "GRAZE_THREADS", "the threads of a world that doesn't choose (default: one for each core)" },
  { "GRAZE_SIMD", '"baseline" keeps to the vector instructions that every CPU has' },
  { "GRAZE_FULL_TRACEBACK", "if set, tracebacks also show graze's own frames" },
  { "NO_COLOR", "if not empty, output has no colour" },
}

local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ['"'] = "\\(dq" }

local function escape(text)
  return (("\n" .. text):gsub("[\\'\"-]", ESCAPES):gsub("\n%.", "\n\\&."):sub(2))
end

local function paragraphs(text)
  return (escape(text):gsub("\n\n+", "\n.PP\n"))
end

local function entry(term, value, meaning)
  local argument = value and " \\fI" .. escape(value) .. "\\fR" or ""
  return (".TP\n\\fB%s\\fR%s\n%s"):format(escape(term), argument, escape(meaning))
end

local function add_command(lines, name, command)
  lines[#lines + 1] = '.SS "' .. escape(flags.usage(name, command)) .. '"'
  lines[#lines + 1] = paragraphs(command.description or command.summary)
  for _, flag in ipairs(command.flags or {}) do
    lines[#lines + 1] = entry("--" .. flag.name, flag.value, flags.help(flag))
  end
  if command.examples then
    lines[#lines + 1] = ".PP\n.EX\n" .. escape(table.concat(command.examples, "\n")) .. "\n.EE"
  end
end

local function page()
  local names, find = cli.command_names(), cli.command
  local lines = {
    ('.TH GRAZE 1 "" "graze %s" "User Commands"'):format(system.version),
    ".nh\n.ad l\n.SH NAME\ngraze \\- an exact, Lua\\-scriptable collision sandbox",
    ".SH SYNOPSIS\n\\fBgraze\\fR \\fICOMMAND\\fR [\\fIARG\\fR...]",
    ".br\n\\fBgraze\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n\\fBgraze \\-\\-version\\fR",
    ".SH DESCRIPTION\n" .. paragraphs(DESCRIPTION),
  }
  for _, name in ipairs(names) do
    lines[#lines + 1] = entry(name, nil, find(name).summary)
  end
  lines[#lines + 1] = ".SH COMMANDS"
  for _, name in ipairs(names) do
    add_command(lines, name, find(name))
  end
  lines[#lines + 1] = '.SH "EXIT STATUS"\n' .. escape(cli.EXIT_STATUS:match(": (.*)"))
  lines[#lines + 1] = ".SH ENVIRONMENT"
  for _, variable in ipairs(ENVIRONMENT) do
    lines[#lines + 1] = entry(variable[1], nil, variable[2])
  end
  lines[#lines + 1] = '.SH "SEE ALSO"\n.BR lua5.4 (1),\n.BR busted (1),'
  lines[#lines + 1] = "and the pages in graze\\(aqs docs folder.\n"
  return table.concat(lines, "\n")
end

---@type graze.Command
return {
  summary = "print the man page",
  description = "Prints graze's man page, as roff. An installed graze has it as graze(1).",
  examples = { "graze manual | man -l -" },
  run = function()
    io.stdout:write(page())
  end,
}

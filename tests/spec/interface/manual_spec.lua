local cli = require "graze.cli"
local shell = require "support.shell"

describe("the man page", function()
  it("is set without a warning, with every command, flag and example as it is typed", function()
    local result = shell.run("graze manual | LC_ALL=C MANWIDTH=400 man --warnings -l -")
    assert.same({ 0, "" }, { result.status, result.err })
    local page = result.out:gsub("%s+", " ")
    for _, name in ipairs(cli.command_names()) do
      local command = cli.command(name)
      assert.matches(require("graze.cli.flags").usage(name, command), page, 1, true)
      for _, flag in ipairs(command.flags or {}) do
        local words = ("--%s %s%s"):format(flag.name, flag.value and flag.value .. " " or "",
          flag.help)
        assert.matches(words, page, 1, true)
      end
      for _, example in ipairs(command.examples or {}) do
        assert.matches(example, page, 1, true)
      end
    end
  end)
end)

-- Each script prints what its shell offers for the end of a line, a word to a line.
local DRIVERS = {
  bash = [[
    source <(graze completion bash)
    read -ra COMP_WORDS <<<"$1"
    [ "${1: -1}" != ' ' ] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _graze
    [ ${#COMPREPLY[@]} != 0 ] || COMPREPLY=($(compgen -f -- "${COMP_WORDS[-1]}"))
    printf '%s\n' "${COMPREPLY[@]}"]],
  fish = "graze completion fish | source; complete -C $argv[1] | cut -f1",
  -- zsh completes only in its line editor, so this types into one, and reads the line back.
  zsh = [[
    zmodload zsh/zpty
    zpty editor zsh -f -i
    zpty -w editor 'autoload compinit; compinit -u -D; source <(graze completion zsh)'
    zpty -w editor 'graze() { print -r -- "<""$@[-1]>" }'
    zpty -w editor "$1"$'\t'
    zpty -r -m editor reply '*<[a-z-][a-z./-]*>'$'\r''*'
    zpty -d editor
    print -r -- ${${reply##*<}%%>*}]],
}

for name, driver in pairs(DRIVERS) do
  describe("completion in " .. name .. " #unsanitized", function()
    it("offers commands, flags, choices, files and folders", function()
      local folder <close> = shell.folder { driver = driver, ["scene.lua"] = "", ["report/a"] = "" }
      for line, expected in pairs {
        ["graze sw"] = "sweep", ["graze run scene.lua --fail"] = "--fail-on-contact",
        ["graze completion z"] = "zsh", ["graze run scene."] = "scene.lua",
        ["graze test --report rep"] = "report",
      } do
        local command = "HOME=$PWD XDG_DATA_HOME=/dev/null TERM=dumb timeout 20 %s driver %s"
        local result =
          folder:run(command:format(name == "fish" and "fish -N" or name, shell.quote(line)))
        assert.equal(expected, result.out:match("^(.-)/?\n$"),
          line .. ": " .. result.out .. result.err)
      end
    end)
  end)
end

describe("graze completion", function()
  it("refuses a shell that it doesn't know", function()
    local result = shell.run("graze completion bsh")
    assert.equal(2, result.status)
    assert.matches("'SHELL' must be one of 'bash', 'zsh', 'fish'", result.err, 1, true)
  end)
end)

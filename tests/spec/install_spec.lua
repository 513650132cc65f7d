local shell = require "support.shell"

describe("an installed copy #unsanitized", function()
  it("runs scenarios and specs and links a C program, after being moved", function()
    local folder <close> = shell.folder()
    local line = [[cmake --install %s --prefix first && mv first 'a b' && %s "$PWD/a b"]]
    local result = folder:run(line:format(shell.quote(shell.build),
      shell.quote(shell.source .. "/tests/install/prefix.sh")))
    assert.equal(0, result.status, result.out .. result.err)
  end)
end)

-- An input is the model within an archive, whose checksum would otherwise stop every change.
local files = require "graze.util.files"
local import = require "support.models"
local archive = require "spec.support.archive"

return {
  file = "model.3mf",
  read = function(path)
    local bytes = files.read(path)
    os.remove(path)
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(archive.threemf(bytes)):flush())
    return import(path)
  end,
}

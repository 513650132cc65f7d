-- Usage: graze lua precompile.lua ARCHIVE FILE...
-- Compiles the files, and argparse, into the archive that runtime/cli/chunks.c reads.
local archive = ...
local sources = { assert(package.searchpath("argparse", package.path)), select(2, ...) }

local START, ENTRY = "=I4I4", "=I4I4I4"

local entries, records, size = {}, {}, START:packsize() + #sources * ENTRY:packsize()
for i, source in ipairs(sources) do
  local file <close> = assert(io.open(source, "rb"))
  local text, name = file:read "a", "@" .. source
  local dump = string.dump(assert(load(text, name, "t")))
  local _, head_size = dump:find(name, 1, true)
  local body = dump:sub(head_size + 1)
  entries[i], records[i] = ENTRY:pack(size, #text, #body), text .. body
  size = size + #records[i]
end

local file = assert(io.open(archive .. ".new", "wb"))
assert(file:write(START:pack(size, #sources), table.concat(entries), table.concat(records)))
assert(file:close())
assert(os.rename(archive .. ".new", archive))

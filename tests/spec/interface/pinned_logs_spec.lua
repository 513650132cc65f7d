-- A golden leaves out points and normals, and forgives rounding. These hashes forgive nothing.
-- After a change that is meant to move a log, run this spec with GRAZE_REPIN=1.
local files = require "graze.util.files"
local shell = require "support.shell"

local FIXTURE = shell.source .. "/tests/fixtures/scene_logs.sha256"

local function hash_of(scene, environment)
  local folder <close> = shell.folder()
  local line = "%s graze run %s --quiet --log run.jsonl >&2 && sha256sum run.jsonl"
  local result = folder:run(line:format(environment,
    shell.quote(shell.source .. "/scenes/" .. scene)))
  assert.equal(0, result.status, result.err)
  return result.out:match("^%x+")
end

local scenes = {}
for name in shell.run("LC_ALL=C ls scenes").out:gmatch("[^\n]+") do
  if name:match("%.lua$") and not name:match("_spec%.lua$") then
    scenes[#scenes + 1] = name
  end
end

if os.getenv("GRAZE_REPIN") then
  local lines = {}
  for i, scene in ipairs(scenes) do
    lines[i] = ("%s  %s\n"):format(hash_of(scene, ""), scene)
  end
  assert(files.write(FIXTURE, table.concat(lines)))
end

describe("the whole log has its pinned hash on both CPU paths, for #unsanitized", function()
  local pinned = {}
  for hash, scene in files.read(FIXTURE):gmatch("(%x+)  ([^\n]+)") do
    pinned[scene] = hash
  end
  for _, scene in ipairs(scenes) do
    it(scene, function()
      assert.equal(pinned[scene], hash_of(scene, ""))
      assert.equal(pinned[scene], hash_of(scene, "GRAZE_SIMD=baseline"))
    end)
  end
end)

#!/usr/bin/env bash
# Usage: use.sh PROGRAM
#
# Uses graze as a tester would, from a new folder: a scenario, a spec with a golden, a model.
set -euo pipefail
graze=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cat >crate.urdf <<'END'
<robot name="crate">
  <link name="box"><collision><geometry><box size="1 1 1"/></geometry></collision></link>
</robot>
END
cat >drop.lua <<'END'
local graze = require "graze"
local world = graze.world { duration = 3 }
world:spawn { name = "floor", mesh = graze.mesh.box(9, 9, 1), position = { 0, 0, -0.5 } }
local crate = world:import("crate.urdf", { name = "crate", position = { 0, 0, 2.5 } })
crate.root:set_motion(graze.motion.linear { velocity = { 0, 0, -1 } })
return world
END
cat >drop_spec.lua <<'END'
local graze = require "graze"
require "graze.busted"
describe("the crate", function()
  it("lands", function()
    local log = graze.load("drop.lua"):run()
    assert.collides(log, "crate/box", "floor", { at = 2 })
    assert.matches_golden(log)
  end)
end)
END

"$graze" run drop.lua --log drop.jsonl
grep -q '"type":"enter"' drop.jsonl
"$graze" test --update
"$graze" test --report report
sed -i 's/at = 2/at = 1/' drop_spec.lua
status=0
"$graze" test >/dev/null || status=$?
((status == 1))

std = "lua54"
max_line_length = 100
codes = true
exclude_files = { "build/", "build-*/" }

files["**/*_spec.lua"] = { std = "+busted" }
files["tests/spec/"] = { std = "+busted" }
-- Definitions name their arguments and have no bodies.
files["**/*.d.lua"] = { unused = false, unused_args = false }

-- Runs busted inside the graze program, which a sanitized build needs:
--   BUILD/graze lua tests/spec/support/busted.lua [SPEC...]
require("busted.runner") { standalone = false }

---What the assertions know of the busted run around them. It lives in the registry, because busted
---unloads modules after each spec file.
local check = require "graze.util.check"

---@class graze.test.Session
---@field subscribed boolean?
---@field file string? the spec file that is running, as an absolute path
---@field spec { name: string, unnamed: integer }? the `it` that is running
---@field owners table<string, { spec: table|string, name: string }> who has claimed each golden
---@field updated table<string, graze.Log> what --update will write
---@field update boolean? under `graze test --update`
---@field on_golden fun(claim: graze.test.Claim)? under `graze test`
---@field on_evidence fun(evidence: graze.test.Evidence)? under `graze test`
local session = check.shared("session")
session.owners, session.updated = session.owners or {}, session.updated or {}

return session

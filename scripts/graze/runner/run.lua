---The parent's side of `graze test`: hands pieces to workers, and gathers what they report.
local check = require "graze.util.check"
local listener = require "graze.runner.listener"
local path = require "graze.util.path"
local plan = require "graze.runner.plan"
local progress = require "graze.util.progress"
local results = require "graze.runner.results"
local system = require "graze.system"
local workers = require "graze.runner.workers"

---@class graze.test.RunDef
---@field settings table busted's
---@field files string[]
---@field filter string?
---@field whole boolean? see graze.test.Piece
---@field update boolean?
---@field jobs integer
---@field timeout number
---@field shard graze.Shard

local run = {}

local FILES_FOR_A_JOB = 4 -- with this many, whole files keep every worker busy
local FILE_NODE = listener.FILE_NODE

local function new_result(node, piece, status)
  return {
    id = node.id, name = node.name, order = node.order, line = node.line, is_spec = node.is_spec,
    file = piece.file, round = piece.round, status = status, seconds = 0,
  }
end

---Loads every file to learn the names of its specs, and runs none.
---@param def graze.test.RunDef
---@return graze.test.Listing[]
function run.list(def)
  local listings, queue, done = {}, {}, 0
  local bar <close> = progress.new(#def.files, "files listed")
  for i, file in ipairs(def.files) do
    local listing = { file = file, specs = {}, names = {} }
    listings[i], queue[i] = listing, {
      run = function(send)
        local piece = { file = file, filter = def.filter, listing = true, whole = def.whole }
        listener.run(def.settings, piece, send)
      end,
      on_message = function(message)
        for _, spec in ipairs(message.specs or {}) do
          table.insert(listing.specs, spec)
          table.insert(listing.names, spec.name)
        end
        listing.problem = listing.problem or message.status and message.message
      end,
      on_end = function(problem, _, timed_out)
        listing.problem, listing.timed_out = listing.problem or problem, timed_out
        listing.names, done = not listing.problem and listing.names or nil, done + 1
        bar:update(done)
      end,
    }
  end
  workers.run(queue, def)
  return listings
end

---@class graze.test.Run
---@field def graze.test.RunDef
---@field queue graze.Job[]
---@field results graze.test.Result[]
---@field claims graze.test.Claim[]
---@field files table<string, { pieces: integer, results: graze.test.Result[], printed: string }>
---@field seen table<string|graze.test.Result, true>
---@field on_file fun(file: string, results: graze.test.Result[], printed: string)
---@field on_result fun(result: graze.test.Result)
local Run = {}
Run.__index = Run

function Run:record(result)
  local key = results.block_key(result) or result
  if self.seen[key] then
    return
  end
  self.seen[key] = true
  table.insert(self.results, result)
  table.insert(self.files[result.file].results, result)
  self.on_result(result)
  self.stopped = self.stopped or results.is_failure(result) and not self.def.settings["keep-going"]
  for i = self.stopped and #self.queue or 0, 1, -1 do
    table.remove(self.queue, i).on_dropped()
  end
end

---Ends the innermost block or spec. A block has a result only if it went wrong.
function Run:leave(piece, open, outcome)
  local frame = table.remove(open)
  if frame.node.is_spec or outcome.status then
    local result = new_result(frame.node, piece, outcome.status or "error")
    result.message = outcome.message or not outcome.status and "it did not run" or nil
    result.seconds = outcome.seconds or system.clock() - frame.started
    result.printed = frame.printed ~= "" and frame.printed or nil
    result.evidence = outcome.evidence
    self:record(result)
  else
    self.files[piece.file].printed = self.files[piece.file].printed .. frame.printed
  end
  piece.settled[frame.node.id] = frame.node.is_spec or outcome.died
end

function Run:on_message(piece, open, message)
  if message.kind == "enter" then
    open[#open + 1] = { node = message.node, printed = "", started = system.clock() }
  elseif message.kind == "leave" then
    self:leave(piece, open, message)
  elseif message.kind == "golden" then
    message.claim.path = path.shown(message.claim.path)
    message.claim.owner = new_result(open[#open].node, piece, "passed")
    table.insert(self.claims, message.claim)
  end
  for _, spec in ipairs(message.specs or {}) do
    piece.found[spec.id] = spec
  end
end

---Accounts for every spec that was listed or found, but never ran.
function Run:close_piece(piece)
  local missing = {}
  for name in pairs(piece.listed) do
    missing[name] = true
  end
  for id, spec in pairs(piece.found) do
    missing[spec.name] = nil
    if not piece.settled[id] then
      self:record(new_result(spec, piece, "not run"))
    end
  end
  local file = self.files[piece.file]
  local explained = self.stopped or not results.all_well(file.results)
  for _, name in ipairs(check.sorted_keys(missing)) do
    local node = { id = name, name = name, order = "~", is_spec = true }
    local result = new_result(node, piece, "not run")
    if not explained then
      results.add_error(result, "it was there when the file was listed, but not when it was run: "
        .. "a spec's name must be the same every time")
    end
    self:record(result)
  end
  file.pieces = file.pieces - 1
  if file.pieces == 0 then
    results.sort(file.results)
    self.on_file(piece.file, file.results, file.printed)
  end
end

---When a worker dies, what it was in fails, and another takes over the rest of its piece.
function Run:new_job(piece)
  local open = {}
  local function keep(printed)
    local frame = open[#open] or self.files[piece.file]
    frame.printed = frame.printed .. printed
  end
  return {
    run = function(send)
      listener.run(self.def.settings, piece, send)
    end,
    on_message = function(message, printed)
      keep(printed)
      self:on_message(piece, open, message)
    end,
    on_end = function(problem, printed)
      if problem then
        open[1] = open[1] or { node = FILE_NODE, printed = "", started = system.clock() }
      end
      keep(printed)
      -- a spec whose name keeps changing would otherwise be retried for ever
      local place = problem and open[#open].node.order
      local is_new = place and not piece.deaths[place]
      if place then
        piece.deaths[place] = true
        self:leave(piece, open, { status = "error", message = problem, died = true })
      end
      if is_new and #open > 0 and not self.stopped then
        table.insert(self.queue, 1, self:new_job(piece))
      else
        self:close_piece(piece)
      end
    end,
    on_dropped = function()
      self:close_piece(piece)
    end,
  }
end

function Run:add_piece(planned, round)
  local piece = {
    filter = self.def.filter, update = self.def.update, round = round,
    settled = {}, found = {}, deaths = {},
  }
  local file = self.files[planned.file] or { pieces = 0, results = {}, printed = "" }
  self.files[planned.file], file.pieces = file, file.pieces + 1
  table.insert(self.queue, self:new_job(setmetatable(piece, { __index = planned })))
end

---A listing that only this machine was too slow for would split the suite differently here.
function Run:fail_slow_listings(listings)
  for _, listing in ipairs(listings) do
    if listing.timed_out then
      local result = new_result(FILE_NODE, listing, "error")
      result.message = listing.problem
      self.files[listing.file] = self.files[listing.file] or { pieces = 0, results = {} }
      self:record(result)
    end
  end
end

local function listings_for(def)
  if def.shard.count > 1 or def.jobs > 1 and #def.files < def.jobs * FILES_FOR_A_JOB then
    return run.list(def)
  end
  local listings = {}
  for i, file in ipairs(def.files) do
    listings[i] = { file = file }
  end
  return listings
end

---Whether anything in the whole suite, not only this shard, is or may be a spec.
local function may_hold_specs(listings)
  for _, listing in ipairs(listings) do
    if not listing.names or #listing.names > 0 then
      return true
    end
  end
  return false
end

---@param def graze.test.RunDef
---@param on_file fun(file: string, results: graze.test.Result[], printed: string) at its end
---@return graze.TestResults? outcome nil if the suite has no specs
function run.suite(def, on_file)
  local started, listings = system.clock(), listings_for(def)
  local pieces, digest = plan.pieces(listings, def.shard, def.jobs)
  local self = setmetatable({ def = def, queue = {}, results = {}, claims = {} }, Run)
  self.files, self.seen = {}, {}
  local rounds = def.settings["repeat"]
  for round = 1, rounds do
    for _, piece in ipairs(pieces) do
      self:add_piece(piece, rounds > 1 and round or nil)
    end
  end
  local bar <close> = progress.new(#check.sorted_keys(self.files), "files")
  local files_done, failures = 0, 0
  function self.on_result(result)
    failures = failures + (results.is_failure(result) and 1 or 0)
    bar:update(files_done, ("%d specs, %d failed"):format(#self.results, failures))
  end
  function self.on_file(...)
    files_done = files_done + 1
    bar:clear()
    on_file(...)
  end
  if def.shard.count > 1 then
    self:fail_slow_listings(listings)
  end
  workers.run(self.queue, def)
  results.sort(self.results)
  local empty = #self.results == 0 and not (def.shard.count > 1 and may_hold_specs(listings))
  return not empty and {
    command = "test", shard = def.shard, plan = digest, seconds = system.clock() - started,
    results = self.results, claims = self.claims, stored = {}, written = {},
  } or nil
end

return run

---The worker's side of `graze test`: chooses which of a file's specs run, and tells the parent.
---
---busted runs a block's body, which registers its children, and then runs those. The listener
---steps in between. It sends these messages:
---  found   the specs of a block that it means to run
---  enter   a block or a spec begins; a spec begins before its first before_each
---  leave   it ends, with its outcome
---  golden  it used a golden
local evidence = require "graze.testing.evidence"
local host = require "graze.runner.host"
local path = require "graze.util.path"
local random = require "graze.util.random"
local session = require "graze.testing.session"
local system = require "graze.system"
local workers = require "graze.runner.workers"

---Some of one file's specs. They are chosen by their full names, since `pairs` may register them
---in another order in every process.
---@class graze.test.Piece
---@field file string
---@field filter string? only the specs with this in their names
---@field listed table<string, true>? those that it is known to hold
---@field only table<string, true>? only these
---@field except table<string, true>? all but these
---@field settled table<string, true>? by id, what an earlier worker has run, or died in
---@field listing boolean? find specs, but run neither them nor any hook
---@field whole boolean? go on listing even if the file runs a scenario as it loads
---@field update boolean?
---@field round integer? under busted's --repeat

---A block or a spec.
---@class graze.test.Node
---@field id string unique in its file
---@field name string with those of the blocks around it
---@field order string sorts in the file's own order
---@field line integer?
---@field is_spec boolean?

local listener = {}

---@type graze.test.Node
listener.FILE_NODE = { id = "", name = "(the file itself)", order = "" }

local SPEC_KINDS = { it = true, pending = true }
local STATUSES = { success = "passed", failure = "failed", pending = "pending", error = "error" }

---@class graze.test.Listener
---@field busted table
---@field piece graze.test.Piece
---@field send fun(message: table)
---@field nodes table<table|"root", graze.test.Node> by busted's element
---@field open table[] the blocks and the spec that are running, outermost first
local Listener = {}
Listener.__index = Listener

function Listener:wants(node, element)
  local piece = self.piece
  if piece.settled and piece.settled[node.id] then
    return false
  elseif node.is_spec then
    return (not piece.filter or node.name:find(piece.filter, 1, true))
      and (not piece.only or piece.only[node.name]) and not (piece.except or {})[node.name]
  elseif not piece.only or element.attributes.envmode == "expose" then
    return true
  end
  for name in pairs(piece.only) do
    if name:sub(1, #node.name) == node.name then
      return true
    end
  end
  return false
end

local function new_node(parent, element, index, seen)
  local name = tostring(element.name or element.descriptor)
  seen[name] = (seen[name] or 0) + 1
  return {
    id = parent.id .. ("/%q%d"):format(name, seen[name]),
    name = parent.id == "" and name or parent.name .. " " .. name,
    order = ("%s.%07d"):format(parent.order, index),
    line = element.trace and element.trace.currentline,
    is_spec = SPEC_KINDS[element.descriptor],
  }
end

---Takes out of a block the children that are not to run.
function Listener:choose(block)
  local children, seen, found = self.busted.children(block), {}, {}
  local registered, count, any_left, any_dropped = #children, 0, false, false
  for index = 1, registered do
    local child, keep = children[index], true
    children[index] = nil
    if SPEC_KINDS[child.descriptor] or child.descriptor == "describe" then
      local node = new_node(self.nodes[block], child, index, seen)
      self.nodes[child], keep = node, self:wants(node, child)
      found[#found + 1] = keep and node.is_spec and node or nil
      keep = keep and not (self.piece.listing and node.is_spec)
      any_left, any_dropped = any_left or keep, any_dropped or not keep
    end
    if keep then
      count = count + 1
      children[count] = child
    end
  end
  if self.piece.listing or any_dropped and not any_left then
    block.strict_setup, block.strict_teardown = nil, nil
  end
  self.send { kind = "found", specs = found }
end

function Listener:enter(element)
  local node = self.nodes[element]
  self.open[#self.open + 1] = { element = element, problems = {}, next_child = 1 }
  self.send { kind = "enter", node = node }
  random.restart(node.id)
  self.open[#self.open].started = system.clock()
end

---That of the assertion that failed, or else of the last run in the spec or its blocks.
function Listener:evidence_for(frame)
  if frame.evidence and frame.problems[1]:find(frame.evidence.message, 1, true) then
    return frame.evidence
  end
  local log = frame.log
  for i = #self.open, 1, -1 do
    log = log or self.open[i].log
  end
  local gathered, found = pcall(evidence.gather, log, {})
  return gathered and found or nil
end

function Listener:leave()
  local frame = table.remove(self.open)
  local status = frame.problem_status or frame.status
  self.send {
    kind = "leave", status = status, seconds = system.clock() - frame.started,
    message = #frame.problems > 0 and table.concat(frame.problems, "\n") or frame.note,
    evidence = frame.problem_status and self:evidence_for(frame),
  }
end

---busted has no event for this moment, but it takes a block's specs in the order of its children.
function Listener:enter_next_spec()
  local frame = self.open[#self.open]
  local children = self.busted.children(frame.element)
  repeat
    frame.next_child = frame.next_child + 1
  until children[frame.next_child - 1].descriptor == "it"
  self:enter(children[frame.next_child - 1])
end

function Listener:on_problem(status, element, message, trace)
  local hook = not self.nodes[element] and element.descriptor ~= "file" and element.descriptor
  local frames = status == "error" and trace and trace.frames or ""
  message = (hook and ("in %s: "):format((hook:gsub("^strict_", ""))) or "") .. tostring(message)
    .. (frames:find("\n.*\n") and not message:find("\nstack traceback:") and frames or "")
  local frame = self.open[#self.open]
  frame.problems[#frame.problems + 1] = message
  frame.problem_status = frame.problem_status or status
end

function Listener:on_file_start(file)
  local body, busted = file.run, self.busted
  self.nodes[file], self.open[1].element = self.nodes.root, file
  file.run = setmetatable({}, {
    __index = body,
    __call = function()
      busted.before_each(function() self:enter_next_spec() end)
      body()
      busted.after_each(function() self:leave() end)
      self:choose(file)
    end,
  })
end

function Listener:on_block_start(block)
  local body = block.run
  self:enter(block)
  block.run = function()
    body()
    self:choose(block)
  end
end

function Listener:on_test_end(element, status)
  if element.descriptor == "pending" then
    self:enter(element)
  end
  local frame = self.open[#self.open]
  assert(frame.element == element, "graze test lost track of which spec is running")
  frame.status = STATUSES[status]
  if element.descriptor == "pending" then
    self:leave()
  end
end

function Listener:subscribe()
  local function on(channel, handler)
    self.busted.subscribe(channel, function(...)
      handler(...)
      return nil, true
    end)
  end
  on({ "file", "start" }, function(file) self:on_file_start(file) end)
  on({ "describe", "start" }, function(block) self:on_block_start(block) end)
  on({ "describe", "end" }, function() self:leave() end)
  on({ "test", "end" }, function(element, _, status) self:on_test_end(element, status) end)
  on({ "pending" }, function(_, _, message) self.open[#self.open].note = message end)
  for channel, status in pairs { failure = "failed", error = "error" } do
    on({ channel }, function(element, _, message, trace)
      self:on_problem(status, element, message, trace)
    end)
  end
  on({ "exit" }, function()
    self:leave()
    rawset(os, "exit", workers.finish) -- busted calls it if anything failed
  end)
end

---A file that runs a scenario while it loads is not worth splitting: each piece would run it again.
local function stop_at_first_step()
  local methods = require("graze.world").methods
  methods.step = function()
    workers.abandon("it runs a scenario while it loads")
  end
  methods.run = methods.step
end

function Listener:remember_runs()
  local methods = require("graze.world").methods
  local run = methods.run
  methods.run = system.wrap(function(...)
    local log = run(...)
    self.open[#self.open].log = log
    return log
  end)
end

---Runs a piece, in a worker.
---@param settings table busted's
---@param piece graze.test.Piece
---@param send fun(message: table)
function listener.run(settings, piece, send)
  local self = setmetatable({ piece = piece, send = send, open = {} }, Listener)
  self.nodes = { root = listener.FILE_NODE }
  self:enter("root")
  if piece.listing and not piece.whole then
    stop_at_first_step()
  else
    self:remember_runs()
  end
  session.update, session.file = piece.update, path.absolute(piece.file)
  function session.on_golden(claim)
    send { kind = "golden", claim = claim }
  end
  function session.on_evidence(found)
    self.open[#self.open].evidence = found
  end
  host.run(settings, piece.file, function(busted)
    self.busted = busted
    self:subscribe()
  end)
end

return listener

---Runs jobs in processes of their own, several at once, so that a crash or a hang ends one job.
---
---A worker's messages travel in the same pipe as what it prints, so the parent knows what was
---printed between any two of them.
local check = require "graze.util.check"
local frames = require "graze.testing.frames"
local interrupt = require "graze.util.interrupt"
local system = require "graze.system"
local text = require "graze.util.text"
local traceback = require "graze.util.traceback"

---@class graze.Job
---@field run fun(send: fun(message: table)) runs in the worker; a message is plain data
---@field on_message fun(message: table, printed: string)?
---@field on_end fun(problem: string?, printed: string, timed_out: boolean?) no problem: it returned

---Each takes a file descriptor, of which a process usually has 1024.
local MOST_WORKERS = 256
local GRACE_SECONDS = 1.5 -- for a worker that is out of time to say where it was
local KEPT_BYTES = 1 << 15 -- of each end of a long output
local LENGTH_FORMAT, LENGTH_BYTES = "<I4", 4
local MARKER = ("\0graze%08x"):format(math.random(0) & 0xffffffff)

local workers = {}

-- In the worker

local exit = os.exit
local channel ---@type file*

---As a Lua expression, which the parent reads many times faster than JSON.
local function encode(value)
  if type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local fields = {}
  for key, item in next, value do
    fields[#fields + 1] = ("[%q]=%s"):format(key, encode(item))
  end
  return "{" .. table.concat(fields, ",") .. "}"
end

local function send(message)
  local encoded = encode(message)
  io.stdout:flush()
  channel:write(MARKER .. LENGTH_FORMAT:pack(#encoded) .. encoded)
  channel:flush()
end

---Ends the job as a success. It closes the Lua state, so that finalizers run.
function workers.finish()
  send { ending = "finished" }
  exit(0, true)
end

---Ends the job as a failure.
---@param problem string
function workers.abandon(problem)
  send { ending = "abandoned", problem = problem }
  exit(1)
end

local function work(job, cores)
  check.shared("worker").threads = cores
  interrupt.forget()
  interrupt.on(function(reason)
    send { ending = reason, problem = frames.users() }
  end)
  io.stdout:setvbuf("no")
  rawset(os, "exit", function(code)
    local call = ("called os.exit(%s)"):format(code == nil and "" or tostring(code))
    workers.abandon(call .. frames.users())
  end)
  local ran, problem = xpcall(job.run, traceback.append, send)
  if ran then
    workers.finish()
  end
  workers.abandon(problem)
end

-- In the parent

---@class graze.Worker
---@field job graze.Job
---@field process any
---@field timeout number
---@field deadline number
---@field timed_out boolean?
---@field last_message table? its last message
---@field unread string
---@field printed string
---@field dropped integer bytes left out of the middle of `printed`
local Worker = {}
Worker.__index = Worker

function Worker:keep(output)
  local printed = self.printed .. output
  local excess = #printed - 2 * KEPT_BYTES
  if excess > 0 then
    printed = printed:sub(1, KEPT_BYTES) .. printed:sub(-KEPT_BYTES)
    self.dropped = self.dropped + excess
  end
  self.printed = printed
end

function Worker:take_printed()
  local printed = self.printed
  if self.dropped > 0 then
    local gap = ("\n[%d bytes left out]\n"):format(self.dropped)
    printed = printed:sub(1, KEPT_BYTES) .. gap .. printed:sub(-KEPT_BYTES)
  end
  self.printed, self.dropped = "", 0
  return printed
end

function Worker:deliver(encoded)
  local chunk = load("return " .. encoded, "=message", "t", {})
  local message = chunk and select(2, pcall(chunk))
  if type(message) ~= "table" then
    self.last_message = { problem = "a process that it started wrote into the middle of a result" }
    self.process:signal("kill")
  elseif message.ending then
    message.printed = self:take_printed()
    self.last_message = self.last_message or message
  elseif not self.last_message and not self.timed_out then
    self.deadline = system.clock() + self.timeout
    self.job.on_message(message, self:take_printed())
  end
end

---Returns whether there was anything to read.
function Worker:read()
  local chunk = self.process:read()
  local unread, at = self.unread .. (chunk or ""), 1
  while chunk do
    local start, stop = unread:find(MARKER, at, true)
    local text_end = start or math.max(#unread - #MARKER + 2, at) -- a marker may have begun
    self:keep(unread:sub(at, text_end - 1))
    at = text_end
    local body = stop and stop + LENGTH_BYTES
    local body_end = body and body <= #unread and body + LENGTH_FORMAT:unpack(unread, stop + 1)
    if not body_end or body_end > #unread then
      break
    end
    self:deliver(unread:sub(body + 1, body_end))
    at = body_end + 1
  end
  self.unread = unread:sub(at)
  return chunk ~= nil
end

function Worker:problem(ending)
  local last_message = self.last_message or {}
  if self.timed_out then
    local where = last_message.ending == "timeout" and last_message.problem or ""
    return ("timed out after %s s (see --timeout)%s"):format(text.number(self.timeout), where)
  elseif last_message.ending == "finished" and ending == 0 then
    return nil
  elseif last_message.problem then
    local interrupted = last_message.ending and last_message.ending ~= "abandoned"
    return (interrupted and "was ended by a signal" or "") .. last_message.problem
  end
  return (type(ending) == "string" and "crashed: %s" or "exited with status %d"):format(ending)
end

---Returns whether the worker has ended.
function Worker:attend()
  self:read()
  local ending = self.process:ending()
  if ending then
    -- bounded, since a process that left the group may write for ever
    for _ = 1, 32 do
      if not self:read() then
        break
      end
    end
    self.process:close()
    self:keep(self.unread:find(MARKER, 1, true) and "" or self.unread)
    local problem, last_message = self:problem(ending), self.last_message or {}
    -- after its last message comes graze's own tidying up, which matters only if that went wrong
    local last = (not last_message.printed or problem and not last_message.problem)
      and self:take_printed()
    self.job.on_end(problem, (last_message.printed or "") .. (last or ""), self.timed_out)
  elseif system.clock() > self.deadline then
    self.process:signal(self.timed_out and "kill" or "alarm")
    self.timed_out, self.deadline = true, system.clock() + GRACE_SECONDS
  end
  return ending ~= nil
end

local function start(job, timeout, cores)
  local process, file = system.fork_worker()
  if process == false then
    channel = file
    pcall(work, job, cores)
    exit(1) -- a worker never returns into its parent's calls
  elseif not process then
    check.refuse("cannot start a worker process: %s", file)
  end
  return setmetatable({
    job = job, process = process, timeout = timeout, deadline = system.clock() + timeout,
    unread = "", printed = "", dropped = 0,
  }, Worker)
end

---Runs the jobs of a queue, in order, until it is empty. Their callbacks may change it.
---This process must not have stepped a world: a fork would lose its threads.
---@param queue graze.Job[]
---@param options { jobs: integer?, timeout: number? } each message restarts the timeout; 0 is none
function workers.run(queue, options)
  local most = math.min(options.jobs or system.cpu_count(), MOST_WORKERS)
  local timeout = (options.timeout or 0) > 0 and options.timeout or math.huge
  local running, all_cores = {}, math.min(system.cpu_count(), MOST_WORKERS)
  local function stop_all()
    for _, worker in ipairs(running) do
      worker.process:close()
    end
  end
  local _ <close> = interrupt.on(stop_all)
  local _ <close> = setmetatable({}, { __close = stop_all })
  while #queue > 0 or #running > 0 do
    while #queue > 0 and #running < most do
      local cores = math.max(all_cores // math.min(most, #queue + #running), 1)
      running[#running + 1] = start(table.remove(queue, 1), timeout, cores)
    end
    local processes = {}
    for i, worker in ipairs(running) do
      processes[i] = worker.process
    end
    system.wait_for_workers(processes)
    for i = #running, 1, -1 do
      if running[i]:attend() then
        table.remove(running, i)
      end
    end
  end
end

return workers

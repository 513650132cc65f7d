---assert.matches_golden. A golden is a log whose events keep only what is compared.
---From version 2 on, a run must also watch all that the golden's did.
local check = require "graze.util.check"
local diff = require "graze.log.diff"
local files = require "graze.util.files"
local judge = require "graze.testing.judge"
local logs = require "graze.log"
local path = require "graze.util.path"
local session = require "graze.testing.session"
local text = require "graze.util.text"
local watched = require "graze.log.watched"

local golden = {}

local VERSION = 2

---Two slugs, their digests and an extension must fit in the 255 bytes of a file's name.
local LONGEST_NAME, LONGEST_SLUG = 200, 100
local LINES_IN_A_MESSAGE, LINES_IN_A_REPORT = 8, 200

---Words as part of a file's name. A digest stands for whatever had to be left out or changed.
local function slug(words)
  local plain = words:lower():gsub("[^a-z0-9_]+", "-"):sub(1, LONGEST_SLUG):match("^%-*(.-)%-*$")
  local lossless = plain:gsub("%-", " ") == words
  return lossless and plain or (plain ~= "" and plain .. "-" or "") .. text.digest(words):sub(-6)
end

---The name of a spec's first golden, if it gives none.
---@param file string
---@param spec_name string
---@return string
function golden.name_for(file, spec_name)
  local stem = path.base(file):gsub("%.lua$", ""):gsub("_spec$", "")
  return slug(stem) .. "." .. slug(spec_name)
end

local function default_name(file)
  local spec = session.spec
  if not spec then
    check.fail("a golden needs a name, unless it is in an `it` that starts after graze.busted "
      .. "is required")
  end
  ---@cast spec -?
  spec.unnamed = spec.unnamed + 1
  return golden.name_for(file, spec.name) .. (spec.unnamed > 1 and "." .. spec.unnamed or "")
end

local function check_name(name)
  local fits = type(name) == "string" and #name <= LONGEST_NAME and name:find("^[^.]")
    and not name:find('[\0-\31\127/\\:*?"<>|]')
  local expected = 'a file name of up to 200 bytes, with no "." first and none of /\\:*?"<>|'
  return (check.that(fits, name, "a golden's name", expected):gsub("%.jsonl$", ""))
end

---The text of a log as a golden.
---@param log graze.Log
---@return string
function golden.text(log)
  local kept = logs.new(log)
  kept.steps, kept.time, kept.stopped = log.steps, log.time, log.stopped
  kept.bodies, kept.rules, kept.golden = log.bodies, log.rules, VERSION
  logs.set_approaches(kept, function()
    return log:approaches()
  end)
  logs.measure_depths(log)
  for i, event in ipairs(log.events) do
    kept.events[i] = {
      type = event.type, step = event.step, time = event.time, a = event.a, b = event.b,
      zone = event.zone, state = event.state,
      region_a = event.region_a, region_b = event.region_b,
      depth = event.depth and tonumber(text.number(event.depth, 4)),
    }
  end
  return table.concat(kept:lines(), "\n") .. "\n"
end

---Under plain busted there is one process, which can see a conflict for itself.
local function claim(file, update)
  if session.on_golden then
    return session.on_golden { path = file, text = update }
  end
  local ours = { spec = session.spec or session.file, name = session.spec and session.spec.name }
  local owner = session.owners[file:lower()] or ours
  session.owners[file:lower()] = owner
  if owner.spec ~= ours.spec then
    check.fail('two specs claim the golden %s: "%s" and "%s"', path.shown(file),
      owner.name or owner.spec, ours.name or ours.spec)
  end
end

---The stored log; or nil, and why if the file is there.
local function read(file)
  if session.updated[file] or not files.kind(file) then
    return session.updated[file]
  end
  local contents, reason = files.read(file)
  if not contents then
    return nil, reason
  end
  local parsed, log = pcall(logs.parse, contents, path.shown(file))
  if parsed then
    return log
  end
  local message = tostring(log)
  return nil, message:sub(message:find(path.shown(file), 1, true) or 1)
end

local function save_actual(log, file)
  local folder = path.folder(file)
  local saved, reason = files.make_folders(folder)
  if saved then
    files.write(path.join(folder, ".gitignore"), "*\n")
    saved, reason = files.write(file, table.concat(log:lines(), "\n") .. "\n")
  end
  return saved and "the actual log is in " .. path.shown(file)
    or "the actual log could not be saved: " .. reason
end

local function mismatch(verdict, stored, log, difference)
  local first = difference.lines[difference.first].event
  verdict.found = ("they differ, %s: the %s of %s"):format(diff.headline(difference), first.type,
    judge.pair(first.a, first.b))
  verdict.time, verdict.golden, verdict.focus = first.time, stored, {}
  verdict.diff = diff.excerpt(difference, LINES_IN_A_REPORT)
  for _, line in ipairs(difference.lines) do
    verdict.focus[#verdict.focus + 1] = line.sign ~= " " and line.event or nil
  end
  verdict.details = { "  - golden, + this run:" }
  for _, line in ipairs(diff.excerpt(difference, LINES_IN_A_MESSAGE)) do
    table.insert(verdict.details, "  " .. line)
  end
  table.insert(verdict.details, table.concat(diff.inputs(stored, log), "\n"))
end

---The negated form never writes, so it may borrow the golden of another spec.
local function judge_negated(verdict, log, file)
  local stored, problem = read(file)
  if session.on_golden then
    session.on_golden { path = file, borrowed = true }
  end
  if not stored then
    judge.undecided("%s", problem or ("there is no golden " .. path.shown(file)))
  end
  ---@cast stored graze.Log
  verdict.holds = not diff.events(stored, log)
  local loss = verdict.holds and stored.golden and watched(stored, log)
  if loss then
    judge.undecided("the events match, but the run watched less than the golden's: %s", loss)
  end
  verdict.found = "it does, in " .. text.count(#log.events, "event")
  return verdict
end

---@param log graze.Log
---@param name string?
---@param context { negated: boolean, file: string } `file` made the call
---@return graze.test.Verdict
function golden.judge(log, name, context)
  local spec_file = session.file or path.absolute(context.file)
  local base = (name ~= nil and check_name(name) or default_name(spec_file)) .. ".jsonl"
  local file = path.join(path.folder(spec_file), "goldens/" .. base)
  local actual = path.join(path.folder(spec_file), "graze-actual/" .. base)
  local verdict = {
    expected = "the log to match the golden " .. path.shown(file),
    negated = "the log not to match the golden " .. path.shown(file),
  }
  if context.negated then
    return judge_negated(verdict, log, file)
  end
  local stored, problem = read(file)
  local difference = stored and diff.events(stored, log)
  local loss = stored and stored.golden and watched(stored, log)
  verdict.holds = stored ~= nil and not difference and not loss
  if (verdict.holds or session.update) and not log.events[1] then
    judge.require_any_tested(log, {}, true)
  elseif verdict.holds or session.update then
    judge.require_shapes(log)
  end
  local update
  if session.update and not session.updated[file] then
    local contents = golden.text(log)
    session.updated[file] = logs.parse(contents) -- any later log of this name must match it
    local is_current = verdict.holds and stored and stored.golden and not watched(log, stored)
    update, verdict.holds = not is_current and contents or nil, true
  end
  claim(file, update)
  if verdict.holds then
    os.remove(actual)
    return verdict
  elseif difference then
    mismatch(verdict, stored, log, difference)
  elseif loss then
    verdict.found, verdict.details = "the run watched less: " .. loss, {}
  else
    verdict.found = problem and "it is unreadable: " .. problem or "it is missing"
    verdict.details = {}
  end
  table.insert(verdict.details, save_actual(log, actual))
  table.insert(verdict.details, "if this run is right, accept it with: graze test "
    .. path.shell_quote(path.shown(spec_file)) .. " --update")
  return verdict
end

return golden

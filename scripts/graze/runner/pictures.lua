---Pictures of each failure's pairs, alone and at their moments, drawn by `graze run --screenshot`.
local files = require "graze.util.files"
local path = require "graze.util.path"
local progress = require "graze.util.progress"
local workers = require "graze.runner.workers"

local pictures = {}

local MOST_PICTURES, TIMEOUT, SIZE = 40, 60, "960x540"

local function screenshot(evidence, file, shot)
  local words = { package.loaded["graze.program"].path, "run", table.unpack(evidence.scene) }
  words[#words] = shot and shot.at or words[#words] -- the value of --at
  local flags = { "--quiet", "--size=" .. SIZE, "--overlay=no-panels", "--screenshot=" .. file }
  table.move(shot and { "--isolate", shot.a, shot.b } or {}, 1, 3, #flags + 1, flags)
  table.move(flags, 1, #flags, #words + 1, words)
  for i, word in ipairs(words) do
    words[i] = path.shell_quote(word)
  end
  return os.execute(table.concat(words, " ") .. " >/dev/null")
end

local function name_of(number, place)
  return ("failure-%d%s.png"):format(number, place > 1 and "-" .. place or "")
end

---A body that only the spec or the golden had can't be isolated, so the first falls back on all.
local function draw(evidence, folder, number)
  local shots = evidence.shots or {}
  for place = 1, math.max(#shots, 1) do
    local file = path.join(folder, name_of(number, place))
    if not (shots[place] and screenshot(evidence, file, shots[place])) and place == 1 then
      screenshot(evidence, file)
    end
  end
end

---@class graze.test.Pictures
---@field problem string? why there is none
---@field [integer] { file: string, shot: graze.test.Shot? }

local function list_drawn(evidence, folder, number, problem)
  local drawn, shots = {}, evidence.shots or {}
  for place = 1, math.max(#shots, 1) do
    local name = name_of(number, place)
    drawn[#drawn + 1] = files.kind(path.join(folder, name)) and { file = name, shot = shots[place] }
  end
  drawn.problem = not drawn[1] and problem:match("^[^\n]*") or nil
  return drawn
end

---Replaces the pictures in a folder. One that can't be drawn is left out, with the reason.
---@param failures graze.test.Result[]
---@param folder string
---@param jobs integer?
---@return table<graze.test.Result, graze.test.Pictures>
function pictures.draw(failures, folder, jobs)
  for _, name in ipairs(files.list(folder) or {}) do
    if name:find("^failure%-[%d-]+%.png$") then
      os.remove(path.join(folder, name))
    end
  end
  local drawn, queue, done = {}, {}, 0
  local bar ---@type graze.Progress
  for number, result in ipairs(failures) do
    queue[#queue + 1] = result.evidence and result.evidence.scene and #queue < MOST_PICTURES and {
      run = function()
        draw(result.evidence, folder, number)
      end,
      on_end = function(problem, printed)
        drawn[result] = list_drawn(result.evidence, folder, number, problem or printed)
        done = done + 1
        bar:update(done)
      end,
    } or nil
  end
  bar = progress.new(#queue, "pictures")
  local _ <close> = bar
  workers.run(queue, { jobs = jobs, timeout = TIMEOUT })
  return drawn
end

return pictures

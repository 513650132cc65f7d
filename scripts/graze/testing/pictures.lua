---A picture of each failure's scenario at its moment, drawn by `graze run --screenshot`.
local files = require "graze.files"
local path = require "graze.path"
local progress = require "graze.progress"
local workers = require "graze.workers"

local pictures = {}

local MOST_PICTURES, TIMEOUT, SIZE = 40, 60, "960x540"

local function screenshot(evidence, file, focus)
  local words = { package.loaded["graze.program"].path, "run", table.unpack(evidence.scene) }
  table.move({ "--quiet", "--size=" .. SIZE, "--screenshot=" .. file }, 1, 3, #words + 1, words)
  for _, name in ipairs(focus) do
    words[#words + 1] = "--focus=" .. name
  end
  for i, word in ipairs(words) do
    words[i] = path.shell_quote(word)
  end
  return os.execute(table.concat(words, " ") .. " >/dev/null")
end

---A body that only the spec or the golden had can't be focused on.
local function draw(evidence, file)
  if not evidence.focus or not screenshot(evidence, file, evidence.focus) then
    screenshot(evidence, file, {})
  end
end

---Replaces the pictures in a folder. One that can't be drawn is left out, with the reason.
---@param failures graze.test.Result[]
---@param folder string
---@param jobs integer?
---@return table<graze.test.Result, { file: string?, problem: string? }>
function pictures.draw(failures, folder, jobs)
  for _, name in ipairs(files.list(folder) or {}) do
    if name:find("^failure%-%d+%.png$") then
      os.remove(path.join(folder, name))
    end
  end
  local drawn, queue, done = {}, {}, 0
  local bar ---@type graze.Progress
  for number, result in ipairs(failures) do
    local name = ("failure-%d.png"):format(number)
    local file = path.join(folder, name)
    queue[#queue + 1] = result.evidence and result.evidence.scene and #queue < MOST_PICTURES and {
      run = function()
        draw(result.evidence, file)
      end,
      on_end = function(problem, printed)
        drawn[result] = files.kind(file) and { file = name }
          or { problem = (problem or printed):match("^[^\n]*") }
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

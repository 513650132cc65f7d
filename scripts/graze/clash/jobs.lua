---Shares a list out among processes, with a progress bar.
local check = require "graze.util.check"
local progress = require "graze.util.progress"
local system = require "graze.system"
local workers = require "graze.runner.workers"

---@class graze.Share
---@field unit string what the items are called
---@field jobs integer?
---@field alone boolean? each item needs a process of its own
---@field start (fun(): any)? makes what all the items of a process share

---@param items any[]
---@param share graze.Share
---@param work fun(item: any, shared: any): table gives plain data
---@return table[] results in the order of the items
return function(items, share, work)
  local count = share.alone and #items or math.min(share.jobs or system.cpu_count(), #items)
  local bar <close> = progress.new(#items, share.unit)
  local queue, results, done = {}, {}, 0
  for first = 1, count do
    queue[first] = {
      run = function(send)
        local worked, problem = pcall(function()
          local shared = share.start and share.start()
          for i = first, #items, count do
            send { index = i, result = work(items[i], shared) }
          end
        end)
        if not worked then
          workers.abandon(tostring(problem))
        end
      end,
      on_message = function(message)
        results[message.index], done = message.result, done + 1
        bar:update(done)
      end,
      on_end = function(problem)
        if problem then
          check.refuse("%s", problem)
        end
      end,
    }
  end
  workers.run(queue, { jobs = share.jobs })
  return results
end

---The parts of a mechanism that a clip takes right through each other. Thin ones never get deep, so
---their greatest depths would pass them.
local jobs = require "graze.clash.jobs"
local models = require "graze.view.model"

local function finding_of(opened, clip, event)
  local a, b = models.smaller_first(event.a, event.b)
  return {
    a = models.part_name(opened, a), b = models.part_name(opened, b), through = true,
    point = event.point, clip = clip.name,
    time = math.min(event.impact_time or event.time, clip.duration),
  }
end

local function play(opened, task)
  local world, clip, found = opened.world, opened.model.clips[task.name], {}
  for _, finding in ipairs(task.known) do
    world:ignore(opened.model.parts[finding.a], opened.model.parts[finding.b])
  end
  world:on("enter", function(event)
    found[#found + 1] = finding_of(opened, clip, event)
    world:ignore(event.a, event.b)
  end, { optional = true })
  world:run { to = opened.model:play(clip, { optional = true }) }
  return found
end

---@param file string
---@param clips { name: string, known: graze.Finding[] }[] with the pairs that clash anyway
---@param options table those of `graze clash`
---@return graze.Finding[][] for each clip
return function(file, clips, options)
  local opened = models.open(file, options, { sweeps = true })
  local world <close> = opened.world
  world:allow(opened.model, opened.model, { depth = 2 * opened.size })
  for _, contact in ipairs(world:contacts { detail = "any" }) do -- it does so in the bind pose
    world:ignore(contact.a, contact.b)
  end
  return jobs(clips, { unit = "clips", jobs = options.jobs, alone = true }, function(task)
    return play(opened, task)
  end)
end

-- Random scenes give the same intervals at any rate, and those that dense sampling shows.
local graze = require "graze"

local SEED = tonumber(os.getenv("GRAZE_TEST_SEED")) or 1
local ROUNDS = tonumber(os.getenv("GRAZE_TEST_ROUNDS")) or 18
local DURATION, DENSE = 0.4, 6000
-- A path is known to 10⁻⁵ of a size near 1, so a graze at unit acceleration is timed to the root of
-- that, and a shorter one may come or go. Most ends are far better.
local GRAZE, CLEAN = 4e-3, 1e-4

local motion, deform = graze.motion, graze.deform

local function between(low, high)
  return low + (high - low) * math.random()
end

local function vector(reach)
  return { between(-reach, reach), between(-reach, reach), between(-reach, reach) }
end

local function turn()
  return graze.euler(between(0, 360), between(-90, 90), between(0, 360))
end

local function lua_motion(base)
  local swing, speed, spin = vector(0.8), between(500, 2500), between(-900, 900)
  return function(t)
    local share = graze.sin(speed * t)
    return { base[1] + swing[1] * share, base[2] + swing[2] * share ^ 2,
      base[3] + swing[3] * share },
      graze.euler(spin * t, 30 * share, 0)
  end
end

local function built_in_motion()
  local pick = math.random(3)
  return pick == 1 and motion.oscillate { amplitude = vector(0.9), period = between(0.1, 0.5) }
    or pick == 2 and motion.spin { axis = vector(1), speed = between(300, 1500),
      pivot = vector(0.3) }
    or motion.move_to { position = vector(0.6), rotation = turn(), duration = 0.37,
      ease = "in_out" }
end

local function solid()
  return math.random(3) == 1 and graze.mesh.cone(between(0.2, 0.3), 0.6, { segments = 5 })
    or graze.mesh.box(between(0.2, 0.7), between(0.2, 0.7), between(0.2, 0.7))
end

-- Each adds a body of that name.
local KINDS = {}

function KINDS.parent(world, name)
  local carrier = world:spawn { position = vector(0.3), motion = built_in_motion() }
  world:spawn { name = name, mesh = solid(), parent = carrier, position = vector(0.4),
    motion = built_in_motion() }
end

function KINDS.sequence(world, name)
  local base = vector(0.6)
  world:spawn { name = name, mesh = solid(), position = base, motion = motion.sequence {
    { lua_motion(base), between(0.05, 0.2) }, { duration = 0.03 }, { built_in_motion() },
  } }
end

function KINDS.lua_motion(world, name)
  world:spawn { name = name, mesh = solid(), motion = lua_motion(vector(0.6)) }
end

function KINDS.deformer(world, name)
  local speed = between(600, 2000)
  world:spawn { name = name, mesh = graze.mesh.sheet(1, 1, { segments = 4 }),
    position = vector(0.4),
    rotation = turn(), deformer = math.random(2) == 1
      and deform.wave { amplitude = 0.25, wavelength = 1.3, period = 360 / speed }
      or deform.custom { apply = function(t, x, y) return x, y,
        2 * x * y * graze.sin(speed * t) end } }
end

function KINDS.self_collision(world, name)
  local speed = between(600, 1500)
  world:spawn { name = name, mesh = graze.mesh.sheet(2, 0.3, { segments = 7, rings = 1 }),
    position = vector(0.3), rotation = turn(), self_collision = true, deformer = deform.custom {
      apply = function(t, x, y) -- a loop whose ends cross
        local curl = 190 + 90 * graze.sin(speed * t)
        return 0.3 * graze.sin(curl * x) + 0.05 * x, y + 0.03 * x, 0.3 * graze.cos(curl * x)
      end } }
end

function KINDS.skin(world, name)
  local model = world:import("tests/fuzz/seeds/collada/rigged.dae",
    { name = name, position = { between(-0.6, 0), between(-0.6, 0), -1.2 }, scale = 0.6 })
  world:remove(name .. "/fan")
  model:play("swing", { speed = between(2, 6), loop = true })
end

local NAMES = { "parent", "sequence", "lua_motion", "deformer", "self_collision", "skin" }

local RULES = {
  allowance = function(world, a, b)
    world:allow(a, b, { depth = between(0.01, 0.05) })
  end,
  window = function(world, a, b)
    local from = between(0, 0.3)
    local add = math.random(2) == 1 and world.ignore or world.allow
    add(world, a, b, { from = from, to = from + 0.1, depth = add == world.allow and math.huge
      or nil })
  end,
  clearance = function(world, a, b)
    world:clearance(a, b, between(0.05, 0.2))
  end,
}
local RULE_NAMES = { "allowance", "window", "clearance" }

-- The intervals of each pair, by a key such as "near sequence skin", and the rule that it has.
local function run(round, options)
  local world <close> = graze.world(options)
  math.randomseed(SEED * 1000 + round)
  local first, rule = round % #NAMES + 1, RULE_NAMES[round // #NAMES % #RULE_NAMES + 1]
  local names = { NAMES[first], NAMES[(first + math.random(0, 2)) % 3 + 1] .. "_2" }
  for _, name in ipairs(names) do
    KINDS[name:gsub("_2", "")](world, name)
  end
  world:spawn { name = "post", mesh = solid(), position = vector(0.4), rotation = turn() }
  RULES[rule](world, "under:" .. names[1], { names[2], "post" })

  local intervals = {}
  for _, event in ipairs(world:run({ to = DURATION }).events) do
    local key = ("%s %s %s"):format(event.clearance and "near" or "contact", event.a, event.b)
    local list = intervals[key] or {}
    local time = event.impact_time or event.parting_time or event.crossing_time or event.time
    if event.type == "enter" or event.type == "near" then
      list[#list + 1] = { time, math.huge }
    else
      list[#list][2] = time
    end
    intervals[key] = list
  end
  return intervals, rule, names[1]
end

local function ends_of(list)
  local ends = {}
  for _, interval in ipairs(list or {}) do
    ends[#ends + 1], ends[#ends + 2] = interval[1], math.min(interval[2], DURATION)
  end
  return ends
end

-- Every end of one list has a partner in the other, or else belongs to a graze or a brief gap.
-- Gives the number of ends, and of those that agree to within `clean`.
local function compare(one, other, clean, where)
  local count, agreed = 0, 0
  for key, list in pairs(one) do
    local ends, others = ends_of(list), ends_of(other[key])
    for i, time in ipairs(ends) do
      local miss = math.huge
      for j = 2 - i % 2, #others, 2 do
        miss = math.min(miss, math.abs(others[j] - time))
      end
      local brief = math.min(time - (ends[i - 1] or -1), (ends[i + 1] or 9) - time) < GRAZE
      assert.is_true(miss < GRAZE or brief, ("%s, %s: {%s} against {%s}")
        :format(where, key, table.concat(ends, " "), table.concat(others, " ")))
      count, agreed = count + 1, agreed + (miss <= clean and 1 or 0)
    end
  end
  return count, agreed
end

describe("random scenes (seed " .. SEED .. ")", function()
  it("give the same intervals at 5, 60 and 6,000 Hz, and by sampling, #unsanitized", function()
    local seen, count, agreed = {}, 0, 0
    for round = 1, ROUNDS do
      local usual, rule, subject = run(round, { rate = 60 })
      for _, options in ipairs { { rate = 5 }, { rate = DENSE },
        { rate = DENSE, continuous = false } } do
        local other, sampled = run(round, options), options.continuous == false
        local where = ("round %d, %d Hz%s"):format(round, options.rate, sampled and " sampled"
          or "")
        for _, sides in ipairs { { usual, other }, { other, usual } } do
          local ends, close = compare(sides[1], sides[2], CLEAN + (sampled and 1 / DENSE or 0),
            where)
          count, agreed = count + ends, agreed + close
        end
      end
      for key in pairs(usual) do
        local kind, a, b = key:match("(%S+) (%S+) (%S+)")
        if a:match("^[%a_]+") == subject and (a == b) == (subject == "self_collision") then
          seen[subject] = true
        end
        seen[rule] = seen[rule] or a:match("^[%a_]+") == subject
          and (kind == "near") == (rule == "clearance")
      end
    end
    assert.is_true(count > 20 * ROUNDS and agreed > 0.99 * count,
      ("%d of %d"):format(agreed, count))
    for _, kind in ipairs(NAMES) do
      assert.is_true(seen[kind], kind)
    end
    for _, kind in ipairs(RULE_NAMES) do
      assert.is_true(seen[kind], kind)
    end
  end)
end)

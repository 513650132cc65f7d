-- A busted helper that spoils each scene as it is loaded, in the way that $SABOTAGE names.
local graze = require "graze"

-- For each scene: what moves, and what it is checked against.
local SUBJECTS = {
  ["assembly.lua"] = { "shaft", "housing" },
  ["bullet.lua"] = { "bullet", "backstop" },
  ["character.lua"] = { "hero/skin", "door/left", moved_by = "under:hero" },
  ["cloth.lua"] = { "cloth", "table" },
  ["crane.lua"] = { "load", "wall", moved_by = "under:turntable" },
  ["crowd.lua"] = { "#ring", "#ball", moved_by = "**" },
  ["drop.lua"] = { "crate", "floor" },
  ["engine.lua"] = { "piston", "valve", moved_by = "**" },
  ["fish.lua"] = { "fish", "rod" },
  ["handover.lua"] = { "taker/left_finger", "bar", is_scripted = true },
  ["pins.lua"] = { "pin/*", "model" },
  ["robot_cell.lua"] = { "arm/forearm", "fence", moved_by = "under:arm" },
}

local function middle(body)
  local low, high = body:bounds()
  return { (low[1] + high[1]) / 2, (low[2] + high[2]) / 2, (low[3] + high[3]) / 2 }
end

local SABOTAGES = {}

function SABOTAGES.none() end

function SABOTAGES.ignore(world, subject)
  world:ignore(subject[1], subject[2])
end

-- This one acts while the scene loads: see `spawn` below.
function SABOTAGES.mesh() end

function SABOTAGES.freeze(world, subject)
  local state = require("graze.core").world.state(world)
  for _, action in ipairs(subject.is_scripted and state.waiting[0] or {}) do
    action.run = false
  end
  for _, body in ipairs(world:bodies(subject.moved_by or subject[1])) do
    require("graze.core").world.mark_bone(body, false)
    body:set_motion(nil)
    if body.mesh then
      body:set_deformer(nil)
    end
  end
end

function SABOTAGES.duration(world)
  require("graze.core").world.state(world).duration = 0
end

-- The middle of the obstacle goes onto a vertex of the mover.
function SABOTAGES.shift(world, subject)
  local obstacle, mover = world:bodies(subject[2])[1], world:bodies(subject[1])[1]
  local vertices, first = mover:world_vertices(), mover.mesh.vertex_count // 2 * 3
  obstacle:set_motion(nil) -- which could put it back
  obstacle:set_parent(nil)
  local position, from = obstacle:pose(), middle(obstacle)
  for axis = 1, 3 do
    position[axis] = position[axis] + vertices[first + axis] - from[axis]
  end
  obstacle:set_pose(position)
end

local methods, subject = require("graze.world").methods, nil
local load, spawn = graze.load, methods.spawn

-- The obstacle is spawned as a bare frame, as it would be if its mesh were misspelt.
function methods.spawn(world, options)
  local tag = options.tags and "#" .. tostring(options.tags[1])
  if os.getenv("SABOTAGE") == "mesh" and (options.name == subject[2] or tag == subject[2]) then
    options.mesh = nil
  end
  return spawn(world, options)
end

function graze.load(name, params) -- luacheck: ignore 122
  subject = SUBJECTS[name]
  local world = load("scenes/" .. name, params)
  local done, problem = pcall(SABOTAGES[os.getenv("SABOTAGE")], world, subject)
  return done and world or error(("the sabotage itself failed, for %s: %s"):format(name, problem))
end

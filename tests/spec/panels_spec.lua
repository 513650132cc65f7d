-- The viewer's lists, labels and keys, driven with no display.
local graze = require "graze"
local picture = require "graze.view.picture"
local settings_of = require "graze.view.settings"
local viewer = require "graze.viewer"
local Input = require "graze.view.input"
local Player = require "graze.view.player"
local Ui = require "graze.view.ui"

local LONG_NAME = "gearbox/" .. ("intermediate-"):rep(6) .. "shaft"

describe("the panels #unsanitized", function()
  local ui, player, input, texts

  lazy_setup(function()
    ui = Ui.new(assert(viewer.open(800, 400, false)))
    function ui.text(self, words, x, y, style)
      texts[#texts + 1] = { words = words, x = x, y = y }
      return Ui.text(self, words, x, y, style)
    end
  end)

  lazy_teardown(function()
    ui.window:close()
  end)

  local function draw()
    texts = {}
    picture.draw(ui, player, false)
  end

  local function find(words)
    for _, drawn in ipairs(texts) do
      if drawn.words == words then
        return drawn
      end
    end
  end

  local function send(event)
    event.x, event.y, event.button = event.x or 0, event.y or 0, 1
    input:handle(event)
    draw()
  end

  local function click(words, x)
    local drawn = assert(find(words), words)
    send { type = "press", x = x or drawn.x + 2, y = drawn.y }
    send { type = "release", x = x or drawn.x + 2, y = drawn.y }
  end

  before_each(function()
    player = Player.new(settings_of("scene"), function()
      local world, cube = graze.world { duration = 0 }, graze.mesh.box(1, 1, 1)
      local plate = world:spawn { name = "plate", mesh = graze.mesh.box(8, 3, 2) }
      world:spawn { name = "shallow", mesh = cube, position = { -2, 0, 1.375 }, parent = plate }
      world:spawn { name = LONG_NAME, mesh = cube, position = { 2, 0, 1.25 } }
      for i = 1, 30 do
        graze.view.label("label " .. i, { 0, 0, 2 })
      end
      return world
    end)
    assert(player:load(), player.load_problem)
    input = Input.new(ui, player)
    draw()
  end)

  after_each(function()
    player.history:close()
  end)

  it("have no timeline at rest, and labels that don't pile up", function()
    assert.equal(400, picture.scene_area(ui, player).height)
    assert.truthy(find("label 4") and not find("label 5"))
  end)

  it("list contacts by depth, and isolate the one that is chosen", function()
    click("CONTACTS")
    assert.truthy(find("0.25").y < find("0.125").y)
    click("0.125")
    assert.truthy(find("0.125 deep"))
    send { type = "key", text = "Escape" }
    assert.is_nil(find("0.125 deep"))
  end)

  it("show a long name in full under the pointer", function()
    click("CONTACTS")
    send { type = "move", x = find(LONG_NAME).x + 5, y = find(LONG_NAME).y }
    assert.equal(LONG_NAME, ui:tip())
    ui.pointer = nil
  end)

  it("search the parts, and hide one with all that it carries", function()
    click("PARTS")
    click("plate", 778)
    assert.same({ plate = true, shallow = true }, player.hidden)
    send { type = "key", text = "F3" }
    send { type = "key", text = "Q" }
    send { type = "text", text = "SHAL" }
    assert.truthy(find("shallow") and not find("plate") and not player.quitting)
  end)

  it("take keys by their places on other layouts", function()
    send { type = "key", text = "л", place = "K" } -- Russian
    send { type = "key", text = "&", place = "1" } -- French
    send { type = "key", text = "A", place = "Q" }
    assert.same({ 1, true }, { player.section.axis, player.show.grid, player.quitting })
  end)
end)

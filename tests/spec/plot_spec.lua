local markup = require "graze.util.markup"
local new_axis = require "graze.plot.axis"
local plot = require "graze.plot"
local xml = require "support.xml"

local function labels(axis)
  local found = {}
  for _, tick in ipairs(axis.ticks) do
    found[#found + 1] = tick.label
  end
  return table.concat(found, " ")
end

describe("markup", function()
  it("keeps text as it was, in content and in attributes", function()
    local words = "<a href='x'>&amp; \"é\" ]]>\r\n\t"
    local element = xml.parse(markup.text("p", { title = words }, words))
    assert.same({ words, words }, { element.attr.title, xml.text(element) })
  end)

  it("spells out what XML cannot hold", function()
    local element = xml.parse(markup.text("p", nil, "\0\27\xff\xed\xa0\x80\xef\xbf\xbf"))
    assert.equal([[\x00\x1b\xff\xed\xa0\x80\xef\xbf\xbf]], xml.text(element))
  end)
end)

describe("an axis", function()
  it("has round ticks that hold the values", function()
    assert.equal("0 0.2 0.4 0.6 0.8 1", labels(new_axis({}, { 0.05, 0.93 })))
    assert.equal("0.1 1 10 100", labels(new_axis({ log = true }, { 0, 0.02, 70 })))
    assert.equal("a b", labels(new_axis({ names = { "a", "b" } }, {})))
  end)

  it("places values by their logarithm", function()
    local axis = new_axis({ log = true }, { 1, 100 })
    assert.near(0.5, axis:fraction(10), 1e-12)
    assert.is_nil(axis:fraction(0))
  end)

  it("has a range for one value, or none", function()
    for _, values in ipairs { {}, { 0 }, { 5, 5 }, { 0 / 0, math.huge } } do
      for _, log in ipairs { false, true } do
        local axis = new_axis({ log = log }, values)
        assert.is_true(axis.low < axis.high)
      end
    end
  end)
end)

describe("a plot", function()
  it("draws each point, breaks its line at a gap, and keeps names as text", function()
    local svg = xml.parse(plot.svg {
      title = "a < b",
      series = { { name = "<&>", points = { { 0, 0 }, { 1, 1 }, { 2 }, { 3, 2 }, { 4, 0 } } } },
    })
    assert.equal("a < b", xml.text(xml.all(svg, "title")[1]))
    assert.equal(4, #xml.all(xml.all(svg, "g")[1], "circle"))
    assert.equal("MLML", (xml.all(svg, "path")[1].attr.d:gsub("[^ML]", "")))
    assert.matches("<&>", xml.text(svg), 1, true)
  end)
end)

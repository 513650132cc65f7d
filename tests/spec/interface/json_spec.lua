local dkjson = require "dkjson"
local json = require "graze.json"

local function random_value(depth)
  local kind = math.random(depth > 0 and 7 or 5)
  if kind <= 3 then
    local float = (math.random() - 0.5) * 10.0 ^ math.random(-300, 300)
    return ({ math.random(2) == 1, math.random(0), float })[kind]
  elseif kind <= 5 then
    return (("."):rep(math.random(0, 6)):gsub(".", function()
      return utf8.char(math.random(0, ({ 127, 0xd7ff, 0xd7ff })[math.random(3)]))
    end))
  end
  local value = {}
  for i = 1, math.random(4) do
    value[kind == 6 and i or "k" .. tostring(random_value(0))] = random_value(depth - 1)
  end
  return value
end

describe("JSON", function()
  it("comes back as it was, and reads as dkjson reads it (seed 2)", function()
    math.randomseed(2)
    for _ = 1, 300 do
      local value = random_value(3)
      local text, indented = json.encode(value), dkjson.encode(value, { indent = true })
      assert.same({ value, value }, { json.decode(text), (dkjson.decode(text)) })
      assert.same(dkjson.decode(indented), (json.decode(indented)))
    end
  end)

  it("keeps bytes that aren't UTF-8, and joins surrogates", function()
    assert.equal("\xff\0\xed\xb2\x80", json.decode(json.encode("\xff\0\xed\xb2\x80")))
    assert.equal("😀\u{1F480}/é", json.decode([["\ud83d\ude00\ud83d\udc80\/\u00E9"]]))
    assert.same({ [2] = 1e5 }, json.decode("\xef\xbb\xbf [null, 1E+5] "))
  end)

  it("is refused unless it is strict, with the place", function()
    for _, text in ipairs {
      "", "[1 2]", "[1,]", "[,1]", '{"a":1,}', '{"a" 1}', "{a:1}", '{"a":1,2}', '[1,"a":2]', "01",
      "1.", ".5", "+1", "-", "1e", "0x10", "NaN", "nul", "'a'", '"a', '"\n"', '"\\x"', '"\\u12"',
      '"\\', "1 // c", "1\0", "[1]]", ("["):rep(257) .. ("]"):rep(257),
    } do
      local value, reason = json.decode(text)
      assert(value == nil and reason:find("^expected .* at column %d+$"), text)
    end
    assert.same({ nil, "expected a value at line 2, column 3" }, { json.decode("[1,\n  x]") })
  end)
end)

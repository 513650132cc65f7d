local dkjson = require "dkjson"
local json = require "graze.util.json"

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

  it("writes a number as printf does with the fewest digits that read back (seed 3)", function()
    math.randomseed(3)
    local format_number = require("graze.system").format_number
    local values = { 0.0, 0.5, 2.5, 1e15, 1e21, 1e-4, 1e-5, 0.1 + 0.2, 999999999999999.9, 2.0 ^ 53 }
    for i = 1, 20000 do
      local scale = 10.0 ^ (i % 4 == 0 and math.random(-300, 300) or math.random(-20, 20))
      values[#values + 1] = ({ math.random() - 0.5, math.random(999) / 8, 1 })[i % 3 + 1] * scale
    end
    for _, value in ipairs(values) do
      local digits, few = 15, math.random(17)
      while tonumber(("%." .. digits .. "g"):format(value)) ~= value do
        digits = digits + 1
      end
      local expected = ("%." .. digits .. "g %." .. few .. "g"):format(value, value)
      local written = json.encode(value) .. " " .. format_number(value, few)
      if written ~= expected then
        assert.equal(expected, written)
      end
    end
    assert.equal("[0,5e-324,-9223372036854775808]", json.encode { -0.0, 5e-324, math.mininteger })
  end)

  it("orders keys, escapes text, and refuses what it cannot hold", function()
    local long, cycle = ("k"):rep(600), {}
    cycle[1] = cycle
    local value = { z = json.object {}, [long] = {}, b = "\t\127é\xc3\xc0\x80" }
    value.a = { z = 1, B = 2 }
    assert.equal('{"z":{},"a":{"z":1,"B":2},"b":"\\t\\u007fé\\udcc3\\udcc0\\udc80","' .. long
      .. '":[]}', json.encode(value, { "y", "z" }))
    assert.error_matches(function() json.encode { 0 / 0 } end, "finite number, not NaN")
    assert.error_matches(function() json.encode { print } end, "plain data, not a function")
    assert.error_matches(function() json.encode(cycle) end, "256 levels")
  end)

  it("keeps bytes that aren't UTF-8, and joins surrogates", function()
    assert.equal("\xff\0\xed\xb2\x80", json.decode(json.encode("\xff\0\xed\xb2\x80")))
    assert.equal("😀\u{1F480}/é", json.decode([["\ud83d\ude00\ud83d\udc80\/\u00E9"]]))
    assert.same({ [2] = 1e5 }, json.decode(" [null, 1E+5] "))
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

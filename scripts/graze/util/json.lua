---JSON that is the same bytes for the same value, and that loses neither digits nor bytes.
---A byte that isn't UTF-8 is written as a lone surrogate, \udc80 to \udcff, and read back.
local system = require "graze.system"

local json = {}

local OBJECT = { __jsontype = "object" }

---Marks a table to be written as {} when it is empty. An unmarked one is written as [].
---@generic T: table
---@param map T
---@return T
function json.object(map)
  return setmetatable(map, OBJECT)
end

---One line of JSON. NaN and infinity are errors. In every object `first_keys` come first, and the
---other keys follow in byte order.
---@type fun(value: any, first_keys: string[]?): string
json.encode = system.encode_json

---Reads one value as plain tables, in which null is nil. For other text it gives nil, and a reason
---such as `expected a value at line 2, column 7`, which leaves out line 1.
---@type fun(text: string): any, string?
json.decode = system.decode_json

return json

---Lists of numbers, held as strings of packed doubles so that C can work through them.
local rig = require "graze.rig"

local numbers = {}

local SIZE = 8
---Numbers packed in one call: each is an argument, and so takes a slot of the Lua stack.
local CHUNK = 128

---@param list number[]
---@return string
function numbers.pack(list)
  local pieces = {}
  for first = 1, #list, CHUNK do
    local last = math.min(first + CHUNK - 1, #list)
    pieces[#pieces + 1] = ("d"):rep(last - first + 1):pack(table.unpack(list, first, last))
  end
  return table.concat(pieces)
end

---@param packed string
---@return integer
function numbers.count(packed)
  return #packed // SIZE
end

---@param packed string
---@param index integer from 1
---@return number
function numbers.at(packed, index)
  return (("d"):unpack(packed, SIZE * (index - 1) + 1))
end

---@param packed string
---@return number[]
function numbers.unpack(packed)
  local list = {}
  for i = 1, numbers.count(packed) do
    list[i] = numbers.at(packed, i)
  end
  return list
end

---From each of `count` rows of `stride` numbers, the `width` after the first `offset`.
---@param packed string
---@param stride integer
---@param offset integer
---@param width integer? 1 unless given
---@param count integer? all whole rows unless given
---@return string? picked nil if they pass the end
function numbers.columns(packed, stride, offset, width, count)
  return rig.decode(packed, {
    type = "f8",
    offset = SIZE * offset,
    stride = SIZE * stride,
    width = width,
    count = count or numbers.count(packed) // stride,
  })
end

return numbers

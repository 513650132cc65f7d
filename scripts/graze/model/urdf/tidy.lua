---ROS parses with TinyXML, which takes some files that are not well-formed XML, so robots come with
---these faults: `--` in a comment, a comment before the declaration, a bare `&`, a `<` in an
---attribute, and no space between two attributes. This mends them, and keeps each line's number.

local ENTITIES = { amp = true, lt = true, gt = true, quot = true, apos = true }

local function escape(words)
  return (words:gsub("&(#?%w*)(;?)", function(name, semicolon)
    local is_reference = semicolon ~= "" and (ENTITIES[name] or name:find("^#."))
    return not is_reference and "&amp;" .. name .. semicolon or nil
  end):gsub("<", "&lt;"))
end

---Adds the tag that starts at `at`, and returns the position after it.
local function add_tag(pieces, text, at)
  local mark = text:find("[\"'<>]", at + 1)
  while mark and text:find("^[\"']", mark) do
    local quote = text:sub(mark, mark)
    local closing = text:find(quote, mark + 1, true)
    if not closing then
      break
    end
    pieces[#pieces + 1] = text:sub(at, mark) .. escape(text:sub(mark + 1, closing - 1)) .. quote
      .. " "
    at, mark = closing + 1, text:find("[\"'<>]", closing + 1)
  end
  local after = mark and text:sub(mark, mark) == ">" and mark + 1 or #text + 1
  pieces[#pieces + 1] = text:sub(at, after - 1)
  return after
end

---Likewise for any markup.
local function add_markup(pieces, text, at)
  local is_dropped = text:find("^<!%-%-", at) or text:find("^<%?xml%s", at)
  local ending = text:find("^<!%-%-", at) and "-->" or text:find("^<!%[CDATA%[", at) and "]]>"
    or text:find("^<[!?]", at) and ">"
  if not ending then
    return add_tag(pieces, text, at)
  end
  local _, last = text:find(ending, at + 2, true)
  local markup = text:sub(at, last or #text)
  pieces[#pieces + 1] = is_dropped and last and markup:gsub("[^\r\n]+", "") or markup
  return at + #markup
end

---@param text string
---@return string
return function(text)
  local pieces, at = {}, 1
  while at <= #text do
    local start = text:find("<", at, true) or #text + 1
    pieces[#pieces + 1] = escape(text:sub(at, start - 1))
    at = start <= #text and add_markup(pieces, text, start) or start
  end
  return table.concat(pieces)
end

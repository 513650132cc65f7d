// A strict JSON reader (RFC 8259). dkjson forgives missing commas and bad numbers, by which a
// damaged log could read as whole, and cjson turns integers into floats.
#include "lua/system/system.h"

#include <stdlib.h>
#include <string.h>

/// The reader recurses, so this bounds its use of the C stack.
#define DEEPEST_NESTING 256
#define DIGITS "0123456789"

/// The text ends with a zero byte, which no rule accepts, so nothing reads past it.
typedef struct reader {
  lua_State *L;
  const char *at;
  const char *fault; ///< what was expected at `at`
  int depth;
} reader;

static bool read_value(reader *in);

static bool expected(reader *in, const char *what) {
  in->fault = what;
  return false;
}

static void skip_space(reader *in) {
  while (*in->at == ' ' || *in->at == '\n' || *in->at == '\t' || *in->at == '\r') {
    in->at++;
  }
}

static bool take(reader *in, char symbol) {
  bool present = *in->at == symbol;
  in->at += present;
  return present;
}

static bool take_digits(reader *in) {
  size_t count = strspn(in->at, DIGITS);
  in->at += count;
  return count > 0 || expected(in, "a digit");
}

static bool read_number(reader *in) {
  const char *start = in->at;
  take(in, '-');
  if ((!take(in, '0') && !take_digits(in)) || (take(in, '.') && !take_digits(in))) {
    return false;
  }
  if (take(in, 'e') || take(in, 'E')) {
    in->at += *in->at == '+' || *in->at == '-';
    if (!take_digits(in)) {
      return false;
    }
  }
  if (!lua_stringtonumber(in->L, lua_pushlstring(in->L, start, (size_t)(in->at - start)))) {
    return expected(in, "a shorter number");
  }
  lua_remove(in->L, -2);
  return true;
}

/// The code of a `\uXXXX` at `text`, or -1.
static long unit_at(const char *text) {
  char digits[5] = {0};
  if (text[0] != '\\' || text[1] != 'u') {
    return -1;
  }
  strncpy(digits, text + 2, 4);
  return strspn(digits, DIGITS "abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool read_escape(reader *in, luaL_Buffer *buffer) {
  static const char letters[] = "\"\\/bfnrt";
  const char *letter = in->at[1] ? strchr(letters, in->at[1]) : NULL;
  if (letter) {
    luaL_addchar(buffer, "\"\\/\b\f\n\r\t"[letter - letters]);
    in->at += 2;
    return true;
  }
  long code = unit_at(in->at);
  if (code < 0) {
    return expected(in, "an escape such as \\n or \\u00e9");
  }
  in->at += 6;
  long low = code >> 10 == 0x36 ? unit_at(in->at) : 0;
  if (low > 0 && low >> 10 == 0x37) {
    code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
    in->at += 6;
  }
  if (code >= 0xdc80 && code <= 0xdcff) { // how json.encode writes a byte that isn't UTF-8
    luaL_addchar(buffer, (char)(code & 0xff));
  } else {
    lua_pushfstring(in->L, "%U", code);
    luaL_addvalue(buffer);
  }
  return true;
}

static bool read_string(reader *in) {
  luaL_Buffer buffer;
  luaL_buffinit(in->L, &buffer);
  for (;;) {
    const char *start = in->at;
    while ((unsigned char)*in->at >= ' ' && *in->at != '"' && *in->at != '\\') {
      in->at++;
    }
    luaL_addlstring(&buffer, start, (size_t)(in->at - start));
    if (take(in, '"')) {
      luaL_pushresult(&buffer);
      return true;
    }
    if (*in->at != '\\') {
      return expected(in, "the string's closing quote");
    }
    if (!read_escape(in, &buffer)) {
      return false;
    }
  }
}

static bool read_key(reader *in) {
  skip_space(in);
  if (!take(in, '"')) {
    return expected(in, "a key in quotes");
  }
  if (!read_string(in)) {
    return false;
  }
  skip_space(in);
  return take(in, ':') || expected(in, "\":\"");
}

/// An array or an object, by its closing bracket.
static bool read_table(reader *in, char closing) {
  if (++in->depth > DEEPEST_NESTING || !lua_checkstack(in->L, 8)) {
    return expected(in, "no more than 256 levels of nesting");
  }
  lua_newtable(in->L);
  skip_space(in);
  for (lua_Integer count = 0; !take(in, closing); count++) {
    if (count > 0 && !take(in, ',')) {
      return expected(in, closing == ']' ? "\",\" or \"]\"" : "\",\" or \"}\"");
    }
    if (closing == ']') {
      lua_pushinteger(in->L, count + 1);
    } else if (!read_key(in)) {
      return false;
    }
    if (!read_value(in)) {
      return false;
    }
    lua_rawset(in->L, -3);
    skip_space(in);
  }
  in->depth--;
  return true;
}

static bool take_word(reader *in, const char *word) {
  bool present = strncmp(in->at, word, strlen(word)) == 0;
  in->at += present ? strlen(word) : 0;
  return present;
}

static bool read_value(reader *in) {
  skip_space(in);
  char first = *in->at;
  if (first == '-' || (first >= '0' && first <= '9')) {
    return read_number(in);
  }
  if (take(in, '"')) {
    return read_string(in);
  }
  if (take(in, '[') || take(in, '{')) {
    return read_table(in, first == '[' ? ']' : '}');
  }
  if (take_word(in, "true") || take_word(in, "false")) {
    lua_pushboolean(in->L, first == 't');
    return true;
  }
  lua_pushnil(in->L);
  return take_word(in, "null") || expected(in, "a value");
}

static int push_fault(const reader *in, const char *text) {
  lua_Integer line = 1;
  const char *line_start = text;
  for (const char *at = text; at < in->at; at++) {
    line += *at == '\n';
    line_start = *at == '\n' ? at + 1 : line_start;
  }
  const char *place = line > 1 ? lua_pushfstring(in->L, "line %I, ", line) : "";
  lua_pushnil(in->L);
  lua_pushfstring(in->L, "expected %s at %scolumn %I", in->fault, place,
                  (lua_Integer)(in->at - line_start) + 1);
  return 2;
}

int gz_lua_decode_json(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  reader in = {.L = L, .at = text};
  if (read_value(&in)) {
    skip_space(&in);
    if (in.at == text + length) {
      return 1;
    }
    expected(&in, "nothing more");
  }
  return push_fault(&in, text);
}

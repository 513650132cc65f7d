// Reading what is in users' files: text, decimal numbers and base64.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lua/support/bulk.h"
#include "lua/system/system.h"

enum {
  SHOWN_BYTES = 40 ///< of a bad word, in a message
};

static void *push_buffer(void *L, size_t size) {
  return gz_lua_push_scratch(L, size, 1);
}

/// decode_text(bytes): UTF-8, or nil and why not.
static int decode_text(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  gz_text text = {bytes, size};
  if (gz_decode_text(&text, push_buffer, L) != GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  if (text.start == bytes) {
    lua_pushvalue(L, 1);
  } else {
    lua_pushlstring(L, text.start, text.size);
  }
  return 1;
}

static bool is_space(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/// numbers(text): those between its spaces, packed; or nil, the first other word, and its place.
static int numbers(lua_State *L) {
  size_t size = 0;
  const char *text = luaL_checklstring(L, 1, &size), *end = text + size;
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (const char *at = text; at < end; at++) {
    if (is_space(*at)) {
      continue;
    }
    double value = 0;
    const char *stop = gz_parse_number(at, end, &value);
    if (!stop || (stop < end && !is_space(*stop)) || !isfinite(value)) {
      size_t length = strcspn(at, " \t\r\n");
      lua_pushnil(L);
      lua_pushlstring(L, at, length < SHOWN_BYTES ? length : SHOWN_BYTES);
      lua_pushinteger(L, at - text + 1);
      return 3;
    }
    luaL_addlstring(&buffer, (const char *)&value, sizeof value);
    at = stop - 1;
  }
  luaL_pushresult(&buffer);
  return 1;
}

/// number(word): a finite decimal number with a point or a comma, or nil.
static int number(lua_State *L) {
  size_t size = 0;
  const char *word = luaL_checklstring(L, 1, &size);
  double value = 0;
  if (gz_parse_number(word, word + size, &value) == word + size && isfinite(value)) {
    lua_pushnumber(L, value);
  } else {
    lua_pushnil(L);
  }
  return 1;
}

/// base64(text): its bytes, or nil.
static int base64(lua_State *L) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  unsigned char values[256] = {0}; // one more than the digit's, so that 0 means none
  for (unsigned char i = 0; digits[i]; i++) {
    values[(unsigned char)digits[i]] = i + 1;
  }
  size_t size = 0;
  const char *text = luaL_checklstring(L, 1, &size);
  luaL_Buffer buffer;
  luaL_buffinitsize(L, &buffer, size);
  uint32_t bits = 0, bit_count = 0;
  for (size_t i = 0; i < size; i++) {
    uint32_t value = values[(unsigned char)text[i]];
    if (value > 0) {
      bits = (bits & 0xff) << 6 | (value - 1);
      bit_count += 6;
    } else if (text[i] != '=' && !is_space(text[i])) {
      return 0;
    }
    if (bit_count >= 8) {
      bit_count -= 8;
      luaL_addchar(&buffer, (char)(bits >> bit_count & 0xff));
    }
  }
  luaL_pushresult(&buffer);
  return 1;
}

void gz_lua_open_decoders(lua_State *L) {
  static const luaL_Reg functions[] = {{"decode_text", decode_text},
                                       {"numbers", numbers},
                                       {"number", number},
                                       {"base64", base64},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}

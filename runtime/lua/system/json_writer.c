// The JSON writer: the same bytes for the same value, losing neither digits nor bytes. It is in C
// because a log has a line for every event.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "lua/support/bulk.h"
#include "lua/system/system.h"

enum {
  FIRST_KEYS = 2, ///< the stack index of the list of keys that come first in every object
  STORAGE = 3,    ///< and of the text, once it has outgrown `own`
  DEEPEST_NESTING = 256,
};

/// A luaL_Buffer would not do: it must be on top of the stack, where the nested values are.
typedef struct writer {
  lua_State *L;
  char *text;
  size_t length, capacity;
  char own[512];
} writer;

static void write_value(writer *out, int depth);

static void put(writer *out, const char *bytes, size_t count) {
  if (out->length + count > out->capacity) {
    out->capacity = 2 * (out->length + count);
    out->text = memcpy(gz_lua_push_scratch(out->L, out->capacity, 1), out->text, out->length);
    lua_replace(out->L, STORAGE);
  }
  memcpy(out->text + out->length, bytes, count);
  out->length += count;
}

/// The length of the UTF-8 character of two bytes or more at `at`, or 0 if none is there. The text
/// ends with a zero byte, which continues no character.
static size_t character_length(const unsigned char *at) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
  uint32_t code = *at & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((at[i] & 0xc0) != 0x80) {
      return 0;
    }
    code = code << 6 | (at[i] & 0x3f);
  }
  bool is_surrogate = code >> 11 == 0x1b;
  return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

/// A byte that isn't UTF-8 becomes a lone surrogate, which the reader turns back.
static void write_escape(writer *out, unsigned char byte) {
  static const char named[] = "\"\\\n\r\t";
  const char *found = byte ? strchr(named, byte) : NULL;
  char escape[8];
  int length = found
                   ? snprintf(escape, sizeof escape, "\\%c", "\"\\nrt"[found - named])
                   : snprintf(escape, sizeof escape, "\\u%04x", byte + (byte < 0x80 ? 0 : 0xdc00));
  put(out, escape, (size_t)length);
}

static void write_string(writer *out, const char *text, size_t length) {
  const char *end = text + length, *unwritten = text;
  put(out, "\"", 1);
  for (const char *at = text; at < end;) {
    unsigned char byte = (unsigned char)*at;
    size_t plain = byte < 0x80 ? byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7f
                               : character_length((const unsigned char *)at);
    if (plain == 0) {
      put(out, unwritten, (size_t)(at - unwritten));
      write_escape(out, byte);
      unwritten = ++at;
    }
    at += plain;
  }
  put(out, unwritten, (size_t)(end - unwritten));
  put(out, "\"", 1);
}

static void write_number(writer *out) {
  char text[GZ_NUMBER_SIZE];
  put(out, text,
      lua_isinteger(out->L, -1)
          ? gz_format_integer(lua_tointeger(out->L, -1), text)
          : gz_format_number(gz_lua_check_number(out->L, -1, "a number in text"), text));
}

/// Writes the member of the table at `map` whose key is on top of the stack, if it has one. Pops
/// the key.
static bool write_member(writer *out, int map, int depth) {
  size_t length = 0;
  const char *key = lua_tolstring(out->L, -1, &length); // the table, or FIRST_KEYS, keeps it
  bool present = lua_rawget(out->L, map) != LUA_TNIL;
  if (present) {
    put(out, ",", out->text[out->length - 1] != '{');
    write_string(out, key, length);
    put(out, ":", 1);
    write_value(out, depth + 1);
  }
  lua_pop(out->L, 1);
  return present;
}

static bool comes_first(lua_State *L, int key, lua_Integer first_count) {
  bool found = false;
  for (lua_Integer i = 1; i <= first_count && !found; i++) {
    lua_rawgeti(L, FIRST_KEYS, i);
    found = lua_rawequal(L, key, -1);
    lua_pop(L, 1);
  }
  return found;
}

static int compare_keys(const void *first, const void *second) {
  const gz_text *a = first, *b = second;
  int order = memcmp(a->start, b->start, a->size < b->size ? a->size : b->size);
  return order ? order : (a->size > b->size) - (a->size < b->size);
}

/// Writes, in byte order, the members that do not come first. There are at most `most`.
static void write_other_members(writer *out, int map, size_t most, int depth) {
  lua_State *L = out->L;
  gz_text *keys = gz_lua_push_scratch(L, most, sizeof *keys);
  size_t count = 0;
  lua_Integer first_count = (lua_Integer)lua_rawlen(L, FIRST_KEYS);
  for (lua_pushnil(L); count < most && lua_next(L, map); lua_pop(L, 1)) {
    if (lua_type(L, -2) == LUA_TSTRING && !comes_first(L, lua_gettop(L) - 1, first_count)) {
      keys[count].start = lua_tolstring(L, -2, &keys[count].size);
      count++;
    }
  }
  qsort(keys, count, sizeof *keys, compare_keys);
  for (size_t i = 0; i < count; i++) {
    lua_pushlstring(L, keys[i].start, keys[i].size);
    lua_pushvalue(L, -1); // a long string is a copy, which must outlast its use
    write_member(out, map, depth);
    lua_pop(L, 1);
  }
  lua_settop(L, map);
}

static void write_object(writer *out, int map, int depth) {
  lua_State *L = out->L;
  size_t unwritten = 0;
  for (lua_pushnil(L); lua_next(L, map); lua_pop(L, 1)) {
    unwritten++;
  }
  put(out, "{", 1);
  lua_Integer first_count = (lua_Integer)lua_rawlen(L, FIRST_KEYS);
  for (lua_Integer i = 1; i <= first_count && unwritten > 0; i++) {
    lua_rawgeti(L, FIRST_KEYS, i);
    unwritten -= write_member(out, map, depth);
  }
  if (unwritten > 0) {
    write_other_members(out, map, unwritten, depth);
  }
  put(out, "}", 1);
}

/// Whether it is marked as one, or is no list.
static bool is_object(lua_State *L, int table) {
  bool found = false;
  if (luaL_getmetafield(L, table, "__jsontype") == LUA_TSTRING) {
    found = strcmp(lua_tostring(L, -1), "object") == 0;
  }
  found = found || (lua_rawgeti(L, table, 1) == LUA_TNIL && lua_next(L, table));
  lua_settop(L, table);
  return found;
}

static void write_table(writer *out, int depth) {
  lua_State *L = out->L;
  int table = lua_gettop(L);
  if (depth >= DEEPEST_NESTING || !lua_checkstack(L, 8)) {
    gz_lua_fail(L, "JSON may have no more than %d levels of nesting", DEEPEST_NESTING);
  }
  if (is_object(L, table)) {
    write_object(out, table, depth);
    return;
  }
  put(out, "[", 1);
  for (lua_Integer i = 1; lua_rawgeti(L, table, i) != LUA_TNIL; i++) {
    put(out, ",", i > 1);
    write_value(out, depth + 1);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  put(out, "]", 1);
}

/// Writes the value on top of the stack, and leaves it there.
static void write_value(writer *out, int depth) {
  lua_State *L = out->L;
  size_t length = 0;
  const char *text = NULL;
  switch (lua_type(L, -1)) {
  case LUA_TNUMBER:
    write_number(out);
    break;
  case LUA_TSTRING:
    text = lua_tolstring(L, -1, &length);
    write_string(out, text, length);
    break;
  case LUA_TTABLE:
    write_table(out, depth);
    break;
  case LUA_TNIL:
  case LUA_TBOOLEAN:
    text = lua_isnil(L, -1) ? "null" : lua_toboolean(L, -1) ? "true" : "false";
    put(out, text, strlen(text));
    break;
  default:
    gz_lua_fail_value(L, -1, "a JSON value", "plain data");
  }
}

int gz_lua_encode_json(lua_State *L) {
  lua_settop(L, STORAGE);
  luaL_argexpected(L, lua_istable(L, FIRST_KEYS) || lua_isnil(L, FIRST_KEYS), FIRST_KEYS, "a list");
  writer out = {.L = L, .capacity = sizeof out.own};
  out.text = out.own;
  lua_pushvalue(L, 1);
  write_value(&out, 0);
  lua_pushlstring(L, out.text, out.length);
  return 1;
}

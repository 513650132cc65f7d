#include "lua/support/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// Longer words get no suggestion, which keeps the rows of edit_distance on the stack.
#define LONGEST_WORD 96
#define LONGEST_QUOTE 60

void gz_lua_push_where(lua_State *L) {
  size_t length = 0;
  luaL_checkstack(L, 8, NULL);
  lua_getfield(L, LUA_REGISTRYINDEX, GZ_LUA_PACKAGE_SOURCE);
  const char *package = lua_tolstring(L, -1, &length);
  lua_pop(L, 1);

  lua_Debug frame;
  for (int level = 1; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sl", &frame);
    if (frame.currentline > 0 && !(package && strncmp(frame.source, package, length) == 0)) {
      // short_src cuts a long path, which an editor then can't open
      const char *file = frame.source[0] == '@' ? frame.source + 1 : frame.short_src;
      lua_pushfstring(L, "%s:%d: ", file, frame.currentline);
      return;
    }
  }
  lua_pushliteral(L, "");
}

void gz_lua_fail(lua_State *L, const char *format, ...) {
  gz_lua_push_where(L);
  va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  lua_concat(L, 2);
  lua_error(L);
  abort();
}

void gz_lua_fail_status(lua_State *L, graze_status status) {
  lua_getfield(L, LUA_REGISTRYINDEX, GZ_LUA_CALLBACK_ERROR);
  if (status == GRAZE_ERROR_CALLBACK && lua_toboolean(L, -1)) {
    lua_pushboolean(L, false);
    lua_setfield(L, LUA_REGISTRYINDEX, GZ_LUA_CALLBACK_ERROR);
    lua_error(L);
  }
  // copied first, because a finalizer may run in any allocation, and fail a call of its own
  gz_lua_fail(L, "%s", lua_pushstring(L, graze_last_error()));
}

int gz_lua_push_failure(lua_State *L) {
  lua_pushnil(L);
  lua_pushstring(L, graze_last_error());
  return 2;
}

void gz_lua_fail_value(lua_State *L, int index, const char *what, const char *expected) {
  gz_lua_fail(L, "%s must be %s, not %s", what, expected, gz_lua_push_description(L, index));
}

const char *gz_lua_push_description(lua_State *L, int index) {
  luaL_checkstack(L, 4, NULL);
  switch (lua_type(L, index)) {
  case LUA_TNONE:
    return lua_pushliteral(L, "nil");
  case LUA_TNUMBER:
    if (isnan(lua_tonumber(L, index))) {
      return lua_pushliteral(L, "NaN");
    }
    return luaL_tolstring(L, index, NULL);
  case LUA_TNIL:
  case LUA_TBOOLEAN:
    return luaL_tolstring(L, index, NULL);
  case LUA_TSTRING:
    if (lua_rawlen(L, index) > LONGEST_QUOTE ||
        strlen(lua_tostring(L, index)) != lua_rawlen(L, index)) {
      return lua_pushfstring(L, "a string of %I bytes", (lua_Integer)lua_rawlen(L, index));
    }
    return lua_pushfstring(L, "\"%s\"", lua_tostring(L, index));
  default:
    break;
  }
  const char *name = luaL_typename(L, index);
  int name_type = luaL_getmetafield(L, index, "__name");
  if (name_type != LUA_TNIL) {
    name = name_type == LUA_TSTRING ? lua_tostring(L, -1) : name;
    lua_pop(L, 1); // the metatable keeps the name alive
  }
  return lua_pushfstring(L, "a %s", name);
}

static int lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

/// Insertions, deletions, changes and swaps of neighbours; letter case is free.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t rows[3][LONGEST_WORD + 1] = {{0}};
  for (size_t j = 0; j <= b_length; j++) {
    rows[0][j] = j;
  }
  for (size_t i = 1; i <= a_length; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b_length; j++) {
      size_t change = above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
      row[j] = least(change, least(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
      }
    }
  }
  return rows[a_length % 3][b_length];
}

typedef struct nearest_name {
  const char *name;
  size_t distance;
} nearest_name;

/// Ties go to the first in byte order, so that the order of the names doesn't matter.
static void consider(nearest_name *best, const char *word, const char *name) {
  size_t word_length = strlen(word);
  size_t name_length = strlen(name);
  if (word_length > LONGEST_WORD || name_length > LONGEST_WORD) {
    return;
  }
  size_t distance = edit_distance(word, word_length, name, name_length);
  size_t shorter = least(word_length, name_length);
  bool abbreviates = shorter >= 3 && (strstr(word, name) || strstr(name, word));
  if (distance > (word_length + 1) / 3 && !abbreviates) {
    return;
  }
  if (!best->name || distance < best->distance ||
      (distance == best->distance && strcmp(name, best->name) < 0)) {
    *best = (nearest_name){name, distance};
  }
}

static const char *push_nearest(lua_State *L, nearest_name best) {
  if (!best.name) {
    return lua_pushliteral(L, "");
  }
  return lua_pushfstring(L, " (did you mean \"%s\"?)", best.name);
}

const char *gz_lua_push_suggestion(lua_State *L, const char *word, const char *const names[]) {
  nearest_name best = {0};
  for (size_t i = 0; names[i]; i++) {
    consider(&best, word, names[i]);
  }
  return push_nearest(L, best);
}

const char *gz_lua_push_list_suggestion(lua_State *L, const char *word, int index) {
  nearest_name best = {0};
  lua_Integer count = (lua_Integer)lua_rawlen(L, index);
  for (lua_Integer i = 1; i <= count; i++) {
    if (lua_rawgeti(L, index, i) == LUA_TSTRING) {
      consider(&best, word, lua_tostring(L, -1));
    }
    lua_pop(L, 1);
  }
  return push_nearest(L, best);
}

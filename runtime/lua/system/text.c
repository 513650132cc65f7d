// Text that must not depend on the locale, and the checks that Lua shares with the bindings.
#include "base/text.h"
#include "lua/support/bulk.h"
#include "lua/system/system.h"

#include <float.h>
#include <string.h>

/// The fewest digits that read back as the same double, or at most `digits` if they are given.
static int format_number(lua_State *L) {
  double value = gz_lua_check_number(L, 1, "a number in text");
  char text[GZ_NUMBER_SIZE];
  size_t length = 0;
  if (!lua_isnoneornil(L, 2)) {
    int digits = (int)gz_lua_check_integer(L, 2, "digits", 1, DBL_DECIMAL_DIG);
    length = gz_format_digits(value, digits, text);
  } else {
    length = lua_isinteger(L, 1) ? gz_format_integer(lua_tointeger(L, 1), text)
                                 : gz_format_number(value, text);
  }
  lua_pushlstring(L, text, length);
  return 1;
}

static int bytes_before(lua_State *L) {
  size_t a_length = 0;
  size_t b_length = 0;
  const char *a = luaL_checklstring(L, 1, &a_length);
  const char *b = luaL_checklstring(L, 2, &b_length);
  int order = memcmp(a, b, a_length < b_length ? a_length : b_length);
  lua_pushboolean(L, order < 0 || (order == 0 && a_length < b_length));
  return 1;
}

static int describe(lua_State *L) {
  gz_lua_push_description(L, 1);
  return 1;
}

static int suggest(lua_State *L) {
  const char *word = luaL_checkstring(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  gz_lua_push_list_suggestion(L, word, 2);
  return 1;
}

static int glob_matches(lua_State *L) {
  lua_pushboolean(L, gz_glob_matches(luaL_checkstring(L, 1), luaL_checkstring(L, 2)));
  return 1;
}

/// The strings of the list at index 3, and then NULL.
static const char *const *check_names(lua_State *L) {
  size_t count = (size_t)luaL_len(L, 3);
  const char **names = (const char **)gz_lua_push_scratch(L, count + 1, sizeof *names);
  for (size_t i = 0; i <= count; i++) {
    names[i] = lua_rawgeti(L, 3, (lua_Integer)i + 1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
  }
  return names;
}

/// check_options(options, what, names)
static int check_options(lua_State *L) {
  gz_lua_check_options(L, 1, luaL_checkstring(L, 2), check_names(L));
  return 0;
}

/// check_choice(value, what, names)
static int check_choice(lua_State *L) {
  gz_lua_check_choice(L, 1, luaL_checkstring(L, 2), check_names(L));
  return 0;
}

void gz_lua_open_text(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"format_number", format_number}, {"bytes_before", bytes_before},
      {"describe", describe},           {"suggest", suggest},
      {"glob_matches", glob_matches},   {"check_options", check_options},
      {"check_choice", check_choice},   {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}

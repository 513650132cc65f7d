// Text that must not depend on the locale.
#include "lua/system/system.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Pushes printf's text of a finite number with a point, whatever the locale put in its place.
static void push_with_point(lua_State *L, const char *text) {
  size_t whole = strspn(text, "-0123456789");
  size_t separator = strcspn(text + whole, "e0123456789");
  lua_pushlstring(L, text, whole);
  lua_pushstring(L, separator ? "." : "");
  lua_pushstring(L, text + whole + separator);
  lua_concat(L, 3);
}

/// The fewest digits that read back as the same double, or at most `digits` if they are given.
static int format_number(lua_State *L) {
  double value = gz_lua_check_number(L, 1, "a number in text") + 0.0;
  char text[48];
  if (!lua_isnoneornil(L, 2)) {
    int digits = (int)gz_lua_check_integer(L, 2, "digits", 1, DBL_DECIMAL_DIG);
    (void)snprintf(text, sizeof text, "%.*g", digits, value);
  } else if (lua_isinteger(L, 1)) {
    luaL_tolstring(L, 1, NULL);
    return 1;
  } else {
    // %g drops trailing zeros, and up to DBL_DIG digits survive any normal double
    int digits = fabs(value) < DBL_MIN ? 1 : DBL_DIG;
    do {
      (void)snprintf(text, sizeof text, "%.*g", digits, value);
    } while (digits++ < DBL_DECIMAL_DIG && strtod(text, NULL) != value);
  }
  push_with_point(L, text);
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

void gz_lua_open_text(lua_State *L) {
  static const luaL_Reg functions[] = {{"format_number", format_number},
                                       {"bytes_before", bytes_before},
                                       {"describe", describe},
                                       {"suggest", suggest},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}

/// Lua errors that name the user's file and line, and suggest what was meant.
#ifndef GZ_LUA_ERROR_H
#define GZ_LUA_ERROR_H

#include "graze/core.h"

#include <lauxlib.h>
#include <lua.h>

/// Marks a module's luaopen function.
#define GZ_LUA_EXPORT __attribute__((visibility("default")))

/// The registry's key for how the chunk names of graze's own Lua files begin.
#define GZ_LUA_PACKAGE_SOURCE "graze.package_source"

/// Pushes "file:line: " of the nearest caller outside the graze package, or "" if there is none.
void gz_lua_push_where(lua_State *L);

/// Raises at that caller. `format` is lua_pushfstring's: %s, %d, %I (lua_Integer) and %f.
_Noreturn void gz_lua_fail(lua_State *L, const char *format, ...);

/// The registry's key for the error that a callback raised, or false.
#define GZ_LUA_CALLBACK_ERROR "graze.callback_error"

/// Raises graze_last_error(), or the callback's own error if that is why a call failed.
_Noreturn void gz_lua_fail_status(lua_State *L, graze_status status);

static inline void gz_lua_check_status(lua_State *L, graze_status status) {
  if (status != GRAZE_OK) {
    gz_lua_fail_status(L, status);
  }
}

/// Pushes nil and graze_last_error(), and returns 2.
int gz_lua_push_failure(lua_State *L);

/// Raises "WHAT must be EXPECTED, not VALUE", for the value at `index`.
_Noreturn void gz_lua_fail_value(lua_State *L, int index, const char *what, const char *expected);

/// Pushes and returns a short description of a value, such as `"red"`, `NaN` or `a table`.
const char *gz_lua_push_description(lua_State *L, int index);

/// Pushes and returns ` (did you mean "x"?)` for the nearest of `names`, which ends with NULL,
/// or "" if none is near.
const char *gz_lua_push_suggestion(lua_State *L, const char *word, const char *const names[]);

/// The same, from the strings in the list at `index`.
const char *gz_lua_push_list_suggestion(lua_State *L, const char *word, int index);

#endif

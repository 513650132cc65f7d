#ifndef GZ_LUA_CODECS_ROWS_H
#define GZ_LUA_CODECS_ROWS_H

#include "lua/support/error.h"

/// take_rows(text): a 3MF model in which each run of plain <vertex> or <triangle> elements is one
/// with the attribute graze:run, on the same line; and the numbers of each run, by that attribute.
int gz_lua_take_rows(lua_State *L);

#endif

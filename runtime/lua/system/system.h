/// graze.system: what the Lua package needs of the operating system, and Lua lacks.
/// A call that the system refuses returns nil and "PATH: reason".
#ifndef GZ_LUA_SYSTEM_H
#define GZ_LUA_SYSTEM_H

#include "lua/support/class.h"

GZ_LUA_EXPORT int luaopen_graze_system(lua_State *L);

/// Each adds its functions to the table on top of the stack.
void gz_lua_open_files(lua_State *L);
void gz_lua_open_text(lua_State *L);
void gz_lua_open_decoders(lua_State *L);
void gz_lua_open_cells(lua_State *L);
void gz_lua_open_calls(lua_State *L);
void gz_lua_open_process(lua_State *L);

int gz_lua_decode_json(lua_State *L);
int gz_lua_encode_json(lua_State *L);

#endif

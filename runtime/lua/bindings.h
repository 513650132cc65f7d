/// graze.core: libgraze's types for Lua. scripts/graze builds the public interface on it.
#ifndef GZ_LUA_BINDINGS_H
#define GZ_LUA_BINDINGS_H

#include "lua/support/bulk.h"

GZ_LUA_EXPORT int luaopen_graze_core(lua_State *L);

/// Each adds its functions to the module, which is on top of the stack. busted opens the module
/// again for each spec file, so each must be safe to repeat.
void gz_lua_open_pose(lua_State *L);

#endif

// The program's Lua state.
#ifndef GZ_CLI_STATE_H
#define GZ_CLI_STATE_H

#include <lua.h>

/// As luaL_newstate, with a faster allocator. Only one thread may use the states that it makes.
lua_State *gz_new_state(void);

#endif

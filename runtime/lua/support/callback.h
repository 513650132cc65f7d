/// Lua code that libgraze calls, such as a motion. An error in it must not jump past libgraze, so
/// it fails that call, and gz_lua_check_status raises it afterwards.
#ifndef GZ_LUA_CALLBACK_H
#define GZ_LUA_CALLBACK_H

#include "lua/support/error.h"

/// One for each Lua state. It outlasts every finalizer.
typedef struct gz_lua_host {
  lua_State *L;        ///< the coroutine that last named a world or a body, on which callbacks run
  int depth;           ///< how many callbacks are running
  size_t unseen_bytes; ///< taken outside Lua since gz_lua_note_memory last collected
} gz_lua_host;

/// Also notes that callbacks are to run on `L`.
gz_lua_host *gz_lua_get_host(lua_State *L);

/// Stores the value at `index` under `key`, which is the callback's own state in C. It is held
/// weakly, or a function that refers to its world would keep that for ever: whatever uses the
/// callback must keep the value alive.
void gz_lua_bind_callback(lua_State *L, const void *key, int index);

/// Calls `run`, protected, with two arguments: the value stored under `key`, and `context`.
graze_status gz_lua_call_back(gz_lua_host *host, const void *key, lua_CFunction run, void *context);

/// Raises the message on top of the stack, which is about what the function at `index`
/// returned for `time`, and adds where that function is defined.
_Noreturn void gz_lua_fail_result(lua_State *L, int index, double time);

#endif

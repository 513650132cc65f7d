#include "lua/support/callback.h"

#include <stdlib.h>

#define HOST "graze.host"
#define CALLBACKS "graze.callbacks"
/// A function that is shown each error while its stack still stands.
#define ERROR_WATCHER "graze.error_watcher"

gz_lua_host *gz_lua_get_host(lua_State *L) {
  if (lua_getfield(L, LUA_REGISTRYINDEX, HOST) == LUA_TNIL) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_setfield(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_pushboolean(L, false); // so that keeping an error takes no memory
    lua_setfield(L, LUA_REGISTRYINDEX, GZ_LUA_CALLBACK_ERROR);
    *(gz_lua_host *)lua_newuserdatauv(L, sizeof(gz_lua_host), 0) = (gz_lua_host){0};
    lua_copy(L, -1, -2);
    lua_setfield(L, LUA_REGISTRYINDEX, HOST);
  }
  gz_lua_host *host = lua_touserdata(L, -1);
  lua_pop(L, 1);
  host->L = L;
  return host;
}

void gz_lua_bind_callback(lua_State *L, const void *key, int index) {
  index = lua_absindex(L, index);
  gz_lua_get_host(L);
  lua_getfield(L, LUA_REGISTRYINDEX, CALLBACKS);
  lua_pushvalue(L, index);
  lua_rawsetp(L, -2, key);
  lua_pop(L, 1);
}

static int show_error(lua_State *L) {
  if (lua_getfield(L, LUA_REGISTRYINDEX, ERROR_WATCHER) == LUA_TFUNCTION) {
    lua_pushvalue(L, 1);
    lua_pcall(L, 1, 0, 0);
  }
  lua_settop(L, 1);
  return 1;
}

graze_status gz_lua_call_back(gz_lua_host *host, const void *key, lua_CFunction run,
                              void *context) {
  lua_State *L = host->L;
  if (!lua_checkstack(L, 5)) {
    return graze_fail(GRAZE_ERROR_MEMORY, "Lua's stack is full");
  }
  int top = lua_gettop(L);
  lua_pushcfunction(L, show_error);
  lua_getfield(L, LUA_REGISTRYINDEX, CALLBACKS);
  lua_pushcfunction(L, run);
  lua_rawgetp(L, -2, key);
  lua_pushlightuserdata(L, context);
  host->depth++;
  bool failed = lua_pcall(L, 2, 0, top + 1) != LUA_OK;
  host->depth--;
  host->L = L;
  if (failed) {
    lua_setfield(L, LUA_REGISTRYINDEX, GZ_LUA_CALLBACK_ERROR);
  }
  lua_settop(L, top);
  return failed ? graze_fail(GRAZE_ERROR_CALLBACK, "a Lua function raised an error") : GRAZE_OK;
}

void gz_lua_fail_result(lua_State *L, int index, double time) {
  lua_Debug function = {.linedefined = -1};
  const char *message = lua_tostring(L, -1);
  if (lua_isfunction(L, index)) {
    lua_pushvalue(L, index);
    lua_getinfo(L, ">S", &function);
  }
  if (function.linedefined > 0) {
    const char *file = function.source[0] == '@' ? function.source + 1 : function.short_src;
    lua_pushfstring(L, "%s (from the function at %s:%d, at t = %f)", message, file,
                    function.linedefined, time);
  }
  lua_error(L);
  abort();
}

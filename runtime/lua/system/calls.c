// What the package needs of the Lua state: the user's file and line, and generators.
#include "lua/system/system.h"

#include <lualib.h>

static int set_package_source(lua_State *L) {
  luaL_checkstring(L, 1);
  lua_settop(L, 1);
  lua_setfield(L, LUA_REGISTRYINDEX, GZ_LUA_PACKAGE_SOURCE);
  return 0;
}

static int where(lua_State *L) {
  gz_lua_push_where(L);
  return 1;
}

static int return_all(lua_State *L, int status, lua_KContext context) {
  (void)status;
  (void)context;
  return lua_gettop(L);
}

static int call_upvalue(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
  return lua_gettop(L);
}

/// `return f()` erases the caller's frame when f is written in Lua, but not when it is in C.
static int keep_caller(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  if (!lua_iscfunction(L, 1)) {
    lua_pushcclosure(L, call_upvalue, 1);
  }
  return 1;
}

void gz_lua_open_calls(lua_State *L) {
  static const luaL_Reg functions[] = {{"set_package_source", set_package_source},
                                       {"where", where},
                                       {"keep_caller", keep_caller},
                                       {"new_math_library", luaopen_math},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}

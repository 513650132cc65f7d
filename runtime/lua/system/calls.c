// What the package needs of the Lua state: the user's file and line, and generators.
#include "lua/system/system.h"

#include <limits.h>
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

/// A number that stands for the set of lines on this coroutine's stack.
static int stack_key(lua_State *L) {
  enum {
    LEVELS = 32 ///< the innermost: enough to tell calls apart, and a bound on the cost
  };
  uint64_t lines[LEVELS], key = 0;
  lua_Debug frame;
  for (int level = 0; level < LEVELS && lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sl", &frame);
    uint64_t line = (uintptr_t)frame.source ^ (uint64_t)frame.currentline << 40;
    int first = 0;
    for (lines[level] = line; lines[first] != line;) {
      first++;
    }
    line *= UINT64_C(0x9e3779b97f4a7c15); // Fibonacci hashing, so that sums of lines differ
    key += first == level ? line ^ line >> 32 : 0;
  }
  lua_pushinteger(L, (lua_Integer)key);
  return 1;
}

static int return_all(lua_State *L, int status, lua_KContext context) {
  (void)status;
  (void)context;
  return lua_gettop(L);
}

/// The upvalues of a wrapped function.
enum {
  FUNCTION = 1,
  NAME,
  MOST_ARGUMENTS,
};

/// A nil loses nothing when it is dropped, so it may be surplus.
static void refuse_surplus(lua_State *L) {
  int most = (int)lua_tointeger(L, lua_upvalueindex(MOST_ARGUMENTS));
  for (int i = lua_gettop(L); i > most; i--) {
    if (!lua_isnil(L, i)) {
      lua_Debug call;
      bool is_method =
          lua_getstack(L, 0, &call) && lua_getinfo(L, "n", &call) && call.namewhat[0] == 'm';
      int count = most > 0 ? most - is_method : 0;
      gz_lua_fail(L, "%s takes at most %d argument%s, and was also given %s",
                  lua_tostring(L, lua_upvalueindex(NAME)), count, count == 1 ? "" : "s",
                  gz_lua_push_description(L, i));
    }
  }
}

static int call_upvalue(lua_State *L) {
  refuse_surplus(L);
  lua_pushvalue(L, lua_upvalueindex(FUNCTION));
  lua_insert(L, 1);
  lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
  return lua_gettop(L);
}

/// A C function with no upvalues can run in its wrapper's frame, which saves a call.
static int call_in_place(lua_State *L) {
  refuse_surplus(L);
  return lua_tocfunction(L, lua_upvalueindex(FUNCTION))(L);
}

/// The parameters of the Lua function at index 1, or INT_MAX if it takes any number.
static int parameter_count(lua_State *L) {
  lua_Debug info;
  lua_pushvalue(L, 1);
  lua_getinfo(L, ">u", &info);
  return info.isvararg ? INT_MAX : info.nparams;
}

/// wrap(f [, name [, most]]): f as a C function, since `return f()` erases the caller's frame, and
/// so its line, when f is written in Lua. With a name, it refuses arguments past `most`, which for
/// a Lua function is by default its number of parameters.
static int wrap(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_CFunction native = lua_tocfunction(L, 1);
  if (native && (lua_isnoneornil(L, 3) || native == call_upvalue || native == call_in_place)) {
    lua_settop(L, 1);
    return 1;
  }
  lua_Integer most = lua_isnoneornil(L, 2) ? INT_MAX : luaL_optinteger(L, 3, parameter_count(L));
  bool is_plain = native && !lua_getupvalue(L, 1, 1);
  lua_settop(L, 2);
  lua_pushinteger(L, most);
  lua_pushcclosure(L, is_plain ? call_in_place : call_upvalue, MOST_ARGUMENTS);
  return 1;
}

void gz_lua_open_calls(lua_State *L) {
  static const luaL_Reg functions[] = {{"set_package_source", set_package_source},
                                       {"where", where},
                                       {"stack_key", stack_key},
                                       {"wrap", wrap},
                                       {"new_math_library", luaopen_math},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}

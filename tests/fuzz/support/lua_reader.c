// The fuzz target of a reader that is written in Lua: readers/FUZZ_READER.lua.
#include <lauxlib.h>
#include <lualib.h>

#include "fuzz.h"

static lua_State *lua;

#ifdef FUZZ_COVERAGE
enum {
  COUNTERS = 1 << 16
};

/// libFuzzer sees only the interpreter's C, so it is told of each jump from a line to the next.
__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTERS];

/// The two lines tell the files apart well enough, and asking for the file is slow.
static void count_line(lua_State *L, lua_Debug *where) {
  (void)L;
  static size_t before;
  counters[(before * 613 + (size_t)where->currentline) % COUNTERS] = 1;
  before = (size_t)where->currentline;
}
#endif

/// Closing the state shows the leak checker what the modules left behind.
static void close_lua(void) {
  lua_close(lua);
}

static void call(int arguments, int results) {
  FUZZ_REQUIRE(lua_pcall(lua, arguments, results, 0) == LUA_OK, lua_tostring(lua, -1));
}

static void open_lua(void) {
  lua = luaL_newstate();
  FUZZ_REQUIRE(lua && atexit(close_lua) == 0, "cannot start Lua");
  luaL_openlibs(lua);
  FUZZ_REQUIRE(luaL_loadfile(lua, FUZZ_SOURCE "/tests/fuzz/support/reader.lua") == LUA_OK,
               lua_tostring(lua, -1));
  lua_pushstring(lua, FUZZ_READER);
  lua_pushstring(lua, FUZZ_SOURCE);
  lua_pushstring(lua, FUZZ_BUILD);
  call(3, 1);
#ifdef FUZZ_COVERAGE
  lua_sethook(lua, count_line, LUA_MASKLINE, 0);
#endif
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!lua) {
    open_lua();
  }
  lua_pushvalue(lua, 1);
  lua_pushlstring(lua, (const char *)data, size);
  call(1, 0);
  return 0;
}

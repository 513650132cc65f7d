#include "lua/system/system.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static int monotonic_clock(lua_State *L) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  lua_pushnumber(L, (double)now.tv_sec + ((double)now.tv_nsec * 1e-9));
  return 1;
}

static int check_descriptor(lua_State *L) {
  const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  return stream->closef ? fileno(stream->f) : -1;
}

static int is_terminal(lua_State *L) {
  lua_pushboolean(L, isatty(check_descriptor(L)));
  return 1;
}

static int terminal_width(lua_State *L) {
  struct winsize size = {0};
  if (ioctl(check_descriptor(L), TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
    return 0;
  }
  lua_pushinteger(L, size.ws_col);
  return 1;
}

static int cpu_count(lua_State *L) {
  lua_pushinteger(L, graze_cpu_count());
  return 1;
}

int luaopen_graze_system(lua_State *L) {
  static const luaL_Reg functions[] = {{"clock", monotonic_clock},
                                       {"is_terminal", is_terminal},
                                       {"terminal_width", terminal_width},
                                       {"cpu_count", cpu_count},
                                       {"decode_json", gz_lua_decode_json},
                                       {"encode_json", gz_lua_encode_json},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  gz_lua_open_files(L);
  gz_lua_open_text(L);
  gz_lua_open_decoders(L);
  gz_lua_open_cells(L);
  gz_lua_open_calls(L);
  gz_lua_open_process(L);
  gz_lua_set_string(L, "version", graze_version());
  return 1;
}

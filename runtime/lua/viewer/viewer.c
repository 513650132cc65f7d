#include "lua/viewer/viewer.h"

int luaopen_graze_viewer(lua_State *L) {
  luaL_checkversion(L);
  lua_newtable(L);
  gz_lua_open_frame(L);
  gz_lua_open_window(L);
  gz_lua_open_scene(L);
  return 1;
}

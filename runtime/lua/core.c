#include "lua/bindings.h"

int luaopen_graze_core(lua_State *L) {
  luaL_checkversion(L);
  lua_newtable(L);
  gz_lua_set_string(L, "version", graze_version());
  gz_lua_set_string(L, "simd", graze_simd_path());
  gz_lua_open_pose(L);
  gz_lua_open_mesh(L);
  gz_lua_open_mesh_making(L);
  gz_lua_open_tree(L);
  gz_lua_open_query(L);
  gz_lua_open_grid(L);
  gz_lua_open_motion(L);
  gz_lua_open_world(L);
  gz_lua_open_body(L);
  gz_lua_open_contact(L);
  gz_lua_open_deformer(L);
  gz_lua_open_deform(L);
  gz_lua_open_refit(L);
  return 1;
}

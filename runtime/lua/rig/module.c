#include "lua/rig/module.h"

int gz_lua_return_mesh(lua_State *L, graze_status status, graze_mesh *const *slot,
                       double deflection) {
  if (status != GRAZE_OK) {
    return gz_lua_push_failure(L);
  }
  gz_lua_finish_mesh(L, status, slot);
  gz_lua_give_deflection(L, *slot, deflection);
  return 1;
}

int luaopen_graze_rig(lua_State *L) {
  lua_newtable(L);
  gz_lua_open_numbers(L);
  gz_lua_open_shapes(L);
  gz_lua_open_rigs(L);
  gz_lua_open_skins(L);
  gz_lua_open_frames(L);
  gz_lua_open_splines(L);
  gz_lua_open_joints(L);
  gz_lua_open_chains(L);
  gz_lua_set_integer(L, "max_depth", GZ_MAX_NODE_DEPTH);
  return 1;
}

#include "lua/support/objects.h"

/// About what a triangle takes, with its share of the vertices, topology and tree.
#define TRIANGLE_BYTES 80

graze_mesh *gz_lua_check_mesh(lua_State *L, int index, const char *what) {
  return gz_lua_check_handle(L, index, GZ_LUA_MESH, what);
}

graze_tree *gz_lua_check_tree(lua_State *L, int index, const char *what) {
  if (luaL_testudata(L, index, GZ_LUA_MESH)) {
    gz_lua_fail(L, "%s must be a tree, not a mesh (did you mean graze.tree(mesh)?)",
                what ? what : "self");
  }
  return gz_lua_check_handle(L, index, GZ_LUA_TREE, what);
}

graze_mesh **gz_lua_push_mesh_slot(lua_State *L) {
  return (graze_mesh **)gz_lua_new_object(L, GZ_LUA_MESH, sizeof(graze_mesh *), 0);
}

graze_tree **gz_lua_push_tree_slot(lua_State *L) {
  return (graze_tree **)gz_lua_new_object(L, GZ_LUA_TREE, sizeof(graze_tree *), 1);
}

graze_motion **gz_lua_push_motion_slot(lua_State *L) {
  return (graze_motion **)gz_lua_new_object(L, GZ_LUA_MOTION, sizeof(graze_motion *), 1);
}

void gz_lua_finish_mesh(lua_State *L, graze_status status, graze_mesh *const *slot) {
  gz_lua_check_status(L, status);
  gz_lua_note_memory(L, (size_t)graze_mesh_triangle_count(*slot) * TRIANGLE_BYTES);
}

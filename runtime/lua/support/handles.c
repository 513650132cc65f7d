#include "lua/support/objects.h"

/// About what a triangle takes, with its share of the vertices, topology and tree.
#define TRIANGLE_BYTES 80

graze_mesh *gz_lua_check_mesh(lua_State *L, int index, const char *what) {
  return gz_lua_check_handle(L, index, GZ_LUA_MESH, what);
}

/// A body leaves its mesh's shared tree when it first deforms, and its tree objects go with it.
static void follow_body(lua_State *L, int index) {
  graze_tree **slot = (graze_tree **)lua_touserdata(L, index), *present = NULL;
  lua_getiuservalue(L, index, 1);
  // A mesh's userdata has another size, and comparing sizes is quicker than comparing classes.
  const gz_lua_body *body =
      lua_rawlen(L, -1) == sizeof *body ? luaL_testudata(L, -1, GZ_LUA_BODY) : NULL;
  if (body && !body->owner->closed &&
      graze_body_tree(body->owner->world, body->id, &present) == GRAZE_OK && present != *slot) {
    graze_tree_release(*slot);
    *slot = graze_tree_retain(present);
  }
  lua_pop(L, 1);
}

graze_tree *gz_lua_check_tree(lua_State *L, int index, const char *what) {
  graze_tree *const *tree = (graze_tree *const *)luaL_testudata(L, index, GZ_LUA_TREE);
  if (tree && *tree) {
    follow_body(L, index);
    return *tree;
  }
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

graze_deformer **gz_lua_push_deformer_slot(lua_State *L) {
  return (graze_deformer **)gz_lua_new_object(L, GZ_LUA_DEFORMER, sizeof(graze_deformer *), 1);
}

void gz_lua_finish_mesh(lua_State *L, graze_status status, graze_mesh *const *slot) {
  gz_lua_check_status(L, status);
  gz_lua_note_memory(L, (size_t)graze_mesh_triangle_count(*slot) * TRIANGLE_BYTES);
}

void gz_lua_give_deflection(lua_State *L, const graze_mesh *mesh, double deflection) {
  if (deflection != 0) {
    graze_mesh **copy = gz_lua_push_mesh_slot(L);
    gz_lua_finish_mesh(L, graze_mesh_with_deflection(mesh, deflection, copy), copy);
    lua_remove(L, -2);
  }
}

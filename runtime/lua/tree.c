#include "lua/bindings.h"

static int new_tree(lua_State *L) {
  graze_mesh *mesh = gz_lua_check_mesh(L, 1, "the mesh");
  graze_tree **tree = gz_lua_push_tree_slot(L);
  gz_lua_check_status(L, graze_tree_create(mesh, tree));
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  gz_lua_note_memory(L, graze_tree_get_stats(*tree).bytes);
  return 1;
}

/// Pushes a node as plain data, and with `whole`, all below it.
static void push_node(lua_State *L, graze_tree *tree, uint32_t index, bool whole) {
  graze_node node;
  luaL_checkstack(L, 4, NULL);
  gz_lua_check_status(L, graze_tree_node(tree, index, &node));
  lua_createtable(L, 0, 7);
  gz_lua_set_integer(L, "id", (lua_Integer)index + 1);
  gz_lua_set_string(L, "kind", node.kind == GRAZE_BOX_AABB ? "aabb" : "obb");
  gz_lua_set_vec3(L, "center", node.center);
  gz_lua_set_vec3(L, "half", node.half);
  lua_createtable(L, 3, 0);
  for (int i = 0; i < 3; i++) {
    gz_lua_push_vec3(L, node.axes[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "axes");
  if (node.triangle_count > 0) {
    gz_lua_push_indices(L, node.triangles, node.triangle_count, false);
    lua_setfield(L, -2, "triangles");
  }
  if (whole) {
    int child_count = node.triangle_count > 0 ? 0 : 2;
    lua_createtable(L, child_count, 0);
    for (int i = 0; i < child_count; i++) {
      push_node(L, tree, node.children[i], true);
      lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "children");
  }
}

static int tree_root(lua_State *L) {
  push_node(L, gz_lua_check_tree(L, 1, NULL), 0, true);
  return 1;
}

static int tree_stats(lua_State *L) {
  graze_tree_stats stats = graze_tree_get_stats(gz_lua_check_tree(L, 1, NULL));
  lua_createtable(L, 0, 5);
  gz_lua_set_integer(L, "nodes", stats.nodes);
  gz_lua_set_integer(L, "leaves", stats.leaves);
  gz_lua_set_integer(L, "triangles", stats.triangles);
  gz_lua_set_integer(L, "depth", stats.depth);
  gz_lua_set_integer(L, "bytes", (lua_Integer)stats.bytes);
  return 1;
}

static int tree_validate(lua_State *L) {
  graze_tree *tree = gz_lua_check_tree(L, 1, NULL);
  uint32_t bad_node = 0;
  if (graze_tree_validate(tree, &bad_node)) {
    lua_pushboolean(L, true);
    return 1;
  }
  lua_pushnil(L);
  push_node(L, tree, bad_node, false);
  return 2;
}

GZ_LUA_RELEASE(release, GZ_LUA_TREE, graze_tree_release)

static int describe(lua_State *L) {
  lua_Integer count = graze_tree_get_stats(gz_lua_check_tree(L, 1, NULL)).nodes;
  lua_pushfstring(L, "graze.Tree (%I node%s)", count, count == 1 ? "" : "s");
  return 1;
}

void gz_lua_open_tree(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"root", tree_root}, {"stats", tree_stats}, {"validate", tree_validate}, {NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_TREE, methods, NULL, NULL, release, describe};
  gz_lua_define_class(L, &class);
  lua_pushcfunction(L, new_tree);
  lua_setfield(L, -2, "tree");
}

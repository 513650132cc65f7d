// Setting the vertices of a tree or a body, and what the refit then did.
#include "lua/bindings.h"

static const char *const METHODS[] = {"auto", "snake", "bottom_up", "full", "rebuild", NULL};

void gz_lua_read_refit(lua_State *L, int index, const char *what, graze_refit_def *def) {
  static const char *const names[] = {"method", "trace", "points", "resolution", NULL};
  index = lua_absindex(L, index);
  if (!lua_istable(L, index) && !lua_isnil(L, index)) {
    def->method = (graze_refit_method)gz_lua_check_choice(L, index, what, METHODS);
    return;
  }
  gz_lua_check_options(L, index, what, names);
  def->method =
      (graze_refit_method)gz_lua_choice_option(L, index, "method", METHODS, (int)def->method);
  def->trace = gz_lua_boolean_option(L, index, "trace", def->trace);
  def->points = (int)gz_lua_integer_option(L, index, "points", GRAZE_MIN_SNAKE_POINTS,
                                           GRAZE_MAX_SNAKE_POINTS, def->points);
  def->resolution = (int)gz_lua_integer_option(L, index, "resolution", GRAZE_MIN_SNAKE_RESOLUTION,
                                               GRAZE_MAX_SNAKE_RESOLUTION, def->resolution);
}

static int push_result(lua_State *L, const graze_refit_result *result, bool traced) {
  lua_createtable(L, 0, 5);
  gz_lua_set_string(L, "method", METHODS[result->method]);
  gz_lua_set_integer(L, "nodes_updated", (lua_Integer)result->nodes_updated);
  gz_lua_set_integer(L, "faces_moved", (lua_Integer)result->faces_moved);
  if (traced) {
    gz_lua_set_integer(L, "snakes_dropped", (lua_Integer)result->snakes_dropped);
    lua_createtable(L, (int)result->snake_count, 0);
    for (size_t i = 0; i < result->snake_count; i++) {
      gz_lua_push_snake(L, &result->snakes[i]);
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "snakes");
  }
  return 1;
}

typedef struct vertex_edit {
  const graze_vec3 *positions;
  const uint32_t *ids;
  size_t count;
} vertex_edit;

/// Reads arguments 2 and 3, and leaves on the stack what it points into.
static vertex_edit check_edit(lua_State *L, size_t vertex_count) {
  vertex_edit edit = {0};
  edit.positions = gz_lua_check_points(L, 2, "positions", &edit.count);
  if (!lua_isnil(L, 3)) {
    size_t id_count = 0;
    edit.ids = gz_lua_check_indices(L, 3, "vertex_ids", vertex_count, &id_count);
    if (id_count != edit.count) {
      gz_lua_fail(L, "there must be a position for each of the %I vertex_ids, not %I",
                  (lua_Integer)id_count, (lua_Integer)edit.count);
    }
  }
  return edit;
}

static int tree_refit(lua_State *L) {
  graze_tree *tree = gz_lua_check_tree(L, 1, NULL);
  lua_settop(L, 4);
  graze_refit_def def = graze_refit_def_default();
  gz_lua_read_refit(L, 4, "tree:refit", &def);
  vertex_edit edit = check_edit(L, graze_tree_get_stats(tree).vertices);
  graze_refit_result result;
  gz_lua_check_status(L,
                      graze_tree_refit(tree, edit.positions, edit.ids, edit.count, &def, &result));
  return push_result(L, &result, def.trace);
}

static int body_set_vertices(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  int options = gz_lua_options_place(L, 3);
  bool jump = gz_lua_wants_jump(L, options, "body:set_vertices");
  lua_settop(L, options - 1);
  lua_settop(L, 3);
  graze_body_info info;
  gz_lua_check_status(L, graze_body_get_info(body->owner->world, body->id, &info));
  // With no mesh, let libgraze say so.
  vertex_edit edit = info.mesh ? check_edit(L, info.vertex_count) : (vertex_edit){0};
  gz_lua_check_status(L, (jump ? graze_body_jump_vertices : graze_body_set_vertices)(
                             body->owner->world, body->id, edit.positions, edit.ids, edit.count));
  return 0;
}

static int body_last_refit(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  graze_refit_def def;
  graze_refit_result result;
  gz_lua_check_status(L, graze_body_get_refit(body->owner->world, body->id, &def));
  gz_lua_check_status(L, graze_body_last_refit(body->owner->world, body->id, &result));
  if (result.nodes_updated == 0) {
    lua_pushnil(L);
    return 1;
  }
  return push_result(L, &result, def.trace);
}

void gz_lua_open_refit(lua_State *L) {
  static const luaL_Reg tree_methods[] = {{"refit", tree_refit}, {NULL, NULL}};
  static const luaL_Reg body_methods[] = {
      {"set_vertices", body_set_vertices}, {"last_refit", body_last_refit}, {NULL, NULL}};
  gz_lua_add_methods(L, GZ_LUA_TREE, tree_methods);
  gz_lua_add_methods(L, GZ_LUA_BODY, body_methods);
}

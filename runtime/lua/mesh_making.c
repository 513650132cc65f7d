// graze.mesh.lathe, .extrude and .merge.
#include "lua/bindings.h"

static const char *const NO_NAMES[] = {NULL};

/// Reads a list of {a, b}. It leaves the points' memory on the stack.
static graze_outline check_outline(lua_State *L, int index, const char *what, const char *form) {
  size_t count = gz_lua_check_list(L, index, what, NO_NAMES);
  double(*points)[2] = gz_lua_push_scratch(L, count, sizeof *points);
  for (size_t i = 0; i < count; i++) {
    bool valid = lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TTABLE && lua_rawlen(L, -1) == 2;
    for (int k = 0; k < 2 && valid; k++) {
      valid = lua_rawgeti(L, -1, k + 1) == LUA_TNUMBER;
      points[i][k] = lua_tonumber(L, -1);
      lua_pop(L, 1);
    }
    if (!valid) {
      gz_lua_fail(L, "point %I of %s must be %s", (lua_Integer)i + 1, what, form);
    }
    lua_pop(L, 1);
  }
  return (graze_outline){(const double(*)[2])points, count};
}

static int lathe(lua_State *L) {
  static const char *const names[] = {"segments", NULL};
  gz_lua_check_options(L, 2, "graze.mesh.lathe", names);
  uint32_t segments = (uint32_t)gz_lua_integer_option(L, 2, "segments", 3, GRAZE_MAX_TRIANGLES, 0);
  graze_outline outline = check_outline(L, 1, "the outline", "{radius, z}");
  graze_mesh **mesh = gz_lua_push_mesh_slot(L);
  gz_lua_finish_mesh(L, graze_mesh_lathe(&outline, segments, mesh), mesh);
  return 1;
}

static int extrude(lua_State *L) {
  static const char *const names[] = {"holes", NULL};
  double height = gz_lua_check_positive(L, 2, "the height");
  gz_lua_check_options(L, 3, "graze.mesh.extrude", names);
  lua_settop(L, 3);
  size_t holes = gz_lua_get_option(L, 3, "holes") ? gz_lua_check_list(L, 4, "holes", NO_NAMES) : 0;
  graze_outline *outlines = gz_lua_push_scratch(L, holes + 1, sizeof *outlines);
  outlines[0] = check_outline(L, 1, "the outline", "{x, y}");
  for (size_t i = 1; i <= holes; i++) {
    luaL_checkstack(L, 8, "too many holes");
    lua_rawgeti(L, 4, (lua_Integer)i);
    outlines[i] = check_outline(L, lua_gettop(L), "a hole", "{x, y}");
  }
  graze_mesh **mesh = gz_lua_push_mesh_slot(L);
  gz_lua_finish_mesh(L, graze_mesh_extrude(outlines, holes + 1, height, mesh), mesh);
  return 1;
}

/// Pushes a field of a part that may be given by its name or by its place.
static bool get_field(lua_State *L, int part, const char *name, int place) {
  if (lua_rawgeti(L, part, place) == LUA_TNIL) {
    lua_pop(L, 1);
    return gz_lua_get_option(L, part, name);
  }
  if (gz_lua_get_option(L, part, name)) {
    gz_lua_fail(L, "a part of graze.mesh.merge has its %s twice", name);
  }
  return true;
}

static graze_shape check_part(lua_State *L, int part) {
  static const char *const names[] = {"mesh", "position", "rotation", "scale", NULL};
  graze_shape shape = {.scale = {1, 1, 1}, .pose = graze_pose_identity()};
  if (!lua_istable(L, part)) {
    shape.mesh = gz_lua_check_mesh(L, part, "a part of graze.mesh.merge");
    return shape;
  }
  if (gz_lua_check_list(L, part, "a part of graze.mesh.merge", names) > 3 ||
      !get_field(L, part, "mesh", 1)) {
    gz_lua_fail(L, "a part of graze.mesh.merge must be a mesh, or { mesh, position, rotation }");
  }
  shape.mesh = gz_lua_check_mesh(L, -1, "mesh");
  if (get_field(L, part, "position", 2)) {
    shape.pose.position = gz_lua_check_vec3(L, -1, "position");
  }
  if (get_field(L, part, "rotation", 3)) {
    shape.pose.rotation = gz_lua_check_quat(L, -1, "rotation");
  }
  if (gz_lua_get_option(L, part, "scale")) {
    shape.scale = gz_lua_check_scale(L, -1, "scale");
  }
  return shape;
}

static int merge(lua_State *L) {
  size_t count = gz_lua_check_list(L, 1, "graze.mesh.merge", NO_NAMES);
  if (count == 0) {
    gz_lua_fail(L, "graze.mesh.merge needs at least one part");
  }
  graze_shape *shapes = gz_lua_push_scratch(L, count, sizeof *shapes);
  int top = lua_gettop(L);
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    shapes[i] = check_part(L, top + 1);
    lua_settop(L, top);
  }
  graze_mesh **mesh = gz_lua_push_mesh_slot(L);
  gz_lua_finish_mesh(L, graze_mesh_unite(shapes, count, mesh), mesh);
  return 1;
}

void gz_lua_open_mesh_making(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"lathe", lathe}, {"extrude", extrude}, {"merge", merge}, {NULL, NULL}};
  lua_getfield(L, -1, "mesh");
  luaL_setfuncs(L, functions, 0);
  lua_pop(L, 1);
}

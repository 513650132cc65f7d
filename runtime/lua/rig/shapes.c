// Meshes for models: from a file's faces, from other meshes, and what is wrong with them.
#include "base/status.h"
#include "lua/rig/module.h"

typedef enum face_kind {
  TRIANGLES,
  STRIP,
  FAN,
  POLYGONS
} face_kind;

/// Faces over the `vertex_count` vertices from `first` on. Without corners, those are taken in
/// turn.
typedef struct face_list {
  face_kind kind;
  size_t first, vertex_count;
  gz_numbers corners, sizes;
} face_list;

typedef struct polygons {
  uint32_t *corners, *sizes;
  size_t corner_count, count;
} polygons;

static face_list read_face_list(lua_State *L, lua_Integer i, size_t total) {
  static const char *const kinds[] = {"triangles", "strip", "fan", "polygons", NULL};
  lua_rawgeti(L, 2, i);
  int at = lua_gettop(L);
  face_list list = {.kind = (face_kind)gz_lua_choice_option(L, at, "kind", kinds, TRIANGLES)};
  list.first = (size_t)gz_lua_integer_option(L, at, "first", 0, (lua_Integer)total, 0);
  lua_Integer left = (lua_Integer)(total - list.first);
  list.vertex_count = (size_t)gz_lua_integer_option(L, at, "vertex_count", 0, left, left);
  list.sizes = gz_lua_numbers_field(L, at, "sizes");
  list.corners = gz_lua_numbers_field(L, at, "corners");
  list.corners.count = list.corners.items ? list.corners.count : list.vertex_count;
  lua_pop(L, 1);
  return list;
}

static graze_status add_corner(polygons *out, const face_list *list, size_t i) {
  double vertex = list->corners.items ? list->corners.items[i] : (double)i;
  if (!gz_is_index(vertex, list->vertex_count)) {
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "a face uses vertex %.0f, but there are %zu, counted from 0", vertex,
                      list->vertex_count);
  }
  out->corners[out->corner_count++] = (uint32_t)(list->first + (size_t)vertex);
  return GRAZE_OK;
}

static graze_status add_triangle(polygons *out, const face_list *list, size_t a, size_t b,
                                 size_t c) {
  GZ_TRY(add_corner(out, list, a));
  GZ_TRY(add_corner(out, list, b));
  GZ_TRY(add_corner(out, list, c));
  out->sizes[out->count++] = 3;
  return GRAZE_OK;
}

/// Points and lines among them are dropped.
static graze_status add_polygons(polygons *out, const face_list *list) {
  size_t next = 0, i = 0;
  for (; i < list->sizes.count; i++) {
    if (!gz_is_index(list->sizes.items[i], list->corners.count - next + 1)) {
      break;
    }
    size_t size = (size_t)list->sizes.items[i];
    for (size_t corner = 0; size >= 3 && corner < size; corner++) {
      GZ_TRY(add_corner(out, list, next + corner));
    }
    out->sizes[out->count] = (uint32_t)size;
    out->count += size >= 3;
    next += size;
  }
  if (i < list->sizes.count || next < list->corners.count) {
    return graze_fail(GRAZE_ERROR_FORMAT, "the polygons' sizes don't add up to their %zu corners",
                      list->corners.count);
  }
  return GRAZE_OK;
}

static graze_status add_faces(polygons *out, const face_list *list) {
  size_t count = list->corners.count;
  if (list->kind == POLYGONS) {
    return add_polygons(out, list);
  }
  if (list->kind == TRIANGLES && count % 3 != 0) {
    return graze_fail(GRAZE_ERROR_FORMAT, "%zu corners don't make whole triangles", count);
  }
  for (size_t i = 0; i + 2 < count; i += list->kind == TRIANGLES ? 3 : 1) {
    size_t flip = list->kind == STRIP ? i % 2 : 0;
    GZ_TRY(list->kind == FAN ? add_triangle(out, list, i + 1, i + 2, 0)
                             : add_triangle(out, list, i, i + 1 + flip, i + 2 - flip));
  }
  return GRAZE_OK;
}

/// mesh(positions, { { kind, first, vertex_count, corners, sizes }, ... }, deflection): false
/// without a face.
static int make_mesh(lua_State *L) {
  gz_numbers positions = gz_lua_check_numbers(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  double deflection = luaL_optnumber(L, 3, 0);
  size_t vertex_count = positions.count / 3, room = 0;
  lua_Integer list_count = (lua_Integer)lua_rawlen(L, 2);
  for (lua_Integer i = 1; i <= list_count; i++) {
    room += read_face_list(L, i, vertex_count).corners.count;
  }
  polygons out = {gz_lua_push_scratch(L, room, 3 * sizeof(uint32_t)),
                  gz_lua_push_scratch(L, room + 1, sizeof(uint32_t)), 0, 0};
  for (lua_Integer i = 1; i <= list_count; i++) {
    face_list list = read_face_list(L, i, vertex_count);
    if (add_faces(&out, &list) != GRAZE_OK) {
      return gz_lua_push_failure(L);
    }
  }
  if (out.count == 0) {
    lua_pushboolean(L, false);
    return 1;
  }
  graze_mesh **slot = gz_lua_push_mesh_slot(L);
  graze_status status = graze_mesh_from_polygons((const graze_vec3 *)positions.items, vertex_count,
                                                 out.corners, out.sizes, out.count, slot);
  return gz_lua_return_mesh(L, status, slot, deflection);
}

/// unite { { mesh, scale, pose }, ... }
static int unite(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t count = lua_rawlen(L, 1);
  graze_shape *shapes = gz_lua_push_scratch(L, count, sizeof *shapes);
  int at = lua_gettop(L) + 1;
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 1, (lua_Integer)i + 1);
    gz_lua_require_option(L, at, "a shape", "mesh");
    shapes[i].mesh = gz_lua_check_mesh(L, -1, "mesh");
    shapes[i].scale = gz_lua_vec3_option(L, at, "scale", gz_vec(1, 1, 1));
    shapes[i].pose = gz_lua_get_option(L, at, "pose") ? gz_lua_check_pose(L, lua_gettop(L), "pose")
                                                      : graze_pose_identity();
    lua_settop(L, at - 1);
  }
  graze_mesh **slot = gz_lua_push_mesh_slot(L);
  return gz_lua_return_mesh(L, graze_mesh_unite(shapes, count, slot), slot, 0);
}

/// objects(mesh): { name, mesh } for each object of the file that it was read from.
static int objects(lua_State *L) {
  const graze_mesh *mesh = gz_lua_check_mesh(L, 1, "mesh");
  lua_newtable(L);
  for (uint32_t i = 0; i < graze_mesh_object_count(mesh); i++) {
    lua_createtable(L, 0, 2);
    gz_lua_set_string(L, "name", graze_mesh_object_name(mesh, i));
    graze_mesh **slot = gz_lua_push_mesh_slot(L);
    gz_lua_finish_mesh(L, graze_mesh_object(mesh, i, slot), slot);
    lua_setfield(L, -2, "mesh");
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

/// topology(mesh): { shells, open_edges (a flat list of vertex pairs), degenerate (triangles) }
static int topology(lua_State *L) {
  graze_mesh *mesh = gz_lua_check_mesh(L, 1, "mesh");
  graze_mesh_survey found;
  gz_lua_check_status(L, graze_mesh_get_survey(mesh, &found));
  lua_createtable(L, 0, 3);
  gz_lua_set_integer(L, "shells", found.shell_count);
  gz_lua_push_indices(L, found.open_edges, 2 * found.open_edge_count, false);
  lua_setfield(L, -2, "open_edges");
  lua_newtable(L);
  for (uint32_t triangle = 0, count = 0; triangle < graze_mesh_triangle_count(mesh); triangle++) {
    if (graze_mesh_is_degenerate(mesh, triangle)) {
      lua_pushinteger(L, triangle + 1);
      lua_rawseti(L, -2, ++count);
    }
  }
  lua_setfield(L, -2, "degenerate");
  return 1;
}

/// enclosure(mesh): the fields of graze_enclosure.
static int enclosure(lua_State *L) {
  graze_enclosure found;
  gz_lua_check_status(L, graze_mesh_get_enclosure(gz_lua_check_mesh(L, 1, "mesh"), &found));
  lua_createtable(L, 0, 8);
  gz_lua_set_integer(L, "solid_shells", found.solid_shells);
  gz_lua_set_integer(L, "open_shells", found.open_shells);
  gz_lua_set_integer(L, "flat_shells", found.flat_shells);
  gz_lua_set_integer(L, "doubled_triangles", found.doubled_triangles);
  gz_lua_set_integer(L, "sewn_edges", found.sewn_edges);
  gz_lua_set_integer(L, "holes", found.holes);
  gz_lua_set_number(L, "closed_share", found.closed_share);
  gz_lua_set_number(L, "open_share", found.open_share);
  return 1;
}

void gz_lua_open_shapes(lua_State *L) {
  static const luaL_Reg functions[] = {{"mesh", make_mesh},      {"unite", unite},
                                       {"objects", objects},     {"topology", topology},
                                       {"enclosure", enclosure}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}

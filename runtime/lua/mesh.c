#include "lua/bindings.h"

#include <inttypes.h>
#include <stdio.h>

static int new_mesh(lua_State *L) {
  static const char *const names[] = {"vertices", "triangles", "deflection", NULL};
  size_t vertex_count = 0;
  size_t index_count = 0;
  gz_lua_check_options(L, 1, "graze.mesh.new", names);
  gz_lua_require_option(L, 1, "graze.mesh.new", "vertices");
  const graze_vec3 *vertices = gz_lua_check_points(L, -1, "vertices", &vertex_count);
  gz_lua_require_option(L, 1, "graze.mesh.new", "triangles");
  const uint32_t *indices = gz_lua_check_indices(L, -1, "triangles", vertex_count, &index_count);
  if (index_count % 3 != 0) {
    gz_lua_fail(L, "triangles must hold 3 indices for each triangle, and holds %I",
                (lua_Integer)index_count);
  }
  double deflection = gz_lua_number_option(L, 1, "deflection", 0);
  graze_mesh **mesh = gz_lua_push_mesh_slot(L);
  gz_lua_finish_mesh(L, graze_mesh_create(vertices, vertex_count, indices, index_count / 3, mesh),
                     mesh);
  gz_lua_give_deflection(L, *mesh, deflection);
  return 1;
}

static int load_mesh(lua_State *L) {
  static const char *const names[] = {"scale", "up", NULL};
  static const char *const axes[] = {"x", "y", "z", NULL};
  const char *path = gz_lua_check_string(L, 1, "the path");
  gz_lua_check_options(L, 2, "graze.mesh.load", names);
  graze_load_def def = graze_load_def_default();
  def.up = (graze_up)(GRAZE_UP_X + gz_lua_choice_option(L, 2, "up", axes, -1));
  if (gz_lua_get_option(L, 2, "scale")) {
    def.scale = gz_lua_check_scale(L, -1, "scale");
  }
  graze_mesh **mesh = gz_lua_push_mesh_slot(L);
  gz_lua_finish_mesh(L, graze_mesh_load(path, &def, mesh), mesh);
  return 1;
}

static uint32_t count_option(lua_State *L, int index, const char *name) {
  return (uint32_t)gz_lua_integer_option(L, index, name, 1, GRAZE_MAX_TRIANGLES, 0);
}

static int box(lua_State *L) {
  static const char *const names[] = {"segments", NULL};
  graze_vec3 size;
  size.x = gz_lua_check_positive(L, 1, "the box's x size");
  size.y = gz_lua_check_positive(L, 2, "the box's y size");
  size.z = gz_lua_check_positive(L, 3, "the box's z size");
  gz_lua_check_options(L, 4, "graze.mesh.box", names);
  uint32_t segments = count_option(L, 4, "segments");
  graze_mesh **mesh = gz_lua_push_mesh_slot(L);
  gz_lua_finish_mesh(L, graze_mesh_box(size, segments, mesh), mesh);
  return 1;
}

typedef graze_status primitive_maker(double, double, uint32_t, uint32_t, graze_mesh **);

static int push_divided(lua_State *L, const char *call, double a, double b, int options,
                        primitive_maker *make) {
  static const char *const names[] = {"segments", "rings", NULL};
  gz_lua_check_options(L, options, call, names);
  uint32_t segments = count_option(L, options, "segments");
  uint32_t rings = count_option(L, options, "rings");
  graze_mesh **mesh = gz_lua_push_mesh_slot(L);
  gz_lua_finish_mesh(L, make(a, b, segments, rings, mesh), mesh);
  return 1;
}

/// A primitive of two lengths, which have these names.
static int push_primitive(lua_State *L, const char *call, const char *first, const char *second,
                          primitive_maker *make) {
  double a = gz_lua_check_positive(L, 1, first);
  return push_divided(L, call, a, gz_lua_check_number(L, 2, second), 3, make);
}

static graze_status make_sphere(double radius, double unused, uint32_t segments, uint32_t rings,
                                graze_mesh **mesh) {
  (void)unused;
  return graze_mesh_sphere(radius, segments, rings, mesh);
}

static int sphere(lua_State *L) {
  return push_divided(L, "graze.mesh.sphere", gz_lua_check_positive(L, 1, "the radius"), 0, 2,
                      make_sphere);
}

static int cylinder(lua_State *L) {
  return push_primitive(L, "graze.mesh.cylinder", "the radius", "the height", graze_mesh_cylinder);
}

static int capsule(lua_State *L) {
  return push_primitive(L, "graze.mesh.capsule", "the radius", "the height", graze_mesh_capsule);
}

static int cone(lua_State *L) {
  return push_primitive(L, "graze.mesh.cone", "the radius", "the height", graze_mesh_cone);
}

static int torus(lua_State *L) {
  return push_primitive(L, "graze.mesh.torus", "the radius", "the tube's radius", graze_mesh_torus);
}

static int sheet(lua_State *L) {
  return push_primitive(L, "graze.mesh.sheet", "the x size", "the y size", graze_mesh_sheet);
}

static int mesh_bounds(lua_State *L) {
  return gz_lua_push_bounds(L, graze_mesh_bounds(gz_lua_check_mesh(L, 1, NULL)));
}

static int mesh_vertices(lua_State *L) {
  const graze_mesh *mesh = gz_lua_check_mesh(L, 1, NULL);
  gz_lua_push_points(L, graze_mesh_vertices(mesh), graze_mesh_vertex_count(mesh),
                     gz_lua_wants_packed(L, 2, "mesh:vertices"));
  return 1;
}

static int mesh_triangles(lua_State *L) {
  const graze_mesh *mesh = gz_lua_check_mesh(L, 1, NULL);
  gz_lua_push_indices(L, graze_mesh_indices(mesh), 3 * (size_t)graze_mesh_triangle_count(mesh),
                      gz_lua_wants_packed(L, 2, "mesh:triangles"));
  return 1;
}

enum {
  VERTEX_COUNT,
  TRIANGLE_COUNT,
  CLOSED,
  DEFLECTION,
  HASH
};
static const char *const fields[] = {"vertex_count", "triangle_count", "closed",
                                     "deflection",   "hash",           NULL};

static void push_field(lua_State *L, int field) {
  graze_mesh *mesh = gz_lua_check_mesh(L, 1, NULL);
  if (field == CLOSED) {
    bool closed = false;
    gz_lua_check_status(L, graze_mesh_is_closed(mesh, &closed));
    lua_pushboolean(L, closed);
  } else if (field == DEFLECTION) {
    lua_pushnumber(L, graze_mesh_deflection(mesh));
  } else if (field == HASH) {
    char text[32];
    (void)snprintf(text, sizeof text, "mesh:%016" PRIx64, graze_mesh_hash(mesh));
    lua_pushstring(L, text);
  } else {
    lua_pushinteger(L, field == VERTEX_COUNT ? graze_mesh_vertex_count(mesh)
                                             : graze_mesh_triangle_count(mesh));
  }
}

GZ_LUA_RELEASE(release, GZ_LUA_MESH, graze_mesh_release)

static int describe(lua_State *L) {
  lua_Integer count = graze_mesh_triangle_count(gz_lua_check_mesh(L, 1, NULL));
  lua_pushfstring(L, "graze.Mesh (%I triangle%s)", count, count == 1 ? "" : "s");
  return 1;
}

void gz_lua_open_mesh(lua_State *L) {
  static const luaL_Reg methods[] = {{"bounds", mesh_bounds},
                                     {"vertices", mesh_vertices},
                                     {"triangles", mesh_triangles},
                                     {NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_MESH, methods, fields, push_field, release, describe};
  static const luaL_Reg functions[] = {
      {"new", new_mesh},      {"load", load_mesh},  {"box", box},   {"sphere", sphere},
      {"cylinder", cylinder}, {"capsule", capsule}, {"cone", cone}, {"torus", torus},
      {"sheet", sheet},       {NULL, NULL}};
  gz_lua_define_class(L, &class);
  luaL_newlib(L, functions);
  lua_setfield(L, -2, "mesh");
}

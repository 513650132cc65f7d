// joints:check_poses and joints:check_paths.
#include <math.h>

#include "lua/rig/joints.h"

#define HIT "graze.Hit"

/// The arguments.
enum {
  NAMES = 2,
  VALUES,
  OPTIONS
};

typedef struct rows {
  uint32_t *joints;
  size_t width, count;
  const double *values;
} rows;

static void read_names(lua_State *L, const gz_lua_joints *self, rows *given) {
  given->width = lua_istable(L, NAMES) ? lua_rawlen(L, NAMES) : 0;
  if (given->width == 0) {
    gz_lua_fail_value(L, NAMES, "the names", "a list of one or more joints' names");
  }
  given->joints = gz_lua_push_scratch(L, given->width, sizeof *given->joints);
  for (size_t i = 0; i < given->width; i++) {
    lua_rawgeti(L, NAMES, (lua_Integer)i + 1);
    given->joints[i] = gz_lua_check_joint_name(L, self, -1);
    lua_pop(L, 1);
  }
}

static _Noreturn void fail_width(lua_State *L, const rows *given, size_t row, size_t width) {
  gz_lua_fail(L, "row %I has %I value%s, for %I joint%s", (lua_Integer)row + 1, (lua_Integer)width,
              width == 1 ? "" : "s", (lua_Integer)given->width, given->width == 1 ? "" : "s");
}

/// Reads a row's numbers from the list at `index`, after its first `skipped`. Those that are not
/// finite are left for libgraze to refuse.
static void read_row(lua_State *L, const rows *given, size_t row, int index, size_t skipped,
                     double *values) {
  for (size_t i = 0; i < given->width; i++) {
    if (lua_rawgeti(L, index, (lua_Integer)(skipped + i) + 1) != LUA_TNUMBER) {
      int value = lua_gettop(L);
      lua_rawgeti(L, NAMES, (lua_Integer)i + 1);
      const char *what = lua_pushfstring(L, "row %I: the value of the joint \"%s\"",
                                         (lua_Integer)row + 1, lua_tostring(L, -1));
      gz_lua_fail_value(L, value, what, "a number");
    }
    values[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
}

static void read_packed(lua_State *L, rows *given) {
  size_t size;
  const char *bytes = lua_tolstring(L, VALUES, &size);
  given->count = size / sizeof(double) / given->width;
  if (size % sizeof(double) != 0) {
    gz_lua_fail(L, "row %I is cut short: a packed string has 8 bytes for each value, not %I in all",
                (lua_Integer)given->count + 1, (lua_Integer)size);
  }
  if (size / sizeof(double) % given->width != 0) {
    fail_width(L, given, given->count, size / sizeof(double) % given->width);
  }
  given->values = (uintptr_t)bytes % _Alignof(double) == 0
                      ? (const double *)(const void *)bytes
                      : memcpy(gz_lua_push_scratch(L, size, 1), bytes, size);
}

/// A key that is no position, or lies past a gap, would be a row dropped in silence.
static size_t list_length(lua_State *L) {
  size_t length = lua_rawlen(L, VALUES);
  lua_pushnil(L);
  for (int key = lua_gettop(L); lua_next(L, VALUES); lua_pop(L, 1)) {
    if (!lua_isinteger(L, key) || (lua_Unsigned)lua_tointeger(L, key) - 1 >= length) {
      gz_lua_fail(L, "the values must be a list without gaps, but have the key %s",
                  gz_lua_push_description(L, key));
    }
  }
  return length;
}

static void read_values(lua_State *L, rows *given) {
  if (lua_type(L, VALUES) == LUA_TSTRING) {
    read_packed(L, given);
    return;
  }
  if (!lua_istable(L, VALUES)) {
    gz_lua_fail_value(L, VALUES, "the values", "a flat list, a list of rows or a packed string");
  }
  size_t length = list_length(L);
  bool nested = lua_rawgeti(L, VALUES, 1) == LUA_TTABLE;
  lua_pop(L, 1);
  given->count = nested ? length : length / given->width;
  if (!nested && length % given->width != 0) {
    fail_width(L, given, given->count, length % given->width);
  }
  double *values = gz_lua_push_scratch(L, given->count, given->width * sizeof *values);
  given->values = values;
  for (size_t row = 0; row < given->count; row++, values += given->width) {
    if (!nested) {
      read_row(L, given, row, VALUES, row * given->width, values);
      continue;
    }
    if (lua_rawgeti(L, VALUES, (lua_Integer)row + 1) != LUA_TTABLE) {
      int value = lua_gettop(L);
      gz_lua_fail_value(L, value, lua_pushfstring(L, "row %I", (lua_Integer)row + 1), "a list");
    }
    if (lua_rawlen(L, -1) != given->width) {
      fail_width(L, given, row, lua_rawlen(L, -1));
    }
    read_row(L, given, row, lua_gettop(L), 0, values);
    lua_pop(L, 1);
  }
}

static int push_hits(lua_State *L, const graze_model_hit *hits, size_t count, bool fractions) {
  lua_getiuservalue(L, 1, GZ_LUA_JOINTS_WORLD);
  int world = lua_gettop(L), metatable = world + 1, key_a = world + 2, key_b = world + 3;
  luaL_getmetatable(L, HIT);
  lua_pushliteral(L, "a");
  lua_pushliteral(L, "b");
  lua_createtable(L, count < INT32_MAX ? (int)count : INT32_MAX, 0);
  for (size_t i = 0; i < count; i++) {
    if (hits[i].a.generation == 0) {
      lua_pushboolean(L, false);
    } else {
      lua_createtable(L, 0, fractions ? 3 : 2);
      lua_pushvalue(L, key_a);
      gz_lua_push_body(L, world, hits[i].a);
      lua_rawset(L, -3);
      lua_pushvalue(L, key_b);
      gz_lua_push_body(L, world, hits[i].b);
      lua_rawset(L, -3);
      if (fractions) {
        gz_lua_set_number(L, "fraction", hits[i].fraction);
      }
      lua_pushvalue(L, metatable);
      lua_setmetatable(L, -2);
    }
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

int gz_lua_test_poses(lua_State *L) {
  const gz_lua_joints *self = gz_lua_check_joints(L);
  lua_settop(L, VALUES);
  rows given;
  read_names(L, self, &given);
  read_values(L, &given);
  graze_model_hit *hits = gz_lua_push_scratch(L, given.count, sizeof *hits);
  gz_lua_check_status(L, graze_model_check_poses(self->model, given.joints, given.width,
                                                 given.values, given.count, hits));
  return push_hits(L, hits, given.count, false);
}

int gz_lua_test_paths(lua_State *L) {
  static const char *const options[] = {"first", NULL};
  const gz_lua_joints *self = gz_lua_check_joints(L);
  lua_settop(L, OPTIONS);
  gz_lua_check_options(L, OPTIONS, "model:check_paths", options);
  bool first = gz_lua_boolean_option(L, OPTIONS, "first", false);
  rows given;
  read_names(L, self, &given);
  read_values(L, &given);
  if (given.count % 2 != 0) {
    gz_lua_fail(L, "row %I starts a path that has no end: each path takes two rows",
                (lua_Integer)given.count);
  }
  graze_model_hit *hits = gz_lua_push_scratch(L, given.count / 2, sizeof *hits);
  gz_lua_check_status(L, graze_model_check_paths(self->model, given.joints, given.width,
                                                 given.values, given.count / 2, first, hits));
  return push_hits(L, hits, given.count / 2, first);
}

/// A hit is a pair, so hit[1] and hit[2] are its a and b.
static int index_hit(lua_State *L) {
  lua_Integer place = lua_isinteger(L, 2) ? lua_tointeger(L, 2) : 0;
  if (place == 1 || place == 2) {
    lua_getfield(L, 1, place == 1 ? "a" : "b");
  } else {
    lua_pushnil(L);
  }
  return 1;
}

static int count_pair(lua_State *L) {
  lua_pushinteger(L, 2);
  return 1;
}

void gz_lua_define_hits(lua_State *L) {
  static const luaL_Reg events[] = {{"__index", index_hit}, {"__len", count_pair}, {NULL, NULL}};
  luaL_newmetatable(L, HIT);
  luaL_setfuncs(L, events, 0);
  lua_pop(L, 1);
}

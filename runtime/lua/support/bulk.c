#include "lua/support/bulk.h"

#include <limits.h>
#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed strings are copied as they are");

#define SHAPES "a flat list, a list of triples or a packed string"

void *gz_lua_push_scratch(lua_State *L, size_t count, size_t size) {
  if (size && count > SIZE_MAX / 2 / size) {
    gz_lua_fail(L, "not enough memory");
  }
  return lua_newuserdatauv(L, count * size, 0);
}

/// A list of numbers, flat or in rows.
typedef struct number_list {
  const char *what;
  int index;
  size_t width; ///< of its rows; 0 if it is flat
  size_t count;
} number_list;

static number_list open_rows(lua_State *L, int index, const char *what, size_t width) {
  if (!lua_istable(L, index)) {
    gz_lua_fail_value(L, index, what,
                      width == 3 ? SHAPES : "a flat list, a list of rows or a packed string");
  }
  width = lua_rawgeti(L, index, 1) == LUA_TTABLE ? width : 0;
  lua_pop(L, 1);
  return (number_list){what, index, width, lua_rawlen(L, index) * (width ? width : 1)};
}

static number_list open_list(lua_State *L, int index, const char *what) {
  return open_rows(L, index, what, 3);
}

static const char *push_item_name(lua_State *L, const number_list *list, size_t i) {
  if (list->width) {
    return lua_pushfstring(L, "%s[%I][%d]", list->what, (lua_Integer)(i / list->width) + 1,
                           (int)(i % list->width) + 1);
  }
  return lua_pushfstring(L, "%s[%I]", list->what, (lua_Integer)i + 1);
}

static double read_item(lua_State *L, const number_list *list, size_t i) {
  int type = 0;
  if (list->width) {
    lua_Integer row = (lua_Integer)(i / list->width) + 1;
    if (lua_rawgeti(L, list->index, row) != LUA_TTABLE || lua_rawlen(L, -1) != list->width) {
      gz_lua_fail(L, "%s[%I] must be a list of %d numbers", list->what, row, (int)list->width);
    }
    type = lua_rawgeti(L, -1, (lua_Integer)(i % list->width) + 1);
  } else {
    type = lua_rawgeti(L, list->index, (lua_Integer)i + 1);
  }
  double value = lua_tonumber(L, -1);
  if (type != LUA_TNUMBER || !isfinite(value)) {
    gz_lua_check_number(L, -2, push_item_name(L, list, i));
  }
  lua_pop(L, list->width ? 2 : 1);
  return value;
}

static const char *open_packed(lua_State *L, int index, const char *what, size_t size,
                               size_t *count) {
  size_t length = 0;
  const char *bytes = lua_tolstring(L, index, &length);
  if (length % size != 0) {
    gz_lua_fail(L, "%s is a packed string of %I bytes, which is not a multiple of %d", what,
                (lua_Integer)length, (int)size);
  }
  *count = length / size;
  return bytes;
}

static const graze_vec3 *check_packed_points(lua_State *L, int index, const char *what,
                                             size_t *count) {
  const char *bytes = open_packed(L, index, what, sizeof(graze_vec3), count);
  const graze_vec3 *points = NULL;
  if ((uintptr_t)bytes % _Alignof(graze_vec3) == 0) {
    lua_pushvalue(L, index);
    points = (const graze_vec3 *)(const void *)bytes;
  } else {
    points = memcpy(gz_lua_push_scratch(L, *count, sizeof *points), bytes, *count * sizeof *points);
  }
  for (size_t i = 0; i < *count; i++) {
    if (!isfinite(points[i].x) || !isfinite(points[i].y) || !isfinite(points[i].z)) {
      gz_lua_fail(L, "point %I of %s is NaN or infinite", (lua_Integer)i + 1, what);
    }
  }
  return points;
}

const graze_vec3 *gz_lua_check_points(lua_State *L, int index, const char *what, size_t *count) {
  index = lua_absindex(L, index);
  if (lua_type(L, index) == LUA_TSTRING) {
    return check_packed_points(L, index, what, count);
  }
  number_list list = open_list(L, index, what);
  if (list.count % 3 != 0) {
    gz_lua_fail(L, "%s must hold 3 numbers for each point, and holds %I", what,
                (lua_Integer)list.count);
  }
  *count = list.count / 3;
  graze_vec3 *points = gz_lua_push_scratch(L, *count, sizeof *points);
  for (size_t i = 0; i < *count; i++) {
    points[i].x = read_item(L, &list, 3 * i);
    points[i].y = read_item(L, &list, (3 * i) + 1);
    points[i].z = read_item(L, &list, (3 * i) + 2);
  }
  return points;
}

const graze_pose *gz_lua_check_poses(lua_State *L, int index, const char *what, size_t *count) {
  enum {
    WIDTH = sizeof(graze_pose) / sizeof(double)
  };
  index = lua_absindex(L, index);
  if (lua_type(L, index) == LUA_TSTRING) {
    const char *bytes = open_packed(L, index, what, sizeof(graze_pose), count);
    if ((uintptr_t)bytes % _Alignof(graze_pose) == 0) {
      lua_pushvalue(L, index);
      return (const graze_pose *)(const void *)bytes;
    }
    return memcpy(gz_lua_push_scratch(L, *count, sizeof(graze_pose)), bytes,
                  *count * sizeof(graze_pose));
  }
  number_list list = open_rows(L, index, what, WIDTH);
  if (list.count % WIDTH != 0) {
    gz_lua_fail(L, "%s must hold 7 numbers for each pose, and holds %I", what,
                (lua_Integer)list.count);
  }
  *count = list.count / WIDTH;
  graze_pose *poses = gz_lua_push_scratch(L, *count, sizeof *poses);
  for (size_t i = 0; i < *count; i++) {
    double row[WIDTH];
    for (size_t j = 0; j < WIDTH; j++) {
      row[j] = read_item(L, &list, WIDTH * i + j);
    }
    memcpy(&poses[i], row, sizeof row);
  }
  return poses;
}

int gz_lua_options_place(lua_State *L, int index) {
  if (lua_gettop(L) != index || !lua_istable(L, index) || lua_rawlen(L, index) > 0) {
    return index + 1;
  }
  bool named = lua_getfield(L, index, "jump") != LUA_TNIL;
  lua_pop(L, 1);
  return named ? index : index + 1;
}

bool gz_lua_wants_jump(lua_State *L, int index, const char *what) {
  static const char *const names[] = {"jump", NULL};
  return !lua_isnoneornil(L, index) && gz_lua_check_options(L, index, what, names) &&
         gz_lua_boolean_option(L, index, "jump", false);
}

static uint32_t check_index(lua_State *L, const number_list *list, size_t i, double value,
                            size_t limit) {
  if (value < 1 || value > (double)limit || value != (uint32_t)value) {
    const char *name = push_item_name(L, list, i);
    if (value == floor(value) && fabs(value) < 1e18) {
      lua_pushinteger(L, (lua_Integer)value);
    } else {
      lua_pushnumber(L, value);
    }
    gz_lua_fail_value(L, -2, name, lua_pushfstring(L, "an index from 1 to %I", (lua_Integer)limit));
  }
  return (uint32_t)value - 1;
}

const uint32_t *gz_lua_check_indices(lua_State *L, int index, const char *what, size_t limit,
                                     size_t *count) {
  index = lua_absindex(L, index);
  number_list list = {.what = what};
  const char *bytes = NULL;
  if (lua_type(L, index) == LUA_TSTRING) {
    bytes = open_packed(L, index, what, sizeof(uint32_t), &list.count);
  } else {
    list = open_list(L, index, what);
  }
  uint32_t *indices = gz_lua_push_scratch(L, list.count, sizeof *indices);
  for (size_t i = 0; i < list.count; i++) {
    uint32_t packed = 0;
    if (bytes) {
      memcpy(&packed, bytes + (i * sizeof packed), sizeof packed);
    }
    indices[i] = check_index(L, &list, i, bytes ? packed : read_item(L, &list, i), limit);
  }
  *count = list.count;
  return indices;
}

static void push_list(lua_State *L, size_t count) {
  lua_createtable(L, count < INT_MAX ? (int)count : INT_MAX, 0);
}

void gz_lua_push_points(lua_State *L, const graze_vec3 *points, size_t count, bool packed) {
  if (packed) {
    lua_pushlstring(L, (const char *)points, count * sizeof *points);
    return;
  }
  push_list(L, 3 * count);
  lua_Integer next = 1;
  for (size_t i = 0; i < count; i++) {
    const double coordinates[3] = {points[i].x, points[i].y, points[i].z};
    for (int axis = 0; axis < 3; axis++) {
      lua_pushnumber(L, coordinates[axis]);
      lua_rawseti(L, -2, next++);
    }
  }
}

void gz_lua_push_indices(lua_State *L, const uint32_t *indices, size_t count, bool packed) {
  if (packed) {
    uint32_t *from_one = gz_lua_push_scratch(L, count, sizeof *from_one);
    for (size_t i = 0; i < count; i++) {
      from_one[i] = indices[i] + 1;
    }
    lua_pushlstring(L, (const char *)from_one, count * sizeof *from_one);
    lua_remove(L, -2);
    return;
  }
  push_list(L, count);
  for (size_t i = 0; i < count; i++) {
    lua_pushinteger(L, (lua_Integer)indices[i] + 1);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

bool gz_lua_wants_packed(lua_State *L, int index, const char *what) {
  static const char *const names[] = {"packed", NULL};
  gz_lua_check_options(L, index, what, names);
  return gz_lua_boolean_option(L, index, "packed", false);
}

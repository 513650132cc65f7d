// Making numbers from a file's bytes, and picking among them.
#include <string.h>

#include "lua/rig/module.h"

gz_numbers gz_lua_check_numbers(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TSTRING);
  size_t size = 0;
  const void *bytes = lua_tolstring(L, index, &size);
  luaL_argcheck(L, (uintptr_t)bytes % _Alignof(double) == 0, index, "misaligned numbers");
  return (gz_numbers){bytes, size / sizeof(double)};
}

gz_numbers gz_lua_numbers_field(lua_State *L, int index, const char *name) {
  gz_numbers numbers = {0};
  if (gz_lua_get_option(L, index, name)) {
    numbers = gz_lua_check_numbers(L, -1);
    lua_pop(L, 1);
  }
  return numbers;
}

static void add_number(luaL_Buffer *buffer, double value) {
  memcpy(luaL_prepbuffsize(buffer, sizeof value), &value, sizeof value);
  luaL_addsize(buffer, sizeof value);
}

typedef union scalar {
  int8_t i1;
  uint8_t u1;
  int16_t i2;
  uint16_t u2;
  uint32_t u4;
  float f4;
  double f8;
} scalar;

static const char *const type_names[] = {"i1", "u1", "i2", "u2", "u4", "f4", "f8", NULL};
static const double type_maxima[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, UINT32_MAX, 0, 0};

static double read_scalar(const char *bytes, int type, size_t size) {
  scalar s = {.f8 = 0};
  memcpy(&s, bytes, size);
  const double values[] = {s.i1, s.u1, s.i2, s.u2, s.u4, s.f4, s.f8};
  return values[type];
}

static size_t size_option(lua_State *L, const char *name, size_t fallback) {
  return (size_t)gz_lua_integer_option(L, 2, name, 0, (lua_Integer)1 << 48, (lua_Integer)fallback);
}

/// decode(bytes, { type, offset, stride, count, width, normalized }): `count` runs of `width`
/// little-endian values, `stride` bytes apart; or nil if they pass the end.
static int decode(lua_State *L) {
  size_t length = 0;
  const char *bytes = luaL_checklstring(L, 1, &length);
  int type = gz_lua_choice_option(L, 2, "type", type_names, 0);
  size_t size = (size_t)(type_names[type][1] - '0'), width = size_option(L, "width", 1);
  size_t offset = size_option(L, "offset", 0), stride = size_option(L, "stride", width * size);
  size_t count = size_option(L, "count", 0), first_end = offset + width * size;
  double maximum = gz_lua_boolean_option(L, 2, "normalized", false) ? type_maxima[type] : 0;
  if (count > 0 && (stride == 0 || stride < width * size || first_end > length ||
                    count - 1 > (length - first_end) / stride)) {
    return 0;
  }
  luaL_Buffer buffer;
  luaL_buffinitsize(L, &buffer, count * width * sizeof(double));
  for (size_t run = 0; run < count; run++) {
    for (size_t i = 0; i < width; i++) {
      double value = read_scalar(bytes + offset + run * stride + i * size, type, size);
      add_number(&buffer, maximum > 0 ? gz_max(value / maximum, -1) : value);
    }
  }
  luaL_pushresult(&buffer);
  return 1;
}

static size_t check_width(lua_State *L, int index) {
  return (size_t)gz_lua_check_integer(L, index, "the width", 1, INT32_MAX);
}

/// scatter(numbers, width, indices, runs): a copy with those runs replaced, or nil.
static int scatter(lua_State *L) {
  gz_numbers base = gz_lua_check_numbers(L, 1), indices = gz_lua_check_numbers(L, 3);
  gz_numbers runs = gz_lua_check_numbers(L, 4);
  size_t width = check_width(L, 2), run_size = width * sizeof(double);
  luaL_Buffer buffer;
  char *copy = luaL_buffinitsize(L, &buffer, base.count * sizeof(double));
  memcpy(copy, base.items, base.count * sizeof(double));
  for (size_t i = 0; i < indices.count; i++) {
    if (i >= runs.count / width || !gz_is_index(indices.items[i], base.count / width)) {
      return 0;
    }
    memcpy(copy + (size_t)indices.items[i] * run_size, &runs.items[i * width], run_size);
  }
  luaL_pushresultsize(&buffer, base.count * sizeof(double));
  return 1;
}

/// gather(numbers, indices): those at the indices, which count from 0; or nil.
static int gather(lua_State *L) {
  gz_numbers source = gz_lua_check_numbers(L, 1), indices = gz_lua_check_numbers(L, 2);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (size_t i = 0; i < indices.count; i++) {
    if (!gz_is_index(indices.items[i], source.count)) {
      return 0;
    }
    add_number(&buffer, source.items[(size_t)indices.items[i]]);
  }
  luaL_pushresult(&buffer);
  return 1;
}

/// split(matrices, by_columns): for each 4×4 matrix, the numbers of its translation, rotation and
/// stretch.
static int split(lua_State *L) {
  gz_numbers matrices = gz_lua_check_numbers(L, 1);
  bool by_columns = lua_toboolean(L, 2);
  luaL_Buffer buffer;
  luaL_buffinit(L, &buffer);
  for (size_t i = 0; i + 16 <= matrices.count; i += 16) {
    gz_affine map = gz_affine_of_matrix(&matrices.items[i], by_columns);
    gz_linear stretch;
    graze_quat turn = gz_split_rotation(&map.linear, &stretch);
    luaL_addlstring(&buffer, (const char *)&map.offset, sizeof map.offset);
    luaL_addlstring(&buffer, (const char *)&turn, sizeof turn);
    luaL_addlstring(&buffer, (const char *)&stretch, sizeof stretch);
  }
  luaL_pushresult(&buffer);
  return 1;
}

void gz_lua_open_numbers(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"decode", decode}, {"scatter", scatter}, {"gather", gather}, {"split", split}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}

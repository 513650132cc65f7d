// graze.meshopt: glTF's EXT_meshopt_compression, through meshoptimizer.
#include <meshoptimizer.h>

#include "lua/support/bulk.h"

GZ_LUA_EXPORT int luaopen_graze_meshopt(lua_State *L);

typedef struct mode {
  int (*decode)(void *out, size_t count, size_t stride, const unsigned char *bytes, size_t size);
  size_t count_multiple;
} mode;

typedef enum filter {
  NONE,
  OCTAHEDRAL,
  QUATERNION,
  EXPONENTIAL
} filter;

static const char *const mode_names[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
static const mode modes[] = {{meshopt_decodeVertexBuffer, 1},
                             {meshopt_decodeIndexBuffer, 3},
                             {meshopt_decodeIndexSequence, 1}};
static const char *const filter_names[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
static void (*const filters[])(void *items, size_t count, size_t stride) = {
    NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};

/// The extension's own rules, which the library only asserts.
static bool is_allowed(const mode *chosen, filter after, size_t count, size_t stride) {
  if (chosen != &modes[0]) {
    return after == NONE && (stride == 2 || stride == 4) && count % chosen->count_multiple == 0;
  }
  return stride > 0 && stride <= 256 && stride % 4 == 0 && (after != OCTAHEDRAL || stride <= 8) &&
         (after != QUATERNION || stride == 8);
}

/// decode(bytes, mode, filter, count, stride): `count` items of `stride` bytes; or nil and why not.
static int decode(lua_State *L) {
  size_t size = 0;
  const unsigned char *bytes = (const unsigned char *)luaL_checklstring(L, 1, &size);
  const mode *chosen = &modes[luaL_checkoption(L, 2, NULL, mode_names)];
  filter after = (filter)luaL_checkoption(L, 3, NULL, filter_names);
  size_t count = (size_t)gz_lua_check_integer(L, 4, "the count", 0, UINT32_MAX);
  size_t stride = (size_t)gz_lua_check_integer(L, 5, "the stride", 0, UINT32_MAX);
  const char *refusal = "its count, byteStride, mode and filter don't go together";
  if (is_allowed(chosen, after, count, stride)) {
    void *items = gz_lua_push_scratch(L, count, stride);
    if (chosen->decode(items, count, stride, bytes, size) == 0) {
      if (after != NONE) {
        filters[after](items, count, stride);
      }
      lua_pushlstring(L, items, count * stride);
      return 1;
    }
    refusal = "its data is malformed, or newer than the installed meshoptimizer";
  }
  lua_pushnil(L);
  lua_pushstring(L, refusal);
  return 2;
}

int luaopen_graze_meshopt(lua_State *L) {
  static const luaL_Reg functions[] = {{"decode", decode}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}

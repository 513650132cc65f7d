/// Bulk numbers: a flat list, a list of triples, or a packed string.
/// Each check pushes one value, which owns the memory that it returns.
#ifndef GZ_LUA_BULK_H
#define GZ_LUA_BULK_H

#include "graze/refit.h"
#include "lua/support/values.h"

/// Pushes a block of memory that Lua frees, so that an error can't leak it.
void *gz_lua_push_scratch(lua_State *L, size_t count, size_t size);

/// Finite points; packed, they are `<d`.
const graze_vec3 *gz_lua_check_points(lua_State *L, int index, const char *what, size_t *count);

/// Poses, seven numbers each: flat, as a list of rows, or packed as `<d`. They are not normalised.
const graze_pose *gz_lua_check_poses(lua_State *L, int index, const char *what, size_t *count);

/// Reads the options `{ jump = }` of a call that may be swept.
bool gz_lua_wants_jump(lua_State *L, int index, const char *what);

/// Where the options are, for a call whose optional list at `index` may be left out before them.
int gz_lua_options_place(lua_State *L, int index);

/// Indices from 1 to `limit`, returned from 0; packed, they are `<I4`.
const uint32_t *gz_lua_check_indices(lua_State *L, int index, const char *what, size_t limit,
                                     size_t *count);

/// Each pushes a flat list, or with `packed` a string. Indices are pushed from 1.
void gz_lua_push_points(lua_State *L, const graze_vec3 *points, size_t count, bool packed);
void gz_lua_push_indices(lua_State *L, const uint32_t *indices, size_t count, bool packed);
void gz_lua_push_snake(lua_State *L, const graze_snake *snake);

/// Reads the options `{ packed = }` of a call that returns bulk numbers.
bool gz_lua_wants_packed(lua_State *L, int index, const char *what);

#endif

/// graze.rig: what the model readers in scripts/graze/model do for each number, vertex or step.
/// *Numbers* are a string of packed doubles. A fault in a file's data returns nil and the cause.
#ifndef GZ_LUA_RIG_MODULE_H
#define GZ_LUA_RIG_MODULE_H

#include "lua/support/bulk.h"
#include "lua/support/objects.h"
#include "model/rig.h"

GZ_LUA_EXPORT int luaopen_graze_rig(lua_State *L);

/// Each adds its functions to the table on top of the stack.
void gz_lua_open_numbers(lua_State *L);
void gz_lua_open_shapes(lua_State *L);
void gz_lua_open_rigs(lua_State *L);
void gz_lua_open_skins(lua_State *L);
void gz_lua_open_frames(lua_State *L);
void gz_lua_open_splines(lua_State *L);
void gz_lua_open_joints(lua_State *L);
void gz_lua_open_chains(lua_State *L);

typedef struct gz_numbers {
  const double *items;
  size_t count;
} gz_numbers;

gz_numbers gz_lua_check_numbers(lua_State *L, int index);
/// A field of a table, which keeps them alive. Without the field, `items` is NULL.
gz_numbers gz_lua_numbers_field(lua_State *L, int index, const char *name);

/// Whether a number from a file is a whole one from 0 up to, but not, `limit`.
static inline bool gz_is_index(double value, size_t limit) {
  return value >= 0 && value < (double)limit && value == floor(value);
}

/// Returns the mesh on top of the stack, with `deflection` unless that is 0; or nil and the cause.
int gz_lua_return_mesh(lua_State *L, graze_status status, graze_mesh *const *slot,
                       double deflection);

gz_rig *gz_lua_check_rig(lua_State *L, int index);

#endif

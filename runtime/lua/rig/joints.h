/// The object that holds a robot's graze_model.
#ifndef GZ_LUA_RIG_JOINTS_H
#define GZ_LUA_RIG_JOINTS_H

#include <string.h>

#include "graze/model.h"
#include "lua/rig/module.h"

typedef struct gz_lua_joints {
  graze_model *model;
  gz_lua_world *owner;
  graze_body_id root;
  size_t count;
  // Each of these has room for every joint, so that setting them makes no garbage.
  const char **names; ///< Lua's own strings, which the object keeps alive; then NULL
  uint32_t *chosen;
  double values[];
} gz_lua_joints;

/// Its user values.
enum {
  GZ_LUA_JOINTS_WORLD = 1,
  GZ_LUA_JOINTS_LIST, ///< that it was made from, which holds the names
};

/// The object at index 1, whose world is not closed.
gz_lua_joints *gz_lua_check_joints(lua_State *L);

/// The joint that the string at `index` names.
uint32_t gz_lua_check_joint_name(lua_State *L, const gz_lua_joints *self, int index);

// checks.c

/// joints:check_poses(names, values)
int gz_lua_test_poses(lua_State *L);
/// joints:check_paths(names, values [, { first }])
int gz_lua_test_paths(lua_State *L);
void gz_lua_define_hits(lua_State *L);

#endif

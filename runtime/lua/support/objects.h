/// The objects that graze.core defines, for any module to check and make.
/// In each check, `what` is NULL for the object whose method was called.
#ifndef GZ_LUA_OBJECTS_H
#define GZ_LUA_OBJECTS_H

#include "graze/deform.h"
#include "lua/support/callback.h"
#include "lua/support/class.h"

#define GZ_LUA_MESH "graze.Mesh"
#define GZ_LUA_TREE "graze.Tree"
#define GZ_LUA_MOTION "graze.Motion"
#define GZ_LUA_DEFORMER "graze.Deformer"
#define GZ_LUA_WORLD "graze.World"
#define GZ_LUA_BODY "graze.Body"

graze_mesh *gz_lua_check_mesh(lua_State *L, int index, const char *what);
graze_tree *gz_lua_check_tree(lua_State *L, int index, const char *what);

/// Each pushes an empty object, and returns the place for the reference that it is to own.
graze_mesh **gz_lua_push_mesh_slot(lua_State *L);
/// Its user value is the mesh object, or for a body's tree, the body.
graze_tree **gz_lua_push_tree_slot(lua_State *L);
/// Its user value keeps alive the Lua functions that it calls.
graze_motion **gz_lua_push_motion_slot(lua_State *L);
/// Likewise.
graze_deformer **gz_lua_push_deformer_slot(lua_State *L);

/// Raises unless `status` is GRAZE_OK, and tells the collector of the new mesh's size.
void gz_lua_finish_mesh(lua_State *L, graze_status status, graze_mesh *const *slot);
/// `mesh` is on top of the stack. Unless `deflection` is 0, a copy that has it takes that place.
void gz_lua_give_deflection(lua_State *L, const graze_mesh *mesh, double deflection);

typedef struct gz_lua_world {
  graze_world *world;
  gz_lua_host *host;
  graze_detail detail;
  bool closed; ///< `world` may last a while longer, if it is in the middle of a call
  graze_refit_def refit;
  size_t logged_doubts;
} gz_lua_world;

/// A world's user values.
enum {
  GZ_LUA_WORLD_STATE = 1, ///< the table that scripts/graze/world keeps
  GZ_LUA_WORLD_BODIES,    ///< the body objects, by their id's index + 1
  GZ_LUA_WORLD_POSED,     ///< the ids of the last set_poses; its user value lists their objects
  GZ_LUA_WORLD_VALUES = GZ_LUA_WORLD_POSED,
};

typedef struct gz_lua_body {
  gz_lua_world *owner;
  graze_body_id id;
  bool is_bone; ///< of a skin, which follows only its model's clips
} gz_lua_body;

/// A body's user values.
enum {
  GZ_LUA_BODY_WORLD = 1,
  GZ_LUA_BODY_NAME,
  GZ_LUA_BODY_MESH,
  GZ_LUA_BODY_MOTION,
  GZ_LUA_BODY_DEFORMERS, ///< keeps them alive
  GZ_LUA_BODY_VALUES = GZ_LUA_BODY_DEFORMERS,
};

/// One that is not closed.
gz_lua_world *gz_lua_check_world(lua_State *L, int index);
/// One that has not been removed, in a world that is not closed.
gz_lua_body *gz_lua_check_body(lua_State *L, int index, const char *what);
/// The body whose method was called, if users may move it.
gz_lua_body *gz_lua_check_movable(lua_State *L);
/// One that has not been removed, in the world `owner`.
graze_body_id gz_lua_check_member(lua_State *L, int index, const char *what,
                                  const gz_lua_world *owner);

/// Pushes the object of a body that events may still name, or nil for no body. `world` is an index.
void gz_lua_push_body(lua_State *L, int world, graze_body_id id);

#endif

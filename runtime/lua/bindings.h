/// graze.core: libgraze's types for Lua. scripts/graze builds the public interface on it.
#ifndef GZ_LUA_BINDINGS_H
#define GZ_LUA_BINDINGS_H

#include "lua/support/bulk.h"
#include "lua/support/objects.h"

GZ_LUA_EXPORT int luaopen_graze_core(lua_State *L);

/// Each adds its functions to the module, which is on top of the stack. busted opens the module
/// again for each spec file, so each must be safe to repeat.
void gz_lua_open_pose(lua_State *L);
void gz_lua_open_mesh(lua_State *L);
void gz_lua_open_mesh_making(lua_State *L);
void gz_lua_open_tree(lua_State *L);
void gz_lua_open_query(lua_State *L);
void gz_lua_open_grid(lua_State *L);
void gz_lua_open_motion(lua_State *L);
void gz_lua_open_world(lua_State *L);
void gz_lua_open_body(lua_State *L);
void gz_lua_open_contact(lua_State *L);
void gz_lua_open_deformer(lua_State *L);
void gz_lua_open_deform(lua_State *L);
void gz_lua_open_refit(lua_State *L);

/// Each adds its functions to core.world, which is on top of the stack.
void gz_lua_open_spawn(lua_State *L);
void gz_lua_open_rules(lua_State *L);
void gz_lua_open_events(lua_State *L);
void gz_lua_open_handlers(lua_State *L);
void gz_lua_open_study(lua_State *L);
void gz_lua_open_regions(lua_State *L);

/// A Lua function at `index` is replaced with a motion object that calls it.
graze_motion *gz_lua_check_motion(lua_State *L, int index, const char *what);

/// The same for a deformer.
graze_deformer *gz_lua_check_deformer(lua_State *L, int index, const char *what);
/// Reads nil, a deformer or a list of them. Pushes the memory that it returns, and then the list of
/// their objects.
graze_deformer *const *gz_lua_check_deformers(lua_State *L, int index, size_t *count);

/// Changes `def` by a method's name, or by a table of options.
void gz_lua_read_refit(lua_State *L, int index, const char *what, graze_refit_def *def);

/// That of the contact or event that is the first argument, with a and b in its order.
graze_contact *gz_lua_check_contact(lua_State *L);
void gz_lua_push_empty_contact(lua_State *L);
/// Gives that object, on top of the stack, the caller's reference to `contact`. `world` is an
/// index.
void gz_lua_fill_contact(lua_State *L, int world, graze_contact *contact);
/// Pushes an event of the world's last step, with `reversed` as seen from its b.
void gz_lua_push_event(lua_State *L, int world, const graze_event *event, bool reversed);

/// By graze_event_type, and by graze_contact_kind.
extern const char *const gz_lua_event_names[];
extern const char *const gz_lua_zone_state_names[];
extern const char *const gz_lua_kind_names[];

/// The options `detail` and `threads` of the table at `index`.
graze_detail gz_lua_detail_option(lua_State *L, int index, graze_detail fallback);
int gz_lua_threads_option(lua_State *L, int index, int fallback);

/// Pushes a list of `{a, b}`, from 1, or with `packed` a string of `<I4`.
void gz_lua_push_triangle_pairs(lua_State *L, const graze_triangle_pair *pairs, size_t count,
                                bool packed);

#endif

// A body's deformers. The body object keeps a list of their objects, in step with libgraze's.
#include "lua/bindings.h"

graze_deformer *const *gz_lua_check_deformers(lua_State *L, int index, size_t *count) {
  index = lua_absindex(L, index);
  bool is_list = lua_istable(L, index) && !gz_lua_is_callable(L, index);
  *count =
      is_list ? gz_lua_check_list(L, index, "a list of deformers", NULL) : !lua_isnil(L, index);
  graze_deformer **deformers =
      (graze_deformer **)gz_lua_push_scratch(L, *count + 1, sizeof(graze_deformer *));
  lua_createtable(L, (int)*count, 0);
  for (size_t i = 0; i < *count; i++) {
    if (is_list) {
      lua_rawgeti(L, index, (lua_Integer)i + 1);
    } else {
      lua_pushvalue(L, index);
    }
    deformers[i] = gz_lua_check_deformer(L, -1, "a deformer");
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return deformers;
}

/// Pushes a copy of the list of the body at index 1, in which the first `old` is replaced with
/// `new`. Each is an index, or 0 for none. With no `old`, `new` goes first.
static void push_replaced(lua_State *L, int old, int new) {
  lua_newtable(L);
  lua_Integer count = 0;
  if (!old && new) {
    lua_pushvalue(L, new);
    lua_rawseti(L, -2, ++count);
  }
  bool has_list = lua_getiuservalue(L, 1, GZ_LUA_BODY_DEFORMERS) == LUA_TTABLE;
  for (lua_Integer i = 1; has_list && i <= (lua_Integer)lua_rawlen(L, -1); i++) {
    lua_rawgeti(L, -1, i);
    if (old && lua_rawequal(L, -1, old)) {
      old = 0;
      lua_pop(L, 1);
      if (!new) {
        continue;
      }
      lua_pushvalue(L, new);
    }
    lua_rawseti(L, -3, ++count);
  }
  lua_pop(L, 1);
}

static int body_deformers(lua_State *L) {
  gz_lua_check_body(L, 1, NULL);
  push_replaced(L, 0, 0);
  return 1;
}

static int body_add_deformer(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  lua_settop(L, 2);
  graze_deformer *deformer = gz_lua_check_deformer(L, 2, "the deformer");
  push_replaced(L, 0, 0);
  lua_pushvalue(L, 2);
  lua_rawseti(L, 3, (lua_Integer)lua_rawlen(L, 3) + 1);
  gz_lua_check_status(L, graze_body_add_deformer(body->owner->world, body->id, deformer));
  lua_setiuservalue(L, 1, GZ_LUA_BODY_DEFORMERS);
  return 1;
}

static int body_set_deformer(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  lua_settop(L, 2);
  size_t count = 0;
  graze_deformer *const *deformers = gz_lua_check_deformers(L, 2, &count);
  gz_lua_check_status(L, graze_body_set_deformers(body->owner->world, body->id, deformers, count));
  lua_setiuservalue(L, 1, GZ_LUA_BODY_DEFORMERS);
  return 0;
}

static int body_replace_deformer(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  lua_settop(L, 3);
  graze_deformer *old =
      lua_isnil(L, 2) ? NULL : gz_lua_check_handle(L, 2, GZ_LUA_DEFORMER, "the old deformer");
  graze_deformer *new = lua_isnil(L, 3) ? NULL : gz_lua_check_deformer(L, 3, "the new deformer");
  push_replaced(L, old ? 2 : 0, new ? 3 : 0);
  gz_lua_check_status(L, graze_body_replace_deformer(body->owner->world, body->id, old, new));
  lua_setiuservalue(L, 1, GZ_LUA_BODY_DEFORMERS);
  return 1;
}

static int body_apply_deformers(lua_State *L) {
  const gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  gz_lua_check_status(L, graze_body_apply_deformers(body->owner->world, body->id));
  return 0;
}

/// True or false, or nothing if it has not been applied yet.
static int deformer_reached(lua_State *L) {
  graze_deformer_use use = graze_deformer_get_use(gz_lua_check_handle(L, 1, GZ_LUA_DEFORMER, NULL));
  lua_pushboolean(L, use == GRAZE_DEFORMER_REACHED);
  return use != GRAZE_DEFORMER_UNUSED;
}

void gz_lua_open_deform(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"deformers", body_deformers}, {"apply_deformers", body_apply_deformers}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"add_deformer", body_add_deformer},
                                       {"set_deformer", body_set_deformer},
                                       {"replace_deformer", body_replace_deformer},
                                       {"deformer_reached", deformer_reached},
                                       {NULL, NULL}};
  gz_lua_add_methods(L, GZ_LUA_BODY, methods);
  lua_getfield(L, -1, "world"); // scripts/graze/world/deformers.lua makes methods of these
  luaL_setfuncs(L, functions, 0);
  lua_pop(L, 1);
}

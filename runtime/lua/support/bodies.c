#include "lua/support/objects.h"

static void enter_world(lua_State *L, const gz_lua_world *owner) {
  if (owner->closed) {
    gz_lua_fail(L, "the world has been closed");
  }
  owner->host->L = L;
}

gz_lua_world *gz_lua_check_world(lua_State *L, int index) {
  gz_lua_world *owner = gz_lua_check_object(L, index, GZ_LUA_WORLD, NULL);
  enter_world(L, owner);
  return owner;
}

gz_lua_body *gz_lua_check_body(lua_State *L, int index, const char *what) {
  gz_lua_body *body = gz_lua_check_object(L, index, GZ_LUA_BODY, what);
  enter_world(L, body->owner);
  if (!graze_body_exists(body->owner->world, body->id)) {
    lua_getiuservalue(L, index, GZ_LUA_BODY_NAME);
    gz_lua_fail(L, "the body \"%s\" has been removed", lua_tostring(L, -1));
  }
  return body;
}

gz_lua_body *gz_lua_check_movable(lua_State *L) {
  gz_lua_body *body = gz_lua_check_body(L, 1, NULL);
  if (body->is_bone) {
    gz_lua_fail(
        L,
        "\"%s\" is a bone, and its skin would stay behind: pose it with a clip, or move the "
        "model's root",
        graze_body_name(body->owner->world, body->id));
  }
  return body;
}

graze_body_id gz_lua_check_member(lua_State *L, int index, const char *what,
                                  const gz_lua_world *owner) {
  const gz_lua_body *body = gz_lua_check_body(L, index, what);
  if (body->owner != owner) {
    lua_getiuservalue(L, index, GZ_LUA_BODY_NAME);
    gz_lua_fail(L, "the body \"%s\" belongs to another world", lua_tostring(L, -1));
  }
  return body->id;
}

void gz_lua_push_body(lua_State *L, int world, graze_body_id id) {
  if (id.generation == 0) {
    lua_pushnil(L);
    return;
  }
  lua_getiuservalue(L, world, GZ_LUA_WORLD_BODIES);
  lua_rawgeti(L, -1, (lua_Integer)id.index + 1);
  lua_replace(L, -2);
}

#include "lua/support/class.h"

#include "lua/support/callback.h"

#include <string.h>

/// A class's members map each name to a method, or to a field's number.
#define MEMBERS "__members"
/// Less than this is about the size of the Lua object itself, which the collector already counts.
#define LEAST_NOTED_BYTES 1024
/// Less garbage than this isn't worth a full collection.
#define LEAST_COLLECTED_BYTES (2u << 20)

static const char *push_member_hint(lua_State *L, int members) {
  if (lua_type(L, 2) != LUA_TSTRING) {
    return "";
  }
  lua_newtable(L);
  int names = lua_gettop(L);
  lua_Integer count = 0;
  for (lua_pushnil(L); lua_next(L, members);) {
    lua_copy(L, -2, -1);
    lua_rawseti(L, names, ++count);
  }
  return gz_lua_push_list_suggestion(L, lua_tostring(L, 2), names);
}

/// Upvalues: the members, and the class.
static int get_member(lua_State *L) {
  lua_pushvalue(L, 2);
  int type = lua_rawget(L, lua_upvalueindex(1));
  if (type == LUA_TFUNCTION) {
    return 1;
  }
  const gz_lua_class *class = lua_touserdata(L, lua_upvalueindex(2));
  if (type == LUA_TNIL) {
    const char *key = gz_lua_push_description(L, 2);
    gz_lua_fail(L, "a %s has no field %s%s", class->name, key,
                push_member_hint(L, lua_upvalueindex(1)));
  }
  class->push_field(L, (int)lua_tointeger(L, -1));
  return 1;
}

static int refuse_change(lua_State *L) {
  const char *owner = gz_lua_push_description(L, 1);
  gz_lua_fail(L, "cannot set %s: %s is read only", gz_lua_push_description(L, 2), owner);
}

static void set_function(lua_State *L, const char *name, lua_CFunction function) {
  if (function) {
    lua_pushcfunction(L, function);
    lua_setfield(L, -2, name);
  }
}

void gz_lua_define_class(lua_State *L, const gz_lua_class *class) {
  if (luaL_newmetatable(L, class->name)) {
    lua_newtable(L);
    if (class->methods) {
      luaL_setfuncs(L, class->methods, 0);
    }
    for (int i = 0; class->fields && class->fields[i]; i++) {
      gz_lua_set_integer(L, class->fields[i], i);
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, MEMBERS);
    lua_pushlightuserdata(L, (void *)class);
    lua_pushcclosure(L, get_member, 2);
    lua_setfield(L, -2, "__index");
    set_function(L, "__newindex", refuse_change);
    set_function(L, "__gc", class->release);
    set_function(L, "__tostring", class->describe);
  }
  lua_pop(L, 1);
}

void gz_lua_push_methods(lua_State *L, const char *class_name) {
  luaL_getmetatable(L, class_name);
  lua_getfield(L, -1, MEMBERS);
  lua_remove(L, -2);
}

void gz_lua_add_methods(lua_State *L, const char *class_name, const luaL_Reg *methods) {
  gz_lua_push_methods(L, class_name);
  luaL_setfuncs(L, methods, 0);
  lua_pop(L, 1);
}

void *gz_lua_new_object(lua_State *L, const char *class_name, size_t size, int user_values) {
  void *object = memset(lua_newuserdatauv(L, size, user_values), 0, size);
  luaL_setmetatable(L, class_name);
  return object;
}

void *gz_lua_check_object(lua_State *L, int index, const char *class_name, const char *what) {
  void *object = luaL_testudata(L, index, class_name);
  if (!object) {
    const char *given = gz_lua_push_description(L, index);
    gz_lua_fail(L, "%s must be a %s, not %s%s", what ? what : "self", class_name, given,
                what ? "" : " (did you mean to call it with \":\"?)");
  }
  return object;
}

void *gz_lua_check_handle(lua_State *L, int index, const char *class_name, const char *what) {
  void **handle = (void **)gz_lua_check_object(L, index, class_name, what);
  if (!*handle) {
    gz_lua_fail(L, "this %s has been collected", class_name); // only a finalizer can still hold it
  }
  return *handle;
}

void *gz_lua_take_handle(lua_State *L, const char *class_name) {
  void **handle = (void **)gz_lua_check_object(L, 1, class_name, NULL);
  void *taken = *handle;
  *handle = NULL;
  return taken;
}

/// Adding to Lua's GC debt isn't enough: in generational mode, that starts no major collection.
void gz_lua_note_memory(lua_State *L, size_t bytes) {
  if (bytes < LEAST_NOTED_BYTES) {
    return;
  }
  gz_lua_host *host = gz_lua_get_host(L);
  host->unseen_bytes += bytes;
  // A collection costs in proportion to Lua's heap, so it waits for as much again.
  if (host->unseen_bytes > LEAST_COLLECTED_BYTES && lua_gc(L, LUA_GCISRUNNING) == 1 &&
      host->unseen_bytes / 1024 > (size_t)lua_gc(L, LUA_GCCOUNT)) {
    host->unseen_bytes = 0;
    lua_gc(L, LUA_GCCOLLECT);
  }
}

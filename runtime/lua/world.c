// A world's lifetime and its queries. scripts/graze/world adds the rest of its methods.
#include "lua/bindings.h"

#include <math.h>

/// What a world is taken to hold outside Lua, with its scratch memory and threads.
#define WORLD_BYTES (256 * 1024)

/// new(options, state). The options have been checked for unknown names.
static int new_world(lua_State *L) {
  graze_world_def def = graze_world_def_default();
  def.rate = gz_lua_number_option(L, 1, "rate", def.rate);
  def.cell_size = gz_lua_number_option(L, 1, "cell_size", def.cell_size);
  def.threads = gz_lua_threads_option(L, 1, def.threads);
  def.detail = gz_lua_detail_option(L, 1, def.detail);
  def.continuous = gz_lua_boolean_option(L, 1, "continuous", def.continuous);
  if (gz_lua_get_option(L, 1, "refit")) {
    gz_lua_read_refit(L, -1, "refit", &def.refit);
  }

  gz_lua_note_memory(L, WORLD_BYTES);
  gz_lua_host *host = gz_lua_get_host(L);
  gz_lua_world *owner = gz_lua_new_object(L, GZ_LUA_WORLD, sizeof *owner, GZ_LUA_WORLD_VALUES);
  *owner = (gz_lua_world){.host = host, .detail = def.detail, .refit = def.refit};
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, GZ_LUA_WORLD_STATE);
  lua_newtable(L);
  lua_setiuservalue(L, -2, GZ_LUA_WORLD_BODIES);
  gz_lua_check_status(L, graze_world_create(&def, &owner->world));
  return 1;
}

static int release(lua_State *L) {
  gz_lua_world *owner = gz_lua_check_object(L, 1, GZ_LUA_WORLD, NULL);
  graze_world_destroy(owner->world);
  owner->world = NULL;
  owner->closed = true;
  return 0;
}

/// In a callback or a finalizer, a call on this world may be under way: the collector frees it.
static int close_world(lua_State *L) {
  gz_lua_world *owner = gz_lua_check_object(L, 1, GZ_LUA_WORLD, NULL);
  owner->closed = true;
  return owner->host->depth == 0 && lua_gc(L, LUA_GCISRUNNING) == 1 ? release(L) : 0;
}

/// state(world), or state(world, true), which gives nil for a closed world and doesn't raise.
static int get_state(lua_State *L) {
  const gz_lua_world *owner = gz_lua_check_object(L, 1, GZ_LUA_WORLD, NULL);
  if (owner->closed && lua_toboolean(L, 2)) {
    return 0;
  }
  if (owner->closed) {
    gz_lua_check_world(L, 1);
  }
  lua_getiuservalue(L, 1, GZ_LUA_WORLD_STATE);
  return 1;
}

static int world_find(lua_State *L) {
  const graze_world *world = gz_lua_check_world(L, 1)->world;
  gz_lua_push_body(L, 1, graze_world_find(world, gz_lua_check_string(L, 2, "the name")));
  return 1;
}

static int world_contacts(lua_State *L) {
  static const char *const names[] = {"detail", NULL};
  const gz_lua_world *owner = gz_lua_check_world(L, 1);
  gz_lua_check_options(L, 2, "world:contacts", names);
  graze_detail detail = gz_lua_detail_option(L, 2, owner->detail);
  graze_contact *const *contacts = NULL;
  size_t count = 0;
  gz_lua_check_status(L, graze_world_contacts(owner->world, detail, &contacts, &count));
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    gz_lua_push_empty_contact(L);
    gz_lua_fill_contact(L, 1, graze_contact_retain(contacts[i]));
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int world_raycast(lua_State *L) {
  graze_world *world = gz_lua_check_world(L, 1)->world;
  graze_vec3 origin = gz_lua_check_vec3(L, 2, "the origin");
  graze_vec3 direction = gz_lua_check_vec3(L, 3, "the direction");
  double reach =
      lua_isnoneornil(L, 4) ? INFINITY : gz_lua_check_bound(L, 4, "the greatest distance");
  graze_ray_hit hit;
  gz_lua_check_status(L, graze_world_raycast(world, origin, direction, reach, &hit));
  if (hit.body.generation == 0) {
    lua_pushnil(L);
    return 1;
  }
  lua_createtable(L, 0, 5);
  gz_lua_push_body(L, 1, hit.body);
  lua_setfield(L, -2, "body");
  gz_lua_set_integer(L, "triangle", (lua_Integer)hit.triangle + 1);
  gz_lua_set_vec3(L, "point", hit.point);
  gz_lua_set_vec3(L, "normal", hit.normal);
  gz_lua_set_number(L, "distance", hit.distance);
  return 1;
}

#define SET_COUNT(field) gz_lua_set_integer(L, #field, (lua_Integer)stats.field)
#define SET_NUMBER(field) gz_lua_set_number(L, #field, stats.field)

static int world_stats(lua_State *L) {
  graze_world_stats stats = graze_world_get_stats(gz_lua_check_world(L, 1)->world);
  lua_createtable(L, 0, 18);
  SET_COUNT(bodies);
  SET_COUNT(contacts);
  SET_NUMBER(cell_size);
  SET_COUNT(steps);
  SET_COUNT(events);
  SET_COUNT(grid_pairs);
  SET_COUNT(pairs_tested);
  SET_COUNT(pairs_swept);
  SET_COUNT(trees_built);
  SET_COUNT(box_tests);
  SET_COUNT(triangle_tests);
  SET_COUNT(nodes_refitted);
  SET_NUMBER(motion_seconds);
  SET_NUMBER(deform_seconds);
  SET_NUMBER(grid_seconds);
  SET_NUMBER(build_seconds);
  SET_NUMBER(query_seconds);
  SET_NUMBER(event_seconds);
  return 1;
}

// Those after STEP_INDEX are kept in the world's state, and outlast its closing.
enum {
  TIME,
  STEP_INDEX
};
static const char *const fields[] = {"time", "step_index", "log",     "rate",
                                     "seed", "duration",   "stopped", NULL};

static void push_field(lua_State *L, int field) {
  if (field == TIME) {
    lua_pushnumber(L, graze_world_time(gz_lua_check_world(L, 1)->world));
  } else if (field == STEP_INDEX) {
    lua_pushinteger(L, graze_world_step_index(gz_lua_check_world(L, 1)->world));
  } else {
    lua_getiuservalue(L, 1, GZ_LUA_WORLD_STATE);
    lua_getfield(L, -1, fields[field]);
  }
}

void gz_lua_open_world(lua_State *L) {
  static const luaL_Reg methods[] = {{"find", world_find},
                                     {"contacts", world_contacts},
                                     {"raycast", world_raycast},
                                     {"stats", world_stats},
                                     {NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_WORLD, methods, fields, push_field, release, NULL};
  static const luaL_Reg functions[] = {
      {"new", new_world}, {"close", close_world}, {"state", get_state}, {NULL, NULL}};
  gz_lua_define_class(L, &class);
  luaL_newlib(L, functions);
  gz_lua_open_spawn(L);
  gz_lua_open_rules(L);
  gz_lua_open_events(L);
  gz_lua_push_methods(L, GZ_LUA_WORLD);
  lua_setfield(L, -2, "methods");
  luaL_getmetatable(L, GZ_LUA_WORLD);
  lua_setfield(L, -2, "metatable");
  lua_setfield(L, -2, "world");
}

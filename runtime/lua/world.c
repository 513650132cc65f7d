// A world's lifetime and its queries. scripts/graze/world adds the rest of its methods.
#include "lua/bindings.h"

#include <math.h>

/// What a world is taken to hold outside Lua, with its scratch memory and threads.
#define WORLD_BYTES (256 * 1024)

/// new(options, state). The options have been checked for unknown names.
static int new_world(lua_State *L) {
  graze_world_def def = graze_world_def_default();
  def.rate = gz_lua_number_option(L, 1, "rate", def.rate);
  def.tolerance = gz_lua_number_option(L, 1, "tolerance", def.tolerance);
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

/// Whether the value at index 2 is a list with just what the one on top of the stack has. Comparing
/// two objects reads neither.
static bool is_same_list(lua_State *L) {
  int last = lua_gettop(L);
  lua_Integer count = (lua_Integer)lua_rawlen(L, last);
  bool same = count > 0 && lua_istable(L, 2) && lua_rawlen(L, 2) == (lua_Unsigned)count;
  for (lua_Integer i = 1; same && i <= count; i++) {
    lua_rawgeti(L, 2, i);
    lua_rawgeti(L, last, i);
    same = lua_rawequal(L, -1, -2);
    if (i % 4 == 0) {
      lua_settop(L, last);
    }
  }
  lua_pushinteger(L, count);
  same = same && !lua_next(L, 2);
  lua_settop(L, last);
  return same;
}

/// The ids of the list at index 2, which it leaves on the stack. An animation gives the same list
/// at every step, so they are kept, with a copy of the list.
static const graze_body_id *check_posed_bodies(lua_State *L, const gz_lua_world *owner,
                                               size_t *count) {
  if (lua_getiuservalue(L, 1, GZ_LUA_WORLD_POSED) != LUA_TNIL) {
    lua_getiuservalue(L, -1, 1);
    *count = lua_rawlen(L, -1);
    if (is_same_list(L)) {
      return lua_touserdata(L, -2);
    }
  }
  *count = gz_lua_check_list(L, 2, "the list of bodies", NULL);
  graze_body_id *ids = lua_newuserdatauv(L, *count * sizeof *ids, 1);
  lua_createtable(L, (int)*count, 0);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(L, 2, (lua_Integer)i + 1);
    ids[i] = gz_lua_check_member(L, lua_gettop(L), "each of the bodies", owner);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setiuservalue(L, -2, 1);
  lua_pushvalue(L, -1);
  lua_setiuservalue(L, 1, GZ_LUA_WORLD_POSED);
  return ids;
}

static int world_set_poses(lua_State *L) {
  const gz_lua_world *owner = gz_lua_check_world(L, 1);
  bool jump = gz_lua_wants_jump(L, 4, "world:set_poses");
  lua_settop(L, 3);
  size_t count, pose_count;
  const graze_body_id *bodies = check_posed_bodies(L, owner, &count);
  const graze_pose *poses = gz_lua_check_poses(L, 3, "poses", &pose_count);
  if (pose_count != count) {
    gz_lua_fail(L, "there are %I bodies, but %I poses", (lua_Integer)count,
                (lua_Integer)pose_count);
  }
  gz_lua_check_status(L, graze_world_set_poses(owner->world, bodies, poses, count));
  for (size_t i = 0; jump && i < count; i++) {
    gz_lua_check_status(L, graze_body_jump_to(owner->world, bodies[i], poses[i]));
  }
  return 0;
}

/// The time from which nothing moves or deforms by itself, the last body to come to rest, and
/// whether anything has changed since the last step.
static int find_rest(lua_State *L) {
  graze_rest rest = graze_world_rest(gz_lua_check_world(L, 1)->world);
  lua_pushnumber(L, rest.time);
  gz_lua_push_body(L, 1, rest.body);
  lua_pushboolean(L, rest.changed);
  return 3;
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
  static const luaL_Reg methods[] = {{"find", world_find},         {"set_poses", world_set_poses},
                                     {"contacts", world_contacts}, {"raycast", world_raycast},
                                     {"stats", world_stats},       {NULL, NULL}};
  static const gz_lua_class class = {GZ_LUA_WORLD, methods, fields, push_field, release, NULL};
  static const luaL_Reg functions[] = {{"new", new_world},
                                       {"close", close_world},
                                       {"state", get_state},
                                       {"rest", find_rest},
                                       {NULL, NULL}};
  gz_lua_define_class(L, &class);
  luaL_newlib(L, functions);
  gz_lua_open_spawn(L);
  gz_lua_open_rules(L);
  gz_lua_open_events(L);
  gz_lua_open_handlers(L);
  gz_lua_open_study(L);
  gz_lua_open_regions(L);
  gz_lua_push_methods(L, GZ_LUA_WORLD);
  lua_setfield(L, -2, "methods");
  luaL_getmetatable(L, GZ_LUA_WORLD);
  lua_setfield(L, -2, "metatable");
  lua_setfield(L, -2, "world");
}
